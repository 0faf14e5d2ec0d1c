/* A reactor vents for a few frames at fixed times. Its rays pass through all in
 * their way and heat it, and what is hot enough pops into the air: a burst that
 * has a period, in segment queries. */
#include "room.h"

enum { CRATES = 52, FIRST_VENT = 71, VENT_PERIOD = 53, VENT_FRAMES = 4, RAYS = 3500, SUBSTEPS = 3 };

static const cpVect core = {ROOM_WIDTH - 2, 3};
static const cpFloat fan_angle = 0.15, popping_heat = 450, pop_speed = 3;

typedef struct {
    Room room;
    cpFloat heat[MAX_THINGS];
} Plant;

static void start(void *state) { furnish_room(&((Plant *)state)->room, CRATES); }

static void absorb(cpShape *shape, cpVect point, cpVect normal, cpFloat along, void *unused) {
    (void)point, (void)normal, (void)unused;
    cpFloat *heat = cpBodyGetUserData(cpShapeGetBody(shape));
    if (heat)
        *heat += 1 - along;
}

static void irradiate(Plant *plant, Live *live, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int64_t i = 0; i < plant->room.count; i++)
        cpBodySetUserData(live->bodies[i], &plant->heat[i]);
    for (int ray = 0; ray < RAYS; ray++) {
        cpVect reach = cpvmult(cpvforangle(CP_PI + fan_angle * ray / RAYS), ROOM_WIDTH);
        cpSpaceSegmentQuery(live->space, core, cpvadd(core, reach), 0, CP_SHAPE_FILTER_ALL, absorb, NULL);
    }
    rbbench_end_zone(f);
}

static void pop_hot_things(Plant *plant) {
    for (int64_t i = 0; i < plant->room.count; i++)
        if (plant->heat[i] > popping_heat) {
            plant->room.things[i].velocity.y += pop_speed;
            plant->heat[i] = 0;
        }
}

static void move_things(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Plant *plant = state;
    steer_players(&plant->room, f);
    pop_hot_things(plant);
    Live live;
    build_space(&live, &plant->room, f);
    if (f->number >= FIRST_VENT && (f->number - FIRST_VENT) % VENT_PERIOD < VENT_FRAMES)
        irradiate(plant, &live, f);
    move_things(live.space, f);
    close_space(&live, &plant->room, f);
}

const Scene scene = {"chipmunk-reactor", sizeof(Plant), start, step};
