"""A recording, for a viewer: it is played, paused and scrubbed."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ambf_sim.errors import AmbfError
from ambf_sim.poses import IDENTITY, Array, Pose, invert
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer.sources.base import Control, Source
from ambf_sim.viewer.sources.resuming import Resumption

if TYPE_CHECKING:
    from ambf_sim.recording.timeline import Timeline
    from ambf_sim.render.recorded import Film

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0)
_READING = 0.04  # s in each update, until all has been read
_PLOTTED = 200  # times
_FIXED = "A recording cannot be changed. Choose Simulate from here."


class Recording(Source):
    """It starts paused, at its start. `flags` are for a simulator that goes on from it, or None if none can."""

    def __init__(self, path: Path, timeline: Timeline | Film, flags: Sequence[str] | None) -> None:
        super().__init__(Control(_FIXED))
        self.path, self.timeline, self._flags = path, timeline, flags
        self.speed, self.is_still = 1.0, True
        self._clock = time.monotonic()
        self._resumption: Resumption | None = None
        self._plots: tuple[object, float, tuple[Array, dict[str, Array]]] | None = None
        timeline.read_on(0.0)
        if not len(timeline):
            raise AmbfError(f"{path} ends before its first poses, so there is nothing to show.")
        self.sight = timeline.sight_at(0.0)

    @property
    def can_resume(self) -> bool:
        return self._flags is not None and self._resumption is None

    def update(self) -> Source:
        now, timeline = time.monotonic(), self.timeline
        if not self.is_still:
            self.seek(self.time + self.speed * (now - self._clock))
            self.is_still = timeline.is_read and self.time == timeline.duration
        self._clock = now
        try:
            if not timeline.is_read:
                timeline.read_on(_READING)
            self.sight = timeline.sight_at(self.time)
        except AmbfError as error:
            self.warnings = [str(error)]
        return self._follow_resumption(self._resumption) if self._resumption else self

    def _follow_resumption(self, resumption: Resumption) -> Source:
        try:
            simulator = resumption.simulator()
        except AmbfError as error:
            self._resumption, self.captions, self.warnings = None, [], [str(error)]
            resumption.end()
            return self
        self.captions = [resumption.news]
        if simulator:
            self.timeline.close()
            simulator.control.say("This is a simulator now, and it is paused.")
        return simulator or self

    def seek(self, seconds: float) -> None:
        self.time = min(max(seconds, 0.0), self.timeline.duration)

    def toggle_pause(self) -> None:
        if self.is_still and self.timeline.is_read and self.time == self.timeline.duration:
            self.time = 0.0
        self.is_still, self._clock = not self.is_still, time.monotonic()

    def step(self, count: int) -> None:
        """By samples, in either direction."""
        self.time, self.is_still = self.timeline.time_of_sample(self.time, count), True

    def reset(self) -> None:
        self.time = 0.0

    def resume_live(self) -> None:
        """From the moment that is shown."""
        if self._flags is None:
            self.control.say("This bag has no first state, so it cannot be simulated again.")
        elif not self._resumption:
            self.step(0)
            try:
                self._resumption, self.warnings = Resumption(self.path, self.time, self._flags), []
            except AmbfError as error:
                self.warnings = [str(error)]

    def local_pose(self, index: int) -> Array:
        parent, poses = self.sight.render_scene.nodes[index].parent, self.sight.poses
        pose = Pose.of(invert(IDENTITY if parent is None else poses[parent]) @ poses[index])
        return np.round(sum(pose, ()), 9)

    def joint_positions(self, node: RenderNode) -> Sequence[float]:
        return self._joints_at(node, self.time)

    def _joints_at(self, node: RenderNode, seconds: float) -> Sequence[float]:
        positions = self.timeline.joint_positions(node.name, seconds) if node.joints else ()
        return positions if len(positions) == len(node.joints) else ()

    def _position_at(self, number: int, seconds: float) -> Array:
        scene, poses = self.timeline.poses_at(seconds)
        found = (pose[:3, 3] for node, pose in zip(scene.nodes, poses, strict=True) if node.number == number)
        return next(found, np.full(3, np.nan))

    def plots(self, selected: int | None, robot: RenderNode | None) -> tuple[Array, dict[str, Array]]:
        """Times throughout it; and at those, the selected node's position and the robot's joints, or NaN."""
        timeline, subject = self.timeline, (selected, robot and robot.number)
        enough = timeline.duration * (1.0 if timeline.is_read else 0.5)  # it is not made anew for each bit read
        if self._plots and self._plots[0] == subject and self._plots[1] >= enough:
            return self._plots[2]
        times, series = np.linspace(0, timeline.duration, _PLOTTED), dict[str, Array]()
        try:
            if selected:
                series |= dict(zip("xyz", np.array([self._position_at(selected, at) for at in times]).T, strict=True))
            if robot:
                rows = np.array([self._joints_at(robot, at) or [np.nan] * len(robot.joints) for at in times])
                series |= {f"{joint.name} ({n})": rows[:, n] for n, joint in enumerate(robot.joints)}
        except AmbfError as error:
            self.warnings = [str(error)]
        self._plots = subject, timeline.duration, (times, series)
        return times, series

    def close(self) -> None:
        self.timeline.close()
        if self._resumption:
            self._resumption.end()
