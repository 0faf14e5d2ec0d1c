// rbbench's SDK for C#. Copyright (c) 2026 The rbbench authors; MIT licence.
//
// It lets "rbbench run -- COMMAND" drive a game that is its own program. Start with
// Session.Serve, or with Session.Connect where the engine keeps its own loop. This one file
// is all that takes, and it needs only C# 7 and .NET Standard 2.0. The public types come first.

// C# 7 has no nullable annotations, which a project that copies this file may ask for.
#if NET5_0_OR_GREATER
#pragma warning disable CS8600, CS8601, CS8602, CS8603, CS8604, CS8618, CS8625
#endif

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.IO;
using System.IO.Pipes;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Rbbench.Internal;

namespace Rbbench
{
    /// <summary>What rbbench is told of a game before the game is loaded.</summary>
    public sealed class Workload
    {
        /// <summary>Names the game.</summary>
        public Workload(string name)
        {
            Name = name;
        }

        /// <summary>The game's name in results.</summary>
        public string Name { get; }

        /// <summary>One line about the game.</summary>
        public string Description { get; set; } = "";

        /// <summary>The number of players, 2 by default. A <see cref="Param.Players"/> overrides it.</summary>
        public int Players { get; set; } = 2;

        /// <summary>The bytes of one player's input for one frame. The default is a <see cref="Pad"/>.</summary>
        public int InputSize { get; set; } = Pad.Size;

        /// <summary>Ticks a second, 60 by default. It sets the default budget.</summary>
        public double Rate { get; set; } = 60;

        /// <summary>The game never rolls back in play, as a server does not, so it is timed at depth 0.</summary>
        public bool NoRollback { get; set; }

        /// <summary>What --set may change.</summary>
        public IList<Param> Params { get; } = new List<Param>();

        /// <summary>What a player's input holds, if it is not a <see cref="Pad"/>.</summary>
        public IList<ControlSpec> Controls { get; } = new List<ControlSpec>();

        /// <summary>The game will have a <see cref="GameSpec.Bot"/>.</summary>
        public bool HasBot { get; set; }
    }

    /// <summary>How a control's value is stored. All are little-endian.</summary>
    public enum ControlType
    {
        /// <summary>A byte.</summary>
        U8,
        /// <summary>An sbyte.</summary>
        I8,
        /// <summary>A ushort.</summary>
        U16,
        /// <summary>A short.</summary>
        I16,
        /// <summary>A uint.</summary>
        U32,
        /// <summary>An int.</summary>
        I32,
        /// <summary>A float.</summary>
        F32,
        /// <summary>A double.</summary>
        F64,
    }

    /// <summary>
    /// One thing that a player works. rbbench makes up play that fits, and shows inputs by these
    /// names. Each starts at a byte of one player's input. Bytes that no control covers stay zero.
    /// </summary>
    public sealed class ControlSpec
    {
        internal string Name, Kind;
        internal string Type = "", Choices = "";
        internal int At, Bit, Bits;
        internal double Min, Max;
        internal bool Menu;

        private ControlSpec()
        {
        }

        /// <summary>One bit, counted from the byte's lowest, which is 1 while the button is held.</summary>
        public static ControlSpec Button(string name, int at, int bit = 0) => new ControlSpec { Name = name, Kind = "button" }.Placed(at, bit, 0);

        /// <summary>A button that is stored as a number, which is 1 while it is held.</summary>
        public static ControlSpec Button(string name, int at, ControlType type) => Number("button", name, at, type, 0, 0);

        /// <summary>
        /// A number that springs back to rest, as a stick or a trigger does. With no bounds, a whole
        /// number takes every value that fits, and a float -1 to 1.
        /// </summary>
        public static ControlSpec Axis(string name, int at, ControlType type = ControlType.I8, double min = 0, double max = 0) => Number("axis", name, at, type, min, max);

        /// <summary>
        /// A number that stays where it was left, as a cursor or an angle does. With no bounds, a whole
        /// number takes every value that fits, and a float 0 to 1.
        /// </summary>
        public static ControlSpec Range(string name, int at, ControlType type = ControlType.U8, double min = 0, double max = 0) => Number("range", name, at, type, min, max);

        /// <summary>One of some values, which choices names from min upwards.</summary>
        public static ControlSpec Choice(string name, int at, IList<string> choices, ControlType type = ControlType.U8, int min = 0)
        {
            ControlSpec control = Number("choice", name, at, type, min, 0);
            control.Choices = Outbox.List("choice of " + name, choices ?? Array.Empty<string>());
            return control;
        }

        /// <summary>Returns this control in fewer bits than its type has. bit is the lowest, counted from its byte's lowest.</summary>
        public ControlSpec Packed(int bit, int bits) => Placed(At, bit, bits);

        /// <summary>Returns this control kept to the lead-in, as for a Start button that also pauses.</summary>
        public ControlSpec MenuOnly()
        {
            ControlSpec control = Placed(At, Bit, Bits);
            control.Menu = true;
            return control;
        }

        private static ControlSpec Number(string kind, string name, int at, ControlType type, double min, double max) =>
            new ControlSpec { Name = name, Kind = kind, Type = type.ToString().ToLowerInvariant(), Min = min, Max = max }.Placed(at, 0, 0);

        // rbbench checks the rest, but is sent the byte and the bit as one sum.
        private ControlSpec Placed(int at, int bit, int bits)
        {
            if (at < 0 || bit < 0 || bits < 0)
            {
                throw new ArgumentException($"the control {Name} has byte {at}, bit {bit} and {bits} bits: want none of them negative");
            }
            var control = (ControlSpec)MemberwiseClone();
            control.At = at;
            control.Bit = bit;
            control.Bits = bits;
            return control;
        }
    }

    /// <summary>Asks a bot for one player's input in one frame.</summary>
    public sealed class BotTurn
    {
        internal BotTurn()
        {
        }

        /// <summary>The frame that the input is for. The live state is that before it.</summary>
        public int Frame { get; internal set; }

        /// <summary>The player, counted from 0.</summary>
        public int Player { get; internal set; }

        /// <summary>Fresh in every turn, and follows from the seed. Use it in place of System.Random.</summary>
        public ulong Random { get; internal set; }

        /// <summary>For the bot to change. It holds play made up from the controls or for a <see cref="Pad"/>, or else zeros.</summary>
        public byte[] Input { get; internal set; }
    }

    /// <summary>A parameter that users change with --set name=value. rbbench checks the value.</summary>
    public sealed class Param
    {
        internal string Name, Default, Description;
        internal string Choices = "";
        internal int Min, Max;
        internal bool SetsPlayers;

        private Param(string name, string description, string defaultValue)
        {
            Name = name;
            Description = description;
            Default = defaultValue;
        }

        /// <summary>A whole number from min to max.</summary>
        public static Param Number(string name, string description, int defaultValue, int min, int max)
        {
            if (min >= max)
            {
                throw new ArgumentException($"the param {name} goes from {min} to {max}: want a min below its max");
            }
            return new Param(name, description, defaultValue.ToString(CultureInfo.InvariantCulture)) { Min = min, Max = max };
        }

        /// <summary>The number of players, from min to max.</summary>
        public static Param Players(string name, string description, int defaultValue, int min, int max)
        {
            Param param = Number(name, description, defaultValue, min, max);
            param.SetsPlayers = true;
            return param;
        }

        /// <summary>One of some words. The first is the default.</summary>
        public static Param Choice(string name, string description, string defaultValue, params string[] others)
        {
            var choices = new List<string> { defaultValue };
            choices.AddRange(others);
            return new Param(name, description, defaultValue) { Choices = Outbox.List("choice", choices) };
        }

        /// <summary>Free text.</summary>
        public static Param Text(string name, string description, string defaultValue) => new Param(name, description, defaultValue);
    }

    /// <summary>All that may differ between two instances of a game.</summary>
    public sealed class Setup
    {
        internal readonly Dictionary<string, string> Settings = new Dictionary<string, string>();

