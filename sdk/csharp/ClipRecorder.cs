// rbbench's recorder for C#. Copyright (c) 2026 The rbbench authors; MIT licence.
//
// It runs in a shipped game, and writes a clip for "rbbench run --inputs CLIP" when a tick is slow
// or the game desyncs. This file does not need Rbbench.cs: only C# 7, .NET Standard 2.0 and threads.

// C# 7 has no nullable annotations, which a project that copies this file may ask for.
#if NET5_0_OR_GREATER
#pragma warning disable CS8600, CS8601, CS8602, CS8603, CS8604, CS8618, CS8625
#endif

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.IO;
using System.Text;
using System.Threading;
using Rbbench.Internal;

namespace Rbbench
{
    /// <summary>Configures a <see cref="ClipRecorder"/>. Players, InputSize and Folder are required.</summary>
    public sealed class ClipRecorderOptions
    {
        /// <summary>The number of players, up to 64.</summary>
        public int Players { get; set; }

        /// <summary>The bytes of one player's input for one frame, up to 1,024.</summary>
        public int InputSize { get; set; }

        /// <summary>Where clips go. It is made if need be.</summary>
        public string Folder { get; set; }

        /// <summary>Names the game's build, in at most 256 bytes.</summary>
        public string Build { get; set; } = "";

        /// <summary>Ticks a second, 60 by default.</summary>
        public double Rate { get; set; } = 60;

        /// <summary>A longer tick is slow. Zero, the default, is one period.</summary>
        public TimeSpan Threshold { get; set; }

        /// <summary>How far back a clip reaches at least: 2 by default, and up to 30. One snapshot more than that is held.</summary>
        public int Seconds { get; set; } = 2;

        /// <summary>The number of clips in the folder at which no more are written, 10 by default.</summary>
        public int MaxClips { get; set; } = 10;

        /// <summary>The clock, in place of Stopwatch's.</summary>
        public Func<TimeSpan> Clock { get; set; }
    }

    /// <summary>
    /// Writes a clip when a tick is slow or the game desyncs. Call it from the game's loop, on one
    /// thread. It starts afresh when the frames jump, as they do for a new match. Only the
    /// constructor throws, and only Close and Dispose wait for the disk.
    /// </summary>
    /// <example><code>
    /// recorder.BeginTick();
    /// // restore, if need be, and then after each frame that is simulated:
    /// recorder.Pass(frame, inputs);
    /// // the frames before confirmed will not be rolled back
    /// if (recorder.Confirm(confirmed)) recorder.Snapshot(saved[confirmed]);
    /// recorder.EndTick();
    /// </code></example>
    public sealed class ClipRecorder : IDisposable
    {
        // The ring allows for this many on average: twice the usual deepest tick.
        private const int PassesPerTick = 16;

        // These keep a clip within what rbbench reads. The second is for all of its snapshots.
        private const int MaxRingBytes = 64 << 20, MaxStateBytes = 440 << 20;

        private static readonly double NanosecondsPerCount = 1e9 / Stopwatch.Frequency;

        private readonly ClipSettings settings;
        private readonly int interval; // frames between snapshots
        private readonly ClipHistory history;
        private readonly ClipWriter writer;
        private readonly long origin = Stopwatch.GetTimestamp();
        private bool closed;

        private bool started;
        private long next; // the frame that follows the last pass
        private int confirmed;
        private bool due; // Confirm has asked for a snapshot
        private long snapshotFrom; // the first frame of the second after the newest snapshot's
        private long quietUntil; // the first frame that may make another slow clip
        private Stage stage;
        private int desyncFrame;

        private bool inTick;
        private int tickPasses;
        private long began, mark, asked; // the tick's start, its last pass, and Confirm's request

        /// <summary>Checks the options, and starts a background thread. It touches no file until there is a clip to write.</summary>
        public ClipRecorder(ClipRecorderOptions options)
        {
            settings = new ClipSettings(options ?? throw new ArgumentNullException(nameof(options)));
            interval = (int)Math.Ceiling(options.Rate);
            // The oldest snapshot may be Seconds + 1 old, and its frame was first simulated before that.
            int passes = Math.Min((settings.Seconds + 2) * interval * PassesPerTick, MaxRingBytes / settings.Stride);
            history = new ClipHistory(settings.Stride, passes, settings.Seconds + 1);
            writer = new ClipWriter(settings, passes);
        }

