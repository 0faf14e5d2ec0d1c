/* A game that saves its units whole, with their padding and pointers. With -DFAULT, it also
   reads a counter that it does not save. */
#include <stdlib.h>
#include <string.h>

#include "rbbench.h"

enum { MOST_UNITS = 100 };

typedef struct Unit {
    char alive;
    float x;
    short health;
    const int *speed;
    const struct Unit *target;
} Unit;

static const int speeds[] = {1, 2, 3};
static struct World {
    int count;
    Unit units[MOST_UNITS];
} *world;
static unsigned passes;

static void spawn(void) {
    Unit unit;
    memset(&unit, (int)((uintptr_t)&unit >> 12) + (int)passes, sizeof unit); /* as if left on the stack */
    unit.alive = 1;
    unit.x = (float)world->count;
    unit.health = 100;
    unit.speed = &speeds[world->count % 3];
    unit.target = &world->units[world->count / 2];
    memcpy(&world->units[world->count++], &unit, sizeof unit);
}

static const char *create(const rbbench_setup *setup, void **context) {
    (void)setup, (void)context;
    world = calloc(1, sizeof *world);
    return world ? NULL : "out of memory";
}

static void chase(void) {
    for (int round = 0; round < 2000; round++)
        for (Unit *u = world->units; u < world->units + world->count; u++)
            u->x += (u->target->x - u->x) * 1e-5f * (float)*u->speed;
}

static void step(void *context, const rbbench_frame *frame) {
    (void)context;
    passes++;
    if (frame->number % 4 == 0 && world->count < MOST_UNITS)
        spawn();
    world->units[0].x += rbbench_read_pad(frame, 0).stick_x;
    chase();
#ifdef FAULT
    if (frame->number == 30)
        world->units[1].health -= (short)passes;
#endif
}

static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= sizeof *world)
        memcpy(dst, world, sizeof *world);
    return sizeof *world;
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context;
    memcpy(world, src, size);
    return NULL;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .name = "padded", .create = create, .step = step, .save = save, .load = load};
    return &game;
}