        internal Setup()
        {
        }

        /// <summary>The seed for the game's random numbers.</summary>
        public ulong Seed { get; internal set; }

        /// <summary>The number of players.</summary>
        public int Players { get; internal set; }

        /// <summary>How many slots a game that keeps its own snapshots needs. They count from 0.</summary>
        public int Slots { get; internal set; }

        /// <summary>The value of --workers, for a game with a job system.</summary>
        public int Workers { get; internal set; }

        /// <summary>The path given to --content, or "".</summary>
        public string Content { get; internal set; }

        /// <summary>Returns the value of a param.</summary>
        public string GetString(string name)
        {
            string value;
            if (!Settings.TryGetValue(name, out value))
            {
                throw new ArgumentException($"there is no param {name}: add it to Workload.Params, which has [{string.Join(", ", Settings.Keys)}]");
            }
            return value;
        }

        /// <summary>Returns the value of a <see cref="Param.Number"/>.</summary>
        public int GetInt(string name)
        {
            int value;
            if (!int.TryParse(GetString(name), NumberStyles.Integer, CultureInfo.InvariantCulture, out value))
            {
                throw new ArgumentException($"the param {name} is \"{GetString(name)}\", not a whole number: use GetString, or declare it with Param.Number");
            }
            return value;
        }
    }

    /// <summary>
    /// What a started game offers. <see cref="Session.Serve"/> needs Step, Save and Load. In an
    /// engine's own loop, the work that has no function here comes as <see cref="Session.Requests"/>.
    /// </summary>
    public sealed class GameSpec
    {
        /// <summary>Simulates one frame.</summary>
        public Action<Frame> Step { get; set; }

        /// <summary>Writes the state. The SDK keeps the bytes, and hashes them unless there is a Checksum.</summary>
        public Action<BinaryWriter> Save { get; set; }

        /// <summary>Restores what Save wrote.</summary>
        public Action<BinaryReader> Load { get; set; }

        /// <summary>In place of Save, keeps the state in one of the game's own <see cref="Setup.Slots"/>.</summary>
        public Action<int> SaveSlot { get; set; }

        /// <summary>In place of Load, restores one of the game's own slots.</summary>
        public Action<int> LoadSlot { get; set; }

        /// <summary>Loading one of the game's own slots uses it up, so rbbench saves it again before the next load.</summary>
        public bool LoadUsesSlot { get; set; }

        /// <summary>Writes one of the game's own slots as bytes, so that rbbench can take it to another process.</summary>
        public Action<int, BinaryWriter> ExportSlot { get; set; }

        /// <summary>Fills one of the game's own slots with what ExportSlot wrote.</summary>
        public Action<int, BinaryReader> ImportSlot { get; set; }

        /// <summary>
        /// Hashes the live gameplay state, alike in every process, which string.GetHashCode and
        /// System.HashCode do not. A game with its own slots needs this or ExportSlot.
        /// </summary>
        public Func<ulong> Checksum { get; set; }

        /// <summary>Writes the live gameplay state as "name = value" lines, so that a desync is shown field by field.</summary>
        public Action<TextWriter> Dump { get; set; }

        /// <summary>The tasks that the game's own job system runs, and times with <see cref="Frame.Task"/>.</summary>
        public IList<FrameTask> Tasks { get; } = new List<FrameTask>();

        /// <summary>Runs the <see cref="TaskRuns.OnConfirm"/> tasks of a frame whose inputs have become final.</summary>
        public Action<Frame> Confirm { get; set; }

        /// <summary>
        /// Plays in place of made-up inputs, and needs <see cref="Workload.HasBot"/>. It may read the
        /// live state. It plays once, untimed, in a process of its own.
        /// </summary>
        public Action<BotTurn> Bot { get; set; }
    }

    /// <summary>The passes on which a task runs.</summary>
    public enum TaskRuns
    {
        /// <summary>Resimulated and new frames alike. Only these tasks may change gameplay state.</summary>
        EveryPass,
        /// <summary>New frames only.</summary>
        RenderOnly,
        /// <summary>Once for each frame, when its inputs become final.</summary>
        OnConfirm,
    }

    /// <summary>One node of a frame's graph, which gives rbbench its lanes and the critical path.</summary>
    public sealed class FrameTask
    {
        internal readonly string Name, AfterNames;
        internal readonly TaskRuns Runs;
        internal readonly FrameTask[] After;

        /// <summary>A task of every pass, which begins once those in after have ended.</summary>
        public FrameTask(string name, params FrameTask[] after) : this(name, TaskRuns.EveryPass, after)
        {
        }

        /// <summary>A task of some passes, which begins once those in after have ended.</summary>
        public FrameTask(string name, TaskRuns runs, params FrameTask[] after)
        {
            if (Array.IndexOf(after, null) >= 0)
            {
                throw new ArgumentException($"the task {name} follows null: create a task after those that it follows");
            }
            Name = name;
            Runs = runs;
            After = after;
            AfterNames = Outbox.List("task", Array.ConvertAll(after, other => other.Name));
        }
    }

    /// <summary>The buttons of rbbench's pad.</summary>
    [Flags]
    public enum Buttons
    {
#pragma warning disable 1591 // their names say all
        None = 0,
        Left = 0x0001,
        Right = 0x0002,
        Down = 0x0004,
        Up = 0x0008,
        Z = 0x0010,
        R = 0x0020,
        L = 0x0040,
        A = 0x0100,
        B = 0x0200,
        X = 0x0400,
        Y = 0x0800,
        Start = 0x1000,
#pragma warning restore 1591
    }

    /// <summary>The input layout that rbbench's seeded inputs and Slippi recordings use.</summary>
    public struct Pad
    {
        /// <summary>The bytes of a pad.</summary>
        public const int Size = 8;

        private readonly ulong bits;

        internal Pad(ulong bits)
        {
            this.bits = bits;
        }

        /// <summary>The buttons that are down.</summary>
        public Buttons Buttons => (Buttons)(bits & 0xffff);

        /// <summary>The stick. Right is positive.</summary>
        public sbyte StickX => unchecked((sbyte)(bits >> 16));

        /// <summary>The stick. Up is positive.</summary>
        public sbyte StickY => unchecked((sbyte)(bits >> 24));

        /// <summary>The second stick. Right is positive.</summary>
        public sbyte CStickX => unchecked((sbyte)(bits >> 32));

        /// <summary>The second stick. Up is positive.</summary>
        public sbyte CStickY => unchecked((sbyte)(bits >> 40));

        /// <summary>How far the trigger is pulled.</summary>
        public byte Trigger => unchecked((byte)(bits >> 48));

        /// <summary>Says whether all of these buttons are down. Unlike Enum.HasFlag, it never allocates.</summary>
        public bool Holds(Buttons buttons) => (Buttons & buttons) == buttons;
    }

    /// <summary>
    /// A game's view of one simulation of one frame. Any thread may use it, until its request
    /// ends. One that rbbench did not give, default(Frame) included, records nothing.
    /// </summary>
    public struct Frame
    {
        private readonly ArraySegment<byte> inputs;
        private readonly int inputSize;
        private readonly Pass pass;
        private readonly Ticket ticket;

        /// <summary>A frame for play without rbbench. inputs has inputSize bytes for each player in turn.</summary>
        public Frame(int number, byte[] inputs, int inputSize, bool resimulating = false, bool confirmed = false)
            : this(number, new ArraySegment<byte>(inputs), inputSize, (resimulating ? Pass.Resimulating : 0) | (confirmed ? Pass.Confirmed : 0), default(Ticket))
        {
        }

        internal Frame(int number, ArraySegment<byte> inputs, int inputSize, Pass pass, Ticket ticket)
        {
            Number = number;
            this.inputs = inputs;
            this.inputSize = inputSize;
            this.pass = pass;
            this.ticket = ticket;
        }

        /// <summary>The frame being simulated. It counts from 0, unless the match starts from a saved state or a clip.</summary>
        public int Number { get; }

