/* rbbench_recorder.h: clips from live play, for a shipped game in C or C++.
 *
 * It keeps the last seconds of a match. When a tick is slow or the game desyncs, it writes
 * them to one file, on a thread of its own, and "rbbench run --inputs CLIP" replays that.
 * A clip holds state, inputs, times and the build's name, and nothing else.
 *
 * This is C99 and C++11, and needs neither rbbench nor rbbench.h. One source file compiles
 * it, and gets system headers such as windows.h. Except on Windows, build with -pthread.
 *
 *     #define RBBENCH_RECORDER_IMPLEMENTATION
 *     #include "rbbench_recorder.h"
 *
 * That file may also define RBBENCH_RECORDER_MALLOC(size) and RBBENCH_RECORDER_FREE(memory),
 * which any thread must be able to call. The game's loop makes these calls, on one thread:
 *
 *     rbbench_recorder_begin_tick(r);
 *     // restore, if need be, and then after each frame that is simulated:
 *     rbbench_recorder_pass(r, frame, inputs, sizeof inputs);
 *     // the frames before confirmed will not be rolled back
 *     if (rbbench_recorder_confirm(r, confirmed))
 *         rbbench_recorder_snapshot(r, &saved[confirmed % SLOTS], sizeof saved[0]);
 *     rbbench_recorder_end_tick(r);
 *
 * It starts afresh when the frames jump, as they do for a new match. None of those calls
 * fails or waits for the disk, and all do nothing with a NULL recorder.
 */
#ifndef RBBENCH_RECORDER_H
#define RBBENCH_RECORDER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first three are required. Leave the others 0 or NULL for their defaults. */
typedef struct rbbench_recorder_options {
    uint32_t players;     /* up to 64 */
    uint32_t input_size;  /* bytes a player a frame, up to 1,024 */
    const char *folder;   /* where clips go, in UTF-8; it is made if need be */
    const char *build;    /* names the game's build, in at most 256 bytes of UTF-8 */
    double rate;          /* ticks a second; 0 is 60 */
    int64_t threshold_ns; /* a longer tick is slow; 0 is one period */
    /* How far back a clip reaches at least, up to 30; 0 is 2. The recorder holds one
     * snapshot more than that. */
    uint32_t seconds;
    uint32_t max_clips;            /* with so many in the folder, no more are written; 0 is 10 */
    int64_t (*now)(void *context); /* a clock in nanoseconds, in place of the system's */
    void *context;
} rbbench_recorder_options;

typedef struct rbbench_recorder rbbench_recorder;

/* Returns a recorder, or else NULL and, unless problem is NULL, a message that lasts. It
 * copies the options, and touches no file until there is a clip to write. */
rbbench_recorder *rbbench_recorder_open(const rbbench_recorder_options *options, const char **problem);

/* Starts a tick's time. Call it before the restore. */
void rbbench_recorder_begin_tick(rbbench_recorder *r);

/* Notes that a frame has just been simulated, a resimulated one too. inputs has each
 * player's in turn, as they were known or predicted, and size counts them all. */
void rbbench_recorder_pass(rbbench_recorder *r, int64_t frame, const void *inputs, size_t size);

/* Adds the game's own hash of the state after the last pass. With those, two peers' clips
 * show the very frame on which they parted. */
void rbbench_recorder_checksum(rbbench_recorder *r, uint64_t sum);

/* Says that no rollback will go behind a frame, and that the game holds the true state
 * before it. Call it in every tick. About once a second it returns 1, and wants that state. */
int rbbench_recorder_confirm(rbbench_recorder *r, int64_t frame);

/* Copies the state that was asked for: the bytes that the game's save gives rbbench, or a
 * GGPO game's own buffer. The time since it was asked for is left out of the tick's. */
void rbbench_recorder_snapshot(rbbench_recorder *r, const void *bytes, size_t size);

/* The same for a game of parts, in the order of its table. */
typedef struct rbbench_recorder_part {
    const void *bytes;
    size_t size;
} rbbench_recorder_part;

void rbbench_recorder_snapshot_parts(rbbench_recorder *r, const rbbench_recorder_part *parts, size_t count);

/* Ends a tick's time, and has a clip written if it was slow. The next slow clip is at
 * least the options' seconds later. */
void rbbench_recorder_end_tick(rbbench_recorder *r);

/* Reports that the state after a frame differs from a peer's. The clip is written once a
 * later frame is confirmed, or on closing. A match gives one. */
void rbbench_recorder_desync(rbbench_recorder *r, int64_t frame);

/* Waits up to 5 s for any clip to be written, and frees the recorder. Returns NULL, or a
 * message that lasts: the first failure, of a write or of a call that was ignored as wrong. */
const char *rbbench_recorder_close(rbbench_recorder *r);

#ifdef __cplusplus
}
#endif

#endif

/* ==== The implementation. A game has no need to read on. ====
 *
 * It writes the format of docs/reference/clips.md. */
#if defined(RBBENCH_RECORDER_IMPLEMENTATION) && !defined(RBBENCH_RECORDER_IMPLEMENTED)
#define RBBENCH_RECORDER_IMPLEMENTED

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef RBBENCH_RECORDER_MALLOC
#define RBBENCH_RECORDER_MALLOC(size) malloc(size)
#define RBBENCH_RECORDER_FREE(memory) free(memory)
#endif

/* Long enough for a slow disk, and short enough that a hung one lets the player quit. */
#ifndef RBBENCH_RECORDER_CLOSE_SECONDS
#define RBBENCH_RECORDER_CLOSE_SECONDS 5
#endif

