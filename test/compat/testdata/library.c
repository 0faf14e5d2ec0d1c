/* A game with a spike in frame SPIKE_FRAME, to compile against the last release's header or today's. */
#include <string.h>

#include "rbbench.h"

_Static_assert(offsetof(rbbench_version, reserved) == 20, "a field keeps its name and place");

static uint64_t state = 1;
static volatile uint64_t sink;

/* Each round waits for the last, so the cost holds still on a shared machine. */
#define CHURN(rounds) { uint64_t x = sink | 1; for (long i = 0; i < (rounds); i++) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u; sink = x; }

__attribute__((noinline)) static void move_units(void) { CHURN(300000) }
__attribute__((noinline)) static void spawn_storm(void) { CHURN(80000000) }

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    rbbench_begin_zone(f, "world");
    move_units();
    if (f->number == SPIKE_FRAME) spawn_storm();
    rbbench_end_zone(f);
    state = state * 31 + rbbench_read_pad(f, 0).buttons;
}

static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= sizeof state) memcpy(dst, &state, sizeof state);
    return sizeof state;
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context;
    memcpy(&state, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "storm", .step = step, .save = save, .load = load};
    return &game;
}