        // How far a match's one desync clip has come. It waits for a snapshot from after the desync, to show its fields.
        private enum Stage { InSync, AwaitingState, AwaitingWriter, Written }

        private bool OwesDesync => stage == Stage.AwaitingState || stage == Stage.AwaitingWriter;

        private bool FollowsDesync => stage == Stage.AwaitingState && confirmed > desyncFrame;

        private long Now => settings.Clock != null
            ? unchecked(settings.Clock().Ticks * ClipSettings.NanosecondsPerTick)
            : (long)((Stopwatch.GetTimestamp() - origin) * NanosecondsPerCount);

        /// <summary>Starts a tick's time. Call it before the restore.</summary>
        public void BeginTick()
        {
            inTick = !closed;
            tickPasses = 0;
            began = mark = Now;
        }

        /// <summary>
        /// Notes that a frame has just been simulated, resimulated ones too. inputs holds each
        /// player's in turn, as they were known or predicted.
        /// </summary>
        public void Pass(int frame, byte[] inputs) => Pass(frame, Whole(inputs));

        /// <inheritdoc cref="Pass(int, byte[])"/>
        public void Pass(int frame, ArraySegment<byte> inputs)
        {
            if (!inTick || inputs.Count != settings.Stride - ClipHistory.AtInputs)
            {
                RefusePass(frame, inputs.Count);
                return;
            }
            Follow(frame);
            long now = Now;
            history.AddPass(frame, confirmed, tickPasses == 0, Math.Max(0, now - mark), inputs);
            mark = now;
            next = frame + 1L;
            tickPasses++;
        }

        /// <summary>Adds the game's hash of the state after the last Pass, so that two peers' clips show where they parted.</summary>
        public void Checksum(ulong sum) => history.SetChecksum(sum);

        /// <summary>
        /// Says that no rollback will go behind a frame, and that the game holds the true state before
        /// it. Call it in every tick. About once a second it returns true: then pass that state to Snapshot.
        /// </summary>
        public bool Confirm(int frame)
        {
            if (closed)
            {
                return false;
            }
            // Only a pass shows a jump. What is confirmed may lag behind the first one that was recorded.
            if (history.HasPasses && (frame < confirmed || frame > next))
            {
                if (frame > next && inTick && tickPasses > 0 && writer.Failure == null)
                {
                    writer.Fail(new InvalidOperationException(
                        $"frame {frame} is confirmed ahead of the simulation: give at most {next}, the frame after the last Pass"));
                }
                due = false;
                return false;
            }
            Follow(frame);
            confirmed = frame;
            due = (frame >= snapshotFrom || FollowsDesync) && !writer.Busy;
            asked = due ? Now : asked;
            return due;
        }

        /// <summary>
        /// Copies the state that Confirm asked for: the bytes that the game's Save or ExportSlot writes
        /// for rbbench. The time since Confirm is left out of the tick's.
        /// </summary>
        public void Snapshot(byte[] state) => Snapshot(Whole(state), null);

        /// <inheritdoc cref="Snapshot(byte[])"/>
        public void Snapshot(ArraySegment<byte> state) => Snapshot(state, null);

        /// <summary>
        /// Has save write the state that Confirm asked for, as the game's Save or ExportSlot does for
        /// rbbench. It is for a game whose snapshots are objects.
        /// </summary>
        public void Snapshot(Action<BinaryWriter> save) => Snapshot(default(ArraySegment<byte>), save);

        /// <summary>Ends a tick's time, and has a clip written if it was slow. The next slow clip is at least Seconds later.</summary>
        public void EndTick()
        {
            if (!inTick)
            {
                return;
            }
            inTick = false;
            long took = Math.Max(0, Now - began);
            if (tickPasses > 0)
            {
                history.SetTickTime(took);
            }
            if (stage == Stage.AwaitingWriter && Send(ClipReason.Desync, desyncFrame))
            {
                stage = Stage.Written;
            }
            else if (took > settings.Threshold && tickPasses > 0 && next > quietUntil && Send(ClipReason.Slow, (int)(next - 1)))
            {
                quietUntil = next + settings.Seconds * interval;
            }
        }

