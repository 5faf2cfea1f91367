"""Where each number lies in a frame."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ambf_client import wire
from ambf_sim.model.members import Part
from ambf_sim.model.readings import BODY_COLUMNS
from ambf_sim.poses import Numbers
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.mounted import Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.drawing import local_pose_of
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.scene import Scene


class FrameLayout:
    """After the header come every body, every joint, what only some objects have, and then the lists.

    Attributes:
        starts: The first slot of each object's pose.
        indices: The number by which a list names each body; 0 is none.
    """

    def __init__(self, scene: Scene) -> None:
        self._stage = stage = scene.stage
        self._first_extra = self._length = wire.FRAME_HEADER + stage.bodies().size + stage.joints().size
        self._extras: list[Callable[[], Numbers]] = []
        self._efforts = self.add(stage.efforts, len(stage.joints()))
        self._reactions: dict[Joint, int] = {}
        self._lists: list[tuple[int, Callable[[], Sequence[float]]]] = []
        self.starts: dict[SceneObject, int] = {each: self._place(each) for each in scene.drawing.objects}
        self.indices: dict[Part | None, int] = {
            part: index for index, part in enumerate((None, *scene.roster.touchable))
        }

    def _place(self, each: SceneObject) -> int:
        if isinstance(each, Posed):
            return self.add(lambda: sum(each.local_pose, ()), 7)[0]
        if not isinstance(each, RigidBody):
            origin = sum(local_pose_of(each), ())
            return self.add(lambda: origin, 7)[0]
        return wire.FRAME_HEADER + BODY_COLUMNS * self._stage.coupler.body_rows[each.part]

    def pose(self, each: SceneObject) -> list[int]:
        return list(range(self.starts[each], self.starts[each] + 7))

    def twist(self, body: RigidBody) -> list[int]:
        return list(range(self.starts[body] + 7, self.starts[body] + BODY_COLUMNS))

    def position(self, joint: Joint) -> int:
        """Its velocity follows."""
        return wire.FRAME_HEADER + self._stage.bodies().size + 2 * joint.row

    def effort(self, joint: Joint) -> int:
        if joint.part.spec.has_feedback:
            return self._reactions.get(joint) or self._reactions.setdefault(joint, *self.add(lambda: [joint.effort], 1))
        return self._efforts[joint.row]

    def add(self, read: Callable[[], Numbers], count: int) -> list[int]:
        self._extras.append(read)
        self._length += count
        return list(range(self._length - count, self._length))

    def add_list(self, read: Callable[[], Sequence[float]]) -> int:
        """Returns the slot that will say where the list is."""
        (slot,) = self.add(lambda: (0.0,), 1)
        self._lists.append((slot - self._first_extra, read))
        return slot

    def read(self) -> tuple[Any, ...]:
        """The buffers that follow the header."""
        bodies, extras = self._stage.bodies(), array("d")
        for read in self._extras:
            values = read()
            if isinstance(values, np.ndarray):
                extras.frombytes(values.astype(float, copy=False).tobytes())
            else:
                extras.extend(values)
        for place, read in self._lists:
            extras[place], values = self._first_extra + len(extras), read()
            extras.append(len(values))
            extras.extend(values)
        return bodies.data, self._stage.joints().data, extras
