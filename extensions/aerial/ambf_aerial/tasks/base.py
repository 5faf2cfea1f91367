"""What the twelve tasks share."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ambf_aerial.manipulator import Manipulator
from ambf_aerial.tasks import route
from ambf_aerial.tasks.control import MODES, FlightControl
from ambf_aerial.tasks.route import OPEN, SHUT, Waypoint
from ambf_aerial.vectors import Array, length
from ambf_sim import CommandError, RigidBody
from ambf_sim.extend import Parameter
from ambf_sim.kinematics import quaternion_of, rotation_of
from ambf_sim.learning import Control, Task

RATE = 120  # Hz, of physics and of actions
WALL_FACE = (1.95, 0.0, 1.0)
ENGAGED = 0.05  # of the way to the target
_SCENES = Path(__file__).parents[1] / "scenes"
_CAMERAS = {"overview": "overview_camera", "hand": "palm_camera", "base": "nose_camera"}
_BIN = np.array(((-0.2, -0.15, 0.0), (0.2, 0.15, 0.17)))


def on_wall(item: str, spread: float, pitch: float = 0.0) -> list[dict[str, Any]]:
    """Events that move an item on the wall, and then the wall with it."""
    wall = {"target": "wall/wall", "shift": [0.2, 0.2, 0], "with": [item]} | ({"turn": [0, pitch, 0]} if pitch else {})
    return [{"target": item, "shift": [0, spread, spread]}, wall]


def point_on(body: RigidBody, x: float, y: float = 0.0, z: float = 0.0) -> Array:
    return body.position + rotation_of(body.quaternion) @ (x, y, z)


def seen_from(body: RigidBody, point: Array) -> Array:
    return (point - body.position) @ rotation_of(body.quaternion)


def is_in_bin(container: RigidBody, item: RigidBody) -> bool:
    place = seen_from(container, item.position)
    return bool(((_BIN[0] < place) & (place < _BIN[1])).all())


class AerialTask(Task):
    """A subclass gives its scenes, its rule, what is observed, and its expert's waypoints.

    Attributes:
        held: A body that starts in the hand.
        is_shut: Whether the gripper ignores its action.
        start: The tool's first quaternion.
    """

    parameters = {
        "vehicle": Parameter("fa_hexa", "A name from the library, or a file with an 'aerial manipulator'."),
        "action mode": Parameter(MODES[0], choices=MODES),
        "effects": Parameter({}, "Settings of the multirotor, in place of its file's.", is_optional=True),
        "camera": Parameter("overview", choices=tuple(_CAMERAS)),
    }
    timestep = period = 1 / RATE
    settling = 2.0
    is_randomised = True
    scenes: Sequence[str] = ()
    held = ""
    is_shut = False
    start = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def models_for(cls, settings: Mapping[str, Any]) -> list[str | Path]:
        return [*(_SCENES / f"{name}.yaml" for name in ("room", *cls.scenes)), settings["vehicle"]]

    def furnish(self) -> None:
        """Runs once the scenes are loaded."""

    def waypoints(self) -> Sequence[Waypoint]:
        raise NotImplementedError

    def sub_goals(self) -> dict[str, bool]:
        """Each stays true in `info` once it has been."""
        return {}

    def _find_manipulator(self) -> Manipulator:
        nodes = [self.world.node()]
        for node in nodes:
            if isinstance(node.object, Manipulator) and np.isfinite(node.object.read("tool_pose")).all():
                return node.object
            nodes += node.children
        raise CommandError(
            f"the vehicle {self.settings['vehicle']} has no actuator of type 'aerial manipulator' that works."
        )

    def prepare(self) -> Sequence[Control]:
        world, manipulator = self.world, self._find_manipulator()
        self.manipulator, self.camera = manipulator, _CAMERAS[self.settings["camera"]]
        manipulator.multirotor.adjust(**self.settings["effects"] or {})
        self.furnish()
        base = manipulator.multirotor.body
        whole = manipulator.solve((0, 0, 0, *self.start))
        if manipulator.joints:
            world.joint_set(manipulator.joints).place(whole[7:])
        world.move(base, turn=quaternion_of(rotation_of(whole[3:7]) @ manipulator.multirotor.frame[:3, :3].T))
        hovering = (*manipulator.multirotor.frame[:3, 3], *whole[3:])
        manipulator.command("base_and_joints", (*hovering, OPEN))
        if self.held:
            world.step(4 * RATE)
            world.move(self.held, self.tool - world[self.held].position)
            world["room/stand"].actuate(self.held)
            for gripper in np.linspace(OPEN, SHUT, RATE):
                manipulator.command("base_and_joints", (*hovering, gripper))
                world.step()
            world["room/stand"].release()
        self._control = FlightControl(manipulator, self.settings["action mode"], is_shut=self.is_shut)
        return [self._control]

    @property
    def tool(self) -> Array:
        return self.manipulator.frame[:3, 3]

    def begin(self) -> None:
        self.memory["steps"], self.memory["sub_goals"] = 0, {}
        self.memory["route"] = route.start(self.manipulator.read("tool_pose"), self.waypoints())
        self.memory["sub_goals"] = {name: bool(is_met) for name, is_met in self.sub_goals().items()}

    def advance(self) -> None:
        self.memory["steps"] += 1
        route.advance(self.memory["route"], self.tool, self.period)
        self.memory["sub_goals"].update((name, True) for name, is_met in self.sub_goals().items() if is_met)

    def info(self) -> Mapping[str, bool]:
        return dict(self.memory["sub_goals"])

    def detour(self) -> float:
        """The rest of the expert's way, in m."""
        rest = self.memory["route"]["rows"][self.memory["route"]["leg"] :, :3]
        return length(rest[0] - self.tool) + float(np.linalg.norm(np.diff(rest, axis=0), axis=1).sum())

    def expert(self) -> Array:
        return self._control.toward(*route.wanted(self.memory["route"]))


def rolled(angle: float) -> tuple[float, float, float, float]:
    return math.sin(angle / 2), 0.0, 0.0, math.cos(angle / 2)
