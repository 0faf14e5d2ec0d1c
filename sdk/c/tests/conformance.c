/* The game of docs/reference/conformance.md, as C or C++. Its argument picks the form:
 *
 *     bytes       rbbench_serve, with save and load
 *     slots       rbbench_serve, with slots
 *     tasks       rbbench_serve, with tasks, parts and a fix-up
 *     loop        the engine's loop and snapshots, with a thread for each frame
 *     loop-bytes  the engine's loop, with save and load
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __cplusplus
#include <stdexcept>
#endif

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

typedef struct {
    uint32_t frames, sum;
} State;

enum { MAX_SLOTS = 256, PLAYERS = 0, BALLAST, FAIL, LABEL };
enum { SIMULATE, REPORT };

static State state, slots[MAX_SLOTS];
static size_t ballast;
static char fail[8], label[256];

static const char *create(const rbbench_setup *setup, void **context) {
    puts("the conformance game starts");
    ballast = strtoul(setup->settings[BALLAST].value, NULL, 10);
    snprintf(fail, sizeof fail, "%s", setup->settings[FAIL].value);
    snprintf(label, sizeof label, "%s", setup->settings[LABEL].value);
    state.sum = (uint32_t)(setup->seed ^ setup->seed >> 32) + (uint32_t)(setup->content ? strlen(setup->content) : 0);
    *context = &state;
    return strcmp(fail, "start") ? NULL : "it did not start, as asked";
}

static void simulate(void *context, const rbbench_frame *f) {
    State *s = (State *)context;
    if (f->number == 2 && !strcmp(fail, "step")) {
#ifdef __cplusplus
        throw std::runtime_error("it threw, as asked");
#else
        fputs("it ended, as asked\n", stderr);
        exit(EXIT_FAILURE);
#endif
    }
    rbbench_begin_zone(f, label);
    rbbench_begin_zone(f, "inner");
    for (uint32_t i = 0; i < f->players * f->input_size; i++)
        s->sum = s->sum * 31 + f->inputs[i];
    s->frames++;
    rbbench_end_zone(f);
    rbbench_end_zone(f);
}

static void report(void *context, const rbbench_frame *f) {
    const uint64_t id = (uint64_t)f->number + (UINT64_C(1) << 40);
    const rbbench_effect beep = {"beep", id, 3, {1, 2.5f, -3}, f->number % 8 == 0};
    rbbench_fencepost(f, "sum", ((State *)context)->sum + (UINT64_C(1) << 63));
    rbbench_observe(f, "frame", (double)f->number + 0.5);
    rbbench_observe(f, "flags", f->resimulating + 2 * f->confirmed + 4 * f->verifying);
    if (id % 4 == 0)
        rbbench_start_effect(f, &beep);
    if (id % 4 == 2)
        rbbench_stop_effect(f, "beep", id - 2);
}

static void step(void *context, const rbbench_frame *f) {
    simulate(context, f);
    report(context, f);
}

static const char *load_failure(void) { return strcmp(fail, "load") ? NULL : "it did not load, as asked"; }

static size_t save_padded(const void *from, size_t size, size_t padding, void *dst, size_t capacity) {
    if (capacity >= size + padding) {
        memcpy(dst, from, size);
        memset((char *)dst + size, 0, padding);
    }
    return size + padding;
}

static size_t save(void *s, void *dst, size_t capacity) { return save_padded(s, sizeof(State), ballast, dst, capacity); }

static const char *load(void *s, const void *src, size_t size) {
    if (size != sizeof(State) + ballast)
        return "the snapshot has the wrong size";
    memcpy(s, src, sizeof(State));
    return load_failure();
}

/* The parts are the two numbers, and the second has the ballast. */
static size_t save_number(void *number, void *dst, size_t capacity) {
    return save_padded(number, sizeof(uint32_t), number == &state.sum ? ballast : 0, dst, capacity);
}

/* Only the fix-up makes the sum right again. */
static const char *load_number(void *number, const void *src, size_t size) {
    if (size < sizeof(uint32_t))
        return "the part is too short";
    memcpy(number, src, sizeof(uint32_t));
    state.sum -= number == &state.sum;
    return load_failure();
}