#define RBBENCH_CLIP_EXTENSION ".rbclip"
#define RBBENCH_CLIP_UNFINISHED ".part"

enum {
    RBBENCH_CLIP_NANOSECONDS = 1000000000, /* in a second */
    RBBENCH_CLIP_MAX_FOLDER = 2048,
    RBBENCH_CLIP_MAX_PATH = RBBENCH_CLIP_MAX_FOLDER + 64 /* with a clip's name */
};

static int rbbench_clip_ends_in(const char *name, const char *end) {
    return strlen(name) >= strlen(end) && !strcmp(name + strlen(name) - strlen(end), end);
}

/* What a crash left unfinished counts too, or it could fill the disk. */
static int rbbench_clip_is_named(const char *name) {
    return rbbench_clip_ends_in(name, RBBENCH_CLIP_EXTENSION) || rbbench_clip_ends_in(name, RBBENCH_CLIP_EXTENSION RBBENCH_CLIP_UNFINISHED);
}

static void rbbench_clip_run_writer(rbbench_recorder *r);

/* ---- The system. Paths are UTF-8, and a function that can fail returns 0 if it does. ---- */

#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <process.h>
#include <windows.h>

static int64_t rbbench_clip_now(void *context) {
    const int64_t second = RBBENCH_CLIP_NANOSECONDS;
    LARGE_INTEGER count, rate;
    (void)context;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * second + count.QuadPart % rate.QuadPart * second / rate.QuadPart;
}

typedef struct rbbench_clip_thread {
    HANDLE handle;
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} rbbench_clip_thread;

static unsigned __stdcall rbbench_clip_thread_main(void *r) {
    rbbench_clip_run_writer((rbbench_recorder *)r);
    return 0;
}

static int rbbench_clip_start(rbbench_clip_thread *t, rbbench_recorder *r) {
    InitializeSRWLock(&t->lock);
    InitializeConditionVariable(&t->changed);
    t->handle = (HANDLE)_beginthreadex(NULL, 0, rbbench_clip_thread_main, r, 0, NULL);
    return t->handle != NULL;
}

static void rbbench_clip_lock(rbbench_clip_thread *t) { AcquireSRWLockExclusive(&t->lock); }
static void rbbench_clip_unlock(rbbench_clip_thread *t) { ReleaseSRWLockExclusive(&t->lock); }
static void rbbench_clip_wake(rbbench_clip_thread *t) { WakeAllConditionVariable(&t->changed); }
static void rbbench_clip_wait(rbbench_clip_thread *t) { SleepConditionVariableSRW(&t->changed, &t->lock, INFINITE, 0); }
static void rbbench_clip_wait_briefly(rbbench_clip_thread *t) { SleepConditionVariableSRW(&t->changed, &t->lock, 1000, 0); }
static void rbbench_clip_detach(const rbbench_clip_thread *t) { CloseHandle(t->handle); }
static void rbbench_clip_destroy(const rbbench_clip_thread *t) { (void)t; }

static void rbbench_clip_join(const rbbench_clip_thread *t) {
    WaitForSingleObject(t->handle, INFINITE);
    CloseHandle(t->handle);
}

/* A path that is not UTF-8 becomes an empty one, which every call refuses. */
static const wchar_t *rbbench_clip_widen(const char *path, wchar_t wide[RBBENCH_CLIP_MAX_PATH]) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, RBBENCH_CLIP_MAX_PATH) ? wide : L"";
}

static int rbbench_clip_is_separator(char c) { return c == '/' || c == '\\'; }

static void rbbench_clip_make_folder(const char *path) {
    wchar_t wide[RBBENCH_CLIP_MAX_PATH];
    CreateDirectoryW(rbbench_clip_widen(path, wide), NULL);
}

static int rbbench_clip_count(const char *folder, uint32_t *clips) {
    char text[RBBENCH_CLIP_MAX_PATH];
    wchar_t wide[RBBENCH_CLIP_MAX_PATH];
    WIN32_FIND_DATAW entry;
    snprintf(text, sizeof text, "%s/*", folder);
    const HANDLE search = FindFirstFileW(rbbench_clip_widen(text, wide), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND; /* an empty drive has no "." */
    do
        *clips += WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, text, RBBENCH_CLIP_MAX_PATH, NULL, NULL) && rbbench_clip_is_named(text);
    while (FindNextFileW(search, &entry));
    FindClose(search);
    return 1;
}

typedef HANDLE rbbench_clip_file;

