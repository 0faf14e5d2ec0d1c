/* rbbench.h: the contract between rbbench and a game in a shared library.
 *
 * Define rbbench_entry to return a table with step, save and load, build a
 * library, and run "rbbench run ./libgame.so". There is nothing to link with.
 * This is C99 and C++11, for 64-bit systems.
 *
 * Rules
 * - Leave unused fields 0 or NULL. Params, tasks and parts need names.
 * - Text is UTF-8 and ends in NUL. A list is text with commas: "input, move".
 * - What rbbench passes is only lent for the call, and bytes are not aligned.
 * - Tasks and parts run on any of rbbench's threads, several at once. All
 *   other callbacks run one at a time, on the thread that loaded the library.
 * - No exception or longjmp may leave a callback.
 * - Structs only ever grow at the end, and an old library keeps working. One
 *   built with a newer header works too, unless it fills in a field that this
 *   rbbench does not know, which is an error.
 */
#ifndef RBBENCH_H
#define RBBENCH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef _MSC_VER
#include <intrin.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define RBBENCH_ABI 1

/* ---- What rbbench passes to the game ---- */

typedef struct rbbench_setting {
    const char *name, *value;
} rbbench_setting;

/* All that may differ between two instances of a game. */
typedef struct rbbench_setup {
    uint32_t size; /* of this struct, as rbbench knows it */
    uint32_t players;
    uint64_t seed;
    const char *content;             /* the path given to --content, or NULL */
    const rbbench_setting *settings; /* a checked value for each param, in order */
    size_t setting_count;
} rbbench_setup;

struct rbbench_event;
struct rbbench_log;

/* One pass: one simulation of one frame. Any thread or fiber may use it, several
 * at once, until the step or task that got it returns. Gameplay state must not
 * depend on resimulating, confirmed or verifying. */
typedef struct rbbench_frame {
    uint32_t size; /* of this struct, as rbbench knows it */
    uint32_t players;
    int64_t number;        /* counted from 0 */
    const uint8_t *inputs; /* input_size bytes for each player; NULL on confirm */
    uint32_t input_size;
    uint8_t resimulating; /* simulated before: cosmetic work may be skipped */
    uint8_t confirmed;    /* its inputs are final, so it will not be rolled back */
    uint8_t verifying;    /* fenceposts are being compared; 0 in timed runs */
    uint8_t reserved;

    /* The rest is for the functions below. An older rbbench ends at report. */
    void *host;
    void (*report)(const struct rbbench_event *);
    struct rbbench_log *log;
    uint64_t log_limit; /* the capacity of the largest block */
    void *(*allocate)(size_t count, size_t size);
    uint64_t (*read_clock)(void);
    uint32_t (*thread_id)(void);
} rbbench_frame;

/* ---- What the game offers ---- */

/* Writes state to dst and returns its size, at most 1 GiB. If that is more than
 * capacity, which starts at 0, it writes nothing past capacity, and is called
 * again with enough room. It returns RBBENCH_FAILED to end the run. */
typedef size_t (*rbbench_save_fn)(void *context, void *dst, size_t capacity);
#define RBBENCH_FAILED ((size_t)-1)

/* Restores what was saved. Like every callback that returns text, it returns
 * NULL for success, or else a message that outlives the call. */
typedef const char *(*rbbench_load_fn)(void *context, const void *src, size_t size);

/* What users change with --set name=value: one of choices, or else a whole
 * number if min is below max, or else free text. */
typedef struct rbbench_param {
    const char *name, *description, *default_value;
    const char *choices; /* a list */
    int64_t min, max;
} rbbench_param;

enum {
    RBBENCH_EVERY_PASS = 0,  /* only these tasks may change gameplay state */
    RBBENCH_RENDER_ONLY = 1, /* on the new frame of each tick */
    RBBENCH_ON_CONFIRM = 2   /* once a frame, when its inputs become final */
};

