"""A private pybullet world, and the units in which it runs.

Bullet damps a multibody by k (1 + |v|) v, where ADF's law is k v. Its clock is therefore run SLOWDOWN times slower
than ours, which makes |v| negligible beside 1. A power of two keeps every conversion exact. Lengths and masses are
unchanged; multiply a rate by RATE and a force or acceleration by FORCE on the way in.
"""

from __future__ import annotations

import importlib
import os
import weakref
from typing import Any, NamedTuple

from ambf_sim.errors import AmbfError
from ambf_sim.poses import NO_TURN, ZERO, Numbers, Vector, Z

SLOWDOWN = 2.0**14
RATE = 1 / SLOWDOWN
FORCE = RATE**2
UNLIMITED = 1e30
JOINT_ERP = 0.2

# Boxes that are pushed right apart lose their contact for a step and fall back in, which a hand feels as chatter.
_SLOP = 4.0  # m, times the square of the step, by which bodies at rest stay inside each other
_ITERATIONS = 10
_JOINT_SWEEPS = 8  # in each iteration
_SETTLED_VELOCITY = 1e-6  # m/s or rad/s: the solver stops when no constraint changes by more
_SETTLED_SHARE = 2e-3  # or by more than this share of how fast things move


def _import_quietly() -> Any:
    """pybullet prints its build time when imported."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            return importlib.import_module("pybullet")
    finally:
        os.dup2(saved, 2)
        os.close(saved)


pybullet = _import_quietly()


class Address(NamedTuple):
    """A link of a multibody; -1 is its base."""

    body: int
    link: int


class Bullet:
    """One connection to Bullet. `helpers` are by the multibody that they serve."""

    def __init__(self, timestep: float) -> None:
        self.timestep = timestep
        self.gravity, self.steps, self._tolerance = ZERO, 0, _SETTLED_VELOCITY
        self.helpers: dict[int, list[int]] = {}
        self._connect(has_renderer=False)

    def _connect(self, *, has_renderer: bool) -> None:
        """The built-in renderer's copies of all shapes would take longer than the rest of a build."""
        self.id: int = pybullet.connect(pybullet.DIRECT)
        if self.id < 0:
            raise AmbfError("too many worlds are open at once. Close those that are no longer needed.")
        self.close, self._has_renderer = weakref.finalize(self, pybullet.disconnect, self.id), has_renderer
        if not has_renderer:
            pybullet.unloadPlugin(pybullet.loadPlugin("tinyRendererPlugin", physicsClientId=self.id), self.id)

    def clear(self, gravity: Vector, *, has_soft_bodies: bool = False) -> None:
        """Start an empty world that remembers nothing of the last."""
        self.gravity, self.helpers, self._tolerance = gravity, {}, _SETTLED_VELOCITY
        if has_soft_bodies and not self._has_renderer:  # loading one would crash
            self.close()
            self._connect(has_renderer=True)
        pybullet.resetSimulation(0 if has_soft_bodies else pybullet.RESET_USE_DISCRETE_DYNAMICS_WORLD, self.id)
        pybullet.setGravity(*(part * FORCE for part in gravity), self.id)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=self.timestep * SLOWDOWN,
            numSolverIterations=_ITERATIONS,
            numNonContactInnerIterations=_JOINT_SWEEPS,
            solverResidualThreshold=(_SETTLED_VELOCITY * RATE) ** 2,
            restitutionVelocityThreshold=0.2 * RATE,
            erp=JOINT_ERP,
            contactERP=0.1,
            contactSlop=_SLOP * self.timestep**2,
            useSplitImpulse=0,  # with it, a joint that is well past a limit is never pushed back
            collisionFilterMode=0,  # both masks must agree
            enableFileCaching=0,
            deterministicOverlappingPairs=1,
            physicsClientId=self.id,
        )

    def set_tolerance(self, speed: float) -> None:
        """What moves this fast, in m/s or rad/s, needs its velocities less exact than what stands still."""
        tolerance = max(_SETTLED_VELOCITY, _SETTLED_SHARE * min(speed, 1.0))
        if tolerance != self._tolerance:
            self._tolerance = tolerance
            pybullet.setPhysicsEngineParameter(solverResidualThreshold=(tolerance * RATE) ** 2, physicsClientId=self.id)

    def add_helper(self, served: Address, mass: float, **links: Any) -> int:
        """A multibody without shape, damping or speed limit. It is parked with the one that it serves."""
        body: int = pybullet.createMultiBody(mass, **links, physicsClientId=self.id)
        pybullet.changeDynamics(
            body, -1, linearDamping=0, angularDamping=0, maxJointVelocity=UNLIMITED, physicsClientId=self.id
        )
        for link in range(-1, len(links.get("linkMasses", ()))):
            pybullet.setCollisionFilterGroupMask(body, link, 0, 0, self.id)
        self.helpers.setdefault(served.body, []).append(body)
        return body

    def remove_helper(self, served: Address, body: int) -> None:
        self.helpers[served.body].remove(body)
        pybullet.removeBody(body, self.id)

    def add_weld(self, first: Address, second: Address, anchor: Numbers) -> int:
        """Hold two inertial frames together; `anchor` is where in them the force acts."""
        weld: int = pybullet.createConstraint(
            *first, *second, pybullet.JOINT_FIXED, ZERO, anchor, anchor, NO_TURN, NO_TURN, self.id
        )
        pybullet.changeConstraint(weld, maxForce=UNLIMITED, physicsClientId=self.id)
        return weld

    def add_gear(self, first: Address, second: Address, ratio: float, target: float, erp: float) -> int:
        """Holds first + ratio second = target, correcting the fraction `erp` of an error in each step.

        Bullet reads both positions from the first multibody, even when the second link is in another.
        """
        gear: int = pybullet.createConstraint(
            *first, *second, pybullet.JOINT_GEAR, Z, ZERO, ZERO, physicsClientId=self.id
        )
        pybullet.changeConstraint(
            gear,
            maxForce=UNLIMITED,
            gearRatio=ratio,
            relativePositionTarget=target,
            erp=erp / JOINT_ERP,
            physicsClientId=self.id,
        )
        return gear

    def motion_of(self, address: Address) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        """The position, quaternion, and linear and angular velocity of an inertial frame, in Bullet's units."""
        if address.link < 0:
            position, quaternion = pybullet.getBasePositionAndOrientation(address.body, self.id)
            linear, angular = pybullet.getBaseVelocity(address.body, self.id)
            return position, quaternion, linear, angular
        state = pybullet.getLinkState(*address, 1, 1, self.id)
        return state[0], state[1], state[6], state[7]

    def decay_rate(self, fraction_lost_per_second: float) -> float:
        """The k, in 1/s, for which Bullet's step v (1 - k h) equals ADF's v (1 - d)^h."""
        return float(1 - (1 - fraction_lost_per_second) ** self.timestep) / self.timestep
