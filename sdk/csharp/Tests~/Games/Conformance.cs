using System;
using System.IO;
using System.Text;

namespace Rbbench.Tests
{
    // The game of docs/reference/conformance.md. It is served in either form, with each kind of snapshot.
    internal sealed class Conformance
    {
        private const ulong FirstBeep = 1UL << 40;

        private readonly string fail, label;
        private readonly byte[] ballast;
        private readonly State[] slots;
        private State state;

        private Conformance(Setup setup)
        {
            Console.WriteLine("the conformance game has started");
            fail = setup.GetString("fail");
            label = setup.GetString("label");
            ballast = new byte[setup.GetInt("ballast")];
            slots = new State[setup.Slots];
            state = new State { Sum = ((uint)setup.Seed ^ (uint)(setup.Seed >> 32)) + (uint)Encoding.UTF8.GetByteCount(setup.Content) };
            FailIn("start");
        }

        public static bool Serve(string form, string snapshots)
        {
            var workload = new Workload("conformance")
            {
                Description = "checks the protocol",
                InputSize = 3,
                Rate = 50,
                Params =
                {
                    Param.Players("players", "how many play", 2, 1, 4),
                    Param.Number("ballast", "more bytes for a snapshot", 0, 0, 1 << 24),
                    Param.Choice("fail", "where to fail", "no", "start", "step", "load"),
                    Param.Text("label", "the name of a zone", "outer"),
                },
            };
            return form == "serve" ? Session.Serve(workload, setup => new Conformance(setup).Functions(snapshots)) : Loop(workload, snapshots);
        }

        private static bool Loop(Workload workload, string snapshots)
        {
            using (Session session = Session.Connect(workload))
            {
                Conformance game = null;
                if (session != null && session.Start(setup => (game = new Conformance(setup)).Abilities(snapshots)))
                {
                    while (session.NextTick())
                    {
                        game.Update(session);
                    }
                }
                return session != null;
            }
        }

        private GameSpec Abilities(string snapshots)
        {
            switch (snapshots)
            {
                case "bytes":
                    return new GameSpec { Dump = Dump, Save = writer => Write(state, writer), Load = reader => Restore(Read(reader)) };
                case "exported":
                    return new GameSpec { Dump = Dump, ExportSlot = (slot, writer) => Write(slots[slot], writer), ImportSlot = (slot, reader) => slots[slot] = Read(reader) };
                default:
                    return new GameSpec { Dump = Dump, Checksum = () => (ulong)state.Frames << 32 | state.Sum, LoadUsesSlot = snapshots == "consumed" };
            }
        }

        private GameSpec Functions(string snapshots)
        {
            GameSpec spec = Abilities(snapshots);
            spec.Step = Step;
            if (spec.Save == null)
            {
                spec.SaveSlot = slot => slots[slot] = state;
                spec.LoadSlot = slot =>
                {
                    Restore(slots[slot]);
                    slots[slot] = spec.LoadUsesSlot ? default(State) : state;
                };
            }
            return spec;
        }

        private void Update(Session session)
        {
            try
            {
                foreach (Request request in session.Requests)
                {
                    switch (request.Kind)
                    {
                        case RequestKind.Load:
                            Restore(slots[request.Slot]);
                            break;
                        case RequestKind.Save:
                            slots[request.Slot] = state;
                            request.ReportSize(2 * sizeof(uint) + ballast.Length);
                            break;
                        case RequestKind.Advance:
                            Step(request.Frame);
                            break;
                    }
                }
            }
            catch (InvalidOperationException exception)
            {
                session.Fail(exception);
            }
        }

        private void Step(Frame frame)
        {
            int n = frame.Number;
            if (n == 2)
            {
                FailIn("step");
            }
            using (frame.Zone(label))
            using (frame.Zone("inner"))
            {
                for (int player = 0; player < frame.Players; player++)
                {
                    foreach (byte input in frame.Input(player))
                    {
                        state.Sum = state.Sum * 31 + input;
                    }
                }
                state.Frames++;
            }
            frame.Fencepost("sum", state.Sum + (1UL << 63));
            frame.Observe("frame", n + 0.5);
            frame.Observe("flags", (frame.Resimulating ? 1 : 0) + (frame.Confirmed ? 2 : 0) + (frame.Verifying ? 4 : 0));
            if (n % 4 == 0)
            {
                frame.StartEffect("beep", FirstBeep + (ulong)n, 3, 1, 2.5f, -3, confirmedOnly: n % 8 == 0);
            }
            else if (n % 4 == 2)
            {
                frame.StopEffect("beep", FirstBeep + (ulong)n - 2);
            }
        }

        private static State Read(BinaryReader reader) => new State { Frames = reader.ReadUInt32(), Sum = reader.ReadUInt32() };

        private void Write(State saved, BinaryWriter writer)
        {
            writer.Write(saved.Frames);
            writer.Write(saved.Sum);
            writer.Write(ballast);
        }

        private void Restore(State saved)
        {
            FailIn("load");
            state = saved;
        }

        private void Dump(TextWriter text)
        {
            text.WriteLine("frames = {0}", state.Frames);
            text.WriteLine("sum = {0}", state.Sum);
        }

        private void FailIn(string place)
        {
            if (fail == place)
            {
                throw new InvalidOperationException($"failing in {place}, as asked");
            }
        }

        private struct State
        {
            public uint Frames, Sum;
        }
    }
}
