// A game that does nothing, to measure the link.
using Rbbench;

internal static class Empty
{
    private static void Main()
    {
        Session.Serve(new Workload("empty"), setup => new GameSpec { Step = frame => { }, Save = writer => { }, Load = reader => { } });
    }
}