static int rbbench_clip_create(const char *path, rbbench_clip_file *file) {
    wchar_t wide[RBBENCH_CLIP_MAX_PATH];
    *file = CreateFileW(rbbench_clip_widen(path, wide), GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    return *file != INVALID_HANDLE_VALUE;
}

static size_t rbbench_clip_write_some(rbbench_clip_file file, const void *bytes, size_t size) {
    DWORD count = 0;
    return WriteFile(file, bytes, (DWORD)size, &count, NULL) ? count : 0;
}

static int rbbench_clip_close(rbbench_clip_file file) { return CloseHandle(file) != 0; }

static int rbbench_clip_rename(const char *from, const char *to) {
    wchar_t wide_from[RBBENCH_CLIP_MAX_PATH], wide_to[RBBENCH_CLIP_MAX_PATH];
    return MoveFileExW(rbbench_clip_widen(from, wide_from), rbbench_clip_widen(to, wide_to), MOVEFILE_REPLACE_EXISTING) != 0;
}

static void rbbench_clip_remove(const char *path) {
    wchar_t wide[RBBENCH_CLIP_MAX_PATH];
    DeleteFileW(rbbench_clip_widen(path, wide));
}

#else

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* -std=c99 hides some of these, and a feature macro of our own would come too late after
 * another #include. */
#if defined(__linux__) && !defined(CLOCK_MONOTONIC)
int clock_gettime(int, struct timespec *);
#define RBBENCH_CLIP_CLOCK 1
#elif defined(CLOCK_UPTIME_RAW) /* macOS, whose CLOCK_MONOTONIC runs on through sleep */
#define RBBENCH_CLIP_CLOCK CLOCK_UPTIME_RAW
#else
#define RBBENCH_CLIP_CLOCK CLOCK_MONOTONIC
#endif

#if defined(__linux__) && !defined(CLOCK_REALTIME)
#define RBBENCH_CLIP_DATE 0
#else
#define RBBENCH_CLIP_DATE CLOCK_REALTIME
#endif

#if defined(__linux__) && !defined(O_CLOEXEC)
#define RBBENCH_CLIP_CLOSE_ON_EXEC 02000000
#else
#define RBBENCH_CLIP_CLOSE_ON_EXEC O_CLOEXEC
#endif

static int64_t rbbench_clip_now(void *context) {
    struct timespec now;
    (void)context;
    clock_gettime(RBBENCH_CLIP_CLOCK, &now);
    return (int64_t)now.tv_sec * RBBENCH_CLIP_NANOSECONDS + now.tv_nsec;
}

typedef struct rbbench_clip_thread {
    pthread_t handle;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} rbbench_clip_thread;

static void *rbbench_clip_thread_main(void *r) {
#if defined(SIG_BLOCK) && (!defined(_POSIX_C_SOURCE) || _POSIX_C_SOURCE >= 199506L)
    /* The game's signals are not for this thread, and a limit on a file's size must not end the game. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
#endif
    rbbench_clip_run_writer((rbbench_recorder *)r);
    return NULL;
}

static void rbbench_clip_destroy(rbbench_clip_thread *t) {
    pthread_cond_destroy(&t->changed);
    pthread_mutex_destroy(&t->lock);
}

static int rbbench_clip_start(rbbench_clip_thread *t, rbbench_recorder *r) {
    if (pthread_mutex_init(&t->lock, NULL) != 0)
        return 0;
    if (pthread_cond_init(&t->changed, NULL) != 0) {
        pthread_mutex_destroy(&t->lock);
        return 0;
    }
    if (pthread_create(&t->handle, NULL, rbbench_clip_thread_main, r) == 0)
        return 1;
    rbbench_clip_destroy(t);
    return 0;
}

static void rbbench_clip_lock(rbbench_clip_thread *t) { pthread_mutex_lock(&t->lock); }
static void rbbench_clip_unlock(rbbench_clip_thread *t) { pthread_mutex_unlock(&t->lock); }
static void rbbench_clip_wake(rbbench_clip_thread *t) { pthread_cond_broadcast(&t->changed); }
static void rbbench_clip_wait(rbbench_clip_thread *t) { pthread_cond_wait(&t->changed, &t->lock); }
static void rbbench_clip_detach(const rbbench_clip_thread *t) { pthread_detach(t->handle); }
static void rbbench_clip_join(const rbbench_clip_thread *t) { pthread_join(t->handle, NULL); }

/* Waits for at most a second. */
static void rbbench_clip_wait_briefly(rbbench_clip_thread *t) {
    struct timespec until;
    clock_gettime(RBBENCH_CLIP_DATE, &until);
    until.tv_sec++;
    pthread_cond_timedwait(&t->changed, &t->lock, &until);
}

static int rbbench_clip_is_separator(char c) { return c == '/'; }
static void rbbench_clip_make_folder(const char *path) { mkdir(path, 0777); }

static int rbbench_clip_count(const char *folder, uint32_t *clips) {
    DIR *list = opendir(folder);
    if (!list)
        return 0;
    for (const struct dirent *entry; (entry = readdir(list)) != NULL;)
        *clips += rbbench_clip_is_named(entry->d_name) != 0;
    closedir(list);
    return 1;
}

typedef int rbbench_clip_file;

static int rbbench_clip_create(const char *path, rbbench_clip_file *file) {
    do
        *file = open(path, O_WRONLY | O_CREAT | O_TRUNC | RBBENCH_CLIP_CLOSE_ON_EXEC, 0666);
    while (*file < 0 && errno == EINTR);
    return *file >= 0;
}

static size_t rbbench_clip_write_some(rbbench_clip_file file, const void *bytes, size_t size) {
    ssize_t count;
    do
        count = write(file, bytes, size);
    while (count < 0 && errno == EINTR);
    return count < 0 ? 0 : (size_t)count;
}

static int rbbench_clip_close(rbbench_clip_file file) { return close(file) == 0; }
static int rbbench_clip_rename(const char *from, const char *to) { return rename(from, to) == 0; }
static void rbbench_clip_remove(const char *path) { unlink(path); }

#endif

/* ---- The format and its limits ---- */

enum {
    RBBENCH_CLIP_VERSION = 1, RBBENCH_CLIP_HEADER = 48, RBBENCH_CLIP_WORD = 4,
    RBBENCH_CLIP_SLOW = 1, RBBENCH_CLIP_DESYNC = 2,
    /* A pass is these fields, and then its inputs. */
    RBBENCH_CLIP_AT_CONFIRMED = 4, RBBENCH_CLIP_AT_FLAGS = 8, RBBENCH_CLIP_AT_TIME = 12, RBBENCH_CLIP_AT_TICK_TIME = 20,
    RBBENCH_CLIP_AT_CHECKSUM = 28, RBBENCH_CLIP_AT_INPUTS = 36,
    RBBENCH_CLIP_BEGINS_TICK = 1, RBBENCH_CLIP_HAS_CHECKSUM = 2,

    RBBENCH_CLIP_MAX_PLAYERS = 64, RBBENCH_CLIP_MAX_INPUT = 1024, RBBENCH_CLIP_MAX_BUILD = 256, RBBENCH_CLIP_MAX_PARTS = 1024,
    RBBENCH_CLIP_DEFAULT_RATE = 60, RBBENCH_CLIP_MAX_RATE = 1000, RBBENCH_CLIP_DEFAULT_CLIPS = 10,
    /* The default reaches back past a desync that a peer takes a second to report, and
     * gives a replay ordinary ticks to compare a slow one with. */
    RBBENCH_CLIP_DEFAULT_SECONDS = 2, RBBENCH_CLIP_MAX_SECONDS = 30,
    RBBENCH_CLIP_PASSES_PER_TICK = 16, /* what the ring allows for on average: twice the usual deepest tick */
    /* These keep a clip within what rbbench reads. The second is for all its snapshots. */
    RBBENCH_CLIP_MAX_RING = 64 << 20, RBBENCH_CLIP_MAX_STATE = 440 << 20
};

/* These two write little-endian numbers, and return the place after them. */
static unsigned char *rbbench_clip_put32(unsigned char *to, uint64_t value) {
    to[0] = (unsigned char)value, to[1] = (unsigned char)(value >> 8);
    to[2] = (unsigned char)(value >> 16), to[3] = (unsigned char)(value >> 24);
    return to + RBBENCH_CLIP_WORD;
}

static unsigned char *rbbench_clip_put64(unsigned char *to, uint64_t value) {
    return rbbench_clip_put32(rbbench_clip_put32(to, value), value >> 32);
}

static int64_t rbbench_clip_frame_at(const unsigned char *from) {
    return (int32_t)(from[0] | (uint32_t)from[1] << 8 | (uint32_t)from[2] << 16 | (uint32_t)from[3] << 24);
}

/* ---- The recorder ---- */

/* A snapshot as a clip holds it, so it starts with its frame. */
typedef struct rbbench_clip_snapshot {
    unsigned char *bytes;
    size_t size, capacity;
} rbbench_clip_snapshot;

/* How far a match's one desync clip has come. */
typedef enum rbbench_clip_stage {
    RBBENCH_CLIP_IN_SYNC,
    RBBENCH_CLIP_AWAITING_STATE, /* until there is a snapshot from after the desync, to show its fields */
    RBBENCH_CLIP_AWAITING_WRITER,
    RBBENCH_CLIP_DESYNC_WRITTEN
} rbbench_clip_stage;

struct rbbench_recorder {
    rbbench_recorder_options options;
    char folder[RBBENCH_CLIP_MAX_FOLDER + 1], build[RBBENCH_CLIP_MAX_BUILD + 1];
    int64_t interval; /* frames between snapshots */

    /* The two rings. Each has a next place to write, and a number held. */
    unsigned char *passes;
    size_t stride, pass_room, pass_at, pass_count;
    rbbench_clip_snapshot snapshots[RBBENCH_CLIP_MAX_SECONDS + 1];
    size_t snapshot_room, snapshot_at, snapshot_count;

    int64_t next, confirmed; /* the frame that follows the last pass, and the latest confirmed */
    int64_t quiet_until;     /* the first frame that may make another slow clip */
    int64_t snapshot_from;   /* the first frame of the second after the last snapshot's */
    int started, due;        /* due: a snapshot has been asked for */
    rbbench_clip_stage desync;
    int64_t desync_frame;

    int in_tick, tick_has_passes;
    uint64_t began, mark, asked; /* the tick's start, its last pass, and the request for a snapshot */

    /* While busy, the writer has this and the snapshots. */
    struct {
        uint32_t reason;
        int64_t frame;
        unsigned char *passes;
        size_t pass_count, snapshot_count;
    } clip;

    /* The thread's lock guards the rest, and is never held while a file is used. */
    rbbench_clip_thread writer;
    int busy, closed;
    const char *problem;
};

static void rbbench_clip_free(rbbench_recorder *r) {
    for (size_t i = 0; i < r->snapshot_room; i++)
        if (r->snapshots[i].bytes)
            RBBENCH_RECORDER_FREE(r->snapshots[i].bytes);
    RBBENCH_RECORDER_FREE(r);
}

/* ---- The writer's thread ---- */

typedef struct rbbench_clip_pieces {
    rbbench_recorder_part list[RBBENCH_CLIP_MAX_SECONDS + 5]; /* the header, build, snapshots, passes and CRC */
    size_t count;
} rbbench_clip_pieces;

static void rbbench_clip_add(rbbench_clip_pieces *pieces, const void *bytes, size_t size) {
    const rbbench_recorder_part piece = {bytes, size};
    pieces->list[pieces->count++] = piece;
}

/* The CRC-32 of gzip. */
static uint32_t rbbench_clip_crc(const rbbench_clip_pieces *pieces) {
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320u : 0);
    }
    for (const rbbench_recorder_part *piece = pieces->list; piece < pieces->list + pieces->count; piece++)
        for (size_t i = 0; i < piece->size; i++)
            sum = sum >> 8 ^ table[(sum ^ ((const unsigned char *)piece->bytes)[i]) & 0xff];
    return ~sum;
}