        /// <summary>The number of players with an input. A confirmation has none.</summary>
        public int Players => inputSize > 0 ? inputs.Count / inputSize : 0;

        /// <summary>The frame has been simulated before. Skip cosmetic work; gameplay state must not depend on it.</summary>
        public bool Resimulating => (pass & Pass.Resimulating) != 0;

        /// <summary>The frame's inputs are final. Gameplay state must not depend on it.</summary>
        public bool Confirmed => (pass & Pass.Confirmed) != 0;

        /// <summary>Fenceposts are being compared. It is false in timed runs, which can skip computing them.</summary>
        public bool Verifying => (pass & Pass.Verifying) != 0;

        /// <summary>Returns the input of a player, counted from 0. Neither change nor keep the bytes.</summary>
        public ArraySegment<byte> Input(int player)
        {
            if (player < 0 || player >= Players)
            {
                throw new ArgumentOutOfRangeException(nameof(player), $"frame {Number} has inputs for {Players} players, who count from 0, and none for player {player}");
            }
            return new ArraySegment<byte>(inputs.Array, inputs.Offset + player * inputSize, inputSize);
        }

        /// <summary>Returns one byte of a player's input.</summary>
        public byte Input(int player, int index)
        {
            ArraySegment<byte> input = Input(player);
            if (index < 0 || index >= inputSize)
            {
                throw new ArgumentOutOfRangeException(nameof(index), $"an input has {inputSize} bytes (Workload.InputSize), and no byte {index}");
            }
            return input.Array[input.Offset + index];
        }

        /// <summary>Reads a player's input as a pad. Missing bytes read as zero.</summary>
        public Pad Pad(int player)
        {
            ArraySegment<byte> input = Input(player);
            return new Pad(LittleEndian.Read(input.Array, input.Offset, Math.Min(inputSize, Rbbench.Pad.Size)));
        }

        /// <summary>Times a named piece of the frame: <c>using (frame.Zone("collide")) { … }</c>. Zones may nest.</summary>
        public Timing Zone(string name) => ticket.Log == null ? default(Timing) : new Timing(ticket, name, null);

        /// <summary>
        /// Times one of <see cref="GameSpec.Tasks"/> on the thread that runs it:
        /// <c>using (frame.Task(physics)) { … }</c>. A split task has one timing for each chunk.
        /// </summary>
        public Timing Task(FrameTask task) => ticket.Log == null ? default(Timing) : new Timing(ticket, task.Name, task);

        /// <summary>Notes a checksum at a named place. A desync is reported at the first that differs.</summary>
        public void Fencepost(string name, ulong sum)
        {
            if (Verifying)
            {
                ticket.Add(new Entry { Kind = Kind.Fencepost, A = unchecked((long)sum), Name = name });
            }
        }

        /// <summary>Reports a number, such as a count of contacts. The result keeps its total, mean and range.</summary>
        public void Observe(string name, double value)
        {
            ticket.Add(new Entry { Kind = Kind.Observe, A = BitConverter.DoubleToInt64Bits(value), Name = name });
        }

        /// <summary>
        /// Asks for something that a rollback cannot take back, such as a sound. Ask on every pass
        /// of the frame that causes it, resimulated or not.
        /// </summary>
        /// <param name="name">With id, the effect's key.</param>
        /// <param name="id">Tells apart effects that overlap. Draw it from gameplay state.</param>
        /// <param name="frames">How long it lasts. 0 is until it is stopped.</param>
        /// <param name="x">Where it is.</param>
        /// <param name="y">Where it is.</param>
        /// <param name="z">Where it is.</param>
        /// <param name="confirmedOnly">Holds it back until its frame is confirmed.</param>
        public void StartEffect(string name, ulong id, int frames = 0, float x = 0, float y = 0, float z = 0, bool confirmedOnly = false)
        {
            Asked asked = Timing.Asking | (confirmedOnly ? Asked.ConfirmedOnly : 0);
            ticket.Add(new Entry { Kind = Kind.StartEffect, A = unchecked((long)id), B = frames, C = (long)asked, X = x, Y = y, Z = z, Name = name });
        }

        /// <summary>Stops an effect that an earlier frame started.</summary>
        public void StopEffect(string name, ulong id)
        {
            ticket.Add(new Entry { Kind = Kind.StopEffect, A = unchecked((long)id), C = (long)Timing.Asking, Name = name });
        }
    }

    /// <summary>A zone or a task in progress. Dispose of it once, on the thread that began it.</summary>
    public struct Timing : IDisposable
    {
        // How the task that this thread is in asks for effects.
        [ThreadStatic]
        internal static Asked Asking;

        private readonly Ticket ticket;
        private readonly string name;
        private readonly FrameTask task;
        private readonly Asked outer;
        private readonly int thread;
        private readonly long began;

        internal Timing(Ticket ticket, string name, FrameTask task)
        {
            this.ticket = ticket;
            this.name = name;
            this.task = task;
            outer = 0;
            if (task != null)
            {
                outer = Asking;
                Asking = task.Runs == TaskRuns.RenderOnly ? Asked.Once : 0;
            }
            thread = Runtime.Thread;
            began = Stopwatch.GetTimestamp();
        }

        /// <summary>Ends the timing.</summary>
        public void Dispose()
        {
            if (ticket.Log == null)
            {
                return;
            }
            long ended = Stopwatch.GetTimestamp();
            if (task != null)
            {
                Asking = outer;
            }
            ticket.Add(new Entry { Kind = task == null ? Kind.Zone : Kind.Span, A = began, B = ended, C = thread, Name = name, Task = task });
        }
    }

    /// <summary>What a request asks of the engine.</summary>
    public enum RequestKind
    {
        /// <summary>Restore the request's slot.</summary>
        Load = Kind.Load,
        /// <summary>Keep the state in the request's slot.</summary>
        Save = Kind.Save,
        /// <summary>Simulate the request's frame.</summary>
        Advance = Kind.Advance,
        /// <summary>Run the frame's <see cref="TaskRuns.OnConfirm"/> tasks. It comes only to a game that has some.</summary>
        Confirm = Kind.Confirm,
    }

    /// <summary>One step of a tick. It is timed until the engine takes the next.</summary>
    public struct Request
    {
        private readonly Session session;

        internal Request(Session session, RequestKind kind, int slot, Frame frame)
        {
            this.session = session;
            Kind = kind;
            Slot = slot;
            Frame = frame;
        }

        /// <summary>What to do.</summary>
        public RequestKind Kind { get; }

        /// <summary>The slot of a Load or a Save, and otherwise -1.</summary>
        public int Slot { get; }

        /// <summary>The frame to simulate or confirm. In a Load or a Save, the slot's state is that before this frame.</summary>
        public Frame Frame { get; }

        /// <summary>In a Save, says how big the snapshot is, for the report.</summary>
        public void ReportSize(long bytes) => session.ReportSize(bytes);
    }

    /// <summary>A tick's requests, for one foreach. The reply goes when that has taken them all.</summary>
    public struct TickRequests
    {
        private readonly Session session;

        internal TickRequests(Session session)
        {
            this.session = session;
        }

        /// <summary>The request being carried out.</summary>
        public Request Current => session.Current;

        /// <summary>Lets foreach take the requests, with no allocation.</summary>
        public TickRequests GetEnumerator() => this;

        /// <summary>Ends the current request, and begins the next if there is one.</summary>
        public bool MoveNext() => session.MoveNext();
    }

    /// <summary>
    /// The link to rbbench. An engine with its own loop calls Connect, then Start, and then in each
    /// of its updates either ServeTick, or NextTick and a foreach over Requests. From Start on,
    /// these calls must come from one thread.
    /// </summary>
    public sealed class Session : IDisposable
    {
        private const int Version = 1;

        private readonly Workload workload;
        private readonly Inbox inbox;
        private readonly Outbox outbox;
        private readonly Log log = new Log();
        private GameSpec game;
        private Snapshots snapshots;
        private State state = State.Greeted;
        private int thread;

