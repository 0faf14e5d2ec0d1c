using System;
using System.IO;
using Rbbench;

namespace Ropes
{
    // Each player drags a rope of knots over rough ground, in a wind that rises once.
    internal sealed class World
    {
        private const int SolverPasses = 10;
        private const int GroundOctaves = 64;
        private const int StormFrame = 100, StormSteps = 25000000;
        private const double Gap = 0.1, Gravity = 0.002, Drag = 0.98, Speed = 0.001;

        // A knot is four numbers in a flat array, so a snapshot is one block copy.
        private const int X = 0, Y = 1, LastX = 2, LastY = 3, Knot = 4;

        private readonly int ropeLength;
        private readonly double weather;
        private readonly byte[] bytes;

        // The state that changes.
        private readonly double[] knots;
        private double wind;

        public World(int players, int knotsInRope, ulong seed)
        {
            ropeLength = knotsInRope * Knot;
            weather = (1 + seed % 998) / 1000.0;
            knots = new double[players * ropeLength];
            bytes = new byte[Buffer.ByteLength(knots)];
            for (int k = 0; k < knots.Length; k += Knot)
            {
                knots[k + X] = knots[k + LastX] = k * Gap / Knot;
                knots[k + Y] = knots[k + LastY] = 2;
            }
        }

        public void Step(Frame frame)
        {
            if (frame.Number == StormFrame)
            {
                wind = Forecast();
            }
            for (int player = 0; player < frame.Players; player++)
            {
                Pad pad = frame.Pad(player);
                knots[player * ropeLength + X] += pad.StickX * Speed;
                knots[player * ropeLength + Y] += pad.StickY * Speed;
            }
            using (frame.Zone("fall"))
            {
                frame.Observe("knots on the ground", Fall());
            }
            using (frame.Zone("solve"))
            {
                Solve();
            }
        }

        public void Save(BinaryWriter writer)
        {
            writer.Write(BitConverter.DoubleToInt64Bits(wind)); // Mono's Write(double) allocates
            Buffer.BlockCopy(knots, 0, bytes, 0, bytes.Length);
            writer.Write(bytes);
        }

        public void Load(BinaryReader reader)
        {
            wind = reader.ReadDouble();
            reader.Read(bytes, 0, bytes.Length);
            Buffer.BlockCopy(bytes, 0, knots, 0, bytes.Length);
        }

        public void Dump(TextWriter text)
        {
            text.WriteLine("wind = {0:G17}", wind);
            for (int k = 0; k < knots.Length; k += Knot)
            {
                text.WriteLine("knot[{0}] = {1:G17} {2:G17}", k / Knot, knots[k + X], knots[k + Y]);
            }
        }

        // Works out the whole storm in one frame, which is the example's spike.
        private double Forecast()
        {
            double pressure = weather;
            for (int i = 0; i < StormSteps; i++)
            {
                pressure = 3.9 * pressure * (1 - pressure);
            }
            return pressure * Gravity;
        }

        // Moves each knot by itself, and returns how many are on the ground.
        private int Fall()
        {
            int grounded = 0;
            for (int k = 0; k < knots.Length; k += Knot)
            {
                double x = knots[k + X], y = knots[k + Y];
                double ground = weather, hill = Math.Abs(x * Gap - Math.Floor(x * Gap) - 0.5);
                for (int octave = 0; octave < GroundOctaves; octave++)
                {
                    ground = (1 - ground * ground) * 0.5 + hill;
                }
                knots[k + X] = x + (x - knots[k + LastX]) * Drag + wind;
                knots[k + Y] = Math.Max(y + (y - knots[k + LastY]) * Drag - Gravity, ground);
                knots[k + LastX] = x;
                knots[k + LastY] = y;
                grounded += knots[k + Y] <= ground ? 1 : 0;
            }
            return grounded;
        }

        // Pulls each pair of neighbours towards their proper distance.
        private void Solve()
        {
            for (int pass = 0; pass < SolverPasses; pass++)
            {
                for (int rope = 0; rope < knots.Length; rope += ropeLength)
                {
                    for (int a = rope, b = a + Knot; b < rope + ropeLength; a = b, b += Knot)
                    {
                        double dx = knots[b + X] - knots[a + X], dy = knots[b + Y] - knots[a + Y];
                        double pull = 0.5 - 0.5 * Gap / Math.Sqrt(dx * dx + dy * dy + 1e-12);
                        knots[a + X] += dx * pull;
                        knots[a + Y] += dy * pull;
                        knots[b + X] -= dx * pull;
                        knots[b + Y] -= dy * pull;
                    }
                }
            }
        }
    }
}