static int rbbench_clip_write(rbbench_clip_file file, const rbbench_clip_pieces *pieces) {
    for (const rbbench_recorder_part *piece = pieces->list; piece < pieces->list + pieces->count; piece++)
        for (size_t at = 0, count; at < piece->size; at += count)
            if ((count = rbbench_clip_write_some(file, (const char *)piece->bytes + at, piece->size - at)) == 0)
                return 0;
    return 1;
}

/* Gives the file its name only when it is whole. */
static const char *rbbench_clip_save(const char *folder, const char *name, const rbbench_clip_pieces *pieces) {
    char path[RBBENCH_CLIP_MAX_PATH], unfinished[RBBENCH_CLIP_MAX_PATH];
    rbbench_clip_file file;
    snprintf(path, sizeof path, "%s/%s" RBBENCH_CLIP_EXTENSION, folder, name);
    snprintf(unfinished, sizeof unfinished, "%s/%s" RBBENCH_CLIP_EXTENSION RBBENCH_CLIP_UNFINISHED, folder, name);
    if (!rbbench_clip_create(unfinished, &file))
        return "a clip was not written, as its file could not be made: give a folder that the game may write to";
    const int written = rbbench_clip_write(file, pieces);
    if (rbbench_clip_close(file) && written && rbbench_clip_rename(unfinished, path))
        return NULL;
    rbbench_clip_remove(unfinished);
    return "a clip was not written, as its file could not be finished: the disk may be full";
}

