/* A game with its own rollback loop, and a recorder in it. docs/guides/c-program.md builds it.
 *
 *     build/herd                                              # eleven minutes of a match, with no rbbench
 *     rbbench run --inputs clips/slow-36000-* -- build/herd   # what made it stutter
 */
#include <stdio.h>

#include "line.h"

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"
#define RBBENCH_RECORDER_IMPLEMENTATION
#include "rbbench_recorder.h"

enum { MATCH_FRAMES = 11 * 60 * 60, SLOTS = WINDOW + 2, LOCAL = 0, REMOTE = 1 };

/* One player's end of a match. Its rings are indexed by frame. */
typedef struct {
    World world, saved[SLOTS]; /* the state before the frame */
    Input inputs[SLOTS][PLAYERS];
    int known;    /* the frames before this have the other player's true input */
    Input latest; /* which is the prediction for the rest */
} Session;

/* Takes the inputs that have arrived, and returns the first frame that must be simulated. */
static int correct(Session *s, Line *line, int frame) {
    int from = frame;
    for (; line_receive(line, frame, &s->latest); s->known++) {
        Input *used = &s->inputs[s->known % SLOTS][REMOTE];
        if (s->known < from && memcmp(used, &s->latest, sizeof *used) != 0)
            from = s->known;
        *used = s->latest;
    }
    return from;
}

static void tick(Session *s, rbbench_recorder *recorder, int from, int newest) {
    rbbench_recorder_begin_tick(recorder);
    if (from < newest)
        s->world = s->saved[from % SLOTS];
    for (int frame = from; frame <= newest; frame++) {
        Input *inputs = s->inputs[frame % SLOTS];
        if (frame >= s->known)
            inputs[REMOTE] = s->latest;
        world_step(&s->world, inputs);
        s->saved[(frame + 1) % SLOTS] = s->world;
        rbbench_recorder_pass(recorder, frame, inputs, PLAYERS * sizeof *inputs);
    }
    if (rbbench_recorder_confirm(recorder, s->known))
        rbbench_recorder_snapshot(recorder, &s->saved[s->known % SLOTS], sizeof(World));
    rbbench_recorder_end_tick(recorder);
}

/* It runs as fast as it can, where a real game would wait for the display. */
static void play(void) {
    const rbbench_recorder_options options = {.players = PLAYERS, .input_size = sizeof(Input), .folder = "clips", .build = "herd 1.0"};
    const char *problem;
    rbbench_recorder *recorder = rbbench_recorder_open(&options, &problem);

    static Session s;
    Hand local = {.random = 1};
    Line line = {.remote.random = 2};
    world_start(&s.world, 7);
    s.saved[0] = s.world;
    for (int frame = 0; frame < MATCH_FRAMES; frame++) {
        s.inputs[frame % SLOTS][LOCAL] = hand_move(&local);
        line_send(&line, frame);
        tick(&s, recorder, correct(&s, &line, frame), frame);
    }
    printf("The match ends with %d strays. Any clips are in %s.\n", (int)s.world.strays, options.folder);
    if (problem || (problem = rbbench_recorder_close(recorder)) != NULL)
        fprintf(stderr, "%s\n", problem);
}

/* ---- What rbbench needs to replay a clip, or to make up a match ---- */

static const char *create(const rbbench_setup *setup, void **context) {
    static World world;
    world_start(&world, setup->seed);
    *context = &world;
    return NULL;
}

static void step(void *world, const rbbench_frame *f) {
    Input inputs[PLAYERS];
    memcpy(inputs, f->inputs, sizeof inputs);
    world_step(world, inputs);
}

static size_t save(void *world, void *dst, size_t capacity) {
    if (capacity >= sizeof(World))
        memcpy(dst, world, sizeof(World));
    return sizeof(World);
}

static const char *load(void *world, const void *src, size_t size) {
    if (size != sizeof(World))
        return "the snapshot has the wrong size";
    memcpy(world, src, size);
    return NULL;
}

static const rbbench_control controls[] = {
    {"x", RBBENCH_RANGE, offsetof(Input, x), RBBENCH_F32, .max = WIDTH},
    {"y", RBBENCH_RANGE, offsetof(Input, y), RBBENCH_F32, .max = HEIGHT},
    {"whistle", RBBENCH_BUTTON, offsetof(Input, buttons), .bit = 0},
    {"run", RBBENCH_BUTTON, offsetof(Input, buttons), .bit = 1},
};

int main(void) {
    static const rbbench_game game = {
        .version = RBBENCH_VERSION, .name = "herd", .input_size = sizeof(Input), .controls = controls, .control_count = 4,
        .create = create, .step = step, .save = save, .load = load,
    };
    if (!rbbench_serve(&game))
        play();
    return 0;
}
