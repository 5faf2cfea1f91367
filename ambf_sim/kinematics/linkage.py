"""The pose of one link of a compiled mechanism in another, as a function of chosen joints. Loops stay closed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.model.compiler.link_frames import Frames, Values, advanced, link_frames, screws
from ambf_sim.model.compiler.plan import DEGREES, Link, Plan
from ambf_sim.model.partition import Partition
from ambf_sim.poses import Array, invert, rotation_vector

_STRIDE = 0.25  # rad, or that fraction of its size: in longer strides a loop may jump to its other assembly
_NEWTON_STEPS = 20
_CLOSED = 1e-12
_ACCEPTED_GAP = 1e-7
_WEAK = 1e-6
_INDEPENDENT = 0.02


class Mark(NamedTuple):
    """A frame in a link's. Without a link, it is in the world."""

    link: Link | None
    frame: Array

    def place(self, frames: Frames) -> Array:
        return frames[self.link] @ self.frame if self.link else self.frame


def _path(start: Link | None, end: Link | None) -> dict[Link, float]:
    """The moving links between two, with the sign by which each moves `end` in `start`."""
    back, forth = (link.ancestry() if link else [] for link in (start, end))
    signs = dict.fromkeys(back, -1.0) | dict.fromkeys(forth, 1.0)
    shared = set(back) & set(forth)
    return {link: sign for link, sign in signs.items() if link not in shared and link.parent and DEGREES[link.motion]}


