// An engine that keeps its own loop, job system and snapshots. To build and run it here:
//
//     c++ -O2 -g -fno-omit-frame-pointer -pthread -I../../include main.cpp -o swarm
//     rbbench run -- ./swarm
#include <cstdio>
#include <string>

#include "swarm.h"

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

// frame is null in ordinary play, and rbbench's calls then do nothing.
static void simulate(World &world, Jobs &jobs, const Point sticks[PLAYERS], bool is_new, const rbbench_frame *frame) {
    jobs.run(is_new, [&](size_t system, size_t job) {
        rbbench_begin_task(frame, system);
        switch (system) {
        case WALK: world.walk(sticks); break;
        case STEER: world.steer(job); break;
        case GROW: world.grow(); break;
        case FLY: world.fly(); break;
        case DRAW: rbbench_observe(frame, "bees in view", static_cast<double>(world.bees_in_view())); break;
        }
        rbbench_end_task(frame, system);
    });
}

static void advance(World &world, Jobs &jobs, const rbbench_frame *frame) {
    const rbbench_pad one = rbbench_read_pad(frame, 0), two = rbbench_read_pad(frame, 1);
    const Point sticks[PLAYERS] = {{one.stick_x, one.stick_y}, {two.stick_x, two.stick_y}};
    simulate(world, jobs, sticks, !frame->resimulating, frame);
}

static void play_for_rbbench(rbbench_session *session, World &world) {
    const rbbench_start *start = rbbench_await_start(session);
    if (!start)
        return;
    world = World(start->setup.seed);
    Jobs jobs(systems, start->workers);
    std::vector<World> snapshots(start->slot_count);

    while (rbbench_next_tick(session)) {
        while (const rbbench_request *request = rbbench_next_request(session)) {
            switch (request->kind) {
            case RBBENCH_LOAD: world = snapshots[request->slot]; break;
            case RBBENCH_SAVE: snapshots[request->slot] = world; break;
            case RBBENCH_ADVANCE: advance(world, jobs, request->frame); break;
            }
        }
    }
}

static void play_alone(World &world) {
    Jobs jobs(systems, std::thread::hardware_concurrency());
    const Point sticks[PLAYERS] = {{50, 0}, {0, 50}};
    for (int frame = 0; frame < 60; frame++)
        simulate(world, jobs, sticks, true, nullptr);
    std::printf("Started without rbbench: %ld bees are in view after a second.\n", world.bees_in_view());
}

int main() {
    // The systems, as rbbench's tasks.
    std::vector<rbbench_task> tasks(systems.size());
    std::vector<std::string> after(systems.size());
    for (size_t i = 0; i < systems.size(); i++) {
        for (size_t other : systems[i].after)
            after[i].append(systems[other].name).append(",");
        tasks[i].name = systems[i].name;
        tasks[i].after = after[i].c_str();
        tasks[i].when = systems[i].cosmetic ? RBBENCH_RENDER_ONLY : RBBENCH_EVERY_PASS;
    }

    World world;
    rbbench_game game = {};
    game.version = RBBENCH_VERSION;
    game.name = "swarm";
    game.tasks = tasks.data();
    game.task_count = tasks.size();
    game.checksum = [](void *w) { return static_cast<const World *>(w)->checksum(); };

    if (rbbench_session *session = rbbench_connect(&game, &world)) {
        play_for_rbbench(session, world);
        rbbench_disconnect(session);
    } else {
        play_alone(world);
    }
}
