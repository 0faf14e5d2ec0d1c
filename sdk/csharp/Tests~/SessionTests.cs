using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Rbbench.Internal;
using static Rbbench.Tests.Script;

namespace Rbbench.Tests
{
    // What rbbench conform does not check.
    internal static class SessionTests
    {
        public static void WithoutRbbenchNothingHappens()
        {
            string missing = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
            foreach (string path in new[] { missing, Path.Combine(missing, "pipe"), "", null })
            {
                Environment.SetEnvironmentVariable("RBBENCH_REQUESTS", path);
                Environment.SetEnvironmentVariable("RBBENCH_REPLIES", path);
                Want.Equal(Session.Serve(new Workload("test"), setup => throw new InvalidOperationException("started")), false);
                Want.Equal(File.Exists(missing), false);
            }
        }

        public static void TheHelloNeedsNoGame()
        {
            var workload = new Workload("server") { Rate = 59.94, NoRollback = true, Params = { Param.Players("seats", "", 6, 1, 8) } };
            bool started = false, served = false;
            var replies = new Script().Play(() => served = Session.Serve(workload, setup => { started = true; return null; }));
            Sent[] hello = replies.Single();
            Want.Equal($"{served} {started} {hello[0].C} {hello[1].A} {hello[1].B}", "True False 6 59940 3");
        }

        // The values are libxxhash's.
        public static void BytesAreHashedWithXxh64()
        {
            int[] sizes = { 0, 3, 31, 32, 8192, 20023 };
            ulong[] hashes = { 0xef46db3751d8e999, 0x9ff70a635a6209ab, 0x0f187c62b1e722b7, 0x91b0cb0931a8c629, 0xd64964a29c9d7e77, 0xca3a39d5b4b4e7dc };
            Script script = Started();
            foreach (int size in sizes.OrderByDescending(size => size))
            {
                script.Then(new Sent { Kind = Kind.Import, Data = Enumerable.Range(0, size).Select(i => (byte)(i * 7 % 251)).ToArray() }, OnSlot(Kind.Checksum, 0));
            }
            var replies = script.Serve(Empty());
            Want.Equal(string.Join(" ", replies.Skip(2).Reverse().Select(reply => (ulong)reply[1].C)), string.Join(" ", hashes));
        }

        public static void AGameMayDisposeOfItsWriterAndReader()
        {
            int loaded = 0;
            GameSpec game = Empty();
            game.Save = writer => { using (writer) { writer.Write((byte)21); } };
            game.Load = reader => { using (reader) { loaded += reader.ReadByte(); } };
            Started().Then(OnSlot(Kind.Save, 0), OnSlot(Kind.Load, 0), OnSlot(Kind.Save, 0), OnSlot(Kind.Load, 0)).Serve(game);
            Want.Equal(loaded, 42);
        }

        public static void ADumpIsTheSameInEveryCulture()
        {
            GameSpec game = Empty();
            game.Dump = text => text.WriteLine("größe = {0}", 1.5);
            CultureInfo before = CultureInfo.CurrentCulture, commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            commas.NumberFormat.NumberDecimalSeparator = ",";
            CultureInfo.CurrentCulture = commas;
            var replies = Started().Then(new Sent { Kind = Kind.Dump }).Serve(game);
            CultureInfo.CurrentCulture = before;
            Want.Equal(replies[2][0].Text, "größe = 1.5\n");
        }

        public static void OneReadingEndsAStepAndBeginsTheNext()
        {
            Sent[] done = Started().Then(OnSlot(Kind.Save, 0), Advance(0), OnSlot(Kind.Load, 0)).Serve(Empty())[2];
            Want.Equal(done[1].A, done[0].B);
            Want.Equal(done[2].A, done[1].B);
        }

        public static void OnlyTicksTakeATurnOfTheEnginesLoop()
        {
            string seen = "";
            var replies = Started().Then(OnSlot(Kind.Checksum, -1)).Then().Then(new Sent { Kind = Kind.Save, A = 3, B = 11 }, Advance(11), OnSlot(Kind.Checksum, -1))
                .Loop(new GameSpec { Checksum = () => 5 }, session =>
                {
                    seen += "tick:";
                    foreach (Request request in session.Requests)
                    {
                        seen += $" {request.Kind} {request.Slot} {request.Frame.Number}";
                        request.ReportSize(70);
                    }
                });
            Want.Equal(seen, "tick: Save 3 11 Advance -1 11");
            Want.Equal(string.Join(" ", replies[4].Where(r => r.Kind == Kind.Done).Select(r => r.C)), "70 0 5");
        }

        public static void TasksHaveTheirGraphThreadsAndEffects()
        {
            var replies = Started().Then(Advance(0), new Sent { Kind = Kind.Confirm }).Play(() => Jobs.Serve("loop", null));
            Want.Equal(string.Join("; ", replies[1].Skip(1).Select(r => $"{r.A} {r.Text.Replace('\0', '<')}")), "0 input<; 0 left<input; 0 right<input; 1 draw<left,right; 2 commit<");
            Sent[] spans = replies[2].Where(r => r.Kind == Kind.Span).OrderBy(r => r.D).ToArray();
            Want.Match(string.Join(" ", spans.Select(r => $"{r.D}@{r.C}")), @"^0@0 1@0 2@[1-9]\d* 3@0 4@0$");
            Want.Equal(string.Join(" ", replies[2].Where(r => r.Kind == Kind.StartEffect).Select(r => r.C)), "0 0 2");
        }

        public static void ATickMayHaveMoreZonesThanThereWasRoomFor()
        {
            const int Zones = 20000;
            GameSpec game = Empty();
            game.Step = frame => System.Threading.Tasks.Parallel.For(0, Zones, i => frame.Zone($"{i}").Dispose());
            Sent[] reply = Started().Then(Advance(0)).Serve(game)[2];
            Want.Equal(reply.Where(r => r.Kind == Kind.Zone).Select(r => r.Text).Distinct().Count(), Zones);
        }

        public static void AFaultHasTheInnerExceptionsStack()
        {
            GameSpec game = Empty();
            game.Step = frame => System.Threading.Tasks.Task.Run(() => frame.Pad(9)).Wait();
            Sent fault = Started().Then(Advance(0)).Serve(game)[2].Single();
            Want.Equal(fault.A, 1);
            Want.Match(fault.Text, "(?s)^System.AggregateException.*\0.*none for player 9.*Rbbench.Frame.Input");
        }

        internal static GameSpec Empty() => new GameSpec { Step = frame => { }, Save = writer => { }, Load = reader => { } };
    }
}
