/* A frost spell coats everything in ice. The game traces the coat's outline, and
 * the longer that is, the sooner it thaws: one tall frame, in marching squares. */
#include "room.h"

#include <chipmunk/cpMarch.h>

enum { CRATES = 48, SPELL_FRAME = 143, SAMPLES_A_METRE = 10, FROST_HEIGHT = 8, SUBSTEPS = 2 };

static const cpFloat coat_thickness = 0.3, sample_reach = 2;
static const cpFloat ice_supply = 9000; /* in metres of outline, times frames */
static const cpFloat frozen_damping = 0.01;

typedef struct {
    Room room;
    int64_t thaw_frame;
} Game;

static void start(void *state) { furnish_room(&((Game *)state)->room, CRATES); }

static cpFloat clearance(cpVect point, void *space) {
    cpPointQueryInfo nearest;
    return cpSpacePointQueryNearest(space, point, sample_reach, CP_SHAPE_FILTER_ALL, &nearest) ? nearest.distance : sample_reach;
}

static void add_length(cpVect from, cpVect to, void *length) { *(cpFloat *)length += cpvdist(from, to); }

static cpFloat measure_ice(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpFloat length = 0;
    cpMarchSoft(cpBBNew(0, 0, ROOM_WIDTH, FROST_HEIGHT), ROOM_WIDTH * SAMPLES_A_METRE, FROST_HEIGHT * SAMPLES_A_METRE,
                coat_thickness, add_length, &length, clearance, space);
    rbbench_end_zone(f);
    return length;
}

static void slide_things(cpSpace *space, cpBool frozen, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetDamping(space, frozen ? frozen_damping : 1);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Game *game = state;
    steer_players(&game->room, f);
    Live live;
    build_space(&live, &game->room, f);
    if (f->number == SPELL_FRAME)
        game->thaw_frame = f->number + (int64_t)(ice_supply / cpfmax(measure_ice(live.space, f), 1));
    slide_things(live.space, f->number < game->thaw_frame, f);
    close_space(&live, &game->room, f);
}

const Scene scene = {"chipmunk-frost", sizeof(Game), start, step};
