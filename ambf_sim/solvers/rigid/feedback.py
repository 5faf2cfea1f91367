"""The force and torque in a joint, from the balance of momentum of everything that hangs on it.

Bullet's own joint sensor leaves out the reaction of motors and limits, so it is wrong in a driven chain.
"""

from __future__ import annotations

import numpy as np

from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import Array, rotations_of
from ambf_sim.solvers.rigid.contacts import ContactLog
from ambf_sim.solvers.rigid.kernels.records import NONE
from ambf_sim.solvers.rigid.placement import Placement, Selection
from ambf_sim.solvers.rigid.ties import Ties


def _about_origin(forces: Array, points: Array, torques: Array | float = 0.0) -> Array:
    return np.concatenate((forces, np.cross(points, forces) + torques), axis=-1)


class Feedback:
    """Measures the joints that have `enable feedback` or a sensor, over the step that follows `mark`."""

    def __init__(self, placement: Placement, contacts: ContactLog, ties: Ties) -> None:
        self._placement, self._contacts, self._ties, layout = placement, contacts, ties, placement.layout
        self._first_links: dict[JointPart, int] = {}
        self._rows: list[int] = []
        for mechanism, span in zip(layout.mechanisms, layout.spans, strict=True):
            self._rows += range(span.start, span.stop) if mechanism.measured else ()
            for row, link in enumerate(mechanism.plan.links if mechanism.measured else (), span.start):
                if link.edge is not None and mechanism.plan.edges[link.edge].has_feedback:
                    self._first_links.setdefault(mechanism.joints[link.edge], row)
        self._selection = Selection(placement, self._rows)
        self._links = placement.arrays.links[np.array(self._rows, int)]
        self.is_wanted = bool(self._rows)

    def mark(self) -> None:
        """Once the pushes for the step are in."""
        self._selection.refresh()
        arrays = self._placement.arrays
        self._before, self._pushes = arrays.motions.copy(), arrays.pushes[self._rows]

    def _momenta(self, motions: Array) -> tuple[Array, Array]:
        axes = rotations_of(motions[:, 3:7])
        own = self._links["moments"] * np.einsum("ni,nij->nj", motions[:, 10:], axes)
        return self._links["mass"][:, None] * motions[:, 7:10], np.einsum("nij,nj->ni", axes, own)

    def _external(self) -> Array:
        """What contacts and ties exerted on each link, about the world's origin."""
        placement, before = self._placement, self._before
        wrenches, closures = np.zeros((len(before), 6)), placement.engine.closures
        for contacts in self._contacts.sources():
            points, forces = contacts["point"], contacts["force"]
            np.add.at(wrenches, contacts["first"], _about_origin(forces, points))
            np.subtract.at(wrenches, contacts["second"], _about_origin(forces, points))
        for number in np.flatnonzero(placement.arrays.ties["kind"]).tolist():
            tie = placement.arrays.ties[number]
            first, second, wrench = tie["first"], tie["second"], tie["wrench"].ravel()
            is_in_bullet = placement.layout.owners[first] in placement.in_bullet
            if (
                twin := (is_in_bullet and closures[number])
                if number < len(closures)
                else self._ties.by_row[number].twin
            ):
                effort, axes = twin.effort(), rotations_of(before[first, None, 3:7])[0]
                wrench = _about_origin(effort[:3], before[first, :3] + axes @ tie["anchor"], axes @ effort[3:])
            wrenches[first] += wrench
            if second != NONE:
                wrenches[second] -= wrench
        return wrenches

    def measure(self) -> dict[JointPart, Array]:
        """For each joint, the force and torque that it exerted on its parent, about the world's origin."""
        self._selection.refresh()
        layout, links, before = self._placement.layout, self._links, self._before[self._rows]
        old, new = self._momenta(before), self._momenta(self._placement.arrays.motions[self._rows])
        force, torque = (
            (new[half] - old[half]) / layout.timestep + old[half] * links["decays"][:, half, None] for half in range(2)
        )
        force -= links["gravity"] * links["mass"][:, None] + self._pushes[:, :3]
        needed = -self._external()
        needed[self._rows] += _about_origin(force, before[:, :3], torque - self._pushes[:, 3:])
        for row, parent in zip(self._rows[::-1], links["parent"][::-1].tolist(), strict=True):
            if parent != NONE:
                needed[parent] += needed[row]
        return {
            joint: needed[row] * (1 if layout.links[row].is_reversed else -1)
            for joint, row in self._first_links.items()
        }
