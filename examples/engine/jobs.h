// The engine's job system. It knows nothing of rbbench.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

// One step of a frame, which runs as so many jobs once the systems in after have finished.
struct System {
    const char *name;
    std::vector<size_t> after;
    size_t jobs;
    bool cosmetic; // skipped when a frame is simulated again
};

class Jobs {
public:
    using Work = std::function<void(size_t system, size_t job)>;

    // The caller of run is one of the threads.
    Jobs(const std::vector<System> &all, unsigned threads) : systems(all), progress(all.size()) {
        for (unsigned i = 1; i < threads; i++)
            workers.emplace_back([this] { work_until([this] { return closing; }); });
    }

    ~Jobs() {
        {
            std::lock_guard<std::mutex> lock(mutex);
            closing = true;
        }
        changed.notify_all();
        for (std::thread &worker : workers)
            worker.join();
    }

    // Runs a frame's systems, and waits for them.
    void run(bool with_cosmetics, const Work &job) {
        {
            std::lock_guard<std::mutex> lock(mutex);
            work = job;
            for (size_t i = 0; i < systems.size(); i++) {
                const size_t jobs = systems[i].cosmetic && !with_cosmetics ? 0 : systems[i].jobs;
                progress[i] = {jobs, jobs};
                unfinished += jobs;
            }
        }
        changed.notify_all();
        work_until([this] { return unfinished == 0; });
    }

private:
    struct Progress {
        size_t unstarted, unfinished;
    };

    bool is_ready(size_t system) const {
        const std::vector<size_t> &after = systems[system].after;
        return progress[system].unstarted > 0 &&
               std::all_of(after.begin(), after.end(), [this](size_t other) { return progress[other].unfinished == 0; });
    }

    void work_until(const std::function<bool()> &done) {
        std::unique_lock<std::mutex> lock(mutex);
        while (!done()) {
            size_t system = 0;
            while (system < systems.size() && !is_ready(system))
                system++;
            if (system == systems.size()) {
                changed.wait(lock);
                continue;
            }
            const size_t job = --progress[system].unstarted;
            lock.unlock();
            work(system, job);
            lock.lock();
            unfinished--;
            if (--progress[system].unfinished == 0)
                changed.notify_all();
        }
    }

    const std::vector<System> systems;
    std::vector<Progress> progress;
    size_t unfinished = 0;
    bool closing = false;
    Work work;
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::thread> workers;
};
