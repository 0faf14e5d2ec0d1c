namespace Rbbench.Tests
{
    internal static class FrameTests
    {
        public static void APadHasRbbenchsLayout()
        {
            Pad pad = new Frame(0, new byte[] { 0, 0, 0, 0, 0, 0, 0, 0, 0x01, 0x11, 0x80, 0x7f, 0xff, 2, 200, 9 }, Pad.Size).Pad(1);
            Want.Equal(pad.Buttons, Buttons.Left | Buttons.A | Buttons.Start);
            Want.Equal($"{pad.StickX} {pad.StickY} {pad.CStickX} {pad.CStickY} {pad.Trigger}", "-128 127 -1 2 200");
            Want.Equal(pad.Holds(Buttons.Left | Buttons.A), true);
            Want.Equal(pad.Holds(Buttons.Left | Buttons.B), false);
        }

        public static void AShortInputIsNotReadPastItsEnd()
        {
            var frame = new Frame(7, new byte[] { 2, 0xff }, 1);
            Want.Equal(frame.Pad(0).Buttons, Buttons.Right);
            Want.Throws(() => frame.Input(0, 1), "has 1 bytes .* no byte 1");
            Want.Throws(() => frame.Pad(2), "frame 7 has inputs for 2 players.* none for player 2");
        }

        public static void AFrameWorksWithoutRbbench()
        {
            var frame = new Frame(3, new byte[] { 5, 6 }, 1, resimulating: true);
            foreach (Frame idle in new[] { frame, default(Frame) })
            {
                using (idle.Task(new FrameTask("task")))
                using (idle.Zone("zone"))
                {
                    idle.Observe("number", 1);
                    idle.Fencepost("fencepost", 1);
                    idle.StartEffect("effect", 1);
                    idle.StopEffect("effect", 1);
                }
            }
            Want.Equal($"{frame.Number} {frame.Players} {frame.Input(1, 0)} {frame.Resimulating} {frame.Confirmed} {frame.Verifying}", "3 2 6 True False False");
        }
    }
}
