"""Scoring stitches across a wound, and the knot that ends one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ambf_sim.poses import Array
from ambf_sim.scene.world import World
from ambf_sim.scoring.drops import count_drops
from ambf_sim.scoring.exercise import Exercise, Figure, opened_area
from ambf_sim.scoring.knots import throws_in, tight_throws

# The scenes' sizes, in m. The wound runs along y.
TOP = 0.026  # of its lips
GAP, LIP_WIDTH, LIP_DEPTH = 0.0015, 0.013, 0.01
BITE = 0.0064  # from its middle to each mark
NEEDLE = 0.0083  # the radius of a half circle that is 26 mm long
LIPS = {"far": -1, "near": 1}  # their sides along x

ALLOWED = 0.001  # m, from a mark and of gap
_SUTURE = ("/silk/needle", "/silk/thread", "/silk/point")
_AT_SURFACE = 0.0015  # m
_AT_MARK = 0.005  # m: a puncture that is farther is not meant for that mark
_LONGEST_LOOP = 4.5 * BITE  # that a snug knot ties off


class Stitches(Exercise):
    """`marks` are the places along the wound that each have a mark on both lips."""

    label: ClassVar[str]
    marks: ClassVar[tuple[float, ...]]
    least_throws: ClassVar[int] = 0

    def __init__(self, world: World) -> None:
        self.lips = {side: world[f"/{self.label}/{name}_lip"] for name, side in LIPS.items()}
        self.needle, self.thread, self.point = (world[name] for name in _SUTURE)
        self._edges = {}
        for side, lip in self.lips.items():
            rest = lip.part.mesh.rest
            edge = np.flatnonzero(np.hypot(rest[:, 0] + side * LIP_WIDTH / 2, rest[:, 2] - LIP_DEPTH / 2) < 1e-5)
            self._edges[side] = edge[np.argsort(rest[edge, 1])]
        super().__init__(world)

    def reset(self) -> None:
        super().reset()
        self.memory["drops"] = 0

    def follow_props(self) -> None:
        count_drops(self.world, self.memory, [self.needle], lambda needle: False)

    def misses(self) -> Array:
        """For each place and lip, from the mark to the nearest point at which the thread or the needle goes in.

        It is infinite for a mark that has none.
        """
        found = np.full((len(self.marks), 2), np.inf)
        for column, (side, lip) in enumerate(self.lips.items()):
            track = self.point.track_in(lip)
            punctures = track[track[:, 2] > LIP_DEPTH / 2 - _AT_SURFACE, :2]
            marks = np.array([(side * (BITE - (GAP + LIP_WIDTH) / 2), each) for each in self.marks])
            found[:, column] = np.linalg.norm(marks[:, None] - punctures, axis=2).min(axis=1, initial=np.inf)
        return np.where(found < _AT_MARK, found, np.inf)

    def gaps(self) -> Array:
        """Between the lips' top edges, at each place."""
        far, near = (
            np.interp(self.marks, lip.part.mesh.rest[edge, 1], lip.positions[edge, 0])
            for lip, edge in zip(self.lips.values(), self._edges.values(), strict=True)
        )
        return np.asarray(np.maximum(near - far, 0.0))

    def _curve(self) -> Array:
        """The nodes at which the thread bends, of the piece that is in the wound."""
        state, track = self.thread.state, self.point.track
        if not len(track):
            return np.zeros((0, 3))
        nodes = state.strand.awake
        if state.mesh.pieces.any():  # its new ends are numbered last
            nodes = nodes[nodes < len(self.thread.part.mesh.rest)]
            nearest = nodes[np.linalg.norm(state.positions[nodes] - track[0], axis=1).argmin()]
            nodes = nodes[state.mesh.pieces[nodes] == state.mesh.pieces[nearest]]
        return np.asarray(state.positions[nodes])

    def throws(self) -> int:
        """Tight or loose."""
        curve = self._curve()
        return throws_in(curve, self.point.track.mean(axis=0)) if len(curve) > 3 else 0

    def security(self) -> int:
        """The throws that have been pulled tight, down on the wound."""
        curve = self._curve()
        loop = _LONGEST_LOOP * len(self.marks)
        return tight_throws(curve, 2 * self.thread.part.radius, loop) if len(curve) > 3 else 0

    def is_done(self) -> bool:
        is_closed = self.point.is_actuated and self.gaps().max() < ALLOWED and np.isfinite(self.misses()).all()
        return bool(is_closed) and (not self.least_throws or self.security() >= self.least_throws)

    def figures(self) -> Mapping[str, Figure]:
        misses = self.misses()[np.isfinite(self.misses())]
        return {
            **super().figures(),
            "drops": Figure(self.memory["drops"]),
            "distance from marks": Figure(1e3 * float(misses.max()) if len(misses) else math.nan, "mm"),
            "wound gap": Figure(1e3 * float(self.gaps().max()), "mm"),
            "knot security": Figure(self.security(), "throws"),
            "damage": Figure(1e6 * sum(map(opened_area, self.lips.values())), "mm²"),
        }

    def failures(self) -> list[str]:
        misses, gap, security = self.misses(), self.gaps().max(), self.security()
        unused, worst = int(np.isinf(misses).sum()), misses[np.isfinite(misses)].max(initial=0.0)
        rules = {
            f"The thread does not pass through {unused} of the {misses.size} marks.": unused,
            f"A stitch is {1e3 * worst:.1f} mm from its mark.": worst > ALLOWED,
            f"The wound gapes by {1e3 * gap:.1f} mm.": gap >= ALLOWED,
            f"The knot has {security} of its {self.least_throws} tight throws.": security < self.least_throws,
            "A stitch has torn the tissue.": any(map(opened_area, self.lips.values())),
        }
        return [text for text, is_broken in rules.items() if is_broken]


class KnotTying(Stitches):
    title, label, needs = "Knot tying", "slit", ("/slit/far_lip", "/slit/near_lip", *_SUTURE)
    marks, least_throws = (0.0,), 3


class WoundClosure(Stitches):
    title, label, needs = "Wound closure", "incision", ("/incision/far_lip", "/incision/near_lip", *_SUTURE)
    marks = (0.008, 0.0, -0.008)
