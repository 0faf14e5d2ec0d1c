/* A pinata bursts, and all its sweets appear in the small place where it hung.
 * Each overlaps dozens of others until they have flown apart: a tall spike that
 * decays within a few frames, in contacts. */
#include "room.h"

enum { BURST_FRAME = 135, SWEETS = 220, CRATES = 40, SUBSTEPS = 2 };
enum { FIRST_SWEET = PLAYERS + CRATES, SWEET_FRAMES = 45 };

static const cpVect pinata = {28, 17};

typedef struct {
    Room room;
    int64_t scores[PLAYERS];
} Party;

static void start(void *state) { furnish_room(&((Party *)state)->room, CRATES); }

/* Sweets start in a sunflower's pattern, and the outer ones fly fastest. */
static void spill_sweets(Room *room, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SWEETS; i++) {
        cpVect outward = cpvmult(cpvforangle(i * 2.39996), cpfsqrt((i + 0.5) / SWEETS));
        room->things[room->count++] = (Thing){
            .at = cpvadd(pinata, cpvmult(outward, 0.8)), .velocity = cpvmult(outward, 14),
            .radius = 0.2, .frames_left = SWEET_FRAMES + i % 20,
        };
    }
    rbbench_end_zone(f);
}

/* A sweet goes to the nearer player once its time is up. */
static void hand_out_sweets(Party *party, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    Room *room = &party->room;
    for (int64_t i = room->count - 1; i >= FIRST_SWEET; i--) {
        Thing *sweet = &room->things[i];
        if (--sweet->frames_left > 0)
            continue;
        int nearer = cpvdistsq(sweet->at, room->things[1].at) < cpvdistsq(sweet->at, room->things[0].at);
        party->scores[nearer]++;
        *sweet = room->things[--room->count];
    }
    rbbench_end_zone(f);
}

static void advance_space(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Party *party = state;
    steer_players(&party->room, f);
    hand_out_sweets(party, f);
    if (f->number == BURST_FRAME)
        spill_sweets(&party->room, f);
    Live live;
    build_space(&live, &party->room, f);
    advance_space(live.space, f);
    close_space(&live, &party->room, f);
}

const Scene scene = {"chipmunk-pinata", sizeof(Party), start, step};
