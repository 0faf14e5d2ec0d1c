using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Rbbench.Internal;
using static Rbbench.Tests.Script;

namespace Rbbench.Tests
{
    // The SDK, the garbage collector and the JIT.
    internal static class RuntimeTests
    {
        private const int Ticks = 100, Passes = 3;

        private static readonly string[] Forms = { "serve", "loop" };
        private static readonly bool OnMono = Type.GetType("Mono.Runtime") != null;

        // The count runs from the end of one tick to the end of the next, so it takes in the pipes too.
        public static void ATickAllocatesNothing()
        {
            foreach (string form in Forms)
            {
                var meter = new Meter();
                var replies = Match().Play(() => Jobs.Serve(form, meter));
                Want.Equal(replies.Count(reply => reply.Any(r => r.Kind == Kind.Zone) && reply.Last().Kind == Kind.Collector), Ticks);
                Want.Equal(meter.Jobs, Ticks * Passes);
                Want.Equal($"{form}: {meter.OnMain} and {meter.OnWorker} bytes", $"{form}: 0 and 0 bytes");
            }
        }

        public static void TheCountSeesOneSmallObjectInATick()
        {
            var kept = new object[1];
            var meter = new Meter { EachTick = () => kept[0] = new object() };
            Match().Play(() => Jobs.Serve("serve", meter));
            Want.True(meter.OnMain >= Ticks * 2 * IntPtr.Size, $"it counted {meter.OnMain} bytes");
        }

        public static void ASlowlyGrowingSnapshotAllocatesInNoSave()
        {
            var state = new byte[1 << 20];
            int size = 100000;
            long allocated = 0;
            GameSpec game = SessionTests.Empty();
            game.Save = writer =>
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                writer.Write(state, 0, size);
                allocated += size > 100000 ? GC.GetAllocatedBytesForCurrentThread() - before : 0;
            };
            game.Step = frame => size += 1000;
            game.Confirm = frame => { };
            Match().Serve(game);
            Want.Equal($"{size} {allocated}", "400000 0");
        }

        public static void CollectionsCountOnlyInSteps()
        {
            GameSpec game = SessionTests.Empty();
            game.Step = frame => GC.Collect(frame.Number == 0 ? 0 : GC.MaxGeneration);
            game.Checksum = () =>
            {
                GC.Collect(0);
                return 0;
            };
            GC.Collect(); // so that other tests' garbage makes no collection due
            Sent checksum = OnSlot(Kind.Checksum, -1);
            Sent[] counts = Started().Then(Advance(0), checksum).Then(Advance(1), checksum, Advance(2)).Then(checksum, OnSlot(Kind.Save, 0), checksum).Serve(game)
                .Skip(2).Select(reply => reply.Single(r => r.Kind == Kind.Collector)).ToArray();
            Want.Equal(string.Join(" ", counts.Select(r => r.A)), "1 2 0");
            Want.Equal(counts[1].B > 0, !OnMono);
            Want.Equal(counts[2].B, 0);
        }

        // Each runtime lists the methods that it compiles, in a new process.
        public static void TheSdkIsCompiledBeforeTheFirstTick()
        {
            foreach (string form in Forms)
            {
                string list = Path.GetTempFileName();
                string command = OnMono ? $"mono -v {Self} jobs {form} >'{list}'" : $"DOTNET_JitStdOutFile='{list}' DOTNET_JitDisasmSummary=1 dotnet {Self} jobs {form}";
                Match().Play(() => Shell(".", command).WaitForExit());
                string[] methods = Regex.Matches(File.ReadAllText(list), @"Rbbench\.[\w.+/<>]+:[^ (]+ ?\([^)]*\)").Cast<Match>().Select(m => m.Value).Distinct().ToArray();
                File.Delete(list);
                string[] inTicks = methods.SkipWhile(m => !Regex.IsMatch(m, "TicksBegin")).TakeWhile(m => !Regex.IsMatch(m, "TicksEnd")).ToArray();
                Want.Match(string.Join(" ", inTicks), "Jobs:Side");
                Want.Equal(string.Join(" ", inTicks.Where(m => !m.StartsWith("Rbbench.Tests.", StringComparison.Ordinal))), "");
            }
        }

        public static void AnExceptionOnAWorkerIsAFault()
        {
            // Jobs throws on its worker in a frame before the first.
            var replies = Started().Then(Advance(-1)).Play(() => Shell(".", $"ulimit -c 0; exec >/dev/null 2>&1; {(OnMono ? "mono" : "dotnet")} {Self} jobs loop").WaitForExit());
            Want.Match(replies[2].Last().Text, "(?s)as asked\0.*Jobs.Work");
        }

        private static string Self => $"'{typeof(RuntimeTests).Assembly.Location}'";

        // Like rbbench, it saves every slot before the first tick.
        private static Script Match()
        {
            Script script = Started().Then(Enumerable.Range(0, Slots).Select(slot => OnSlot(Kind.Save, slot)).ToArray());
            for (int tick = 0; tick < Ticks; tick++)
            {
                var passes = Enumerable.Range(0, Passes).SelectMany(pass => new[] { Advance(tick + pass, pass < Passes - 1 ? 7 : 0), OnSlot(Kind.Save, pass + 1) });
                script.Then(passes.Prepend(OnSlot(Kind.Load, 1)).Append(new Sent { Kind = Kind.Confirm, A = tick }).Append(OnSlot(Kind.Checksum, Passes)).ToArray());
            }
            return script;
        }
    }
}
