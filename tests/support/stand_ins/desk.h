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
    long long hangs; /* the next call that reads the device does not return */
    char model[32];
    double log[LOG_LENGTH][4]; /* the time, and the force that arrived */
} Unit;

typedef struct {
    long long is_stepped; /* by the test, instead of a servo thread */
    Unit units[UNITS];
} Desk;

static Desk *desk;
static int desk_file;

static void find_desk(void) {
    static char mapped[4096];
    const char *path = getenv("STAND_IN_DESK");
    if (strcmp(path, mapped)) {
        desk_file = open(strcpy(mapped, path), O_RDWR | O_CLOEXEC);
        desk = mmap(0, sizeof(Desk), PROT_READ | PROT_WRITE, MAP_SHARED, desk_file, 0);
    }
}

/* As with a USB interface, one process has a device until it lets go or has ended. */
static int hold(int unit, int is_held) {
    struct flock lock = {.l_type = is_held ? F_WRLCK : F_UNLCK, .l_start = unit, .l_len = 1};
    return !fcntl(desk_file, F_SETLK, &lock);
}

static void hang_if_told(Unit *unit) {
    enum { ASLEEP = 1, SPINNING };
    long long how = unit->hangs ? __sync_lock_test_and_set(&unit->hangs, 0) : 0;
    while (how == ASLEEP) pause();
    while (how == SPINNING) __sync_synchronize();
}

static void exert(Unit *unit, double x, double y, double z) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double row[4] = {now.tv_sec + 1e-9 * now.tv_nsec, x, y, z};
    memcpy(unit->force, row + 1, sizeof unit->force);
    memcpy(unit->log[unit->count % LOG_LENGTH], row, sizeof row);
    __sync_fetch_and_add(&unit->count, 1);
}
