"""Bullet's own soft bodies, for `solver: bullet`. pybullet fixes their stiffness, iterations and friction."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from ambf_sim.poses import ZERO, Array
from ambf_sim.solvers.bullet.connection import RATE, Bullet, pybullet
from ambf_sim.solvers.bullet.shapes import write_for_bullet

_POSITIONS = pybullet.MESH_DATA_SIMULATION_MESH


class BulletSoft:
    """`rest` and `faces` are a surface in the world. pybullet gives no velocities, and takes only one for all nodes."""

    def __init__(
        self, bullet: Bullet, rest: Array, faces: Any, mass: float, margin: float, fixed: Iterable[int]
    ) -> None:
        self._bullet = bullet
        lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in rest.tolist()]
        lines += [f"f {a} {b} {c}" for a, b, c in (faces + 1).tolist()]
        with tempfile.TemporaryDirectory(prefix="ambf-shapes-") as folder:
            path = write_for_bullet(folder, "soft.obj", "\n".join([*lines, ""]).encode())
            self.number: int = pybullet.loadSoftBody(path, mass=mass, collisionMargin=margin, physicsClientId=bullet.id)
        # Rigid bodies are felt through a grid of distances, whose usual cells are 25 cm wide.
        cell = float(np.median(np.linalg.norm(rest[faces[:, 0]] - rest[faces[:, 1]], axis=1)))
        pybullet.setPhysicsEngineParameter(sparseSdfVoxelSize=min(cell, 0.25), physicsClientId=bullet.id)
        for node in fixed:
            pybullet.createSoftBodyAnchor(self.number, node, -1, -1, physicsClientId=bullet.id)
        self._before: Array | None = None
        self._velocity: Array = np.zeros(3)

    def place(self, positions: Array, velocity: Array) -> None:
        pybullet.resetMeshData(self.number, positions.tolist(), physicsClientId=self._bullet.id)
        pybullet.resetBaseVelocity(self.number, (velocity * RATE).tolist(), ZERO, self._bullet.id)
        self._velocity = velocity

    def _positions(self) -> Array:
        nodes = pybullet.getMeshData(self.number, flags=_POSITIONS, physicsClientId=self._bullet.id)[1]
        return np.array(nodes)

    def mark(self) -> None:
        """Before the last step of a batch."""
        self._before = self._positions()

    def motion(self) -> tuple[Array, Array]:
        now = self._positions()
        return now, np.tile(self._velocity, (len(now), 1)) if self._before is None else (
            now - self._before
        ) / self._bullet.timestep
