using System;

namespace Rbbench.Tests
{
    // Runs the unit tests, or serves the game that the arguments name. No test framework can be
    // had without a NuGet source.
    internal static class Program
    {
        private static int Main(string[] args) => args.Length == 0 ? Test() : args[0] == "hang" ? RecorderTests.Hang(args[1]) : Games.Main(args);

        private static int Test()
        {
            int passed = 0, failed = 0;
            foreach (Type tests in new[] { typeof(FrameTests), typeof(SessionTests), typeof(MisuseTests), typeof(RuntimeTests), typeof(ControlTests), typeof(RecorderTests) })
            {
                foreach (var test in Array.FindAll(tests.GetMethods(), method => method.IsStatic))
                {
                    try
                    {
                        test.Invoke(null, null);
                        passed++;
                    }
                    catch (System.Reflection.TargetInvocationException exception)
                    {
                        Console.WriteLine($"FAIL {tests.Name}.{test.Name}: {exception.InnerException}");
                        failed++;
                    }
                }
            }
            Console.WriteLine($"{passed} passed, {failed} failed");
            return failed == 0 ? 0 : 1;
        }
    }
}
