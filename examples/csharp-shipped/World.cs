using System;
using System.IO;
using Rbbench;

namespace Herd
{
    // Two dogs follow their players' mice, and bark to move a herd of sheep.
    internal sealed class World
    {
        // An input is the mouse's x and y as floats, and then a byte for its button.
        public const int Players = 2, InputSize = 9, Field = 1000;

        private const int Sheep = 100;
        private const double DogSpeed = 0.05, Earshot = 150;
        private const int Nightfall = 10 * 60 * 60; // the frame on which the sheep go home
        private const int FoldSites = 400; // along each side of the field

        // An x and a y for each dog, and then for each sheep.
        private readonly double[] places = new double[2 * (Players + Sheep)];

        public World()
        {
            for (int i = 0; i < places.Length; i++)
            {
                places[i] = i * i * 37 % Field;
            }
        }

        public void Step(Frame frame)
        {
            for (int player = 0; player < Players; player++)
            {
                ArraySegment<byte> input = frame.Input(player);
                places[2 * player] += DogSpeed * (BitConverter.ToSingle(input.Array, input.Offset) - places[2 * player]);
                places[2 * player + 1] += DogSpeed * (BitConverter.ToSingle(input.Array, input.Offset + 4) - places[2 * player + 1]);
                if (frame.Input(player, 8) != 0)
                {
                    Bark(places[2 * player], places[2 * player + 1]);
                }
            }
            if (frame.Number == Nightfall)
            {
                ChooseFold();
            }
        }

        public void CopyFrom(World other) => other.places.CopyTo(places, 0);

        public void Save(BinaryWriter writer)
        {
            foreach (double place in places)
            {
                writer.Write(BitConverter.DoubleToInt64Bits(place)); // Mono's Write(double) allocates
            }
        }

        public void Load(BinaryReader reader)
        {
            for (int i = 0; i < places.Length; i++)
            {
                places[i] = reader.ReadDouble();
            }
        }

        private void Bark(double x, double y)
        {
            for (int sheep = 2 * Players; sheep < places.Length; sheep += 2)
            {
                double dx = places[sheep] - x, dy = places[sheep + 1] - y;
                if (dx * dx + dy * dy <= Earshot * Earshot)
                {
                    places[sheep] = (places[sheep] + (dx < 0 ? -1 : 1) + Field) % Field;
                    places[sheep + 1] = (places[sheep + 1] + (dy < 0 ? -1 : 1) + Field) % Field;
                }
            }
        }

        // Tries every site for the one nearest to all the sheep, which is the example's spike.
        private void ChooseFold()
        {
            double least = double.MaxValue, foldX = 0, foldY = 0;
            for (int site = 0; site < FoldSites * FoldSites; site++)
            {
                double x = (double)(site % FoldSites) * Field / FoldSites, y = (double)(site / FoldSites) * Field / FoldSites, walk = 0;
                for (int sheep = 2 * Players; sheep < places.Length; sheep += 2)
                {
                    double dx = places[sheep] - x, dy = places[sheep + 1] - y;
                    walk += Math.Sqrt(dx * dx + dy * dy);
                }
                if (walk < least)
                {
                    least = walk;
                    foldX = x;
                    foldY = y;
                }
            }
            for (int sheep = 2 * Players; sheep < places.Length; sheep += 2)
            {
                places[sheep] = (places[sheep] + foldX) / 2;
                places[sheep + 1] = (places[sheep + 1] + foldY) / 2;
            }
        }
    }
}