/* Whether it worked shows when the folder is read. */
static void rbbench_clip_make_folders(const char *folder) {
    char above[RBBENCH_CLIP_MAX_PATH];
    for (int i = 1; folder[i]; i++)
        if (rbbench_clip_is_separator(folder[i])) {
            snprintf(above, sizeof above, "%.*s", i, folder);
            rbbench_clip_make_folder(above);
        }
    rbbench_clip_make_folder(folder);
}

static const char *rbbench_clip_store(const rbbench_recorder *r) {
    uint32_t clips = 0;
    rbbench_clip_make_folders(r->folder);
    if (!rbbench_clip_count(r->folder, &clips))
        return "a clip was not written, as its folder could not be made or read: give one that the game may write to";
    if (clips >= r->options.max_clips)
        return NULL;

    const uint64_t words[] = {RBBENCH_CLIP_VERSION,    r->clip.reason,   r->options.players,     r->options.input_size,
                              (uint64_t)r->clip.frame, strlen(r->build), r->clip.snapshot_count, r->clip.pass_count};
    unsigned char header[RBBENCH_CLIP_HEADER] = "rbclip\r\n", *at = header + 8, crc[RBBENCH_CLIP_WORD];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        at = rbbench_clip_put32(at, words[i]);
    rbbench_clip_put64(at, (uint64_t)r->options.threshold_ns);

    rbbench_clip_pieces pieces;
    pieces.count = 0;
    rbbench_clip_add(&pieces, header, sizeof header);
    rbbench_clip_add(&pieces, r->build, strlen(r->build));
    for (size_t i = 0; i < r->clip.snapshot_count; i++)
        rbbench_clip_add(&pieces, r->snapshots[i].bytes, r->snapshots[i].size);
    rbbench_clip_add(&pieces, r->clip.passes, r->clip.pass_count * r->stride);
    const uint32_t sum = rbbench_clip_crc(&pieces);
    rbbench_clip_put32(crc, sum);
    rbbench_clip_add(&pieces, crc, sizeof crc);

    char name[32];
    snprintf(name, sizeof name, "%s-%d-%08x", r->clip.reason == RBBENCH_CLIP_SLOW ? "slow" : "desync", (int)r->clip.frame, (unsigned)sum);
    return rbbench_clip_save(r->folder, name, &pieces);
}

static void rbbench_clip_run_writer(rbbench_recorder *r) {
    int abandoned = 0;
    rbbench_clip_lock(&r->writer);
    while (r->busy || !r->closed) {
        if (!r->busy) {
            rbbench_clip_wait(&r->writer);
            continue;
        }
        rbbench_clip_unlock(&r->writer);
        const char *problem = rbbench_clip_store(r);
        rbbench_clip_lock(&r->writer);
        r->problem = r->problem ? r->problem : problem;
        r->busy = 0;
        abandoned = r->closed; /* the game stopped waiting, and left the recorder to this thread */
        rbbench_clip_wake(&r->writer);
    }
    rbbench_clip_unlock(&r->writer);
    if (abandoned) {
        rbbench_clip_destroy(&r->writer);
        rbbench_clip_free(r);
    }
}

/* ---- From the rings to the writer ---- */

/* Keeps the first complaint. */
static void rbbench_clip_complain(rbbench_recorder *r, const char *problem) {
    rbbench_clip_lock(&r->writer);
    r->problem = r->problem ? r->problem : problem;
    rbbench_clip_unlock(&r->writer);
}

static int rbbench_clip_is_busy(rbbench_recorder *r) {
    rbbench_clip_lock(&r->writer);
    const int busy = r->busy;
    rbbench_clip_unlock(&r->writer);
    return busy;
}

static unsigned char *rbbench_clip_last_pass(const rbbench_recorder *r) {
    return r->passes + ((r->pass_at ? r->pass_at : r->pass_room) - 1) * r->stride;
}

static const unsigned char *rbbench_clip_oldest_pass(const rbbench_recorder *r) {
    return r->passes + (r->pass_count == r->pass_room ? r->pass_at : 0) * r->stride;
}

/* Says whether the passes go on from a snapshot. */
static int rbbench_clip_is_whole(const rbbench_recorder *r) {
    for (size_t i = 0; i < r->snapshot_count && r->pass_count; i++) {
        const int64_t frame = rbbench_clip_frame_at(r->snapshots[i].bytes);
        if (frame >= rbbench_clip_frame_at(rbbench_clip_oldest_pass(r)) && frame < r->next)
            return 1;
    }
    return 0;
}

