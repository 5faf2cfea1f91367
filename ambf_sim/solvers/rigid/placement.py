"""Where each mechanism is: running in Bullet, running in the island kernel, or asleep. Mechanisms go by their rows."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from ambf_sim.model.compiler.plan import Coordinates
from ambf_sim.solvers.bullet.batches import Batch
from ambf_sim.solvers.bullet.engine import Engine
from ambf_sim.solvers.rigid.islands import Islands
from ambf_sim.solvers.rigid.kernels.records import ASLEEP, IN_BULLET, IN_KERNEL, STATIC, Bodies
from ambf_sim.solvers.rigid.layout.rows import Layout


class Placement:
    """Mechanisms change places only just before a step, so the last step's contacts and efforts can always be read.

    Attributes:
        places: Of each mechanism. The kernel wakes what it touches by itself.
        in_bullet: Those that Bullet moves.
        stirred: Those that have been commanded or pushed since the last review.
        reviews_due: Before how many of the next steps the places must be looked at.
        on_change: Called with the mechanisms that have gone into or out of Bullet.
        for_bullet: What must run before Bullet's next step.
        bodies: Every link that carries one.
        version: Counts the changes that `on_change` tells of.
        steps: How many have been taken.
        moment: Counts steps, and whatever else moves a body.
    """

    def __init__(self, layout: Layout, arrays: Bodies, engine: Engine) -> None:
        self.layout, self.arrays, self.engine = layout, arrays, engine
        self.places: Any = arrays.mechanisms["place"]
        self.is_stale: Any = arrays.mechanisms["is_stale"]
        self.is_static: Any = arrays.links["motion"] == STATIC
        self.in_bullet = set(layout.movers)
        self.islands: Islands | None = None
        self.has_islands = False
        self.stirred: set[int] = set()
        self.reviews_due = 1
        self.on_change: list[Callable[[Collection[int]], None]] = []
        self.for_bullet: deque[Callable[[], None]] = deque()
        self.version = self.moment = self.steps = 0
        self._caught_up = -1
        self.bodies = Selection(self, [row for row, body in enumerate(layout.bodies) if body])
        self._shown = arrays.positions.copy()  # the positions that Bullet has for those that are parked
        self._parked_at: dict[int, int] = {}

    def stir(self, index: int, *, is_sudden: bool = False) -> None:
        """It wakes before the next step. A sudden change has its acceleration looked at in the steps after."""
        self.stirred.add(index)
        if (is_sudden and index in self.in_bullet) or self.places.item(index) == ASLEEP:
            self.reviews_due = 3

    def ask_for_review(self) -> None:
        """Before the next step."""
        self.reviews_due = max(self.reviews_due, 1)

    def _has_freedom(self, index: int, is_held: Any) -> bool:
        """Whether it has a loop, or a joint that is neither geared nor held. `is_held` is by degree of freedom."""
        plan, (first, last) = self.layout.mechanisms[index].plan, self.arrays.mechanisms["dofs"][index].tolist()
        return bool(plan.welds) or bool(np.count_nonzero(is_held[first:last]) + len(plan.couplings) < last - first)

    def swings_freely(self, index: int) -> bool:
        """Whether some of its motion is left to its inertia, or must keep a loop closed."""
        return self._has_freedom(index, self.arrays.drives["max_effort"] + self.arrays.drives["damping"])

    def is_servoed(self, index: int) -> bool:
        """Whether all of it is held to positions, so that errors in its velocities do not add up."""
        return not self._has_freedom(index, self.arrays.drives["rate"] + self.arrays.drives["stiffness"])

    def island_of(self, index: int) -> list[int]:
        """Of one that is not in Bullet."""
        islands = self.arrays.mechanisms["island"]
        members: list[int] = np.flatnonzero((islands == islands[index]) & (self.places == self.places[index])).tolist()
        return members

    def coordinates(self, index: int) -> Coordinates:
        if index in self.in_bullet:
            return self.engine.coordinates(self.layout.mechanisms[index])
        arrays, span = self.arrays, self.layout.spans[index]
        positions = np.where(self.is_static[span, None], arrays.motions[span, :7], arrays.positions[span])
        return Coordinates(positions, arrays.velocities[span].copy())

    def write(self, index: int, coordinates: Coordinates) -> None:
        """Between two steps. Static roots must be where they are."""
        self.engine.write(self.layout.mechanisms[index], coordinates)
        if index not in self.in_bullet:
            self._take_from_bullet([index], [coordinates])
        self.moment += 1
        self.stir(index)

    def _take_from_bullet(self, indices: Sequence[int], states: Iterable[Coordinates]) -> None:
        arrays, spans = self.arrays, [self.layout.spans[index] for index in indices]
        for span, (positions, velocities) in zip(spans, states, strict=True):
            moves = ~self.is_static[span, None]
            np.copyto(arrays.positions[span], positions, where=moves)
            np.copyto(arrays.velocities[span], velocities, where=moves)
            self._shown[span] = positions
        self.batch(row for span in spans for row in range(span.start, span.stop)).read_motions(arrays.motions)
        self.is_stale[indices] = True

    def batch(self, rows: Iterable[int]) -> Batch:
        """Of those of these links that can move."""
        links, addresses = self.layout.links, self.engine.addresses
        return Batch(self.engine.bullet, {addresses[links[row]]: row for row in rows if not self.is_static[row]})

    def move(self, indices: Collection[int], place: int) -> None:
        mechanisms, engine = self.layout.mechanisms, self.engine
        changing = sorted(index for index in indices if (index in self.in_bullet) != (place == IN_BULLET))
        if changing and place == IN_BULLET:
            running = [mechanisms[index] for index in sorted(self.in_bullet)]
            engine.resume({mechanisms[index]: self.coordinates(index) for index in changing}, running)
            self.in_bullet.update(changing)
        elif changing:
            self._take_from_bullet(changing, map(self.coordinates, changing))
            self.in_bullet.difference_update(changing)
        self.places[list(indices)] = place
        if changing:
            self.version, self.moment = self.version + 1, self.moment + 1
            for tell in self.on_change:
                tell(changing)
        if changing and place != IN_BULLET:
            engine.park([mechanisms[index] for index in changing])
            self._parked_at |= dict.fromkeys(changing, engine.bullet.steps)
        if place == IN_KERNEL and indices:
            self.islands = self.islands or Islands(self.layout, self.arrays)
        self.has_islands = bool((self.places == IN_KERNEL).any())

    def put_to_sleep(self, islands: Sequence[Sequence[int]]) -> None:
        self.move([index for island in islands for index in island], ASLEEP)
        for island in islands:
            self.arrays.mechanisms["island"][island], self.is_stale[island] = island[0], True
            for span in (self.layout.spans[index] for index in island):
                self.arrays.velocities[span] = 0.0
                self.arrays.motions[span, 7:] *= self.is_static[span, None]

    def catch_up(self) -> None:
        """Hands Bullet the poses of what is parked, for rays and queries."""
        if self._caught_up == self.moment or not self._parked_at:
            return
        self._caught_up, positions, steps = self.moment, self.arrays.positions, self.engine.bullet.steps
        behind = {self.layout.owners[row] for row in np.flatnonzero((positions != self._shown).any(axis=1)).tolist()}
        drifted = [index for index, since in self._parked_at.items() if since < steps]
        for index in sorted({*behind, *drifted} - self.in_bullet):
            self.engine.write(self.layout.mechanisms[index], self.coordinates(index))
        self._parked_at |= dict.fromkeys(drifted, np.iinfo(int).max)
        self._shown[:] = positions


class Selection:
    """Links whose rows of `motions` are wanted again and again. Those outside Bullet are always up to date."""

    def __init__(self, placement: Placement, rows: Sequence[int]) -> None:
        self._placement, self._rows = placement, rows
        self._version = self._moment = -1

    def refresh(self) -> None:
        placement = self._placement
        if self._version != placement.version:
            owners, self._version = placement.layout.owners, placement.version
            self._batch = placement.batch(row for row in self._rows if owners[row] in placement.in_bullet)
        if self._moment != placement.moment and self._batch:
            self._batch.read_motions(placement.arrays.motions)
        self._moment = placement.moment
