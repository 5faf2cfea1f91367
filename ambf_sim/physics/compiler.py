"""The mechanism compiler: a graph of bodies and joints in, trees in reduced coordinates and welds out.

Joints of a spanning forest become links, so they cannot come apart. A joint that closes a loop becomes links too,
ending in a twin of one of its bodies, which is welded to the original. Every joint therefore has the same motors,
limits and springs wherever the loop is cut. Nothing here calls the engine.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np

from ambf_sim.physics.closures import Closures, Relief
from ambf_sim.physics.kinematics import Values, displacement, link_frames, projected_values, screws, separation
from ambf_sim.physics.plan import DEGREES, Coordinates, Edge, Link, Loop, Plan, Weld
from ambf_sim.poses import IDENTITY, ZERO, Array, Pose, cross, invert, quaternion_of, vector

T = TypeVar("T", bound=Hashable)

# pybullet's messages hold 128 coordinates for a multibody. Its base takes 7, and the engine adds one link.
MAX_TREE_SIZE = 120


class Partition(Generic[T]):
    """Disjoint sets."""

    def __init__(self) -> None:
        self._leader: dict[T, T] = {}

    def find(self, item: T) -> T:
        while (leader := self._leader.get(item, item)) != item:
            self._leader[item] = self._leader.get(leader, leader)
            item = leader
        return item

    def join(self, first: T, second: T) -> bool:
        """Whether they were apart."""
        first, second = self.find(first), self.find(second)
        self._leader[second] = first
        return first != second


def _spanning_forest(masses: Sequence[float], edges: Sequence[Edge]) -> tuple[list[int], list[int]]:
    """The joints inside the forest and those that close loops. Static bodies count as one."""
    joined: Partition[int] = Partition()
    static = [body for body, mass in enumerate(masses) if mass == 0]
    for body in static:
        joined.join(static[0], body)
    inside, closing = [], []
    # Loops are best cut where the fewest constraints are needed and no client drives the joint.
    for number in sorted(range(len(edges)), key=lambda n: (edges[n].degrees, edges[n].is_passive, n)):
        edge = edges[number]
        if joined.join(edge.parent, edge.child):
            inside.append(number)
        elif masses[edge.parent] or masses[edge.child]:
            closing.append(number)
    return inside, closing


def _joint_links(edge: Edge, number: int, holder: Link, relief: Relief | None = None) -> list[Link]:
    """The links from the body on `holder`, through the joint, to its other body."""
    is_reversed = holder.body != edge.parent
    near, far = (edge.in_child, edge.in_parent) if is_reversed else (edge.in_parent, edge.in_child)
    sign = -1.0 if is_reversed else 1.0
    links: list[Link] = []
    pending = holder.body_frame @ near

    def add(link: Link) -> None:
        nonlocal pending
        link.parent, link.origin, link.edge, link.is_reversed = (
            (links[-1] if links else holder),
            pending,
            number,
            is_reversed,
        )
        links.append(link)
        pending = IDENTITY

    def add_slack(side: int) -> None:
        for slack in relief.slack if relief and relief.side == side else ():
            add(Link(None, IDENTITY, slack.motion, IDENTITY, slack.axis, -slack.play, slack.play))

    add_slack(0)
    for index, freedom in list(enumerate(edge.freedoms))[:: int(sign)]:
        axis = vector(sign * IDENTITY[freedom.index, :3])
        if freedom.is_locked:
            pending = pending @ displacement(freedom.motion, axis, freedom.low)
        else:
            low, high = (freedom.low, freedom.high) if freedom.has_stops else (-math.inf, math.inf)
            add(Link(None, IDENTITY, freedom.motion, IDENTITY, axis, low, high, freedom=index))
    add_slack(1)
    if (
        not links or links[-1].motion == "ball"
    ):  # Bullet turns a ball in its link's inertial axes, so it carries no body
        add(Link(None, IDENTITY, "fixed", IDENTITY))
    links[-1].body = edge.parent if is_reversed else edge.child
    links[-1].body_frame = pending @ invert(far)
    return links


def _grow_forest(
    masses: Sequence[float], edges: Sequence[Edge], inside: Iterable[int], roots: Iterable[int]
) -> list[Link]:
    touching = defaultdict(list)
    for number in sorted(inside):
        touching[edges[number].parent].append(number)
        touching[edges[number].child].append(number)
    links: list[Link] = []
    placed: set[int | None] = set()
    for root in roots:
        if root in placed:
            continue
        frontier = [Link(None, IDENTITY, "free" if masses[root] else "static", IDENTITY, body=root)]
        links += frontier
        placed.add(root)
        while frontier:
            holder = frontier.pop()
            for number in touching[holder.body or 0]:
                if not placed.issuperset((edges[number].parent, edges[number].child)):
                    links += _joint_links(edges[number], number, holder)
                    placed.add(links[-1].body)
                    frontier.append(links[-1])
    return links


def _close(
    edge: Edge, number: int, masses: Sequence[float], homes: dict[int | None, Link], relief: Relief | None
) -> tuple[list[Link], Weld]:
    twinned = edge.child if masses[edge.child] >= masses[edge.parent] else edge.parent
    links = _joint_links(edge, number, homes[edge.parent + edge.child - twinned], relief)
    links[-1].is_twin = True
    pivot = (edge.in_child if twinned == edge.child else edge.in_parent)[:3, 3]
    return links, Weld(links[-1], homes[twinned], vector(pivot))


def _add_closures(
    forest: list[Link], masses: Sequence[float], poses: Sequence[Array], edges: Sequence[Edge], closing: list[int]
) -> tuple[list[Link], list[Weld], list[Loop]]:
    homes = {link.body: link for link in forest if link.body is not None}
    exact = [_close(edges[number], number, masses, homes, None) for number in closing]
    links = forest + [link for chain, _ in exact for link in chain]
    values = _within_stops(projected_values(links, edges, poses))
    equations = Closures(links, [weld for _, weld in exact], values)
    values = equations.assemble(values)
    frames = link_frames(forest, values)
    sides = []
    for number, (chain, weld) in zip(closing, exact, strict=True):
        edge, holder = edges[number], chain[0].parent or chain[0]
        near, far = (edge.in_child, edge.in_parent) if chain[0].is_reversed else (edge.in_parent, edge.in_child)
        sides.append([(holder, holder.body_frame @ near), (weld.twin, weld.twin.body_frame @ far)])

    links, welds, loops = list(forest), [], []
    for number, relief in zip(closing, equations.reliefs(values, sides), strict=True):
        edge = edges[number]
        constraints = 6 - edge.degrees - len(relief.slack)
        misfit = separation(edge, *(frames[homes[body]] @ homes[body].body_frame for body in (edge.parent, edge.child)))
        loops.append(Loop(number, constraints, misfit))
        if constraints > 0 or any(freedom.motion != "ball" and not freedom.is_locked for freedom in edge.freedoms):
            chain, weld = _close(edge, number, masses, homes, relief)
            links += chain
            welds.append(weld)
    # Whatever cannot be closed is built in, since a weld would strain against it for ever.
    frames = link_frames(links, _assembled(links, welds, edges, poses))
    for weld in welds:
        weld.twin.body_frame = invert(frames[weld.twin]) @ frames[weld.original] @ weld.original.body_frame
    return links, welds, loops


def _assembled(links: Sequence[Link], welds: Sequence[Weld], edges: Sequence[Edge], poses: Sequence[Array]) -> Values:
    values = _within_stops(projected_values(links, edges, poses))
    closures = [weld for weld in welds if not weld.twin.starts_tree]
    return Closures(links, closures, values).assemble(values) if closures else values


def _within_stops(values: Values) -> Values:
    return {
        link: min(max(value, link.low), link.high) if isinstance(value, float) else value
        for link, value in values.items()
    }


def _children(links: Iterable[Link]) -> dict[Link | None, list[Link]]:
    children = defaultdict(list)
    for link in links:
        children[link.parent].append(link)
    return children


def _split_large_trees(links: list[Link], largest: int) -> tuple[list[Link], list[Weld]]:
    """Move whole subtrees onto twins of their parents until every tree fits in one Bullet multibody."""
    children = _children(links)
    room = largest - 10  # a subtree must still fit once the links of the joint above it are counted
    sizes: dict[Link, int] = {}
    twins, welds = [], []
    for link in reversed(links):
        below = sorted(children[link], key=sizes.__getitem__)
        while link.body is not None and sum(sizes[child] for child in below) > room:
            twin = Link(link, link.body_frame, "fixed", IDENTITY, body=link.body, is_twin=True, starts_tree=True)
            moved = [below.pop()]
            while below and sum(sizes[child] for child in (*moved, below[-1])) <= largest:
                moved.append(below.pop())
            for child in moved:
                child.parent, child.origin = twin, invert(link.body_frame) @ child.origin
            twins.append(twin)
            if link.motion != "static":
                welds.append(Weld(twin, link, ZERO))
        sizes[link] = (4 if link.motion == "ball" else 1) + sum(sizes[child] for child in below)
    return twins, welds


def _depth_first(links: Iterable[Link]) -> tuple[Link, ...]:
    children = _children(links)
    ordered, stack = [], children[None][::-1]
    while stack:
        ordered.append(stack.pop())
        stack += reversed(children[ordered[-1]])
    return tuple(ordered)


def compile_mechanism(
    masses: Sequence[float],
    poses: Sequence[Array],
    edges: Sequence[Edge],
    *,
    root: int | None = None,
    largest: int = MAX_TREE_SIZE,
) -> Plan:
    """Plan the bodies with these masses (0 for static), at about these poses, and the joints between them.

    Static bodies are always roots. Otherwise `root` is, or else the first body that is no joint's child.
    """
    inside, closing = _spanning_forest(masses, edges)
    children = {edge.child for edge in edges}
    roots = sorted(range(len(masses)), key=lambda body: (masses[body] > 0, body != root, body in children))
    links = _grow_forest(masses, edges, inside, roots)
    links, welds, loops = _add_closures(links, masses, poses, edges, closing) if closing else (links, [], [])
    twins, splices = _split_large_trees(links, largest)
    return Plan(tuple(edges), _depth_first(links + twins), (*welds, *splices), tuple(loops))


def place(plan: Plan, poses: Sequence[Array], twists: Array | None = None) -> Coordinates:
    """The coordinates nearest to these poses and twists of the bodies, within the joints' stops and with loops closed."""
    return _coordinates(plan, _assembled(plan.links, plan.welds, plan.edges, poses), twists)


def place_beyond_stops(plan: Plan, poses: Sequence[Array]) -> Coordinates | None:
    """The coordinates that these poses imply, if they put some joint past a stop."""
    values = projected_values(plan.links, plan.edges, poses)
    is_beyond = any(
        isinstance(value, float) and not link.low - 1e-3 <= value <= link.high + 1e-3 for link, value in values.items()
    )
    return _coordinates(plan, values, None) if is_beyond else None


def _coordinates(plan: Plan, values: Values, twists: Array | None) -> Coordinates:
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