class Linkage:
    """Only `also`, and the links that can move `tip` in `base`, take part. Lengths are weighed by their size."""

    def __init__(self, plan: Plan, base: Link | None, tip: Link, values: Values, also: Sequence[Link] = ()) -> None:
        self._path = _path(base, tip)
        welds = {weld: _path(weld.original, weld.twin) for weld in plan.welds if not weld.twin.starts_tree}
        groups: Partition[Link] = Partition()
        for first, *others in filter(None, (*welds.values(), *(each[:2] for each in plan.couplings))):
            for other in others:
                groups.join(first, other)
        reached = {groups.find(link) for link in (*self._path, *also)}
        self.moving = [link for link in plan.links if groups.find(link) in reached]
        self._welds = {weld: path for weld, path in welds.items() if not set(path).isdisjoint(self.moving)}
        self._couplings = [each for each in plan.couplings if each.follower in self.moving]
        ends = [tip, base or tip, *self.moving, *(end for weld in self._welds for end in (weld.twin, weld.original))]
        needed = {link for end in ends for link in end.ancestry()}
        self._links = [link for link in plan.links if link in needed]
        frames = link_frames(self._links, values)
        self._size = max(float(np.ptp([frames[link][:3, 3] for link in ends], axis=0).max()), 1e-3)
        starts = np.cumsum([0, *(DEGREES[link.motion] for link in self.moving)])
        self._columns = {link: slice(starts[at], starts[at + 1]) for at, link in enumerate(self.moving)}
        self._units = np.array([self._unit(link) for link in self.moving for _ in range(DEGREES[link.motion])])

    @property
    def has_loops(self) -> bool:
        return bool(self._welds)

    def _unit(self, link: Link) -> float:
        return self._size if link.motion == "slide" else 1.0

    def _rates(self, path: dict[Link, float], frames: Frames, point: Array) -> Array:
        rates = np.zeros((6, len(self._units)))
        for link, sign in path.items():
            rates[:, self._columns[link]] = sign * screws(link, frames[link], point)
        return rates

    def _constraints(self, values: Values, frames: Frames) -> tuple[Array, Array]:
        """By how much the loops and gears are open, and how that changes with each freedom."""
        gaps, rows = [np.zeros(0)], [np.zeros((0, len(self._units)))]
        scale = np.repeat((1 / self._size, 1.0), 3)
        for weld, path in self._welds.items():
            twin, original = (frames[end] @ end.body_frame for end in (weld.twin, weld.original))
            here, there = ((frame @ (*weld.anchor, 1.0))[:3] for frame in (twin, original))
            gaps.append(np.concatenate((here - there, rotation_vector(twin[:3, :3] @ original[:3, :3].T))) * scale)
            rows.append(self._rates(path, frames, here) * scale[:, None])
        for follower, leader, ratio, offset in self._couplings:
            row = np.zeros((1, len(self._units)))
            row[0, self._columns[follower]], row[0, self._columns[leader]] = 1.0, -ratio
            gaps.append(np.array([values[follower] - ratio * values[leader] - offset]) / self._unit(follower))
            rows.append(row / self._unit(follower))
        return np.concatenate(gaps), np.vstack(rows) * self._units

    def independent(self, candidates: Sequence[Link], values: Values) -> list[Link]:
        """Those that the loops leave free to move when the earlier ones are held."""
        if not (self._welds or self._couplings):
            return list(candidates)
        _, strengths, right = np.linalg.svd(self._constraints(values, link_frames(self._links, values))[1])
        motions, chosen = right[np.sum(strengths > _WEAK) :].T, list[Link]()
        for link in candidates if motions.size else ():
            rows = motions[[self._columns[each].start for each in (*chosen, link)]]
            if np.linalg.matrix_rank(rows, tol=_INDEPENDENT * np.abs(motions).max()) > len(chosen):
                chosen.append(link)
        return chosen

    def _followers(self, driven: Sequence[Link]) -> NDArray[np.intp]:
        mask = np.ones(len(self._units), bool)
        mask[[self._columns[link].start for link in driven]] = False
        return np.flatnonzero(mask)

    def _closed(self, values: Values, driven: Sequence[Link]) -> Values | None:
        followers = self._followers(driven)
        for _ in range(_NEWTON_STEPS):
            gaps, rows = self._constraints(values, link_frames(self._links, values))
            if np.abs(gaps).max() < _CLOSED:
                break
            step = np.zeros(len(self._units))
            step[followers] = np.linalg.lstsq(rows[:, followers], -gaps, rcond=_WEAK)[0]
            step *= self._units * min(1.0, 2 * _STRIDE / max(np.abs(step).max(), _CLOSED))
            values = values | {
                # Slack has no freedom of a joint behind it, and its limits are only an estimate.
                link: values[link] + step[at.start] if link.freedom is None else advanced(link, values[link], step[at])
                for link, at in self._columns.items()
                if link not in driven
            }
        return values if np.abs(gaps).max() < _ACCEPTED_GAP else None

    def moved(self, values: Values, goals: dict[Link, float]) -> Values | None:
        """The assembly that `values` leads to as these links go to their goals. None if the loops cannot follow."""
        if not (self._welds or self._couplings):
            return values | goals
        starts = {link: float(values[link]) for link in goals}
        longest = max((abs(goals[link] - starts[link]) / self._unit(link) for link in goals), default=0.0)
        strides = min(max(math.ceil(longest / _STRIDE), 1), 400)
        for fraction in np.arange(1, strides + 1) / strides:
            between = {link: goals[link] - (1 - fraction) * (goals[link] - starts[link]) for link in goals}
            if (closed := self._closed(values | between, list(goals))) is None:
                return None
            values = closed
        return values

    def velocities(self, values: Values, driven: dict[Link, float]) -> dict[Link, Array]:
        """Of these links, and of all that the loops make follow them."""
        columns, followers = [self._columns[link].start for link in driven], self._followers(list(driven))
        rates, rows = np.zeros(len(self._units)), self._constraints(values, link_frames(self._links, values))[1]
        rates[columns] = np.divide(list(driven.values()), self._units[columns])
        if len(rows) and len(followers):
            rates[followers] = np.linalg.lstsq(rows[:, followers], -rows @ rates, rcond=_WEAK)[0]
        moved = {link: at for link, at in self._columns.items() if link in driven or rows[:, at].any()}
        return {link: rates[at] * self._units[at] for link, at in moved.items()}

    def evaluate(self, values: Values, driven: Sequence[Link], base: Mark, tip: Mark) -> tuple[Array, Array]:
        """The pose of `tip` in `base`, and its Jacobian in the axes of `base`."""
        frames = link_frames(self._links, values)
        to_base, end = invert(base.place(frames)), tip.place(frames)
        rates, columns = self._rates(self._path, frames, end[:3, 3]), [self._columns[link].start for link in driven]
        jacobian = rates[:, columns]
        if self._welds or self._couplings:
            rows, followers = self._constraints(values, frames)[1], self._followers(driven)
            following = np.linalg.lstsq(rows[:, followers], -rows[:, columns] / self._units[columns], rcond=_WEAK)[0]
            jacobian = jacobian + (rates * self._units)[:, followers] @ following
        return to_base @ end, (to_base[:3, :3] @ jacobian.reshape(2, 3, len(columns))).reshape(6, len(columns))
