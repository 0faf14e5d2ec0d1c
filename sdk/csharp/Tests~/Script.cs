using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using Rbbench.Internal;

namespace Rbbench.Tests
{
    // A record, encoded here by other code than the SDK's.
    internal sealed class Sent
    {
        public Kind Kind;
        public long A, B, C, D;
        public byte[] Data = Array.Empty<byte>();

        public string Text => Encoding.UTF8.GetString(Data);
    }

    // Stands in for rbbench: sends its messages down real pipes, and collects the replies.
    internal sealed class Script
    {
        public const int Slots = 4;

        private readonly List<Sent[]> messages = new List<Sent[]>();

        public static Script Started() => new Script().Then(new Sent { Kind = Kind.Start, B = 2, C = Slots, D = 2 });

        public static Sent Advance(int frame, int flags = 0) => new Sent { Kind = Kind.Advance, A = frame, B = flags, Data = new byte[2 * Pad.Size] };

        public static Sent OnSlot(Kind kind, int slot) => new Sent { Kind = kind, A = slot };

        public Script Then(params Sent[] message)
        {
            messages.Add(message);
            return this;
        }

        public List<Sent[]> Serve(GameSpec game) => Play(() => Session.Serve(new Workload("test"), setup => game));

        public List<Sent[]> Loop(GameSpec game, Action<Session> update) => Play(() =>
        {
            using (Session session = Session.Connect(new Workload("test")))
            {
                session.Start(setup => game);
                while (session.NextTick())
                {
                    update(session);
                }
            }
        });

        // Returns the hello, and then the reply to each message.
        public List<Sent[]> Play(Action game)
        {
            string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), Path.GetRandomFileName())).FullName;
            try
            {
                File.WriteAllBytes(Path.Combine(folder, "sent"), Encode());
                Shell(folder, "mkfifo requests replies").WaitForExit();
                Environment.SetEnvironmentVariable("RBBENCH_REQUESTS", Path.Combine(folder, "requests"));
                Environment.SetEnvironmentVariable("RBBENCH_REPLIES", Path.Combine(folder, "replies"));
                using (Process peer = Shell(folder, "cat sent >requests & cat replies >received; wait"))
                {
                    game();
                    Want.True(peer.WaitForExit(30000), "the game left its pipes open");
                }
                return Decode(File.ReadAllBytes(Path.Combine(folder, "received")));
            }
            finally
            {
                Environment.SetEnvironmentVariable("RBBENCH_REQUESTS", null);
                Environment.SetEnvironmentVariable("RBBENCH_REPLIES", null);
                Directory.Delete(folder, true);
            }
        }

        public static Process Shell(string folder, string line) =>
            Process.Start(new ProcessStartInfo("sh", $"-c \"{line}\"") { WorkingDirectory = folder, UseShellExecute = false });

        private byte[] Encode()
        {
            var stream = new MemoryStream();
            var writer = new BinaryWriter(stream);
            foreach (Sent[] message in messages)
            {
                writer.Write(message.Sum(record => 40 + record.Data.Length));
                foreach (Sent record in message)
                {
                    writer.Write((int)record.Kind);
                    writer.Write(record.Data.Length);
                    Array.ForEach(new[] { record.A, record.B, record.C, record.D }, writer.Write);
                    writer.Write(record.Data);
                }
            }
            return stream.ToArray();
        }

        private static List<Sent[]> Decode(byte[] bytes)
        {
            var replies = new List<Sent[]>();
            var reader = new BinaryReader(new MemoryStream(bytes));
            while (reader.BaseStream.Position < bytes.Length)
            {
                var reply = new List<Sent>();
                for (long end = reader.ReadInt32() + reader.BaseStream.Position; reader.BaseStream.Position < end;)
                {
                    int kind = reader.ReadInt32(), size = reader.ReadInt32();
                    reply.Add(new Sent { Kind = (Kind)kind, A = reader.ReadInt64(), B = reader.ReadInt64(), C = reader.ReadInt64(), D = reader.ReadInt64(), Data = reader.ReadBytes(size) });
                }
                replies.Add(reply.ToArray());
            }
            return replies;
        }
    }
}
