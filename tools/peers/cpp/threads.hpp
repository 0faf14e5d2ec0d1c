// What the system offers a thread that must be on time. Outside Linux it does nothing.
#pragma once

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#include <set>
#include <sys/prctl.h>

// sleepExactly drops the 50 µs that the kernel may add to this thread's sleeps.
inline void sleepExactly() { prctl(PR_SET_TIMERSLACK, 1); }

// Pins keeps the thread that makes it on its present CPU, and workers off that CPU,
// for as long as it lasts.
class Pins {
  pthread_t caller = pthread_self();
  cpu_set_t allowed, others;
  std::set<pthread_t> pinned;

  void pin(const cpu_set_t &cpus) {
    if (pinned.insert(pthread_self()).second) pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
  }

public:
  explicit Pins(bool wanted) {
    if (!wanted || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(sched_getcpu(), &own);
    CPU_XOR(&others, &allowed, &own);
    pin(own);
  }

  void pinWorker() {
    if (pinned.contains(caller)) pin(others);
  }

  ~Pins() {
    for (pthread_t thread : pinned) pthread_setaffinity_np(thread, sizeof allowed, &allowed);
  }
};
#else
inline void sleepExactly() {}

struct Pins {
  explicit Pins(bool) {}
  void pinWorker() {}
};
#endif
