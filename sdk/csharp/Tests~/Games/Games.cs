namespace Rbbench.Tests
{
    // This folder uses only the SDK's public names, so it is also built against the package.
    internal static class Games
    {
        // The arguments are "jobs FORM", or "FORM SNAPSHOTS" for the conformance game.
        public static int Main(string[] args)
        {
            bool served = args[0] == "jobs" ? Jobs.Serve(args[1], null) : Conformance.Serve(args[0], args[1]);
            return served ? 0 : 1;
        }
    }
}
