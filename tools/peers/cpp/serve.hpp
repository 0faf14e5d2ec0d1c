// The peer's side of the protocol that ../serve.go describes.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "threads.hpp"

constexpr int workers = 2;

struct Node {
  uint64_t steps;
  std::vector<int> after;
};
using Shape = std::vector<Node>;

inline int64_t nanoseconds(clockid_t clock) {
  timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1'000'000'000LL + t.tv_nsec;
}

inline int64_t now() { return nanoseconds(CLOCK_MONOTONIC); }
inline int64_t processCPU() { return nanoseconds(CLOCK_PROCESS_CPUTIME_ID); }

inline bool clocked; // a step is one nanosecond of watching the clock

[[gnu::noinline]] inline void compute(uint64_t steps) {
  if (clocked) {
    for (int64_t end = now() + steps; now() < end;) {}
    return;
  }
  uint64_t x = steps;
  for (uint64_t i = 0; i < steps; i++) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
  asm volatile("" : : "r"(x));
}

inline std::vector<int> trace; // empty unless a run is being traced
inline std::atomic<size_t> traced;
inline bool rehearsing; // tasks skip their work

inline void perform(int task, uint64_t steps) noexcept {
  if (steps && !rehearsing) compute(steps);
  if (!trace.empty()) [[unlikely]] trace[traced++ % trace.size()] = task;
}

// A Runner is one shape, built once in one idiom.
struct Runner {
  virtual ~Runner() = default;
  virtual void run() = 0;
  // offer hands a task to another worker, and collect waits until it has run.
  virtual void offer(std::function<void()> task) = 0;
  virtual void collect() = 0;
};

template <class Action> int64_t timeOf(Action action) {
  int64_t start = now();
  action();
  return now() - start;
}

inline int64_t median(std::vector<int64_t> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

inline void answerOrder(Runner &runner, size_t tasks) {
  trace.assign(tasks, -1);
  traced = 0;
  runner.run();
  std::cout << traced;
  for (int task : trace) std::cout << ' ' << task;
  std::cout << std::endl;
  trace.clear();
}

// A Preparation is how a paced run gets ready for its deadline. ../pace.go explains it.
struct Preparation {
  int64_t lead;
  bool pin, rehearse;
};

// runAt makes one run at a deadline, and returns how long after that it ended.
inline int64_t runAt(Runner &runner, int64_t deadline, Preparation how, Pins &pins) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(deadline - how.lead - now()));
  if (how.lead == 0) {
    runner.run();
    return now() - deadline;
  }
  std::atomic<bool> awake = false;
  runner.offer([&] {
    pins.pinWorker();
    awake = true;
    while (now() < deadline) {}
  });
  while (!awake && now() < deadline) std::this_thread::yield(); // it may be behind this thread
  if (how.rehearse && awake) {
    rehearsing = true;
    runner.run();
    rehearsing = false;
  }
  while (now() < deadline) {}
  runner.run();
  int64_t late = now() - deadline;
  runner.collect();
  return late;
}

inline void answerTime(Runner &runner) {
  int samples, batch;
  int64_t warm, idle, probeSteps, period;
  Preparation how;
  std::cin >> warm >> samples >> batch >> idle >> probeSteps >> period >> how.lead >> how.pin >> how.rehearse;
  int64_t arrived = processCPU();
  sleepExactly();
  while (warm > 0) warm -= timeOf([&] { runner.run(); });
  std::vector<int64_t> walls(samples), probes(5);
  Pins pins(how.pin);
  int64_t deadline = now() + period;
  if (period) runAt(runner, deadline, how, pins);
  int64_t cpu = processCPU();
  for (auto &wall : walls) {
    if (period) {
      wall = runAt(runner, deadline += period, how, pins);
      continue;
    }
    if (idle) std::this_thread::sleep_for(std::chrono::nanoseconds(idle));
    wall = timeOf([&] { for (int i = 0; i < batch; i++) runner.run(); });
  }
  cpu = processCPU() - cpu;
  for (auto &probe : probes) probe = timeOf([&] { compute(probeSteps); });
  std::cout << median(walls) << ' ' << std::ranges::min(probes) << ' ' << cpu << ' ' << arrived << ' ' << processCPU() << std::endl;
}

inline Shape readShape() {
  size_t count;
  std::cin >> count;
  Shape shape(count);
  for (auto &node : shape) {
    std::cin >> node.steps >> count;
    node.after.resize(count);
    for (int &dep : node.after) std::cin >> dep;
  }
  return shape;
}

// serve answers requests until its input ends. build(shape, idiom) makes a
// Runner, and within(idiom, action) calls action on the thread that idiom needs.
template <class Build, class Within> void serve(Build build, Within within) {
  std::map<std::string, Shape> shapes;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Runner>> runners;
  for (std::string verb, name, idiom; std::cin >> verb >> name;) {
    if (verb == "shape") {
      std::cout << (shapes[name] = readShape()).size() << std::endl;
      continue;
    }
    std::cin >> idiom;
    const Shape &shape = shapes.at(name);
    auto &runner = runners[{name, idiom}];
    if (!runner) runner = build(shape, idiom);
    within(idiom, [&] { verb == "order" ? answerOrder(*runner, shape.size()) : answerTime(*runner); });
  }
}
