"""A URDF's joints, and their ADF keys."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ambf_sim.description.adf import writing
from ambf_sim.description.specs.joints import AMBF_STEP
from ambf_sim.description.urdf.tags import Tag
from ambf_sim.errors import listing, quote, suggestion
from ambf_sim.poses import IDENTITY, Array, Vector, X, Y, Z, rotation_about, transform, vector

__all__ = ["UrdfJoint", "read_joints"]

_ADF_TYPES = {
    "revolute": "revolute",
    "continuous": "continuous",
    "prismatic": "prismatic",
    "fixed": "fixed",
    "planar": "six dof",
    "spherical": "p2p",
    "floating": "",
}
_ELEMENTS = ("name", "type", "origin", "parent", "child", "axis", "limit", "dynamics", "mimic")
_ONE_AXIS = ("revolute", "continuous", "prismatic")
_FREE = (-math.inf, math.inf)
# Reversed limits leave an axis free.
_PLANAR_LIMITS = {
    "linear": {"low": {"x": 1, "y": 1, "z": 0}, "high": {"x": -1, "y": -1, "z": 0}},
    "angular": {"low": {"x": 0, "y": 0, "z": 1}, "high": {"x": 0, "y": 0, "z": -1}},
}


@dataclass(eq=False, kw_only=True)
class UrdfJoint:
    """`axis` is a unit vector in the child. `start` is the position nearest to 0 that limits and mimics allow."""

    tag: Tag
    name: str
    type: str
    parent: str
    child: str
    origin: Array
    axis: Vector
    limits: tuple[float, float]
    max_speed: float
    start: float = 0.0
    leader: UrdfJoint | None = None
    multiplier: float = 1.0
    offset: float = 0.0

    @property
    def has_position(self) -> bool:
        return self.type in _ONE_AXIS

    @property
    def is_locked(self) -> bool:
        return self.type == "fixed" or self.limits[0] == self.limits[1]

    def child_in_parent(self) -> Array:
        """At `start`."""
        if self.type == "prismatic":
            return self.origin @ transform(None, np.multiply(self.axis, self.start))
        return self.origin @ (transform(rotation_about(self.axis, self.start)) if self.start else IDENTITY)

    def _geometry(self) -> dict[str, Any]:
        pivot = self.origin[:3, 3]
        if self.type not in ("fixed", "spherical"):
            return writing.exact_joint_geometry(self.origin, pivot, self.origin[:3, :3] @ self.axis)
        choices = (writing.exact_joint_geometry(self.origin, pivot, axis) for axis in (Z, X, Y))
        exact = (keys for keys in choices if "child orientation" not in keys)
        return next(exact, None) or writing.exact_joint_geometry(self.origin, pivot, Z)

    def _drive(self) -> dict[str, Any]:
        """Exporters write 0 for an effort that nobody has filled in."""
        limit, dynamics = self.tag.child("limit"), self.tag.child("dynamics").known("damping", "friction")
        effort = limit.bound("effort")
        friction = {"viscous": dynamics.number("damping", 0.0, 0), "dry": dynamics.number("friction", 0.0, 0)}
        keys: dict[str, Any] = {}
        if self.limits != _FREE:
            keys["joint limits"] = {"low": max(self.limits[0], -1e30), "high": min(self.limits[1], 1e30)}
        if effort > 0:
            keys["max motor impulse"] = min(effort, 1e12) * AMBF_STEP
        if self.max_speed < math.inf:
            keys["max velocity"] = self.max_speed
        if any(friction.values()):
            keys["joint friction"] = {key: value for key, value in friction.items() if value}
        if self.leader:
            keys["mimic"] = {"joint": f"JOINT {self.leader.name}", "multiplier": self.multiplier, "offset": self.offset}
        return keys

    def keys(self) -> dict[str, Any]:
        """Joints that take no commands are passive, so that the indices count only those that do."""
        is_bounded = self.type == "continuous" and self.limits != _FREE  # by a joint that follows it
        keys = {"name": self.name, "type": "revolute" if is_bounded else _ADF_TYPES[self.type]}
        keys |= {"parent": f"BODY {self.parent}", "child": f"BODY {self.child}"} | self._geometry()
        if self.has_position:
            return keys | self._drive()
        return keys | ({"joint limits": _PLANAR_LIMITS} if self.type == "planar" else {}) | {"passive": True}


def _axis(tag: Tag, joint_type: str) -> Vector:
    if joint_type in ("fixed", "floating", "spherical"):
        return Z
    axis = tag.child("axis").known("xyz").vector("xyz", X)
    if (length := math.hypot(*axis)) < 1e-12:
        raise tag.child("axis").error(f"the axis of a {joint_type} joint cannot be 0 0 0.")
    return vector(np.divide(axis, length))


def _limits(tag: Tag, joint_type: str) -> tuple[float, float]:
    limit = tag.child("limit").known("lower", "upper", "effort", "velocity")
    if joint_type not in ("revolute", "prismatic"):
        return _FREE
    if "lower" not in limit and "upper" not in limit:
        limit.warn("it has no <limit> with 'lower' and 'upper', so it moves freely.")
        return _FREE
    low, high = limit.bound("lower"), limit.bound("upper")
    if low > high or (low == high and math.isinf(low)):
        limit.warn("'lower' is above 'upper', so it moves freely.")
        return _FREE
    if low == high and not tag.find("mimic"):
        limit.warn("'lower' equals 'upper', so it cannot move.")
    return low, high


def _joint(name: str, tag: Tag) -> UrdfJoint:
    joint_type = tag.known(*_ELEMENTS).text("type").lower()
    if joint_type not in _ADF_TYPES:
        hint = suggestion(joint_type, _ADF_TYPES)
        raise tag.error(f"the type must be one of {listing(_ADF_TYPES)}, not {quote(tag.text('type'))}.{hint}")
    speed = tag.child("limit").bound("velocity") if joint_type in _ONE_AXIS else 0.0
    return UrdfJoint(
        tag=tag,
        name=name,
        type=joint_type,
        parent=tag.require("parent").text("link"),
        child=tag.require("child").text("link"),
        origin=tag.origin(),
        axis=_axis(tag, joint_type),
        limits=_limits(tag, joint_type),
        max_speed=speed if speed > 0 else math.inf,
    )


def _named_leader(joint: UrdfJoint, joints: Mapping[str, UrdfJoint]) -> UrdfJoint | None:
    if not (joint.has_position and (mimic := joint.tag.find("mimic"))):
        return None
    name = mimic.known("joint", "multiplier", "offset").text("joint")
    if name not in joints:
        raise mimic.error(f"it mimics {quote(name)}, but no joint has that name.{suggestion(name, joints)}")
    if not (joints[name].has_position or joints[name].is_locked):
        raise mimic.error(f"it cannot mimic the {joints[name].type} joint {quote(name)}, which has several axes.")
    return joints[name]


def _follow(joint: UrdfJoint, leader: UrdfJoint) -> None:
    """It follows the head of the chain directly, which takes on its limits of position and speed."""
    mimic = joint.tag.child("mimic")
    multiplier, offset = mimic.number("multiplier", 1.0), mimic.number("offset", 0.0)
    if leader.is_locked or not multiplier:
        position = offset + (multiplier * leader.limits[0] if multiplier and leader.has_position else 0.0)
        joint.limits = position, position
        return
    head = joint.leader = leader.leader or leader
    joint.multiplier, joint.offset = multiplier * leader.multiplier, multiplier * leader.offset + offset
    if not 1e-12 < abs(joint.multiplier) < 1e12:
        raise mimic.error(f"it would move {abs(joint.multiplier):g} times as far as {quote(head.name)}.")
    head.max_speed = min(head.max_speed, joint.max_speed / abs(joint.multiplier))
    low, high = sorted((limit - joint.offset) / joint.multiplier for limit in joint.limits)
    low, high = max(low, head.limits[0]), min(high, head.limits[1])
    if low < high:
        head.limits = low, high
    else:
        mimic.warn(f"its limits leave it no room to follow {quote(leader.name)}, so they are ignored.")
        joint.limits = _FREE


def _settle(joint: UrdfJoint) -> None:
    head = joint.leader or joint
    joint.start = joint.multiplier * min(max(0.0, head.limits[0]), head.limits[1]) + joint.offset
    joint.max_speed = abs(joint.multiplier) * head.max_speed


def read_joints(tags: Mapping[str, Tag]) -> list[UrdfJoint]:
    """From the <joint> elements by name."""
    joints = {name: _joint(name, tag) for name, tag in tags.items()}
    settled: set[UrdfJoint] = set()
    for joint in joints.values():
        chain: dict[UrdfJoint, UrdfJoint] = {}
        while joint not in settled and (leader := _named_leader(joint, joints)):
            if joint in chain:
                raise joint.tag.error(f"{listing(each.name for each in chain)} mimic in a circle. One must lead.")
            chain[joint], joint = leader, leader
        for follower, leader in reversed(chain.items()):
            _follow(follower, leader)
        settled.update(chain)
    for joint in joints.values():
        _settle(joint)
    return list(joints.values())
