/* A game with no save, full of what makes memory differ between processes. It is correct
 * until --set fault says otherwise, and -DTASKS makes it one of tasks. */
#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

#include <unistd.h>
#ifdef __linux__
#include <pthread.h>
#define THIS_THREAD ((uintptr_t)pthread_self())
#else
#define THIS_THREAD 0
#endif

enum { FAULT_FRAME = 20, SLOTS = 64, TABLE = 256, LARGE = 4 << 20 };

typedef struct Padded {
    char flag;
    double wide;
    int narrow;
} Padded;

typedef struct Slot {
    unsigned char *bytes;
    size_t size;
    uint64_t random;
} Slot;

static struct {
    uint64_t sum;
    char fault[16];
    const char *mood;
    uint64_t (*rule)(uint64_t);
    void (*release)(void *);
    FILE *errors, *log;
    const int *table, *late_table;
    const int **holder;
    Padded padded[5];
    int *counter, **nested, *moving;
    void *large;
    uintptr_t main_thread;
    char *past_header, *volatile stale;
    const long *sizes, *within_sizes;
} world;

static Slot slots[SLOTS];
static uint32_t counting[1 << 16]; /* its pairs spell the upper half of many an address */
static RBBENCH_UNSAVED uint64_t passes;
static RBBENCH_UNSAVED int *scratch;
__thread uint64_t thread_sum;

static int is(const char *fault) { return strcmp(world.fault, fault) == 0; }
static uint64_t twice(uint64_t n) { return n * 2 + 1; }
static uint64_t thrice(uint64_t n) { return n * 3 + 1; }

static const int *new_table(void) {
    int *table = malloc(TABLE * sizeof *table);
    for (int i = 0; i < TABLE; i++)
        table[i] = i * i;
    return table;
}

static void require(int holds) {
    if (!holds)
        abort();
}

/* Checks a slot's bytes, and then frees, resizes or replaces them. */
static void churn(Slot *s, uint64_t input) {
    for (size_t i = 0; i < s->size; i++)
        require(s->bytes[i] == (unsigned char)(s->size + i));
    const uint64_t r = (s->random = s->random * 6364136223846793005u + input + 1) >> 20;
    const size_t size = 1 + (r >> 8) % ((size_t)8 << r % 11), alignment = (size_t)1 << (r >> 32) % 13;
    size_t kept = 0;
    if (r >> 4 & 1) {
        kept = s->size < size ? s->size : size;
        s->bytes = rbbench_realloc(s->bytes, size);
        for (size_t i = 0; i < kept; i++)
            require(s->bytes[i] == (unsigned char)(s->size + i));
    } else {
        rbbench_free(s->bytes);
        s->bytes = rbbench_aligned_alloc(alignment, size);
        require((uintptr_t)s->bytes % alignment == 0);
        for (size_t i = 0; i < size; i++)
            require(s->bytes[i] == 0);
    }
    require((uintptr_t)s->bytes % 16 == 0);
    for (size_t i = 0; i < size; i++)
        s->bytes[i] = (unsigned char)(size + i);
    s->size = size;
}

/* These two leave addresses on the stack, and copy them as padding. */
__attribute__((noinline)) static void litter(const rbbench_frame *f) {
    const void *volatile addresses[32];
    for (int i = 0; i < 32; i++)
        addresses[i] = i % 4 == 0 ? (const void *)f : i % 4 == 1 ? (const void *)&world : i % 4 == 2 ? (const void *)&f : f->inputs;
    (void)addresses;
}

__attribute__((noinline)) static void copy_padded(Padded *to, int value) {
    volatile Padded local;
    local.flag = 1, local.wide = value, local.narrow = value;
    for (size_t i = 0; i < sizeof local; i++)
        ((char *)to)[i] = ((volatile char *)&local)[i];
}

/* The pages of zeros in its array hide what lies below from a quick look at the stack. */
__attribute__((noinline)) static void copy_far_down(const rbbench_frame *f) {
    volatile char text[64 << 10];
    text[0] = 1;
    copy_padded(&world.padded[4], text[0]);
    litter(f);
    text[0] = 0;
}

__attribute__((noinline)) static void spike(void) {
    for (volatile int i = 0; i < 20000000; i++)
        continue;
}

static void misbehave(int **context) {
    if (is("variable"))
        ++*world.counter;
    if (is("header"))
        ++*world.past_header;
    if (is("nested"))
        ++**world.nested;
    if (is("context") || is("arena"))
        ++**context;
    if (is("freed"))
        free(world.counter), world.counter = NULL;
    if (is("process"))
        world.sum += (uint64_t)getpid();
    if (is("rule"))
        world.rule = passes % 2 ? twice : thrice;
    if (is("late"))
        world.holder[1] = new_table();
    if (is("full"))
        rbbench_malloc((size_t)2 << 30);
    if (is("twice"))
        rbbench_free(world.holder), rbbench_free(world.holder);
    if (is("spike"))
        spike();
}

