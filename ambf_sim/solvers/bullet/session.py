"""What a world keeps of Bullet from one solver to the next: the connection, and the state of the aids."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ambf_sim.errors import AmbfError
from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.poses import Vector
from ambf_sim.solvers.bullet.aids.pinches import Pinch
from ambf_sim.solvers.bullet.connection import Bullet
from ambf_sim.solvers.bullet.solver import Aids, BulletSolver
from ambf_sim.state.records import typed


class BulletState(NamedTuple):
    """By the keys of bodies and of joints."""

    pinches: Mapping[str, Pinch] = {}
    boosts: Mapping[str, float] = {}


class BulletSession:
    def __init__(self, timestep: float) -> None:
        self.timestep = timestep
        self._bullet = Bullet(timestep)
        self._aids = Aids({}, {})

    def close(self) -> None:
        self._bullet.close()

    def solver(self, states: Mapping[Any, Any], gravity: Vector) -> BulletSolver:
        """It replaces the last."""
        if not self._bullet.close.alive:
            raise AmbfError("this world has been closed.")
        return BulletSolver(self._bullet, gravity, states, self._aids)

    def save(self, bodies: Mapping[str, BodyPart], joints: Mapping[str, JointPart]) -> BulletState:
        pinches, boosts = self._aids
        return BulletState(
            {key: pinches[body] for key, body in bodies.items() if body in pinches},
            {key: boosts[joint] for key, joint in joints.items() if joint in boosts},
        )

    def restore(self, saved: Any, bodies: Mapping[str, BodyPart], joints: Mapping[str, JointPart]) -> None:
        """For the next solver."""
        pinches, boosts = typed(BulletState, saved)
        self._aids = Aids(
            {bodies[key]: pinch for key, pinch in pinches.items()},
            {joints[key]: boost for key, boost in boosts.items()},
        )

    def reset(self) -> None:
        self._aids = Aids({}, {})