        // Of the message being answered.
        private int next;
        private long began, answer;
        private bool inSteps;
        private Collections collections;

        internal Session(Workload workload, Stream requests, Stream replies)
        {
            this.workload = workload;
            inbox = new Inbox(requests);
            outbox = new Outbox(replies);
        }

        private enum State { Greeted, BetweenTicks, BetweenRequests, InRequest, Ended }

        /// <summary>The requests of the tick that NextTick took, less those that the GameSpec has functions for.</summary>
        public TickRequests Requests => new TickRequests(this);

        internal Request Current { get; private set; }

        /// <summary>
        /// Serves a game until rbbench has finished with it, and returns true: the program should then
        /// exit. Without rbbench it returns false at once. Do slow loading in start, not before this call.
        /// </summary>
        public static bool Serve(Workload workload, Func<Setup, GameSpec> start)
        {
            using (Session session = Connect(workload))
            {
                if (session == null)
                {
                    return false;
                }
                bool playing = session.Start(start);
                while (playing)
                {
                    playing = session.ServeTick();
                }
                return true;
            }
        }

        /// <summary>Says hello to rbbench, or returns null if rbbench did not start this program. Call it before slow loading.</summary>
        public static Session Connect(Workload workload)
        {
            Stream requests = Pipes.Open("RBBENCH_REQUESTS", FileAccess.Read);
            Stream replies = requests == null ? null : Pipes.Open("RBBENCH_REPLIES", FileAccess.Write);
            if (replies == null)
            {
                requests?.Dispose();
                return null;
            }
            var session = new Session(workload, requests, replies);
            session.SayHello();
            AppDomain.CurrentDomain.UnhandledException += session.OnUnhandled;
            return session;
        }

        /// <summary>
        /// Waits for rbbench's setup, and has start make the game from it. Exit if it returns false:
        /// rbbench wanted only the hello, or start failed and rbbench has been told.
        /// </summary>
        public bool Start(Func<Setup, GameSpec> start)
        {
            Rehearsal.Play();
            return StartUnrehearsed(start);
        }

        /// <summary>Waits for a tick and plays it, for a GameSpec that has a function for everything. Exit if it returns false.</summary>
        public bool ServeTick()
        {
            if (!NextTick())
            {
                return false;
            }
            if (MoveNext())
            {
                Refuse(Missing(Current.Kind));
            }
            return true;
        }

        /// <summary>Waits for a tick, whose <see cref="Requests"/> must then be carried out. Exit if it returns false.</summary>
        public bool NextTick()
        {
            if (state == State.Greeted)
            {
                throw new InvalidOperationException("the game has not been started: call Session.Start before the first tick");
            }
            if (state == State.BetweenRequests || state == State.InRequest)
            {
                Refuse("NextTick was called before the last tick's requests were all carried out: let foreach reach the end of Session.Requests, and give any exception to Session.Fail");
            }
            while (state != State.Ended && inbox.Receive())
            {
                state = State.BetweenRequests;
                next = 0;
                inSteps = false;
                collections = default(Collections);
                if (Runtime.Thread != thread)
                {
                    Refuse("NextTick was called on another thread than Start, so the wrong thread would be profiled: call both on the one that simulates");
                }
                else if (inbox.HasSteps)
                {
                    return true;
                }
                MoveNext(); // checksums and the like need no turn of the engine's loop
            }
            state = State.Ended;
            return false;
        }

        /// <summary>Tells rbbench that the current request failed, and drops the rest of the tick.</summary>
        public void Fail(Exception exception)
        {
            string stack = exception.InnerException == null ? exception.StackTrace : exception.ToString();
            string[] lines = Array.ConvertAll((stack ?? "").Split('\n'), line => line.Trim());
            Fail(new Fault($"{exception.GetType()}: {exception.Message}", string.Join("\n", lines)));
        }

        /// <summary>Closes the link.</summary>
        public void Dispose()
        {
            AppDomain.CurrentDomain.UnhandledException -= OnUnhandled;
            state = State.Ended;
            inbox.Dispose();
            outbox.Dispose();
        }

        internal void SayHello()
        {
            const int NeverRollsBack = 1, HasJit = 2, HasBot = 4, RateSeconds = 1000;
            int players = workload.Players;
            foreach (Param param in workload.Params)
            {
                players = param.SetsPlayers ? int.Parse(param.Default, CultureInfo.InvariantCulture) : players;
            }
            outbox.Add(Kind.Hello, Version, Runtime.Process, players, workload.InputSize);
            outbox.AppendTexts(workload.Name);
            int traits = (workload.NoRollback ? NeverRollsBack : 0) | (Runtime.HasJit ? HasJit : 0) | (workload.HasBot ? HasBot : 0);
            outbox.Add(Kind.About, (long)Math.Round(workload.Rate * RateSeconds), traits);
            outbox.AppendTexts(workload.Description);
            foreach (Param param in workload.Params)
            {
                outbox.Add(Kind.Param, param.Min, param.Max, param.SetsPlayers ? 1 : 0);
                outbox.AppendTexts(param.Name, param.Default, param.Description, param.Choices);
            }
            foreach (ControlSpec control in workload.Controls)
            {
                outbox.Add(Kind.Control, 8L * control.At + control.Bit, control.Bits, BitConverter.DoubleToInt64Bits(control.Min), BitConverter.DoubleToInt64Bits(control.Max));
                outbox.AppendTexts(control.Name, control.Kind, control.Type, control.Choices, control.Menu ? "menu" : "");
            }
            outbox.Send();
        }

        internal bool StartUnrehearsed(Func<Setup, GameSpec> start)
        {
            if (state != State.Greeted)
            {
                throw new InvalidOperationException("Session.Start was called twice: rbbench starts a new process for each game");
            }
            state = State.Ended;
            if (!inbox.Receive())
            {
                return false;
            }
            state = State.InRequest;
            try
            {
                Setup setup = inbox.ReadSetup();
                game = start(setup);
                string flaw = FlawOf(game, workload.HasBot);
                if (flaw == null)
                {
                    snapshots = new Snapshots(game, setup.Slots);
                    SayReady();
                    return true;
                }
                Refuse(flaw);
            }
            catch (Exception exception)
            {
                Fail(exception);
            }
            state = State.Ended;
            return false;
        }

        internal void ReportSize(long bytes)
        {
            if (Current.Kind == RequestKind.Save)
            {
                answer = bytes;
            }
        }

        internal bool MoveNext()
        {
            try
            {
                if (state == State.InRequest)
                {
                    EndRequest();
                }
                while (state == State.BetweenRequests)
                {
                    if (next == inbox.Count)
                    {
                        Reply();
                    }
                    else if (BeginRequest(ref inbox.Records[next++]))
                    {
                        return true;
                    }
                }
            }
            catch (Exception exception)
            {
                Fail(exception);
            }
            return false;
        }

        private static string FlawOf(GameSpec game, bool hasBot)
        {
            if (game == null)
            {
                return "the function that starts the game returned null: return a GameSpec";
            }
            bool bytes = game.Save != null, exports = game.ExportSlot != null;
            if (bytes != (game.Load != null) || (game.SaveSlot != null) != (game.LoadSlot != null) || exports != (game.ImportSlot != null))
            {
                return "the GameSpec has half of a pair: Save goes with Load, SaveSlot with LoadSlot, and ExportSlot with ImportSlot";
            }
            if (bytes && (game.SaveSlot != null || exports || game.LoadUsesSlot))
            {
                return "the GameSpec has Save and Load, and also slots of its own: keep one kind of snapshot";
            }
            if (!bytes && !exports && game.Checksum == null)
            {
                return "the GameSpec has no Save and Load, so the game keeps its own snapshots: give it a Checksum, or ExportSlot and ImportSlot";
            }
            if (hasBot != (game.Bot != null))
            {
                return hasBot
                    ? "the Workload has HasBot, and the GameSpec has no Bot: give it one"
                    : "the GameSpec has a Bot, which rbbench has to know of before the game is made: set the Workload's HasBot";
            }
            foreach (FrameTask task in game.Tasks)
            {
                FrameTask unlisted = Array.Find(task.After, other => !game.Tasks.Contains(other));
                if (unlisted != null)
                {
                    return $"the task {task.Name} follows {unlisted.Name}: add that to GameSpec.Tasks too";
                }
            }
            return null;
        }

