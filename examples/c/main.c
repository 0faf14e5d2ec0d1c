/* The crowd as a program of its own. To build and run it here:
 *
 *     cc -O2 -g -fno-omit-frame-pointer -I../../include crowd.c main.c -o crowd
 *     rbbench run --set balls=400 -- ./crowd
 */
#include <stdio.h>

#define RBBENCH_IMPLEMENTATION
#include "rbbench.h"

int main(void) {
    if (rbbench_serve(rbbench_entry()))
        return 0;
    puts("Started without rbbench: a real game would open its window here.");
    return 0;
}
