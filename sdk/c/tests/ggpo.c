/* A GGPO game, as a library or a program, whose params pick how it behaves. It refuses to
 * save under any frame number but its own. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

enum { DESYNC_FRAME = 62, CHECKSUM = 0, DESYNC };

typedef struct {
    int frame, x;
    int noise; /* differs from pass to pass, when the checksum leaves it out */
} State;

static State state;
static int passes;
static char checksum_kind[16];
static bool desyncs;

static bool is(const char *kind) { return strcmp(checksum_kind, kind) == 0; }

/* With KEEP_BUFFERS, a buffer holds only a pointer, so a copy of its bytes is no snapshot. */
static bool save_game_state(unsigned char **buffer, int *len, int *checksum, int frame) {
    if (frame != state.frame) {
        fprintf(stderr, "frame %d was saved as %d\n", state.frame, frame);
        return false;
    }
    State *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = state;
#ifdef KEEP_BUFFERS
    State **handle = malloc(sizeof(State *));
    if (!handle)
        abort();
    *handle = copy;
    *buffer = (unsigned char *)handle, *len = sizeof(State *);
#else
    *buffer = (unsigned char *)copy, *len = sizeof *copy;
#endif
    if (is("set")) /* which is 0 at first, and now and then later */
        *checksum = frame % 8 ? state.x * 1000 + frame : 0;
    if (is("zero"))
        *checksum = 0;
    if (is("constant"))
        *checksum = 1;
    return true;
}

static State *state_in(void *buffer) {
#ifdef KEEP_BUFFERS
    return *(State **)buffer;
#else
    return buffer;
#endif
}

static bool load_game_state(unsigned char *buffer, int len) {
#ifndef KEEP_BUFFERS
    if (len != (int)sizeof state)
        return false;
#endif
    state = *state_in(buffer);
    return len > 0;
}

static void free_buffer(void *buffer) {
    State *copy = state_in(buffer);
    if (copy != buffer)
        free(buffer);
    free(copy);
}

static const char *create(const rbbench_setup *setup, void **context) {
    (void)context;
    snprintf(checksum_kind, sizeof checksum_kind, "%s", setup->settings[CHECKSUM].value);
    desyncs = strcmp(setup->settings[DESYNC].value, "yes") == 0;
    state.noise = is("set") ? (int)getpid() : 0;
    return NULL;
}

static void step(void *context, const rbbench_frame *f) {
    (void)context;
    passes++;
    state.frame++;
    state.x = (state.x + 128 + rbbench_read_pad(f, 0).stick_x + (desyncs && f->number == DESYNC_FRAME ? passes : 0)) % 100003;
    state.noise += is("set") || is("constant") ? passes : 0;
}

const rbbench_game *rbbench_entry(void) {
    static const rbbench_param params[] = {
        {.name = "checksum", .default_value = "set", .choices = "set, unset, zero, constant"},
        {.name = "desync", .default_value = "no", .choices = "no, yes"},
    };
    const rbbench_game game = {.version = RBBENCH_VERSION, .params = params, .param_count = 2, .create = create, .step = step};
    rbbench_ggpo callbacks = {save_game_state, load_game_state, free_buffer, 0};
#ifdef KEEP_BUFFERS
    callbacks.keep_buffers = 1;
#endif
    return rbbench_from_ggpo(&game, &callbacks);
}

int main(void) { return !rbbench_serve(rbbench_entry()); }
