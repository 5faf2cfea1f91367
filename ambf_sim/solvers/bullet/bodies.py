"""The bodies of the running solver, one at a time: reading, pushing and placing them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from ambf_sim.model.collision_filters import Filters
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.members import Part
from ambf_sim.model.readings import Motion
from ambf_sim.poses import Array, Numbers, Pose, invert, rotation_of, transform
from ambf_sim.solvers.bullet.connection import FORCE, RATE, Address, Bullet, pybullet
from ambf_sim.solvers.bullet.feedback import Load, about_origin
from ambf_sim.solvers.bullet.multibody import Multibody, homes_of
from ambf_sim.solvers.bullet.readings import Reader

POINT_RADIUS = 1e-4  # m
_THIN = 0.05  # m
_AT_REST = (0.0,) * 6


class Constraint(Protocol):
    """One that is added while running. `holder` is None for the world."""

    holder: BodyPart | None
    held: BodyPart

    def loads(self) -> Iterator[Load]: ...


class Bodies:
    """Everything here is in SI units and world axes.

    Attributes:
        at: By multibody and link.
        met: The same, with whatever else a ray may hit.
        moved: The static bodies that have been placed anew.
    """

    def __init__(
        self,
        bullet: Bullet,
        trees: Sequence[Multibody],
        reader: Reader,
        filters: Filters,
        shapes: Mapping[BodyPart, int],
    ) -> None:
        self.bullet = bullet
        self.trees = trees
        self.shapes = shapes
        self._reader = reader
        self._masks = filters.bits_and_masks
        self._ray_masks: dict[frozenset[BodyPart], int] = {}
        self._listed = dict.fromkeys(filters.excluded, False) | dict.fromkeys(filters.included, True)
        self.homes = homes_of(trees)
        self.at: dict[tuple[int, int], BodyPart] = {mass.address: body for body, mass in self.homes.items()}
        self.met: dict[tuple[int, int], Part] = dict(self.at)
        self.moved: set[BodyPart] = set()
        self.constraints: list[Constraint] = []
        self.pushes: list[tuple[Address, Array, Array, Array]] = []
        self._static_bases: dict[BodyPart, list[int]] = {}
        for tree in trees:
            if not tree.masses[0].kilograms:
                self._static_bases.setdefault(tree.masses[0].body, []).append(tree.number)

    @cached_property
    def point_shape(self) -> int:
        """A sphere of `POINT_RADIUS`, for asking how far a point is from a body."""
        shape: int = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, POINT_RADIUS, physicsClientId=self.bullet.id)
        return shape

    @cached_property
    def thin(self) -> frozenset[tuple[int, int]]:
        """Where those are whose bounding box is under `_THIN` across."""
        sizes = {address: np.ptp(body.solid.bounds, axis=0).min() for address, body in self.at.items() if body.solid}
        return frozenset(address for address, size in sizes.items() if size < _THIN)

    def address(self, body: BodyPart) -> Address:
        return self.homes[body].address

    def tree_of(self, body: BodyPart) -> Multibody:
        return self.trees[self.address(body).body]

    def free_mass(self, body: BodyPart) -> float:
        """Of its whole mechanism; infinite if that is fixed to anything static."""
        masses = [each.spec.mass for each in self.tree_of(body).mechanism.bodies]
        return sum(masses) if all(masses) else np.inf

    def collide(self, first: BodyPart, second: BodyPart) -> bool:
        (first_bit, first_mask), (second_bit, second_mask) = (self._masks.get(each, (0, 0)) for each in (first, second))
        by_masks = first is not second and bool(first_bit & second_mask and second_bit & first_mask)
        return self._listed.get((first, second), self._listed.get((second, first), by_masks))

    def mask_without(self, ignored: frozenset[BodyPart]) -> int:
        """For rays that are to miss these. -1, which hides nothing, if other bodies share their bits."""
        if ignored not in self._ray_masks:
            bits = {bit for body, (bit, _) in self._masks.items() if body in ignored}
            is_shared = any(bit in bits for body, (bit, _) in self._masks.items() if body not in ignored)
            self._ray_masks = {} if len(self._ray_masks) > 1000 else self._ray_masks
            self._ray_masks[ignored] = -1 if is_shared else ~sum(bits)
        return self._ray_masks[ignored]

    def centre(self, body: BodyPart) -> Array:
        return np.array(self.bullet.motion_of(self.address(body))[0])

    def motion(self, body: BodyPart) -> Motion:
        position, quaternion, linear, angular = self.bullet.motion_of(self.address(body))
        twist = np.array((*linear, *angular)) / RATE if body.spec.mass else self._reader.static(body)[7:]
        inertial = transform(rotation_of(quaternion), position)
        return Motion(inertial @ body.origin, inertial[:3, 3], twist[:3], twist[3:])

    def push(self, body: BodyPart, centre: Array, force: Array, torque: Array) -> None:
        """For this step. `centre` is its centre of mass, which the torque is about."""
        if body.spec.mass:
            address, client = self.address(body), self.bullet.id
            pybullet.applyExternalForce(
                *address, (force * FORCE).tolist(), centre.tolist(), pybullet.WORLD_FRAME, client
            )
            pybullet.applyExternalTorque(*address, (torque * FORCE).tolist(), pybullet.WORLD_FRAME, client)
            self.pushes.append((address, force, centre, torque))

    def push_at(self, body: BodyPart, centre: Array, points: Array, forces: Array) -> None:
        (_, xy, xz), (yx, _, yz), (zx, zy, _) = ((points - centre).T @ forces).tolist()
        self.push(body, centre, forces.sum(axis=0), np.array((yz - zy, zx - xz, xy - yx)))

    def loads(self) -> Iterator[Load]:
        """What pushes and added constraints exerted in the last step."""
        for address, force, centre, torque in self.pushes:
            yield Load(address, about_origin(force, centre, torque))
        for constraint in self.constraints:
            yield from constraint.loads()

    def static_pose(self, body: BodyPart) -> tuple[Array, Array]:
        row = self._reader.static(body)
        return row[:3], row[3:7]

    def move_static(self, body: BodyPart, position: Numbers, quaternion: Numbers, twist: Numbers = _AT_REST) -> None:
        """Place a static body, with the trees that grow from it and what those hold. `twist` is only reported."""
        bases = self._static_bases[body]
        held = {
            self.tree_of(each.held).mechanism
            for each in self.constraints
            if each.holder and self.address(each.holder).body in bases and self.free_mass(each.held) < np.inf
        }
        if held:
            shift = transform(rotation_of(quaternion), position) @ invert(self.motion(body).frame)
            for tree in self.trees:
                if tree.mechanism in held:
                    self._shift(tree.number, shift)
        for number in bases:
            pybullet.resetBasePositionAndOrientation(number, position, quaternion, self.bullet.id)
        self._reader.set_static(body, (*position, *quaternion, *twist))
        self.moved.add(body)

    def _shift(self, number: int, shift: Array) -> None:
        position, quaternion, linear, angular = self.bullet.motion_of(Address(number, -1))
        pose = shift @ transform(rotation_of(quaternion), position)
        self._place_base(number, pose, shift[:3, :3] @ linear, shift[:3, :3] @ angular)

    def _place_base(self, number: int, pose: Array, linear: Array, angular: Array) -> None:
        pybullet.resetBasePositionAndOrientation(number, *Pose.of(pose), self.bullet.id)
        pybullet.resetBaseVelocity(number, linear.tolist(), angular.tolist(), self.bullet.id)

    def make_intangible(self, body: BodyPart) -> None:
        self._masks.pop(body, None)
        for pair in [pair for pair, collides in self._listed.items() if collides and body in pair]:
            self._listed[pair], (a, b) = False, map(self.address, pair)
            pybullet.setCollisionFilterPair(a.body, b.body, a.link, b.link, 0, self.bullet.id)
        pybullet.setCollisionFilterGroupMask(*self.address(body), 0, 0, self.bullet.id)

    def carry(self, body: BodyPart, frame: Array, velocity: Array, spin: Array) -> None:
        """Place a body that has no joints, whatever its mass."""
        if body.spec.mass:
            self._place_base(self.address(body).body, frame @ body.frame, velocity * RATE, spin * RATE)
        else:
            self.move_static(body, *Pose.of(frame), (*velocity, *spin))
            self.moved.remove(body)
