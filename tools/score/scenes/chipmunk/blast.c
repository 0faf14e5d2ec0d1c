/* A bomb fills the room with shrapnel, which burns out piece by piece: a rise that decays. */
#include "room.h"

enum { BOMB_FRAME = 110, PIECES = 700, PIECES_IN_A_ROW = 35, SUBSTEPS = 6 };

static void start(void *room) { furnish_room(room, 24); }

static void explode(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const cpVect bomb = {45, 3};
    for (int i = 0; i < PIECES; i++) {
        int column = i % PIECES_IN_A_ROW, row = i / PIECES_IN_A_ROW;
        cpVect at = cpv(bomb.x + (column - PIECES_IN_A_ROW / 2.0) * 0.29, 0.2 + row * 0.29);
        room->things[room->count++] = (Thing){
            .at = at, .velocity = cpvmult(cpvsub(at, bomb), 3), .spin = i % 7 - 3,
            .radius = 0.15, .square = i % 3 == 0, .frames_left = 10 + i * 37 % 70,
        };
    }
    rbbench_end_zone(f);
}

static void burn_out(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int64_t i = room->count - 1; i >= 0; i--)
        if (room->things[i].frames_left > 0 && --room->things[i].frames_left == 0)
            room->things[i] = room->things[--room->count];
    rbbench_end_zone(f);
}

/* Shrapnel is small and fast, and Chipmunk has no swept tests, so steps are short. */
static void run_substeps(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetDamping(space, 0.7);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    burn_out(room, f);
    if (f->number == BOMB_FRAME)
        explode(room, f);
    Live live;
    build_space(&live, room, f);
    run_substeps(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-blast", sizeof(Room), start, step};
