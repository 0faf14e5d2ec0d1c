// Prints the nanoseconds and the bytes of garbage for each pass, with all of a recorder's calls.
// The arguments are the depth, the bytes of the state, and a folder.

using System;
using System.Diagnostics;
using Rbbench;

internal static class Recorder
{
    private const int Ticks = 600, Rounds = 501;

    private static void Main(string[] args)
    {
        int depth = int.Parse(args[0]);
        byte[] inputs = new byte[16], state = new byte[int.Parse(args[1])];
        var recorder = new ClipRecorder(new ClipRecorderOptions { Players = 2, InputSize = 8, Folder = args[2], Threshold = TimeSpan.MaxValue });
        double[] times = new double[Rounds], garbage = new double[Rounds];
        for (int round = 0; round < Rounds; round++)
        {
            long allocated = GC.GetAllocatedBytesForCurrentThread(), began = Stopwatch.GetTimestamp();
            for (int newest = round * Ticks; newest < (round + 1) * Ticks; newest++)
            {
                recorder.BeginTick();
                for (int frame = newest - depth; frame <= newest; frame++)
                {
                    recorder.Pass(frame, inputs);
                    recorder.Checksum((ulong)frame);
                }
                if (recorder.Confirm(newest + 1 - depth))
                {
                    recorder.Snapshot(state);
                }
                recorder.EndTick();
            }
            times[round] = 1e9 * (Stopwatch.GetTimestamp() - began) / Stopwatch.Frequency;
            garbage[round] = GC.GetAllocatedBytesForCurrentThread() - allocated;
        }
        if (recorder.Close() != null)
        {
            throw recorder.Close();
        }
        Array.Sort(times);
        Array.Sort(garbage);
        double passes = Ticks * (depth + 1);
        Console.WriteLine(FormattableString.Invariant($"{times[Rounds / 2] / passes} {garbage[Rounds / 2] / passes}"));
    }
}