        /// <summary>
        /// Reports that the state after a frame differs from a peer's. The clip is written once a later
        /// frame is confirmed, or by Close. A match gives one.
        /// </summary>
        public void Desync(int frame)
        {
            if (stage == Stage.InSync)
            {
                stage = Stage.AwaitingState;
                desyncFrame = frame;
            }
        }

        /// <summary>
        /// Waits up to 5 s for any clip to be written. It returns the first
        /// failure, whether of a write or of a call that was ignored as wrong, or else null.
        /// </summary>
        public Exception Close()
        {
            if (!closed)
            {
                closed = true;
                inTick = due = false;
                var closing = Stopwatch.StartNew();
                if (writer.Settle(closing) && OwesDesync && Send(ClipReason.Desync, desyncFrame))
                {
                    writer.Settle(closing);
                }
                writer.Stop();
            }
            return writer.Failure;
        }

        /// <summary>Closes the recorder, and drops any failure.</summary>
        public void Dispose() => Close();

        private static ArraySegment<byte> Whole(byte[] bytes) => bytes == null ? default(ArraySegment<byte>) : new ArraySegment<byte>(bytes);

        private void Snapshot(ArraySegment<byte> state, Action<BinaryWriter> save)
        {
            if (!due)
            {
                return;
            }
            // One that fails counts too, or the game would be asked to make it again in every tick.
            due = false;
            // Peers save the same frames, since the seconds count from frame 0.
            snapshotFrom = ((long)Math.Floor((double)confirmed / interval) + 1) * interval;
            stage = FollowsDesync ? Stage.AwaitingWriter : stage;

            long start = Math.Max(asked, mark);
            try
            {
                history.AddSnapshot(confirmed, state, save, MaxStateBytes / (settings.Seconds + 1));
            }
            catch (Exception exception)
            {
                writer.Fail(new InvalidOperationException("a snapshot was not kept: " + exception.Message, exception));
            }
            long copying = Now - start; // must not make a tick slow
            began += copying;
            mark += copying;
        }

        // It allocates only for the first complaint.
        private void RefusePass(int frame, int size)
        {
            if (!closed && writer.Failure == null)
            {
                writer.Fail(new InvalidOperationException(inTick
                    ? $"frame {frame} has {size} bytes of inputs: want {settings.Stride - ClipHistory.AtInputs}, with each player's in turn"
                    : $"frame {frame} is outside a tick: call BeginTick first"));
            }
        }

        // Starts afresh at a frame that cannot follow those before it.
        private void Follow(int frame)
        {
            if (started && frame >= confirmed && frame <= next)
            {
                return;
            }
            if (OwesDesync)
            {
                Send(ClipReason.Desync, desyncFrame);
            }
            history.Forget();
            started = true;
            next = snapshotFrom = quietUntil = confirmed = frame;
            stage = Stage.InSync;
            tickPasses = 0;
        }

        // Hands a clip to the writer, if that is free.
        private bool Send(ClipReason reason, int frame)
        {
            if (writer.Busy)
            {
                return false;
            }
            if (history.IsWhole(next))
            {
                due = false;
                writer.Send(reason, frame, history);
                return true;
            }
            if (writer.Failure == null)
            {
                writer.Fail(new InvalidOperationException(
                    $"the clip of frame {frame} has no snapshot to start from: call Confirm and Snapshot after a tick's passes, with a frame that no later pass goes behind"));
            }
            return false;
        }
    }
}

// docs/reference/clips.md in rbbench gives the format.
namespace Rbbench.Internal
{
    internal enum ClipReason { Slow = 1, Desync = 2 }

    // A checked copy of the options, with times in nanoseconds.
    internal sealed class ClipSettings
    {
        public const long NanosecondsPerTick = 100; // of a TimeSpan

        public readonly int Players, InputSize, Stride, Seconds, MaxClips;
        public readonly long Threshold;
        public readonly string Folder;
        public readonly byte[] Build;
        public readonly Func<TimeSpan> Clock;

