/* rbbench.h: the contract between rbbench and a game in C or C++.
 *
 * Define rbbench_entry to return a table with step, save and load, build a
 * library, and run "rbbench run ./libgame.so". There is nothing to link with.
 * This is C99 and C++11, for 64-bit systems.
 *
 * The contract comes first, and is all that a library needs. After it are "A game
 * that is its own program", "A GGPO game" and "A game with no save". Stop reading at
 * "The implementation". rbbench_recorder.h writes clips from a shipped game.
 *
 * Rules
 * - Leave unused fields 0 or NULL. Params, controls, tasks and parts need names.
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
    int64_t number;        /* counted from 0, or as the recording of a --state or a clip has it */
    const uint8_t *inputs; /* input_size bytes for each player; NULL on confirm */
    uint32_t input_size;
    uint8_t resimulating; /* simulated before: cosmetic work may be skipped */
    uint8_t confirmed;    /* its inputs are final, so it will not be rolled back */
    uint8_t verifying;    /* fenceposts are being compared; 0 in timed runs */
    uint8_t reserved;

    /* The rest is for the implementation. An older rbbench ends at report. */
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

/* Restores what was saved, perhaps by another build, so check the size. Like every callback
 * that returns text, it returns NULL for success, or else a message that outlives the call. */
typedef const char *(*rbbench_load_fn)(void *context, const void *src, size_t size);

/* What users change with --set name=value: one of choices, or else a whole
 * number if min is below max, or else free text. */
typedef struct rbbench_param {
    const char *name, *description, *default_value;
    const char *choices; /* a list */
    int64_t min, max;
} rbbench_param;

enum {
    RBBENCH_BUTTON = 1, /* 1 while it is held */
    RBBENCH_AXIS = 2,   /* springs back to 0, or the bound nearest to it, as a stick does */
    RBBENCH_RANGE = 3,  /* stays where it was left, as a cursor or an angle does */
    RBBENCH_CHOICE = 4  /* one of some named values */
};
enum { RBBENCH_U8 = 1, RBBENCH_I8, RBBENCH_U16, RBBENCH_I16, RBBENCH_U32, RBBENCH_I32, RBBENCH_F32, RBBENCH_F64 };

/* One thing in a player's input. rbbench makes up play that fits, and leaves other bytes 0:
 * {"aim", RBBENCH_RANGE, offsetof(Input, aim), RBBENCH_F32, .max = 1920} */
typedef struct rbbench_control {
    const char *name;
    uint32_t kind, byte;
    uint32_t type;       /* 0: a bit for a button, RBBENCH_I8 for an axis, or else RBBENCH_U8 */
    uint32_t bit, bits;  /* its lowest bit, counted on from byte's; and fewer bits than type has */
    uint32_t menu;       /* 1: worked only in the lead-in, as suits a Start that also pauses */
    double min, max;     /* both 0: all that fits; for floats, -1 to 1 as an axis, or else 0 to 1 */
    const char *choices; /* a list, which names the values from min upwards */
} rbbench_control;

/* Asks a bot for one player's input in one frame. */
typedef struct rbbench_turn {
    uint32_t size; /* of this struct, as rbbench knows it */
    uint32_t player;
    int64_t frame;
    uint64_t random; /* fresh in every turn; it follows from the seed */
    uint8_t *input;  /* the play that rbbench made up, for the bot to change */
    size_t input_size;
} rbbench_turn;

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
    uint32_t abi, game_size, param_size, task_size, part_size;
    uint32_t reserved; /* the size of a control, under the name that older programs know */
} rbbench_version;

#define RBBENCH_VERSION \
    {RBBENCH_ABI, sizeof(rbbench_game), sizeof(rbbench_param), sizeof(rbbench_task), sizeof(rbbench_part), sizeof(rbbench_control)}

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

    /* Required, unless tasks, parts, slots or --snapshot memory take their place. */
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

    /* The rest are read before create, like the first fields. */
    double rate; /* ticks a second, and so the default of --rate and the budget; 0 is 60 */
    /* Names the param that sets the number of players: a whole number from 1 to
     * 64, whose default takes the place of players. */
    const char *players_param;
    /* 1: it never rolls back in play, as a server does not, so it is timed at depth
     * 0 by default. Determinism is still checked under rollback. */
    uint64_t no_rollback;
    const rbbench_control *controls; /* of an input that is not the built-in pad */
    size_t control_count;
    /* Plays in place of made-up inputs, and may read the state, which is that before the
     * frame. It plays once, untimed, in a process of its own. */
    void (*bot)(void *context, const rbbench_turn *turn);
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
static inline rbbench_pad rbbench_read_pad(const rbbench_frame *f, uint32_t player);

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

/* Times what lies between them. Zones nest on each thread's or fiber's stack, and
 * end with the step or task at the latest. A fiber may yield inside one, which
 * counts towards it, and may resume on another thread. */
static inline void rbbench_begin_zone(const rbbench_frame *f, const char *name);
static inline void rbbench_end_zone(const rbbench_frame *f);

/* Notes a checksum at a named place. A desync is reported at the first that differs. */
static inline void rbbench_fencepost(const rbbench_frame *f, const char *name, uint64_t sum);

/* Reports a number. The result has each name's count, total, mean, least and
 * greatest value: a hit rate is the mean of 0s and 1s. */
static inline void rbbench_observe(const rbbench_frame *f, const char *name, double value);

static inline void rbbench_start_effect(const rbbench_frame *f, const rbbench_effect *effect);
static inline void rbbench_stop_effect(const rbbench_frame *f, const char *name, uint64_t id);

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

/* ---- A game that is its own program ----
 *
 * Run it with "rbbench run -- ./game". One source file compiles the rest of this header:
 *
 *     #define RBBENCH_IMPLEMENTATION
 *     #include "rbbench.h"
 *
 * That file gets system headers, such as windows.h. Make it C++ if the game throws.
 * Started without rbbench, a program has no frames. The calls for zones, tasks,
 * fenceposts, observations and effects do nothing with a NULL frame, so they can stay.
 */

#ifdef __cplusplus
extern "C" {
#endif

/* Plays a table's game until rbbench has finished, and returns 1: the program should
 * then exit. Without rbbench it returns 0 at once. Call it before any slow loading.
 * All callbacks, tasks and parts too, run one at a time on the calling thread. */
int rbbench_serve(const rbbench_game *game);

/* An engine that keeps its own loop asks for ticks, and carries out their requests:
 *
 *     rbbench_session *session = rbbench_connect(&game, engine);
 *     while (rbbench_next_tick(session))
 *         while ((request = rbbench_next_request(session)))
 *             carry_out(request);
 *     rbbench_disconnect(session);
 *
 * It gets only the requests for which the table has no callback. With no save, parts or
 * save_slot, it keeps its own snapshots, and the table needs checksum. With no step and
 * no task to run, it simulates the frames. One thread makes the calls that take a session. */
typedef struct rbbench_session rbbench_session;

typedef struct rbbench_start {
    rbbench_setup setup;
    size_t slot_count; /* how many snapshots there are to keep */
    uint32_t workers;  /* --workers: the threads to use, this one among them */
} rbbench_start;

enum {
    RBBENCH_LOAD = 20,    /* restore the slot, and leave it as it is */
    RBBENCH_SAVE = 21,    /* keep the state in the slot */
    RBBENCH_ADVANCE = 22, /* simulate the frame */
    RBBENCH_CONFIRM = 23  /* run the frame's RBBENCH_ON_CONFIRM tasks */
};

typedef struct rbbench_request {
    uint32_t kind;
    /* Any thread may use it until the request ends. In a load or a save it has no
     * inputs, and the slot holds the state before it. */
    const rbbench_frame *frame;
    size_t slot;
    size_t saved_bytes; /* a save may set it, for the report */
} rbbench_request;

/* Describes the game to rbbench, or returns NULL if there is no rbbench. Call it before
 * any slow loading. The table must outlive the session. Callbacks get context, unless
 * create sets another. */
rbbench_session *rbbench_connect(const rbbench_game *game, void *context);

/* For an engine that sets itself up without create. The result lasts as long as the
 * session. It is NULL if rbbench wants no game, and the program should then exit. */
const rbbench_start *rbbench_await_start(rbbench_session *session);

/* Waits for a tick. It returns 0 when rbbench has finished, and the program should then
 * exit. The first call runs create, and reads the rest of the table. */
int rbbench_next_tick(rbbench_session *session);

/* Ends the request before, and begins the next: all the time between two calls is a
 * request's. After the tick's last, it replies to rbbench and returns NULL. */
rbbench_request *rbbench_next_request(rbbench_session *session);

/* Says that the start or the request has failed, and drops the rest of the tick. Between
 * ticks it waits for the next, and fails that. */
void rbbench_fail(rbbench_session *session, const char *message);

void rbbench_disconnect(rbbench_session *session);

/* Tasks with no run describe the jobs of the engine's own job system, in a request or in
 * step. Call these around each job, on the thread or fiber that runs it. task is an index
 * into the table's tasks. Several jobs may share one, as a parallel loop's do. In a load,
 * a save or a library they do nothing. */
void rbbench_begin_task(const rbbench_frame *f, size_t task);
void rbbench_end_task(const rbbench_frame *f, size_t task);

/* ---- A GGPO game ---- */

#ifdef __cplusplus
typedef bool rbbench_bool;
#else
typedef _Bool rbbench_bool;
#endif

/* The members of GGPOSessionCallbacks that handle snapshots. */
typedef struct rbbench_ggpo {
    rbbench_bool (*save_game_state)(unsigned char **buffer, int *len, int *checksum, int frame);
    rbbench_bool (*load_game_state)(unsigned char *buffer, int len);
    void (*free_buffer)(void *buffer);
    /* 1: keep the game's buffers as GGPO does, and not copies of their bytes. That suits
     * a large buffer, or one that owns pointers, but no other process can load it. */
    int keep_buffers;
} rbbench_ggpo;

/* Returns a copy of a table that has step, with snapshots and a checksum from the
 * callbacks, for rbbench_entry or rbbench_serve. While the game's checksum has only
 * been unset or 0, its buffer is hashed instead. A process has one such game. A
 * library needs RBBENCH_IMPLEMENTATION for this too. */
const rbbench_game *rbbench_from_ggpo(const rbbench_game *game, const rbbench_ggpo *callbacks);

/* ---- A game with no save ----
 *
 * With --snapshot memory, rbbench saves a library's globals and an arena. These allocate
 * from that arena, on any thread, and are otherwise as C's own. A new block is zeroed, and
 * running out ends the run. Without the flag they use the C library's heap. They need
 * RBBENCH_IMPLEMENTATION in one source file, which may also define:
 *
 * RBBENCH_REPLACE_MALLOC     malloc and its kin use the arena too, in this library and in
 *                            those that it links with. In a C++ file, so does new.
 * RBBENCH_UNSAVED_LIBRARIES  text, a list such as "libSDL2, libfmod": libraries whose
 *                            globals are not saved, and whose malloc is not replaced.
 */
void *rbbench_malloc(size_t size);
void *rbbench_calloc(size_t count, size_t size);
void *rbbench_realloc(void *memory, size_t size);
void *rbbench_aligned_alloc(size_t alignment, size_t size); /* a power of 2, and any size */
void rbbench_free(void *memory);

/* Keeps a global out of those snapshots: static RBBENCH_UNSAVED Profiler profiler; */
#ifdef __linux__
#define RBBENCH_UNSAVED __attribute__((section("rbbench_unsaved")))
#else
#define RBBENCH_UNSAVED
#endif

/* ==== The implementation. A game has no need to read on. ==== */

/* ---- The inline functions ----
 *
 * They append records, with copies of the names, to a log that rbbench reads when the
 * step or task returns. */

enum {
    RBBENCH_BEGIN_ZONE = 1, RBBENCH_END_ZONE, RBBENCH_FENCEPOST, RBBENCH_START_EFFECT, RBBENCH_STOP_EFFECT,
    RBBENCH_OBSERVE
};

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
    record->thread = f->thread_id();
    record->stack = (uintptr_t)&record;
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
    if (!f)
        return;
    if (f->size >= offsetof(rbbench_frame, thread_id) + sizeof f->thread_id && f->log) {
        rbbench_append(f, kind, name, value, effect);
    } else {
        rbbench_event event = {sizeof event, kind, f->host, name, value, effect};
        f->report(&event);
    }
}

static inline rbbench_pad rbbench_read_pad(const rbbench_frame *f, uint32_t player) {
    rbbench_pad pad = {0, 0, 0, 0, 0, 0, 0};
    if (f->inputs && player < f->players)
        memcpy(&pad, f->inputs + player * f->input_size, f->input_size < sizeof pad ? f->input_size : sizeof pad);
    return pad;
}

static inline void rbbench_begin_zone(const rbbench_frame *f, const char *name) {
    rbbench_report(f, RBBENCH_BEGIN_ZONE, name, 0, NULL);
}

