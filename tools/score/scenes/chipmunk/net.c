/* A net of knots and cords is thrown over the crates, and reeled in soon after:
 * a burst, in joints. */
#include "room.h"

enum { THROWING_FRAME = 105, NET_FRAMES = 24, CRATES = 28, SUBSTEPS = 4, ITERATIONS = 20 };
enum { FIRST_KNOT = PLAYERS + CRATES, COLUMNS = 40, ROWS = 8, KNOTS = COLUMNS * ROWS };

static const cpFloat cord_length = 0.5;

typedef struct {
    int count;
    cpConstraint *joints[2 * KNOTS];
} Cords;

static void start(void *room) { furnish_room(room, CRATES); }

static void throw_net(Room *room) {
    for (int i = 0; i < KNOTS; i++) {
        int column = i % COLUMNS, row = i / COLUMNS;
        cpVect at = cpv(14 + column * cord_length, 3 + row * cord_length);
        room->things[room->count++] = (Thing){.at = at, .velocity = {(column - COLUMNS / 2.0) * 0.1, -4}, .radius = 0.1};
    }
}

static void tie(Cords *cords, cpSpace *space, cpBody *a, cpBody *b) {
    cords->joints[cords->count++] = cpSpaceAddConstraint(space, cpSlideJointNew(a, b, cpvzero, cpvzero, 0, cord_length));
}

static void tie_knots(Cords *cords, Live *live, const Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpBody **knots = &live->bodies[FIRST_KNOT];
    cords->count = 0;
    for (int i = 0; i < room->count - FIRST_KNOT; i++) {
        if (i % COLUMNS > 0)
            tie(cords, live->space, knots[i - 1], knots[i]);
        if (i >= COLUMNS)
            tie(cords, live->space, knots[i - COLUMNS], knots[i]);
    }
    rbbench_end_zone(f);
}

/* Cords stretch unless the solver has many iterations. */
static void solve(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetIterations(space, ITERATIONS);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Room *room = state;
    steer_players(room, f);
    if (f->number == THROWING_FRAME)
        throw_net(room);
    if (f->number == THROWING_FRAME + NET_FRAMES)
        room->count = FIRST_KNOT;
    Live live;
    Cords cords;
    build_space(&live, room, f);
    tie_knots(&cords, &live, room, f);
    solve(live.space, f);
    close_space(&live, room, f);
    for (int i = 0; i < cords.count; i++)
        cpConstraintFree(cords.joints[i]);
}

const Scene scene = {"chipmunk-net", sizeof(Room), start, step};
