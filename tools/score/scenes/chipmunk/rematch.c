/* The second round begins with a new layout. Its crates are dropped from above and
 * left to come to rest before anyone sees them, which takes some seconds of
 * physics at once: one tall frame, in the same engine code as every frame's step. */
#include "room.h"

enum { SECOND_ROUND = 143, CRATES = 40, SUBSTEPS = 3, SETTLING_SECONDS = 4 };

static const cpFloat substep = 1.0 / 60 / SUBSTEPS;

static void start(void *room) { furnish_room(room, CRATES); }

/* The players go back to their marks, and the crates hang in the air in pairs. */
static void scatter_crates(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    room->count = 0;
    furnish_room(room, 0);
    for (int i = 0; i < CRATES; i++) {
        int column = i / 2, row = i % 2;
        cpVect at = cpv(12 + 2.2 * column + 0.1 * (i % 3), 1 + 1.6 * row);
        room->things[room->count++] = (Thing){.at = at, .angle = 0.05 * (i % 5), .radius = 0.5, .square = 1};
    }
    rbbench_end_zone(f);
}

static void settle_crates(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SETTLING_SECONDS * 60 * SUBSTEPS; i++)
        cpSpaceStep(space, substep);
    rbbench_end_zone(f);
}

static void play_frame(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, substep);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    cpBool new_round = f->number == SECOND_ROUND;
    steer_players(room, f);
    if (new_round)
        scatter_crates(room, f);
    Live live;
    build_space(&live, room, f);
    if (new_round)
        settle_crates(live.space, f);
    play_frame(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-rematch", sizeof(Room), start, step};