static inline void rbbench_end_zone(const rbbench_frame *f) {
    rbbench_report(f, RBBENCH_END_ZONE, NULL, 0, NULL);
}

static inline void rbbench_fencepost(const rbbench_frame *f, const char *name, uint64_t sum) {
    if (f && f->verifying)
        rbbench_report(f, RBBENCH_FENCEPOST, name, sum, NULL);
}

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
#endif

#endif

/* ---- What RBBENCH_IMPLEMENTATION compiles ----
 *
 * It speaks docs/reference/protocol.md. While a tick runs, all that happens goes to the
 * frame's log, the ends of requests too. The log becomes the reply afterwards. */
#if defined(RBBENCH_IMPLEMENTATION) && !defined(RBBENCH_IMPLEMENTED)
#define RBBENCH_IMPLEMENTED

#include <stdio.h>
#include <stdlib.h>

/* ---- The system ---- */

#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef HANDLE rbbench_pipe;

/* With no security attributes, no child inherits the handle. */
static int rbbench_open_pipe(const char *variable, int writing, rbbench_pipe *end) {
    char path[MAX_PATH];
    DWORD length = GetEnvironmentVariableA(variable, path, MAX_PATH);
    if (length == 0 || length >= MAX_PATH)
        return 0;
    *end = CreateFileA(path, writing ? GENERIC_WRITE : GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (*end == INVALID_HANDLE_VALUE)
        return 0;
    if (GetFileType(*end) == FILE_TYPE_PIPE)
        return 1;
    CloseHandle(*end);
    return 0;
}

static void rbbench_close_pipe(rbbench_pipe end) { CloseHandle(end); }

static size_t rbbench_read_some(rbbench_pipe end, void *to, size_t size) {
    DWORD count = 0;
    return ReadFile(end, to, (DWORD)size, &count, NULL) ? count : 0;
}

static size_t rbbench_write_some(rbbench_pipe end, const void *from, size_t size) {
    DWORD count = 0;
    return WriteFile(end, from, (DWORD)size, &count, NULL) ? count : 0;
}

static uint64_t rbbench_now(void) {
    const int64_t second = 1000000000;
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(count.QuadPart / rate.QuadPart * second + count.QuadPart % rate.QuadPart * second / rate.QuadPart);
}

static uint32_t rbbench_thread_id(void) { return GetCurrentThreadId(); }
static int64_t rbbench_process_id(void) { return GetCurrentProcessId(); }

#else

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

/* -std=c99 or a game's _POSIX_C_SOURCE hides some of these, and a feature macro of our
 * own would come too late after another #include. */
#if defined(__linux__) && !defined(__cplusplus) && !defined(__USE_MISC)
long syscall(long, ...);
#endif

#if defined(__linux__) && !defined(CLOCK_MONOTONIC)
int clock_gettime(int, struct timespec *);
#define RBBENCH_CLOCK 1
#elif defined(__APPLE__) /* whose CLOCK_MONOTONIC counts whole microseconds */
#define RBBENCH_CLOCK CLOCK_UPTIME_RAW
#else
#define RBBENCH_CLOCK CLOCK_MONOTONIC
#endif

#if defined(__linux__) && !defined(O_CLOEXEC)
#define RBBENCH_CLOSE_ON_EXEC 02000000
#else
#define RBBENCH_CLOSE_ON_EXEC O_CLOEXEC
#endif

typedef int rbbench_pipe;

static int rbbench_open_pipe(const char *variable, int writing, rbbench_pipe *end) {
    const char *path = getenv(variable);
    struct stat file;
    if (!path || stat(path, &file) != 0 || !S_ISFIFO(file.st_mode))
        return 0;
    do
        *end = open(path, (writing ? O_WRONLY : O_RDONLY) | RBBENCH_CLOSE_ON_EXEC);
    while (*end < 0 && errno == EINTR);
    return *end >= 0;
}

static void rbbench_close_pipe(rbbench_pipe end) { close(end); }

static size_t rbbench_read_some(rbbench_pipe end, void *to, size_t size) {
    ssize_t count;
    do
        count = read(end, to, size);
    while (count < 0 && errno == EINTR);
    return count < 0 ? 0 : (size_t)count;
}

static size_t rbbench_write_some(rbbench_pipe end, const void *from, size_t size) {
    ssize_t count;
    do
        count = write(end, from, size);
    while (count < 0 && errno == EINTR);
    return count < 0 ? 0 : (size_t)count;
}

static uint64_t rbbench_now(void) {
    struct timespec now;
    clock_gettime(RBBENCH_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static uint32_t rbbench_thread_id(void) {
    static __thread uint64_t id;
    if (!id) {
#if defined(__linux__)
        id = (uint64_t)syscall(SYS_gettid);
#elif defined(__APPLE__)
        pthread_threadid_np(NULL, &id);
#else
        id = (uintptr_t)&id;
#endif
    }
    return (uint32_t)id;
}

static int64_t rbbench_process_id(void) { return getpid(); }

#endif

/* ---- Memory ---- */

enum {
    RBBENCH_MAX_BYTES = 1 << 30, /* of a message, a snapshot or the log */
    RBBENCH_PAGE = 4096,
    RBBENCH_PIPE_BYTES = 64 << 10, /* a pipe's usual capacity, so most messages take one read */
    RBBENCH_FIRST_LOG = 1 << 20    /* about 10,000 zones in a tick */
};

typedef struct rbbench_buffer {
    unsigned char *data;
    size_t size, capacity;
} rbbench_buffer;

static void *rbbench_need(void *memory) {
    if (!memory) {
        fputs("rbbench.h: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

static void *rbbench_zeroed(size_t count, size_t size) { return rbbench_need(calloc(count ? count : 1, size)); }

/* It touches the new pages, so that no timed save is the first to. */
static void rbbench_reserve(rbbench_buffer *b, size_t capacity) {
    if (capacity <= b->capacity)
        return;
    b->data = (unsigned char *)rbbench_need(realloc(b->data, capacity));
    memset(b->data + b->capacity, 0, capacity - b->capacity);
    b->capacity = capacity;
}

static void rbbench_add(rbbench_buffer *b, const void *data, size_t size) {
    if (b->size + size > b->capacity)
        rbbench_reserve(b, b->size + size + b->capacity / 2);
    if (size)
        memcpy(b->data + b->size, data, size);
    b->size += size;
}

static uint64_t rbbench_mix(uint64_t sum, uint64_t word) {
    sum += word * 0xc2b2ae3d27d4eb4fu;
    return (sum << 31 | sum >> 33) * 0x9e3779b97f4a7c15u;
}

/* Four sums at once keep the processor's multiplier busy. */
static uint64_t rbbench_hash(uint64_t seed, const unsigned char *data, size_t size) {
    uint64_t a = 1, b = 2, c = 3, d = 4, words[4];
    for (size_t at = 0; at < size; at += sizeof words) {
        if (size - at >= sizeof words) {
            memcpy(words, data + at, sizeof words);
        } else {
            memset(words, 0, sizeof words);
            memcpy(words, data + at, size - at);
        }
        a = rbbench_mix(a, words[0]), b = rbbench_mix(b, words[1]);
        c = rbbench_mix(c, words[2]), d = rbbench_mix(d, words[3]);
    }
    return rbbench_mix(rbbench_mix(rbbench_mix(rbbench_mix(rbbench_mix(seed, size), a), b), c), d);
}

/* ---- Messages ---- */

enum {
    RBBENCH_WIRE_VERSION = 1,
    RBBENCH_WIRE_HELLO = 1, RBBENCH_WIRE_ABOUT, RBBENCH_WIRE_PARAM, RBBENCH_WIRE_READY, RBBENCH_WIRE_TASK, RBBENCH_WIRE_PART,
    RBBENCH_WIRE_CONTROL, RBBENCH_WIRE_SETTING = 10, RBBENCH_WIRE_START,
    RBBENCH_WIRE_CHECKSUM = 24, RBBENCH_WIRE_DUMP, RBBENCH_WIRE_EXPORT, RBBENCH_WIRE_IMPORT, RBBENCH_WIRE_BOT,
    RBBENCH_WIRE_DONE = 30, RBBENCH_WIRE_ZONE, RBBENCH_WIRE_SPAN, RBBENCH_WIRE_FENCEPOST, RBBENCH_WIRE_OBSERVE,
    RBBENCH_WIRE_START_EFFECT, RBBENCH_WIRE_STOP_EFFECT, RBBENCH_WIRE_BYTES, RBBENCH_WIRE_PART_SIZE,
    RBBENCH_WIRE_FAULT = 40
};
enum { RBBENCH_NEVER_ROLLS_BACK = 1, RBBENCH_HAS_BOT = 4 };
enum { RBBENCH_GIVES_BYTES = 1, RBBENCH_LIVE_CHECKSUM = 2, RBBENCH_GIVES_DUMP = 4, RBBENCH_LOAD_USES_SLOT = 8 };
enum { RBBENCH_IS_RESIMULATING = 1, RBBENCH_IS_CONFIRMED = 2, RBBENCH_IS_VERIFYING = 4 };
enum { RBBENCH_ONLY_CONFIRMED = 1, RBBENCH_ASKED_ONCE = 2 };

/* A record of the protocol, as a little-endian machine holds it. Its data follows. */
typedef struct rbbench_wire {
    uint32_t kind, size;
    uint64_t a, b, c, d;
} rbbench_wire;

typedef struct rbbench_message {
    rbbench_buffer bytes; /* starting with the length */
    size_t at;            /* of the record that was written last, or is to be read next */
} rbbench_message;

enum { RBBENCH_LENGTH_BYTES = 4 };

static void rbbench_put(rbbench_message *m, uint32_t kind, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const rbbench_wire record = {kind, 0, a, b, c, d};
    const uint32_t length = 0;
    if (!m->bytes.size)
        rbbench_add(&m->bytes, &length, sizeof length);
    m->at = m->bytes.size;
    rbbench_add(&m->bytes, &record, sizeof record);
}

/* Adds to the last record's data. */
static void rbbench_put_data(rbbench_message *m, const void *data, size_t size) {
    rbbench_add(&m->bytes, data, size);
    const uint32_t total = (uint32_t)(m->bytes.size - m->at - sizeof(rbbench_wire));
    memcpy(m->bytes.data + m->at + offsetof(rbbench_wire, size), &total, sizeof total);
}

static void rbbench_put_text(rbbench_message *m, const char *text) { rbbench_put_data(m, text, text ? strlen(text) : 0); }

static void rbbench_put_next_text(rbbench_message *m, const char *text) {
    rbbench_put_data(m, "", 1);
    rbbench_put_text(m, text);
}

/* Sends a message and empties it. If rbbench has gone, the next read shows that. */
static void rbbench_send(rbbench_pipe end, rbbench_message *m) {
    if (!m->bytes.size)
        rbbench_add(&m->bytes, "\0\0\0", RBBENCH_LENGTH_BYTES);
    const uint32_t length = (uint32_t)(m->bytes.size - RBBENCH_LENGTH_BYTES);
    memcpy(m->bytes.data, &length, sizeof length);
    fflush(stdout); /* rbbench may end the process after any reply */
    for (size_t sent = 0, count = 1; sent < m->bytes.size && count; sent += count)
        count = rbbench_write_some(end, m->bytes.data + sent, m->bytes.size - sent);
    m->bytes.size = 0;
}

/* Returns 0 once the requests have ended. Only one message is ever on its way. */
static int rbbench_receive(rbbench_pipe end, rbbench_message *m) {
    rbbench_buffer *b = &m->bytes;
    uint32_t length = 0;
    m->at = RBBENCH_LENGTH_BYTES;
    for (b->size = 0; b->size < m->at + length;) {
        rbbench_reserve(b, (size_t)length + RBBENCH_PIPE_BYTES);
        const size_t count = rbbench_read_some(end, b->data + b->size, b->capacity - b->size);
        b->size += count;
        if (b->size >= sizeof length)
            memcpy(&length, b->data, sizeof length);
        if (!count || length > RBBENCH_MAX_BYTES)
            return 0;
    }
    return 1;
}

/* Reads the next record and returns its data, or NULL at the end. */
static const unsigned char *rbbench_take(rbbench_message *m, rbbench_wire *record) {
    if (m->at + sizeof *record > m->bytes.size)
        return NULL;
    const unsigned char *head = m->bytes.data + m->at;
    memcpy(record, head, sizeof *record);
    m->at += sizeof *record + record->size;
    return m->at <= m->bytes.size ? head + sizeof *record : NULL;
}

/* ---- The session ---- */

typedef enum rbbench_stage {
    RBBENCH_GREETED, RBBENCH_STARTING, RBBENCH_BETWEEN_TICKS, RBBENCH_IN_TICK, RBBENCH_IN_REQUEST, RBBENCH_FINISHED
} rbbench_stage;

/* The kinds that only a program's log has. Such a record's zone is a task's or a part's
 * index, its value the time, and its previous a size, a checksum or RBBENCH_OF_PART. */
enum { RBBENCH_LOG_BEGIN_SPAN = 100, RBBENCH_LOG_END_SPAN, RBBENCH_LOG_PART_SIZE, RBBENCH_LOG_DONE };
enum { RBBENCH_OF_PART = 1 }; /* marks the end of a span that is no task's */

enum { RBBENCH_MAX_CUT_SHORT = 64 };

struct rbbench_session {
    const rbbench_game *game;
    void *context;
    rbbench_stage stage;
    int has_loop; /* the engine can take requests */

    rbbench_pipe requests, replies;
    rbbench_message in, out;
    char problem[512];

    rbbench_start start;
    rbbench_buffer settings, texts; /* what start points to */

    size_t *order; /* of the tasks, each after those that it follows */
    int runs_tasks;
    /* part_count is 0 unless the snapshots are bytes, which are kept by slot and then part. */
    const rbbench_part *parts;
    size_t part_count;
    rbbench_part whole;
    rbbench_buffer *snapshots, dump, bot_input;
    size_t *reserved; /* by part */
    int outgrown;     /* some snapshots have less room than is reserved */

    rbbench_frame frame;
    rbbench_request request;
    rbbench_log *first_log;
    size_t answered, reported; /* the message's requests that have ended, and that are in the reply */
    uint64_t began;            /* the first that is not in the reply */
    rbbench_record *open;      /* the newest zone or span that has not ended; previous leads on */
    uint64_t stack_top;        /* of the thread that carries out the requests */
    uint32_t thread;
    /* The stacks of the latest zones that outlasted their request or task. A fiber may yet
     * end one, which must end no other zone. */
    uint64_t cut_short[RBBENCH_MAX_CUT_SHORT];
    size_t cuts;
};

#define RBBENCH_PROBLEM(s, ...) (snprintf((s)->problem, sizeof(s)->problem, __VA_ARGS__), (s)->problem)

/* Any thread may call it, so it leaves the session's reply alone. */
static void rbbench_send_fault(const rbbench_session *s, int thrown, const char *message, const char *stack) {
    rbbench_message m = {{NULL, 0, 0}, 0};
    const uint64_t now = rbbench_now();
    for (size_t i = 0; i < s->answered; i++)
        rbbench_put(&m, RBBENCH_WIRE_DONE, now, now, 0, 0);
    rbbench_put(&m, RBBENCH_WIRE_FAULT, thrown != 0, 0, 0, 0);
    rbbench_put_text(&m, message && *message ? message : "the game failed with an empty message: return NULL for success");
    rbbench_put_next_text(&m, stack);
    rbbench_send(s->replies, &m);
    free(m.bytes.data);
}

/* Goes on with the log's largest block. The others stay, in case a frame was wrongly kept. */
static void rbbench_clear_log(rbbench_session *s) {
    while (s->frame.log->next > RBBENCH_NO_BLOCK)
        s->frame.log = (rbbench_log *)(uintptr_t)s->frame.log->next;
    s->frame.log->claimed = s->frame.log->next = 0;
    s->open = NULL;
}

void rbbench_fail(rbbench_session *s, const char *message) {
    if (!s || !rbbench_await_start(s))
        return;
    if (s->stage == RBBENCH_BETWEEN_TICKS) { /* a fault is a reply, so it needs a message */
        s->stage = RBBENCH_FINISHED;
        if (!rbbench_receive(s->requests, &s->in))
            return;
    }
    rbbench_send_fault(s, 0, message, NULL);
    rbbench_clear_log(s);
    s->out.bytes.size = s->answered = s->reported = 0;
    s->stage = s->stage == RBBENCH_IN_TICK || s->stage == RBBENCH_IN_REQUEST ? RBBENCH_BETWEEN_TICKS : RBBENCH_FINISHED;
}

/* ---- Crashes and exceptions ---- */

#if defined(__GLIBC__) || defined(__APPLE__)
#define RBBENCH_MAX_CALLS 32
#include <execinfo.h>
#include <signal.h>
#endif

#if defined(RBBENCH_MAX_CALLS) && defined(SA_RESETHAND) /* which -std=c99 hides */

/* Prints the stack, which rbbench shows with the crash, and lets the signal end the process. */
static void rbbench_on_crash(int number) {
    const int own = 2; /* this call, and the system's that made it */
    void *calls[RBBENCH_MAX_CALLS];
    const int count = backtrace(calls, RBBENCH_MAX_CALLS);
    if (count > own)
        backtrace_symbols_fd(calls + own, count - own, STDERR_FILENO);
    raise(number);
}

/* It leaves alone the signals that an engine or a sanitizer handles. */
static void rbbench_watch_crashes(void) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    void *call;
    backtrace(&call, 1); /* the first loads the unwinder, which a handler must not */
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = rbbench_on_crash;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(numbers[i], &action, NULL);
    }
}

#else
static void rbbench_watch_crashes(void) {}
#endif

#if defined(__cplusplus) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))

#include <exception>
#include <string>

static const rbbench_session *rbbench_watched;
static int64_t rbbench_watched_process;
static std::terminate_handler rbbench_other_handler;

/* Unlike a catch, this hears of every thread's exception, with its stack still there. */
static void rbbench_on_terminate() {
    if (rbbench_process_id() != rbbench_watched_process) { /* a forked child's is not the game's */
        if (rbbench_other_handler)
            rbbench_other_handler();
        abort();
    }
    std::string message = "std::terminate was called", stack;
#ifdef RBBENCH_MAX_CALLS
    void *calls[RBBENCH_MAX_CALLS];
    const int count = backtrace(calls, RBBENCH_MAX_CALLS);
    char **lines = backtrace_symbols(calls, count);
    for (int i = 1; lines && i < count; i++)
        stack.append(lines[i]).append("\n");
    free(lines);
#endif
    try {
        if (std::current_exception())
            std::rethrow_exception(std::current_exception());
    } catch (const std::exception &e) {
        message = std::string("uncaught exception: ") + e.what();
    } catch (...) {
        message = "uncaught exception, which is no std::exception";
    }
    /* A fault is a reply. When none is due, rbbench shows what was printed last. */
    const rbbench_stage stage = rbbench_watched->stage;
    if (stage == RBBENCH_STARTING || stage == RBBENCH_IN_TICK || stage == RBBENCH_IN_REQUEST)
        rbbench_send_fault(rbbench_watched, 1, message.c_str(), stack.c_str());
    else
        fprintf(stderr, "%s%s\n", stack.c_str(), message.c_str());
    _Exit(EXIT_FAILURE);
}

static void rbbench_watch_exceptions(const rbbench_session *s) {
    rbbench_watched = s;
    rbbench_watched_process = rbbench_process_id();
    rbbench_other_handler = std::set_terminate(s ? rbbench_on_terminate : rbbench_other_handler);
}

#else
static void rbbench_watch_exceptions(const rbbench_session *s) { (void)s; }
#endif

/* ---- From the log to the reply ---- */

enum {
    /* How far apart a zone's start and end may be and count as on one stack: more than a
     * wrapper with a 4 KiB buffer needs, and less than the smallest usual fiber's 8 KiB. */
    RBBENCH_SAME_STACK = 6 << 10,
    /* How far below the SDK's call an address is sure to be on the same thread's stack. */
    RBBENCH_OWN_STACK = 256 << 10
};

static void rbbench_note(const rbbench_frame *f, uint32_t kind, size_t index, uint64_t amount) {
    rbbench_record *record = rbbench_claim(f, sizeof *record);
    if (!record)
        return; /* the reader of the log says why */
    record->size = sizeof *record;
    record->kind = kind;
    record->thread = f->thread_id();
    record->zone = index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
    record->stack = (uintptr_t)&record;
    record->previous = amount;
    record->value = f->read_clock();
}

/* Only a library's frame has report, and only a load's or a save's is neither advanced nor confirmed. */
static int rbbench_has_tasks(const rbbench_frame *f) { return f && !f->report && (f->inputs || f->confirmed); }

void rbbench_begin_task(const rbbench_frame *f, size_t task) {
    if (rbbench_has_tasks(f))
        rbbench_note(f, RBBENCH_LOG_BEGIN_SPAN, task, 0);
}

void rbbench_end_task(const rbbench_frame *f, size_t task) {
    if (rbbench_has_tasks(f))
        rbbench_note(f, RBBENCH_LOG_END_SPAN, task, 0);
}

static rbbench_record *rbbench_older(const rbbench_record *r) { return (rbbench_record *)(uintptr_t)r->previous; }

static int rbbench_on_own_stack(const rbbench_session *s, const rbbench_record *r) {
    return r->thread == s->thread && s->stack_top + RBBENCH_SAME_STACK - r->stack < RBBENCH_OWN_STACK;
}

static int rbbench_near(uint64_t a, uint64_t b) { return (a > b ? a - b : b - a) <= RBBENCH_SAME_STACK; }

/* Returns the innermost open record of a kind on r's stack or, failing that, on its thread.
 * The stack comes first because a fiber may change threads. */
static rbbench_record *rbbench_around(rbbench_session *s, const rbbench_record *r, uint32_t kind) {
    rbbench_record *of_thread = NULL;
    for (rbbench_record *o = s->open; o; o = rbbench_older(o)) {
        if (o->kind != kind || (r->kind == RBBENCH_LOG_END_SPAN && o->zone != r->zone))
            continue;
        if (rbbench_near(o->stack, r->stack) || (rbbench_on_own_stack(s, o) && rbbench_on_own_stack(s, r)))
            return o;
        if (!of_thread && o->thread == r->thread)
            of_thread = o;
    }
    for (size_t i = 0; r->kind == RBBENCH_END_ZONE && i < RBBENCH_MAX_CUT_SHORT; i++)
        if (rbbench_near(s->cut_short[i], r->stack)) {
            s->cut_short[i] = 0;
            return NULL;
        }
    return of_thread;
}

static void rbbench_put_name(rbbench_session *s, const rbbench_record *r, size_t skipped) {
    if (r->size > sizeof *r + skipped)
        rbbench_put_text(&s->out, (const char *)(r + 1) + skipped);
}

static void rbbench_close(rbbench_session *s, const rbbench_record *begun, uint64_t ended) {
    if (s->open == begun)
        s->open = rbbench_older(begun);
    else
        for (rbbench_record *o = s->open; o; o = rbbench_older(o))
            if (rbbench_older(o) == begun) {
                o->previous = begun->previous;
                break;
            }
    const int is_span = begun->kind == RBBENCH_LOG_BEGIN_SPAN;
    rbbench_put(&s->out, is_span ? RBBENCH_WIRE_SPAN : RBBENCH_WIRE_ZONE, begun->value, ended, begun->thread, is_span ? begun->zone : 0);
    rbbench_put_name(s, begun, 0);
}

/* Ends the open zones that began after the newest open span. */
static void rbbench_cut_zones_short(rbbench_session *s, uint64_t ended) {
    while (s->open && s->open->kind == RBBENCH_BEGIN_ZONE) {
        s->cut_short[s->cuts++ % RBBENCH_MAX_CUT_SHORT] = s->open->stack;
        rbbench_close(s, s->open, ended);
    }
}

/* Says whether an effect comes from a task that a rollback will not run again. */
static uint64_t rbbench_asked_once(rbbench_session *s, const rbbench_record *r) {
    const rbbench_record *task = s->runs_tasks ? s->open : rbbench_around(s, r, RBBENCH_LOG_BEGIN_SPAN);
    while (task && task->kind != RBBENCH_LOG_BEGIN_SPAN)
        task = rbbench_older(task);
    const int once = task && task->zone < s->game->task_count && s->game->tasks[task->zone].when == RBBENCH_RENDER_ONLY;
    return once ? RBBENCH_ASKED_ONCE : 0;
}

static const char *rbbench_task_problem(rbbench_session *s, uint32_t task, const char *what) {
    if (task >= s->game->task_count)
        return RBBENCH_PROBLEM(s, "task %u was reported, and task_count is %u: give an index into tasks", (unsigned)task,
                               (unsigned)s->game->task_count);
    return RBBENCH_PROBLEM(s, "task \"%s\" %s", s->game->tasks[task].name, what);
}

/* Like all below that returns text, it returns NULL or what went wrong. */
static const char *rbbench_report_record(rbbench_session *s, rbbench_record *r) {
    const rbbench_record *begun;
    rbbench_effect effect;
    switch (r->kind) {
    case RBBENCH_BEGIN_ZONE:
    case RBBENCH_LOG_BEGIN_SPAN:
        r->previous = (uintptr_t)s->open;
        s->open = r;
        break;
    case RBBENCH_END_ZONE:
        if ((begun = rbbench_around(s, r, RBBENCH_BEGIN_ZONE)) != NULL)
            rbbench_close(s, begun, r->value);
        break;
    case RBBENCH_LOG_END_SPAN:
        begun = rbbench_around(s, r, RBBENCH_LOG_BEGIN_SPAN);
        if (!begun || (r->previous != RBBENCH_OF_PART && r->zone >= s->game->task_count))
            return rbbench_task_problem(s, r->zone, "ended but had not begun: call rbbench_begin_task on the same thread or fiber");
        if (s->runs_tasks) /* one at a time, so the open zones are this task's */
            rbbench_cut_zones_short(s, r->value);
        rbbench_close(s, begun, r->value);
        break;
    case RBBENCH_FENCEPOST:
    case RBBENCH_OBSERVE:
        rbbench_put(&s->out, r->kind == RBBENCH_OBSERVE ? RBBENCH_WIRE_OBSERVE : RBBENCH_WIRE_FENCEPOST, r->value, 0, 0, 0);
        rbbench_put_name(s, r, 0);
        break;
    case RBBENCH_START_EFFECT:
        memcpy(&effect, r + 1, sizeof effect);
        rbbench_put(&s->out, RBBENCH_WIRE_START_EFFECT, effect.id, (uint64_t)(int64_t)effect.frames,
                    rbbench_asked_once(s, r) | (effect.confirmed_only ? RBBENCH_ONLY_CONFIRMED : 0), 0);
        rbbench_put_data(&s->out, effect.at, sizeof effect.at);
        rbbench_put_name(s, r, sizeof effect);
        break;
    case RBBENCH_STOP_EFFECT:
        rbbench_put(&s->out, RBBENCH_WIRE_STOP_EFFECT, r->value, 0, rbbench_asked_once(s, r), 0);
        rbbench_put_name(s, r, 0);
        break;
    case RBBENCH_LOG_PART_SIZE:
        rbbench_put(&s->out, RBBENCH_WIRE_PART_SIZE, r->previous, 0, 0, r->zone);
        break;
    case RBBENCH_LOG_DONE:
        rbbench_cut_zones_short(s, r->value);
        if (s->open)
            return rbbench_task_problem(s, s->open->zone, "outlasted its request: call rbbench_end_task, and wait for every job");
        rbbench_put(&s->out, RBBENCH_WIRE_DONE, s->began, r->value, r->previous, 0);
        s->began = r->value;
        s->reported++;
        break;
    default:
        break;
    }
    return NULL;
}

static const char rbbench_kept_frame[] =
    "the game used a frame after its step, task or request had ended: do not keep the frame, and wait for the jobs that use it";

static const char *rbbench_report_block(rbbench_session *s, rbbench_log *block, uint64_t end) {
    for (uint64_t at = 0; at < end;) {
        rbbench_record *r = (rbbench_record *)(void *)((char *)(block + 1) + at);
        if (s->reported == s->answered || r->size < sizeof *r || r->size > end - at)
            return rbbench_kept_frame;
        at += r->size;
        const char *problem = rbbench_report_record(s, r);
        if (problem)
            return problem;
    }
    return NULL;
}

/* Moves the requests that have ended from the log to the reply. */
static const char *rbbench_report_log(rbbench_session *s) {
    const char *problem = NULL;
    for (rbbench_log *block = s->frame.log; !problem; block = (rbbench_log *)(uintptr_t)block->next) {
        const uint64_t claimed = rbbench_atomic_add(&block->claimed, 0);
        if (claimed <= block->capacity) {
            problem = rbbench_report_block(s, block, claimed);
            break;
        }
        if (block->next == RBBENCH_NO_BLOCK)
            problem = "one tick reported more zones, effects and observations than fit in memory, or in 1 GiB "
                      "(about 10 million zones): move them out of the innermost loops";
        else
            problem = block->next ? rbbench_report_block(s, block, block->end) : rbbench_kept_frame;
    }
    if (problem)
        s->answered = s->reported; /* so that the fault is that request's */
    rbbench_clear_log(s);
    return problem;
}

/* ---- The table's snapshots ---- */

static size_t rbbench_with_spare(size_t size) { return size + size / 4 + RBBENCH_PAGE; }

/* Has the game write into a buffer, with room for so many bytes beyond its size. */
static const char *rbbench_fill(rbbench_session *s, const char *name, rbbench_save_fn save, void *context, rbbench_buffer *b,
                                size_t beyond) {
    unsigned char nothing = 0; /* memcpy refuses NULL */
    for (int again = 0;; again = 1) {
        const size_t size = save(context, b->data ? b->data : &nothing, b->capacity);
        if (size == RBBENCH_FAILED)
            return RBBENCH_PROBLEM(s, "%s returned RBBENCH_FAILED", name);
        if (size > RBBENCH_MAX_BYTES)
            return RBBENCH_PROBLEM(s, "%s returned %.0f: want the size in bytes, at most 1 GiB", name, (double)size);
        if (b->data && size + beyond <= b->capacity) {
            b->size = size;
            return NULL;
        }
        if (again)
            return RBBENCH_PROBLEM(s, "%s got the room it asked for, then asked for %u bytes: return the same size for the same state",
                                   name, (unsigned)size);
        rbbench_reserve(b, rbbench_with_spare(size));
    }
}

static rbbench_buffer *rbbench_snapshot(const rbbench_session *s, uint64_t slot) { return s->snapshots + slot * s->part_count; }

static const char *rbbench_save_parts(rbbench_session *s) {
    const int spans = s->part_count > 1;
    for (size_t i = 0; i < s->part_count; i++) {
        const rbbench_part *part = &s->parts[i];
        rbbench_buffer *b = rbbench_snapshot(s, s->request.slot) + i;
        if (spans)
            rbbench_note(&s->frame, RBBENCH_LOG_BEGIN_SPAN, i, 0);
        const char *problem = rbbench_fill(s, "save", part->save, part->context ? part->context : s->context, b, 0);
        if (problem)
            return problem;
        if (spans) {
            rbbench_note(&s->frame, RBBENCH_LOG_END_SPAN, i, RBBENCH_OF_PART);
            rbbench_note(&s->frame, RBBENCH_LOG_PART_SIZE, i, b->size);
        }
        s->request.saved_bytes += b->size;
        if (b->size + b->size / 8 >= s->reserved[i]) { /* half of the spare room has gone */
            s->reserved[i] = rbbench_with_spare(b->size);
            s->outgrown = 1;
        }
    }
    return NULL;
}

/* Lets a state grow between ticks, and not at the cost of the game's saves. */
static void rbbench_grow_snapshots(rbbench_session *s) {
    for (size_t i = 0; s->outgrown && i < s->start.slot_count * s->part_count; i++)
        if (s->snapshots[i].data)
            rbbench_reserve(&s->snapshots[i], s->reserved[i % s->part_count]);
    s->outgrown = 0;
}

static const char *rbbench_load_failure(rbbench_session *s, const char *message) {
    if (!message)
        return NULL;
    return RBBENCH_PROBLEM(s, "load failed: %s", *message ? message : "the game returned an empty message: return NULL for success");
}

static const char *rbbench_load_parts(rbbench_session *s) {
    const int spans = s->part_count > 1 || s->game->fix_up;
    for (size_t i = 0; i < s->part_count; i++) {
        const rbbench_part *part = &s->parts[i];
        const rbbench_buffer *b = rbbench_snapshot(s, s->request.slot) + i;
        if (!b->data)
            return "rbbench asked to load a slot that was never saved";
        if (spans)
            rbbench_note(&s->frame, RBBENCH_LOG_BEGIN_SPAN, i, 0);
        const char *message = part->load(part->context ? part->context : s->context, b->data, b->size);
        if (message)
            return rbbench_load_failure(s, message);
        if (spans)
            rbbench_note(&s->frame, RBBENCH_LOG_END_SPAN, i, RBBENCH_OF_PART);
    }
    return NULL;
}

static uint64_t rbbench_checksum(const rbbench_session *s, uint64_t slot) {
    if (s->game->checksum)
        return s->game->checksum(s->context);
    uint64_t sum = 0;
    for (size_t i = 0; i < s->part_count; i++)
        if (!s->parts[i].cosmetic)
            sum = rbbench_hash(sum, rbbench_snapshot(s, slot)[i].data, rbbench_snapshot(s, slot)[i].size);
    return sum;
}

/* ---- The table's tasks ---- */

enum { RBBENCH_DEFAULT_CHUNKS = 8, RBBENCH_MAX_ENTRIES = 4096 /* of any array, or chunks: far above real use */ };

/* Returns a list's next item and its length, and moves the list past it. NULL is the end. */
static const char *rbbench_next_item(const char **list, size_t *length) {
    if (!*list)
        return NULL;
    const char *item = *list + strspn(*list, ", \t\r\n");
    *length = strcspn(item, ",");
    *list = item + *length;
    while (*length && strchr(" \t\r\n", item[*length - 1]))
        --*length;
    return *length ? item : NULL;
}

static int rbbench_lists(const char *list, const char *name, size_t name_length) {
    size_t length;
    for (const char *item; (item = rbbench_next_item(&list, &length)) != NULL;)
        if (length == name_length && !memcmp(item, name, length))
            return 1;
    return 0;
}

/* Puts a task in the order after those that it follows, as rbbench's scheduler does.
 * rbbench itself refuses a cycle or an unknown name. */
static void rbbench_place_task(rbbench_session *s, size_t task, char *seen, size_t *placed) {
    if (seen[task])
        return;
    seen[task] = 1;
    const char *after = s->game->tasks[task].after;
    size_t length;
    for (const char *name; (name = rbbench_next_item(&after, &length)) != NULL;)
        for (size_t i = 0; i < s->game->task_count; i++)
            if (!strncmp(s->game->tasks[i].name, name, length) && !s->game->tasks[i].name[length])
                rbbench_place_task(s, i, seen, placed);
    s->order[(*placed)++] = task;
}

/* A task also follows the last one before it to hold each of its resources. */
static void rbbench_declare_task(rbbench_session *s, size_t task) {
    const rbbench_task *tasks = s->game->tasks;
    rbbench_put(&s->out, RBBENCH_WIRE_TASK, tasks[task].when, 0, 0, 0);
    rbbench_put_text(&s->out, tasks[task].name);
    rbbench_put_next_text(&s->out, tasks[task].after);
    const char *resources = tasks[task].exclusive;
    size_t length;
    for (const char *resource; (resource = rbbench_next_item(&resources, &length)) != NULL;) {
        const char *holder = NULL;
        for (const size_t *other = s->order; *other != task; other++)
            if (rbbench_lists(tasks[*other].exclusive, resource, length))
                holder = tasks[*other].name;
        if (holder && !rbbench_lists(tasks[task].after, holder, strlen(holder))) {
            rbbench_put_text(&s->out, ",");
            rbbench_put_text(&s->out, holder);
        }
    }
}

static void rbbench_run_task(const rbbench_session *s, size_t index) {
    const rbbench_task *task = &s->game->tasks[index];
    void *context = task->context ? task->context : s->context;
    const size_t chunks = task->run ? 1 : task->chunks ? task->chunks : (size_t)RBBENCH_DEFAULT_CHUNKS;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        rbbench_begin_task(&s->frame, index);
        if (task->run) {
            task->run(context, &s->frame);
        } else {
            const size_t count = task->count(context), lo = count * chunk / chunks, hi = count * (chunk + 1) / chunks;
            if (lo < hi)
                task->run_range(context, &s->frame, lo, hi);
        }
        rbbench_end_task(&s->frame, index);
    }
}

static void rbbench_run_tasks(const rbbench_session *s) {
    for (size_t i = 0; i < s->game->task_count; i++) {
        const uint32_t when = s->game->tasks[s->order[i]].when;
        if (s->request.kind == RBBENCH_CONFIRM ? when == RBBENCH_ON_CONFIRM
                                               : when == RBBENCH_EVERY_PASS || (when == RBBENCH_RENDER_ONLY && !s->frame.resimulating))
            rbbench_run_task(s, s->order[i]);
    }
}

/* ---- Starting ---- */

static const char *rbbench_check_array(rbbench_session *s, const char *kind, const void *array, size_t count) {
    if (count > RBBENCH_MAX_ENTRIES)
        return RBBENCH_PROBLEM(s, "%s_count is %.0f: want the number of %ss, at most %d", kind, (double)count, kind, RBBENCH_MAX_ENTRIES);
    if (!array != !count)
        return RBBENCH_PROBLEM(s, "only one of %ss and %s_count is set: set both or neither", kind, kind);
    return NULL;
}

/* Checks what is read before create, and finds the default number of players. */
static const char *rbbench_check_description(rbbench_session *s, uint64_t *players) {
    const rbbench_game *g = s->game;
    const rbbench_version version = RBBENCH_VERSION;
    if (!g || memcmp(&g->version, &version, sizeof version) != 0)
        return "the table's version is not this rbbench.h's: start from a zeroed table and set version to RBBENCH_VERSION";
    if (!(g->rate >= 0 && g->rate <= INT32_MAX))
        return RBBENCH_PROBLEM(s, "rate is %g: want ticks a second, or 0 for 60", g->rate);
    if (rbbench_check_array(s, "param", g->params, g->param_count) || rbbench_check_array(s, "control", g->controls, g->control_count))
        return s->problem;
    for (size_t i = 0; i < g->control_count; i++) {
        if (g->controls[i].kind < RBBENCH_BUTTON || g->controls[i].kind > RBBENCH_CHOICE)
            return RBBENCH_PROBLEM(s, "controls[%u]: kind is %u: want RBBENCH_BUTTON, RBBENCH_AXIS, RBBENCH_RANGE or RBBENCH_CHOICE",
                                   (unsigned)i, (unsigned)g->controls[i].kind);
        if (g->controls[i].type > RBBENCH_F64)
            return RBBENCH_PROBLEM(s, "controls[%u]: type is %u: want one of RBBENCH_U8 to RBBENCH_F64, or 0", (unsigned)i,
                                   (unsigned)g->controls[i].type);
    }
    *players = g->players ? g->players : 2;
    if (!g->players_param)
        return NULL;
    for (size_t i = 0; i < g->param_count; i++)
        if (g->params[i].name && g->params[i].default_value && !strcmp(g->params[i].name, g->players_param)) {
            *players = strtoul(g->params[i].default_value, NULL, 10);
            return NULL;
        }
    return RBBENCH_PROBLEM(s, "players_param is \"%s\": want the name of one of params, with a default_value", g->players_param);
}

static void rbbench_declare_control(rbbench_message *m, const rbbench_control *c) {
    static const char *const kinds[] = {"", "button", "axis", "range", "choice"};
    static const char *const types[] = {"", "u8", "i8", "u16", "i16", "u32", "i32", "f32", "f64"};
    uint64_t least, most;
    memcpy(&least, &c->min, sizeof least);
    memcpy(&most, &c->max, sizeof most);
    rbbench_put(m, RBBENCH_WIRE_CONTROL, (uint64_t)c->byte * 8 + c->bit, c->bits, least, most);
    rbbench_put_text(m, c->name);
    rbbench_put_next_text(m, kinds[c->kind]);
    rbbench_put_next_text(m, types[c->type]);
    rbbench_put_next_text(m, c->choices);
    rbbench_put_next_text(m, c->menu ? "menu" : "");
}

static void rbbench_greet(rbbench_session *s) {
    const rbbench_game *g = s->game;
    uint64_t players = 0;
    const char *problem = rbbench_check_description(s, &players);
    if (problem) {
        rbbench_put(&s->out, RBBENCH_WIRE_HELLO, RBBENCH_WIRE_VERSION, (uint64_t)rbbench_process_id(), 0, 0);
        rbbench_put(&s->out, RBBENCH_WIRE_FAULT, 0, 0, 0, 0);
        rbbench_put_text(&s->out, problem);
        s->stage = RBBENCH_FINISHED;
        return;
    }
    s->frame.input_size = g->input_size ? g->input_size : (uint32_t)sizeof(rbbench_pad);
    rbbench_put(&s->out, RBBENCH_WIRE_HELLO, RBBENCH_WIRE_VERSION, (uint64_t)rbbench_process_id(), players, s->frame.input_size);
    rbbench_put_text(&s->out, g->name);
    const int flags = (g->no_rollback ? RBBENCH_NEVER_ROLLS_BACK : 0) | (g->bot ? RBBENCH_HAS_BOT : 0);
    rbbench_put(&s->out, RBBENCH_WIRE_ABOUT, (uint64_t)(g->rate * 1000 + 0.5), (uint64_t)flags, 0, 0);
    rbbench_put_text(&s->out, g->description);
    for (size_t i = 0; i < g->param_count; i++) {
        const rbbench_param *p = &g->params[i];
        const int sets_players = p->name && g->players_param && !strcmp(p->name, g->players_param);
        rbbench_put(&s->out, RBBENCH_WIRE_PARAM, (uint64_t)p->min, (uint64_t)p->max, (uint64_t)sets_players, 0);
        rbbench_put_text(&s->out, p->name);
        rbbench_put_next_text(&s->out, p->default_value);
        rbbench_put_next_text(&s->out, p->description);
        rbbench_put_next_text(&s->out, p->choices);
    }
    for (size_t i = 0; i < g->control_count; i++)
        rbbench_declare_control(&s->out, &g->controls[i]);
}

rbbench_session *rbbench_connect(const rbbench_game *game, void *context) {
    rbbench_pipe requests, replies;
    if (!rbbench_open_pipe("RBBENCH_REQUESTS", 0, &requests))
        return NULL;
    if (!rbbench_open_pipe("RBBENCH_REPLIES", 1, &replies)) {
        rbbench_close_pipe(requests);
        return NULL;
    }
    rbbench_session *s = (rbbench_session *)rbbench_zeroed(1, sizeof *s);
    s->game = game, s->context = context, s->has_loop = 1;
    s->requests = requests, s->replies = replies;
    s->first_log = (rbbench_log *)rbbench_zeroed(1, sizeof(rbbench_log) + RBBENCH_FIRST_LOG);
    s->first_log->capacity = RBBENCH_FIRST_LOG;
    s->frame.size = sizeof s->frame;
    s->frame.log = s->first_log, s->frame.log_limit = RBBENCH_MAX_BYTES, s->frame.allocate = calloc;
    s->frame.read_clock = rbbench_now, s->frame.thread_id = rbbench_thread_id;
    rbbench_greet(s);
    rbbench_send(s->replies, &s->out);
    rbbench_watch_crashes();
    rbbench_watch_exceptions(s);
    return s;
}

static void rbbench_read_start(rbbench_session *s) {
    rbbench_setup *setup = &s->start.setup;
    rbbench_wire r;
    rbbench_reserve(&s->texts, s->in.bytes.size); /* so that the texts never move */
    for (const unsigned char *data; (data = rbbench_take(&s->in, &r)) != NULL;) {
        const char *text = (const char *)s->texts.data + s->texts.size;
        rbbench_add(&s->texts, data, r.size);
        rbbench_add(&s->texts, "\0", 2); /* the second is the value of a setting with none */
        if (r.kind == RBBENCH_WIRE_SETTING) {
            const rbbench_setting setting = {text, text + strlen(text) + 1};
            rbbench_add(&s->settings, &setting, sizeof setting);
        } else if (r.kind == RBBENCH_WIRE_START) {
            setup->seed = r.a, setup->players = (uint32_t)r.b, setup->content = r.size ? text : NULL;
            s->start.slot_count = (size_t)r.c, s->start.workers = r.d ? (uint32_t)r.d : 1;
        }
    }
    rbbench_reserve(&s->settings, sizeof(rbbench_setting)); /* never NULL */
    setup->size = sizeof *setup;
    setup->settings = (const rbbench_setting *)(void *)s->settings.data;
    setup->setting_count = s->settings.size / sizeof(rbbench_setting);
    s->frame.players = setup->players;
}

const rbbench_start *rbbench_await_start(rbbench_session *s) {
    if (s && s->stage == RBBENCH_GREETED) {
        s->stage = rbbench_receive(s->requests, &s->in) ? RBBENCH_STARTING : RBBENCH_FINISHED;
        if (s->stage == RBBENCH_STARTING)
            rbbench_read_start(s);
    }
    return s && s->stage != RBBENCH_FINISHED ? &s->start : NULL;
}

static const char *rbbench_set_up_tasks(rbbench_session *s) {
    const rbbench_game *g = s->game;
    if (rbbench_check_array(s, "task", g->tasks, g->task_count))
        return s->problem;
    for (size_t i = 0; i < g->task_count; i++) {
        const rbbench_task *t = &g->tasks[i];
        const int can_be_a_job = s->has_loop || (g->step && t->when != RBBENCH_ON_CONFIRM);
        s->runs_tasks |= !can_be_a_job || t->run || t->count || t->run_range;
    }
    for (size_t i = 0; i < g->task_count; i++) {
        const rbbench_task *t = &g->tasks[i];
        if (!t->name || !*t->name)
            return RBBENCH_PROBLEM(s, "tasks[%u] has no name: name it, or lower task_count", (unsigned)i);
        if (t->when > RBBENCH_ON_CONFIRM)
            return RBBENCH_PROBLEM(s, "task \"%s\": when is %u: want RBBENCH_EVERY_PASS, RBBENCH_RENDER_ONLY or RBBENCH_ON_CONFIRM",
                                   t->name, (unsigned)t->when);
        if (t->chunks > RBBENCH_MAX_ENTRIES)
            return RBBENCH_PROBLEM(s, "task \"%s\": chunks is %.0f: want at most %d", t->name, (double)t->chunks, RBBENCH_MAX_ENTRIES);
        if (s->runs_tasks && (t->run ? t->count || t->run_range : !t->count || !t->run_range))
            return RBBENCH_PROBLEM(s, "task \"%s\" needs either run, or both count and run_range", t->name);
    }
    if (!s->has_loop && !g->step && !g->task_count)
        return "step is NULL: set step, or tasks";
    char *seen = (char *)rbbench_zeroed(g->task_count, 1);
    s->order = (size_t *)rbbench_zeroed(g->task_count, sizeof *s->order);
    for (size_t i = 0, placed = 0; i < g->task_count; i++)
        rbbench_place_task(s, i, seen, &placed);
    free(seen);
    return NULL;
}

static const char *rbbench_set_up_snapshots(rbbench_session *s) {
    const rbbench_game *g = s->game;
    if (rbbench_check_array(s, "part", g->parts, g->part_count))
        return s->problem;
    if (g->save_slot || g->load_slot)
        return g->save_slot && g->load_slot && g->checksum ? NULL : "a game of slots needs all of save_slot, load_slot and checksum";
    if (s->has_loop && !g->part_count && !g->save && !g->load)
        return g->checksum ? NULL : "checksum is NULL: an engine that keeps its own snapshots needs it, to find desyncs";
    if (!g->part_count && (!g->save || !g->load))
        return RBBENCH_PROBLEM(s, "%s is NULL: set save and load, or parts, or slots", g->save ? "load" : "save");
    for (size_t i = 0; i < g->part_count; i++) {
        if (!g->parts[i].name || !*g->parts[i].name)
            return RBBENCH_PROBLEM(s, "parts[%u] has no name: name it, or lower part_count", (unsigned)i);
        if (!g->parts[i].save || !g->parts[i].load)
            return RBBENCH_PROBLEM(s, "part \"%s\" needs save and load", g->parts[i].name);
    }
    s->whole.name = "state", s->whole.save = g->save, s->whole.load = g->load;
    s->parts = g->part_count ? g->parts : &s->whole;
    s->part_count = g->part_count ? g->part_count : 1;
    s->snapshots = (rbbench_buffer *)rbbench_zeroed(s->start.slot_count, s->part_count * sizeof *s->snapshots);
    s->reserved = (size_t *)rbbench_zeroed(s->part_count, sizeof *s->reserved);
    return NULL;
}

/* Creates the game, and tells rbbench what it can do. */
static const char *rbbench_get_ready(rbbench_session *s) {
    const rbbench_game *g = s->game;
    const char *problem = g->create ? g->create(&s->start.setup, &s->context) : NULL;
    if (problem || (problem = rbbench_set_up_tasks(s)) != NULL || (problem = rbbench_set_up_snapshots(s)) != NULL)
        return problem;
    const int abilities = (s->part_count ? RBBENCH_GIVES_BYTES : 0) | (g->checksum ? RBBENCH_LIVE_CHECKSUM : 0) |
                          (g->dump ? RBBENCH_GIVES_DUMP : 0) | (g->save_slot ? RBBENCH_LOAD_USES_SLOT : 0);
    s->thread = rbbench_thread_id();
    rbbench_put(&s->out, RBBENCH_WIRE_READY, (uint64_t)abilities, s->thread, 0, 0);
    for (size_t i = 0; i < g->task_count; i++)
        rbbench_declare_task(s, i);
    for (size_t i = 0; i < s->part_count; i++) {
        rbbench_put(&s->out, RBBENCH_WIRE_PART, s->parts[i].cosmetic != 0, 0, 0, 0);
        rbbench_put_text(&s->out, s->parts[i].name);
    }
    rbbench_send(s->replies, &s->out);
    s->stage = RBBENCH_BETWEEN_TICKS;
    return NULL;
}

/* ---- Playing ---- */

static int rbbench_is_for_engine(const rbbench_session *s, uint32_t kind) {
    if (kind == RBBENCH_LOAD || kind == RBBENCH_SAVE)
        return !s->part_count && !s->game->save_slot;
    return !s->runs_tasks && (kind == RBBENCH_CONFIRM || (kind == RBBENCH_ADVANCE && !s->game->step));
}

static int rbbench_is_possible(const rbbench_session *s, const rbbench_wire *r) {
    const int has_slot = r->a < s->start.slot_count;
    switch (r->kind) {
    case RBBENCH_LOAD:
    case RBBENCH_SAVE: return has_slot;
    case RBBENCH_ADVANCE: return r->size == s->frame.players * s->frame.input_size;
    case RBBENCH_WIRE_CHECKSUM: return has_slot || s->game->checksum;
    case RBBENCH_WIRE_DUMP: return s->game->dump != NULL;
    case RBBENCH_WIRE_EXPORT: return has_slot && s->part_count;
    case RBBENCH_WIRE_IMPORT: return has_slot && r->b < s->part_count;
    case RBBENCH_WIRE_BOT: return s->game->bot && r->b < s->frame.players && r->size == s->frame.input_size;
    default: return 1;
    }
}

/* Checks a message before any of it is timed. Returns whether it has work for the engine. */
static int rbbench_open_tick(rbbench_session *s) {
    rbbench_message scan = s->in;
    rbbench_wire r;
    int for_engine = 0;
    s->stage = RBBENCH_IN_TICK;
    const char *problem = rbbench_report_log(s); /* which must be empty */
    while (!problem && rbbench_take(&scan, &r)) {
        for_engine |= rbbench_is_for_engine(s, r.kind);
        if (!rbbench_is_possible(s, &r))
            problem = RBBENCH_PROBLEM(s, "rbbench sent a request of kind %u that does not fit this game", (unsigned)r.kind);
    }
    if (problem)
        rbbench_fail(s, problem);
    return for_engine && !problem;
}

static void rbbench_begin_request(rbbench_session *s, const rbbench_wire *r, const unsigned char *data) {
    const int advances = r->kind == RBBENCH_ADVANCE, has_slot = r->kind == RBBENCH_LOAD || r->kind == RBBENCH_SAVE;
    const rbbench_request request = {r->kind, &s->frame, has_slot ? (size_t)r->a : 0, 0};
    s->request = request;
    s->frame.number = (int64_t)(has_slot ? r->b : r->a);
    s->frame.inputs = advances ? data : NULL;
    s->frame.resimulating = advances && (r->b & RBBENCH_IS_RESIMULATING);
    s->frame.confirmed = r->kind == RBBENCH_CONFIRM || (advances && (r->b & RBBENCH_IS_CONFIRMED));
    s->frame.verifying = advances && (r->b & RBBENCH_IS_VERIFYING);
}

static void rbbench_end_request(rbbench_session *s, uint64_t result) {
    if (s->request.kind == RBBENCH_LOAD && s->game->fix_up) {
        rbbench_begin_zone(&s->frame, "fix-up");
        s->game->fix_up(s->context);
        rbbench_end_zone(&s->frame);
    }
    rbbench_note(&s->frame, RBBENCH_LOG_DONE, 0, s->request.kind == RBBENCH_SAVE ? s->request.saved_bytes : result);
    s->answered++;
}

/* Bytes go straight into the reply, so all before them must be there. */
static const char *rbbench_put_bytes(rbbench_session *s, const rbbench_buffer *buffers, size_t count) {
    const char *problem = rbbench_report_log(s);
    for (size_t i = 0; i < count && !problem; i++) {
        rbbench_put(&s->out, RBBENCH_WIRE_BYTES, 0, 0, 0, 0);
        rbbench_put_data(&s->out, buffers[i].data, buffers[i].size);
    }
    return problem;
}

static const char *rbbench_ask_bot(rbbench_session *s, const rbbench_wire *r, const unsigned char *data) {
    s->bot_input.size = 0;
    rbbench_add(&s->bot_input, data, r->size);
    const rbbench_turn turn = {sizeof turn, (uint32_t)r->b, (int64_t)r->a, r->c, s->bot_input.data, r->size};
    s->game->bot(s->context, &turn);
    return rbbench_put_bytes(s, &s->bot_input, 1);
}

/* Carries out a request through the table. */
static const char *rbbench_carry_out(rbbench_session *s, const rbbench_wire *r, const unsigned char *data) {
    const rbbench_game *g = s->game;
    const char *problem = NULL;
    uint64_t result = 0;
    rbbench_buffer *part;
    switch (r->kind) {
    case RBBENCH_LOAD:
        problem = g->load_slot ? rbbench_load_failure(s, g->load_slot(s->context, s->request.slot)) : rbbench_load_parts(s);
        break;
    case RBBENCH_SAVE:
        if (g->save_slot)
            g->save_slot(s->context, s->request.slot);
        else
            problem = rbbench_save_parts(s);
        break;
    case RBBENCH_ADVANCE:
    case RBBENCH_CONFIRM:
        if (s->runs_tasks)
            rbbench_run_tasks(s);
        else
            g->step(s->context, &s->frame);
        break;
    case RBBENCH_WIRE_CHECKSUM:
        result = rbbench_checksum(s, r->a);
        break;
    case RBBENCH_WIRE_DUMP:
        if ((problem = rbbench_fill(s, "dump", g->dump, s->context, &s->dump, 1)) == NULL)
            problem = rbbench_put_bytes(s, &s->dump, 1);
        break;
    case RBBENCH_WIRE_EXPORT:
        problem = rbbench_put_bytes(s, rbbench_snapshot(s, r->a), s->part_count);
        break;
    case RBBENCH_WIRE_IMPORT:
        part = rbbench_snapshot(s, r->a) + r->b;
        part->size = 0;
        rbbench_reserve(part, rbbench_with_spare(r->size));
        rbbench_add(part, data, r->size);
        break;
    case RBBENCH_WIRE_BOT:
        problem = rbbench_ask_bot(s, r, data);
        break;
    default:
        return NULL; /* from a newer rbbench */
    }
    if (!problem)
        rbbench_end_request(s, result);
    return problem;
}

rbbench_request *rbbench_next_request(rbbench_session *s) {
    rbbench_wire r;
    const char *problem = NULL;
    if (s && s->stage == RBBENCH_IN_REQUEST) {
        rbbench_end_request(s, 0);
    } else if (s && s->stage == RBBENCH_IN_TICK) {
        s->stage = RBBENCH_IN_REQUEST;
        /* cppcheck-suppress autoVariables ; it is only ever compared */
        s->stack_top = (uintptr_t)&r;
        s->began = rbbench_now();
    } else {
        return NULL;
    }
    for (const unsigned char *data; !problem && (data = rbbench_take(&s->in, &r)) != NULL;) {
        rbbench_begin_request(s, &r, data);
        if (rbbench_is_for_engine(s, r.kind))
            return &s->request;
        problem = rbbench_carry_out(s, &r, data);
    }
    if (problem || (problem = rbbench_report_log(s)) != NULL) {
        rbbench_fail(s, problem);
        return NULL;
    }
    rbbench_grow_snapshots(s);
    s->answered = s->reported = 0;
    s->stage = RBBENCH_BETWEEN_TICKS;
    rbbench_send(s->replies, &s->out);
    return NULL;
}

int rbbench_next_tick(rbbench_session *s) {
    if (!s || !rbbench_await_start(s))
        return 0;
    const char *problem = NULL;
    if (s->stage == RBBENCH_STARTING)
        problem = rbbench_get_ready(s);
    else if (s->stage != RBBENCH_BETWEEN_TICKS)
        problem = "rbbench_next_tick was called with requests left: call rbbench_next_request until it returns NULL";
    if (problem)
        rbbench_fail(s, problem);
    while (s->stage == RBBENCH_BETWEEN_TICKS) {
        if (!rbbench_receive(s->requests, &s->in))
            s->stage = RBBENCH_FINISHED;
        else if (rbbench_open_tick(s))
            return 1;
        else
            rbbench_next_request(s); /* the table answers all of it */
    }
    return 0;
}

void rbbench_disconnect(rbbench_session *s) {
    if (!s)
        return;
    rbbench_watch_exceptions(NULL);
    rbbench_close_pipe(s->requests);
    rbbench_close_pipe(s->replies);
    for (uint64_t next = (uintptr_t)s->first_log; next > RBBENCH_NO_BLOCK;) {
        rbbench_log *block = (rbbench_log *)(uintptr_t)next;
        next = block->next;
        free(block);
    }
    for (size_t i = 0; i < s->start.slot_count * s->part_count; i++)
        free(s->snapshots[i].data);
    free(s->snapshots), free(s->reserved), free(s->order), free(s->dump.data), free(s->bot_input.data);
    free(s->in.bytes.data), free(s->out.bytes.data), free(s->settings.data), free(s->texts.data);
    free(s);
}

int rbbench_serve(const rbbench_game *game) {
    rbbench_session *s = rbbench_connect(game, NULL);
    if (!s)
        return 0;
    s->has_loop = 0;
    rbbench_next_tick(s); /* the table answers every tick, so this returns only at the end */
    rbbench_disconnect(s);
    return 1;
}

/* ---- GGPO ---- */

/* What the adapter rolls back with the game. It follows the game's bytes in a snapshot,
 * so that their offsets stay the game's, and another process gets it too. */
typedef struct rbbench_ggpo_place {
    int frame;        /* as GGPO counts: the frames simulated so far */
    int has_checksum; /* the game's has changed since the start */
} rbbench_ggpo_place;

/* In a snapshot it is added to has_checksum. Bytes that do not end in it are a buffer of
 * the game's own, from a clip or --state. */
enum { RBBENCH_GGPO_MARK = 0x7262e9a4 };

typedef struct rbbench_ggpo_saved {
    unsigned char *buffer;
    int len, checksum;
    rbbench_ggpo_place place;
} rbbench_ggpo_saved;

/* GGPO's callbacks take no context, so their game is one to a process as well. */
static struct {
    rbbench_game game, table; /* as given, and as completed */
    rbbench_ggpo callbacks;
    rbbench_ggpo_place place;
    int first_checksum, has_warned;
    int live_checksum; /* from a save since the last step or load, or 0 */
    rbbench_buffer kept, aligned;
    /* The state is a buffer of the game's own, which aligned holds. No one has said what
     * frame it is of, so until a step it stands in for save_game_state's. */
    int is_unplaced;
} rbbench_ggpo_game;

static void rbbench_ggpo_step(void *context, const rbbench_frame *f) {
    rbbench_ggpo_game.game.step(context, f);
    rbbench_ggpo_game.place.frame = (int)f->number + 1;
    rbbench_ggpo_game.live_checksum = rbbench_ggpo_game.is_unplaced = 0;
}

/* GGPO ignores what its callbacks return, but a game that returns false has failed. Neither
 * checksum nor save_slot can say so, and so this ends the process. */
static rbbench_ggpo_saved rbbench_ggpo_save_state(void) {
    rbbench_ggpo_saved saved = {NULL, 0, 0, {0, 0}};
    const int frame = rbbench_ggpo_game.place.frame;
    if (!rbbench_ggpo_game.callbacks.save_game_state(&saved.buffer, &saved.len, &saved.checksum, frame) || !saved.buffer || saved.len < 0) {
        fprintf(stderr, "rbbench.h: save_game_state failed at frame %d: want true, a buffer and its length\n", frame);
        _Exit(EXIT_FAILURE);
    }
    rbbench_ggpo_game.live_checksum = saved.checksum;
    rbbench_ggpo_game.place.has_checksum |= saved.checksum != rbbench_ggpo_game.first_checksum;
    saved.place = rbbench_ggpo_game.place;
    return saved;
}

static const char *rbbench_ggpo_load_state(const rbbench_ggpo_saved *saved) {
    rbbench_ggpo_game.place = saved->place;
    rbbench_ggpo_game.live_checksum = 0;
    return rbbench_ggpo_game.callbacks.load_game_state(saved->buffer, saved->len) ? NULL : "load_game_state returned false";
}

static size_t rbbench_ggpo_save(void *context, void *dst, size_t capacity) {
    const rbbench_buffer *unplaced = &rbbench_ggpo_game.aligned;
    if (rbbench_ggpo_game.is_unplaced) {
        if (unplaced->size <= capacity)
            memcpy(dst, unplaced->data, unplaced->size);
        return unplaced->size;
    }
    const rbbench_ggpo_saved saved = rbbench_ggpo_save_state();
    const size_t len = (size_t)saved.len, size = len + sizeof saved.place;
    (void)context;
    if (size <= capacity) {
        memcpy(dst, saved.buffer, len);
        const rbbench_ggpo_place marked = {saved.place.frame, saved.place.has_checksum + RBBENCH_GGPO_MARK};
        memcpy((char *)dst + len, &marked, sizeof marked);
    }
    rbbench_ggpo_game.callbacks.free_buffer(saved.buffer);
    return size;
}

static const char *rbbench_ggpo_load(void *context, const void *src, size_t size) {
    enum { RBBENCH_MALLOC_ALIGNMENT = 16 };
    rbbench_ggpo_saved saved = {(unsigned char *)(uintptr_t)src, 0, 0, {0, 0}};
    rbbench_ggpo_place marked = {0, 0};
    (void)context;
    if (!size)
        return "the snapshot is empty";
    if (size >= sizeof marked)
        memcpy(&marked, saved.buffer + size - sizeof marked, sizeof marked);
    saved.len = (int)size;
    rbbench_ggpo_game.is_unplaced = marked.has_checksum != RBBENCH_GGPO_MARK && marked.has_checksum != RBBENCH_GGPO_MARK + 1;
    if (!rbbench_ggpo_game.is_unplaced) {
        saved.len -= (int)sizeof marked;
        saved.place.frame = marked.frame, saved.place.has_checksum = marked.has_checksum - RBBENCH_GGPO_MARK;
    }
    if (rbbench_ggpo_game.is_unplaced || (uintptr_t)src % RBBENCH_MALLOC_ALIGNMENT) { /* the game expects its own buffer back */
        rbbench_ggpo_game.aligned.size = 0;
        rbbench_add(&rbbench_ggpo_game.aligned, src, size);
        saved.buffer = rbbench_ggpo_game.aligned.data;
    }
    return rbbench_ggpo_load_state(&saved);
}

static rbbench_ggpo_saved *rbbench_ggpo_slot(size_t slot) {
    rbbench_reserve(&rbbench_ggpo_game.kept, (slot + 1) * sizeof(rbbench_ggpo_saved));
    return (rbbench_ggpo_saved *)(void *)rbbench_ggpo_game.kept.data + slot;
}

static void rbbench_ggpo_save_slot(void *context, size_t slot) {
    rbbench_ggpo_saved *saved = rbbench_ggpo_slot(slot);
    (void)context;
    if (saved->buffer)
        rbbench_ggpo_game.callbacks.free_buffer(saved->buffer);
    *saved = rbbench_ggpo_save_state();
}

static const char *rbbench_ggpo_load_slot(void *context, size_t slot) {
    (void)context;
    return rbbench_ggpo_load_state(rbbench_ggpo_slot(slot));
}

static uint64_t rbbench_ggpo_checksum(void *context) {
    const int idle_frames = 60; /* for which a real checksum may well stand still as a match opens */
    (void)context;
    if (rbbench_ggpo_game.is_unplaced)
        return rbbench_hash(0, rbbench_ggpo_game.aligned.data, rbbench_ggpo_game.aligned.size);
    if (rbbench_ggpo_game.live_checksum && rbbench_ggpo_game.place.has_checksum)
        return (uint32_t)rbbench_ggpo_game.live_checksum;
    const rbbench_ggpo_saved saved = rbbench_ggpo_save_state();
    if (saved.checksum && !saved.place.has_checksum && saved.place.frame > idle_frames && !rbbench_ggpo_game.has_warned) {
        rbbench_ggpo_game.has_warned = 1;
        fprintf(stderr, "rbbench.h: save_game_state's checksum has not changed in %d frames, so no desync can show. If it is only "
                        "a stand-in, make it 0, and the whole buffer is compared.\n", saved.place.frame);
    }
    /* A real one may be 0 before the first frame, and now and then later. */
    const int is_real = saved.checksum || saved.place.has_checksum || saved.place.frame == 0;
    const uint64_t sum = is_real ? (uint32_t)saved.checksum : rbbench_hash(0, saved.buffer, (size_t)saved.len);
    rbbench_ggpo_game.callbacks.free_buffer(saved.buffer);
    return sum;
}

static const char *rbbench_ggpo_create(const rbbench_setup *setup, void **context) {
    const rbbench_game *g = &rbbench_ggpo_game.game;
    const rbbench_ggpo *callbacks = &rbbench_ggpo_game.callbacks;
    if (!callbacks->save_game_state || !callbacks->load_game_state || !callbacks->free_buffer || !g->step || g->tasks || g->parts)
        return "rbbench_from_ggpo needs save_game_state, load_game_state, free_buffer, and a table with step and no tasks or parts";
    const char *problem = g->create ? g->create(setup, context) : NULL;
    if (problem)
        return problem;
    rbbench_ggpo_game.place.frame = rbbench_ggpo_game.is_unplaced = 0;
    const rbbench_ggpo_saved first = rbbench_ggpo_save_state();
    rbbench_ggpo_game.first_checksum = first.checksum;
    rbbench_ggpo_game.place.has_checksum = 0;
    callbacks->free_buffer(first.buffer);
    return NULL;
}

const rbbench_game *rbbench_from_ggpo(const rbbench_game *game, const rbbench_ggpo *callbacks) {
    rbbench_game *table = &rbbench_ggpo_game.table;
    *table = rbbench_ggpo_game.game = *game;
    rbbench_ggpo_game.callbacks = *callbacks;
    table->create = rbbench_ggpo_create, table->step = rbbench_ggpo_step;
    table->save = rbbench_ggpo_save, table->load = rbbench_ggpo_load;
    table->save_slot = callbacks->keep_buffers ? rbbench_ggpo_save_slot : NULL;
    table->load_slot = callbacks->keep_buffers ? rbbench_ggpo_load_slot : NULL;
    table->checksum = game->checksum ? game->checksum : rbbench_ggpo_checksum;
    return table;
}

/* ---- The C library's heap, for a game that runs without --snapshot memory ---- */

enum { RBBENCH_ALIGNMENT = 16 };

#ifdef _WIN32 /* whose aligned blocks can be resized only by one who knows their alignment */

/* It lies just before the game's bytes. */
typedef struct rbbench_plain {
    void *whole;
    size_t size;
} rbbench_plain;

static void *rbbench_plain_allocate(size_t alignment, size_t size) {
    void *whole = size < SIZE_MAX - alignment ? malloc(size + alignment) : NULL;
    if (!whole)
        return NULL;
    rbbench_plain *memory = (rbbench_plain *)(((uintptr_t)whole + alignment) & ~(uintptr_t)(alignment - 1));
    memory[-1].whole = whole, memory[-1].size = size; /* malloc aligns to 16, so there is room */
    return memory;
}

static void rbbench_plain_free(void *memory) {
    if (memory)
        free(((rbbench_plain *)memory)[-1].whole);
}

static void *rbbench_plain_resize(void *memory, size_t size) {
    const size_t old_size = ((rbbench_plain *)memory)[-1].size;
    void *moved = rbbench_plain_allocate(RBBENCH_ALIGNMENT, size);
    if (moved) {
        memcpy(moved, memory, old_size < size ? old_size : size);
        rbbench_plain_free(memory);
    }
    return moved;
}

#else

#ifndef __cplusplus
int posix_memalign(void **, size_t, size_t); /* which -std=c99 hides */
#endif

static void *rbbench_plain_allocate(size_t alignment, size_t size) {
    void *memory = NULL;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

static void *rbbench_plain_resize(void *memory, size_t size) { return realloc(memory, size); }
static void rbbench_plain_free(void *memory) { free(memory); }

#endif

/* ---- The arena ----
 *
 * It is a row of regions at a fixed address, each with a heap at its start and a stack at
 * its end. rbbench runs step, and every chunk of every task, on a stack of its own, and the
 * stack chooses the heap. So no address depends on the order in which tasks run. */
#ifdef __linux__

#include <sched.h>

enum {
    RBBENCH_REGION_BYTES = 1 << 30,
    RBBENCH_HEAP_BYTES = RBBENCH_REGION_BYTES - (16 << 20), /* the heap's lock follows */
    RBBENCH_BINS = 126,
    RBBENCH_EXACT_BINS = 32, /* have one size each; the others share each doubling among four */
    RBBENCH_IS_FREE = 1
};

typedef struct rbbench_replacement {
    const char *name;
    void (*function)(void);
} rbbench_replacement;

/* rbbench makes it, and names it in the environment while the library loads. */
typedef struct rbbench_arena {
    uintptr_t regions;
    uint64_t region_count, heap_count; /* the other stacks are not gameplay's, and have no heap */
    /* The C library's, since this library's own calls may be replaced. */
    int (*system_allocate)(void **, size_t, size_t);
    void *(*system_resize)(void *, size_t);
    void (*system_free)(void *);
    size_t (*system_size)(void *);
    /* The library fills these in. */
    void (*collect)(void);
    const rbbench_replacement *replacements; /* the last has no name */
    const char *unsaved_libraries;
} rbbench_arena;

/* Blocks follow it, up to top, and that much is saved. They are known by their offsets. */
typedef struct rbbench_heap {
    uint32_t top, index; /* top is 0 until the first use */
    void *returns;       /* a list of other heaps' blocks, freed here in this pass */
    uint64_t filled[2];  /* a bit for each bin that has a block */
    uint32_t bins[RBBENCH_BINS];
} rbbench_heap;

/* The game's bytes begin at next. Apart from this, a free block is all zeros, and its
 * neighbours are in use. */
typedef struct rbbench_block {
    uint32_t free_before, size; /* free_before is the size of the block before, if that is free */
    uint32_t next, previous;    /* in a free block's bin */
} rbbench_block;

enum { RBBENCH_BLOCK_HEAD = offsetof(rbbench_block, next) };

static rbbench_arena *rbbench_the_arena(void) {
    static RBBENCH_UNSAVED rbbench_arena *arena;
    static RBBENCH_UNSAVED int has_looked;
    if (!has_looked) { /* first while the library loads, so on one thread */
        const char *address = getenv("RBBENCH_ARENA");
        arena = address ? (rbbench_arena *)(uintptr_t)strtoull(address, NULL, 16) : NULL;
        has_looked = 1;
    }
    return arena;
}

static rbbench_heap *rbbench_heap_at(const rbbench_arena *a, uint64_t index) {
    return (rbbench_heap *)(a->regions + index * RBBENCH_REGION_BYTES);
}

/* Returns NULL for memory that is not the arena's. */
static rbbench_heap *rbbench_heap_of(const rbbench_arena *a, const void *memory) {
    const uint64_t index = ((uintptr_t)memory - a->regions) / RBBENCH_REGION_BYTES;
    return index < a->heap_count ? rbbench_heap_at(a, index) : NULL;
}

/* Returns NULL on a stack that has no heap. The game's own threads share the first. */
static rbbench_heap *rbbench_callers_heap(const rbbench_arena *a) {
    const uint64_t index = ((uintptr_t)__builtin_frame_address(0) - a->regions) / RBBENCH_REGION_BYTES;
    if (index >= a->region_count)
        return rbbench_heap_at(a, 0);
    return index < a->heap_count ? rbbench_heap_at(a, index) : NULL;
}

static void rbbench_lock_heap(const rbbench_arena *a, rbbench_heap *h) {
    while (__atomic_test_and_set((char *)h + RBBENCH_HEAP_BYTES, __ATOMIC_ACQUIRE))
        sched_yield();
    if (!h->top) {
        memset(h, 0, sizeof *h);
        h->top = sizeof *h;
        h->index = (uint32_t)(((uintptr_t)h - a->regions) / RBBENCH_REGION_BYTES);
    }
}

static void rbbench_unlock_heap(rbbench_heap *h) { __atomic_clear((char *)h + RBBENCH_HEAP_BYTES, __ATOMIC_RELEASE); }

static rbbench_block *rbbench_block_at(rbbench_heap *h, uint32_t at) { return (rbbench_block *)(void *)((char *)h + at); }

static void rbbench_arena_is_full(const rbbench_heap *h, size_t size) {
    fprintf(stderr, "rbbench.h: the arena is full: %zu bytes were asked for, with %u of %d in use: "
                    "look for a leak, and keep data that never changes out of it\n", size, h->top, RBBENCH_HEAP_BYTES);
    _Exit(EXIT_FAILURE);
}

/* Returns the offset of the block in use that memory belongs to. */
static uint32_t rbbench_offset_of(rbbench_heap *h, const void *memory) {
    const uint32_t at = (uint32_t)((const char *)memory - (char *)h) - RBBENCH_BLOCK_HEAD;
    const uint32_t size = (uintptr_t)memory % RBBENCH_ALIGNMENT || at < sizeof *h ? 0 : rbbench_block_at(h, at)->size;
    if (!size || size % RBBENCH_ALIGNMENT || (uint64_t)at + size > __atomic_load_n(&h->top, __ATOMIC_RELAXED)) {
        fprintf(stderr, "rbbench.h: the game freed or resized %p, which is no block of the arena: it was freed "
                        "already, or its pointer was kept where no rollback restores it\n", memory);
        _Exit(EXIT_FAILURE);
    }
    return at;
}

static uint32_t rbbench_block_size(const rbbench_heap *h, size_t size) {
    if (size > RBBENCH_HEAP_BYTES)
        rbbench_arena_is_full(h, size);
    return ((uint32_t)size + RBBENCH_BLOCK_HEAD + RBBENCH_ALIGNMENT - 1) / RBBENCH_ALIGNMENT * RBBENCH_ALIGNMENT;
}

static uint32_t rbbench_bin_of(uint32_t size) {
    const uint32_t units = size / RBBENCH_ALIGNMENT, doublings = 31 - (uint32_t)__builtin_clz(units);
    return units < RBBENCH_EXACT_BINS ? units : RBBENCH_EXACT_BINS + (doublings - 5) * 4 + (units >> (doublings - 2) & 3);
}

/* Makes a free block of zeros that lie between two blocks in use. */
static void rbbench_add_to_bin(rbbench_heap *h, uint32_t at, uint32_t size) {
    const uint32_t bin = rbbench_bin_of(size);
    rbbench_block *b = rbbench_block_at(h, at);
    b->size = size | RBBENCH_IS_FREE, b->next = h->bins[bin];
    if (b->next)
        rbbench_block_at(h, b->next)->previous = at;
    h->bins[bin] = at, h->filled[bin / 64] |= (uint64_t)1 << bin % 64;
    rbbench_block_at(h, at + size)->free_before = size;
}

/* Turns a free block back into zeros, and returns its size. */
static uint32_t rbbench_take_from_bin(rbbench_heap *h, uint32_t at) {
    rbbench_block *b = rbbench_block_at(h, at);
    const uint32_t size = b->size - RBBENCH_IS_FREE, bin = rbbench_bin_of(size);
    *(b->previous ? &rbbench_block_at(h, b->previous)->next : &h->bins[bin]) = b->next;
    if (b->next)
        rbbench_block_at(h, b->next)->previous = b->previous;
    if (!h->bins[bin])
        h->filled[bin / 64] &= ~((uint64_t)1 << bin % 64);
    rbbench_block_at(h, at + size)->free_before = 0;
    memset(b, 0, sizeof *b);
    return size;
}

/* Returns 0 if it finds no free block that is large enough. */
static uint32_t rbbench_find_block(rbbench_heap *h, uint32_t size) {
    const uint32_t own = rbbench_bin_of(size);
    if (h->bins[own] && rbbench_block_at(h, h->bins[own])->size >= size)
        return h->bins[own];
    for (uint32_t bin = own + 1; bin < RBBENCH_BINS; bin = (bin / 64 + 1) * 64) {
        const uint64_t larger = h->filled[bin / 64] >> bin % 64;
        if (larger)
            return h->bins[bin + (uint32_t)__builtin_ctzll(larger)];
    }
    return 0;
}

/* Past top lies what frames that were rolled back have left, which is not saved. */
static void rbbench_raise_top(rbbench_heap *h, uint32_t by) {
    if (by > RBBENCH_HEAP_BYTES - h->top)
        rbbench_arena_is_full(h, by);
    memset(rbbench_block_at(h, h->top), 0, by);
    __atomic_store_n(&h->top, h->top + by, __ATOMIC_RELAXED);
}

static uint32_t rbbench_take_block(rbbench_heap *h, uint32_t size) {
    uint32_t at = rbbench_find_block(h, size);
    if (at) {
        const uint32_t found = rbbench_take_from_bin(h, at);
        if (found > size)
            rbbench_add_to_bin(h, at + size, found - size);
    } else {
        at = h->top;
        rbbench_raise_top(h, size);
    }
    rbbench_block_at(h, at)->size = size;
    return at;
}

static void rbbench_release_block(rbbench_heap *h, uint32_t at) {
    rbbench_block *b = rbbench_block_at(h, at);
    const uint32_t from = at - b->free_before;
    uint32_t end = at + b->size;
    if (from < at)
        rbbench_take_from_bin(h, from);
    if (end == h->top) {
        __atomic_store_n(&h->top, from, __ATOMIC_RELAXED);
        return;
    }
    memset(b, 0, end - at);
    if (rbbench_block_at(h, end)->size & RBBENCH_IS_FREE)
        end += rbbench_take_from_bin(h, end);
    rbbench_add_to_bin(h, from, end - from);
}

/* Makes two blocks in use of one, and returns the second. */
static uint32_t rbbench_split_block(rbbench_heap *h, uint32_t at, uint32_t first_size) {
    rbbench_block *first = rbbench_block_at(h, at), *second = rbbench_block_at(h, at + first_size);
    second->free_before = 0, second->size = first->size - first_size;
    first->size = first_size;
    return at + first_size;
}

static void rbbench_trim_block(rbbench_heap *h, uint32_t at, uint32_t size) {
    if (rbbench_block_at(h, at)->size > size)
        rbbench_release_block(h, rbbench_split_block(h, at, size));
}

static void *rbbench_arena_allocate(const rbbench_arena *a, size_t alignment, size_t size) {
    rbbench_heap *h = rbbench_callers_heap(a);
    void *memory = NULL;
    if (!h)
        return a->system_allocate(&memory, alignment, size) == 0 ? memset(memory, 0, size) : NULL;
    rbbench_lock_heap(a, h);
    const uint32_t needed = rbbench_block_size(h, size), slack = rbbench_block_size(h, alignment) - 2 * RBBENCH_ALIGNMENT;
    uint32_t at = rbbench_take_block(h, needed + slack);
    const uint32_t lead = (0 - (at + RBBENCH_BLOCK_HEAD)) & ((uint32_t)alignment - 1);
    if (lead) {
        at = rbbench_split_block(h, at, lead);
        rbbench_release_block(h, at - lead);
    }
    rbbench_trim_block(h, at, needed);
    rbbench_unlock_heap(h);
    return (char *)h + at + RBBENCH_BLOCK_HEAD;
}

static void rbbench_free_in(const rbbench_arena *a, rbbench_heap *h, void *memory) {
    rbbench_lock_heap(a, h);
    rbbench_release_block(h, rbbench_offset_of(h, memory));
    rbbench_unlock_heap(h);
}

/* Another heap's task may be running, so its block waits for the next pass. */
static void rbbench_arena_free(const rbbench_arena *a, void *memory) {
    rbbench_heap *owner = rbbench_heap_of(a, memory), *own = rbbench_callers_heap(a);
    if (!owner) {
        a->system_free(memory);
    } else if (owner == own || !own) {
        rbbench_free_in(a, owner, memory);
    } else {
        rbbench_offset_of(owner, memory);
        rbbench_lock_heap(a, own);
        memcpy(memory, &own->returns, sizeof own->returns);
        own->returns = memory;
        rbbench_unlock_heap(own);
    }
}

/* rbbench calls it before a pass's first task. */
static void rbbench_collect_returns(void) {
    const rbbench_arena *a = rbbench_the_arena();
    for (uint64_t i = 0; i < a->heap_count; i++) {
        rbbench_heap *h = rbbench_heap_at(a, i);
        while (h->top && h->returns) {
            void *memory = h->returns;
            memcpy(&h->returns, memory, sizeof h->returns);
            rbbench_free_in(a, rbbench_heap_of(a, memory), memory);
        }
    }
}

static size_t rbbench_usable_size(void *memory) {
    const rbbench_arena *a = rbbench_the_arena();
    rbbench_heap *h = rbbench_heap_of(a, memory);
    return h ? rbbench_block_at(h, rbbench_offset_of(h, memory))->size - RBBENCH_BLOCK_HEAD : a->system_size(memory);
}

static int rbbench_resize_in_place(const rbbench_arena *a, rbbench_heap *h, void *memory, size_t size) {
    rbbench_lock_heap(a, h);
    const uint32_t at = rbbench_offset_of(h, memory), needed = rbbench_block_size(h, size);
    rbbench_block *b = rbbench_block_at(h, at);
    if (needed > b->size && at + b->size == h->top) {
        rbbench_raise_top(h, needed - b->size);
        b->size = needed;
    }
    const int fits = needed <= b->size;
    rbbench_trim_block(h, at, needed);
    rbbench_unlock_heap(h);
    return fits;
}

static void *rbbench_arena_resize(const rbbench_arena *a, void *memory, size_t size) {
    rbbench_heap *h = rbbench_heap_of(a, memory);
    if (!h)
        return a->system_resize(memory, size);
    if (h == rbbench_callers_heap(a) && rbbench_resize_in_place(a, h, memory, size))
        return memory;
    const size_t old_size = rbbench_usable_size(memory);
    void *moved = rbbench_arena_allocate(a, RBBENCH_ALIGNMENT, size);
    if (moved) {
        memcpy(moved, memory, old_size < size ? old_size : size);
        rbbench_arena_free(a, memory);
    }
    return moved;
}

#ifdef RBBENCH_REPLACE_MALLOC

static int rbbench_posix_memalign(void **memory, size_t alignment, size_t size) {
    void *block = rbbench_aligned_alloc(alignment, size);
    if (!block)
        return alignment & (alignment - 1) ? EINVAL : ENOMEM;
    *memory = block;
    return 0;
}

static void *rbbench_reallocarray(void *memory, size_t count, size_t size) {
    return size && count > SIZE_MAX / size ? NULL : rbbench_realloc(memory, count * size);
}

static char *rbbench_strndup(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length])
        length++;
    char *copy = (char *)rbbench_malloc(length + 1);
    return copy ? (char *)memcpy(copy, text, length) : NULL;
}

static char *rbbench_strdup(const char *text) { return rbbench_strndup(text, SIZE_MAX); }

static const rbbench_replacement rbbench_replacements[] = {
    {"malloc", (void (*)(void))rbbench_malloc},
    {"calloc", (void (*)(void))rbbench_calloc},
    {"realloc", (void (*)(void))rbbench_realloc},
    {"reallocarray", (void (*)(void))rbbench_reallocarray},
    {"aligned_alloc", (void (*)(void))rbbench_aligned_alloc},
    {"memalign", (void (*)(void))rbbench_aligned_alloc},
    {"posix_memalign", (void (*)(void))rbbench_posix_memalign},
    {"strdup", (void (*)(void))rbbench_strdup},
    {"strndup", (void (*)(void))rbbench_strndup},
    {"malloc_usable_size", (void (*)(void))rbbench_usable_size},
    {"free", (void (*)(void))rbbench_free},
    {NULL, NULL},
};

#endif

__attribute__((constructor)) static void rbbench_join_arena(void) {
    rbbench_arena *a = rbbench_the_arena();
    if (!a)
        return;
    a->collect = rbbench_collect_returns;
#ifdef RBBENCH_REPLACE_MALLOC
    a->replacements = rbbench_replacements;
#endif
#ifdef RBBENCH_UNSAVED_LIBRARIES
    a->unsaved_libraries = RBBENCH_UNSAVED_LIBRARIES;
#endif
}

#endif

void *rbbench_aligned_alloc(size_t alignment, size_t size) {
    if (alignment & (alignment - 1))
        return NULL;
    if (alignment < RBBENCH_ALIGNMENT)
        alignment = RBBENCH_ALIGNMENT;
#ifdef __linux__
    if (rbbench_the_arena())
        return rbbench_arena_allocate(rbbench_the_arena(), alignment, size);
#endif
    void *memory = rbbench_plain_allocate(alignment, size ? size : 1);
    return memory ? memset(memory, 0, size) : NULL;
}

void *rbbench_malloc(size_t size) { return rbbench_aligned_alloc(RBBENCH_ALIGNMENT, size); }

void *rbbench_calloc(size_t count, size_t size) {
    return size && count > SIZE_MAX / size ? NULL : rbbench_malloc(count * size);
}

void *rbbench_realloc(void *memory, size_t size) {
    if (!memory)
        return rbbench_malloc(size);
    if (!size) {
        rbbench_free(memory);
        return NULL;
    }
#ifdef __linux__
    if (rbbench_the_arena())
        return rbbench_arena_resize(rbbench_the_arena(), memory, size);
#endif
    return rbbench_plain_resize(memory, size);
}

void rbbench_free(void *memory) {
#ifdef __linux__
    if (rbbench_the_arena()) {
        rbbench_arena_free(rbbench_the_arena(), memory);
        return;
    }
#endif
    rbbench_plain_free(memory);
}

/* The C++ library's other forms of new and delete call these. */
#if defined(RBBENCH_REPLACE_MALLOC) && defined(__cplusplus) && defined(__linux__)

#include <new>

void *operator new(size_t size) { return rbbench_need(rbbench_malloc(size)); }
void operator delete(void *memory) noexcept { rbbench_free(memory); }
#ifdef __cpp_sized_deallocation
void operator delete(void *memory, size_t) noexcept { rbbench_free(memory); }
#endif

#ifdef __cpp_aligned_new
void *operator new(size_t size, std::align_val_t alignment) {
    return rbbench_need(rbbench_aligned_alloc(static_cast<size_t>(alignment), size));
}
void operator delete(void *memory, std::align_val_t) noexcept { rbbench_free(memory); }
void operator delete(void *memory, size_t, std::align_val_t) noexcept { rbbench_free(memory); }
#endif

#endif

#endif
