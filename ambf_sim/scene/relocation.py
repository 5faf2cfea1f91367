"""Moving an object at once, with all that is attached to it. It works on coordinates, and so needs no engine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ambf_sim.description.specs.fluids import FluidSpec
from ambf_sim.errors import CommandError
from ambf_sim.model.compiler.plan import Coordinates
from ambf_sim.model.long_chains import Chain
from ambf_sim.model.mechanisms import BodyPart, Mechanism
from ambf_sim.poses import NO_TURN, Array, Pose, Quaternion, Vector, rotation_of, vector
from ambf_sim.scene.actuators.constraint import Actuator
from ambf_sim.scene.bodies.fluid import Fluid
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.loading.contents import Contents
from ambf_sim.scene.stage import Stage, State

Movable = RigidBody | SoftBody | Fluid


def _turned(vectors: Array, motion: Pose) -> Array:
    return (vectors.reshape(-1, 3) @ rotation_of(motion.quaternion).T).reshape(vectors.shape)


def _poses(rows: Array, motion: Pose) -> Array:
    return np.reshape([sum(motion.times(Pose(tuple(row[:3]), tuple(row[3:]))), ()) for row in rows.tolist()], (-1, 7))


def _links(rows: Array, motion: Pose) -> Array:
    return np.hstack((_poses(rows[:, :7], motion), _turned(rows[:, 7:], motion)))


def _roots(mechanism: Mechanism) -> list[int]:
    return [row for row, link in enumerate(mechanism.plan.links) if link.parent is None or link.starts_tree]


def _carried(member: Any, value: Any, motion: Pose) -> Any:
    if isinstance(member, Chain):
        return _links(value, motion)
    if isinstance(member, Mechanism):
        roots, (positions, velocities) = _roots(member), (each.copy() for each in value)
        positions[roots], velocities[roots] = _poses(positions[roots], motion), _turned(velocities[roots], motion)
        return Coordinates(positions, velocities)
    value = value._replace(
        positions=_turned(value.positions, motion) + motion.position, velocities=_turned(value.velocities, motion)
    )
    if isinstance(member.spec, FluidSpec):
        return value
    return value._replace(
        links=None if value.links is None else _links(value.links, motion),
        lag=None if value.lag is None else _turned(value.lag, motion),
    )


def _origin(target: Movable, state: State) -> Vector:
    if not isinstance(target, RigidBody):
        positions = state[target.part].positions
        return vector(positions.sum(axis=0) / max(len(positions), 1))
    for member in (each for each in state if isinstance(each, Mechanism) and target.part in each.bodies):
        if (root := member.plan.links[0]).body is not None and member.bodies[root.body] is target.part:
            x, y, z, qx, qy, qz, qw = state[member].positions[0].tolist()
            return Pose((x, y, z), (qx, qy, qz, qw)).apply(target.part.origin[:3, 3].tolist())
    return vector(target.position)


def _attached(stage: Stage, contents: Contents, targets: Iterable[Movable]) -> set[Any]:
    """The parts that joints, grasps and anchors tie to the targets, and the static bodies under those."""
    ties: list[set[Any]] = [set(each.bodies) for each in contents.mechanisms]
    ties += [{each.carrier_part, each.held.part} for each in stage.objects if isinstance(each, Actuator) and each.held]
    ties += [
        {soft, *(pin.holder for pin in soft.pins if pin.holder in stage.owners)} for soft in contents.softs.values()
    ]
    found, count = {each.part for each in targets}, 0
    while count != len(found):
        count = len(found)
        found.update(*(tie for tie in ties if not found.isdisjoint(tie)))
        found.update(
            rider.part for rider, parent in (stage.riders.pairs if stage.riders else ()) if parent.part in found
        )
    return found


def move(stage: Stage, contents: Contents, targets: list[Movable], shift: Vector, turn: Quaternion) -> None:
    """The turn is about the first target."""
    parts, state, loads = _attached(stage, contents, targets), stage.state(), stage.loads()
    for soft in (each for each in contents.softs.values() if each in parts):
        if any(pin.holder is None for pin in soft.pins):
            problem = f"{stage.touchable[soft].name} is anchored to the world, so it cannot move."
            raise CommandError(f"{problem} Give its anchors a 'parent'.")
    pivot = (0.0, 0.0, 0.0) if turn == NO_TURN else _origin(targets[0], state)
    motion = Pose(vector(np.add(pivot, shift) - Pose(quaternion=turn).apply(pivot)), turn)
    for body in (stage.owners[each] for each in parts if isinstance(each, BodyPart) and not each.spec.mass):
        if body.controller.command and body.controller.command.mode == "pose":
            body.controller.command = None  # it would be put back
    is_moved = {each: (each.bodies[0] if isinstance(each, Mechanism | Chain) else each) in parts for each in state}
    stage.set_state(
        {each: _carried(each, value, motion) if is_moved[each] else value for each, value in state.items()}, loads
    )
