"""Checksums of a world's physical state, by which two runs are compared bit for bit."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.mounted import Mounted
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import MatterObject, Roster, SceneObject
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.state.records import plain


def _checksum(value: Any, so_far: int = 0) -> int:
    """Of plain data. A number counts the same whatever its type, as a file may give it back as another."""
    if isinstance(value, np.ndarray | Real):
        return zlib.crc32(np.ascontiguousarray(value, float).tobytes(), so_far)
    if isinstance(value, Mapping | tuple | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            so_far = _checksum(each, so_far)
        return so_far
    return zlib.crc32(str(value).encode(errors="replace"), so_far)


def digests(stage: Stage, roster: Roster) -> dict[SceneObject, int]:
    """For each object that can move: of its positions and velocities, or of all that its solver knows of it."""
    coupler, bodies, joints = stage.coupler, stage.bodies(), stage.joints()
    found: dict[SceneObject, int] = {}
    for each in roster.objects:
        if isinstance(each, RigidBody):
            found[each] = zlib.crc32(bodies[coupler.body_rows[each.part]].tobytes())
        elif isinstance(each, Joint):
            found[each] = zlib.crc32(joints[coupler.joint_rows[each.part]].tobytes())
        elif isinstance(each, MatterObject):
            found[each] = _checksum(plain(each.state))
        elif isinstance(each, Mounted):
            found[each] = _checksum(np.concatenate(each.local_pose))
    return found
