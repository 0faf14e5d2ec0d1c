/* A game whose step runs on a fiber, and spends nearly all its time in a zone there. */
#ifdef _WIN32
#include <windows.h>
#else
#include <ucontext.h>
#endif

#include "rbbench.h"

static uint64_t state = 1;
static const rbbench_frame *frame;

static void switch_to(int job);

static void run_jobs(void) {
    for (;; switch_to(0)) {
        rbbench_begin_zone(frame, "job");
        for (int i = 0; i < 200000; i++)
            state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + 1;
        rbbench_end_zone(frame);
    }
}

#ifdef _WIN32
static void WINAPI start_fiber(void *unused) { run_jobs(); }

static void switch_to(int job) {
    static void *fibers[2];
    if (!fibers[0])
        fibers[0] = ConvertThreadToFiber(NULL), fibers[1] = CreateFiber(0, start_fiber, NULL);
    SwitchToFiber(fibers[job]);
}
#else
static void switch_to(int job) {
    static ucontext_t fibers[2];
    static char stack[64 << 10];
    if (!fibers[1].uc_stack.ss_sp) {
        getcontext(&fibers[1]);
        fibers[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        makecontext(&fibers[1], run_jobs, 0);
    }
    swapcontext(&fibers[!job], &fibers[job]);
}
#endif

static void step(void *context, const rbbench_frame *f) { frame = f, switch_to(1); }

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof state)
        memcpy(dst, &state, sizeof state);
    return sizeof state;
}

static const char *load(void *context, const void *src, size_t size) { return memcpy(&state, src, size), NULL; }

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {RBBENCH_VERSION, .step = step, .save = save, .load = load};
    return &game;
}
