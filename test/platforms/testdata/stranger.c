/* A Windows program that knows nothing of rbbench. It exits, or with "wait" never does. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv) {
    puts("no rbbench here");
    fflush(stdout);
    if (argc > 1 && !strcmp(argv[1], "wait"))
        Sleep(INFINITE);
    return 0;
}
