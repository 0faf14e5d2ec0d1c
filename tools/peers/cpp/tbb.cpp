// oneTBB's flow graph: plain, with the lightweight policy, and with the
// longest remaining path as each node's priority.
#include <deque>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "serve.hpp"

namespace flow = oneapi::tbb::flow;

template <class... Policy> struct Flow : Runner {
  flow::graph graph;
  std::deque<flow::continue_node<flow::continue_msg, Policy...>> nodes;
  std::vector<int> roots;
  oneapi::tbb::task_group offered;

  Flow(const Shape &shape, bool prioritize) {
    std::vector<flow::node_priority_t> path(shape.size(), flow::no_priority);
    for (int i = shape.size() - 1; prioritize && i >= 0; i--) {
      path[i] += shape[i].steps + 1;
      for (int dep : shape[i].after) path[dep] = std::max(path[dep], path[i]);
    }
    for (int i = 0; i < int(shape.size()); i++) {
      auto body = [i, steps = shape[i].steps](const flow::continue_msg &) noexcept {
        perform(i, steps);
        return flow::continue_msg();
      };
      nodes.emplace_back(graph, body, Policy()..., path[i]);
      for (int dep : shape[i].after) flow::make_edge(nodes[dep], nodes[i]);
      if (shape[i].after.empty()) roots.push_back(i);
    }
  }

  void run() override {
    for (int root : roots) nodes[root].try_put(flow::continue_msg());
    graph.wait_for_all();
  }

  ~Flow() noexcept override {}
  void offer(std::function<void()> task) override { offered.run(std::move(task)); }
  void collect() override { offered.wait(); }
};

int main(int argc, char **argv) {
  clocked = argc > 1 && std::string(argv[1]) == "-clocked";
  oneapi::tbb::task_arena(workers).execute([] {
    serve(
        [](const Shape &shape, const std::string &idiom) -> std::unique_ptr<Runner> {
          if (idiom == "lightweight") return std::make_unique<Flow<flow::lightweight>>(shape, false);
          return std::make_unique<Flow<>>(shape, idiom == "priorities");
        },
        [](const std::string &, auto action) { action(); });
  });
}
