using System;
using System.Text.RegularExpressions;

namespace Rbbench.Tests
{
    internal static class Want
    {
        public static void Equal<T>(T got, T want) => True(Equals(got, want), $"got {got}, want {want}");

        public static void Match(string got, string pattern) => True(Regex.IsMatch(got, pattern), $"got \"{got}\", want {pattern}");

        public static void True(bool holds, string otherwise)
        {
            if (!holds)
            {
                throw new InvalidOperationException(otherwise);
            }
        }

        public static void Throws(Func<object> call, string pattern)
        {
            string thrown = "no exception";
            try
            {
                call();
            }
            catch (SystemException exception)
            {
                thrown = exception.Message;
            }
            Match(thrown, pattern);
        }
    }
}
