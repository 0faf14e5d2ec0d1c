using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Rbbench.Tests
{
    // A game that uses all that a Frame offers, from two threads at once. Its graph is
    // input -> (left, right) -> draw, and a confirmation.
    internal sealed class Jobs
    {
        private const int Rounds = 20000;

        private static readonly FrameTask Input = new FrameTask("input"), Left = new FrameTask("left", Input), Right = new FrameTask("right", Input);
        private static readonly FrameTask Draw = new FrameTask("draw", TaskRuns.RenderOnly, Left, Right), Commit = new FrameTask("commit", TaskRuns.OnConfirm);

        private readonly long[] state = new long[2];
        private readonly long[,] slots;
        private readonly Meter meter;
        private Frame shared;
        private int asked, finished;
        private volatile bool over;

        private Jobs(Setup setup, Meter meter)
        {
            this.meter = meter;
            slots = new long[setup.Slots, 2];
            new Thread(Work) { IsBackground = true }.Start();
        }

        // Serves the game with bytes and the SDK's hash, or in a loop with slots and a checksum.
        public static bool Serve(string form, Meter meter)
        {
            using (Session session = Session.Connect(new Workload("jobs")))
            {
                Jobs game = null;
                if (session == null || !session.Start(setup => (game = new Jobs(setup, meter)).Spec(form)))
                {
                    return session != null;
                }
                TicksBegin();
                do
                {
                    meter?.BetweenTicks();
                }
                while (form == "serve" ? session.ServeTick() : game.Update(session));
                TicksEnd();
                game.over = true;
                return true;
            }
        }

        // These two mark their places in a runtime's list of what it has compiled.
        [MethodImpl(MethodImplOptions.NoInlining)]
        private static void TicksBegin()
        {
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static void TicksEnd()
        {
        }

        private GameSpec Spec(string form)
        {
            GameSpec spec = form == "serve"
                ? new GameSpec { Step = Step, Confirm = Confirm, Save = Save, Load = Load }
                : new GameSpec { Checksum = () => (ulong)(state[0] * 31 + state[1]) };
            Array.ForEach(new[] { Input, Left, Right, Draw, Commit }, spec.Tasks.Add);
            return spec;
        }

        private bool Update(Session session)
        {
            if (!session.NextTick())
            {
                return false;
            }
            foreach (Request request in session.Requests)
            {
                switch (request.Kind)
                {
                    case RequestKind.Load:
                        state[0] = slots[request.Slot, 0];
                        state[1] = slots[request.Slot, 1];
                        break;
                    case RequestKind.Save:
                        slots[request.Slot, 0] = state[0];
                        slots[request.Slot, 1] = state[1];
                        request.ReportSize(2 * sizeof(long));
                        break;
                    case RequestKind.Advance:
                        Step(request.Frame);
                        break;
                    case RequestKind.Confirm:
                        Confirm(request.Frame);
                        break;
                }
            }
            return true;
        }

        private void Save(BinaryWriter writer)
        {
            // Enough bytes to take the hash through all of its loops.
            for (int i = 0; i < 5; i++)
            {
                writer.Write(state[i % 2]);
            }
        }

        private void Load(BinaryReader reader)
        {
            state[0] = reader.ReadInt64();
            state[1] = reader.ReadInt64();
        }

        private void Step(Frame frame)
        {
            using (frame.Task(Input))
            {
                Pad pad = frame.Pad(0);
                state[0] += pad.StickX + pad.StickY + pad.CStickX + pad.CStickY + pad.Trigger + (pad.Holds(Buttons.A) ? 1 : 0);
                state[1] += frame.Input(frame.Players - 1, 0) + frame.Input(0).Count;
            }
            shared = frame;
            Interlocked.Increment(ref asked);
            Side(frame, Left, 0);
            while (Volatile.Read(ref finished) != asked)
            {
                Thread.Yield();
            }
            if (!frame.Resimulating)
            {
                using (frame.Task(Draw))
                {
                    frame.StartEffect("spark", (ulong)frame.Number, 1, confirmedOnly: frame.Confirmed);
                }
            }
        }

        private void Confirm(Frame frame)
        {
            using (frame.Task(Commit))
            {
                frame.Observe("confirmed", 1);
            }
        }

        private void Work()
        {
            while (!over)
            {
                if (finished == Volatile.Read(ref asked))
                {
                    Thread.Yield();
                    continue;
                }
                if (shared.Number < 0)
                {
                    throw new InvalidOperationException("failing on a worker, as asked");
                }
                meter?.BeforeJob();
                Side(shared, Right, 1);
                meter?.AfterJob();
                Interlocked.Increment(ref finished);
            }
        }

        private void Side(Frame frame, FrameTask task, int side)
        {
            using (frame.Task(task))
            {
                using (frame.Zone("mélange"))
                {
                    long value = state[side];
                    for (int i = 0; i < Rounds; i++)
                    {
                        value = (value ^ value >> 7) * 31 + 1;
                    }
                    state[side] = value;
                }
                frame.Fencepost(side == 0 ? "left" : "right", (ulong)state[side]);
                frame.Observe("sides", 1);
                frame.StartEffect("hum", (ulong)(2 * frame.Number + side), 0, 1, 2, 3);
                frame.StopEffect("hum", (ulong)(2 * frame.Number + side - 2));
            }
        }
    }
}
