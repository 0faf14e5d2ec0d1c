/* A game with a callback for every ability. Its table has only step, save and
 * load until the statements in EDIT change it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "rbbench.h"

static struct {
    rbbench_game game;
    uint64_t newer; /* where a later header would add a field */
} table;
#define game table.game

static uint64_t total, sparks, cells[64], slots[64];
static char notes[4096];
static pthread_t home;

#define NOTE(...) snprintf(notes + strlen(notes), sizeof notes - strlen(notes), __VA_ARGS__)

static void serial(void) {
    if (!pthread_equal(home, pthread_self()))
        NOTE("strayed ");
}

static size_t dump(void *context, void *dst, size_t capacity) { return snprintf(dst, capacity, "%s", notes); }

static const char *create(const rbbench_setup *s, void **context) {
    serial();
    NOTE("seed %llu players %u content %s", (unsigned long long)s->seed, s->players, s->content ? s->content : "none");
    for (size_t i = 0; i < s->setting_count; i++)
        NOTE(" %s=%s", s->settings[i].name, s->settings[i].value);
    *context = &sparks;
    return NULL;
}

static void step(void *context, const rbbench_frame *f) {
    serial();
    total = total * 31 + rbbench_read_pad(f, 1).stick_x + f->number;
}

static size_t save(void *context, void *dst, size_t capacity) {
    if (capacity >= sizeof total)
        memcpy(dst, context ? context : &total, sizeof total);
    return sizeof total;
}

static const char *load(void *context, const void *src, size_t size) {
    if (size != sizeof total)
        return "wrong size";
    memcpy(context ? context : &total, src, size);
    return NULL;
}

static size_t serial_save(void *context, void *dst, size_t capacity) { return serial(), save(context, dst, capacity); }
static const char *serial_load(void *context, const void *src, size_t size) { return serial(), load(context, src, size); }
static void save_slot(void *context, size_t slot) { serial(), slots[slot] = total; }
static const char *load_slot(void *context, size_t slot) { return serial(), total = slots[slot], NULL; }
static uint64_t checksum(void *context) { return serial(), total ^ 1ull << 63; }
static void fix_up(void *context) { NOTE("fixed "); }

static void use_frame(void *context, const rbbench_frame *f) {
    char name[16];
    rbbench_pad pad = rbbench_read_pad(f, 1);
    rbbench_end_zone(f); /* none is open */
    rbbench_begin_zone(f, "left open");
    for (int i = 0; i < 2; i++) {
        snprintf(name, sizeof name, "zone %d", i);
        rbbench_begin_zone(f, name);
        rbbench_end_zone(f);
    }
    rbbench_fencepost(f, "flags", f->number * 100 + f->resimulating * 10 + f->confirmed);
    rbbench_start_effect(f, &(rbbench_effect){"hit", 1ull << 40 | pad.buttons, 30, {pad.stick_x, pad.c_stick_y, pad.trigger}, 1});
    rbbench_stop_effect(f, "hum", 9);
    rbbench_observe(f, "depth", -0.1);
}

/* A frame as the last release gave it, which takes events by calls. */
static rbbench_frame older(const rbbench_frame *f) {
    rbbench_frame copy;
    memset(&copy, 0xff, sizeof copy);
    memcpy(&copy, f, offsetof(rbbench_frame, log));
    copy.size = offsetof(rbbench_frame, log);
    return copy;
}

static void use_older_frame(void *context, const rbbench_frame *f) {
    rbbench_frame copy = older(f);
    use_frame(context, &copy);
}

static void nest_deeply(void *context, const rbbench_frame *newer) {
    const rbbench_frame copy = older(newer), *f = &copy;
    for (int i = 0; i < 100; i++)
        rbbench_begin_zone(f, "deep");
    for (int i = 0; i < 100; i++)
        rbbench_end_zone(f);
}

static size_t count(void *context) { return 64; }

static void fill(void *context, const rbbench_frame *f, size_t lo, size_t hi) {
    for (size_t i = lo; i < hi; i++) {
        rbbench_begin_zone(f, "cell");
        cells[i] = total * i + rbbench_read_pad(f, 0).stick_x;
        rbbench_end_zone(f);
    }
}

static void sum(void *context, const rbbench_frame *f) {
    for (size_t i = 0; i < 64; i++)
        total += cells[i] ^ i;
}

static void sparkle(void *context, const rbbench_frame *f) { *(uint64_t *)context += 1; }

static void confirm(void *context, const rbbench_frame *f) {
    if (f->number < 3)
        NOTE("confirmed %d%s ", (int)f->number, f->inputs ? " with inputs" : "");
}

static rbbench_task tasks[] = {
    {.name = "fill", .count = count, .run_range = fill, .chunks = 4, .priority = -2},
    {.name = "sum", .run = sum, .after = "fill", .exclusive = "total"},
    {.name = "sparkle", .run = sparkle, .after = " fill, sum,", .when = RBBENCH_RENDER_ONLY, .context = &sparks},
    {.name = "confirm", .run = confirm, .when = RBBENCH_ON_CONFIRM},
};

static rbbench_part parts[] = {{"total", save, load}, {"sparks", save, load, &sparks, 1}};

static rbbench_param params[] = {{"size", "how many", "3", NULL, 1, 9}, {"mode", NULL, "calm", "calm, wild"}};

static rbbench_control controls[] = {
    {"jump", RBBENCH_BUTTON, 0, .bit = 3, .menu = 1},
    {"weapon", RBBENCH_CHOICE, 0, .bit = 4, .bits = 2, .min = 1, .choices = "fist, bow"},
    {"run", RBBENCH_AXIS, 2, RBBENCH_I16, .min = -100, .max = 100},
    {"aim", RBBENCH_RANGE, 4, RBBENCH_F32, .max = 0.5},
};

/* It steers the stick that step reads, by all that a turn has. */
static void bot(void *context, const rbbench_turn *t) {
    serial();
    t->input[2] += total + t->frame + t->player * 10 + (t->random >> 56) + t->input_size + t->size + (context == &sparks);
}

#define CONTROLS game.controls = controls, game.control_count = 4
#define TASKS game.tasks = tasks, game.task_count = 4
#define PARTS game.parts = parts, game.part_count = 2
#define PARAMS game.params = params, game.param_count = 2
#define SLOTS game.save_slot = save_slot, game.load_slot = load_slot, game.checksum = checksum

static const char *refuse(const rbbench_setup *s, void **context) { return "no such level"; }
static const char *add_tasks(const rbbench_setup *s, void **context) { return TASKS, NULL; }
static size_t fail(void *context, void *dst, size_t capacity) { return RBBENCH_FAILED; }
static size_t huge(void *context, void *dst, size_t capacity) { return (size_t)1 << 40; }
static size_t greedy(void *context, void *dst, size_t capacity) { return capacity + 1; }

const rbbench_game *rbbench_entry(void) {
    home = pthread_self();
    game = (rbbench_game){RBBENCH_VERSION, .step = step, .save = serial_save, .load = serial_load, .dump = dump};
    EDIT;
    return &game;
}
