"""Sucking up blood, and rinsing it loose."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree

from ambf_sim.learning.controls import Control, JointControl, SwitchControl
from ambf_sim.learning.tasks.theatre import LOOKS, VIEW, TheatreTask, scenery
from ambf_sim.poses import Array, Numbers, transform

_STRIDES: dict[str | int, float] = {
    "yaw": 0.015,
    "pitch": 0.015,
    "insertion": 0.002,
    "wrist_pitch": 0.05,
    "wrist_yaw": 0.05,
}
_START = np.array((0.0, 0.0, 0.045))  # of the mouth
_BUMPS, _BUMP = (5, 5), 0.003  # the control points of the tissue's surface, and m by which each may rise or fall
_FIELD = (0.018, 0.022)  # m from the middle, within which pools start
_UPRIGHT = 0.004  # m of error in position that count as much as the tool's lying level
_DILUTED = 0.5  # a particle of blood with more saline than this


class _BloodTask(TheatreTask):
    """The tissue's surface, and the number, places and sizes of the pools, differ from episode to episode."""

    _POOLS: tuple[int, int]
    _PARTICLES: tuple[int, int]
    events = (
        {"target": "wound/tissue", "stiffness": [0.7, 1.3], "color": [[0.7, 0.4, 0.3], [1.0, 0.7, 0.6]]},
        {"target": "wound/blood", "color": [[0.3, 0.0, 0.0], [0.7, 0.1, 0.1]]},
        {"target": "wound/blood", "friction": [0.7, 1.3], "viscosity": [0.5, 2], "cohesion": [0.7, 1.3]},
        {"target": "wound/blood", "surface_tension": [0.8, 1.2]},
        *LOOKS,
        VIEW,
    )

    def prepare(self) -> list[Control]:
        world, base = self.world, self.world["psm1/base"]
        self.tissue, self.blood, self.suction = world["wound/tissue"], world["wound/blood"], world["psm1/suction"]
        joints = [base.listed_joint(name) for name in _STRIDES]
        self._arm = world.kinematics("psm1/tip", offset=transform(None, self.suction.position), joints=joints)
        positions = np.array([joint.position for joint in joints])
        for _ in range(20):
            positions = self._nearer(positions, _START)
        base.set_joint_positions(dict(zip(_STRIDES, positions.tolist(), strict=True)))
        self.joints = JointControl(base, _STRIDES)
        return [self.joints]

    def _nearer(self, positions: Array, goal: Array) -> Array:
        """Joint positions that take the mouth towards the goal, pointing down."""
        frame, jacobian = self._arm.forward(positions), self._arm.jacobian(positions)
        axis = -frame[:3, 2]
        rows = np.vstack((jacobian[:3], _UPRIGHT * np.cross(jacobian[3:].T, axis).T))
        misses = np.concatenate((goal - frame[:3, 3], _UPRIGHT * ((0, 0, -1) - axis)))
        nearer: Array = positions + np.linalg.lstsq(rows, misses, rcond=None)[0]
        return nearer.clip(*self._arm.limits.T)

    def _toward(self, goal: Numbers) -> Array:
        return self.joints.toward(self._nearer(np.array(self.joints.target), np.asarray(goal)))

    def arrange(self, random: np.random.Generator) -> None:
        state = self.tissue.add_relief(random.uniform(-_BUMP, _BUMP, _BUMPS) * self.scales["dry_wound"])
        mesh, positions, size = state.mesh, state.positions, self.blood.particle_size
        normals = np.cross(*(mesh.rest[mesh.faces[:, 1:]] - mesh.rest[mesh.faces[:, :1]]).swapaxes(0, 1))
        top = positions[np.unique(mesh.faces[normals[:, 2] > 0.5 * np.linalg.norm(normals, axis=1)])]
        sites = size * np.mgrid[-16:17, -20:21, :4].reshape(3, -1).T
        middles = random.uniform(-1, 1, (random.integers(*self._POOLS, endpoint=True), 2)) * _FIELD
        aside = (np.linalg.norm(sites[:, None, :2] - middles, axis=2) * random.uniform(1, 1.5, len(middles))).min(
            axis=1
        )
        heaps = sites[np.argsort(aside + 3 * sites[:, 2], kind="stable")[: random.integers(*self._PARTICLES)]]
        heaps[:, 2] += LinearNDInterpolator(top[:, :2], top[:, 2], top[:, 2].max())(heaps[:, :2]) + 0.7 * size
        self.blood.place(heaps)

    @property
    def mouth(self) -> Array:
        """In the world."""
        mouth: Array = self.suction.world_frame()[:3, 3]
        return mouth

    def _wanted(self) -> Array:
        """The particles that are still to be dealt with."""
        raise NotImplementedError

    def _nearest_pool(self) -> Array:
        """The middle of the nearest of them with its neighbours. One that has more of those seems nearer."""
        points, size = self._wanted(), self.blood.particle_size
        if not len(points):
            return self.mouth
        company = (tree := KDTree(points)).query_ball_point(points, 2.5 * size, return_length=True)
        nearest = (np.linalg.norm(points - self.mouth, axis=1) - 0.3 * size * np.minimum(company, 20)).argmin()
        middle: Array = points[tree.query_ball_point(points[nearest], 2.5 * size)].mean(axis=0)
        return middle

    def observe(self) -> Numbers:
        points = self._wanted()
        return np.concatenate((self.mouth, self._nearest_pool(), points.mean(axis=0) if len(points) else self.mouth))

    def detour(self) -> float:
        return max(math.dist(self.mouth[:2], self._nearest_pool()[:2]) / self.blood.particle_size - 2, 0.0)

    def marks(self) -> Any:
        return ()


