/* A game that knows nothing of rollback: two ploughs push through a pile of crates and
 * balls, and the oldest piece is dropped in anew every few frames. */
#include <chipmunk/chipmunk.h>

enum { PIECES = 300, COLUMNS = 30, FRAMES_A_DROP = 5 };

typedef struct Pile {
    cpSpace *space;
    cpBody *ploughs[2];
    cpShape *pieces[PIECES];
    uint64_t random;
    int frame;
} Pile;

static cpShape *pile_add_piece(Pile *p, cpVect at) {
    cpBody *body = cpSpaceAddBody(p->space, cpBodyNew(1, cpMomentForBox(1, 16, 16)));
    p->random = p->random * 6364136223846793005u + 1442695040888963407u;
    cpBodySetPosition(body, cpv(at.x + (cpFloat)(p->random >> 62), at.y));
    cpShape *shape = p->random >> 40 & 1 ? cpBoxShapeNew(body, 16, 16, 0) : cpCircleShapeNew(body, 8, cpvzero);
    cpShapeSetFriction(shape, 0.6);
    return cpSpaceAddShape(p->space, shape);
}

static Pile *pile_new(uint64_t seed) {
    const cpVect corners[] = {{-400, 900}, {-400, 0}, {400, 0}, {400, 900}};
    Pile *p = calloc(1, sizeof *p);
    if (!p)
        abort();
    p->space = cpSpaceNew(), p->random = seed;
    cpSpaceSetGravity(p->space, cpv(0, -300));
    for (int i = 0; i < 3; i++)
        cpSpaceAddShape(p->space, cpSegmentShapeNew(cpSpaceGetStaticBody(p->space), corners[i], corners[i + 1], 10));
    for (int i = 0; i < 2; i++) {
        p->ploughs[i] = cpSpaceAddBody(p->space, cpBodyNew(50, INFINITY));
        cpBodySetPosition(p->ploughs[i], cpv(700 * i - 350, 40));
        cpSpaceAddShape(p->space, cpBoxShapeNew(p->ploughs[i], 50, 50, 0));
    }
    for (int i = 0; i < PIECES; i++)
        p->pieces[i] = pile_add_piece(p, cpv(i % COLUMNS * 20 - 300, i / COLUMNS * 20 + 20));
    return p;
}

static void pile_step(Pile *p, int first_stick, int second_stick) {
    cpBodySetForce(p->ploughs[0], cpv(first_stick * 400, 0));
    cpBodySetForce(p->ploughs[1], cpv(second_stick * 400, 0));
    if (++p->frame % FRAMES_A_DROP == 0) {
        const int oldest = p->frame / FRAMES_A_DROP % PIECES;
        cpBody *body = cpShapeGetBody(p->pieces[oldest]);
        cpSpaceRemoveShape(p->space, p->pieces[oldest]);
        cpSpaceRemoveBody(p->space, body);
        cpShapeFree(p->pieces[oldest]);
        cpBodyFree(body);
        p->pieces[oldest] = pile_add_piece(p, cpv(oldest % COLUMNS * 20 - 300, 400));
    }
    cpSpaceStep(p->space, 1.0 / 60);
}
