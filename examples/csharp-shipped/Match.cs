using System;
using System.Collections.Generic;
using System.Linq;
using Rbbench;

namespace Herd
{
    // One player's end of a match: the game's own rollback loop, with a recorder in it.
    internal sealed class Match
    {
        private const int Ring = Line.Window + 2;

        private readonly World world = new World();
        private readonly ClipRecorder recorder;

        // For each recent frame, the state before it and both inputs.
        private readonly World[] saved = new World[Ring];
        private readonly byte[][] inputs = new byte[Ring][];

        private int known; // the frames before this have the other player's true input
        private byte[] latest = new byte[World.InputSize];

        public Match(ClipRecorder recorder)
        {
            this.recorder = recorder;
            for (int i = 0; i < Ring; i++)
            {
                saved[i] = new World();
                inputs[i] = new byte[World.Players * World.InputSize];
            }
        }

        // Corrects any wrong prediction, and simulates a new frame.
        public void Tick(int newest, byte[] local, List<byte[]> arrived)
        {
            recorder.BeginTick();
            local.CopyTo(inputs[newest % Ring], 0);
            int from = newest;
            foreach (byte[] remote in arrived)
            {
                if (!inputs[known % Ring].Skip(World.InputSize).SequenceEqual(remote))
                {
                    from = Math.Min(from, known);
                }
                remote.CopyTo(inputs[known % Ring], World.InputSize);
                latest = remote;
                known++;
            }
            if (from < newest)
            {
                world.CopyFrom(saved[from % Ring]);
            }
            for (int frame = from; frame <= newest; frame++)
            {
                if (frame >= known)
                {
                    latest.CopyTo(inputs[frame % Ring], World.InputSize);
                }
                world.Step(new Frame(frame, inputs[frame % Ring], World.InputSize, resimulating: frame < newest));
                saved[(frame + 1) % Ring].CopyFrom(world);
                recorder.Pass(frame, inputs[frame % Ring]);
            }
            if (recorder.Confirm(known))
            {
                recorder.Snapshot(saved[known % Ring].Save);
            }
            recorder.EndTick();
        }
    }
}