class BloodSuction(_BloodTask):
    """The suction is always on. What is achieved is the number of particles that it has not taken."""

    models = scenery("sucker", "dry_wound")
    max_steps = 150
    tolerance = 3.0
    _POOLS, _PARTICLES = (1, 3), (300, 700)

    def prepare(self) -> list[Control]:
        controls = super().prepare()
        self.suction.actuate()
        return controls

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        return [0]

    def achieved(self) -> Numbers:
        return [self.blood.counts.initial - self.blood.counts.removed]

    def _wanted(self) -> Array:
        points: Array = self.blood.positions
        return points

    def expert(self) -> Numbers:
        """It keeps clear of the tissue on its way from pool to pool."""
        pool = self._nearest_pool()
        return self._toward(pool + np.array((0, 0, 0.0015 + min(0.3 * math.dist(pool[:2], self.mouth[:2]), 0.01))))


class Irrigation(_BloodTask):
    """The blood is sticky. What is achieved is the number of its particles that are diluted, up to the goal."""

    models = scenery("sucker", "dry_wound", "irrigator")
    tolerance = 0.5
    _POOLS, _PARTICLES = (1, 2), (110, 150)

    def prepare(self) -> list[Control]:
        self.saline, self.emitter = self.world["psm1/saline"], self.world["psm1/irrigation"]
        self.world.vary("wound/blood", cohesion=5, friction=5)
        return [*super().prepare(), SwitchControl(self.emitter)]

    def choose_goal(self, random: np.random.Generator) -> Numbers:
        return [80]

    def achieved(self) -> Numbers:
        return [min((self.blood.share_of(self.saline) > _DILUTED).sum(), self.goal[0])]

    def _wanted(self) -> Array:
        points: Array = self.blood.positions[self.blood.share_of(self.saline) <= _DILUTED]
        return points

    def observe(self) -> Numbers:
        return [*super().observe(), self.emitter.remaining / (self.emitter.remaining + self.emitter.volume)]

    def expert(self) -> Numbers:
        above = self._nearest_pool() + np.array((0, 0, 0.012))
        return [*self._toward(above), 1.0 if math.dist(above, self.mouth) < 0.006 else -1.0]
