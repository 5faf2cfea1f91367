"""Mechanisms as rows of the kernel's arrays. The arrays also hold the state and commands of whatever sleeps."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ambf_sim.model.collision_filters import collision_filters
from ambf_sim.model.compiler.plan import DEGREES, Coordinates, Link
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism
from ambf_sim.poses import NO_TURN, ZERO, Array, Vector, moved
from ambf_sim.solvers.kernels.tables import Row, Table
from ambf_sim.solvers.rigid.kernels.records import (
    BALL_JOINT,
    FIXED,
    FREE,
    NONE,
    SLIDE,
    STATIC,
    TURN,
    WELD,
    Bodies,
    Colliders,
    DofRow,
    DriveRow,
    GearRow,
    LinkRow,
    MechanismRow,
    TieRow,
)
from ambf_sim.solvers.rigid.layout.body_frames import BodyFrames
from ambf_sim.solvers.rigid.layout.colliders import lay_out_colliders

R = TypeVar("R", bound=Row)

_MOTIONS = {"fixed": FIXED, "slide": SLIDE, "turn": TURN, "ball": BALL_JOINT}
_SPARE_TIES = 4


def _table(kind: type[R], rows: Sequence[Mapping[str, Any]]) -> Table[R]:
    """Columns that a row leaves out are zero."""
    table = kind.zeros(len(rows))
    for name in {name for row in rows for name in row}:
        given = [number for number, row in enumerate(rows) if name in row]
        table[name][given] = [rows[number][name] for number in given]
    return table


def _copy(table: Any) -> Any:
    """As bytes, which is far quicker than column by column."""
    return table.view(np.uint8).copy().view(table.dtype)


def _is_round(body: BodyPart) -> bool:
    solid = body.solid
    if len(set(body.inertial.moments)) > 1 or (solid and (solid.hulls or len(solid.primitives) != 1)):
        return False
    return not solid or (
        solid.primitives[0].kind == "sphere" and not moved(body.origin, solid.bounds).sum(axis=0).any()
    )


def _outline(body: BodyPart) -> dict[str, Any]:
    assert body.solid
    low, high = body.solid.bounds
    middle, half = moved(body.origin, (low + high) / 2), np.abs(body.origin[:3, :3]) @ (high - low) / 2
    return {"middle": middle, "half": half, "radius": math.hypot(*(np.abs(middle) + half))}


class Layout:
    """It depends only on the mechanisms and the time step, so each new solver of theirs can start from it.

    Attributes:
        links, bodies, owners: For each link's row: the plan's link, any body that it carries, and its mechanism's row.
        link_of: The row of the link that has each body's shape.
        movers, lone: The mechanisms that can move, and those of them that are one free body, or move as one.
        axis_of: The row of the link of each joint that has a drive.
        gear_of: The row of the gear of each joint that mimics another.
    """

    def __init__(self, mechanisms: Sequence[Mechanism], timestep: float) -> None:
        self.mechanisms, self.timestep = tuple(mechanisms), timestep
        self.links = [link for each in mechanisms for link in each.plan.links]
        self.row_of = {link: row for row, link in enumerate(self.links)}
        self.owners = [index for index, each in enumerate(mechanisms) for _ in each.plan.links]
        self.bodies = [
            None if link.body is None else each.bodies[link.body] for each in mechanisms for link in each.plan.links
        ]
        self.link_of = {body: row for row, body in enumerate(self.bodies) if body and not self.links[row].is_twin}
        self.frames = BodyFrames(self.link_of)
        ends = list(itertools.accumulate((len(each.plan.links) for each in mechanisms), initial=0))
        self.spans = [slice(*pair) for pair in itertools.pairwise(ends)]
        self.movers = [index for index, each in enumerate(mechanisms) if any(body.spec.mass for body in each.bodies)]
        motions = ({link.motion for link in each.plan.links} for each in mechanisms)
        self.lone = {index for index, own in enumerate(motions) if own <= {"free", "fixed"}}
        self.filters = collision_filters(
            [body for each in mechanisms for body in each.bodies],
            [joint for each in mechanisms for joint in each.joints],
        )
        self.axis_of: dict[JointPart, int] = {}
        self.gear_of: dict[JointPart, int] = {}
        self._shares = Counter(self.bodies)
        self.moments = {body: own for each in mechanisms for body, own in each.steady_moments(timestep).items()}
        self._links: list[dict[str, Any]] = []
        self._dofs: list[dict[str, Any]] = []
        self._gears: list[dict[str, Any]] = []
        self._ties: list[dict[str, Any]] = []
        self._inertias = 0
        rows = [self._add_mechanism(index) for index in range(len(mechanisms))]
        self.link_table, self.dof_table = _table(LinkRow, self._links), _table(DofRow, self._dofs)
        self.closures = _table(TieRow, self._ties)
        self._tables = (
            *(_table(MechanismRow, rows), self.link_table, self.dof_table, DriveRow.zeros(len(self._dofs))),
            *(_table(GearRow, self._gears), _table(TieRow, self._ties + [{}] * _SPARE_TIES)),
        )
        self._in_worlds_gravity = [row for row, body in enumerate(self.bodies) if body and body.gravity is None]

    def _add_mechanism(self, index: int) -> dict[str, Any]:
        mechanism, span, first = self.mechanisms[index], self.spans[index], len(self._dofs)
        plan, links = mechanism.plan, self._links
        for link in plan.links:
            self._add_link(mechanism, link)
        for follower, leader, ratio, offset in plan.couplings:
            if (joint := mechanism.joints[follower.edge or 0]).follows:
                self.gear_of.setdefault(joint, len(self._gears))
            own, other = (links[self.row_of[end]]["dof"] for end in (follower, leader))
            self._gears.append({"follower": own, "leader": other, "ratio": ratio, "offset": offset})
        misfits = {loop.edge: loop.misfit for loop in plan.loops}
        for weld in plan.welds:
            ends = {"kind": WELD, "first": self.row_of[weld.twin], "second": self.row_of[weld.original]}
            pose = {"anchor": weld.anchor, "position": weld.anchor, "quaternion": NO_TURN}
            self._ties.append({**ends, **pose, "misfit": misfits.get(weld.twin.edge or 0, 0.0)})
        inertia, self._inertias = self._inertias, self._inertias + 2 * (len(self._dofs) - first) ** 2
        spans = {"links": (span.start, span.stop), "dofs": (first, len(self._dofs))}
        return {**spans, "inertia": inertia, "is_stale": True, "island": index}

    def _add_link(self, mechanism: Mechanism, link: Link) -> None:
        number, body = len(self._links), self.bodies[len(self._links)]
        row: dict[str, Any] = {"mechanism": self.owners[number], "first_cached": NONE, "dof": len(self._dofs)}
        if link.parent is None or link.starts_tree:
            is_free = bool(body and body.spec.mass)
            row |= {"parent": NONE, "root": number, "motion": FREE if is_free else STATIC, "offset_turn": NO_TURN}
            last, degrees = NONE, DEGREES["free"] * is_free
            row["is_round"] = len(mechanism.plan.links) == 1 and bool(body and _is_round(body))
        else:
            above, (origin, offset) = self._links[self.row_of[link.parent]], link.poses
            row |= {"parent": self.row_of[link.parent], "root": above["root"], "motion": _MOTIONS[link.motion]}
            row |= {"origin": origin.position, "origin_turn": origin.quaternion, "axis": link.axis}
            row |= {"offset": offset.position, "offset_turn": offset.quaternion}
            last, degrees = above["last_dof"], DEGREES[link.motion]
        for _ in range(degrees):
            own = self._axis(mechanism, link) if degrees == 1 else {"low": -math.inf, "high": math.inf}
            self._dofs.append({"link": number, "parent": last, **own})
            last = len(self._dofs) - 1
        self._links.append({**row, "last_dof": last, **(self._matter(body, link) if body else {})})

    def _axis(self, mechanism: Mechanism, link: Link) -> dict[str, Any]:
        row = {"low": link.low, "high": link.high, "damping": 0.0}
        if link.edge is None or link.freedom is None:
            return row
        joint = mechanism.joints[link.edge]
        freedom, spec = joint.freedoms[link.freedom], joint.spec
        if freedom.is_sprung:
            row["damping"] = joint.stable_damping(freedom, freedom.stiffness, freedom.damping, self.timestep)
            row |= {"stiffness": freedom.stiffness, "equilibrium": freedom.equilibrium}
        if spec.has_position:
            self.axis_of[joint] = self.row_of[link]
            row["damping"] += spec.viscous_friction
            row |= {"dry_friction": spec.dry_friction, "max_speed": spec.max_speed}
        return row

    def _matter(self, body: BodyPart, link: Link) -> dict[str, Any]:
        spec, share, step = body.spec, 1 / self._shares[body], self.timestep
        row = {
            "mass": spec.mass * share,
            "moments": self.moments[body] * share,
            "gravity": body.gravity or ZERO,
            "decays": [(1 - (1 - lost) ** step) / step for lost in (spec.linear_damping, spec.angular_damping)],
        }
        if body.solid and not link.is_twin:
            row |= {"friction": spec.friction, "rolling_friction": body.rolling_friction, **_outline(body)}
            row["restitution"], (row["bit"], row["mask"]) = spec.restitution, self.filters.bits_and_masks[body]
        return row

    def arrays(self, state: Mapping[Mechanism, Coordinates], gravity: Vector) -> Bodies:
        """New ones, with no commands."""
        mechanisms, links, dofs, drives, gears, ties = map(_copy, self._tables)
        links["gravity"][self._in_worlds_gravity] = gravity
        positions: Array = np.concatenate([np.zeros((0, 7)), *(each.positions for each in state.values())])
        velocities: Array = np.concatenate([np.zeros((0, 6)), *(each.velocities for each in state.values())])
        velocities[links["motion"] == STATIC] = 0.0
        motions, pushes = np.hstack((positions, velocities)), np.zeros((len(links), 6))
        return Bodies(
            mechanisms, links, dofs, drives, gears, ties, positions, velocities, motions, pushes, np.zeros(len(dofs))
        )

    @cached_property
    def colliders(self) -> tuple[Colliders, dict[str, Any]]:
        """With the links' columns that point into them."""
        return lay_out_colliders(self.link_of, len(self.links), self.filters)
