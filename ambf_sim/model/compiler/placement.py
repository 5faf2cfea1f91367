"""Coordinates for a plan, from poses of its bodies that need not fit their joints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ambf_sim.model.compiler.closures import Closures
from ambf_sim.model.compiler.couplings import followed
from ambf_sim.model.compiler.link_frames import Values, link_frames, projected_values, screws
from ambf_sim.model.compiler.plan import DEGREES, Coordinates, Edge, Link, Plan, Weld
from ambf_sim.poses import Array, Pose, cross, quaternion_of, rotation_of, transform


def assembled(
    links: Sequence[Link],
    welds: Sequence[Weld],
    edges: Sequence[Edge],
    poses: Sequence[Array],
    positions: Mapping[int, float] | None = None,
) -> Values:
    """`positions`, by joint, replace what the poses imply, which cannot tell whole turns."""
    values = projected_values(links, edges, poses)
    for link in links:
        if positions and link.edge is not None and link.edge in positions and link.freedom == 0:
            values[link] = positions[link.edge]
    values = within_stops(values)
    closures = [weld for weld in welds if not weld.twin.starts_tree]
    return Closures(links, closures, values).assemble(values) if closures else values


def within_stops(values: Values) -> Values:
    return {
        link: min(max(value, link.low), link.high) if isinstance(value, float) else value
        for link, value in values.items()
    }


def place(
    plan: Plan, poses: Sequence[Array], twists: Array | None = None, positions: Mapping[int, float] | None = None
) -> Coordinates:
    """The coordinates nearest to these poses and twists of the bodies, within stops and with loops closed."""
    return coordinates_of(
        plan, followed(assembled(plan.links, plan.welds, plan.edges, poses, positions), plan.couplings), twists
    )


def place_beyond_stops(plan: Plan, poses: Sequence[Array]) -> Coordinates | None:
    """The coordinates that these poses imply, if they put some joint past a stop."""
    values = projected_values(plan.links, plan.edges, poses)
    is_beyond = any(
        isinstance(value, float) and not link.low - 1e-3 <= value <= link.high + 1e-3 for link, value in values.items()
    )
    return coordinates_of(plan, values, None) if is_beyond else None


def values_of(plan: Plan, coordinates: Coordinates) -> Values:
    values: Values = {}
    for link, row in zip(plan.links, coordinates.positions.tolist(), strict=True):
        if link.parent is None:
            values[link] = transform(rotation_of(row[3:]), row[:3])
        else:
            values[link] = rotation_of(row[:4]) if link.motion == "ball" else row[0] * (link.motion != "fixed")
    return values


def coordinates_of(plan: Plan, values: Values, twists: Array | None) -> Coordinates:
    frames = link_frames(plan.links, values)
    positions, velocities = np.zeros((len(plan.links), 7)), np.zeros((len(plan.links), 6))
    for row, link in enumerate(plan.links):
        if link.parent is None or link.starts_tree:
            positions[row] = np.concatenate(Pose.of(frames[link]))
        elif link.motion == "ball":
            positions[row, :4] = quaternion_of(np.asarray(values[link]))
        else:
            positions[row, 0] = values[link]
        if twists is not None and link.body is not None:
            for carrier, rates in _rates(link, frames, twists):
                velocities[plan.index[carrier], : len(rates)] = rates
    return Coordinates(positions, velocities)


def _rates(link: Link, frames: dict[Link, Array], twists: Array) -> list[tuple[Link, Array]]:
    """The velocities of the links between the body on `link` and the one above it."""
    if link.parent is None or link.starts_tree:
        return [(link, twists[link.body])]
    chain, holder = [link], link.parent
    while holder.body is None and holder.parent is not None:
        chain.append(holder)
        holder = holder.parent
    centre, holder_centre = ((frames[end] @ end.body_frame)[:3, 3] for end in (link, holder))
    relative = twists[link.body] - twists[holder.body]
    relative[:3] -= cross(twists[holder.body][3:], centre - holder_centre)
    rates = np.linalg.lstsq(np.hstack([screws(each, frames[each], centre) for each in chain]), relative, rcond=None)[0]
    return list(zip(chain, np.split(rates, np.cumsum([DEGREES[each.motion] for each in chain])[:-1]), strict=True))
