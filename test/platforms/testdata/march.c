/* A game with faults to ask for. -DSLOW plants a slowdown that leaves the gameplay as it is. */
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include "rbbench.h"

enum { FAULT_FRAME = 20 };

static uint64_t sum, steps; /* steps is not in the snapshot */
static char fault[16];
static volatile uint64_t sink = 1;
static int *volatile nowhere;

/* Each round waits for the last, so the cost holds still on a shared machine. */
static void work(long rounds) {
    uint64_t x = sink;
    while (rounds--)
        x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9u;
    sink = x;
}

#ifdef _WIN32
static DWORD WINAPI crash_in_job(void *unused) { return *nowhere = 1; }
#endif

__attribute__((noinline)) static void misbehave(void) {
    if (!strcmp(fault, "null"))
        *nowhere = 1;
#ifdef _WIN32
    if (!strcmp(fault, "thread"))
        WaitForSingleObject(CreateThread(NULL, 0, crash_in_job, NULL, 0, NULL), INFINITE);
#endif
    if (!strcmp(fault, "abort"))
        abort();
    if (!strcmp(fault, "hang"))
        for (;;)
            sink++;
    if (!strcmp(fault, "unsaved"))
        sum += ++steps;
}

static const char *create(const rbbench_setup *setup, void **context) {
    *context = &sum;
    strncpy(fault, setup->settings[0].value, sizeof fault - 1);
    return NULL;
}

static void step(void *context, const rbbench_frame *frame) {
    sum = sum * 31 + rbbench_read_pad(frame, 0).buttons;
    rbbench_begin_zone(frame, "move");
    work(50000);
    rbbench_end_zone(frame);
#ifdef SLOW
    work(200000);
#endif
    if (frame->number == FAULT_FRAME)
        misbehave();
}

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof sum)
        memcpy(dst, context, sizeof sum);
    return sizeof sum;
}

static const char *load(void *context, const void *src, size_t size) {
    memcpy(context, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_param params[] = {{.name = "fault", .default_value = "none", .choices = "none,null,thread,abort,hang,unsaved"}};
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "march", .params = params, .param_count = 1,
                                      .create = create, .step = step, .save = save, .load = load};
    return &game;
}
