/* The roof falls in and lays bare a cave, whose outline goes into the static
 * tree of every step's space from then on: a rise that lasts, outside the solver. */
#include "room.h"

enum { OPENING_FRAME = 125, LEDGES = 6, SEGMENTS_IN_A_LEDGE = 150, SUBSTEPS = 2 };

typedef struct {
    Room room;
    cpVect ledges[LEDGES][SEGMENTS_IN_A_LEDGE + 1];
    cpFloat headroom[PLAYERS];
} Cave;

static void start(void *state) {
    Cave *cave = state;
    furnish_room(&cave->room, 36);
    for (int ledge = 0; ledge < LEDGES; ledge++)
        for (int i = 0; i <= SEGMENTS_IN_A_LEDGE; i++) {
            cpFloat x = 5 + i / 3.0;
            cave->ledges[ledge][i] = cpv(x, 8 + 3.5 * ledge + cpfsin(x * 0.4 + ledge) + 0.2 * cpfsin(x * 3.1));
        }
}

static void add_ledges(cpSpace *space, const Cave *cave, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int ledge = 0; ledge < LEDGES; ledge++)
        for (int i = 0; i < SEGMENTS_IN_A_LEDGE; i++) {
            const cpVect *ends = &cave->ledges[ledge][i];
            cpShape *rock = cpSegmentShapeNew(cpSpaceGetStaticBody(space), ends[0], ends[1], 0.1);
            cpShapeSetFriction(rock, 0.9);
            cpSpaceAddShape(space, rock);
        }
    rbbench_end_zone(f);
}

static void advance(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

/* The camera zooms by the room above each player. */
static void measure_headroom(cpSpace *space, Cave *cave, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int p = 0; p < PLAYERS; p++) {
        cpVect head = cpvadd(cave->room.things[p].at, cpv(0, 1.5));
        cpSegmentQueryInfo hit;
        cpSpaceSegmentQueryFirst(space, head, cpvadd(head, cpv(0, ROOM_HEIGHT)), 0, CP_SHAPE_FILTER_ALL, &hit);
        cave->headroom[p] = hit.alpha * ROOM_HEIGHT;
    }
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Cave *cave = state;
    steer_players(&cave->room, f);
    Live live;
    build_space(&live, &cave->room, f);
    if (f->number >= OPENING_FRAME)
        add_ledges(live.space, cave, f);
    advance(live.space, f);
    measure_headroom(live.space, cave, f);
    close_space(&live, &cave->room, f);
}

const Scene scene = {"chipmunk-cave", sizeof(Cave), start, step};
