"""Demonstrations by a person: input devices give the actions of a task's tools, and feel no force."""

from __future__ import annotations

import contextlib
import logging
import math
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ambf_sim import library
from ambf_sim.description.devices import DeviceSpec, read_devices
from ambf_sim.devices.messages import Report
from ambf_sim.devices.process.loop import DeviceSettings
from ambf_sim.devices.simulator.effectors import Effector
from ambf_sim.devices.simulator.hub import Hub
from ambf_sim.devices.simulator.link import Link
from ambf_sim.devices.simulator.pairing import Pairing
from ambf_sim.devices.simulator.station import Station
from ambf_sim.errors import AmbfError, CommandError, quote
from ambf_sim.helpers import has_display
from ambf_sim.learning.collection.episodes import Job, run_episode
from ambf_sim.learning.collection.workers import Finished
from ambf_sim.learning.controls import ToolControl
from ambf_sim.learning.environment import TaskEnv
from ambf_sim.learning.window import Window
from ambf_sim.poses import Array, Pose

_CLOSED = 0.1  # of a gripper's range
_log = logging.getLogger(__name__)


class _StillCameras(Pairing):
    def move(self, before: Pose, after: Pose) -> None:
        """A moved camera would be no part of the actions, and so of no replay."""


class _Hand(Effector):
    """It turns the device's reference into an action, and touches nothing itself."""

    def __init__(self, env: TaskEnv, number: int) -> None:
        self._env, self._number, self.servos = env, number, None
        self.restart()

    @property
    def _tool(self) -> ToolControl:
        tool = self._env.task_world.controls[self._number]
        assert isinstance(tool, ToolControl)
        return tool

    def pose(self) -> Pose:
        x, y, z, heading, _ = self._tool.target
        return Pose((x, y, z), (0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2)))

    def restart(self) -> Pose:
        self.target = self._tool.driven_arm
        self.hold()
        return self.pose()

    def hold(self) -> None:
        self.action: Array = np.array((0, 0, 0, 0, self._tool.target[4]))

    def follow(self, report: Report, gripper: float, *, is_assisted: bool) -> None:
        x, y, _ = Pose(quaternion=report.reference.quaternion).apply((1, 0, 0))
        heading = min(max(math.atan2(y, x), -1.57), 1.57)
        self.action = self._tool.toward(report.reference.position, heading, jaw=(gripper - _CLOSED) / (1 - _CLOSED))


def _specs(names: Sequence[str], path: str | os.PathLike[str] | None) -> list[DeviceSpec]:
    file, specs = read_devices(Path(path or library.DEVICE_FILE)), []
    for block in (file.blocks[file.index_of(str(name))] for name in names):
        if not isinstance(block, DeviceSpec):
            raise block
        specs.append(block)
    return specs


def demonstrated(
    env: TaskEnv, job: Job, indices: Sequence[int], names: Sequence[str], path: str | os.PathLike[str] | None
) -> Finished:
    specs, controls, hub = _specs(names, path), env.task_world.controls, Hub(env.world)
    if not all(isinstance(each, ToolControl) for each in controls):
        raise CommandError(f"input devices can only drive a ToolControl, and {job.spec.id} has other controls.")
    if len(specs) != len(controls):
        raise CommandError(f"{job.spec.id} needs one device for each of its {len(controls)} tools, not {len(specs)}.")
    hands = [_Hand(env, number) for number in range(len(specs))]
    with contextlib.ExitStack() as stack:
        for spec, hand in zip(specs, hands, strict=True):
            link = stack.enter_context(contextlib.closing(Link(spec, DeviceSettings(), {})))
            try:
                found = link.open()
            except AmbfError as error:
                raise AmbfError(f"device {quote(spec.name)} cannot be used: {error}") from None
            if found.driver == "keyboard" and not has_display():
                raise AmbfError("the keyboard needs a window, and there is no display (DISPLAY is not set).")
            station = Station(spec, found, link.buffers, hand, _StillCameras(spec, env.world))
            station.is_absolute = False
            hub.join(station)
        window = stack.enter_context(contextlib.closing(Window(env.world, hub))) if has_display() else None
        due, played = time.monotonic(), 0.0

        def restart() -> None:
            for hand in hands:
                hand.restart()
            hub.epoch = env.world.time - played  # a recorded hand plays on through the episodes
            hub.reset()

        def follow(observation: Any) -> Array:
            nonlocal due
            hub.after_update()
            if window:
                env.task_world.mark_goal()
                window.show(env.task.period)
                if not window.is_open:
                    raise KeyboardInterrupt
            else:
                due = max(due + env.task.period, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0.0))
            hub.before_update()
            return np.concatenate([hand.action for hand in hands])

        for index in indices:
            episode = run_episode(env, job.seed_of(index), follow, restart)
            played = env.world.time - hub.epoch
            _log.info("Episode %d: %s.", index, "success" if episode["terminations"][-1] else "out of time")
            yield index, episode
