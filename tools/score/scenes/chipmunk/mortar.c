/* A mortar tries many arcs before it fires at a player: one tall frame, in queries. */
#include "room.h"

enum { FIRING_FRAME = 150, ANGLES = 40, SPEEDS = 64, ARC_SEGMENTS = 120, SUBSTEPS = 3 };

static const cpVect muzzle = {ROOM_WIDTH - 3, 3};

static void start(void *room) { furnish_room(room, 48); }

/* Returns where a shell would land. */
static cpVect trace_arc(cpSpace *space, cpVect velocity) {
    const cpFloat dt = 1.0 / 30;
    cpVect at = muzzle;
    for (int i = 0; i < ARC_SEGMENTS; i++) {
        velocity = cpvadd(velocity, cpvmult(cpSpaceGetGravity(space), dt));
        cpVect next = cpvadd(at, cpvmult(velocity, dt));
        cpSegmentQueryInfo hit;
        if (cpSpaceSegmentQueryFirst(space, at, next, 0.3, CP_SHAPE_FILTER_ALL, &hit))
            return hit.point;
        at = next;
    }
    return at;
}

static cpVect aim(cpSpace *space, cpVect target, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpVect best = cpvzero;
    cpFloat least_miss = INFINITY;
    for (int angle = 0; angle < ANGLES; angle++) {
        cpVect shots[SPEEDS], landings[SPEEDS];
        for (int i = 0; i < SPEEDS; i++)
            shots[i] = cpvmult(cpvforangle(CP_PI * (0.55 + 0.01 * angle)), 10 + 0.25 * i);
        rbbench_begin_zone(f, "trace_arc"); /* a zone for each arc would cost as much as the arc */
        for (int i = 0; i < SPEEDS; i++)
            landings[i] = trace_arc(space, shots[i]);
        rbbench_end_zone(f);
        for (int i = 0; i < SPEEDS; i++) {
            cpFloat miss = cpvdist(landings[i], target);
            if (miss < least_miss) {
                least_miss = miss;
                best = shots[i];
            }
        }
    }
    rbbench_end_zone(f);
    return best;
}

static void move_bodies(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetIterations(space, 12);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Room *room = state;
    steer_players(room, f);
    Live live;
    build_space(&live, room, f);
    move_bodies(live.space, f);
    cpBool firing = f->number == FIRING_FRAME;
    cpVect shot = firing ? aim(live.space, room->things[0].at, f) : cpvzero;
    close_space(&live, room, f);
    if (firing)
        room->things[room->count++] = (Thing){.at = muzzle, .velocity = shot, .radius = 0.3};
}

const Scene scene = {"chipmunk-mortar", sizeof(Room), start, step};
