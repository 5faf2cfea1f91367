"""What a renderer needs to know of a World, as data that another process can be sent."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ambf_sim.description.common import ObjectSpec
from ambf_sim.description.joints import JointSpec
from ambf_sim.poses import IDENTITY, Array, Vector

MAX_POINTS = 1_000_000  # in all clouds together


@dataclass(frozen=True, eq=False)
class Node:
    """An object that has a pose.

    Attributes:
        number: From 1, and never used twice in a World. Segmentation images hold it.
        parent: The index of the node in whose frame its pose is.
        joints: Those that a body lists.
    """

    number: int
    name: str
    model: str
    spec: ObjectSpec
    parent: int | None = None
    joints: tuple[JointSpec, ...] = ()


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in the frame of the node with the number `parent`, or with 0, of the world. `size` is in pixels."""

    points: NDArray[np.float32]
    parent: int
    size: float
    color: Vector


@dataclass(frozen=True, eq=False)
class Looks:
    nodes: tuple[Node, ...] = ()
    skybox: tuple[Path, ...] = ()
    takes_hulls: bool = False

    def world_poses(self, local: Array) -> Array:
        """A transform for each node, from rows of position and quaternion in the parents' frames."""
        poses = np.tile(IDENTITY, (len(local), 1, 1))
        with np.errstate(all="ignore"):  # a diverged world is still drawn
            x, y, z, w = (local[:, 3:] / np.linalg.norm(local[:, 3:], axis=1, keepdims=True)).T
        rows = (
            (0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
        )
        poses[:, :3, :3], poses[:, :3, 3] = 2 * np.transpose(rows, (2, 0, 1)), local[:, :3]
        relative = poses.copy()
        for index, node in enumerate(self.nodes):
            while node.parent is not None:
                poses[index], node = relative[node.parent] @ poses[index], self.nodes[node.parent]
        return poses
