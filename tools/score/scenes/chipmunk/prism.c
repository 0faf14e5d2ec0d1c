/* A player picks up a prism, whose beams bounce around the room and push what
 * they strike for the rest of the match: a rise that lasts, in queries. */
#include "room.h"

enum { PICKUP_FRAME = 128, BEAMS = 360, BOUNCES = 10, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, 40); }

static void shine_beams(cpSpace *space, cpVect prism, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int beam = 0; beam < BEAMS; beam++) {
        cpVect from = prism, heading = cpvforangle(2 * CP_PI * beam / BEAMS + f->number * 0.01);
        cpFloat power = 0.002;
        for (int bounce = 0; bounce < BOUNCES; bounce++) {
            cpSegmentQueryInfo hit;
            if (!cpSpaceSegmentQueryFirst(space, from, cpvadd(from, cpvmult(heading, 2 * ROOM_WIDTH)), 0, CP_SHAPE_FILTER_ALL, &hit))
                break;
            cpBodyApplyImpulseAtWorldPoint(cpShapeGetBody(hit.shape), cpvmult(heading, power), hit.point);
            heading = cpvsub(heading, cpvmult(hit.normal, 2 * cpvdot(heading, hit.normal)));
            from = cpvadd(hit.point, cpvmult(hit.normal, 0.01));
            power *= 0.8;
        }
    }
    rbbench_end_zone(f);
}

static void integrate(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Room *room = state;
    steer_players(room, f);
    Live live;
    build_space(&live, room, f);
    if (f->number >= PICKUP_FRAME)
        shine_beams(live.space, cpvadd(room->things[0].at, cpv(0, 2.5)), f);
    integrate(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-prism", sizeof(Room), start, step};
