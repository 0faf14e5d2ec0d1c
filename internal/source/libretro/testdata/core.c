/* A core as awkward as real ones, for the tests. Its state grows in the first
 * frame and has a gap, it ignores a port until it is told of the device, and
 * it needs a frame-time callback. The option tiny_fault breaks it further. */
#define _XOPEN_SOURCE 700 /* for ucontext.h on macOS */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef ON_FIBER
#ifdef _WIN32
#include <windows.h>
#else
#include <ucontext.h>
#endif
#endif

#ifndef API_VERSION
#define API_VERSION 1
#endif
#ifndef QUIRKS
#define QUIRKS 44
#endif
#ifndef FULL_PATH
#define FULL_PATH false
#endif
#ifndef NO_CONTENT
#define NO_CONTENT false
#endif

struct variable { const char *key, *value; };
struct game_info { const char *path; const unsigned char *data; size_t size; const char *meta; };
struct system_info { const char *name, *version, *extensions; bool full_path, block_extract; };
struct av_info { unsigned geometry[5]; double fps, sample_rate; };

static bool (*environment)(unsigned, void *);
static void (*video)(const void *, unsigned, unsigned, size_t);
static void (*poll)(void);
static void (*sample)(int16_t, int16_t);
static size_t (*batch)(const int16_t *, size_t);
static int16_t (*input)(unsigned, unsigned, unsigned, unsigned);

static struct { uint64_t frame, sum; } ram;
static uint64_t saves, silent_frames, sizes_asked;
static bool plugged[8];
static const char *fault = "";

static bool has(const char *name) { return strcmp(fault, name) == 0; }
static void mix(uint64_t value) { ram.sum = ram.sum * 1099511628211u + value; }
static void on_time(int64_t microseconds) { ram.frame += microseconds == 16667; }
static size_t state_size(void) { return sizeof ram + (ram.frame ? 64 : 8); }

int tiny_input(unsigned port, unsigned device, unsigned index, unsigned id) { return input(port, device, index, id); }
uint64_t tiny_silent_frames(void) { return silent_frames; }
uint64_t tiny_sizes_asked(void) { return sizes_asked; }

unsigned retro_api_version(void) { return API_VERSION; }
void retro_get_system_info(struct system_info *info) { *info = (struct system_info){"Tiny", "1", "tny|bin", FULL_PATH, false}; }
void retro_get_system_av_info(struct av_info *info) { info->fps = has("no-rate") ? 0 : 50.00698; }
void retro_set_video_refresh(void (*f)(const void *, unsigned, unsigned, size_t)) { video = f; }
void retro_set_input_poll(void (*f)(void)) { poll = f; }
void retro_set_audio_sample(void (*f)(int16_t, int16_t)) { sample = f; }
void retro_set_audio_sample_batch(size_t (*f)(const int16_t *, size_t)) { batch = f; }
void retro_set_input_state(int16_t (*f)(unsigned, unsigned, unsigned, unsigned)) { input = f; }
void retro_set_controller_port_device(unsigned port, unsigned device) { plugged[port] = device == 1; }
void *retro_get_memory_data(unsigned id) { return id == 2 ? &ram : NULL; }
size_t retro_get_memory_size(unsigned id) { return id == 2 ? sizeof ram : 0; }

void retro_set_environment(bool (*f)(unsigned, void *)) {
    struct variable options[] = {{"tiny_fault", "Fault; none|gpu|no-size|no-save|no-load|boots|noisy|saves-output|no-rate|new-rate"}, {NULL, NULL}};
    bool no_content = NO_CONTENT;
    environment = f;
    f(16, options);
    f(18, &no_content);
}

void retro_init(void) {
    struct variable option = {"tiny_fault", NULL};
    if (environment(15, &option)) fault = option.value;
}

