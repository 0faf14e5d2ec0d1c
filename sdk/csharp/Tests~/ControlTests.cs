using System;
using System.Linq;
using Rbbench.Internal;
using static Rbbench.Tests.Script;

namespace Rbbench.Tests
{
    internal static class ControlTests
    {
        private static readonly string[] Weapons = { "fist", "bow" }, WithAComma = { "a,b" };

        public static void TheHelloHasTheControls()
        {
            var workload = new Workload("test")
            {
                Controls =
                {
                    ControlSpec.Button("start", 1, bit: 3).MenuOnly(),
                    ControlSpec.Button("fire", 12, ControlType.I32),
                    ControlSpec.Axis("lean", 0).Packed(2, 5),
                    ControlSpec.Range("aim", 4, ControlType.F32, -8, 1920),
                    ControlSpec.Choice("weapon", 8, Weapons, min: 1),
                },
            };
            Sent[] hello = new Script().Play(() => Session.Serve(workload, setup => null))[0];
            Want.Equal(
                string.Join("; ", hello.Where(r => (int)r.Kind == 7).Select(r => $"{r.A} {r.B} {BitConverter.Int64BitsToDouble(r.C)} {BitConverter.Int64BitsToDouble(r.D)} {r.Text.Replace('\0', '|')}")),
                "11 0 0 0 start|button|||menu; 96 0 0 0 fire|button|i32||; 2 5 0 0 lean|axis|i8||; 32 0 -8 1920 aim|range|f32||; 64 0 1 0 weapon|choice|u8|fist,bow|");
            Want.Equal(hello[1].B & 4, 0);
        }

        public static void BadControlsThrowWhereTheyAreMade()
        {
            Want.Throws(() => ControlSpec.Button("jump", 1, -1), "jump has byte 1, bit -1");
            Want.Throws(() => ControlSpec.Choice("weapon", 0, WithAComma), "choice of weapon is named \"a,b\"");
        }

        public static void ABotChangesTheInputThatItIsGiven()
        {
            int steps = 0;
            GameSpec game = SessionTests.Empty();
            game.Step = frame => steps++;
            game.Bot = turn =>
            {
                Want.Equal($"{turn.Frame} {turn.Player} {turn.Random}", $"-122 1 {ulong.MaxValue}");
                turn.Input[1] += (byte)steps;
            };
            var ask = new Sent { Kind = (Kind)28, A = -122, B = 1, C = -1, Data = new byte[] { 5, 6, 7 } };
            var replies = Started().Then(Advance(-123), ask).Play(() => Session.Serve(new Workload("test") { HasBot = true }, setup => game));
            Want.Equal(replies[0][1].B & 4, 4);
            Want.Equal(string.Join(" ", replies[2].Select(r => r.Kind)), "Done Bytes Done Collector");
            Want.Equal(string.Join(" ", replies[2][1].Data), "5 7 7");
        }

        public static void ABotAndHasBotGoTogether()
        {
            GameSpec game = SessionTests.Empty();
            Want.Match(Started().Play(() => Session.Serve(new Workload("test") { HasBot = true }, setup => game))[1].Last().Text, "has no Bot");
            game.Bot = turn => { };
            Want.Match(Started().Serve(game)[1].Last().Text, "set the Workload's HasBot");
        }
    }
}
