/* Games that measure the bridge. A step does nothing but ZONES zones. With
 * ROUNDS, tasks take its place: a short one, then a longer one in chunks. */
#include "rbbench.h"

static void step(void *context, const rbbench_frame *f) {
    for (int i = 0; i < ZONES; i++) {
        rbbench_begin_zone(f, "collision");
        rbbench_end_zone(f);
    }
}

static size_t save(void *context, void *dst, size_t capacity) { return 0; }
static const char *load(void *context, const void *src, size_t size) { return NULL; }

#ifdef ROUNDS
static void work(void *context, const rbbench_frame *f, size_t lo, size_t hi) {
    uint64_t x = f->number + 1;
    for (size_t i = lo * ROUNDS; i < hi * ROUNDS; i++)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    volatile uint64_t kept = x;
}

static void short_task(void *context, const rbbench_frame *f) { work(context, f, 0, 1); }
static void long_task(void *context, const rbbench_frame *f) { work(context, f, 0, 2); }
static size_t count(void *context) { return 16; }

/* One worker waits for the other at the join: 19 units of work take 10. */
static const rbbench_task tasks[] = {
    {.name = "short", .run = short_task, .priority = 1},
    {.name = "long", .run = long_task},
    {.name = "split", .count = count, .run_range = work, .after = "short, long"},
};
#endif

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {
        RBBENCH_VERSION, .step = step, .save = save, .load = load,
#ifdef ROUNDS
        .tasks = tasks, .task_count = 3,
#endif
    };
    return &game;
}
