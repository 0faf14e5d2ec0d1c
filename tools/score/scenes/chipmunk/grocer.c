/* A grocer puts out a heap of oranges. So that it appears at rest, the game first
 * pours it in a space of its own and lets it settle: one tall frame, in the solver. */
#include "room.h"

enum { CRATES = 44, RESTOCK_FRAME = 134, ORANGES = 36, ORANGES_IN_A_ROW = 6, SETTLING_STEPS = 600, SUBSTEPS = 4 };

static const cpFloat orange_radius = 0.35, stall_x = 52, settling_step = 1.0 / 120;

static void start(void *room) { furnish_room(room, CRATES); }

static void settle_heap(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetIterations(space, 20);
    for (int i = 0; i < SETTLING_STEPS; i++)
        cpSpaceStep(space, settling_step);
    rbbench_end_zone(f);
}

static void restock(Room *room, const rbbench_frame *f) {
    Room heap = {0};
    for (int i = 0; i < ORANGES; i++) {
        int row = i / ORANGES_IN_A_ROW, column = i % ORANGES_IN_A_ROW;
        cpVect cell = cpv(column + 0.4 * (row % 2), row + 1);
        cpVect at = cpvadd(cpv(stall_x, 0), cpvmult(cell, 2.1 * orange_radius));
        heap.things[heap.count++] = (Thing){.at = at, .radius = orange_radius};
    }
    Live live;
    build_space(&live, &heap, f);
    cpSpaceSetDamping(live.space, 0.1);
    settle_heap(live.space, f);
    close_space(&live, &heap, f);
    for (int i = 0; i < ORANGES; i++)
        room->things[room->count++] = heap.things[i];
}

static void advance_shop(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    if (f->number == RESTOCK_FRAME)
        restock(room, f);
    Live live;
    build_space(&live, room, f);
    advance_shop(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-grocer", sizeof(Room), start, step};