        public ClipSettings(ClipRecorderOptions options)
        {
            Build = Encoding.UTF8.GetBytes(options.Build ?? "");
            Check("Players", options.Players, 1, 64);
            Check("InputSize", options.InputSize, 1, 1024);
            Check("Rate", options.Rate, 1, 1000);
            Check("Seconds", options.Seconds, 1, 30);
            Check("MaxClips", options.MaxClips, 1, int.MaxValue);
            Check("Threshold in ticks", options.Threshold.Ticks, 0, long.MaxValue);
            Check("Build's length in bytes", Build.Length, 0, 256);
            if (string.IsNullOrEmpty(options.Folder))
            {
                throw new ArgumentException("a recorder needs a Folder for its clips");
            }
            Players = options.Players;
            InputSize = options.InputSize;
            Stride = ClipHistory.AtInputs + Players * InputSize;
            Seconds = options.Seconds;
            MaxClips = options.MaxClips;
            Threshold = options.Threshold == TimeSpan.Zero ? (long)(1e9 / options.Rate) : Math.Min(options.Threshold.Ticks, TimeSpan.TicksPerDay) * NanosecondsPerTick;
            Folder = options.Folder;
            Clock = options.Clock;
        }

        private static void Check(string name, double value, long least, long most)
        {
            if (!(value >= least && value <= most))
            {
                throw new ArgumentException($"the recorder's {name} is {value}: want {least} " + (most < int.MaxValue ? $"to {most}" : "or more"));
            }
        }
    }

    [SuppressMessage("Design", "CA1001", Justification = "It holds only memory.")]
    internal sealed class ClipSnapshot
    {
        public int Frame;

        private readonly MemoryStream stream = new MemoryStream();
        private readonly BinaryWriter writer;

        public ClipSnapshot()
        {
            writer = new BinaryWriter(stream, new UTF8Encoding(false, true), true); // a game may put it in a using statement
        }

        public ArraySegment<byte> Bytes => new ArraySegment<byte>(stream.GetBuffer(), 0, (int)stream.Length);

        public void Fill(ArraySegment<byte> state, Action<BinaryWriter> save, int most)
        {
            stream.SetLength(0);
            if (save != null)
            {
                save(writer);
            }
            else if (state.Array == null)
            {
                throw new ArgumentException("it is null: want the state's bytes");
            }
            else if (state.Count <= most)
            {
                stream.Write(state.Array, state.Offset, state.Count);
            }
            long size = Math.Max(stream.Length, state.Count);
            if (size > most)
            {
                stream.SetLength(0);
                stream.Capacity = 0;
                throw new ArgumentException($"it has {size} bytes: want at most {most}");
            }
        }
    }

    // A recorder's two rings. The passes are laid out as in a clip.
    internal sealed class ClipHistory
    {
        public const int AtInputs = 36;

        private const int AtFrame = 0, AtConfirmed = 4, AtFlags = 8, AtTime = 12, AtTickTime = 20, AtChecksum = 28;
        private const byte BeginsTick = 1, HasChecksum = 2;

        private readonly int stride;
        private readonly byte[] passes;
        private int last = -1; // where the newest pass begins
        private bool wrapped;

        private readonly ClipSnapshot[] snapshots;
        private int oldest, held;

        public ClipHistory(int stride, int passCount, int snapshotCount)
        {
            this.stride = stride;
            passes = new byte[passCount * stride];
            snapshots = Array.ConvertAll(new ClipSnapshot[snapshotCount], unset => new ClipSnapshot());
        }

        public bool HasPasses => last >= 0;

        // It leaves the bytes alone, as a clip may be being written from them.
        public void Forget()
        {
            last = -1;
            wrapped = false;
            held = 0;
        }

        public void AddPass(int frame, int confirmed, bool beginsTick, long time, ArraySegment<byte> inputs)
        {
            last = last < 0 ? 0 : last + stride;
            if (last == passes.Length)
            {
                last = 0;
                wrapped = true;
            }
            Array.Clear(passes, last, AtInputs);
            Put32(AtFrame, frame);
            Put32(AtConfirmed, confirmed);
            passes[last + AtFlags] = beginsTick ? BeginsTick : (byte)0;
            Put64(AtTime, time);
            Buffer.BlockCopy(inputs.Array, inputs.Offset, passes, last + AtInputs, inputs.Count);
        }

        public void SetChecksum(ulong sum)
        {
            if (last >= 0)
            {
                passes[last + AtFlags] |= HasChecksum;
                Put64(AtChecksum, unchecked((long)sum));
            }
        }

