/* A game whose passes take PASS rounds of work, and whose frame FRAME also has
 * FAULT, of SPIKE rounds or SPIKE_NS. It is the C side of ../../naming_test.go. */
#include <time.h>

#include "rbbench.h"

#define APART __attribute__((noinline))

static volatile uint64_t kept;

static void work(uint64_t rounds) {
    uint64_t x = rounds | 1;
    while (rounds--)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    kept = x;
}

APART void move_units(void) { work(PASS / 2); }

APART void collide_units(uint64_t rounds) {
    uint64_t x = rounds | 1;
    for (uint64_t i = 0; i < rounds; i++) {
        x ^= x >> 29;
        x *= 0x9e3779b97f4a7c15;
    }
    for (int i = 0; i < 4; i++)
        kept += x >> i;
}

APART void spawn_wave(void) { work(SPIKE); }

APART void await_level(void) {
    struct timespec left = {.tv_nsec = SPIKE_NS};
    while (nanosleep(&left, &left) != 0)
        continue;
}

enum { new_work, more_work, asleep };

static void step(void *context, const rbbench_frame *f) {
    int heavy = f->number == FRAME;
    move_units();
    collide_units(PASS / 2 + (heavy && FAULT == more_work ? SPIKE : 0));
    if (heavy && FAULT == new_work)
        spawn_wave();
    if (heavy && FAULT == asleep)
        await_level();
    kept++;
}

static size_t save(void *context, void *dst, size_t capacity) { return 0; }
static const char *load(void *context, const void *src, size_t size) { return NULL; }

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {RBBENCH_VERSION, .step = step, .save = save, .load = load};
    return &game;
}
