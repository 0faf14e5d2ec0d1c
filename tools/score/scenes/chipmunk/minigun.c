/* A turret on the roof empties its drum of buckshot over the floor. Pellets
 * ricochet, and push what they hit: a burst, in segment queries. */
#include "room.h"

enum { FIRING_FRAME = 121, DRUM_FRAMES = 16, PELLETS_A_FRAME = 900, RICOCHETS = 4, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, 48); }

static void fire_pellets(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const cpFloat range = 70, spread = 1.6, aim = -CP_PI / 2 + 0.3 * cpfsin(0.4 * f->number);
    for (int pellet = 0; pellet < PELLETS_A_FRAME; pellet++) {
        cpVect from = cpv(ROOM_WIDTH / 2.0, ROOM_HEIGHT - 2);
        cpVect heading = cpvforangle(aim + spread * ((cpFloat)pellet / PELLETS_A_FRAME - 0.5));
        for (int bounce = 0; bounce <= RICOCHETS; bounce++) {
            cpSegmentQueryInfo hit;
            if (!cpSpaceSegmentQueryFirst(space, from, cpvadd(from, cpvmult(heading, range)), 0, CP_SHAPE_FILTER_ALL, &hit))
                break;
            cpBodyApplyImpulseAtWorldPoint(cpShapeGetBody(hit.shape), cpvmult(heading, 0.005), hit.point);
            heading = cpvsub(heading, cpvmult(hit.normal, 2 * cpvdot(heading, hit.normal)));
            from = cpvadd(hit.point, cpvmult(hit.normal, 0.01));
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

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    Live live;
    build_space(&live, room, f);
    if (f->number >= FIRING_FRAME && f->number < FIRING_FRAME + DRUM_FRAMES)
        fire_pellets(live.space, f);
    integrate(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-minigun", sizeof(Room), start, step};