/* A node of a frame's graph. Tasks that are not ordered may run at once. */
typedef struct rbbench_task {
    const char *name;
    void (*run)(void *context, const rbbench_frame *frame);
    const char *after;     /* a list of tasks that must finish first */
    const char *exclusive; /* a list of resources; their tasks run as declared */
    int32_t priority;      /* of the ready tasks, the highest starts first */
    uint32_t when;
    /* In place of run: split the indexes below count() into chunks (0 is 8),
     * and run each from lo up to but not including hi. */
    size_t (*count)(void *context);
    void (*run_range)(void *context, const rbbench_frame *frame, size_t lo, size_t hi);
    size_t chunks;
    void *context; /* if set, passed in place of the game's */
} rbbench_task;

/* A piece of the state. Parts are saved and loaded in parallel. */
typedef struct rbbench_part {
    const char *name;
    rbbench_save_fn save;
    rbbench_load_fn load;
    void *context;     /* if set, passed in place of the game's */
    uint64_t cosmetic; /* 1: restored, but left out of the checksum */
} rbbench_part;

typedef struct rbbench_version {
    uint32_t abi, game_size, param_size, task_size, part_size, reserved;
} rbbench_version;

#define RBBENCH_VERSION \
    {RBBENCH_ABI, sizeof(rbbench_game), sizeof(rbbench_param), sizeof(rbbench_task), sizeof(rbbench_part), 0}

typedef struct rbbench_game {
    rbbench_version version; /* required: RBBENCH_VERSION */
    const char *name;        /* NULL: from the file's name */
    const char *description;
    uint32_t players;    /* 0 is 2 */
    uint32_t input_size; /* bytes a player a frame; 0 is the built-in pad's 8 */
    const rbbench_param *params;
    size_t param_count;

    /* Starts a game and sets the context that the other callbacks get. It may
     * also fill in the fields below, which are read after it returns. A game
     * lasts until its process ends. */
    const char *(*create)(const rbbench_setup *setup, void **context);

    /* Required, unless tasks, parts or slots take their place. */
    void (*step)(void *context, const rbbench_frame *frame);
    rbbench_save_fn save;
    rbbench_load_fn load;

    const rbbench_task *tasks; /* run in place of step */
    size_t task_count;
    const rbbench_part *parts; /* used in place of save and load */
    size_t part_count;

    /* Runs after every restore, to rebuild what was not saved. */
    void (*fix_up)(void *context);
    /* In place of save, load and parts, for a game that keeps its own copies,
     * numbered from 0. A load may consume its slot. Slots need checksum. */
    void (*save_slot)(void *context, size_t slot);
    const char *(*load_slot)(void *context, size_t slot);
    /* Hashes the live gameplay state, in place of a hash of the saved bytes. */
    uint64_t (*checksum)(void *context);
    /* Writes the gameplay state as "name = value" lines, to explain a desync.
     * Its size counts no NUL, but the second call has room for snprintf's. */
    rbbench_save_fn dump;

    /* These three are read before create, like the first fields. */
    double rate; /* ticks a second, and so the default of --rate and the budget; 0 is 60 */
    /* Names the param that sets the number of players: a whole number from 1 to
     * 64, whose default takes the place of players. */
    const char *players_param;
    /* 1: it never rolls back in play, as a server does not, so it is timed at depth
     * 0 by default. Determinism is still checked under rollback. */
    uint64_t no_rollback;
} rbbench_game;

/* The one symbol that a game defines. The table must outlive the call. */
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const rbbench_game *rbbench_entry(void);

/* ---- What the game may call in step or a task ---- */

/* The built-in input layout, which seeded inputs and recordings use. */
typedef struct rbbench_pad {
    uint16_t buttons;
    int8_t stick_x, stick_y, c_stick_x, c_stick_y; /* right and up are positive */
    uint8_t trigger, spare;
} rbbench_pad;

enum {
    RBBENCH_LEFT = 0x1, RBBENCH_RIGHT = 0x2, RBBENCH_DOWN = 0x4, RBBENCH_UP = 0x8,
    RBBENCH_Z = 0x10, RBBENCH_R = 0x20, RBBENCH_L = 0x40, RBBENCH_START = 0x1000,
    RBBENCH_A = 0x100, RBBENCH_B = 0x200, RBBENCH_X = 0x400, RBBENCH_Y = 0x800
};

