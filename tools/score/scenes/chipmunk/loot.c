/* A boss dies and drops all its gems on the spot where it stood. At first each
 * overlaps most others, until the solver has pushed them apart and the players
 * have drawn them in: a tall rise that soon decays, in the engine's step. */
#include "room.h"

enum { DROPPING_FRAME = 117, GEMS = 130, CRATES = 36, FIRST_GEM = PLAYERS + CRATES, SUBSTEPS = 3 };

static void start(void *room) { furnish_room(room, CRATES); }

static void drop_gems(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    const cpVect boss = {30, 12};
    for (int i = 0; i < GEMS; i++) {
        cpVect outwards = cpvmult(cpvforangle(i * 2.4), cpfsqrt((i + 1.0) / GEMS));
        room->things[room->count++] = (Thing){
            .at = cpvadd(boss, cpvmult(outwards, 0.4)), .velocity = cpvmult(outwards, 6),
            .angle = i, .radius = 0.2, .square = 1, .frames_left = 25 + i % 30,
        };
    }
    rbbench_end_zone(f);
}

/* A gem flies towards a player, who gets it when its time is up. */
static void collect_gems(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int64_t i = room->count - 1; i >= FIRST_GEM; i--) {
        Thing *gem = &room->things[i];
        cpVect to_player = cpvnormalize(cpvsub(room->things[i % PLAYERS].at, gem->at));
        gem->velocity = cpvadd(gem->velocity, cpvmult(to_player, 0.5));
        if (--gem->frames_left == 0)
            *gem = room->things[--room->count];
    }
    rbbench_end_zone(f);
}

static void advance_space(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *room, const rbbench_frame *f) {
    steer_players(room, f);
    collect_gems(room, f);
    if (f->number == DROPPING_FRAME)
        drop_gems(room, f);
    Live live;
    build_space(&live, room, f);
    advance_space(live.space, f);
    close_space(&live, room, f);
}

const Scene scene = {"chipmunk-loot", sizeof(Room), start, step};
