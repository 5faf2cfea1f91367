"""The layout of desk.h. It needs only the standard library, as the ROS 2 peer reads it too."""

import ctypes
import mmap
import time
from ctypes import c_char, c_double, c_longlong

LOG_LENGTH = 65536


class Unit(ctypes.Structure):
    _fields_ = (
        *(("position", c_double * 3), ("rotation", c_double * 9), ("force", c_double * 3), ("torque", c_double * 3)),
        ("grip_angle", c_double),
        *((name, c_longlong) for name in ("buttons", "is_plugged", "fault", "calibration", "has_forces", "misuses")),
        *(("count", c_longlong), ("hangs", c_longlong), ("model", c_char * 32), ("log", c_double * 4 * LOG_LENGTH)),
    )

    def exert(self, force):
        self.force[:], self.log[self.count % LOG_LENGTH][:] = force, (time.monotonic(), *force)
        self.count += 1


class Desk(ctypes.Structure):
    _fields_ = (("is_stepped", c_longlong), ("units", Unit * 2))

    @classmethod
    def at(cls, path):
        with open(path, "a+b") as file:
            file.truncate(ctypes.sizeof(cls))
            return cls.from_buffer(mmap.mmap(file.fileno(), 0))
