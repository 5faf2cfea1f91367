"""Joints. Every type is reduced to the same form: the axes of a joint frame along or about which the child moves."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.specs.bodies import Gains, Output, read_gains, read_output
from ambf_sim.description.specs.common import FileContext, ObjectSpec, Reference, read_common, reference
from ambf_sim.poses import ZERO, Array, Numbers, Vector, X, Y, Z, cross, rotation_about, rotation_from_rpy, transform

Motion = Literal["slide", "turn", "ball"]

_TYPES = {
    **dict.fromkeys(("revolute", "hinge", "continuous"), "revolute"),
    **dict.fromkeys(("prismatic", "slider"), "prismatic"),
    **dict.fromkeys(("linear spring", "spring"), "linear spring"),
    **dict.fromkeys(("torsion spring", "torsional spring", "angular spring"), "torsion spring"),
    **{name: name for name in ("fixed", "p2p", "cone twist", "six dof", "six dof spring")},
}
_WITHOUT_EFFECT = (
    *("controller gains", "body rotation", "detached", "redundant", "origin", "axis", "joint erp", "joint cfm"),
    *("joint limits", "stiffness", "damping", "equilibrium point"),  # each matters to some types only
)
# Three stacked turns lose a freedom when the middle one reaches a right angle.
_GIMBAL_LIMIT = math.pi / 2 - 0.1
AMBF_STEP = 0.001  # s: the step that motor impulses and spring caps are defined against


@dataclass(frozen=True, kw_only=True)
class Freedom:
    """One way in which a joint moves, along or about axis `index` of its frame. Equal limits lock it."""

    motion: Motion
    index: int = 2
    low: float = -math.inf
    high: float = math.inf
    stiffness: float = 0.0
    damping: float = 0.0
    equilibrium: float = 0.0

    @property
    def is_locked(self) -> bool:
        return self.low == self.high

    @property
    def is_sprung(self) -> bool:
        return self.stiffness > 0 or self.damping > 0

    @property
    def has_stops(self) -> bool:
        return math.isfinite(self.low) or math.isfinite(self.high)

    @property
    def spans_a_turn(self) -> bool:
        return self.motion == "turn" and self.high - self.low >= math.tau


@dataclass(frozen=True)
class Mimic:
    """position = multiplier x that of `joint` + offset"""

    joint: Reference
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, kw_only=True, eq=False)
class JointSpec(ObjectSpec):
    """A joint. `freedoms` are applied in order, from the parent's joint frame to the child's.

    Attributes:
        child_orientation: Roll, pitch and yaw of the child in the parent at zero. It replaces what the axes imply.
        viscous_friction, dry_friction: The effort against motion per unit of speed, and at any speed.
    """

    kind: ClassVar[str] = "joint"

    type: str
    parent: Reference
    child: Reference
    freedoms: tuple[Freedom, ...]
    parent_pivot: Vector = ZERO
    child_pivot: Vector = ZERO
    parent_axis: Vector = Z
    child_axis: Vector = Z
    child_offset: float = 0.0
    joint_offset: float = 0.0
    gains: Gains = Gains()
    output: Output = "velocity"
    max_effort: float = 100.0
    max_speed: float = math.inf
    has_brake: bool = False
    has_motor: bool = True
    has_feedback: bool = False
    ignores_collision: bool = True
    child_orientation: Vector | None = None
    viscous_friction: float = 0.0
    dry_friction: float = 0.0
    mimic: Mimic | None = None

    @property
    def is_motorised(self) -> bool:
        return self.type in ("revolute", "prismatic")

    @property
    def has_position(self) -> bool:
        return self.type in ("revolute", "prismatic", "linear spring", "torsion spring")

    @property
    def can_be_geared(self) -> bool:
        return self.has_position and not self.freedoms[0].is_locked

    def frames(self, parent_scale: float, child_scale: float) -> tuple[Array, Array]:
        """The joint frame in the parent and in the child. They coincide at position zero."""
        axis = self.parent_axis
        child_in_parent = rotation_about(axis, self.child_offset) @ align(self.child_axis, axis)
        if self.child_orientation:
            child_in_parent = rotation_from_rpy(*self.child_orientation)
        in_parent = rotation_about(axis, self.joint_offset) @ align(X if self.type == "prismatic" else Z, axis)
        # `align` gives up a milliradian near 0 and pi, but the motion must follow the parent axis exactly.
        nominal = in_parent[:, 0 if self.type == "prismatic" else 2]
        in_parent = rotation_about(cross(nominal, axis), _angle(nominal, axis)) @ in_parent
        return (
            transform(in_parent, np.multiply(self.parent_pivot, parent_scale)),
            transform(child_in_parent.T @ in_parent, np.multiply(self.child_pivot, child_scale)),
        )


def _angle(u: Numbers, v: Numbers) -> float:
    return math.atan2(float(np.linalg.norm(cross(u, v))), float(np.dot(u, v)))


def align(u: Numbers, v: Numbers) -> Array:
    """The rotation from u to v, with AMBF's thresholds and choice of half-turn, which exported offsets rely on."""
    angle = _angle(u, v)
    if angle < 0.001:
        return rotation_about(Z, angle)
    if angle <= 3.14:
        return rotation_about(cross(u, v), angle)
    return rotation_about(cross(u, X) if 0.001 < _angle(u, X) < 3.14 else cross(v, Y), angle)


