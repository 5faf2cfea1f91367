/* For LD_PRELOAD: shows a process the folder STAND_IN_INPUT as /sys/class/input. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int open64(const char *path, int flags, unsigned mode) {
    static const char folder[] = "/sys/class/input";
    char moved[PATH_MAX];
    if (!strncmp(path, folder, strlen(folder))) {
        snprintf(moved, sizeof moved, "%s%s", getenv("STAND_IN_INPUT"), path + strlen(folder));
        path = moved;
    }
    return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
