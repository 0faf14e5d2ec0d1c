using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Text.RegularExpressions;
using Rbbench.Internal;

namespace Rbbench.Tests
{
    internal static class RecorderTests
    {
        public static void AClipLeadsFromASnapshotToTheSlowTick()
        {
            using (var game = new Game())
            {
                game.Play(-123, 1000, 1000);
                Want.Equal(game.Close(), "slow-1000");
                Clip clip = game.Clips.Single();
                Want.Equal(clip.Header, "1 1 2 1 1000 100000000 é 1");
                Want.Equal(string.Join(", ", clip.Snapshots), "970 1 before 970, 980 1 before 980, 990 1 before 990");
                Want.Equal(clip.Passes.Count, 640);
                Want.Equal(clip.Passes[0], "787 785 2 1000000 3000000 787 13-07");
                Want.Equal(
                    string.Join(", ", clip.Passes.Skip(637)),
                    "998 998 3 1000000 0 998 E6-07, 999 998 2 1000000 0 999 E7-07, 1000 998 2 200000000 202000000 1000 E8-07");
            }
        }

        public static void SecondsCountFromFrameZeroAlsoBeforeIt()
        {
            using (var game = new Game())
            {
                game.Play(-25, -5, -5);
                Want.Equal(game.Close(), "slow--5");
                Want.Equal(string.Join(", ", game.Clips.Single().Snapshots), "-25 1 before -25, -20 1 before -20, -10 1 before -10");
            }
        }

        public static void ClipsAreSpacedAndCountedInTheFolder()
        {
            using (var game = new Game(options => options.MaxClips = 4))
            {
                Directory.CreateDirectory(game.Folder);
                Array.ForEach("old.rbclip torn.rbclip.part notes.txt".Split(' '), name => File.WriteAllText(Path.Combine(game.Folder, name), ""));
                game.Play(0, 200, 30, 50, 51, 150);
                Want.Equal(game.Close(), "notes.txt old.rbclip slow-30 slow-51 torn.rbclip.part");
            }
        }

        public static void ANewMatchStartsAfresh()
        {
            using (var game = new Game())
            {
                game.Play(0, 100, 100);
                game.Play(0, 5, 5);
                Want.Equal(game.Close(), "slow-100 slow-5");
                Want.Equal($"{game.Clips[1].Snapshots.Single()}, {game.Clips[1].Passes.Count}", "0 1 before 0, 15");
            }
        }

        // The frames that it confirms at first are from before the recorder was made.
        public static void ARecorderMayStartInMidMatch()
        {
            using (var game = new Game { Lag = 5 })
            {
                game.Play(500, 512, 512);
                Want.Equal(game.Close(), "slow-512");
                Want.Equal(game.Clips[0].Snapshots.Single(), "500 1 before 500");
            }
        }

        public static void SerialisingMakesNoSlowTick()
        {
            using (var game = new Game())
            {
                game.Save = frame => game.Recorder.Snapshot(BitConverter.GetBytes((game.Now += TimeSpan.FromSeconds(1)).Ticks));
                game.Play(0, 48, 48);
                Want.Equal(game.Close(), "slow-48");
            }
        }

        public static void ADesyncGivesOneClipWithAStateFromAfterIt()
        {
            using (var game = new Game())
            {
                game.AfterTick = frame => Array.ForEach(frame >= 44 ? new[] { frame } : Array.Empty<int>(), game.Recorder.Desync);
                game.Play(0, 100);
                Want.Equal(game.Close(), "desync-44");
                Want.Equal(game.Clips[0].Snapshots.Last(), "45 1 before 45");
                Want.Match(game.Clips[0].Header, "^1 2 ");
            }
        }

        public static void ADesyncThatEndsAMatchIsStillWritten()
        {
            using (var game = new Game())
            {
                game.Play(0, 50);
                game.Recorder.Desync(50);
                game.Play(0, 20);
                game.Recorder.Desync(20);
                Want.Equal(game.Close(), "desync-20 desync-50");
            }
        }

