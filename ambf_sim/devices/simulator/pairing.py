"""A device's cameras: the first gives the axes of its motion, and its camera button moves them all."""

from __future__ import annotations

import logging

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.simulator.effectors import SOURCE
from ambf_sim.errors import listing, quote
from ambf_sim.poses import Array, Pose, Quaternion, invert, quaternion_of
from ambf_sim.scene.bodies.mounted import Camera
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.world import World
from ambf_sim.tuple_math import inverse, minus, product, scaled

_log = logging.getLogger(__name__)


def _named(text: str, cameras: list[Camera]) -> Camera | None:
    exact = [
        each
        for each in cameras
        if text in (each.name, each.identifier, each.scene_entry.key, each.scene_entry.spec.name)
    ]
    partly = [each for each in cameras if text in each.scene_entry.key or text in each.name]
    return exact[0] if exact else partly[0] if len(partly) == 1 else None


class Pairing:
    def __init__(self, spec: DeviceSpec, world: World) -> None:
        self._spec, self._world = spec, world
        self._render_scene: object = None
        self._cameras: list[Camera] = []
        self._has_warned = False

    @property
    def cameras(self) -> list[Camera]:
        """They are sought again whenever a model comes or goes."""
        if self._render_scene is not self._world.scene.drawing.render_scene:
            self._render_scene, every = (
                self._world.scene.drawing.render_scene,
                [each for each in self._world.scene.drawing.objects if isinstance(each, Camera)],
            )
            found = dict.fromkeys(filter(None, (_named(text, every) for text in self._spec.cameras)))
            self._cameras = list(found) or every
            if self._spec.cameras and every and not found and not self._has_warned:
                self._has_warned, known = True, listing(each.scene_entry.spec.name for each in every)
                problem = f"no camera is called {listing(self._spec.cameras)}, so it is paired with all: {known}."
                _log.warning("device %s: %s", quote(self._spec.name), problem)
        return self._cameras

    def view(self) -> Quaternion | None:
        return quaternion_of(self.cameras[0].world_frame()[:3, :3]) if self.cameras else None

    def move(self, before: Pose, after: Pose) -> None:
        """By the change in what a device has reported."""
        shift = scaled(minus(after.position, before.position), self._spec.camera_scaling)
        motion = Pose(shift, product(inverse(before.quaternion), after.quaternion))
        arms: dict[object, Arm] = {
            each.parts.tip: each for each in self._world.scene.roster.named.values() if isinstance(each, Arm)
        }
        steered = {}
        with self._world.scene.journal.commands_from(SOURCE):
            for camera in self.cameras:
                if arm := arms.get(camera.parent_object):
                    steered[arm] = camera.world_frame()[:3, :3] @ shift
                else:
                    camera.set_pose(*camera.local_pose.times(motion))
            for arm, way in steered.items():
                _shift_tip(arm, way)


def _shift_tip(arm: Arm, way: Array) -> None:
    """An endoscope is moved by its arm, as on a da Vinci. `way` is in the world."""
    parts = arm.parts
    if arm.is_ready:
        tip = parts.kinematics.forward(parts.arm.setpoints())[:3, 3]
        arm.servo_cp(tip + invert(parts.frames()[0])[:3, :3] @ way)
