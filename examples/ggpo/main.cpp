#include <cstdio>

#include "rbbench.h"

int main() {
    if (!rbbench_serve(rbbench_entry()))
        std::puts("Started without rbbench: a real game would start its GGPO session here.");
}
