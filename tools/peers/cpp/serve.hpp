// The peer's side of the protocol that ../serve.go describes.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

constexpr int workers = 2;

struct Node {
  uint64_t steps;
  std::vector<int> after;
};
using Shape = std::vector<Node>;

[[gnu::noinline]] inline void compute(uint64_t steps) {
  uint64_t x = steps;
  for (uint64_t i = 0; i < steps; i++) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
  asm volatile("" : : "r"(x));
}

inline std::vector<int> trace; // empty unless a run is being traced
inline std::atomic<size_t> traced;

inline void perform(int task, uint64_t steps) noexcept {
  if (steps) compute(steps);
  if (!trace.empty()) [[unlikely]] trace[traced++ % trace.size()] = task;
}

// A Runner is one shape, built once in one idiom.
struct Runner {
  virtual ~Runner() = default;
  virtual void run() = 0;
};

inline int64_t nanoseconds(clockid_t clock) {
  timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1'000'000'000LL + t.tv_nsec;
}

template <class Action> int64_t timeOf(Action action) {
  int64_t start = nanoseconds(CLOCK_MONOTONIC);
  action();
  return nanoseconds(CLOCK_MONOTONIC) - start;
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

inline void answerTime(Runner &runner) {
  int samples, batch;
  int64_t warm, idle, probeSteps;
  std::cin >> warm >> samples >> batch >> idle >> probeSteps;
  int64_t arrived = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  while (warm > 0) warm -= timeOf([&] { runner.run(); });
  std::vector<int64_t> walls(samples), probes(5);
  int64_t cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
  for (auto &wall : walls) {
    if (idle) std::this_thread::sleep_for(std::chrono::nanoseconds(idle));
    wall = timeOf([&] { for (int i = 0; i < batch; i++) runner.run(); });
  }
  cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
  for (auto &probe : probes) probe = timeOf([&] { compute(probeSteps); });
  std::cout << median(walls) << ' ' << median(probes) << ' ' << cpu << ' ' << arrived << ' '
            << nanoseconds(CLOCK_PROCESS_CPUTIME_ID) << std::endl;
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
