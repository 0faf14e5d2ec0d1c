/* A round ends, and the next one gets a new layout of crates. They are dropped
 * from above and left to come to rest before the players see them: one tall
 * frame, in the same engine code as every frame's step. */
#include "room.h"

enum { ROUND_FRAMES = 145, CRATES = 48, SETTLING_STEPS = 300 };

typedef struct {
    Room room;
    uint64_t dice; /* the state of the random numbers */
} Match;

static void start(void *state) { furnish_room(&((Match *)state)->room, CRATES); }

/* Returns a number from 0 up to 1. */
static cpFloat roll(Match *match) {
    match->dice = match->dice * 6364136223846793005u + 1442695040888963407u;
    return (cpFloat)(match->dice >> 40) / (1 << 24);
}

/* Sends the players back to their corner, and hangs the crates askew in the air. */
static void lay_out_round(Match *match, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    Room *room = &match->room;
    room->count = 0;
    furnish_room(room, CRATES);
    for (int i = 0; i < CRATES; i++) {
        int column = i / 2, row = i % 2;
        Thing *crate = &room->things[PLAYERS + i];
        crate->at = cpv(12 + column * 1.9 + 0.4 * roll(match), 1 + row * 2);
        crate->angle = roll(match) * CP_PI / 2;
    }
    rbbench_end_zone(f);
}

/* Plays five seconds of physics at once, so that the round starts with nothing moving. */
static void settle_crates(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SETTLING_STEPS; i++)
        cpSpaceStep(space, 1.0 / 60);
    rbbench_end_zone(f);
}

static void play_frame(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceStep(space, 1.0 / 60);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Match *match = state;
    int new_round = f->number > 0 && f->number % ROUND_FRAMES == 0;
    steer_players(&match->room, f);
    if (new_round)
        lay_out_round(match, f);
    Live live;
    build_space(&live, &match->room, f);
    if (new_round)
        settle_crates(live.space, f);
    play_frame(live.space, f);
    close_space(&live, &match->room, f);
}

const Scene scene = {"chipmunk-rematch", sizeof(Match), start, step};
