using System;
using System.Collections.Generic;
using System.Linq;
using Rbbench.Internal;
using static Rbbench.Tests.Script;
using static Rbbench.Tests.SessionTests;

namespace Rbbench.Tests
{
    internal static class MisuseTests
    {
        public static void AFlawedGameSpecIsRefusedAtTheStart()
        {
            WantFault(Started().Serve(null), "returned null");
            WantFault(Started().Serve(new GameSpec { Save = writer => { } }), "Save goes with Load");
            WantFault(Started().Serve(new GameSpec { SaveSlot = slot => { }, LoadSlot = slot => { } }), "give it a Checksum");
            WantFault(Started().Serve(With(game => game.SaveSlot = game.LoadSlot = slot => { })), "one kind of snapshot");
            WantFault(Started().Serve(With(game => game.Tasks.Add(new FrameTask("late", new FrameTask("early"))))), "late follows early: add that");
        }

        public static void BadDeclarationsThrowWhereTheyAreMade()
        {
            Want.Throws(() => Param.Number("size", "", 1, 1, 1), "size goes from 1 to 1");
            Want.Throws(() => Param.Choice("mode", "", "a", "b,c"), "\"b,c\".* no comma");
            Want.Throws(() => new FrameTask("late", new FrameTask("a, b")), "\"a, b\".* no comma");
            Want.Throws(() => new FrameTask("late", new FrameTask[1]), "late follows null");
        }

        public static void AParamIsReadAsWhatItIs()
        {
            Script script = new Script().Then(new Sent { Kind = Kind.Setting, Data = new byte[] { (byte)'a', 0, (byte)'x' } }, new Sent { Kind = Kind.Start });
            WantFault(script.Play(() => Session.Serve(new Workload("test"), setup => With(game => setup.GetInt("a")))), "a is \"x\", not a whole number");
            WantFault(script.Play(() => Session.Serve(new Workload("test"), setup => With(game => setup.GetInt("b")))), @"no param b.*\[a\]");
        }

        public static void ServeNeedsAFunctionForEveryRequest()
        {
            WantFault(Started().Then(Advance(0)).Serve(With(game => game.Step = null)), "Advance: give the GameSpec its Step");
            WantFault(Started().Then(new Sent { Kind = Kind.Confirm }).Serve(Empty()), "its Confirm");
            WantFault(Started().Then(OnSlot(Kind.Save, 0)).Serve(new GameSpec { Checksum = () => 0 }), "its Save and Load");
        }

        public static void EveryRequestMustBeCarriedOut()
        {
            Script script = Started().Then(Advance(0), Advance(1));
            WantFault(script.Loop(With(game => game.Step = null), session => { }), "reach the end of Session.Requests");
            WantFault(script.Loop(With(game => game.Step = null), session => session.Requests.MoveNext()), "reach the end of Session.Requests");
        }

        public static void TicksComeAfterStartOnItsThread()
        {
            WantFault(Started().Then(Advance(0)).Play(() =>
            {
                using (Session session = Session.Connect(new Workload("test")))
                {
                    Want.Throws(() => session.NextTick(), "call Session.Start");
                    session.Start(setup => Empty());
                    Want.Throws(() => session.Start(setup => Empty()), "called twice");
                    var other = new System.Threading.Thread(() => session.ServeTick());
                    other.Start();
                    other.Join();
                }
            }), "another thread than Start");
        }

        public static void AFrameIsNotKept()
        {
            Frame kept = default(Frame);
            WantFault(Started().Then(Advance(0), Advance(1)).Serve(With(game => game.Step = frame =>
            {
                kept.Zone("late").Dispose();
                kept = frame;
            })), "late was reported through a Frame whose request had ended");
        }

        public static void ATaskIsDeclared()
        {
            WantFault(Started().Then(Advance(0)).Serve(With(game => game.Step = frame => frame.Task(new FrameTask("stray")).Dispose())), "stray ran, but was not declared");
        }

        public static void AFailureBetweenTicksComesWithTheNext()
        {
            WantFault(Started().Then(Advance(0)).Then(Advance(1)).Loop(Empty(), session =>
            {
                session.Requests.MoveNext();
                session.Fail(new InvalidOperationException("while drawing"));
            }), "while drawing");
        }

        private static GameSpec With(Action<GameSpec> change)
        {
            GameSpec game = Empty();
            change(game);
            return game;
        }

        private static void WantFault(List<Sent[]> replies, string pattern)
        {
            Sent last = replies.Last().Last();
            Want.Equal(last.Kind, Kind.Fault);
            Want.Match(last.Text, pattern);
        }
    }
}