def _ordered(low: float, high: float) -> tuple[float, float]:
    """Reversed limits leave an axis free."""
    return (low, high) if low < high or (low == high and math.isfinite(low)) else (-math.inf, math.inf)


def _one_axis(block: Block, joint_type: str) -> Freedom:
    limits = block.child("joint limits")
    low, high = limits.optional("low", Value.bound), limits.optional("high", Value.bound)
    is_spring = joint_type.endswith("spring")
    if low is None or high is None:
        if limits.keys():
            limits.warn("needs both 'low' and 'high', so it has no effect.")
        low, high = (0.0, 0.0) if is_spring else (-math.inf, math.inf)
    middle = (low + high) / 2 if math.isfinite(high - low) else 0.0
    low, high = _ordered(low, high)
    if high - low >= math.tau and block.get("type", Value.text, "").strip().casefold() == "continuous":
        low, high = -math.inf, math.inf  # as exporters write a wheel
    motion: Motion = "slide" if joint_type in ("prismatic", "linear spring") else "turn"
    if not is_spring:
        return Freedom(motion=motion, index=0 if joint_type == "prismatic" else 2, low=low, high=high)
    return Freedom(
        motion=motion,
        low=low,
        high=high,
        stiffness=block.get("stiffness", Value.non_negative, 0.0),
        damping=block.get("damping", Value.non_negative, 0.0),
        equilibrium=block.get("equilibrium point", Value.number, middle),
    )


def _three_axes(motion: Motion, low: Vector, high: Vector, *springs: Vector) -> tuple[Freedom, ...]:
    stiffness, damping, equilibrium = springs or (ZERO, ZERO, ZERO)
    limits = [_ordered(*pair) for pair in zip(low, high, strict=True)]
    if motion == "turn":  # these are Euler angles, which do not count whole turns
        limits = [(-math.inf, math.inf) if high - low >= math.tau else (low, high) for low, high in limits]
        if all(high - low == math.inf for low, high in limits) and not any(stiffness + damping):
            return (Freedom(motion="ball"),)
        if limits[0][0] != limits[0][1] and limits[2][0] != limits[2][1]:
            first, last = (min(max(limit, -_GIMBAL_LIMIT), _GIMBAL_LIMIT) for limit in limits[1])
            limits[1] = first, last
    return tuple(
        Freedom(
            motion=motion,
            index=index,
            low=limits[index][0],
            high=limits[index][1],
            stiffness=max(stiffness[index], 0.0),
            damping=max(damping[index], 0.0),
            equilibrium=equilibrium[index],
        )
        for index in (2, 1, 0)
    )