        public static void ASlowSaveMakesNoSlowTickAndAFailedOneIsLeftOut()
        {
            using (var game = new Game())
            {
                int saves = 0;
                game.Save = frame => game.Recorder.Snapshot(writer =>
                {
                    saves++;
                    game.Now += TimeSpan.FromSeconds(1);
                    writer.Write((byte)'a');
                    Want.True(frame != 40, "as asked");
                });
                game.Play(0, 48, 48);
                Want.Match(game.Recorder.Close().Message, "^a snapshot was not kept: as asked");
                Want.Equal($"{saves}: {string.Join(", ", game.Clips.Single().Snapshots)}", "5: 20 1 a, 30 1 a");
            }
        }

        public static void AFailedWriteIsOnlyReported()
        {
            using (var game = new Game())
            {
                File.WriteAllText(game.Folder, "in the way");
                game.Play(0, 40, 30);
                File.Delete(game.Folder);
                game.Play(0, 40, 35);
                Want.Match(game.Recorder.Close().Message, "^a clip was not written: .*clips");
                Want.Equal(game.Names, "slow-35");
            }
        }

        // The clip's unfinished file is a pipe that nobody reads.
        public static void AHungDiskStopsNeitherTheGameNorItsExit()
        {
            using (var game = new Game())
            {
                game.Play(0, 30, 30);
                game.Close();
                string clip = Directory.GetFiles(game.Folder).Single(), runtime = Type.GetType("Mono.Runtime") != null ? "mono" : "dotnet";
                var child = Script.Shell(game.Folder, $"rm {clip}; mkfifo {clip}.part; timeout -s KILL 60 {runtime} '{typeof(Game).Assembly.Location}' hang . >said");
                child.WaitForExit();
                Want.Equal($"{child.ExitCode} {File.ReadAllText(Path.Combine(game.Folder, "said"))}", "0 a clip was not written: the disk is slow or has hung\n");
            }
        }

        public static void WrongCallsAreIgnoredAndReported()
        {
            WantFailure("frame 3 is outside a tick", recorder => recorder.Pass(3, new byte[2]));
            WantFailure("frame 3 has 0 bytes of inputs: want 2", recorder =>
            {
                recorder.BeginTick();
                recorder.Pass(3, null);
            });
            WantFailure("frame 5 is confirmed ahead of the simulation: give at most 4", recorder =>
            {
                recorder.BeginTick();
                recorder.Pass(3, new byte[2]);
                Want.True(!recorder.Confirm(5), "it asked for a state that is yet to come");
            });
            WantFailure("it is null", recorder => recorder.Snapshot(recorder.Confirm(0) ? null : new byte[1]));
            WantFailure("want at most 153791146", recorder => recorder.Snapshot(new byte[recorder.Confirm(0) ? 153791147 : 0]));
            WantFailure("frame 3 has no snapshot to start from", recorder => recorder.Desync(3));
        }

        public static void OptionsAreChecked()
        {
            Want.Throws(() => new Game(options => options.Players = 0), "Players is 0: want 1 to 64");
            Want.Throws(() => new Game(options => options.Rate = double.NaN), "Rate is NaN");
            Want.Throws(() => new Game(options => options.Build = new string('é', 129)), "bytes is 258");
            Want.Throws(() => new Game(options => options.Threshold = TimeSpan.FromTicks(-1)), "want 0 or more");
            Want.Throws(() => new Game(options => options.Folder = null), "needs a Folder");
        }

