/* Stands in for the Force Dimension SDK's libdhd. Its numbers for devices are not their indices. */
#include "desk.h"

#define FIRST_ID 3

static int is_open[UNITS], calls;
static const char *last_error = "no error";

static int fail(const char *why) { last_error = why; return -1; }

static Unit *unit_of(char id) {
    int index = id - FIRST_ID;
    if (index < 0 || index >= UNITS || !is_open[index]) return desk->units->misuses++, fail("invalid index"), (Unit *)0;
    return desk->units[index].is_plugged ? &desk->units[index] : (fail("communication error"), (Unit *)0);
}

const char *dhdErrorGetLastStr(void) { return last_error; }
int dhdGetDeviceCount(void) { find_desk(); return desk->units[1].is_plugged ? 2 : desk->units[0].is_plugged; }
int dhdEnableExpertMode(void) { return 0; }

int dhdOpenID(char index) {
    if (!desk->units[(int)index].is_plugged) return fail("no device found");
    return !hold(index, 1) || is_open[(int)index]++ ? fail("device in use") : FIRST_ID + index;
}

int dhdClose(char id) { is_open[id - FIRST_ID] = 0, hold(id - FIRST_ID, 0); return 0; }
int dhdGetSystemType(char id) { return !unit_of(id) ? -1 : strcmp(unit_of(id)->model, "omega.3") ? 60 : 33; }
unsigned dhdGetButtonMask(char id) { return unit_of(id) ? unit_of(id)->buttons : 0; }
int dhdEnableForce(unsigned char on, char id) { return unit_of(id) ? unit_of(id)->has_forces = on, 0 : -1; }

int dhdGetPosition(double *x, double *y, double *z, char id) {
    Unit *unit = unit_of(id);
    if (!unit) return -1;
    hang_if_told(unit);
    *x = unit->position[0], *y = unit->position[1], *z = unit->position[2];
    return ++calls % 3 == 0; /* the time guard, which is no error */
}

int dhdSetForce(double x, double y, double z, char id) {
    Unit *unit = unit_of(id);
    if (!unit) return -1;
    if (!unit->has_forces) return unit->misuses++, fail("not enabled");
    exert(unit, x, y, z);
    return x * x + y * y + z * z > 16 ? 2 : 0; /* a saturated motor, which is no error either */
}
