/* A game that misbehaves on frame 20, in the way that --set fault asks for. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rbbench.h"

static uint64_t state;
static const char *fault;
static int *volatile nowhere;
static volatile int forever = 1;

#ifdef CRASH_ON_LOAD
__attribute__((constructor)) static void crash_on_load(void) { abort(); }
#endif

static const char *create(const rbbench_setup *setup, void **context) {
    *context = &state;
    fault = strdup(setup->settings[0].value);
    if (setup->content) {
        FILE *file = fopen(setup->content, "rb");
        if (!file)
            return "cannot open the content";
        state = (uint64_t)fgetc(file);
        fclose(file);
    }
    return NULL;
}

__attribute__((noinline)) static void misbehave(void) {
    if (!strcmp(fault, "segfault"))
        *nowhere = 1;
    if (!strcmp(fault, "abort"))
        abort();
    if (!strcmp(fault, "exit"))
        exit(0);
    if (!strcmp(fault, "loop"))
        while (forever) {}
    printf("{\"chatter\": true}\n");
}

static void step(void *context, const rbbench_frame *frame) {
    *(uint64_t *)context = state * 31 + rbbench_read_pad(frame, 0).buttons;
    if (frame->number == 20)
        misbehave();
}

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof state)
        memcpy(dst, context, sizeof state);
    return sizeof state;
}

static const char *load(void *context, const void *src, size_t size) {
    memcpy(context, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_param params[] = {
        {.name = "fault", .description = "what goes wrong", .default_value = "none", .choices = "none,segfault,abort,exit,loop"}};
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "faulty", .params = params, .param_count = 1,
                                      .create = create, .step = step, .save = save, .load = load};
    return &game;
}