/* Reads a player's input as the built-in pad. Missing bytes read as zero. */
static inline rbbench_pad rbbench_read_pad(const rbbench_frame *f, uint32_t player) {
    rbbench_pad pad = {0, 0, 0, 0, 0, 0, 0};
    if (f->inputs && player < f->players)
        memcpy(&pad, f->inputs + player * f->input_size, f->input_size < sizeof pad ? f->input_size : sizeof pad);
    return pad;
}

/* Something that a rollback cannot take back, such as a sound. Ask for it on
 * every pass of the frame that causes it; rbbench reconciles the timelines.
 * Starting a key again in a later frame stops the effect that has it. */
typedef struct rbbench_effect {
    const char *name; /* name and id are its key */
    uint64_t id;
    int32_t frames; /* how long it lasts; 0 is until it is stopped */
    float at[3];
    uint64_t confirmed_only; /* 1: held back until its frame is confirmed */
} rbbench_effect;

enum {
    RBBENCH_BEGIN_ZONE = 1, RBBENCH_END_ZONE, RBBENCH_FENCEPOST, RBBENCH_START_EFFECT, RBBENCH_STOP_EFFECT,
    RBBENCH_OBSERVE
};

/* From here to rbbench_report is how the functions below reach rbbench: a game
 * has no need of it. They append records, with copies of the names, to a log that
 * rbbench reads when the step or task returns. */

/* A block of the log. Its records follow it. */
typedef struct rbbench_log {
    uint64_t capacity, claimed; /* bytes; claims go on past the capacity */
    uint64_t end;               /* of the records, once the block is full */
    uint64_t next;              /* a block's address, RBBENCH_NO_BLOCK, or 0 until one is needed */
} rbbench_log;

enum { RBBENCH_NO_BLOCK = 1, RBBENCH_LOG_GROWTH = 4 };

/* It is followed by the effect to start, if any, and then by the name. */
typedef struct rbbench_record {
    uint32_t size, kind;      /* size counts what follows, and is a multiple of 8 */
    uint32_t thread, zone;    /* zone is rbbench's */
    uint64_t value;           /* as in an event, or a zone's reading of the clock */
    uint64_t stack, previous; /* an address on the caller's stack; previous is rbbench's */
} rbbench_record;

/* Returns the value before. */
static inline uint64_t rbbench_atomic_add(uint64_t *to, uint64_t amount) {
#ifdef _MSC_VER
    return (uint64_t)_InterlockedExchangeAdd64((volatile long long *)to, (long long)amount);
#else
    return __atomic_fetch_add(to, amount, __ATOMIC_ACQ_REL);
#endif
}

/* Returns room for a record, or NULL if the log can grow no more. Of the claims
 * that miss a block, the first adds the next block, and the others wait for it. */
static inline rbbench_record *rbbench_claim(const rbbench_frame *f, size_t size) {
    rbbench_log *block = f->log;
    for (;;) {
        uint64_t at = rbbench_atomic_add(&block->claimed, size), next = 0;
        if (at + size <= block->capacity)
            return (rbbench_record *)(void *)((char *)(block + 1) + at);
        if (at <= block->capacity) {
            uint64_t capacity = block->capacity * RBBENCH_LOG_GROWTH;
            rbbench_log *larger = NULL;
            if (capacity <= f->log_limit)
                larger = (rbbench_log *)f->allocate(1, sizeof *larger + capacity);
            if (larger)
                larger->capacity = capacity;
            block->end = at;
            rbbench_atomic_add(&block->next, larger ? (uintptr_t)larger : (uintptr_t)RBBENCH_NO_BLOCK);
        }
        while (!next)
            next = rbbench_atomic_add(&block->next, 0);
        if (next == RBBENCH_NO_BLOCK)
            return NULL;
        block = (rbbench_log *)(uintptr_t)next;
    }
}

