"""Adding to a spanning forest the joints that close its loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ambf_sim.model.compiler.closures import Closures, Relief
from ambf_sim.model.compiler.couplings import find_couplings
from ambf_sim.model.compiler.joint_links import joint_links
from ambf_sim.model.compiler.link_frames import link_frames, projected_values, separation
from ambf_sim.model.compiler.placement import assembled, within_stops
from ambf_sim.model.compiler.plan import Coupling, Edge, Link, Loop, Weld
from ambf_sim.poses import Array, invert, vector


class Closed(NamedTuple):
    links: list[Link]
    welds: Sequence[Weld] = ()
    couplings: Sequence[Coupling] = ()
    loops: Sequence[Loop] = ()


def _close(
    edge: Edge, number: int, masses: Sequence[float], homes: dict[int, Link], relief: Relief | None
) -> tuple[list[Link], Weld]:
    twinned = edge.child if masses[edge.child] >= masses[edge.parent] else edge.parent
    links = joint_links(edge, number, homes[edge.parent + edge.child - twinned], relief)
    links[-1].is_twin = True
    pivot = (edge.in_child if twinned == edge.child else edge.in_parent)[:3, 3]
    return links, Weld(links[-1], homes[twinned], vector(pivot))


def _has_axes(edge: Edge) -> bool:
    """Whether the joint has a position, motor, spring or stop, and so needs links even where it constrains nothing."""
    return any(freedom.motion != "ball" and not freedom.is_locked for freedom in edge.freedoms)


def _places_for_slack(edge: Edge, chain: list[Link]) -> list[tuple[Link, Array]]:
    holder, twin = chain[0].parent or chain[0], chain[-1]
    near, far = (edge.in_child, edge.in_parent) if twin.is_reversed else (edge.in_parent, edge.in_child)
    return [(holder, holder.body_frame @ near), (twin, twin.body_frame @ far)]


def close_loops(
    forest: list[Link],
    masses: Sequence[float],
    poses: Sequence[Array],
    edges: Sequence[Edge],
    closing: list[int],
    largest: int,
) -> Closed:
    """`closing` numbers the joints that are not in `forest`. A tree may have `largest` links."""
    homes = {link.body: link for link in forest if link.body is not None}
    chains, exact_welds = zip(*(_close(edges[number], number, masses, homes, None) for number in closing), strict=True)
    links = forest + [link for chain in chains for link in chain]
    values = within_stops(projected_values(links, edges, poses))
    equations = Closures(links, exact_welds, values)
    values = equations.assemble(values)
    frames = link_frames(forest, values)
    sides = [_places_for_slack(edges[number], chain) for number, chain in zip(closing, chains, strict=True)]
    reliefs = equations.reliefs(values, sides)
    loops = []
    for number, relief in zip(closing, reliefs, strict=True):
        ends = (homes[edges[number].parent], homes[edges[number].child])
        misfit = separation(edges[number], *(frames[end] @ end.body_frame for end in ends))
        loops.append(Loop(number, 6 - edges[number].degrees - len(relief.slack), misfit))

    # Gears work within one multibody, and carry torques that are not the forces in the real joints.
    may_couple = (
        sum(link.parent is None for link in forest) == 1
        and sum(link.size for link in links) <= largest
        and not any(edge.has_feedback for edge in edges)
    )
    if may_couple and (couplings := find_couplings(equations, exact_welds, values, edges)):
        kept = [
            link for number, chain in zip(closing, chains, strict=True) if _has_axes(edges[number]) for link in chain
        ]
        return Closed(forest + kept, couplings=couplings, loops=loops)

    links, welds = list(forest), []
    for loop, relief in zip(loops, reliefs, strict=True):
        if loop.constraints > 0 or _has_axes(edges[loop.edge]):
            chain, weld = _close(edges[loop.edge], loop.edge, masses, homes, relief)
            links += chain
            welds.append(weld)
    # Whatever cannot be closed is built in, since a weld would strain against it for ever.
    frames = link_frames(links, assembled(links, welds, edges, poses))
    for weld in welds:
        weld.twin.body_frame = invert(frames[weld.twin]) @ frames[weld.original] @ weld.original.body_frame
    return Closed(links, welds, loops=loops)
