/* A popcorn machine jams, and kernels keep popping into the room and pile up:
 * a ramp, in contacts. */
#include "room.h"

enum { JAMMING_FRAME = 85, KERNELS_A_FRAME = 8, SUBSTEPS = 8 };

static void start(void *room) { furnish_room(room, 24); }

static void pop_kernels(Room *room, int64_t frame) {
    for (int i = 0; i < KERNELS_A_FRAME && room->count < MAX_THINGS; i++) {
        cpVect nozzle = cpv(ROOM_WIDTH / 2.0 + (i - 4) * 1.5 + frame % 3 * 0.5, 9);
        room->things[room->count++] = (Thing){.at = nozzle, .velocity = cpv(i - 3.5, -12), .radius = 0.22};
    }
}

static void advance_physics(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    if (f->number >= JAMMING_FRAME)
        pop_kernels(room, f->number);
    Live live;
    build_space(&live, room, f);
    advance_physics(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-popcorn", sizeof(Room), start, step};