static inline void rbbench_append(const rbbench_frame *f, uint32_t kind, const char *name, uint64_t value,
                                  const rbbench_effect *effect) {
    /* The clock is read first at a zone's end and last at its start, to leave this work out. */
    uint64_t noted = kind == RBBENCH_END_ZONE ? f->read_clock() : value;
    const char *text = effect ? effect->name : name;
    size_t effect_size = effect ? sizeof *effect : 0, text_size = text ? strlen(text) + 1 : 0;
    size_t size = (sizeof(rbbench_record) + effect_size + text_size + 7) / 8 * 8;
    rbbench_record *record = rbbench_claim(f, size);
    if (!record)
        return; /* rbbench ends the run, and says why */
    record->size = (uint32_t)size;
    record->kind = kind;
    if (effect)
        memcpy(record + 1, effect, effect_size);
    if (text)
        memcpy((char *)(record + 1) + effect_size, text, text_size);
    if (kind == RBBENCH_BEGIN_ZONE || kind == RBBENCH_END_ZONE) {
        record->thread = f->thread_id();
        record->stack = (uintptr_t)&record;
    }
    record->value = kind == RBBENCH_BEGIN_ZONE ? f->read_clock() : noted;
}

/* What an older rbbench takes in place of a record. It allows only the thread
 * and stack that got the frame. */
typedef struct rbbench_event {
    uint32_t size, kind;
    void *host;
    const char *name;
    uint64_t value;               /* a fencepost's sum, the id to stop, or a double's bits */
    const rbbench_effect *effect; /* to start; value is its size */
} rbbench_event;

static inline void rbbench_report(const rbbench_frame *f, uint32_t kind, const char *name, uint64_t value,
                                  const rbbench_effect *effect) {
    if (f->size >= offsetof(rbbench_frame, thread_id) + sizeof f->thread_id && f->log) {
        rbbench_append(f, kind, name, value, effect);
    } else {
        rbbench_event event = {sizeof event, kind, f->host, name, value, effect};
        f->report(&event);
    }
}

/* Times what lies between them. Zones nest on each thread's or fiber's stack, and
 * end with the step or task at the latest. A fiber may yield inside one, which
 * counts towards it, and may resume on another thread. */
static inline void rbbench_begin_zone(const rbbench_frame *f, const char *name) {
    rbbench_report(f, RBBENCH_BEGIN_ZONE, name, 0, NULL);
}
static inline void rbbench_end_zone(const rbbench_frame *f) {
    rbbench_report(f, RBBENCH_END_ZONE, NULL, 0, NULL);
}

/* Notes a checksum at a named place. A desync is reported at the first that differs. */
static inline void rbbench_fencepost(const rbbench_frame *f, const char *name, uint64_t sum) {
    if (f->verifying)
        rbbench_report(f, RBBENCH_FENCEPOST, name, sum, NULL);
}

/* Reports a number. The result has each name's count, total, mean, least and
 * greatest value: a hit rate is the mean of 0s and 1s. */
static inline void rbbench_observe(const rbbench_frame *f, const char *name, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    rbbench_report(f, RBBENCH_OBSERVE, name, bits, NULL);
}

static inline void rbbench_start_effect(const rbbench_frame *f, const rbbench_effect *effect) {
    rbbench_report(f, RBBENCH_START_EFFECT, NULL, sizeof *effect, effect);
}
static inline void rbbench_stop_effect(const rbbench_frame *f, const char *name, uint64_t id) {
    rbbench_report(f, RBBENCH_STOP_EFFECT, name, id, NULL);
}

#ifdef __cplusplus
}

/* A zone that ends with its scope: rbbench_zone zone(frame, "collision"); */
class rbbench_zone {
public:
    rbbench_zone(const rbbench_frame *f, const char *name) : frame(f) { rbbench_begin_zone(f, name); }
    ~rbbench_zone() { rbbench_end_zone(frame); }
    rbbench_zone(const rbbench_zone &) = delete;
    rbbench_zone &operator=(const rbbench_zone &) = delete;

private:
    const rbbench_frame *frame;
};
#endif

#endif
