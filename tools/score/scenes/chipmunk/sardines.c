/* Sardines swim all over a tank until bait is dropped, and then crowd around it.
 * Each keeps pace with those it sees, and sees ever more: a ramp, in queries. */
#include "room.h"

enum { SHOAL_COLUMNS = 24, SHOAL_ROWS = 12, BAIT_FRAME = 105 };

static const cpFloat fish_radius = 0.05, sight = 2.5, cruising_speed = 0.4;
static const cpFloat conformity = 0.05, appetite = 0.2, dash = 2.5, circling_radius = 1.2;

static void start(void *state) {
    Room *room = state;
    furnish_room(room, 0);
    for (int row = 0; row < SHOAL_ROWS; row++)
        for (int column = 0; column < SHOAL_COLUMNS; column++) {
            cpVect at = cpv((column + 0.5) * ROOM_WIDTH / SHOAL_COLUMNS, (row + 0.5) * ROOM_HEIGHT / SHOAL_ROWS);
            cpVect heading = cpvforangle(room->count);
            room->things[room->count++] = (Thing){.at = at, .velocity = cpvmult(heading, cruising_speed), .radius = fish_radius};
        }
}

typedef struct {
    int count;
    cpVect velocities;
} Neighbours;

static void notice(cpShape *shape, cpVect point, cpFloat distance, cpVect gradient, void *data) {
    (void)point, (void)distance, (void)gradient;
    Neighbours *seen = data;
    seen->count++;
    seen->velocities = cpvadd(seen->velocities, cpBodyGetVelocity(cpShapeGetBody(shape)));
}

static void follow_neighbours(Live *live, int64_t count, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int64_t i = PLAYERS; i < count; i++) {
        cpBody *fish = live->bodies[i];
        Neighbours seen = {0}; /* it sees itself too */
        cpSpacePointQuery(live->space, cpBodyGetPosition(fish), sight, CP_SHAPE_FILTER_ALL, notice, &seen);
        cpBodySetVelocity(fish, cpvlerp(cpBodyGetVelocity(fish), cpvmult(seen.velocities, 1.0 / seen.count), conformity));
    }
    rbbench_end_zone(f);
}

static void chase_bait(Room *room) {
    const cpVect bait = {ROOM_WIDTH / 2.0, ROOM_HEIGHT / 2.0};
    for (int64_t i = PLAYERS; i < room->count; i++) {
        Thing *fish = &room->things[i];
        cpVect place = cpvadd(bait, cpvmult(cpvforangle(i), circling_radius * cpfsqrt((cpFloat)i / room->count)));
        fish->velocity = cpvlerp(fish->velocity, cpvmult(cpvsub(place, fish->at), dash), appetite);
    }
}

static void swim(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetGravity(space, cpvzero);
    cpSpaceStep(space, 1.0 / 60);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Room *room = state;
    steer_players(room, f);
    if (f->number >= BAIT_FRAME)
        chase_bait(room);
    Live live;
    build_space(&live, room, f);
    follow_neighbours(&live, room->count, f);
    swim(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-sardines", sizeof(Room), start, step};
