/* Chipmunk2D as a distribution ships it, rolled back with no save code:
 *
 *     cc -shared -fPIC -O2 -g -I../../include chipmunk.c -lchipmunk -o libpile.so
 *     rbbench run ./libpile.so --snapshot memory
 *
 * Chipmunk has no allocator hooks, so its malloc is replaced. */
#define RBBENCH_REPLACE_MALLOC
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

#include "pile.h"

static const char *create(const rbbench_setup *setup, void **context) {
    *context = pile_new(setup->seed);
    return NULL;
}

static void step(void *pile, const rbbench_frame *f) {
    pile_step(pile, rbbench_read_pad(f, 0).stick_x, rbbench_read_pad(f, 1).stick_x);
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .create = create, .step = step};
    return &game;
}
