/* Stands in for OpenHaptics' libHD, with its signatures, units, axes and stack of errors.
   It is the least forgiving device: a force stays on until another one is sent. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include "desk.h"

typedef struct { unsigned errorCode; int internalErrorCode; unsigned hHD; } HDErrorInfo;
typedef unsigned (*Callback)(void *);
typedef struct { int is_open, is_in_frame, has_force, buttons; double transform[16], force[3], torque[3]; } Device;

static const int OPERATORS[3] = {1, 2, 0}; /* HD's x is to the right, its y up, and its z towards the operator */
static Device devices[UNITS];
static unsigned current = 0xFFFFFFFF;
static HDErrorInfo errors[64];
static int error_count;
static volatile int is_running;
static Callback volatile callbacks[8];
static void *arguments[8];
static const long period = 1000000;
static pthread_t servo;

static void fail(unsigned code) {
    if (error_count < 64) errors[error_count++] = (HDErrorInfo){code, 0, current};
    if (current < UNITS && (code >> 8 == 1 || code >> 8 == 4 || code == 0x0201)) desk->units[current].misuses++;
}

static int has_device(void) {
    if (current < UNITS && devices[current].is_open) return 1;
    fail(0x0104);
    return 0;
}

HDErrorInfo hdGetError(void) { return error_count ? errors[--error_count] : (HDErrorInfo){0, 0, current}; }

const char *hdGetErrorString(unsigned code) {
    return code == 0x0302 ? "Communication Error" : code == 0x0200 ? "Warm motors" : "Other error";
}

unsigned hdInitDevice(const char *name) {
    find_desk();
    name = name ? name : "Default Device";
    int is_first = !strcmp(name, "Default Device") || !strcmp(name, "Right");
    int unit = is_first ? 0 : !strcmp(name, "Left") ? 1 : -1;
    if (unit < 0 || !desk->units[unit].is_plugged || devices[unit].is_open || !hold(unit, 1)) {
        fail(unit >= 0 && devices[unit].is_open ? 0x0301 : 0x0303);
        return 0xFFFFFFFF;
    }
    devices[unit] = (Device){.is_open = 1};
    return current = unit;
}

void hdDisableDevice(unsigned handle) { devices[handle].is_open = 0, hold(handle, 0); }
void hdEnable(unsigned what) { if (has_device() && what == 0x4000) desk->units[current].has_forces = devices[current].has_force = 1; }
void hdDisable(unsigned what) { if (current < UNITS && what == 0x4000) desk->units[current].has_forces = devices[current].has_force = 0; }
unsigned hdCheckCalibration(void) { return 0x5000 + desk->units[current].calibration; }

void hdUpdateCalibration(unsigned style) {
    Unit *unit = &desk->units[current];
    if (style != 4) fail(0x0101);
    else if (unit->calibration == 1) unit->calibration = 0, unit->position[0] += 0.02;
}

void hdBeginFrame(unsigned handle) {
    Device *device = &devices[current = handle];
    Unit *unit = &desk->units[handle];
    hang_if_told(unit);
    if (device->is_in_frame++) fail(0x0400);
    if (!unit->is_plugged) return fail(0x0302);
    if (unit->fault) fail(unit->fault), unit->fault = 0;
    for (int row = 0; row < 3; row++) {
        device->transform[12 + row] = 1000 * unit->position[OPERATORS[row]];
        for (int column = 0; column < 3; column++)
            device->transform[4 * column + row] = unit->rotation[OPERATORS[row]][OPERATORS[column]];
    }
    device->transform[15] = 1;
    device->buttons = unit->buttons;
}

void hdEndFrame(unsigned handle) {
    Device *device = &devices[handle];
    double *force = device->force, on = device->has_force;
    if (!device->is_in_frame--) fail(0x0401);
    if (!(sqrt(force[0] * force[0] + force[1] * force[1] + force[2] * force[2]) <= 3.3001)) fail(0x0201);
    for (int axis = 0; axis < 3; axis++) desk->units[handle].torque[OPERATORS[axis]] = on * device->torque[axis] / 1000;
    exert(&desk->units[handle], on * force[2], on * force[0], on * force[1]);
}

static int has_six_motors(void) { return strstr(desk->units[current].model, "6DOF") != 0; }

void hdGetDoublev(unsigned what, double *values) {
    if (!has_device()) return;
    if (what == 0x2603) *values = 3.3;
    else if (what != 0x2052) fail(0x0100);
    else if (!devices[current].is_in_frame) fail(0x0402);
    else memcpy(values, devices[current].transform, sizeof devices->transform);
}

void hdGetIntegerv(unsigned what, int *value) {
    if (!has_device()) return;
    if (what == 0x2000) *value = devices[current].buttons;
    else if (what == 0x2554) *value = has_six_motors() ? 6 : 3;
    else if (what == 0x2555) *value = 4;
    else fail(0x0100);
}

const char *hdGetString(unsigned what) {
    static char serial[16];
    snprintf(serial, sizeof serial, "1100%u", current);
    return what == 0x2501 ? desk->units[current].model : what == 0x2504 ? serial : (fail(0x0100), (char *)0);
}

void hdSetDoublev(unsigned what, const double *values) {
    Device *device = &devices[current];
    if (!device->is_in_frame) fail(0x0402);
    else if (what == 0x2700) memcpy(device->force, values, sizeof device->force);
    else if (what == 0x2701 && has_six_motors()) memcpy(device->torque, values, sizeof device->torque);
    else fail(0x0100);
}

unsigned long hdScheduleAsynchronous(Callback callback, void *argument, unsigned short priority) {
    unsigned long slot = 1;
    while (callbacks[slot]) slot++;
    arguments[slot] = argument, callbacks[slot] = callback;
    return slot;
}

void hdUnschedule(unsigned long slot) { callbacks[slot] = 0; }

void standInTick(void) {
    for (int slot = 1; slot < 8; slot++)
        if (callbacks[slot] && !callbacks[slot](arguments[slot])) callbacks[slot] = 0;
}

/* As with hardware, a tick that is missed is not made up for. */
static void *serve(void *nothing) {
    while (is_running) {
        struct timespec due;
        clock_gettime(CLOCK_MONOTONIC, &due);
        due.tv_nsec += period - due.tv_nsec % period;
        due.tv_sec += due.tv_nsec / 1000000000, due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, 0);
        standInTick();
    }
    return 0;
}

void hdStartScheduler(void) { if (!desk->is_stepped && !is_running++) pthread_create(&servo, 0, serve, 0); }
void hdStopScheduler(void) { if (is_running) is_running = 0, pthread_join(servo, 0); }