bool retro_load_game(const struct game_info *game) {
    struct { void (*callback)(int64_t); int64_t reference; } clock = {on_time, 16667};
    void (*log)(int, const char *, ...);
    uint64_t quirks = has("boots") ? 2 : 0, context[16] = {0};
    struct { unsigned port, device, index, id; const char *label; } labels[] = {{1, 1, 0, 8, "A"}, {1, 1, 0, 9, "Turbo A"}, {0}};
    const char *folder;
    char path[4096];
    FILE *file;
#ifdef CRASH_ON_LOAD
    __builtin_trap();
#endif
    if (has("gpu") && !environment(14, context)) return false;
    if (!environment(21, &clock) || !environment(27, &log) || !environment(QUIRKS, &quirks) || !environment(31, &folder)) return false;
    environment(11, labels);
    snprintf(path, sizeof path, "%s/tiny.srm", folder);
    if (!(file = fopen(path, "w"))) return false;
    fclose(file);
    puts("tiny: loading");
    fflush(stdout);
    if (!game) return NO_CONTENT;
    int first = game->data ? game->data[0] : 0;
    if (FULL_PATH && !game->data && (file = fopen(game->path, "r"))) {
        first = fgetc(file);
        fclose(file);
    }
    if (first != 'T') log(3, "%s starts with byte %d\n", "the cartridge", first);
    return first == 'T';
}

static void run_frame(void) {
    static const int16_t silence[32];
    bool updated = true;
    int output = 0;
    environment(17, &updated);
    environment(47 | 0x10000, &output);
    silent_frames += (output & 3) == 0;
    if (has("saves-output")) mix(output);
    if (has("new-rate") && ram.frame == 20) environment(32, &(struct av_info){.fps = 75});
    poll();
    for (unsigned port = 0; port < 2; port++)
        if (plugged[port] && !updated) mix((uint16_t)input(port, 1, 0, 256));
    sample(0, 0);
    mix(batch(silence, 16));
    video(NULL, 1, 1, 2);
}

#ifdef ON_FIBER
/* As with libco, the emulator has a stack of its own, from which it calls the frontend. */
static void switch_to(int emulator);

static void emulate(void) {
    for (;; switch_to(0)) {
        struct variable option = {"tiny_fault", NULL};
        void (*log)(int, const char *, ...);
        if (environment(27, &log) && environment(15, &option)) log(3, "the fault is %s\n", option.value), run_frame();
    }
}

#ifdef _WIN32
static void WINAPI start_fiber(void *unused) { (void)unused, emulate(); }

static void switch_to(int emulator) {
    static void *fibers[2];
    if (!fibers[0]) fibers[0] = ConvertThreadToFiber(NULL), fibers[1] = CreateFiber(0, start_fiber, NULL);
    SwitchToFiber(fibers[emulator]);
}
#else
static void switch_to(int emulator) {
    static ucontext_t fibers[2];
    static char stack[64 << 10];
    if (!fibers[1].uc_stack.ss_sp) {
        getcontext(&fibers[1]);
        fibers[1].uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        makecontext(&fibers[1], emulate, 0);
    }
    swapcontext(&fibers[!emulator], &fibers[emulator]);
}
#endif

void retro_run(void) { switch_to(1); }
#else
void retro_run(void) { run_frame(); }
#endif

size_t retro_serialize_size(void) { return sizes_asked++, has("no-size") ? 0 : state_size(); }

bool retro_serialize(void *data, size_t size) {
    int context = 0;
    environment(72 | 0x10000, &context);
    if (context != 3 || has("no-save") || (has("boots") && ram.frame < 10) || size < state_size()) return false;
    memcpy(data, &ram, sizeof ram);
    if (has("noisy")) saves++, memcpy((char *)data + sizeof ram, &saves, sizeof saves);
    return true;
}

#ifndef NO_UNSERIALIZE
bool retro_unserialize(const void *data, size_t size) {
    memcpy(&ram, data, sizeof ram);
    return !has("no-load") && size == state_size();
}
#endif
