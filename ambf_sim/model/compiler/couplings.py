"""Loops whose joints simply follow one another, as a parallelogram's do.

One gear for each following joint then replaces the welds and their slack. That is several times cheaper to solve,
and carries the linkage through its flat position, where a weld would let it fold the wrong way.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ambf_sim.model.compiler.closures import TOLERANCE, Closures
from ambf_sim.model.compiler.link_frames import Values
from ambf_sim.model.compiler.plan import Coupling, Edge, Link, Plan, Weld
from ambf_sim.poses import Array

_TRIALS = 12
_ACCEPTED_MISFIT = 0.002  # of a loop's size, or in rad


def _candidates(links: Sequence[Link], motions: Array, values: Values, edges: Sequence[Edge]) -> list[Coupling] | None:
    """The relations that hold for small motions, if each joint follows at most one other, one to one."""
    leaders: list[int] = []
    # Joints that clients drive lead, so that their motors act on the solver directly.
    for row in sorted(range(len(links)), key=lambda row: edges[links[row].edge or 0].is_passive):
        if motions.size and np.linalg.matrix_rank(motions[[*leaders, row]], tol=5 * TOLERANCE) > len(leaders):
            leaders.append(row)
    if not leaders:
        return None
    couplings = []
    for row, ratios in enumerate(np.round(motions @ np.linalg.pinv(motions[leaders]))):
        if np.abs(ratios).sum() != 1:
            return None
        if row not in leaders:
            leader, ratio = links[leaders[int(np.abs(ratios).argmax())]], float(ratios.sum())
            couplings.append(Coupling(links[row], leader, ratio, float(values[links[row]] - ratio * values[leader])))
    return couplings


def followed(values: Values, couplings: Sequence[Coupling]) -> Values:
    values = dict(values)
    for follower, leader, ratio, offset in couplings:
        values[follower] = ratio * values[leader] + offset
    return values


def stated_couplings(plan: Plan) -> list[Coupling]:
    """Those that the joints ask for. A gear works within one multibody, so any other is left out."""
    couplings = []
    for tree in plan.trees:
        axes = {link.edge: link for link in tree if link.edge is not None and link.freedom is not None}
        for edge, link in axes.items():
            if (gear := plan.edges[edge].gear) and gear.leader in axes:
                couplings.append(Coupling(link, axes[gear.leader], gear.ratio, gear.offset))
    return couplings


def find_couplings(
    equations: Closures, welds: Sequence[Weld], values: Values, edges: Sequence[Edge]
) -> list[Coupling] | None:
    """Couplings that keep every loop closed over the whole range of motion, starting from the closed `values`."""
    links, motions = equations.free_motions(values)
    pivots = {
        weld.twin.edge
        for weld in welds
        if [freedom.motion for freedom in edges[weld.twin.edge or 0].freedoms] == ["ball"]
    }
    rows = [row for row, link in enumerate(links) if link.edge not in pivots]
    if any(links[row].motion != "turn" for row in rows):
        return None
    couplings = _candidates([links[row] for row in rows], motions[rows], values, edges)
    if not couplings:
        return None
    leaders: list[Link] = list(dict.fromkeys(each.leader for each in couplings))
    may_turn = [weld.twin.edge in pivots for weld in welds]
    generator = np.random.default_rng(0)
    for trial in range(_TRIALS):
        moved: Values = {}
        for link in leaders:
            low, high = max(link.low, float(values[link]) - np.pi), min(link.high, float(values[link]) + np.pi)
            moved[link] = (low, high)[trial] if trial < 2 else generator.uniform(low, high)
        residuals = equations.linearise(followed(values | moved, couplings))[0]
        residuals[may_turn, 3:] = 0.0
        if np.abs(residuals).max() > _ACCEPTED_MISFIT:
            return None
    return couplings
