using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Text;

namespace Rbbench.Tests
{
    // A clip, read by other code than the SDK's.
    internal sealed class Clip
    {
        public readonly string Header;
        public readonly List<string> Snapshots = new List<string>(), Passes = new List<string>();

        public Clip(string path)
        {
            byte[] bytes = File.ReadAllBytes(path);
            var reader = new BinaryReader(new MemoryStream(bytes));
            Want.Equal(Encoding.UTF8.GetString(reader.ReadBytes(8)), "rbclip\r\n");
            int[] words = Enumerable.Range(0, 8).Select(i => reader.ReadInt32()).ToArray();
            Header = $"{string.Join(" ", words.Take(5))} {reader.ReadInt64()} {Encoding.UTF8.GetString(reader.ReadBytes(words[5]))}";
            while (Snapshots.Count < words[6])
            {
                Snapshots.Add($"{reader.ReadInt32()} {reader.ReadInt32()} {Encoding.UTF8.GetString(reader.ReadBytes(reader.ReadInt32()))}");
            }
            while (Passes.Count < words[7])
            {
                Passes.Add($"{reader.ReadInt32()} {reader.ReadInt32()} {reader.ReadInt32()} {reader.ReadInt64()} {reader.ReadInt64()} {reader.ReadUInt64()} "
                    + BitConverter.ToString(reader.ReadBytes(words[2] * words[3])));
            }
            uint sum = GzipsSum(bytes, bytes.Length - 4);
            Want.Equal(reader.ReadUInt32(), sum);
            Want.Equal(reader.BaseStream.Position, bytes.Length);
            Want.Match(path, $"-{sum:x8}.rbclip$");
        }

        // A gzip stream ends with its CRC and its length.
        private static uint GzipsSum(byte[] bytes, int size)
        {
            var zipped = new MemoryStream();
            using (var gzip = new GZipStream(zipped, CompressionMode.Compress, true))
            {
                gzip.Write(bytes, 0, size);
            }
            return BitConverter.ToUInt32(zipped.ToArray(), (int)zipped.Length - 8);
        }
    }
}
