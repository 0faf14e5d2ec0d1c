/* An earthquake shakes the room and dies away. The harder it shakes, the
 * shorter the steps that keep crates out of each other: a rise that decays. */
#include "room.h"

enum { QUAKE_FRAME = 112, CALM_SUBSTEPS = 2, EXTRA_SUBSTEPS = 120, HALF_LIFE = 12 };

typedef struct {
    Room room;
    cpFloat tremor; /* 1 at its worst */
} Quake;

static void start(void *state) {
    Quake *quake = state;
    furnish_room(&quake->room, 56);
}

static void shake_world(cpSpace *space, cpFloat tremor, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    int substeps = CALM_SUBSTEPS + (int)(tremor * EXTRA_SUBSTEPS);
    for (int i = 0; i < substeps; i++) {
        cpFloat phase = (f->number + (cpFloat)i / substeps) * 0.9;
        cpSpaceSetGravity(space, cpv(60 * tremor * cpfsin(phase), -10 + 8 * tremor * cpfcos(phase * 1.7)));
        cpSpaceStep(space, 1.0 / 60 / substeps);
    }
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Quake *quake = state;
    steer_players(&quake->room, f);
    quake->tremor = f->number == QUAKE_FRAME ? 1 : quake->tremor * cpfpow(0.5, 1.0 / HALF_LIFE);
    Live live;
    build_space(&live, &quake->room, f);
    shake_world(live.space, quake->tremor, f);
    close_space(&live, &quake->room, f);
}

const Scene scene = {"chipmunk-quake", sizeof(Quake), start, step};
