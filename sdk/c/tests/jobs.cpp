// An engine that reports every job, those of its loads and saves too. Its argument names
// a place to throw from.
#include <stdexcept>
#include <string>
#include <sys/wait.h>

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

int main(int argc, char **argv) {
    const std::string throws = argc > 1 ? argv[1] : "";
    rbbench_task tasks[2] = {};
    tasks[0].name = "copy", tasks[1].name = "move";
    rbbench_game game = {};
    game.version = RBBENCH_VERSION;
    game.tasks = tasks, game.task_count = 2;
    game.checksum = [](void *) { return uint64_t(1); };

    rbbench_session *session = rbbench_connect(&game, nullptr);
    for (int tick = 0; rbbench_next_tick(session); tick++) {
        while (const rbbench_request *request = rbbench_next_request(session)) {
            const size_t task = request->kind == RBBENCH_ADVANCE;
            rbbench_begin_task(request->frame, task);
            if (throws == "child" && tick == 0) {
                if (fork() == 0)
                    throw std::runtime_error("the child threw");
                wait(nullptr);
            }
            rbbench_end_task(request->frame, task);
        }
        if (throws == "between" && tick == 5)
            throw std::runtime_error("drawing threw");
    }
    rbbench_disconnect(session);
}