        public void SetTickTime(long time) => Put64(AtTickTime, time);

        // The oldest goes first, so that a save that throws leaves no half of a snapshot among the others.
        public void AddSnapshot(int frame, ArraySegment<byte> state, Action<BinaryWriter> save, int most)
        {
            if (held == snapshots.Length)
            {
                oldest = (oldest + 1) % snapshots.Length;
                held--;
            }
            ClipSnapshot snapshot = Snapshot(held);
            snapshot.Fill(state, save, most);
            snapshot.Frame = frame;
            held++;
        }

        // Says whether the passes go on from one of the snapshots.
        public bool IsWhole(long next)
        {
            int at = (wrapped ? (last + stride) % passes.Length : 0) + AtFrame;
            int from = passes[at] | passes[at + 1] << 8 | passes[at + 2] << 16 | passes[at + 3] << 24;
            for (int i = 0; i < held && last >= 0; i++)
            {
                if (Snapshot(i).Frame >= from && Snapshot(i).Frame < next)
                {
                    return true;
                }
            }
            return false;
        }

        // Lends the snapshots, copies the passes, oldest first, and returns the bytes of those.
        public int CopyTo(List<ClipSnapshot> lent, byte[] copy)
        {
            lent.Clear();
            for (int i = 0; i < held; i++)
            {
                lent.Add(Snapshot(i));
            }
            int end = last + stride, older = wrapped ? passes.Length - end : 0;
            Buffer.BlockCopy(passes, passes.Length - older, copy, 0, older);
            Buffer.BlockCopy(passes, 0, copy, older, end);
            return older + end;
        }

        private ClipSnapshot Snapshot(int age) => snapshots[(oldest + age) % snapshots.Length];

        private void Put32(int field, long value)
        {
            unchecked
            {
                byte[] bytes = passes;
                int at = last + field;
                bytes[at] = (byte)value;
                bytes[at + 1] = (byte)(value >> 8);
                bytes[at + 2] = (byte)(value >> 16);
                bytes[at + 3] = (byte)(value >> 24);
            }
        }

        private void Put64(int field, long value)
        {
            Put32(field, value);
            Put32(field + 4, value >> 32);
        }
    }

    // Writes one clip at a time, on a background thread, which keeps no process alive.
    internal sealed class ClipWriter
    {
        // Long enough for a slow disk, and short enough that a hung one lets the player quit.
        public int CloseSeconds = 5;

        private const string Extension = ".rbclip", Unfinished = ".part";

        private readonly ClipSettings settings;
        private readonly object gate = new object(); // never held in a call to the disk
        private volatile bool busy;
        private bool stopped;
        private Exception failure;

        // While it is busy, these are the thread's.
        private readonly List<ClipSnapshot> snapshots;
        private readonly byte[] passes;
        private int passBytes, frame;
        private ClipReason reason;

        public ClipWriter(ClipSettings settings, int passCount)
        {
            this.settings = settings;
            snapshots = new List<ClipSnapshot>(settings.Seconds + 1);
            passes = new byte[passCount * settings.Stride];
            new Thread(WriteClips) { IsBackground = true, Name = "rbbench clips" }.Start();
        }

        public bool Busy => busy;

        public Exception Failure => Volatile.Read(ref failure);

        // Keeps the first.
        public void Fail(Exception exception) => Interlocked.CompareExchange(ref failure, exception, null);

        public void Send(ClipReason why, int at, ClipHistory history)
        {
            reason = why;
            frame = at;
            passBytes = history.CopyTo(snapshots, passes);
            SetBusy(true);
        }

        // Waits until it is free, and returns false if closing has taken too long.
        public bool Settle(Stopwatch closing)
        {
            lock (gate)
            {
                while (busy)
                {
                    TimeSpan left = TimeSpan.FromSeconds(CloseSeconds) - closing.Elapsed;
                    if (left <= TimeSpan.Zero || (!Monitor.Wait(gate, left) && busy))
                    {
                        Fail(new IOException("a clip was not written: the disk is slow or has hung"));
                        return false;
                    }
                }
                return true;
            }
        }

        public void Stop()
        {
            lock (gate)
            {
                stopped = true;
                Monitor.PulseAll(gate);
            }
        }

