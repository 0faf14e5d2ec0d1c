using System;
using System.Collections.Generic;

namespace Herd
{
    // Stands in for a person with a mouse.
    internal sealed class Hand
    {
        private const int FramesPerMove = 40;

        private readonly Random random;
        private byte[] held = new byte[World.InputSize];

        public Hand(int seed)
        {
            random = new Random(seed);
        }

        public byte[] Input()
        {
            if (random.Next(FramesPerMove) == 0)
            {
                held = new byte[World.InputSize];
                BitConverter.GetBytes((float)(random.NextDouble() * World.Field)).CopyTo(held, 0);
                BitConverter.GetBytes((float)(random.NextDouble() * World.Field)).CopyTo(held, 4);
                held[8] = (byte)random.Next(2);
            }
            return held;
        }
    }

    // Brings the other player's inputs late, in order.
    internal sealed class Line
    {
        // In ticks. The window is the most frames that are ever predicted.
        public const int Delay = 3, Jitter = 4, Window = Delay + Jitter;

        private readonly Hand remote = new Hand(2);
        private readonly Random random = new Random(3);
        private readonly Queue<Packet> packets = new Queue<Packet>();

        // Call it once a tick. It returns the inputs that have arrived since.
        public List<byte[]> Receive(int tick)
        {
            packets.Enqueue(new Packet { Arrives = tick + Delay + random.Next(Jitter), Input = remote.Input() });
            var arrived = new List<byte[]>();
            while (packets.Peek().Arrives <= tick)
            {
                arrived.Add(packets.Dequeue().Input);
            }
            return arrived;
        }

        private struct Packet
        {
            public int Arrives;
            public byte[] Input;
        }
    }
}
