using System;
using Rbbench;

namespace Ropes
{
    internal static class Program
    {
        private static void Main()
        {
            var workload = new Workload("ropes")
            {
                Description = "each player drags a rope over rough ground",
                Params = { Param.Number("knots", "length of a rope", 400, 2, 100000) },
            };
            bool served = Session.Serve(workload, setup =>
            {
                var world = new World(setup.Players, setup.GetInt("knots"), setup.Seed);
                return new GameSpec { Step = world.Step, Save = world.Save, Load = world.Load, Dump = world.Dump };
            });
            if (!served)
            {
                Console.WriteLine("A real game would open its window here. Start this one with rbbench run.");
            }
        }
    }
}