        private static string Missing(RequestKind kind)
        {
            string functions = kind == RequestKind.Advance ? "Step" : kind == RequestKind.Confirm ? "Confirm" : "Save and Load, or SaveSlot and LoadSlot";
            return $"nothing carries out the request {kind}: give the GameSpec its {functions}, or take Session.Requests in the engine's own loop";
        }

        private void SayReady()
        {
            const int GivesBytes = 1, LiveChecksum = 2, GivesDump = 4, LoadUsesSlot = 8;
            int abilities = (game.Save != null || game.ExportSlot != null ? GivesBytes : 0) | (game.Checksum != null ? LiveChecksum : 0)
                | (game.Dump != null ? GivesDump : 0) | (game.LoadUsesSlot ? LoadUsesSlot : 0);
            thread = Runtime.Thread;
            log.Declare(game.Tasks, thread);
            outbox.Add(Kind.Ready, abilities, Runtime.HasThreadIds ? thread : 0);
            foreach (FrameTask task in game.Tasks)
            {
                outbox.Add(Kind.Task, (long)task.Runs);
                outbox.AppendTexts(task.Name, task.AfterNames);
            }
            Send();
        }

        // Returns true if the engine is to carry out the request.
        private bool BeginRequest(ref Record record)
        {
            if (record.Kind < Kind.Load || record.Kind > Kind.Bot)
            {
                return false;
            }
            if (record.IsStep != inSteps || !inSteps)
            {
                SetInSteps(record.IsStep);
                began = Stopwatch.GetTimestamp();
            }
            state = State.InRequest;
            answer = 0;
            if (!record.IsStep)
            {
                Inspect(ref record);
            }
            else if (!Step(ref record))
            {
                return true;
            }
            EndRequest();
            return false;
        }

        // One reading of the clock ends a step and begins the next.
        private void EndRequest()
        {
            long ended = Stopwatch.GetTimestamp();
            Fault fault = log.EndRequest(began, ended, answer);
            began = ended;
            if (fault != null)
            {
                Fail(fault);
            }
            else if (state == State.InRequest)
            {
                state = State.BetweenRequests;
            }
        }

        // Only collections during the steps count.
        private void SetInSteps(bool value)
        {
            if (value != inSteps)
            {
                inSteps = value;
                collections.Add(Runtime.Collections, value ? -1 : 1);
            }
        }

        // Returns false, with Current set, if the game has no function for the step.
        private bool Step(ref Record record)
        {
            bool onSlot = record.Kind == Kind.Load || record.Kind == Kind.Save;
            int slot = onSlot ? (int)record.A : -1;
            if (record.Kind == Kind.Load && snapshots.Load(slot) || record.Kind == Kind.Save && snapshots.Save(slot, out answer))
            {
                return true;
            }
            Pass pass = record.Kind == Kind.Advance ? (Pass)(int)record.B : record.Kind == Kind.Confirm ? Pass.Confirmed : 0;
            var frame = new Frame((int)(onSlot ? record.B : record.A), record.Data, workload.InputSize, pass, log.Ticket);
            Action<Frame> function = onSlot ? null : record.Kind == Kind.Advance ? game.Step : game.Confirm;
            if (function == null)
            {
                Current = new Request(this, (RequestKind)record.Kind, slot, frame);
                return false;
            }
            function(frame);
            return true;
        }

        // Answers a request that is no part of the tick's time.
        private void Inspect(ref Record record)
        {
            int slot = (int)record.A;
            switch (record.Kind)
            {
                case Kind.Checksum:
                    answer = unchecked((long)(game.Checksum != null ? game.Checksum() : snapshots.Checksum(slot)));
                    break;
                case Kind.Dump:
                    using (var text = new StringWriter(CultureInfo.InvariantCulture) { NewLine = "\n" })
                    {
                        game.Dump(text);
                        AddBytes(new ArraySegment<byte>(Encoding.UTF8.GetBytes(text.ToString())));
                    }
                    break;
                case Kind.Export:
                    AddBytes(snapshots.Export(slot));
                    break;
                case Kind.Import:
                    snapshots.Import(slot, record.Data);
                    break;
                case Kind.Bot:
                    var turn = new BotTurn { Frame = (int)record.A, Player = (int)record.B, Random = unchecked((ulong)record.C), Input = new byte[record.Data.Count] };
                    Buffer.BlockCopy(record.Data.Array, record.Data.Offset, turn.Input, 0, turn.Input.Length);
                    game.Bot(turn);
                    AddBytes(new ArraySegment<byte>(turn.Input));
                    break;
            }
        }

        private void AddBytes(ArraySegment<byte> bytes)
        {
            lock (outbox)
            {
                log.MoveTo(outbox);
                outbox.Add(Kind.Bytes);
                outbox.Append(bytes);
            }
        }

        private void Reply()
        {
            SetInSteps(false);
            lock (outbox)
            {
                log.MoveTo(outbox);
                if (inbox.HasSteps)
                {
                    outbox.Add(Kind.Collector, collections.Count, collections.Pauses);
                }
                snapshots.MakeRoom();
                Send();
            }
        }

        private void Send()
        {
            if (state != State.Ended)
            {
                state = outbox.Send() ? State.BetweenTicks : State.Ended;
            }
        }

        private void Refuse(string misuse) => Fail(new Fault(misuse, null));

        private void Fail(Fault fault)
        {
            lock (outbox)
            {
                if (state != State.BetweenRequests && state != State.InRequest)
                {
                    log.Postpone(fault);
                    return;
                }
                log.Abandon();
                log.MoveTo(outbox);
                outbox.Add(Kind.Fault, fault.Stack == null ? 0 : 1);
                outbox.AppendTexts(fault.Message, fault.Stack);
                Send();
            }
        }

        // The process is about to end, perhaps by an exception on a worker thread.
        private void OnUnhandled(object sender, UnhandledExceptionEventArgs args)
        {
            lock (outbox)
            {
                Fail(args.ExceptionObject as Exception ?? new InvalidOperationException(args.ExceptionObject.ToString()));
                state = args.IsTerminating ? State.Ended : state;
            }
        }
    }
}

// Apart, so that a game that copies this file gets none of these names with "using Rbbench".
namespace Rbbench.Internal
{
    // The kinds of record, as docs/reference/protocol.md numbers them.
    internal enum Kind
    {
        Hello = 1, About = 2, Param = 3, Ready = 4, Task = 5, Control = 7, Setting = 10, Start = 11,
        Load = 20, Save = 21, Advance = 22, Confirm = 23, Checksum = 24, Dump = 25, Export = 26, Import = 27, Bot = 28,
        Done = 30, Zone = 31, Span = 32, Fencepost = 33, Observe = 34, StartEffect = 35, StopEffect = 36, Bytes = 37, Collector = 39, Fault = 40,
    }

    [Flags]
    internal enum Pass { Resimulating = 1, Confirmed = 2, Verifying = 4 }

    // How an effect was asked for.
    [Flags]
    internal enum Asked { ConfirmedOnly = 1, Once = 2 }

    // A record from rbbench.
    internal struct Record
    {
        public const int HeaderSize = 40, LengthSize = 4, LongestMessage = 1 << 30;

        public Kind Kind;
        public long A, B, C, D;
        public ArraySegment<byte> Data;

        public bool IsStep => Kind >= Kind.Load && Kind <= Kind.Confirm;
    }

    // A record for rbbench that has yet to be encoded. Its times are Stopwatch's.
    internal struct Entry
    {
        public Kind Kind;
        public float X, Y, Z;
        public long A, B, C;
        public string Name;
        public FrameTask Task;
    }

