/* Guards patrol a warehouse: even play, for the score of regressions. With -DSLOWED=function
 * and -DROUNDS=n, that function also spends n rounds of arithmetic on each pass. */
#include <stdlib.h>

#include "room.h"

enum { CRATES = 56, GUARDS = 6, RAYS = 40, CELLS_X = 120, CELLS_Y = 60, SPARKS = 6000 };

#ifndef SLOWED
#define SLOWED none
#define ROUNDS 0
#endif
#define TEXT(name) #name
#define NAME(name) TEXT(name)

static volatile uint64_t sink;

/* The compiler drops this from all functions but one. */
#define SLOWDOWN                                                                \
    if (__builtin_strcmp(__func__, NAME(SLOWED)) == 0) {                        \
        uint64_t x = sink | 1;                                                  \
        for (int round = ROUNDS; round; round--) x = (x ^ x >> 29) * 0x9e3779b9; \
        sink = x;                                                               \
    }

typedef struct {
    Room room;
    int64_t seen, nearest;
    float noise[CELLS_Y][CELLS_X];
    struct { float x, y, vx, vy; } sparks[SPARKS];
} Patrol;

static void start(void *state) {
    Patrol *p = state;
    furnish_room(&p->room, CRATES);
    for (int i = 0; i < SPARKS; i++) {
        p->sparks[i].vx = (i % 61) * 0.1f;
        p->sparks[i].vy = (i % 37) * 0.2f;
    }
}

static void move_bodies(cpSpace *space) {
    SLOWDOWN
    for (int i = 0; i < 4; i++)
        cpSpaceStep(space, 1.0 / 240);
}

static void look_around(Patrol *p, cpSpace *space) {
    SLOWDOWN
    for (int guard = 0; guard < GUARDS; guard++) {
        cpVect eye = cpv(5 + 10 * guard, 6);
        for (int ray = 0; ray < RAYS; ray++) {
            cpVect end = cpvadd(eye, cpvmult(cpvforangle(2 * CP_PI * ray / RAYS), 15));
            p->seen += cpSpaceSegmentQueryFirst(space, eye, end, 0, CP_SHAPE_FILTER_ALL, NULL) != NULL;
        }
    }
}

static void spread_noise(Patrol *p) {
    SLOWDOWN
    p->noise[CELLS_Y / 2][CELLS_X / 2] = 1000;
    for (int y = 1; y < CELLS_Y - 1; y++)
        for (int x = 1; x < CELLS_X - 1; x++)
            p->noise[y][x] = 0.01f + (p->noise[y - 1][x] + p->noise[y + 1][x] + p->noise[y][x - 1] + p->noise[y][x + 1]) / 4.1f;
}

static void fly_sparks(Patrol *p) {
    SLOWDOWN
    for (int i = 0; i < SPARKS; i++) {
        p->sparks[i].x = fmodf(p->sparks[i].x + p->sparks[i].vx / 60, ROOM_WIDTH);
        p->sparks[i].y = fmodf(p->sparks[i].y + p->sparks[i].vy / 60, ROOM_HEIGHT);
    }
}

static int by_distance(const void *a, const void *b) { return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b); }

static void rank_threats(Patrol *p) {
    SLOWDOWN
    float distances[SPARKS / 8];
    for (int i = 0; i < SPARKS / 8; i++)
        distances[i] = cpvdist(p->room.things[0].at, cpv(p->sparks[8 * i].x, p->sparks[8 * i].y));
    qsort(distances, SPARKS / 8, sizeof *distances, by_distance);
    p->nearest = distances[0];
}

static void step(void *state, const rbbench_frame *f) {
    Patrol *p = state;
    Live live;
    steer_players(&p->room, f);
    build_space(&live, &p->room, f);
    move_bodies(live.space);
    look_around(p, live.space);
    close_space(&live, &p->room, f);
    spread_noise(p);
    fly_sparks(p);
    rank_threats(p);
}

const Scene scene = {"chipmunk-patrol", sizeof(Patrol), start, step};
