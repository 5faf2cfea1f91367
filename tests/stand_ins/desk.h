/* The hardware behind the stand-in libraries: a file that the test maps too. desk.py has the same layout.
   Everything in it is as the operator has it: x towards them, y to their right, z up, in m and N. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define UNITS 2
#define LOG_LENGTH 65536

typedef struct {
    double position[3], rotation[3][3], force[3], torque[3], grip_angle;
    long long buttons, is_plugged, fault, calibration, has_forces, misuses, count;
    char model[32];
    double log[LOG_LENGTH][4]; /* the time, and the force that arrived */
} Unit;

typedef struct {
    long long is_stepped; /* by the test, instead of a servo thread */
    Unit units[UNITS];
} Desk;

static Desk *desk;

static void find_desk(void) {
    static char mapped[4096];
    const char *path = getenv("STAND_IN_DESK");
    if (strcmp(path, mapped)) {
        int file = open(strcpy(mapped, path), O_RDWR);
        desk = mmap(0, sizeof(Desk), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
}

static void exert(Unit *unit, double x, double y, double z) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double row[4] = {now.tv_sec + 1e-9 * now.tv_nsec, x, y, z};
    memcpy(unit->force, row + 1, sizeof unit->force);
    memcpy(unit->log[unit->count % LOG_LENGTH], row, sizeof row);
    __sync_fetch_and_add(&unit->count, 1);
}
