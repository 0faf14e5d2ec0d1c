// A game with its own rollback loop, and a recorder in it. See docs/guides/csharp.md.
//
//     dotnet out/Herd.dll                                  # eleven minutes of a match, with no rbbench
//     rbbench run --inputs clips -- dotnet out/Herd.dll    # what made it stutter

using System;
using Rbbench;

namespace Herd
{
    internal static class Program
    {
        private const int MatchFrames = 11 * 60 * 60;

        private static void Main()
        {
            var workload = new Workload("herd")
            {
                InputSize = World.InputSize,
                Controls =
                {
                    ControlSpec.Range("x", 0, ControlType.F32, max: World.Field),
                    ControlSpec.Range("y", 4, ControlType.F32, max: World.Field),
                    ControlSpec.Button("bark", 8),
                },
            };
            bool served = Session.Serve(workload, setup =>
            {
                var world = new World();
                return new GameSpec { Step = world.Step, Save = world.Save, Load = world.Load };
            });
            if (!served)
            {
                Play();
            }
        }

        // It runs as fast as it can, where a real game would wait for the display.
        private static void Play()
        {
            var options = new ClipRecorderOptions { Players = World.Players, InputSize = World.InputSize, Folder = "clips", Build = "herd 1.0" };
            using (var recorder = new ClipRecorder(options))
            {
                var match = new Match(recorder);
                var hand = new Hand(1);
                var line = new Line();
                for (int frame = 0; frame < MatchFrames; frame++)
                {
                    match.Tick(frame, hand.Input(), line.Receive(frame));
                }
                Console.WriteLine(recorder.Close()?.Message ?? "The match is over, and any clips are in clips/.");
            }
        }
    }
}
