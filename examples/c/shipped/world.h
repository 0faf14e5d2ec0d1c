/* Two players herd sheep with the mouse. Nothing here knows of rbbench. */
#ifndef WORLD_H
#define WORLD_H

#include <stdint.h>

enum { PLAYERS = 2, SHEEP = 200, WIDTH = 1920, HEIGHT = 1080 };
enum { WHISTLE = 1, RUN = 2 };

typedef struct {
    float x, y;       /* the cursor, which the player's dog runs to */
    uint32_t buttons; /* a sum of WHISTLE and RUN */
} Input;

typedef struct {
    float x, y;
} Point;

/* Plain data without padding, so that equal states have equal bytes. */
typedef struct {
    int32_t frame, strays;
    Point dogs[PLAYERS], sheep[SHEEP];
} World;

void world_start(World *w, uint64_t seed);
void world_step(World *w, const Input inputs[PLAYERS]);

#endif
