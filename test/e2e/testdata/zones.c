/* A game whose zone holds a small part of its step. */
#include <string.h>

#include "rbbench.h"

static uint64_t state;

#define GRIND(rounds)                  \
    for (int i = 0; i < (rounds); i++) \
    state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9 + 1

__attribute__((noinline)) static void solve(void) { GRIND(900000); }
__attribute__((noinline)) static void swing_cloth(void) { GRIND(300000); }

static const char *create(const rbbench_setup *setup, void **context) {
    (void)setup;
    *context = &state;
    return NULL;
}

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    solve();
    rbbench_begin_zone(f, "cloth");
    swing_cloth();
    rbbench_end_zone(f);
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
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "zones", .players = 2, .create = create, .step = step, .save = save, .load = load};
    return &game;
}
