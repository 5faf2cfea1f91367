"""What a driver is."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from ambf_sim.devices.claims import Claims
from ambf_sim.devices.guard.cutoff import Cutoff
from ambf_sim.devices.messages import State
from ambf_sim.errors import AmbfError
from ambf_sim.parameters import Parameter
from ambf_sim.poses import NO_TURN, Quaternion, Vector

__all__ = ["DeviceError", "Driver", "Reading"]

_LONGEST_BACKLOG = 0.01  # s of ticks that are made good


class DeviceError(AmbfError):
    """A device is absent, or has failed. The message says what to do."""


class Reading(NamedTuple):
    """In the device frame: x towards the operator, y to the right, and z up. Lengths are in m.

    Attributes:
        buttons: Bit n is set while button n is held.
        gripper: From 0, closed, to 1. None if the device senses none.
        overdue: The seconds for which a newer sample has been expected.
        has_jumped: The pose has changed without the hand moving, as in a calibration.
        problem: Why the device must be given no force for now, with the cure.
    """

    position: Vector
    quaternion: Quaternion = NO_TURN
    buttons: int = 0
    gripper: float | None = None
    overdue: float = 0.0
    has_jumped: bool = False
    problem: str = ""


class Driver:
    """One device, in a process of its own. Any method may raise `DeviceError`; `close` follows, and a new driver.

    Attributes:
        names: The `hardware name`s that it serves start with one of these, whatever their case.
        hardware_name, address: From the device file.
        parameters, settings: The keys of its own that the file may have; and their values, from `open` on.
        max_force, max_torque, max_stiffness: What the device can bear, in N, N m and N/m.
        device_claims, simulator_state: For the simulator's own code, which sets them.
    """

    names: ClassVar[tuple[str, ...]] = ()
    parameters: ClassVar[Mapping[str, Parameter]] = {}
    settings: Mapping[str, Any] = MappingProxyType({})
    max_force = 0.0
    max_torque = 0.0
    max_stiffness = math.inf

    def __init__(self, hardware_name: str, address: str = "") -> None:
        self.hardware_name, self.address = hardware_name, address
        self.device_claims = Claims()
        self.simulator_state = State()

    def prepare(self) -> None:
        """Load what `open` needs, without touching the device. A guard does that ahead, to be quick when needed."""

    def open(self) -> None:
        """Take the first device of this name that nobody has claimed. `close` is called even if this fails."""

    def enable_forces(self) -> None:
        """Called once, after `open`, if the simulator allows forces."""

    def read(self) -> Reading | None:
        """The newest sample, or None before the first. It must not wait."""
        raise NotImplementedError

    def write(self, force: Vector, torque: Vector) -> None:
        """In the device frame, and already within the limits. It follows each `read`."""

    def close(self) -> None:
        """The last force has been zero."""

    def start(self, tick: Callable[[], bool], rate: float) -> None:
        """Have `tick` called `rate` times a second, from another thread, until it returns False."""
        threading.Thread(target=_repeat, args=(tick, 1 / rate), name="device", daemon=True).start()

    def claim(self, identity: str) -> bool:
        """Whether this driver is now the only one of this user's that has the device."""
        return self.device_claims.take(identity)

    def remote_cutoff(self) -> Cutoff | None:
        """For a device that a second process can reach while this one has it."""
        return None


def shut(driver: Driver) -> None:
    """Closes it, and frees its device for others."""
    with contextlib.suppress(Exception):  # it may have been unplugged, or never opened
        driver.close()
    driver.device_claims.give_up(*driver.device_claims.held)


def _repeat(tick: Callable[[], bool], period: float) -> None:
    due = time.monotonic()
    while tick():
        now = time.monotonic()
        due = max(due + period, now - _LONGEST_BACKLOG)
        time.sleep(max(due - now, 0.0))
