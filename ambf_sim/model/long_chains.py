"""Finding the long chains of small round links, such as threads, that Bullet is slow at. This calls no solver."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from ambf_sim.geometry.primitives import frame_of, half_extents
from ambf_sim.model.compiler.couplings import followed
from ambf_sim.model.compiler.link_frames import link_frames
from ambf_sim.model.compiler.placement import assembled, place
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism, mechanisms_of
from ambf_sim.model.members import Member, Part, moved_poses, turned
from ambf_sim.poses import Array, Pose, moved
from ambf_sim.state.schema import Field

SHORTEST = 16  # links
STATE_COLUMNS = 16  # of a link: its pose, its twist, and the force of the joint before it
_THICKNESS_RATIO = 1.25  # between a chain's thickest and thinnest links


# For each link: the position and quaternion of its inertial frame, its twist, and the force in the joint before it.
LinkStates = Annotated[Array, Field(("links", STATE_COLUMNS), "m, m/s, rad/s and N")]


class ChainState(NamedTuple):
    links: LinkStates


def moved_links(links: Array, motion: Pose) -> Array:
    return np.hstack((moved_poses(links[:, :7], motion), turned(links[:, 7:], motion)))


@dataclass(frozen=True, eq=False)
class Chain(Member):
    """`joints` link each body to the next. `ends` are those from its first and last bodies to others."""

    bodies: tuple[BodyPart, ...]
    joints: tuple[JointPart, ...]
    ends: tuple[JointPart, ...]
    initial: ChainState

    @property
    def solved_as(self) -> str:
        return "soft body"

    @property
    def parts(self) -> Sequence[Part]:
        return self.bodies

    @property
    def structure(self) -> tuple[str, ...]:
        return ("link",) * len(self.bodies)

    def fits(self, state: ChainState) -> bool:
        return len(state.links) == len(self.bodies)

    def moved(self, state: ChainState, motion: Pose) -> ChainState:
        return ChainState(moved_links(state.links, motion))


class Split(NamedTuple):
    """A mechanism as its chains and what is left of it. `kept` are those of its bodies that had to stay."""

    kept: frozenset[BodyPart]
    members: tuple[Mechanism | Chain, ...]


class _Run(NamedTuple):
    bodies: tuple[BodyPart, ...]
    joints: tuple[JointPart, ...]
    ends: tuple[JointPart, ...]


def link_states(poses: Sequence[Array], twists: Any = 0.0) -> Array:
    """From the poses of the inertial frames."""
    states = np.zeros((len(poses), STATE_COLUMNS))
    states[:, :7], states[:, 7:13] = [sum(Pose.of(pose), ()) for pose in poses], twists
    return states


def core_of(body: BodyPart) -> tuple[Array, float]:
    """The ends of the capsule that stands for a link, in its inertial frame; and its radius."""
    assert body.solid
    (shape,) = body.solid.primitives
    half = max(half_extents(shape)[2] - shape.radius, 0.0)
    return moved(body.origin @ frame_of(shape), np.outer((-1, 1), (0, 0, half))), shape.radius


def _is_round(body: BodyPart) -> bool:
    solid = body.solid
    if not (body.spec.mass and solid and len(solid.primitives) == 1 and not solid.hulls):
        return False
    shape = solid.primitives[0]
    return shape.kind in ("sphere", "capsule") or (shape.kind == "cylinder" and shape.height >= 2 * shape.radius)


def _only_turns(joint: JointPart) -> bool:
    free = [each for each in joint.spec.freedoms if not each.is_locked]
    is_centred = all(each.low == 0 for each in joint.spec.freedoms if each.is_locked)
    spec = joint.spec
    counts_turns = any(each.has_stops and each.spans_a_turn for each in free)
    needs_bullet = (
        counts_turns or spec.has_feedback or spec.max_speed < math.inf or spec.viscous_friction or spec.dry_friction
    )
    return bool(free) and is_centred and all(each.motion != "slide" for each in free) and not needs_bullet


def _is_even(bodies: Sequence[BodyPart]) -> bool:
    radii = [core_of(body)[1] for body in bodies]
    traits = {(body.spec.groups, body.family, body.spec.friction) for body in bodies}
    return max(radii) <= _THICKNESS_RATIO * min(radii) and len(traits) == 1


def _runs(bodies: Iterable[BodyPart], joints: Iterable[JointPart], kept: Container[BodyPart]) -> Iterator[_Run]:
    touching: dict[BodyPart, list[JointPart]] = defaultdict(list)
    for joint in joints:
        touching[joint.parent].append(joint)
        touching[joint.child].append(joint)
    links = {
        body: None
        for body in bodies
        if body not in kept and _is_round(body) and len(touching[body]) <= 2 and all(map(_only_turns, touching[body]))
    }

    def inner(body: BodyPart) -> list[JointPart]:
        return [joint for joint in touching[body] if joint.parent in links and joint.child in links]

    seen: set[BodyPart] = set()
    for start in links:
        if start in seen or len(inner(start)) != 1:
            continue
        run, between = [start], list[JointPart]()
        while onward := [joint for joint in inner(run[-1]) if joint not in between[-1:]]:
            between.append(onward[0])
            run.append(onward[0].child if onward[0].parent is run[-1] else onward[0].parent)
        seen.update(run)
        ends = tuple(joint for body in (run[0], run[-1]) for joint in touching[body] if joint not in between)
        if len(run) >= SHORTEST and _is_even(run):
            yield _Run(tuple(run), tuple(between), ends)


def assembled_poses(mechanism: Mechanism) -> dict[BodyPart, Array]:
    """The inertial frames at load, where the joints put them."""
    plan, poses = mechanism.plan, [body.initial_pose for body in mechanism.bodies]
    frames = link_frames(plan.links, followed(assembled(plan.links, plan.welds, plan.edges, poses), plan.couplings))
    homes = (link for link in plan.links if not link.is_twin)
    return {mechanism.bodies[link.body]: frames[link] @ link.body_frame for link in homes if link.body is not None}


def split_off_chains(mechanism: Mechanism, kept: Container[BodyPart], known: Split | None) -> Split | None:
    """None if it has no chain. Every body starts where it would in the whole mechanism."""
    if len(mechanism.bodies) < SHORTEST or any(joint.follows for joint in mechanism.joints):
        return None
    staying = frozenset(body for body in mechanism.bodies if body in kept or body.spec.uses_bullet)
    if known and known.kept == staying:
        return known
    if not (runs := list(_runs(mechanism.bodies, mechanism.joints, staying))):
        return None
    poses, gone = assembled_poses(mechanism), {part for run in runs for parts in run for part in parts}
    bodies, joints = (
        [each for each in mechanism.bodies if each not in gone],
        [each for each in mechanism.joints if each not in gone],
    )
    rest = (
        replace(each, initial=place(each.plan, [poses[body] for body in each.bodies]), within_stops=None)
        for each in mechanisms_of(bodies, joints, sensed=mechanism.measured)
    )
    return Split(
        staying, (*rest, *(Chain(*run, ChainState(link_states([poses[body] for body in run.bodies]))) for run in runs))
    )
