/* With -DENGINE, a library with state of its own. Otherwise, a game with no save that links with it. */
#ifdef ENGINE

#include <stdlib.h>

static unsigned *total;

unsigned engine_add(unsigned input) {
    if (!total)
        total = calloc(1, sizeof *total);
    return *total += input + 1;
}

#else

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

unsigned engine_add(unsigned input);
unsigned score;

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    score = engine_add(rbbench_read_pad(f, 0).buttons);
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_game game = {.version = RBBENCH_VERSION, .step = step};
    return &game;
}

#endif