/* Hands a clip to the writer, if that is free. */
static int rbbench_clip_send(rbbench_recorder *r, uint32_t reason, int64_t frame) {
    if (rbbench_clip_is_busy(r))
        return 0;
    if (!rbbench_clip_is_whole(r)) {
        rbbench_clip_complain(r, "a clip had no snapshot to start from: call rbbench_recorder_confirm and rbbench_recorder_snapshot "
                                 "after a tick's passes, with a frame that no later pass goes behind");
        return 0;
    }
    const size_t newer = r->pass_at * r->stride, older = r->pass_count * r->stride - newer;
    memcpy(r->clip.passes, r->passes + newer, older);
    memcpy(r->clip.passes + older, r->passes, newer);
    r->clip.reason = reason, r->clip.frame = frame;
    r->clip.pass_count = r->pass_count, r->clip.snapshot_count = r->snapshot_count;
    r->due = 0;
    rbbench_clip_lock(&r->writer);
    r->busy = 1;
    rbbench_clip_unlock(&r->writer);
    rbbench_clip_wake(&r->writer);
    return 1;
}

static int rbbench_clip_owes_desync(const rbbench_recorder *r) {
    return r->desync == RBBENCH_CLIP_AWAITING_STATE || r->desync == RBBENCH_CLIP_AWAITING_WRITER;
}

static int rbbench_clip_fits(rbbench_recorder *r, int64_t frame) {
    if (frame >= INT32_MIN && frame <= INT32_MAX)
        return 1;
    rbbench_clip_complain(r, "a frame does not fit in 32 bits: count from the start of the match");
    return 0;
}

/* Starts afresh at a frame that cannot follow those before it. It leaves the snapshots'
 * bytes alone, as a clip may be being written from them. */
static void rbbench_clip_follow(rbbench_recorder *r, int64_t frame) {
    if (r->started && frame >= r->confirmed && frame <= r->next)
        return;
    if (rbbench_clip_owes_desync(r))
        rbbench_clip_send(r, RBBENCH_CLIP_DESYNC, r->desync_frame);
    r->pass_at = r->pass_count = r->snapshot_at = r->snapshot_count = 0;
    r->next = r->confirmed = r->quiet_until = r->snapshot_from = frame;
    r->started = 1, r->tick_has_passes = 0, r->desync = RBBENCH_CLIP_IN_SYNC;
}

/* ---- What the game calls ---- */

static uint64_t rbbench_clip_read_clock(const rbbench_recorder *r) { return (uint64_t)r->options.now(r->options.context); }

/* A clock that goes back gives 0. */
static uint64_t rbbench_clip_since(uint64_t then, uint64_t now) { return now - then <= (uint64_t)INT64_MAX ? now - then : 0; }

static const char *rbbench_clip_check(const rbbench_recorder_options *o) {
    if (!o || o->players < 1 || o->players > RBBENCH_CLIP_MAX_PLAYERS || o->input_size < 1 || o->input_size > RBBENCH_CLIP_MAX_INPUT)
        return "a recorder needs players from 1 to 64, and an input_size from 1 to 1,024";
    if (!o->folder || !*o->folder || strlen(o->folder) > RBBENCH_CLIP_MAX_FOLDER)
        return "a recorder needs a folder for its clips, with a path of at most 2,048 bytes";
    if (o->build && strlen(o->build) > RBBENCH_CLIP_MAX_BUILD)
        return "the recorder's build is too long: want at most 256 bytes";
    if (!(o->rate >= 0 && o->rate <= (double)RBBENCH_CLIP_MAX_RATE) || (o->rate > 0 && o->rate < 1))
        return "the recorder's rate is out of range: want 1 to 1,000 ticks a second, or 0 for 60";
    if (o->seconds > RBBENCH_CLIP_MAX_SECONDS)
        return "the recorder's seconds are too many: want at most 30";
    return o->threshold_ns < 0 ? "the recorder's threshold_ns is negative: want a time, or 0 for one period" : NULL;
}

static rbbench_recorder_options rbbench_clip_with_defaults(const rbbench_recorder_options *given) {
    rbbench_recorder_options o = *given;
    o.rate = o.rate > 0 ? o.rate : (double)RBBENCH_CLIP_DEFAULT_RATE;
    o.threshold_ns = o.threshold_ns ? o.threshold_ns : (int64_t)((double)RBBENCH_CLIP_NANOSECONDS / o.rate);
    o.seconds = o.seconds ? o.seconds : (uint32_t)RBBENCH_CLIP_DEFAULT_SECONDS;
    o.max_clips = o.max_clips ? o.max_clips : (uint32_t)RBBENCH_CLIP_DEFAULT_CLIPS;
    o.build = o.build ? o.build : "";
    o.now = o.now ? o.now : rbbench_clip_now;
    return o;
}

