/* A game that reports from fibers and threads. The frame's number chooses how. */
#define _XOPEN_SOURCE 700 /* for ucontext.h on macOS */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#include "rbbench.h"

enum { STACK_SIZE = 64 << 10, THREADS = 4 };

typedef struct { ucontext_t own, caller; } fiber;

static const rbbench_frame *frame;
static fiber fibers[2];

static void resume(int i) { swapcontext(&fibers[i].caller, &fibers[i].own); }
static void yield(int i) { swapcontext(&fibers[i].own, &fibers[i].caller); }

static void start(int i, void (*job)(int)) {
    static char stacks[2][STACK_SIZE];
    getcontext(&fibers[i].own);
    fibers[i].own.uc_stack.ss_sp = stacks[i];
    fibers[i].own.uc_stack.ss_size = STACK_SIZE;
    fibers[i].own.uc_link = &fibers[i].caller;
    makecontext(&fibers[i].own, (void (*)(void))job, 1, i);
    resume(i);
}

static void report_everything(int i) {
    rbbench_begin_zone(frame, "job");
    rbbench_fencepost(frame, "post", 1);
    rbbench_observe(frame, "seen", 1);
    rbbench_start_effect(frame, &(rbbench_effect){.name = "bang"});
    rbbench_stop_effect(frame, "hum", 0);
    rbbench_end_zone(frame);
}

static void yield_in_zone(int i) {
    rbbench_begin_zone(frame, i ? "second" : "first");
    yield(i);
    rbbench_end_zone(frame);
}

static void *resume_first(void *unused) { return resume(0), NULL; }

/* Each thread's zones have its number in their names. */
static void *nest_zones(void *number) {
    char name[16];
    for (int i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "outer %d", (int)(intptr_t)number);
        rbbench_begin_zone(frame, name);
        snprintf(name, sizeof name, "inner %d", (int)(intptr_t)number);
        rbbench_begin_zone(frame, name);
        rbbench_observe(frame, "seen", 1);
        rbbench_end_zone(frame);
        rbbench_end_zone(frame);
    }
    return NULL;
}

static void on_threads(int count, void *(*job)(void *)) {
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, job, (void *)i);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

__attribute__((noinline)) static void begin_far_down_the_stack(void) {
    char name[32 << 10] = "far";
    rbbench_begin_zone(frame, name);
}

static void mark(const char *name) {
    rbbench_begin_zone(frame, name);
    rbbench_end_zone(frame);
}

static void step(void *context, const rbbench_frame *f) {
    frame = f;
    switch (f->number) {
    case 0:
        start(0, report_everything);
        break;
    case 1: /* the zones overlap */
        rbbench_begin_zone(f, "step");
        start(0, yield_in_zone), start(1, yield_in_zone), resume(0);
        rbbench_end_zone(f);
        resume(1);
        break;
    case 2: /* a zone changes threads */
        start(0, yield_in_zone);
        rbbench_begin_zone(f, "step");
        on_threads(1, resume_first);
        mark("later");
        rbbench_end_zone(f);
        break;
    case 3: /* a zone outlasts the call */
        start(0, yield_in_zone);
        break;
    case 4:
        rbbench_begin_zone(f, "step");
        resume(0);
        mark("later");
        rbbench_end_zone(f);
        break;
    case 5:
        rbbench_begin_zone(f, "step");
        begin_far_down_the_stack();
        rbbench_end_zone(f);
        mark("later");
        rbbench_end_zone(f);
        break;
    case 6:
        on_threads(THREADS, nest_zones);
        break;
    case 7:
        rbbench_begin_zone(f, "sleep");
        nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
        rbbench_end_zone(f);
        break;
    case 8: { /* the log may not grow */
        rbbench_frame limited = *f;
        limited.log_limit = 0;
        frame = &limited;
        nest_zones(NULL);
    }
    }
}

static size_t save(void *context, void *dst, size_t capacity) { return mark("too late"), 0; }
static const char *load(void *context, const void *src, size_t size) { return NULL; }

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {RBBENCH_VERSION, .step = step, .save = save, .load = load};
    return &game;
}
