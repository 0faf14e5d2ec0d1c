/* A crane delivers a crate at fixed times. It tries the crate in every spot, and
 * takes the lowest free one near a player: a period, in overlap tests. */
#include "room.h"

enum { FIRST_DELIVERY = 64, DELIVERY_PERIOD = 47, SPOTS_A_METRE = 10, REACH = 10, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, 40); }

static cpVect find_free_spot(cpSpace *space, cpVect player, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpBody *body = cpBodyNewKinematic();
    cpShape *crate = cpBoxShapeNew(body, 1, 1, 0);
    cpVect best = cpv(ROOM_WIDTH / 2.0, REACH);
    cpFloat least_cost = INFINITY;
    for (int row = 0; row < REACH * SPOTS_A_METRE; row++)
        for (int column = 0; column < ROOM_WIDTH * SPOTS_A_METRE; column++) {
            cpVect spot = cpvmult(cpv(column, row), 1.0 / SPOTS_A_METRE);
            cpBodySetPosition(body, spot);
            if (cpSpaceShapeQuery(space, crate, NULL, NULL))
                continue;
            cpFloat cost = 10 * spot.y + cpvdist(spot, player);
            if (cost < least_cost) {
                least_cost = cost;
                best = spot;
            }
        }
    cpShapeFree(crate);
    cpBodyFree(body);
    rbbench_end_zone(f);
    return best;
}

static void run_physics(cpSpace *space, const rbbench_frame *f) {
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
    run_physics(live.space, f);
    cpBool due = f->number >= FIRST_DELIVERY && (f->number - FIRST_DELIVERY) % DELIVERY_PERIOD == 0 && room->count < MAX_THINGS;
    cpVect spot = due ? find_free_spot(live.space, room->things[0].at, f) : cpvzero;
    close_space(&live, room, f);
    if (due)
        room->things[room->count++] = (Thing){.at = spot, .radius = 0.5, .square = 1};
}

const Scene scene = {"chipmunk-crane", sizeof(Room), start, step};