        // A slow tick hands its clip over with none either.
        public static void RecordingAllocatesNothing()
        {
            using (var game = new Game(options => options.MaxClips = 100))
            {
                var state = new byte[100000];
                int[] slow = { 50, 500 };
                game.Save = frame => game.Recorder.Snapshot(state);
                game.Play(0, 100, slow);
                long before = GC.GetAllocatedBytesForCurrentThread();
                game.Play(0, 10000, slow);
                Want.Equal(GC.GetAllocatedBytesForCurrentThread() - before, 0);
                Want.Match(game.Close(), "slow-500");
            }
        }

        // The process of AHungDiskStopsNeitherTheGameNorItsExit.
        internal static int Hang(string folder)
        {
            var game = new Game(options => options.Folder = folder) { AwaitsWriter = false };
            game.Writer.CloseSeconds = 1;
            game.Play(0, 1000, 30, 500);
            Console.WriteLine(game.Recorder.Close().Message);
            game.Dispose();
            return 0;
        }

        private static void WantFailure(string pattern, Action<ClipRecorder> misuse)
        {
            using (var game = new Game())
            {
                misuse(game.Recorder);
                Want.Match(game.Recorder.Close()?.Message ?? "", pattern);
                game.Play(0, 30, 30);
                Want.True(!Directory.Exists(game.Folder), "it wrote a clip");
            }
        }

        // Plays at 10 ticks a second, by a clock of its own. Each tick resimulates two frames.
        private sealed class Game : IDisposable
        {
            public readonly string Folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName() + "-clips");
            public readonly ClipRecorder Recorder;
            public readonly ClipWriter Writer;
            public TimeSpan Now;
            public Action<int> Save, AfterTick;
            public bool AwaitsWriter = true;
            public int? Lag; // of the confirmed frame, from the first tick on

            private readonly byte[] inputs = { 0, 7 };

            public Game(Action<ClipRecorderOptions> change = null)
            {
                var options = new ClipRecorderOptions { Players = 2, InputSize = 1, Folder = Folder, Build = "é 1", Rate = 10, Clock = () => Now };
                change?.Invoke(options);
                Recorder = new ClipRecorder(options);
                Writer = (ClipWriter)typeof(ClipRecorder).GetField("writer", BindingFlags.NonPublic | BindingFlags.Instance).GetValue(Recorder);
                Save = frame => Recorder.Snapshot(new ArraySegment<byte>(Encoding.UTF8.GetBytes($"[before {frame}]"), 1, $"before {frame}".Length));
            }

            public Clip[] Clips => Paths.Select(path => new Clip(path)).ToArray();

            public string Names => string.Join(" ", Paths.Select(path => Regex.Replace(Path.GetFileName(path), @"-\w{8}\.rbclip$", "")));

            private string[] Paths => Directory.GetFiles(Folder).OrderBy(path => path, StringComparer.Ordinal).ToArray();

            public void Play(int first, int last, params int[] slow)
            {
                for (int newest = first; newest <= last; newest++)
                {
                    Recorder.BeginTick();
                    for (int frame = Math.Max(first, newest - 2); frame <= newest; frame++)
                    {
                        Now += TimeSpan.FromMilliseconds(frame == newest && Array.IndexOf(slow, frame) >= 0 ? 200 : 1);
                        inputs[0] = unchecked((byte)frame);
                        Recorder.Pass(frame, inputs);
                        Recorder.Checksum(unchecked((ulong)frame));
                    }
                    int confirmed = newest - Lag ?? Math.Max(first, newest - 1);
                    if (Recorder.Confirm(confirmed))
                    {
                        Save(confirmed);
                    }
                    Recorder.EndTick();
                    AfterTick?.Invoke(newest);
                    while (AwaitsWriter && Writer.Busy)
                    {
                        System.Threading.Thread.Sleep(1);
                    }
                }
            }

            // Returns the names of the files.
            public string Close()
            {
                Want.Equal(Recorder.Close(), null);
                return Names;
            }

            public void Dispose()
            {
                Recorder.Dispose();
                if (Directory.Exists(Folder))
                {
                    Directory.Delete(Folder, true);
                }
            }
        }
    }
}
