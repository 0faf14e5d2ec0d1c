/* Ivy sprouts from the ceiling, and each strand grows a link at a time. A link
 * hangs on a pivot and is kept straight by a spring: a ramp, in joints. */
#include "room.h"

enum { CRATES = 16, SPROUT_FRAME = 88, STRANDS = 24, MAX_LINKS = 960, LINKS_A_FRAME = 12, SUBSTEPS = 12 };
enum { FIRST_LINK = PLAYERS + CRATES };

static const cpFloat link_length = 0.5, link_radius = 0.2, strand_gap = 2.4, stiffness = 2, damping = 0.1, breeze = 0.3;

static void start(void *room) { furnish_room(room, CRATES); }

static cpVect root_of(int64_t strand) { return cpv(strand_gap * (strand + 1), ROOM_HEIGHT); }

/* The strands take turns, so a link hangs from the one STRANDS before it. */
static void grow_links(Room *room) {
    for (int i = 0; i < LINKS_A_FRAME && room->count < FIRST_LINK + MAX_LINKS; i++) {
        int64_t link = room->count - FIRST_LINK;
        cpVect above = link < STRANDS ? root_of(link) : room->things[room->count - STRANDS].at;
        cpVect at = cpvsub(above, cpv(0, link_length));
        room->things[room->count++] = (Thing){.at = at, .velocity = {breeze, 0}, .radius = link_radius};
    }
}

static int tie_links(Live *live, int64_t links, cpConstraint **joints, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    int count = 0;
    for (int64_t i = 0; i < links; i++) {
        cpBody *link = live->bodies[FIRST_LINK + i];
        cpBody *above = i < STRANDS ? cpSpaceGetStaticBody(live->space) : live->bodies[FIRST_LINK + i - STRANDS];
        cpVect hook = i < STRANDS ? root_of(i) : cpvzero;
        joints[count++] = cpSpaceAddConstraint(live->space, cpPivotJointNew2(above, link, hook, cpv(0, link_length)));
        joints[count++] = cpSpaceAddConstraint(live->space, cpDampedRotarySpringNew(above, link, 0, stiffness, damping));
    }
    rbbench_end_zone(f);
    return count;
}

static void sway(cpSpace *space, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int i = 0; i < SUBSTEPS; i++)
        cpSpaceStep(space, 1.0 / 60 / SUBSTEPS);
    rbbench_end_zone(f);
}

static void step(void *state, const rbbench_frame *f) {
    Room *room = state;
    steer_players(room, f);
    if (f->number >= SPROUT_FRAME)
        grow_links(room);
    Live live;
    cpConstraint *joints[2 * MAX_LINKS];
    build_space(&live, room, f);
    int count = tie_links(&live, room->count - FIRST_LINK, joints, f);
    sway(live.space, f);
    close_space(&live, room, f);
    for (int i = 0; i < count; i++)
        cpConstraintFree(joints[i]);
}

const Scene scene = {"chipmunk-ivy", sizeof(Room), start, step};
