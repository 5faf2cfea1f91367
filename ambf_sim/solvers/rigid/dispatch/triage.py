"""Which mechanisms Bullet would get wrong before the next review. docs/solvers.md gives the reason for each rule."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ambf_sim.solvers.rigid.dispatch.encounters import Encounters, Traffic
from ambf_sim.solvers.rigid.kernels.records import Contacts
from ambf_sim.solvers.rigid.layout.rows import Layout
from ambf_sim.solvers.rigid.placement import Placement
from ambf_sim.solvers.rigid.pushes import KICK

_LARGEST_TURNS = 0.1, math.pi / 8  # rad in a step: of any body, and of a ball
_LEAST_GAIN = 0.002  # 1/s: the growth of energy that an undamped body may get from Bullet
_SLIDING = 0.003  # m/s
_SETTLING = 0.3  # s in which a lone body must come to rest
_PAST_STOP = 0.005  # of a joint's range, in a step
_FAST_LOOP = 5.0  # rad/s
_OPEN = 2e-5  # m


def _top_spins(layout: Layout) -> np.ndarray:
    """Squared, for each link. Bullet adds energy at about the step times that, which its damping must outweigh."""
    links, step = layout.link_table, layout.timestep
    is_single = np.array([not layout.mechanisms[index].joints for index in layout.owners], bool)
    is_even = is_single & (np.ptp(links["moments"], axis=1) == 0)
    gains = np.where(is_even, np.inf, np.maximum(links["decays"][:, 1] / 4, _LEAST_GAIN))
    largest = np.take(_LARGEST_TURNS, links["is_round"]) / step
    return np.where(links["mass"] > 0, np.minimum(gains / step, largest**2), np.inf)


class Triage:
    """It depends only on the layout."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._owners, dofs = layout, layout.link_table["mechanism"], layout.dof_table
        self._encounters, self._top_spins = Encounters(layout), _top_spins(layout)
        self._floating = {index for index in layout.movers if layout.mechanisms[index].is_loose} - layout.lone
        self._dof_links, self._top_rates = dofs["link"], _PAST_STOP * (dofs["high"] - dofs["low"]) / layout.timestep
        self._top_rates[[layout.links[link].freedom is None for link in self._dof_links.tolist()]] = np.inf
        is_on_loop = np.isin(self._owners[self._dof_links], self._owners[layout.closures["first"]])
        self._top_commands = np.where(is_on_loop, _FAST_LOOP, np.inf)

    def moving(self, placement: Placement, traffic: Traffic) -> set[int]:
        """Those that float, swing fast, are struck, would run past a stop, or may meet something."""
        arrays, awake = placement.arrays, set(traffic.awake)
        spins = arrays.motions[:, 10:]
        is_fast = np.einsum("ij,ij->i", spins, spins) > self._top_spins
        is_racing = np.abs(arrays.velocities[self._dof_links, 0]) > self._top_rates
        is_fast[self._dof_links[is_racing | (np.abs(arrays.drives["velocity"]) > self._top_commands)]] = True
        swinging = filter(placement.swings_freely, awake.intersection(self._owners[is_fast].tolist()))
        struck = {index for index, kick in traffic.kicks.items() if kick > KICK} - self._layout.lone
        return {*swinging, *(awake & (self._floating | struck)), *self._encounters.find(placement, traffic)}

    def gaping(self, placement: Placement) -> set[int]:
        """Those with a loop that Bullet's passes leave open."""
        ties, motions = self._layout.closures, placement.arrays.motions
        if not len(ties):
            return set()
        gaps = np.abs(motions[ties["first"], :3] - motions[ties["second"], :3]).max(axis=1)
        return placement.in_bullet.intersection(self._owners[ties["first"][gaps > _OPEN + 2 * ties["misfit"]]].tolist())

    def pressing(self, placement: Placement, contacts: Contacts, durations: Mapping[int, float]) -> set[int]:
        """All that have these contacts in Bullet, but for lone bodies that come to rest on static ones.

        `durations` says for how long each has had any.
        """
        ends = np.stack((contacts["first"], contacts["second"]))
        moves = ~placement.is_static[ends]
        links = np.where(moves[0], *ends)
        across = np.cross(placement.arrays.motions[links, 7:10], contacts["normal"])
        hard = set(self._owners[ends[:, moves.all(axis=0)]].ravel().tolist())
        hard.update(self._owners[links[np.einsum("ij,ij->i", across, across) > _SLIDING**2]].tolist())
        settling = {index for index, seconds in durations.items() if seconds <= _SETTLING} & self._layout.lone
        return hard | (durations.keys() - (settling - placement.stirred))
