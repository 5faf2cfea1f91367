"""Keeping a light body from being crushed between jaws.

Bullet's solver passes a force through a body no faster than that body's mass allows: to the jaws, a 0.2 g needle is
a spring of 200 N/m, and they close right through it. So while a light body is squeezed from two sides it is given just
enough mass to stay firm, and a force carries the weight and inertia of what was added. It also gets the friction
against twisting and rolling that a real contact patch has, and that Bullet's single points lack.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MutableMapping
from typing import NamedTuple

import numpy as np

from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.poses import Array, rotation_of
from ambf_sim.solvers.bullet.bodies import Bodies
from ambf_sim.solvers.bullet.connection import FORCE, pybullet

_HEAVIEST = 0.05  # kg at a step of 1 ms: heavier bodies are firm enough
_MOST_MASS = 0.1  # kg
_FIRMNESS = 8.0  # times mass / step^2: the stiffness that 80 passes give, at a tenth of the error in a step
_GIVE = 0.02  # of the thickness between the jaws
_MOST_GIVE = 1e-4  # m
_PATCH = 0.001  # m: the lever of the friction against turning
_OPPOSED = -0.5  # the cosine between two normals
_EASING = 0.995  # of the mass, in a step
_FORGETTING = 0.9
_SMOOTHING = 0.5
_LOOK_AHEAD = 0.05  # s, and m at rest


class Pinch(NamedTuple):
    """`factor` multiplies the body's mass, and is remembered for a moment after the pinch has ended.

    Attributes:
        twist: Before the last step. None while the body is not pinched.
        acceleration: Of that twist, smoothed.
    """

    factor: float = 1.0
    twist: tuple[float, ...] | None = None
    acceleration: tuple[float, ...] = (0.0,) * 6

    @property
    def is_on(self) -> bool:
        return self.twist is not None


class _Squeeze(NamedTuple):
    force: float
    depth: float
    thickness: float


class Pinches:
    """`state` outlives the solver, and is kept up to date."""

    def __init__(self, bodies: Bodies, rows: Mapping[BodyPart, int], state: MutableMapping[BodyPart, Pinch]) -> None:
        self._bodies, self._rows, self._state = bodies, rows, state
        self._client, self._step = bodies.bullet.id, bodies.bullet.timestep
        solid = [body for body in rows if body.solid]
        self._light = dict.fromkeys(
            body for body in solid if 0 < body.spec.mass <= _HEAVIEST * (self._step / 1e-3) ** 2
        )
        mechanisms = {bodies.tree_of(body).mechanism for body in solid} if self._light else set()
        robots = {each for each in mechanisms if any(joint.spec.is_motorised for joint in each.joints)}
        self._robot_links = [body for body in solid if body.spec.mass and bodies.tree_of(body).mechanism in robots]
        self._watched: list[int] = []
        self._has_contacts = False
        for body, pinch in list(state.items()):
            if body in self._light:
                self._change(body, Pinch(), pinch)
            else:
                del state[body]

    def __bool__(self) -> bool:
        return bool(self._watched or self._state)

    def review(self, reading: Array, driven: Iterable[BodyPart]) -> None:
        """Picks the multibodies that may soon touch a light body. `driven` are moved by commands of their own."""
        jaws = [*self._robot_links, *(body for body in driven if body.solid)] if self._light else []
        if jaws:
            (places, reaches, owners), (others, their_reaches, their_owners) = (
                self._spheres(reading, group) for group in (jaws, self._light)
            )
            is_near = np.linalg.norm(places[:, None] - others, axis=2) < reaches[:, None] + their_reaches
            near = np.flatnonzero((is_near & (owners[:, None] != their_owners)).any(axis=1))
            self._watched = sorted({self._bodies.address(jaws[index]).body for index in near})

    def _spheres(self, reading: Array, group: Iterable[BodyPart]) -> tuple[Array, Array, Array]:
        rows, reaches, owners = zip(
            *(
                (self._rows[body], body.solid.reach, id(self._bodies.tree_of(body).mechanism))
                for body in group
                if body.solid
            ),
            strict=True,
        )
        own = reading[list(rows)]
        return own[:, :3], reaches + _LOOK_AHEAD * (1 + np.abs(own[:, 7:10]).sum(axis=1)), np.array(owners)

    def _touched(self) -> dict[BodyPart, None]:
        at, trees, touched = self._bodies.at, self._bodies.trees, dict.fromkeys(self._state)
        for number in self._watched:
            for each in pybullet.getContactPoints(number, -1, -2, -2, self._client):
                if each[9] > 0 and trees[each[2]].mechanism is not trees[number].mechanism:
                    touched[at[each[2], each[4]]] = None
        return touched

    def _squeeze(self, body: BodyPart) -> _Squeeze | None:
        number, link = self._bodies.address(body)
        points = [
            each for each in pybullet.getContactPoints(number, -1, link, -2, self._client) if each[8] < _MOST_GIVE
        ]
        if len(points) < 2:
            return None
        normals, forces = np.array([each[7] for each in points]), np.array([each[9] for each in points]) / FORCE
        first = int(forces.argmax())
        cosines = normals @ normals[first]
        second = int(cosines.argmin())
        if cosines[second] > _OPPOSED or not forces[first]:
            return None
        thickness = abs(np.subtract(points[first][5], points[second][5]) @ normals[first])
        is_along = np.abs(cosines) > -_OPPOSED
        depth = -min(each[8] for each, counts in zip(points, is_along.tolist(), strict=True) if counts)
        return _Squeeze(float(forces @ np.abs(cosines)) / 2, depth, float(thickness))

    def _next(self, body: BodyPart, pinch: Pinch) -> Pinch:
        if (squeeze := self._squeeze(body)) is None:
            return Pinch(max(pinch.factor * _FORGETTING, 1.0))
        give = min(max(_GIVE * squeeze.thickness, 1e-6), _MOST_GIVE)
        enough = min(squeeze.force * self._step**2 / (_FIRMNESS * give), _MOST_MASS) / body.spec.mass
        eased = pinch.factor * _EASING
        wanted = min(pinch.factor * squeeze.depth / give, enough) if squeeze.depth > give else 0.0
        motion = self._bodies.motion(body)
        twist, smoothed = np.concatenate((motion.velocity, motion.spin)), np.array(pinch.acceleration)
        if pinch.twist:
            smoothed += _SMOOTHING * ((twist - pinch.twist) / self._step - smoothed)
        return Pinch(max(wanted, eased, 1.0), tuple(twist.tolist()), tuple(smoothed.tolist()))

    def _change(self, body: BodyPart, old: Pinch, new: Pinch) -> None:
        factor, mass = new.factor if new.is_on else 1.0, self._bodies.homes[body]
        if new.is_on != old.is_on or (new.is_on and new.factor != old.factor):
            pybullet.changeDynamics(
                *mass.address,
                mass=mass.kilograms * factor,
                localInertiaDiagonal=(body.moments * mass.share * factor).tolist(),
                rollingFriction=max(body.rolling_friction, _PATCH * body.spec.friction * new.is_on),
                spinningFriction=_PATCH * body.spec.friction * new.is_on,
                physicsClientId=self._client,
            )

    def apply(self) -> None:
        """Before each step. A new solver has no contacts yet, and goes on as the last one left off."""
        for body in self._touched() if self._has_contacts else ():
            if body in self._light:
                old = self._state.get(body, Pinch())
                new = self._state[body] = self._next(body, old)
                self._change(body, old, new)
                if new == Pinch():
                    del self._state[body]
        self._has_contacts = True
        self._bodies.bullet.favour_contacts(any(pinch.is_on for pinch in self._state.values()))
        for body, pinch in self._state.items():
            if pinch.is_on and pinch.factor > 1:
                self._carry_extra(body, pinch)

    def _carry_extra(self, body: BodyPart, pinch: Pinch) -> None:
        mass, bullet, acceleration = self._bodies.homes[body], self._bodies.bullet, np.array(pinch.acceleration)
        centre, quaternion, _, _ = bullet.motion_of(mass.address)
        extra, axes = (pinch.factor - 1) * mass.share * FORCE, rotation_of(quaternion)
        force = (acceleration[:3] - bullet.gravity) * (extra * body.spec.mass)
        torque = axes @ (body.moments * (acceleration[3:] @ axes)) * extra
        pybullet.applyExternalForce(*mass.address, force.tolist(), centre, pybullet.WORLD_FRAME, self._client)
        pybullet.applyExternalTorque(*mass.address, torque.tolist(), pybullet.WORLD_FRAME, self._client)
