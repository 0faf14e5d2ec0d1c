/* Players push a crowd of balls around a floor. To build and run it here:
 *
 *     cc -shared -fPIC -O2 -g -fno-omit-frame-pointer -I../../include crowd.c -o libcrowd.so
 *     rbbench run ./libcrowd.so --set balls=400
 */
#include <stdlib.h>
#include <string.h>

#include "rbbench.h"

enum { PLAYERS = 2, MAX_BALLS = 2000, SIDE = 1 << 16, DIAMETER = 1 << 11, MAX_SPEED = 512 };

typedef struct {
    int32_t x, y, vx, vy;
} Ball;

/* Plain data without padding, so that equal states have equal bytes. */
typedef struct {
    int32_t count;
    Ball balls[MAX_BALLS]; /* the players are the first */
} World;

static void steer(World *w, const rbbench_frame *f) {
    for (uint32_t p = 0; p < PLAYERS; p++) {
        rbbench_pad pad = rbbench_read_pad(f, p);
        int boost = pad.buttons & RBBENCH_A ? 4 : 1;
        w->balls[p].vx += pad.stick_x * boost;
        w->balls[p].vy += pad.stick_y * boost;
    }
}

static int collide(World *w) {
    int contacts = 0;
    for (Ball *a = w->balls, *end = a + w->count; a < end; a++)
        for (Ball *b = a + 1; b < end; b++) {
            int64_t dx = b->x - a->x, dy = b->y - a->y;
            if (dx * dx + dy * dy < DIAMETER * DIAMETER) {
                a->vx -= dx / 16, a->vy -= dy / 16;
                b->vx += dx / 16, b->vy += dy / 16;
                contacts++;
            }
        }
    return contacts;
}

static void glide(int32_t *place, int32_t *speed) {
    *speed = *speed > MAX_SPEED ? MAX_SPEED : *speed < -MAX_SPEED ? -MAX_SPEED : *speed;
    if (*place + *speed < 0 || *place + *speed >= SIDE)
        *speed = -*speed;
    *place += *speed;
}

static void move(World *w) {
    for (int32_t i = 0; i < w->count; i++) {
        glide(&w->balls[i].x, &w->balls[i].vx);
        glide(&w->balls[i].y, &w->balls[i].vy);
    }
}

static const char *create(const rbbench_setup *setup, void **context) {
    World *w = calloc(1, sizeof *w);
    if (!w)
        return "out of memory";
    w->count = atoi(setup->settings[0].value);
    uint64_t random = setup->seed;
    for (int32_t i = 0; i < w->count; i++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        w->balls[i] = (Ball){.x = (random >> 48) % SIDE, .y = (random >> 32) % SIDE};
    }
    *context = w;
    return NULL;
}

static void step(void *world, const rbbench_frame *f) {
    steer(world, f);
    rbbench_begin_zone(f, "collide");
    int contacts = collide(world);
    rbbench_end_zone(f);
    rbbench_observe(f, "contacts", contacts);
    move(world);
}

static size_t save(void *world, void *dst, size_t capacity) {
    if (capacity >= sizeof(World))
        memcpy(dst, world, sizeof(World));
    return sizeof(World);
}

static const char *load(void *world, const void *src, size_t size) {
    if (size != sizeof(World))
        return "the snapshot has the wrong size";
    memcpy(world, src, size);
    return NULL;
}

static const rbbench_param params[] = {
    {.name = "balls", .description = "size of the crowd", .default_value = "300", .min = PLAYERS, .max = MAX_BALLS},
};

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {
        .version = RBBENCH_VERSION,
        .name = "crowd", .players = PLAYERS, .params = params, .param_count = 1,
        .create = create, .step = step, .save = save, .load = load,
    };
    return &game;
}
