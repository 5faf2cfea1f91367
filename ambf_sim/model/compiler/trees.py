"""The mechanism compiler: a graph of bodies and joints in, trees in reduced coordinates and welds out.

Joints of a spanning forest become links, so they cannot come apart. A joint that closes a loop becomes links too,
ending in a twin of one of its bodies, which is welded or geared to the original. Every joint therefore has the same
motors, limits and springs wherever the loop is cut. Nothing here calls a solver.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ambf_sim.model.compiler.couplings import stated_couplings
from ambf_sim.model.compiler.joint_links import joint_links
from ambf_sim.model.compiler.loops import Closed, close_loops
from ambf_sim.model.compiler.plan import Edge, Link, Plan, Weld
from ambf_sim.model.partition import Partition
from ambf_sim.poses import IDENTITY, ZERO, Array, invert

# Bullet's messages hold 128 coordinates for a multibody. Its base takes 7, and the solver adds one link.
MAX_TREE_SIZE = 120
_LONGEST_CHAIN = 10
_MANY_BRANCHES = 6
_MASSLESS = 1e-8  # kg: a weld holds nothing through a twin so light, so no loop is cut beside such a body


def _spanning_forest(masses: Sequence[float], edges: Sequence[Edge]) -> tuple[list[int], list[int]]:
    """The joints inside the forest and those that close loops. Static bodies count as one."""
    joined: Partition[int] = Partition()
    static = [body for body, mass in enumerate(masses) if mass == 0]
    for body in static:
        joined.join(static[0], body)
    inside, closing = [], []
    # Loops are best cut where the fewest constraints are needed and no client drives the joint.
    has_mass = [not any(0 < masses[end] < _MASSLESS for end in (edge.parent, edge.child)) for edge in edges]
    for number in sorted(range(len(edges)), key=lambda n: (has_mass[n], edges[n].degrees, edges[n].is_passive, n)):
        edge = edges[number]
        if joined.join(edge.parent, edge.child):
            inside.append(number)
        elif masses[edge.parent] or masses[edge.child]:
            closing.append(number)
    return inside, closing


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
                    links += joint_links(edges[number], number, holder)
                    placed.add(links[-1].body)
                    frontier.append(links[-1])
    return links


def _children(links: Iterable[Link]) -> dict[Link | None, list[Link]]:
    children = defaultdict(list)
    for link in links:
        children[link.parent].append(link)
    return children


def _split_large_trees(links: list[Link], largest: int) -> tuple[list[Link], list[Weld]]:
    """Move whole subtrees onto twins of their parents until every tree fits in one Bullet multibody."""
    children = _children(links)
    room = largest - _LONGEST_CHAIN  # a subtree must still fit once the links of the joint above it are counted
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
        sizes[link] = link.size + sum(sizes[child] for child in below)
    return twins, welds


def _split_static_roots(links: list[Link]) -> list[Link]:
    """Many branches of a static body each get a multibody, as Bullet's work on a joint grows with its whole tree."""
    children, twins = _children(links), []
    for root in children[None]:
        for child in children[root][1:] if root.motion == "static" and len(children[root]) >= _MANY_BRANCHES else ():
            twins.append(Link(root, root.body_frame, "fixed", IDENTITY, body=root.body, is_twin=True, starts_tree=True))
            child.parent, child.origin = twins[-1], invert(root.body_frame) @ child.origin
    return twins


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
    closed = close_loops(links, masses, poses, edges, closing, largest - _LONGEST_CHAIN) if closing else Closed(links)
    twins, splices = _split_large_trees(closed.links, largest)
    twins += [] if closing or twins or any(edge.gear for edge in edges) else _split_static_roots(links)
    ordered = _depth_first(closed.links + twins)
    plan = Plan(tuple(edges), ordered, (*closed.welds, *splices), loops=tuple(closed.loops))
    return replace(plan, couplings=(*stated_couplings(plan), *closed.couplings))