def _six_axes(block: Block, is_sprung: bool) -> tuple[Freedom, ...]:
    freedoms: tuple[Freedom, ...] = ()
    halves: tuple[tuple[str, Motion], ...] = (("linear", "slide"), ("angular", "turn"))
    for half, motion in halves:
        limits = block.child("joint limits").child(half)
        low, high = (
            limits.get("low", Value.bounds, (-1.2, -1.2, -1.2)),
            limits.get("high", Value.bounds, (1.2, 1.2, 1.2)),
        )
        defaults = {"stiffness": 1.0, "damping": 0.7, "equilibrium point": 0.0} if is_sprung else {}
        springs = [block.child(key).get(half, Value.xyz, (usual, usual, usual)) for key, usual in defaults.items()]
        freedoms += _three_axes(motion, low, high, *springs)
    return freedoms


def _freedoms(block: Block, joint_type: str) -> tuple[Freedom, ...]:
    if joint_type == "fixed":
        return ()
    if joint_type == "p2p":
        return (Freedom(motion="ball"),)
    if joint_type == "cone twist":
        x, y, z = (block.child("joint limits").get(key, Value.non_negative, 0.7) for key in "xyz")
        return _three_axes("turn", (-x, -y, -z), (x, y, z))
    if joint_type.startswith("six dof"):
        return _six_axes(block, joint_type.endswith("spring"))
    return (_one_axis(block, joint_type),)


def _mimic(value: Value) -> Mimic:
    block = value.block()
    multiplier = block.get("multiplier", Value.number, 1.0)
    if multiplier == 0:
        raise block["multiplier"].error("cannot be 0. To hold a joint still, give it equal limits.")
    return Mimic(reference(block["joint"]), multiplier, block.get("offset", Value.number, 0.0))


def _rpy(value: Value) -> Vector:
    roll, pitch, yaw = (value.block()[key].number() for key in "rpy")
    return roll, pitch, yaw


def read_joint(block: Block, context: FileContext) -> JointSpec:
    block.accept(*_WITHOUT_EFFECT)
    joint_type = block.get("type", lambda value: value.choice(_TYPES), "revolute")
    gains = block.optional("controller", read_gains)
    has_axes = joint_type != "p2p"
    block.accept("parent axis", "child axis")
    friction = block.child("joint friction")
    spec = JointSpec(
        **read_common(block, context),
        type=joint_type,
        parent_pivot=block["parent pivot"].xyz(),
        child_pivot=block["child pivot"].xyz(),
        parent_axis=block["parent axis"].direction() if has_axes else Z,
        child_axis=block["child axis"].direction() if has_axes else Z,
        parent=reference(block["parent"]),
        child=reference(block["child"]),
        freedoms=_freedoms(block, joint_type),
        child_offset=block.get("offset", Value.number, block.get("child offset", Value.number, 0.0)),
        joint_offset=block.get("joint offset", Value.number, 0.0),
        gains=gains or Gains(),
        output=block.get("controller output type", read_output, "effort" if gains else "velocity"),
        max_effort=block.get("max motor impulse", Value.non_negative, 0.1) / AMBF_STEP,
        max_speed=block.get("max velocity", Value.positive, math.inf),
        has_brake=block.get("brake", Value.flag, False),
        has_motor=block.get("enable motor", Value.flag, True),
        has_feedback=block.get("enable feedback", Value.flag, False),
        ignores_collision=block.get("ignore inter-collision", Value.flag, True),
        child_orientation=block.optional("child orientation", _rpy),
        viscous_friction=friction.get("viscous", Value.non_negative, 0.0),
        dry_friction=friction.get("dry", Value.non_negative, 0.0),
        mimic=block.optional("mimic", _mimic),
    )
    if spec.mimic and not spec.can_be_geared:
        raise block["mimic"].error("only a joint that turns or slides on one axis can follow another.")
    if friction.keys() and not spec.has_position:
        friction.warn("acts only on a joint with one axis, so it has no effect.")
    return spec
