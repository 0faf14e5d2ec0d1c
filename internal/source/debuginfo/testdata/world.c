#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct { float x, y; } Vec;
enum Mood { CALM, ANGRY = -2 };
struct Unit {
    bool alive;
    Vec pos;
    unsigned team : 3, rank : 7;
    struct Unit *target;
    enum Mood mood;
    union { int32_t whole; struct { int16_t low, high; }; };
};
typedef struct {
    int32_t frame;
    struct Unit units[100];
    uint8_t grid[4000][5000];
    union { void *handle; char letter; } either;
} World;

World world;
static int64_t seed = -5;
static const int table[] = {1, 2, 3};
static _Thread_local int scratch;

int step(int i) {
    static int calls;
    seed += rand() + scratch++;
    return table[i] + calls++ + (int)seed + world.frame;
}
