/* A vat of toffee tips over the crates and strings each to all in its reach.
 * The strands snap one by one as they set: a rise that decays, in springs. */
#include "room.h"

enum { CRATES = 60, SPILL_FRAME = 97, MAX_STRANDS = 2048, SHORTEST_LIFE = 12, LIFE_SPREAD = 83, SUBSTEPS = 4 };

static const cpFloat splash_reach = 36, stiffness = 3, stickiness = 0.2, shrinkage = 0.95;

typedef struct {
    int32_t from, to;
    int64_t snap_frame;
    cpFloat length;
} Strand;

typedef struct {
    Room room;
    int64_t strand_count;
    Strand strands[MAX_STRANDS];
} Game;

static void start(void *state) { furnish_room(&((Game *)state)->room, CRATES); }

static void spill(Game *game) {
    const Room *room = &game->room;
    for (int a = PLAYERS; a < room->count; a++)
        for (int b = a + 1; b < room->count && game->strand_count < MAX_STRANDS; b++) {
            cpFloat gap = cpvdist(room->things[a].at, room->things[b].at);
            if (gap < splash_reach)
                game->strands[game->strand_count++] = (Strand){a, b, SPILL_FRAME + SHORTEST_LIFE + (a * b + b) % LIFE_SPREAD, gap * shrinkage};
        }
}

static void snap_strands(Game *game, int64_t frame) {
    int64_t kept = 0;
    for (int64_t i = 0; i < game->strand_count; i++)
        if (game->strands[i].snap_frame > frame)
            game->strands[kept++] = game->strands[i];
    game->strand_count = kept;
}

static void tie_strands(const Game *game, Live *live, cpConstraint **springs, const rbbench_frame *f) {
    rbbench_begin_zone(f, __func__);
    for (int64_t i = 0; i < game->strand_count; i++) {
        const Strand *s = &game->strands[i];
        springs[i] = cpDampedSpringNew(live->bodies[s->from], live->bodies[s->to], cpvzero, cpvzero, s->length, stiffness, stickiness);
        cpSpaceAddConstraint(live->space, springs[i]);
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
    Game *game = state;
    steer_players(&game->room, f);
    if (f->number == SPILL_FRAME)
        spill(game);
    snap_strands(game, f->number);
    Live live;
    cpConstraint *springs[MAX_STRANDS];
    build_space(&live, &game->room, f);
    tie_strands(game, &live, springs, f);
    advance_space(live.space, f);
    close_space(&live, &game->room, f);
    for (int64_t i = 0; i < game->strand_count; i++)
        cpConstraintFree(springs[i]);
}

const Scene scene = {"chipmunk-toffee", sizeof(Game), start, step};