static void fix_up(void *s) { ((State *)s)->sum++; }

static void save_slot(void *s, size_t slot) { slots[slot] = *(State *)s; }

static const char *load_slot(void *s, size_t slot) {
    *(State *)s = slots[slot];
    return load_failure();
}

static const char *consume_slot(void *s, size_t slot) {
    const char *problem = load_slot(s, slot);
    memset(&slots[slot], 0xff, sizeof(State));
    return problem;
}

static uint64_t checksum(void *s) { return (uint64_t)((State *)s)->frames << 32 | ((State *)s)->sum; }

static size_t dump(void *s, void *dst, size_t capacity) {
    return (size_t)snprintf((char *)dst, capacity, "frames = %u\nsum = %u\n", (unsigned)((State *)s)->frames, (unsigned)((State *)s)->sum);
}

static void *simulate_as_job(void *frame) {
    const rbbench_frame *f = (const rbbench_frame *)frame;
    rbbench_begin_task(f, SIMULATE);
    simulate(&state, f);
    rbbench_end_task(f, SIMULATE);
    return NULL;
}

static void advance(const rbbench_frame *f) {
    pthread_t job;
    if (pthread_create(&job, NULL, simulate_as_job, (void *)(uintptr_t)f) || pthread_join(job, NULL))
        abort();
    rbbench_begin_task(f, REPORT);
    report(&state, f);
    rbbench_end_task(f, REPORT);
}

static int loop(const rbbench_game *game) {
    rbbench_session *session = rbbench_connect(game, NULL);
    while (rbbench_next_tick(session))
        for (rbbench_request *request; (request = rbbench_next_request(session)) != NULL;) {
            if (request->kind == RBBENCH_ADVANCE) {
                advance(request->frame);
            } else if (request->kind == RBBENCH_SAVE) {
                save_slot(&state, request->slot);
                request->saved_bytes = sizeof state;
            } else if (load_slot(&state, request->slot)) {
                rbbench_fail(session, load_failure());
            }
        }
    const int connected = session != NULL;
    rbbench_disconnect(session);
    return connected;
}

int main(int argc, char **argv) {
    static const rbbench_param params[] = {
        {"players", NULL, "2", NULL, 1, 4},
        {"ballast", NULL, "0", NULL, 0, 16777216},
        {"fail", NULL, "no", "no, start, step, load", 0, 0},
        {"label", NULL, "outer", NULL, 0, 0},
    };
    static const rbbench_part parts[] = {
        {"frames", save_number, load_number, &state.frames, 0},
        {"sum", save_number, load_number, &state.sum, 0},
    };
    static rbbench_task tasks[2];
    static rbbench_game game;
    const rbbench_version version = RBBENCH_VERSION;
    const char *form = argc > 1 ? argv[1] : "bytes";
    const int has_loop = !strncmp(form, "loop", 4);

    game.version = version, game.name = "conformance", game.description = "checks the protocol";
    game.input_size = 3, game.rate = 50, game.params = params, game.param_count = 4, game.players_param = "players";
    game.create = create, game.dump = dump;
    if (has_loop) {
        tasks[SIMULATE].name = "simulate", tasks[REPORT].name = "report", tasks[REPORT].after = "simulate";
        game.tasks = tasks, game.task_count = 2;
    } else {
        game.step = step;
    }
    if (strstr(form, "bytes"))
        game.save = save, game.load = load;
    if (!strcmp(form, "loop"))
        game.checksum = checksum;
    if (!strcmp(form, "slots"))
        game.save_slot = save_slot, game.load_slot = consume_slot, game.checksum = checksum;
    if (!strcmp(form, "tasks")) { /* declared in the wrong order */
        tasks[0].name = "report", tasks[0].run = report, tasks[0].after = "simulate";
        tasks[1].name = "simulate", tasks[1].run = simulate;
        game.tasks = tasks, game.task_count = 2, game.parts = parts, game.part_count = 2, game.fix_up = fix_up;
    }
    if (has_loop ? loop(&game) : rbbench_serve(&game))
        return 0;
    puts("there is no rbbench");
    return 0;
}