/* The ring of passes and the writer's copy of it follow the recorder, in one block. */
static rbbench_recorder *rbbench_clip_allocate(const rbbench_recorder_options *o) {
    const size_t interval = (size_t)o->rate + ((double)(size_t)o->rate < o->rate);
    const size_t stride = RBBENCH_CLIP_AT_INPUTS + (size_t)o->players * o->input_size, most = RBBENCH_CLIP_MAX_RING / stride;
    /* The oldest snapshot may be seconds + 1 old, and its frame was first simulated before that. */
    const size_t wanted = (o->seconds + 2) * interval * RBBENCH_CLIP_PASSES_PER_TICK, room = wanted < most ? wanted : most;
    const size_t size = sizeof(rbbench_recorder) + 2 * room * stride;
    rbbench_recorder *r = (rbbench_recorder *)RBBENCH_RECORDER_MALLOC(size);
    if (!r)
        return NULL;
    memset(r, 0, sizeof *r);
    memset(r + 1, 1, size - sizeof *r); /* not zeros, whose pages would fault inside a tick */
    r->options = *o;
    r->options.folder = (const char *)memcpy(r->folder, o->folder, strlen(o->folder));
    r->options.build = (const char *)memcpy(r->build, o->build, strlen(o->build));
    r->interval = (int64_t)interval, r->stride = stride, r->pass_room = room, r->snapshot_room = o->seconds + 1;
    r->passes = (unsigned char *)(r + 1), r->clip.passes = r->passes + room * stride;
    return r;
}

rbbench_recorder *rbbench_recorder_open(const rbbench_recorder_options *options, const char **problem) {
    rbbench_recorder *r = NULL;
    const char *failure = rbbench_clip_check(options);
    if (!failure) {
        const rbbench_recorder_options o = rbbench_clip_with_defaults(options);
        if ((r = rbbench_clip_allocate(&o)) == NULL) {
            failure = "there is no memory for a recorder";
        } else if (!rbbench_clip_start(&r->writer, r)) {
            failure = "the recorder's thread could not be started";
            rbbench_clip_free(r);
            r = NULL;
        }
    }
    if (problem)
        *problem = failure;
    return r;
}

void rbbench_recorder_begin_tick(rbbench_recorder *r) {
    if (!r)
        return;
    r->began = r->mark = rbbench_clip_read_clock(r);
    r->in_tick = 1, r->tick_has_passes = 0;
}

void rbbench_recorder_pass(rbbench_recorder *r, int64_t frame, const void *inputs, size_t size) {
    if (!r || !rbbench_clip_fits(r, frame))
        return;
    if (!inputs || size != r->stride - RBBENCH_CLIP_AT_INPUTS) {
        rbbench_clip_complain(r, "a pass had inputs of the wrong size: want players times input_size bytes");
        return;
    }
    if (!r->in_tick) {
        rbbench_clip_complain(r, "a pass was outside a tick: call rbbench_recorder_begin_tick first");
        return;
    }
    rbbench_clip_follow(r, frame);
    const uint64_t now = rbbench_clip_read_clock(r);
    unsigned char *pass = r->passes + r->pass_at * r->stride;
    memset(pass, 0, RBBENCH_CLIP_AT_INPUTS);
    rbbench_clip_put32(pass, (uint64_t)frame);
    rbbench_clip_put32(pass + RBBENCH_CLIP_AT_CONFIRMED, (uint64_t)r->confirmed);
    rbbench_clip_put64(pass + RBBENCH_CLIP_AT_TIME, rbbench_clip_since(r->mark, now));
    if (!r->tick_has_passes)
        pass[RBBENCH_CLIP_AT_FLAGS] = RBBENCH_CLIP_BEGINS_TICK;
    memcpy(pass + RBBENCH_CLIP_AT_INPUTS, inputs, size);
    r->pass_at = r->pass_at + 1 < r->pass_room ? r->pass_at + 1 : 0;
    r->pass_count += r->pass_count < r->pass_room;
    r->mark = now, r->next = frame + 1, r->tick_has_passes = 1;
}

void rbbench_recorder_checksum(rbbench_recorder *r, uint64_t sum) {
    if (!r || !r->pass_count)
        return;
    unsigned char *pass = rbbench_clip_last_pass(r);
    pass[RBBENCH_CLIP_AT_FLAGS] |= RBBENCH_CLIP_HAS_CHECKSUM;
    rbbench_clip_put64(pass + RBBENCH_CLIP_AT_CHECKSUM, sum);
}

/* Peers save the same frames, since the seconds count from frame 0. */
static int64_t rbbench_clip_second(const rbbench_recorder *r, int64_t frame) { return frame / r->interval - (frame % r->interval < 0); }

static int rbbench_clip_follows_desync(const rbbench_recorder *r) {
    return r->desync == RBBENCH_CLIP_AWAITING_STATE && r->confirmed > r->desync_frame;
}

int rbbench_recorder_confirm(rbbench_recorder *r, int64_t frame) {
    if (!r || !rbbench_clip_fits(r, frame))
        return 0;
    /* Only a pass shows a jump. What is confirmed may lag behind the first one that was recorded. */
    if (r->pass_count && (frame < r->confirmed || frame > r->next)) {
        if (frame > r->next && r->in_tick && r->tick_has_passes)
            rbbench_clip_complain(r, "a frame was confirmed ahead of the simulation: give at most the frame after the last pass");
        r->due = 0;
        return 0;
    }
    rbbench_clip_follow(r, frame);
    r->confirmed = frame;
    r->due = (frame >= r->snapshot_from || rbbench_clip_follows_desync(r)) && !rbbench_clip_is_busy(r);
    if (r->due)
        r->asked = rbbench_clip_read_clock(r);
    return r->due;
}

/* Returns a snapshot's size in a clip, or 0 if it is wrong or too large. */
static size_t rbbench_clip_measure(const rbbench_recorder *r, const rbbench_recorder_part *parts, size_t count) {
    const size_t most = RBBENCH_CLIP_MAX_STATE / r->snapshot_room;
    size_t size = 0;
    if (!parts || count < 1 || count > RBBENCH_CLIP_MAX_PARTS)
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size > most - size || (parts[i].size && !parts[i].bytes))
            return 0;
        size += parts[i].size;
    }
    return size + (2 + count) * RBBENCH_CLIP_WORD;
}

