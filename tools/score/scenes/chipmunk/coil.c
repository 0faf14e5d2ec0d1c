/* A Tesla coil discharges whenever it is full. Each spark wanders towards the
 * nearest thing, and jolts it: a period, in nearest-point queries. */
#include "room.h"

enum { FIRST_DISCHARGE = 72, CHARGING_FRAMES = 37, SPARKS = 160, HOPS = 90, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, 40); }

static void throw_sparks(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const cpFloat pull_range = 20, hop_length = 0.25;
    for (int spark = 0; spark < SPARKS; spark++) {
        cpVect tip = cpv(ROOM_WIDTH / 2.0, ROOM_HEIGHT / 2.0), heading = cpvforangle(2 * CP_PI * spark / SPARKS);
        for (int hop = 0; hop < HOPS; hop++) {
            cpPointQueryInfo nearest;
            cpShape *shape = cpSpacePointQueryNearest(space, tip, pull_range, CP_SHAPE_FILTER_ALL, &nearest);
            if (shape && nearest.distance < hop_length) {
                cpBodyApplyImpulseAtWorldPoint(cpShapeGetBody(shape), cpvmult(heading, 0.2), nearest.point);
                break;
            }
            if (shape)
                heading = cpvnormalize(cpvsub(heading, cpvmult(nearest.gradient, 0.05)));
            tip = cpvadd(tip, cpvmult(heading, hop_length));
        }
    }
    rbbench_end_zone(f);
}

static void move_bodies(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    Live live;
    build_space(&live, room, f);
    if (f->number >= FIRST_DISCHARGE && (f->number - FIRST_DISCHARGE) % CHARGING_FRAMES == 0)
        throw_sparks(live.space, f);
    move_bodies(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-coil", sizeof(Room), start, step};