    // An exception, or with no stack a misuse of the SDK.
    internal sealed class Fault
    {
        public readonly string Message, Stack;

        public Fault(string message, string stack)
        {
            Message = message;
            Stack = stack;
        }
    }

    // The right to add to the log during one request.
    internal struct Ticket
    {
        public Log Log;
        public long Request;

        public void Add(Entry entry) => Log?.Add(Request, ref entry);
    }

    // What a tick's requests cause, from any thread. Encoding waits until the tick is over.
    internal sealed class Log
    {
        // Enough for 100 zones on each pass of a deep rollback, with as much to spare.
        private const int FirstCapacity = 4096;

        private readonly object gate = new object();
        private readonly Dictionary<FrameTask, int> tasks = new Dictionary<FrameTask, int>();
        private Entry[] entries = new Entry[FirstCapacity];
        private int count, homeThread;
        private long request;
        private Fault postponed;

        public Ticket Ticket => new Ticket { Log = this, Request = request };

        public void Declare(IList<FrameTask> declared, int thread)
        {
            homeThread = thread;
            for (int i = 0; i < declared.Count; i++)
            {
                tasks[declared[i]] = i;
            }
        }

        public void Add(long during, ref Entry entry)
        {
            lock (gate)
            {
                if (during != request)
                {
                    Postpone(new Fault($"{entry.Name} was reported through a Frame whose request had ended: wait for a frame's jobs before going on, and do not keep the Frame", null));
                }
                else if (entry.Task != null && !tasks.ContainsKey(entry.Task))
                {
                    Postpone(new Fault($"the task {entry.Name} ran, but was not declared: add it to GameSpec.Tasks", null));
                }
                else
                {
                    Append(ref entry);
                }
            }
        }

        // Keeps a fault until a request ends, which is when rbbench can be told.
        public void Postpone(Fault fault)
        {
            lock (gate)
            {
                postponed = postponed ?? fault;
            }
        }

        // Adds the request's done, or returns the fault that takes its place.
        public Fault EndRequest(long began, long ended, long answer)
        {
            lock (gate)
            {
                request++;
                if (postponed == null)
                {
                    var done = new Entry { Kind = Kind.Done, A = began, B = ended, C = answer };
                    Append(ref done);
                }
                return postponed;
            }
        }

        public void Abandon()
        {
            lock (gate)
            {
                request++;
                postponed = null;
            }
        }

        public void MoveTo(Outbox outbox)
        {
            lock (gate)
            {
                for (int i = 0; i < count; i++)
                {
                    Encode(ref entries[i], outbox);
                }
                if (count > entries.Length / 2)
                {
                    entries = new Entry[2 * entries.Length]; // now, and not in a later tick's time
                }
                count = 0;
            }
        }

        private void Append(ref Entry entry)
        {
            if (count == entries.Length)
            {
                Array.Resize(ref entries, 2 * count);
            }
            entries[count++] = entry;
        }

        private void Encode(ref Entry entry, Outbox outbox)
        {
            if (entry.Kind == Kind.Done || entry.Kind == Kind.Zone || entry.Kind == Kind.Span)
            {
                long c = entry.Kind != Kind.Done && entry.C == homeThread ? 0 : entry.C;
                outbox.Add(entry.Kind, Runtime.Nanoseconds(entry.A), Runtime.Nanoseconds(entry.B), c, entry.Task == null ? 0 : tasks[entry.Task]);
            }
            else
            {
                outbox.Add(entry.Kind, entry.A, entry.B, entry.C);
            }
            if (entry.Kind == Kind.StartEffect)
            {
                outbox.AppendPlace(entry.X, entry.Y, entry.Z);
            }
            if (entry.Task == null)
            {
                outbox.Append(entry.Name);
            }
        }
    }

    // The game's snapshots: bytes that are kept here, or slots of its own.
    internal sealed class Snapshots
    {
        private readonly GameSpec game;
        private readonly Slot[] slots;
        private readonly Hasher hasher = new Hasher();
        private long largest;

        public Snapshots(GameSpec game, int count)
        {
            this.game = game;
            // A game's own slots pass through one of these, when they are exported or imported.
            slots = new Slot[game.Save != null ? count : 1];
            for (int i = 0; i < slots.Length; i++)
            {
                slots[i] = new Slot();
            }
        }

        // Save and Load return false if they are the engine's to do.
        public bool Save(int slot, out long size)
        {
            size = 0;
            if (game.Save == null)
            {
                game.SaveSlot?.Invoke(slot);
                return game.SaveSlot != null;
            }
            game.Save(slots[slot].Rewrite());
            size = slots[slot].Length;
            largest = Math.Max(largest, size);
            return true;
        }

        public bool Load(int slot)
        {
            if (game.Load == null)
            {
                game.LoadSlot?.Invoke(slot);
                return game.LoadSlot != null;
            }
            try
            {
                game.Load(slots[slot].Reread());
            }
            catch (EndOfStreamException exception)
            {
                throw Overread("Load", slots[slot], exception);
            }
            return true;
        }

        public ulong Checksum(int slot) => hasher.Hash(Export(slot));

        public ArraySegment<byte> Export(int slot)
        {
            if (game.Save != null)
            {
                return slots[slot].Bytes;
            }
            game.ExportSlot(slot, slots[0].Rewrite());
            return slots[0].Bytes;
        }

        public void Import(int slot, ArraySegment<byte> bytes)
        {
            slots[game.Save != null ? slot : 0].Rewrite().Write(bytes.Array, bytes.Offset, bytes.Count);
            try
            {
                game.ImportSlot?.Invoke(slot, slots[0].Reread());
            }
            catch (EndOfStreamException exception)
            {
                throw Overread("ImportSlot", slots[0], exception);
            }
        }

        // Grows the slots between ticks, so that a state that grows slowly never does so in a save.
        public void MakeRoom()
        {
            foreach (Slot slot in slots)
            {
                slot.MakeRoom(largest);
            }
        }

        private static EndOfStreamException Overread(string function, Slot slot, Exception cause) =>
            new EndOfStreamException($"{function} read past the end of a state of {slot.Length} bytes", cause);
    }

    // One snapshot's bytes. The stream is a plain MemoryStream, for which BinaryReader has fast paths.
    [SuppressMessage("Design", "CA1001", Justification = "It holds only memory.")]
    internal sealed class Slot
    {
        private readonly BinaryWriter writer;
        private readonly OpenReader reader;
        private readonly MemoryStream stream = new MemoryStream();

        public Slot()
        {
            var utf8 = new UTF8Encoding(false, true);
            // They stay open, so a game may put either in a using statement.
            writer = new BinaryWriter(stream, utf8, true);
            reader = new OpenReader(stream, utf8);
        }

        public long Length => stream.Length;

        public ArraySegment<byte> Bytes => new ArraySegment<byte>(stream.GetBuffer(), 0, (int)stream.Length);

        public BinaryWriter Rewrite()
        {
            stream.SetLength(0);
            return writer;
        }

        public BinaryReader Reread()
        {
            stream.Position = 0;
            return reader;
        }

        // Once less than an eighth of size is spare, it makes that a quarter. A slot that has
        // never been used stays empty, since rbbench may yet refuse snapshots that are too big.
        public void MakeRoom(long size)
        {
            const int Page = 4096;
            if (stream.Capacity > 0 && stream.Capacity < size + size / 8 && size <= Record.LongestMessage)
            {
                stream.Capacity = (int)(size + size / 4 + Page);
            }
        }

        // BinaryReader's own leaveOpen spares the stream, but not the reader.
        private sealed class OpenReader : BinaryReader
        {
            public OpenReader(Stream stream, Encoding encoding) : base(stream, encoding)
            {
            }

            [SuppressMessage("Usage", "CA2215", Justification = "It must stay usable.")]
            protected override void Dispose(bool disposing)
            {
            }
        }
    }