/* A quarter to spare lets a state grow. A failure leaves the old snapshot whole. */
static int rbbench_clip_make_room(rbbench_clip_snapshot *s, size_t size) {
    if (size <= s->capacity)
        return 1;
    const size_t capacity = size + size / 4;
    unsigned char *bytes = (unsigned char *)RBBENCH_RECORDER_MALLOC(capacity);
    if (!bytes)
        return 0;
    if (s->bytes)
        RBBENCH_RECORDER_FREE(s->bytes);
    s->bytes = bytes, s->capacity = capacity;
    return 1;
}

static void rbbench_clip_keep(rbbench_recorder *r, const rbbench_recorder_part *parts, size_t count) {
    const size_t size = rbbench_clip_measure(r, parts, count);
    rbbench_clip_snapshot *s = &r->snapshots[r->snapshot_at];
    if (!size || !rbbench_clip_make_room(s, size)) {
        rbbench_clip_complain(r, size ? "there was no memory for a snapshot"
                                      : "a snapshot was NULL or too large: want 1 to 1,024 parts, of at most 440 MiB / (seconds + 1) in all");
        return;
    }
    unsigned char *at = rbbench_clip_put32(rbbench_clip_put32(s->bytes, (uint64_t)r->confirmed), count);
    for (size_t i = 0; i < count; at += parts[i++].size) {
        at = rbbench_clip_put32(at, parts[i].size);
        if (parts[i].size)
            memcpy(at, parts[i].bytes, parts[i].size);
    }
    s->size = size;
    r->snapshot_at = (r->snapshot_at + 1) % r->snapshot_room;
    r->snapshot_count += r->snapshot_count < r->snapshot_room;
}

void rbbench_recorder_snapshot_parts(rbbench_recorder *r, const rbbench_recorder_part *parts, size_t count) {
    if (!r || !r->due)
        return;
    /* One that is refused counts too, or a game would serialise in every tick. */
    r->due = 0, r->snapshot_from = (rbbench_clip_second(r, r->confirmed) + 1) * r->interval;
    if (rbbench_clip_follows_desync(r))
        r->desync = RBBENCH_CLIP_AWAITING_WRITER;
    rbbench_clip_keep(r, parts, count);
    const uint64_t start = r->mark + rbbench_clip_since(r->mark, r->asked);
    const uint64_t copying = rbbench_clip_since(start, rbbench_clip_read_clock(r)); /* must not make a tick slow */
    r->began += copying, r->mark += copying;
}

void rbbench_recorder_snapshot(rbbench_recorder *r, const void *bytes, size_t size) {
    const rbbench_recorder_part whole = {bytes, size};
    rbbench_recorder_snapshot_parts(r, &whole, 1);
}

void rbbench_recorder_end_tick(rbbench_recorder *r) {
    if (!r || !r->in_tick)
        return;
    r->in_tick = 0;
    const uint64_t took = rbbench_clip_since(r->began, rbbench_clip_read_clock(r));
    const int is_slow = r->tick_has_passes && took > (uint64_t)r->options.threshold_ns;
    if (r->tick_has_passes)
        rbbench_clip_put64(rbbench_clip_last_pass(r) + RBBENCH_CLIP_AT_TICK_TIME, took);
    if (r->desync == RBBENCH_CLIP_AWAITING_WRITER && rbbench_clip_send(r, RBBENCH_CLIP_DESYNC, r->desync_frame))
        r->desync = RBBENCH_CLIP_DESYNC_WRITTEN;
    else if (is_slow && r->next > r->quiet_until && rbbench_clip_send(r, RBBENCH_CLIP_SLOW, r->next - 1))
        r->quiet_until = r->next + r->options.seconds * r->interval;
}

void rbbench_recorder_desync(rbbench_recorder *r, int64_t frame) {
    if (r && r->desync == RBBENCH_CLIP_IN_SYNC && rbbench_clip_fits(r, frame))
        r->desync = RBBENCH_CLIP_AWAITING_STATE, r->desync_frame = frame;
}

static void rbbench_clip_await_writer(rbbench_recorder *r, int64_t deadline) {
    rbbench_clip_lock(&r->writer);
    while (r->busy && rbbench_clip_now(NULL) < deadline)
        rbbench_clip_wait_briefly(&r->writer);
    rbbench_clip_unlock(&r->writer);
}

const char *rbbench_recorder_close(rbbench_recorder *r) {
    if (!r)
        return NULL;
    const int64_t deadline = rbbench_clip_now(NULL) + (int64_t)RBBENCH_RECORDER_CLOSE_SECONDS * RBBENCH_CLIP_NANOSECONDS;
    rbbench_clip_await_writer(r, deadline);
    if (rbbench_clip_owes_desync(r) && rbbench_clip_send(r, RBBENCH_CLIP_DESYNC, r->desync_frame))
        rbbench_clip_await_writer(r, deadline);

    rbbench_clip_lock(&r->writer);
    const int hung = r->busy;
    const char *problem = r->problem;
    r->closed = 1;
    if (hung)
        rbbench_clip_detach(&r->writer);
    rbbench_clip_wake(&r->writer);
    rbbench_clip_unlock(&r->writer);
    if (hung)
        return problem ? problem : "a clip was still being written when the recorder closed: the disk is slow or has hung";
    rbbench_clip_join(&r->writer);
    rbbench_clip_destroy(&r->writer);
    rbbench_clip_free(r);
    return problem;
}

#endif
