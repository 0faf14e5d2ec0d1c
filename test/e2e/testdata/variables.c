/* A game with one mistake, which -DBUG=NAME chooses, among variables that do no harm. */
#include "rbbench.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NONE, GLOBAL, STATIC, MEMBER, DERIVED, POINTER, THREAD, RESET, CACHE, LIBC, SEED, CLOCK, FLAG };

typedef struct {
    bool alive;
    float x, y;
} Unit;

typedef struct {
    uint8_t pixels[250000];
    bool muted;
    uint32_t score;
    Unit units[20];
} World;

static World world;
static uint64_t steps_taken;
uint32_t last_score, last_time;
static void *scratch;
static uint32_t dice = 1;
static RBBENCH_UNSAVED uint32_t bonus; /* in a section of its own, which need not begin at a word */
static Unit *target = world.units;
static _Thread_local uint32_t thread_dice = 1;
static struct {
    uint32_t draws[5000];
    struct { uint32_t frames, dice; } ai;
} engine;

static uint32_t roll(uint32_t *state) { return (*state = *state * 1664525u + 1013904223u) >> 8; }

static uint32_t combo(void) {
    static uint32_t streak;
    return ++streak;
}

static uint32_t mistake(int64_t frame) {
    uint32_t earlier = bonus;
    struct timespec now;
    switch (BUG) {
    case GLOBAL: case RESET: case SEED: return roll(&dice);
    case STATIC: return combo();
    case MEMBER: return roll(&engine.ai.dice);
    case DERIVED: bonus = roll(&dice); return earlier;
    case POINTER: target = world.units + (target - world.units + 1) % 20; target->x += 1; return 0;
    case THREAD: return roll(&thread_dice);
    case CACHE: return bonus;
    case LIBC: return (uint32_t)rand();
    case CLOCK: clock_gettime(CLOCK_MONOTONIC, &now); return last_time = (uint32_t)now.tv_nsec;
    case FLAG:
        world.muted = combo() % 2;
        for (size_t i = 0; i < sizeof world.pixels; i += 1 + i % 3)
            world.pixels[i] = (uint8_t)(world.muted + frame);
    }
    return 0;
}

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    steps_taken++, engine.ai.frames++, engine.draws[steps_taken % 5000]++;
    void *next = malloc(16 + steps_taken % 7 * 16);
    free(scratch), scratch = next;
    if (BUG == CACHE && f->number == 1)
        bonus = 7;
    world.units[0].y += (float)(world.score % 1000);
    world.score = world.score * 31 + f->inputs[0] + (f->number >= 20 ? mistake(f->number) : 0);
    last_score = world.score + (uint32_t)steps_taken;
}

static const char *create(const rbbench_setup *setup, void **context) {
    struct timespec now;
    (void)setup, (void)context;
    if (BUG == SEED && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        dice = (uint32_t)now.tv_nsec;
    if (BUG != LIBC && rand() < 0) /* it is imported, but has no part in play */
        return "rand is broken";
    return NULL;
}

static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= sizeof world)
        memcpy(dst, &world, sizeof world);
    return sizeof world;
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context;
    memcpy(&world, src, size);
    if (BUG == RESET)
        dice = 1;
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "variables", .create = create, .step = step, .save = save, .load = load};
    return &game;
}