    // XXH64 with a seed of 0.
    internal sealed class Hasher
    {
        private const ulong Prime1 = 0x9E3779B185EBCA87, Prime2 = 0xC2B2AE3D27D4EB4F, Prime3 = 0x165667B19E3779F9, Prime4 = 0x85EBCA77C2B2AE63, Prime5 = 0x27D4EB2F165667C5;
        private const int Word = 8, Stripe = 4 * Word;

        // With neither pointers nor Span, a block copy is the fast way to see bytes as words.
        // 8 KiB of them stay in the first-level cache.
        private readonly ulong[] block = new ulong[1024];

        public ulong Hash(ArraySegment<byte> data)
        {
            unchecked
            {
                byte[] bytes = data.Array;
                int striped = data.Count / Stripe * Stripe, at = data.Offset + striped, end = data.Offset + data.Count;
                ulong hash = (striped > 0 ? HashStripes(bytes, data.Offset, at) : Prime5) + (ulong)data.Count;
                for (; end - at >= Word; at += Word)
                {
                    hash = Rotate(hash ^ Mix(0, LittleEndian.Read(bytes, at, Word)), 27) * Prime1 + Prime4;
                }
                if (end - at >= Word / 2)
                {
                    hash = Rotate(hash ^ LittleEndian.Read(bytes, at, Word / 2) * Prime1, 23) * Prime2 + Prime3;
                    at += Word / 2;
                }
                for (; at < end; at++)
                {
                    hash = Rotate(hash ^ bytes[at] * Prime5, 11) * Prime1;
                }
                hash = (hash ^ hash >> 33) * Prime2;
                hash = (hash ^ hash >> 29) * Prime3;
                return hash ^ hash >> 32;
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static ulong Rotate(ulong value, int bits) => value << bits | value >> 64 - bits;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static ulong Mix(ulong lane, ulong word) => unchecked(Rotate(lane + word * Prime2, 31) * Prime1);

        private static ulong Merge(ulong hash, ulong lane) => unchecked((hash ^ Mix(0, lane)) * Prime1 + Prime4);

        private ulong HashStripes(byte[] bytes, int at, int end)
        {
            unchecked
            {
                ulong a = Prime1 + Prime2, b = Prime2, c = 0, d = 0 - Prime1;
                ulong[] words = block;
                while (at < end)
                {
                    int size = Math.Min(end - at, words.Length * Word);
                    Buffer.BlockCopy(bytes, at, words, 0, size);
                    at += size;
                    for (int i = 0, count = size / Word; i < count; i += 4)
                    {
                        a = Mix(a, words[i]);
                        b = Mix(b, words[i + 1]);
                        c = Mix(c, words[i + 2]);
                        d = Mix(d, words[i + 3]);
                    }
                }
                return Merge(Merge(Merge(Merge(Rotate(a, 1) + Rotate(b, 7) + Rotate(c, 12) + Rotate(d, 18), a), b), c), d);
            }
        }
    }

    internal static class LittleEndian
    {
        public static ulong Read(byte[] bytes, int at, int size)
        {
            ulong value = 0;
            for (int i = size - 1; i >= 0; i--)
            {
                value = value << 8 | bytes[at + i];
            }
            return value;
        }

        public static void Write(byte[] bytes, int at, int size, long value)
        {
            for (int i = 0; i < size; i++, value >>= 8)
            {
                bytes[at + i] = unchecked((byte)value);
            }
        }
    }

    // Reads messages. Their records are valid until the next.
    internal sealed class Inbox : IDisposable
    {
        // Room for a rollback of 127 frames, and for all that a pipe holds.
        private const int FirstRecords = 256, FirstBytes = 64 << 10;

        public Record[] Records = new Record[FirstRecords];
        public int Count;
        public bool HasSteps;

        private readonly Stream stream;
        private byte[] buffer = new byte[FirstBytes];
        private int used, filled;

        public Inbox(Stream stream)
        {
            this.stream = stream;
        }

        public void Dispose() => stream.Dispose();

        // Returns false once the requests have ended.
        public bool Receive()
        {
            Buffer.BlockCopy(buffer, used, buffer, 0, filled - used);
            filled -= used;
            used = 0;
            if (!Fill(Record.LengthSize))
            {
                return false;
            }
            int end = Record.LengthSize + SizeAt(0, Record.LongestMessage);
            if (!Fill(end))
            {
                return false;
            }
            Count = 0;
            HasSteps = false;
            for (used = Record.LengthSize; used < end; Count++)
            {
                if (Count == Records.Length)
                {
                    Array.Resize(ref Records, 2 * Count);
                }
                Parse(ref Records[Count], end);
                HasSteps |= Records[Count].IsStep;
            }
            return true;
        }

        public Setup ReadSetup()
        {
            var setup = new Setup();
            for (int i = 0; i < Count; i++)
            {
                Record record = Records[i];
                string text = Encoding.UTF8.GetString(buffer, record.Data.Offset, record.Data.Count);
                if (record.Kind == Kind.Setting)
                {
                    string[] texts = text.Split('\0');
                    setup.Settings[texts[0]] = texts.Length > 1 ? texts[1] : "";
                }
                else if (record.Kind == Kind.Start)
                {
                    setup.Seed = unchecked((ulong)record.A);
                    setup.Players = (int)record.B;
                    setup.Slots = (int)record.C;
                    setup.Workers = (int)record.D;
                    setup.Content = text;
                }
            }
            return setup;
        }

        private void Parse(ref Record record, int end)
        {
            int size = SizeAt(used + 4, end - used - Record.HeaderSize);
            record.Kind = unchecked((Kind)(int)LittleEndian.Read(buffer, used, 4));
            record.A = NumberAt(used + 8);
            record.B = NumberAt(used + 16);
            record.C = NumberAt(used + 24);
            record.D = NumberAt(used + 32);
            record.Data = new ArraySegment<byte>(buffer, used + Record.HeaderSize, size);
            used += Record.HeaderSize + size;
        }

        private long NumberAt(int at) => unchecked((long)LittleEndian.Read(buffer, at, 8));

        private int SizeAt(int at, int most)
        {
            if (most < 0 || LittleEndian.Read(buffer, at, 4) > (ulong)most)
            {
                throw new InvalidDataException("what RBBENCH_REQUESTS names does not speak rbbench's protocol: unset it, and let rbbench start the program");
            }
            return (int)LittleEndian.Read(buffer, at, 4);
        }

        // Each read takes all that has come, so a tick needs only one.
        private bool Fill(int size)
        {
            if (size > buffer.Length)
            {
                Array.Resize(ref buffer, size);
            }
            while (filled < size)
            {
                int read = stream.Read(buffer, filled, buffer.Length - filled);
                if (read == 0)
                {
                    return false;
                }
                filled += read;
            }
            return true;
        }
    }

    // Builds a message, and sends it in one write. What is appended is the latest record's data.
    internal sealed class Outbox : IDisposable
    {
        // Room for a full Log of records with short names.
        private const int FirstBytes = 256 << 10;

        private readonly Stream stream;
        private readonly float[] place = new float[3];
        private byte[] buffer = new byte[FirstBytes];
        private int length = Record.LengthSize, record;

        public Outbox(Stream stream)
        {
            this.stream = stream;
        }

        public static string List(string what, IList<string> names)
        {
            foreach (string name in names)
            {
                if (string.IsNullOrEmpty(name) || name.Split(',').Length > 1)
                {
                    throw new ArgumentException($"a {what} is named \"{name}\": want a name that is not empty and has no comma");
                }
            }
            return string.Join(",", names);
        }

        public void Dispose() => stream.Dispose();

        public void Add(Kind kind, long a = 0, long b = 0, long c = 0, long d = 0)
        {
            Reserve(Record.HeaderSize);
            record = length;
            LittleEndian.Write(buffer, record, 4, (long)kind);
            LittleEndian.Write(buffer, record + 8, 8, a);
            LittleEndian.Write(buffer, record + 16, 8, b);
            LittleEndian.Write(buffer, record + 24, 8, c);
            LittleEndian.Write(buffer, record + 32, 8, d);
            Wrote(Record.HeaderSize);
        }

        public void Append(ArraySegment<byte> bytes) => Append(bytes.Array, bytes.Offset, bytes.Count);

        public void Append(string text)
        {
            if (text != null)
            {
                Reserve(Encoding.UTF8.GetByteCount(text));
                Wrote(Encoding.UTF8.GetBytes(text, 0, text.Length, buffer, length));
            }
        }

        // A zero byte parts the texts, so none may hold one.
        public void AppendTexts(params string[] texts) => Append(string.Join("\0", Array.ConvertAll(texts, text => text?.Replace('\0', ' '))));

        public void AppendPlace(float x, float y, float z)
        {
            place[0] = x;
            place[1] = y;
            place[2] = z;
            Append(place, 0, place.Length * sizeof(float));
        }

        // Returns false if rbbench has gone.
        public bool Send()
        {
            LittleEndian.Write(buffer, 0, Record.LengthSize, length - Record.LengthSize);
            try
            {
                stream.Write(buffer, 0, length);
                stream.Flush();
                return true;
            }
            catch (IOException)
            {
                return false;
            }
            finally
            {
                length = Record.LengthSize;
            }
        }

        private void Append(Array source, int offset, int size)
        {
            Reserve(size);
            Buffer.BlockCopy(source, offset, buffer, length, size);
            Wrote(size);
        }

        private void Reserve(int size)
        {
            long needed = (long)length + size;
            if (needed > Record.LongestMessage)
            {
                length = Record.LengthSize; // leaves room for the fault
                throw new InvalidOperationException($"a reply to rbbench would take {needed} bytes: keep a snapshot, a dump and a tick's zones under 1 GiB");
            }
            if (needed > buffer.Length)
            {
                Array.Resize(ref buffer, (int)Math.Min(needed + needed / 2, Record.LongestMessage));
            }
        }

        private void Wrote(int size)
        {
            length += size;
            LittleEndian.Write(buffer, record + 4, 4, length - record - Record.HeaderSize);
        }
    }

    internal static class Pipes
    {
        private const string WindowsPrefix = @"\\.\pipe\";

        // rbbench makes its pipes before it starts a program, so only one that is not for this
        // process keeps it waiting.
        private const int ConnectMilliseconds = 200;

        // Returns null if the variable names no pipe. rbbench takes a pipe away once it has been
        // opened, so a process that the game starts finds none.
        public static Stream Open(string variable, FileAccess access)
        {
            string path = Environment.GetEnvironmentVariable(variable);
            if (string.IsNullOrEmpty(path))
            {
                return null;
            }
            try
            {
                // A buffer of 1 is none. A FIFO's other end is open too, so it must be shared.
                return path.StartsWith(WindowsPrefix, StringComparison.Ordinal)
                    ? (Stream)OpenNamed(path.Substring(WindowsPrefix.Length), access)
                    : new FileStream(path, FileMode.Open, access, FileShare.ReadWrite, 1);
            }
            catch (Exception exception) when (exception is FileNotFoundException || exception is DirectoryNotFoundException)
            {
                return null;
            }
        }

        private static NamedPipeClientStream OpenNamed(string name, FileAccess access)
        {
            var pipe = new NamedPipeClientStream(".", name, access == FileAccess.Read ? PipeDirection.In : PipeDirection.Out);
            try
            {
                pipe.Connect(ConnectMilliseconds);
                return pipe;
            }
            catch (Exception exception) when (exception is TimeoutException || exception is IOException)
            {
                pipe.Dispose();
                return null;
            }
        }
    }

    // The garbage collector's work.
    internal struct Collections
    {
        public long Count, Pauses;

        public void Add(Collections other, int sign)
        {
            Count += sign * other.Count;
            Pauses += sign * other.Pauses;
        }
    }

    // What differs between runtimes and systems.
    internal static class Runtime
    {
#if ENABLE_IL2CPP
        public const bool HasJit = false;
#else
        public const bool HasJit = true;
#endif
        private const long Second = 1000000000;

        [ThreadStatic]
        private static int thread;

        // Elsewhere, a thread's managed id tells its lane from others.
        public static bool HasThreadIds => RuntimeInformation.IsOSPlatform(OSPlatform.Linux) || RuntimeInformation.IsOSPlatform(OSPlatform.Windows);

        public static int Thread => thread != 0 ? thread : thread = AskForThread();

        public static int Process
        {
            get
            {
#if NET5_0_OR_GREATER
                return Environment.ProcessId;
#else
                using (var process = System.Diagnostics.Process.GetCurrentProcess())
                {
                    return process.Id;
                }
#endif
            }
        }

        public static Collections Collections
        {
            get
            {
                // .NET counts every collection as one of generation 0. Mono, with its two
                // generations, counts minor and major collections apart.
                var total = new Collections { Count = GC.CollectionCount(0) + (GC.MaxGeneration == 1 ? GC.CollectionCount(1) : 0) };
#if NET7_0_OR_GREATER
                total.Pauses = GC.GetTotalPauseDuration().Ticks * (Second / TimeSpan.TicksPerSecond);
#endif
                return total;
            }
        }

        public static long Nanoseconds(long timestamp) => timestamp / Stopwatch.Frequency * Second + timestamp % Stopwatch.Frequency * Second / Stopwatch.Frequency;

        // A worker's first timing comes here in the middle of a tick, where reading /proc would allocate.
        private static int AskForThread()
        {
            if (RuntimeInformation.IsOSPlatform(OSPlatform.Linux))
            {
                return LinuxThread();
            }
            return RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? WindowsThread() : Environment.CurrentManagedThreadId;
        }

        [DllImport("libc", EntryPoint = "gettid")]
        private static extern int LinuxThread();

        [DllImport("kernel32", EntryPoint = "GetCurrentThreadId")]
        private static extern int WindowsThread();
    }

    // Plays a tick of an empty game through all that a timed request can call, so that the JIT
    // has compiled the SDK before the real game's first.
    internal static class Rehearsal
    {
        public static void Play()
        {
            var task = new FrameTask("task");
            var state = new byte[63]; // enters each of the hash's loops
            var game = new GameSpec { Save = writer => writer.Write(state), Load = reader => { }, Confirm = frame => { }, Tasks = { task } };
            using (var session = new Session(new Workload("rehearsal"), Script(), Stream.Null))
            {
                session.StartUnrehearsed(setup => game);
                session.NextTick();
                foreach (Request request in session.Requests)
                {
                    request.ReportSize(request.Slot);
                    Use(request.Frame, task);
                }
                game.Save = null;
                game.Load = null;
                game.SaveSlot = game.LoadSlot = slot => { };
                game.Step = frame => Use(frame, task);
                game.Checksum = () => 0;
                session.ServeTick();
            }
        }

        private static MemoryStream Script()
        {
            var script = new MemoryStream();
            using (var outbox = new Outbox(script))
            {
                outbox.Add(Kind.Start, 0, 1, 1);
                outbox.Send();
                for (int tick = 0; tick < 2; tick++)
                {
                    outbox.Add(Kind.Save);
                    outbox.Add(Kind.Load);
                    outbox.Add(Kind.Advance, 0, (long)Pass.Verifying);
                    outbox.Append(new ArraySegment<byte>(new byte[Pad.Size]));
                    outbox.Add(Kind.Confirm);
                    outbox.Add(Kind.Checksum);
                    outbox.Send();
                }
                return new MemoryStream(script.ToArray());
            }
        }

        private static void Use(Frame frame, FrameTask task)
        {
            using (frame.Task(task))
            using (frame.Zone("zone"))
            {
                Pad pad = frame.Pad(0);
                frame.Observe("pad", frame.Number + frame.Input(0, 0) + pad.StickX + pad.StickY + pad.CStickX + pad.CStickY + pad.Trigger);
                frame.StartEffect("effect", 0, confirmedOnly: frame.Resimulating | frame.Confirmed | pad.Holds(Buttons.A));
                frame.StopEffect("effect", 0);
                frame.Fencepost("fencepost", 0);
            }
        }
    }
}
