/* Two players swing a rope in the wind. docs/guides/c-program.md finds its spike, a
 * desync and a regression. */
#include <math.h>
#include <stdio.h>

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

enum { KNOTS = 1000, AIR_LAYERS = 10, TANGLE_FRAME = 100, GUST_FRAME = 50 };
enum { SOLVER_PASSES = 10 };

typedef struct {
    float x, y, old_x, old_y;
} Knot;

/* Plain data without padding, so that equal states have equal bytes. */
typedef struct {
    Knot knots[KNOTS]; /* the players hold the first and the last */
    int32_t gusts, tangles;
} World;

static World world;

static void pull(Knot *end, rbbench_pad pad) {
    end->x += (float)pad.stick_x / 128;
    end->y += (float)pad.stick_y / 128;
}

/* Each knot shelters the next from the wind. */
static void blow(World *w) {
    float wind = (float)w->gusts;
    for (int layer = 0; layer < AIR_LAYERS; layer++)
        for (Knot *k = w->knots; k < w->knots + KNOTS; k++) {
            float slip = wind - (k->x - k->old_x);
            wind = 0.1f + (wind * 0.9f + slip / sqrtf(1 + slip * slip)) * 0.5f;
            k->x += wind / 4096;
        }
}

static void coast(World *w) {
    for (Knot *k = w->knots; k < w->knots + KNOTS; k++) {
        Knot before = *k;
        *k = (Knot){k->x + (k->x - k->old_x) * 0.9f, k->y + (k->y - k->old_y) * 0.9f, before.x, before.y};
    }
}

/* Draws neighbouring knots to a distance of 1. */
static void solve(World *w) {
    for (int pass = 0; pass < SOLVER_PASSES; pass++)
        for (Knot *a = w->knots, *b = a + 1; b < w->knots + KNOTS; a++, b++) {
            float dx = b->x - a->x, dy = b->y - a->y;
            float stretch = 0.5f - 0.5f / sqrtf(dx * dx + dy * dy + 1e-6f);
            a->x += dx * stretch, a->y += dy * stretch;
            b->x -= dx * stretch, b->y -= dy * stretch;
        }
}

/* Looks from every knot at every other, for those that have been swung behind it. */
static void count_tangles(World *w) {
    for (const Knot *a = w->knots; a < w->knots + KNOTS; a++)
        for (const Knot *b = w->knots; b < w->knots + KNOTS; b++)
            w->tangles += (fabsf(atan2f(b->y - a->y, b->x - a->x)) > 3) == (a < b);
}

static void step(void *context, const rbbench_frame *f) {
    World *w = context;
    pull(&w->knots[0], rbbench_read_pad(f, 0));
    pull(&w->knots[KNOTS - 1], rbbench_read_pad(f, 1));
    if (f->number == GUST_FRAME) {
        w->gusts++;
    }
    blow(w);
    coast(w);
    solve(w);
    if (f->number == TANGLE_FRAME)
        count_tangles(w);
}

static const char *create(const rbbench_setup *setup, void **context) {
    for (int i = 0; i < KNOTS; i++) {
        float x = (float)i, y = (float)((setup->seed + (uint64_t)i) % 3) / 4;
        world.knots[i] = (Knot){x, y, x, y};
    }
    *context = &world;
    return NULL;
}

static size_t save(void *w, void *dst, size_t capacity) {
    if (capacity >= sizeof(World))
        memcpy(dst, w, sizeof(World));
    return sizeof(World);
}

static const char *load(void *w, const void *src, size_t size) {
    if (size != sizeof(World))
        return "the snapshot has the wrong size";
    memcpy(w, src, size);
    return NULL;
}

static size_t dump(void *context, void *dst, size_t capacity) {
    const World *w = context;
    const Knot *middle = &w->knots[KNOTS / 2];
    return (size_t)snprintf(dst, capacity, "gusts = %d\ntangles = %d\nmiddle.x = %.9g\nmiddle.y = %.9g\n", (int)w->gusts,
                            (int)w->tangles, middle->x, middle->y);
}

int main(void) {
    static const rbbench_game game = {
        .version = RBBENCH_VERSION, .name = "rope",
        .create = create, .step = step, .save = save, .load = load, .dump = dump,
    };
    if (rbbench_serve(&game))
        return 0;
    puts("Started without rbbench: a real game would open its window here.");
    return 0;
}
