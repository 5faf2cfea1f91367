"""Moving an object at once, with all that is attached to it. It works on the members' states, and needs no solver."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ambf_sim.model.mechanisms import Mechanism
from ambf_sim.model.members import Part
from ambf_sim.poses import NO_TURN, ZERO, Pose, Vector, vector
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.static_children import static_pairs
from ambf_sim.scene.objects import MatterObject, Physical, Roster
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.tree import Tree
from ambf_sim.solvers.coupler import States


def _origin(target: Physical, state: States) -> Vector:
    if not isinstance(target, RigidBody):
        points = target.part.points(state[target.part])
        return vector(points.sum(axis=0) / max(len(points), 1))
    for member in (each for each in state if isinstance(each, Mechanism) and target.part in each.bodies):
        if (root := member.plan.links[0]).body is not None and member.bodies[root.body] is target.part:
            x, y, z, qx, qy, qz, qw = state[member].positions[0].tolist()
            return Pose((x, y, z), (qx, qy, qz, qw)).apply(target.part.origin[:3, 3].tolist())
    return vector(target.position)


def _attached(roster: Roster, tree: Tree, targets: Iterable[Physical]) -> set[Part]:
    """The parts that joints, grasps and anchors tie to the targets, and the static bodies under those."""
    ties: list[Sequence[Part]] = [each.bodies for each in roster.contents.mechanisms]
    ties += filter(None, (each.tied_parts() for each in roster.objects))
    children = static_pairs(tree) if roster.contents.parents else ()
    found, count = {each.part for each in targets}, 0
    while count != len(found):
        count = len(found)
        found.update(*(tie for tie in ties if not found.isdisjoint(tie)))
        found.update([child.part for child, parent in children if parent.part in found])
    return found


def move(stage: Stage, roster: Roster, tree: Tree, targets: Sequence[Physical], change: Pose) -> None:
    """`change` is a shift, and a turn about the first target."""
    (shift, turn), parts, state, loads = change, _attached(roster, tree, targets), stage.state(), stage.loads()
    moving = [each for each in roster.of_type(Physical) if each.part in parts]
    for each in (each for each in moving if isinstance(each, MatterObject)):
        each.require_movable()
    pivot = ZERO if turn == NO_TURN else _origin(targets[0], state)
    motion = Pose(vector(np.add(pivot, shift) - Pose(quaternion=turn).apply(pivot)), turn)
    moved = {member: member.moved(own, motion) if member.parts[0] in parts else own for member, own in state.items()}
    for body in (each for each in moving if isinstance(each, RigidBody) and not each.mass):
        if body.controller.command and body.controller.command.mode == "pose":
            body.controller.command = None  # it would be put back
    stage.set_state(moved, loads)
