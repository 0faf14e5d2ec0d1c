using System;

namespace Rbbench.Tests
{
    // Counts what Jobs allocates on each of its threads, by the runtime's own count.
    internal sealed class Meter
    {
        public int Ticks, Jobs;
        public long OnMain, OnWorker;
        public Action EachTick;

        private long atFirstTick, beforeJob;

        public void BetweenTicks()
        {
            EachTick?.Invoke();
            long now = GC.GetAllocatedBytesForCurrentThread();
            atFirstTick = Ticks++ <= 1 ? now : atFirstTick; // the first message fills the slots
            OnMain = now - atFirstTick;
        }

        public void BeforeJob() => beforeJob = GC.GetAllocatedBytesForCurrentThread();

        public void AfterJob()
        {
            OnWorker += GC.GetAllocatedBytesForCurrentThread() - beforeJob;
            Jobs++;
        }
    }
}
