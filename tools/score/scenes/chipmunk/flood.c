/* A pipe bursts and the room fills. Each cell of water lifts what it touches,
 * and there are ever more of them: a ramp, in queries. */
#include "room.h"

enum { BURSTING_FRAME = 95, CELLS_A_METRE = 5, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, 44); }

static void lift_bodies(cpSpace *space, int rows, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const cpFloat side = 1.0 / CELLS_A_METRE, density = 1.6, drag = 2;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < ROOM_WIDTH * CELLS_A_METRE; column++) {
            cpVect cell = cpv((column + 0.5) * side, (row + 0.5) * side);
            cpShape *shape = cpSpacePointQueryNearest(space, cell, 0, CP_SHAPE_FILTER_ALL, NULL);
            if (!shape)
                continue;
            cpBody *body = cpShapeGetBody(shape);
            cpVect push = cpvadd(cpSpaceGetGravity(space), cpvmult(cpBodyGetVelocityAtWorldPoint(body, cell), drag));
            cpBodyApplyImpulseAtWorldPoint(body, cpvmult(push, -density * side * side / 60), cell);
        }
    rbbench_end_zone(f);
}

static void step_space(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    Live live;
    build_space(&live, room, f);
    if (f->number >= BURSTING_FRAME) /* the water rises by a row in each frame, up to the roof */
        lift_bodies(live.space, (int)cpfmin(f->number - BURSTING_FRAME + 1, ROOM_HEIGHT * CELLS_A_METRE), f);
    step_space(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-flood", sizeof(Room), start, step};
