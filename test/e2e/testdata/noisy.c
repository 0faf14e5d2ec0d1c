/* A game that hums while player 2 holds a button, and has a knock-out on frame 20. */
#include "rbbench.h"

static uint8_t held;

static const char *create(const rbbench_setup *setup, void **context) { return NULL; }

static void step(void *context, const rbbench_frame *f) {
    uint8_t before = held;
    held = rbbench_read_pad(f, 1).buttons != 0;
    if (held && !before)
        rbbench_start_effect(f, &(rbbench_effect){.name = "hum"});
    if (before && !held)
        rbbench_stop_effect(f, "hum", 0);
    if (f->number == 20)
        rbbench_start_effect(f, &(rbbench_effect){.name = "knock-out", .frames = 60, .confirmed_only = 1});
}

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof held)
        memcpy(dst, &held, sizeof held);
    return sizeof held;
}

static const char *load(void *context, const void *src, size_t size) {
    memcpy(&held, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "noisy", .create = create, .step = step, .save = save, .load = load};
    return &game;
}
