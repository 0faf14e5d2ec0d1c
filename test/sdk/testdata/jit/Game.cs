// A game with one planted cost, which its argument picks.
using Rbbench;

internal sealed class Game
{
    private readonly object[][] kept = new object[100][];
    private string planted;
    private int state;

    private static void Main(string[] args)
    {
        var game = new Game { planted = args[0] };
        Session.Serve(new Workload("planted"), setup => new GameSpec
        {
            Step = game.Step,
            Save = writer => writer.Write(game.state),
            Load = reader => game.state = reader.ReadInt32(),
        });
    }

    private void Step(Frame frame)
    {
        for (int i = 0; i < 500; i++)
        {
            SpawnStorm(planted == "spike" && frame.Number == 60 && i == 0 ? 15000000 : 20);
        }
        if (planted == "gc")
        {
            MakeGarbage(frame.Number);
        }
    }

    private void SpawnStorm(int rounds)
    {
        int value = state;
        for (int i = 0; i < rounds; i++)
        {
            value = (value * 31 + i) ^ (value >> 7);
        }
        state = value;
    }

    private void MakeGarbage(int frame)
    {
        var list = new object[4000];
        for (int i = 0; i < list.Length; i++)
        {
            list[i] = new object[] { new int[2], list };
        }
        kept[frame % kept.Length] = list;
    }
}
