"""What the simulator and a device's process tell each other. Only the newest word counts, and neither ever waits."""

from __future__ import annotations

import math
import mmap
import pickle
import struct
import zlib
from typing import Generic, NamedTuple, TypeVar

from ambf_sim.poses import NO_TURN, ZERO, Pose, Quaternion, Vector

T = TypeVar("T")

SHARED_BYTES = 8192
_BOX_BYTES = SHARED_BYTES // 2
_HEADER = struct.Struct("=II")


class Found(NamedTuple):
    """What a device's process says once, when it has opened its driver."""

    driver: str
    max_force: float
    max_stiffness: float
    claims: frozenset[str] = frozenset()  # the identities of its device


class Keys(NamedTuple):
    """From a viewer's keyboard and mouse. Six numbers are a shift and a turn, in the device frame.

    Attributes:
        rates: From -1 to 1.
        travel: Of the mouse, in m and rad, summed since the start.
    """

    rates: tuple[float, ...] = (0.0,) * 6
    travel: tuple[float, ...] = (0.0,) * 6
    buttons: int = 0


class State(NamedTuple):
    """From the simulator, after each update. Poses are in the world, and `time` is on the monotonic clock.

    Attributes:
        epoch: Changes when the reference has to start afresh from the end-effector.
        home: Where the end-effector starts.
        is_homing: Whether the reference goes there, since no report of this epoch has come yet.
        view: The orientation of the camera that the hand's motion is seen through.
        is_driving: Whether the clutch and camera buttons have those jobs, in the present mode.
    """

    time: float = -math.inf
    simulated_time: float = 0.0
    is_running: bool = False
    epoch: int = 0
    effector: Pose = Pose()
    home: Pose = Pose()
    is_homing: bool = False
    view: Quaternion = NO_TURN
    gains: tuple[float, float] = (0.0, 0.0)
    is_absolute: bool = False
    is_driving: bool = True
    keys: Keys | None = None


class Report(NamedTuple):
    """From a device, after each tick.

    Attributes:
        camera: All the motion made with the camera button held, in a camera's own axes.
        presses: So far, for each job in `Buttons`.
        buttons: Those that are held; None while the hand is not followed.
    """

    time: float = -math.inf
    epoch: int = 0
    reference: Pose = Pose()
    velocity: Vector = ZERO
    spin: Vector = ZERO
    gripper: float | None = None
    camera: Pose = Pose()
    presses: tuple[int, ...] = (0,) * 5
    force: Vector = ZERO
    rate: float = 0.0
    status: str = "starting"
    buttons: int | None = None


class Mailbox(Generic[T]):
    """One process posts, and another reads. A checksum tells a half-written letter from a whole one."""

    def __init__(self, memory: mmap.mmap, start: int, first: T) -> None:
        self._memory, self._start = memory, start
        self._header = bytes(_HEADER.size)
        self._latest = first

    def post(self, letter: T) -> None:
        data = pickle.dumps(letter, pickle.HIGHEST_PROTOCOL)
        whole = _HEADER.pack(len(data), zlib.crc32(data)) + data
        assert len(whole) <= _BOX_BYTES
        self._memory[self._start : self._start + len(whole)] = whole

    def read(self) -> T:
        """The same object for as long as there is nothing new."""
        body = self._start + _HEADER.size
        if (header := self._memory[self._start : body]) != self._header:
            length, checksum = _HEADER.unpack(header)
            if length and zlib.crc32(data := self._memory[body : body + length]) == checksum:
                self._header, self._latest = header, pickle.loads(data)
        return self._latest


class Mail:
    def __init__(self, descriptor: int = -1) -> None:
        memory = mmap.mmap(descriptor, SHARED_BYTES)
        self.states = Mailbox(memory, 0, State())
        self.reports = Mailbox(memory, _BOX_BYTES, Report())