        private void SetBusy(bool value)
        {
            lock (gate)
            {
                busy = value;
                Monitor.PulseAll(gate);
            }
        }

        private bool AwaitClip()
        {
            lock (gate)
            {
                while (!busy && !stopped)
                {
                    Monitor.Wait(gate);
                }
                return busy;
            }
        }

        private void WriteClips()
        {
            while (AwaitClip())
            {
                try
                {
                    Store();
                }
                catch (Exception exception)
                {
                    Fail(new IOException("a clip was not written: " + exception.Message, exception));
                }
                SetBusy(false);
            }
        }

        // What a crash left unfinished counts too, or it could fill the disk.
        private static bool IsClip(string path) =>
            path.EndsWith(Extension, StringComparison.Ordinal) || path.EndsWith(Extension + Unfinished, StringComparison.Ordinal);

        // The file gets its name only when it is whole.
        private void Store()
        {
            Directory.CreateDirectory(settings.Folder);
            if (Array.FindAll(Directory.GetFileSystemEntries(settings.Folder), IsClip).Length >= settings.MaxClips)
            {
                return;
            }
            List<ArraySegment<byte>> chunks = Encode();
            var crc = new Crc32();
            foreach (ArraySegment<byte> chunk in chunks)
            {
                crc.Add(chunk);
            }
            chunks.Add(Words(crc.Sum));
            string name = FormattableString.Invariant($"{(reason == ClipReason.Slow ? "slow" : "desync")}-{frame}-{crc.Sum:x8}{Extension}");
            string path = Path.Combine(settings.Folder, name);
            var file = new FileStream(path + Unfinished, FileMode.Create, FileAccess.Write, FileShare.Read);
            try
            {
                using (file)
                {
                    foreach (ArraySegment<byte> chunk in chunks)
                    {
                        file.Write(chunk.Array, chunk.Offset, chunk.Count);
                    }
                }
                File.Delete(path); // the same clip, if it is there
                File.Move(path + Unfinished, path);
            }
            finally
            {
                File.Delete(path + Unfinished);
            }
        }

        // Returns all but the CRC.
        private List<ArraySegment<byte>> Encode()
        {
            const int Version = 1, Parts = 1;
            var chunks = new List<ArraySegment<byte>>
            {
                new ArraySegment<byte>(Encoding.UTF8.GetBytes("rbclip\r\n")),
                Words(Version, (int)reason, settings.Players, settings.InputSize, frame),
                Words(settings.Build.Length, snapshots.Count, passBytes / settings.Stride, settings.Threshold, settings.Threshold >> 32),
                new ArraySegment<byte>(settings.Build),
            };
            foreach (ClipSnapshot snapshot in snapshots)
            {
                chunks.Add(Words(snapshot.Frame, Parts, snapshot.Bytes.Count));
                chunks.Add(snapshot.Bytes);
            }
            chunks.Add(new ArraySegment<byte>(passes, 0, passBytes));
            return chunks;
        }

        // Returns the low 32 bits of each, little-endian.
        private static ArraySegment<byte> Words(params long[] words)
        {
            var bytes = new byte[4 * words.Length];
            for (int i = 0; i < bytes.Length; i++)
            {
                bytes[i] = unchecked((byte)(words[i / 4] >> 8 * (i % 4)));
            }
            return new ArraySegment<byte>(bytes);
        }
    }

    // gzip's CRC, which .NET Standard does not offer.
    internal sealed class Crc32
    {
        private const uint Polynomial = 0xedb88320;

        private readonly uint[] table = new uint[256];

        public Crc32()
        {
            for (uint i = 0; i < table.Length; i++)
            {
                table[i] = i;
                for (int bit = 0; bit < 8; bit++)
                {
                    table[i] = table[i] >> 1 ^ (table[i] & 1) * Polynomial;
                }
            }
        }

        public uint Sum { get; private set; }

        public void Add(ArraySegment<byte> data)
        {
            uint sum = ~Sum;
            byte[] bytes = data.Array;
            for (int at = data.Offset, end = at + data.Count; at < end; at++)
            {
                sum = sum >> 8 ^ table[(sum ^ bytes[at]) & 0xff];
            }
            Sum = ~sum;
        }
    }
}
