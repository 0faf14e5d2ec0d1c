/* Cargo floats in a ship's hold, where nothing touches. Then the engines light,
 * and it all slides aft into one heap: a ramp that lasts, with no new bodies. */
#include "room.h"

enum { IGNITION_FRAME = 90, COLUMNS = 16, ROWS = 10, SUBSTEPS = 4, ITERATIONS = 25 };

static const cpFloat full_thrust = 60;

typedef struct {
    Room room;
    cpFloat thrust; /* how hard the ship accelerates */
} Hold;

/* Crates and barrels hang in a loose grid above the players, and turn slowly. */
static void start(void *state) {
    Room *room = &((Hold *)state)->room;
    furnish_room(room, 0);
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        int column = i % COLUMNS, row = i / COLUMNS;
        room->things[room->count++] = (Thing){
            .at = {2 + column * 2.2 + row % 2, 9 + row * 2.1 + column % 3 * 0.2},
            .spin = (i % 5 - 2) * 0.2, .radius = 0.6, .square = i % 4 != 0,
        };
    }
}

/* The engines take a third of a second to reach full thrust. */
static void open_throttle(Hold *hold) { hold->thrust = cpfmin(hold->thrust + full_thrust / 20, full_thrust); }

/* Magnetic boots keep the players on the deck. */
static void pull_boots(Live *live, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int p = 0; p < PLAYERS; p++) {
        cpBody *player = live->bodies[p];
        cpBodyApplyImpulseAtWorldPoint(player, cpv(0, -cpBodyGetMass(player) / 4), cpBodyGetPosition(player));
    }
    rbbench_end_zone(f);
}

/* Inside the ship, its thrust feels like gravity towards the stern. A deep heap
 * sags unless the solver has short steps and many iterations. */
static void move_cargo(cpSpace *space, cpFloat thrust, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    cpSpaceSetGravity(space, cpv(-thrust, 0));
    cpSpaceSetIterations(space, ITERATIONS);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Hold *hold = state;
    steer_players(&hold->room, f);
    if (f->number >= IGNITION_FRAME)
        open_throttle(hold);
    Live live;
    build_space(&live, &hold->room, f);
    pull_boots(&live, f);
    move_cargo(live.space, hold->thrust, f);
    close_space(&live, &hold->room, f);
}

const Scene scene = {"chipmunk-cargo", sizeof(Hold), start, step};
