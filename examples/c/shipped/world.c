#include "world.h"

#include <math.h>
#include <string.h>

enum { DUSK = 10 * 60 * 60 /* the frame, ten minutes in, on which strays are counted */ };

static float within(float value, float least, float most) { return value < least ? least : value > most ? most : value; }

void world_start(World *w, uint64_t seed) {
    memset(w, 0, sizeof *w);
    for (int i = 0; i < SHEEP; i++) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        w->sheep[i] = (Point){(float)((seed >> 48) % WIDTH), (float)((seed >> 32) % HEIGHT)};
    }
}

static void run(Point *dog, const Input *input) {
    const float speed = input->buttons & RUN ? 12.0f : 5.0f;
    dog->x += within(input->x - dog->x, -speed, speed);
    dog->y += within(input->y - dog->y, -speed, speed);
}

/* Sheep shy from a dog, and come to a whistle. */
static void drive(World *w, Point dog, const Input *input) {
    const float push = input->buttons & WHISTLE ? -100.0f : 50.0f;
    for (Point *s = w->sheep; s < w->sheep + SHEEP; s++) {
        const float dx = s->x - dog.x, dy = s->y - dog.y, force = push / (dx * dx + dy * dy + 400);
        *s = (Point){within(s->x + dx * force, 0, WIDTH), within(s->y + dy * force, 0, HEIGHT)};
    }
}

/* The spike: it asks of every three sheep whether two of them shelter the third, where
 * those that are near would do. */
static void count_strays(World *w) {
    for (const Point *s = w->sheep; s < w->sheep + SHEEP; s++) {
        float shelter = 0;
        for (const Point *a = w->sheep; a < w->sheep + SHEEP; a++)
            for (const Point *b = w->sheep; b < w->sheep + SHEEP; b++) {
                const float dx = (a->x + b->x) / 2 - s->x, dy = (a->y + b->y) / 2 - s->y;
                shelter += 1 / sqrtf(dx * dx + dy * dy + shelter + 1);
            }
        w->strays += shelter < SHEEP / 2;
    }
}

void world_step(World *w, const Input inputs[PLAYERS]) {
    for (int player = 0; player < PLAYERS; player++) {
        run(&w->dogs[player], &inputs[player]);
        drive(w, w->dogs[player], &inputs[player]);
    }
    if (w->frame++ == DUSK)
        count_strays(w);
}
