// Taskflow: run from outside the executor, and corun from one of its workers.
#include <taskflow/taskflow.hpp>

#include "serve.hpp"

struct Flow : Runner {
  tf::Executor &executor;
  tf::Taskflow graph;
  bool corun;
  std::atomic<bool> offered = false;

  Flow(tf::Executor &executor, const Shape &shape, bool corun) : executor(executor), corun(corun) {
    std::vector<tf::Task> tasks;
    for (int i = 0; i < int(shape.size()); i++) {
      tasks.push_back(graph.emplace([i, steps = shape[i].steps] { perform(i, steps); }));
      for (int dep : shape[i].after) tasks[dep].precede(tasks[i]);
    }
  }

  void run() override { corun ? executor.corun(graph) : executor.run(graph).wait(); }

  void offer(std::function<void()> task) override {
    offered = true;
    executor.silent_async([this, task = std::move(task)] {
      task();
      offered = false;
    });
  }

  void collect() override {
    executor.corun_until([this] { return !offered; });
  }
};

int main(int argc, char **argv) {
  clocked = argc > 1 && std::string(argv[1]) == "-clocked";
  tf::Executor executor(workers);
  serve([&](const Shape &shape, const std::string &idiom) { return std::make_unique<Flow>(executor, shape, idiom == "corun"); },
        [&](const std::string &idiom, auto action) { idiom == "corun" ? executor.async(action).get() : action(); });
}