static void step(void *context, const rbbench_frame *f) {
    const uint64_t input = rbbench_read_pad(f, 0).buttons;
    *scratch = (int)passes++;
    copy_padded(&world.padded[f->number % 2], (int)input);
    litter(f);
    copy_padded(&world.padded[2 + f->number % 2], (int)input);
    if (f->number >= FAULT_FRAME)
        copy_far_down(f);
    if (!world.late_table)
        world.late_table = new_table();
    world.holder[0] = world.table + f->number % 7;
    if (f->number == 3)
        world.large = rbbench_malloc(is("large") ? LARGE : 1);
    if (f->number == 5)
        rbbench_free(world.large), world.large = NULL;
    if (f->number > FAULT_FRAME && is("late"))
        world.sum += (uint64_t)world.holder[1][1];
    world.mood = input & 1 ? "glad" : "sad";
    world.sum = world.rule(world.sum) + input + (uint64_t)(*world.holder[0] + world.late_table[input % TABLE] + *world.mood);
    world.release(NULL);
    fprintf(world.log, "%d\n", (int)f->number);
#ifndef TASKS
    world.stale = malloc(800), world.stale[100] = (char)f->number, world.release(world.stale);
    require(world.main_thread == THIS_THREAD);
    world.sum += thread_sum += input;
    for (int i = 0; i < SLOTS; i++)
        churn(&slots[i], input);
#endif
    if (f->number >= FAULT_FRAME - 1 && is("moved")) { /* as a std::vector grows; a rollback then frees a block twice */
        int *larger = calloc((size_t)f->number, 64);
        free(world.moving), world.moving = larger;
    }
    if (f->number == FAULT_FRAME)
        misbehave(context);
}

#ifdef TASKS
static size_t half_the_slots(void *context) { return (void)context, SLOTS / 2; }

/* The slots pass from chunk to chunk, so each frees what others allocated. */
static void churn_low(void *context, const rbbench_frame *f, size_t lo, size_t hi) {
    for ((void)context; lo < hi; lo++)
        churn(&slots[(lo + (size_t)f->number) % SLOTS], rbbench_read_pad(f, 1).buttons);
}

static void churn_high(void *context, const rbbench_frame *f, size_t lo, size_t hi) {
    churn_low(context, f, lo + SLOTS / 2, hi + SLOTS / 2);
}

static void draw(void *context, const rbbench_frame *f) {
    static RBBENCH_UNSAVED void *picture;
    (void)context;
    picture = rbbench_realloc(picture, (size_t)f->number + 1);
}

static const rbbench_task tasks[] = {
    {.name = "step", .run = step},
    {.name = "low", .count = half_the_slots, .run_range = churn_low, .chunks = 5},
    {.name = "high", .count = half_the_slots, .run_range = churn_high},
    {.name = "draw", .run = draw, .when = RBBENCH_RENDER_ONLY},
};
#endif

static const char *create(const rbbench_setup *setup, void **context) {
    snprintf(world.fault, sizeof world.fault, "%s", setup->settings[0].value);
    world.rule = twice, world.release = free, world.errors = stderr, world.log = tmpfile();
    world.main_thread = THIS_THREAD, world.past_header = (char *)calloc(1, 100) + 40;
    /* A constant table has what looks like malloc's record of a block, and that would take in scratch. */
    long *sizes = calloc(SLOTS + 1, sizeof *sizes);
    scratch = malloc(SLOTS * sizeof *sizes);
    sizes[1] = (long)((uintptr_t)scratch + (SLOTS + 2) * sizeof *sizes - (uintptr_t)&sizes[2]);
    world.sizes = sizes, world.within_sizes = &sizes[2];
    world.table = new_table(), world.counter = calloc(1, sizeof(int));
    world.nested = malloc(sizeof(int *)), *world.nested = calloc(1, sizeof(int));
    int **box = is("context") ? malloc(sizeof *box) : rbbench_malloc(sizeof *box);
    *box = calloc(1, sizeof(int)), *context = box;
    world.holder = rbbench_calloc(2, sizeof *world.holder), world.holder[0] = world.table;
    for (uint32_t i = 0; i < sizeof counting / sizeof *counting; i++)
        ((volatile uint32_t *)counting)[i] = i;
    for (int i = 0; i < SLOTS; i++)
        slots[i].random = setup->seed + (uint64_t)i;
    return NULL;
}

#ifdef OWN_SAVE
static size_t save(void *context, void *dst, size_t capacity) {
    (void)context;
    if (capacity >= 2 * sizeof(uint64_t))
        memcpy(dst, (uint64_t[]){world.sum, thread_sum}, 2 * sizeof(uint64_t));
    return 2 * sizeof(uint64_t);
}

static const char *load(void *context, const void *src, size_t size) {
    (void)context, (void)size;
    memcpy(&world.sum, src, sizeof(uint64_t));
    memcpy(&thread_sum, (const char *)src + sizeof(uint64_t), sizeof(uint64_t));
    return NULL;
}
#endif

const rbbench_game *rbbench_entry(void) {
    static const rbbench_param fault = {.name = "fault", .default_value = "none"};
    static const rbbench_game game = {
        .version = RBBENCH_VERSION, .params = &fault, .param_count = 1, .create = create, .step = step,
#ifdef TASKS
        .tasks = tasks, .task_count = sizeof tasks / sizeof *tasks,
#endif
#ifdef OWN_SAVE
        .save = save, .load = load,
#endif
    };
    return &game;
}
