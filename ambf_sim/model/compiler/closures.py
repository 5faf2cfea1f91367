"""Closing loops, and finding which of their constraints the rest of the mechanism already implies.

Real linkages are over-constrained and their numbers are rounded, so exact closures would fight each other. Each
implied direction is given a little slack instead, which leaves a set of constraints of full rank.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ambf_sim.model.compiler.link_frames import Frames, Values, advanced, link_frames, screws
from ambf_sim.model.compiler.plan import DEGREES, Link, LinkMotion, Weld
from ambf_sim.poses import Array, Vector, cross, rotation_vector, vector

# A constraint counts as implied when it misses by less than this fraction of its loop's size, or this many radians.
TOLERANCE = 0.01
_MOST_COMPARED = 30
_PROBES = 4
_PROBE_STEP = 0.15  # rad
_LONGEST_STEP = 0.5  # rad


class Slack(NamedTuple):
    motion: LinkMotion
    axis: Vector
    play: float


@dataclass(frozen=True)
class Relief:
    """The slack that one closure needs, with its axes in the frame before or after the joint's own motion."""

    slack: tuple[Slack, ...]
    side: int


class Closures:
    """The closure equations of a mechanism, scaled so that lengths and angles weigh alike."""

    def __init__(self, links: Sequence[Link], welds: Sequence[Weld], values: Values) -> None:
        self._welds = welds
        self._paths = []
        for weld in welds:
            from_twin, from_original = weld.twin.ancestry(), weld.original.ancestry()
            shared = set(from_twin) & set(from_original)
            self._paths.append([[link for link in path if link not in shared] for path in (from_twin, from_original)])
        above = {link for weld in welds for end in (weld.twin, weld.original) for link in end.ancestry()}
        self._links = [link for link in links if link in above]
        frames = link_frames(self._links, values)
        self.sizes = []
        for weld, (first, second) in zip(welds, self._paths, strict=True):
            anchor = self._anchor(frames, weld.twin, weld)
            pivots = [frames[link][:3, 3] for link in first + second if link.motion in ("turn", "ball", "slide")]
            size = max((float(np.linalg.norm(pivot - anchor)) for pivot in pivots), default=0.0)
            self.sizes.append(size if size > 1e-4 else 0.1)
        on_loops = {link for paths in self._paths for path in paths for link in path}
        self._columns: dict[Link, slice] = {}
        units: list[float] = []
        for link in self._links:
            if link in on_loops and link.parent is not None and DEGREES[link.motion]:
                self._columns[link] = slice(len(units), len(units) + DEGREES[link.motion])
                units += [float(np.median(self.sizes)) if link.motion == "slide" else 1.0] * DEGREES[link.motion]
        self._units = np.array(units)

    @staticmethod
    def _anchor(frames: Frames, link: Link, weld: Weld) -> Array:
        return (frames[link] @ link.body_frame @ (*weld.anchor, 1.0))[:3]

    def linearise(self, values: Values) -> tuple[Array, Array, Frames]:
        """Residuals (welds x 6), their Jacobian (welds x 6 x freedoms), and the frames of the links involved."""
        frames = link_frames(self._links, values)
        residuals = np.zeros((len(self._welds), 6))
        jacobian = np.zeros((len(self._welds), 6, len(self._units)))
        for row, (weld, paths, size) in enumerate(zip(self._welds, self._paths, self.sizes, strict=True)):
            ends = (weld.twin, weld.original)
            anchors = [self._anchor(frames, end, weld) for end in ends]
            twin, original = ((frames[end] @ end.body_frame)[:3, :3] for end in ends)
            residuals[row] = (*(anchors[0] - anchors[1]) / size, *rotation_vector(twin @ original.T))
            for sign, path, anchor in zip((1, -1), paths, anchors, strict=True):
                for link in path:
                    if link in self._columns:
                        jacobian[row, :, self._columns[link]] = sign * screws(link, frames[link], anchor)
            jacobian[row, :3] /= size
        return residuals, jacobian * self._units, frames

    def free_motions(self, values: Values) -> tuple[list[Link], Array]:
        """The moving links on loops, and a basis of the small motions that keep the loops closed, a row for each."""
        _, strengths, right = np.linalg.svd(self.linearise(values)[1].reshape(6 * len(self._welds), -1))
        motions = right[np.sum(strengths > TOLERANCE) :].T
        return list(self._columns), motions[[columns.start for columns in self._columns.values()]]

    def _stepped(self, values: Values, step: Array) -> Values:
        step = step * self._units
        return values | {link: advanced(link, values[link], step[columns]) for link, columns in self._columns.items()}

    def assemble(self, values: Values) -> Values:
        """The nearest values that close the loops as well as the limits allow."""
        if not self._columns:
            return values
        residuals, jacobian, _ = self.linearise(values)
        for _ in range(60):
            matrix = jacobian.reshape(residuals.size, -1).copy()
            step = _least_step(matrix, residuals.ravel())
            for link, columns in self._columns.items():
                direction = step[columns.start]
                if link.motion != "ball" and (values[link] == link.high if direction > 0 else values[link] == link.low):
                    matrix[:, columns] = 0.0
            step = _least_step(matrix, residuals.ravel())
            longest = float(np.abs(step).max())
            if longest < 1e-10:
                break
            for fraction in (1.0, 0.3, 0.05):
                trial = self._stepped(values, step * fraction * min(1.0, _LONGEST_STEP / longest))
                trial_residuals, trial_jacobian, _ = self.linearise(trial)
                if np.linalg.norm(trial_residuals) < np.linalg.norm(residuals) * (1 - 1e-4):
                    values, residuals, jacobian = trial, trial_residuals, trial_jacobian
                    break
            else:
                break
        return values

    def _probes(self, values: Values) -> list[Values]:
        """Other closed configurations nearby. The given one may be singular, and so hide a constraint."""
        generator = np.random.default_rng(0)
        worst = np.abs(self.linearise(values)[0]).max() + 5 * TOLERANCE
        probes = [values]
        for _ in range(_PROBES if self._columns else 0):
            probe, wish = values, generator.normal(size=len(self._units))
            for _ in range(2):
                jacobian = self.linearise(probe)[1].reshape(-1, len(wish))
                step = wish + _least_step(jacobian, jacobian @ wish)
                if np.abs(step).max() > 1e-6:
                    probe = self.assemble(self._stepped(probe, step * _PROBE_STEP / np.abs(step).max()))
            if np.abs(self.linearise(probe)[0]).max() <= worst:
                probes.append(probe)
        return probes

    def reliefs(self, values: Values, sides: Sequence[Sequence[tuple[Link, Array]]]) -> list[Relief]:
        """The slack that each weld needs. `sides` gives the two places where it could go, as a link and a frame in it.

        The welds with the longest levers are kept whole first. A narrow parallelogram would turn a rounding of
        0.1 mm into millimetres at the tool, where a remote centre that implies it does not.
        """
        probes = [self.linearise(probe) for probe in self._probes(values)]
        free_motions = [np.eye(len(self._units))] * len(probes)
        reliefs = {}
        waiting = list(range(len(self._welds)))
        while waiting:
            row = max(waiting[:_MOST_COMPARED], key=lambda row: _leverage(probes[-1][1][row] @ free_motions[-1]))
            waiting.remove(row)
            factors = [np.linalg.svd(probe[1][row] @ free) for probe, free in zip(probes, free_motions, strict=True)]
            ranks = [int(np.sum(strengths > TOLERANCE)) for _, strengths, _ in factors]
            rank = max(ranks)
            play = TOLERANCE + 2 * max(float(np.abs(probe[0][row]).max()) for probe in probes)
            regular = [number for number in range(len(probes)) if ranks[number] == rank]
            free_motions = [free_motions[number] @ factors[number][2][rank:].T for number in regular]
            probes = [probes[number] for number in regular]
            implied = [factors[number][0][:, rank:] for number in regular]
            reliefs[row] = self._relief(row, [frames for _, _, frames in probes], implied, sides[row], play)
        return [reliefs[row] for row in range(len(self._welds))]

    def _relief(
        self,
        row: int,
        probes: Sequence[Frames],
        implied: Sequence[Array],
        sides: Sequence[tuple[Link, Array]],
        play: float,
    ) -> Relief:
        weld, size = self._welds[row], self.sizes[row]
        options = []
        for link, frame in sides:
            twists = [_twists(frames[link] @ frame, self._anchor(frames, weld.twin, weld), size) for frames in probes]
            options.append(_choose_slack(np.transpose(implied, (0, 2, 1)) @ twists, play, size))
        side = int(options[1][0] > options[0][0] - 1e-6)
        return Relief(options[side][1], side)


def _leverage(jacobian: Array) -> float:
    strengths = np.linalg.svd(jacobian, compute_uv=False)
    return round(float(strengths[strengths > TOLERANCE].min(initial=10.0)), 6)


def _least_step(jacobian: Array, residual: Array) -> Array:
    left, strengths, right = np.linalg.svd(jacobian, full_matrices=False)
    strong = strengths > TOLERANCE
    step: Array = -right[strong].T @ (left[:, strong].T @ residual / strengths[strong])
    return step


def _twists(frame: Array, anchor: Array, size: float) -> Array:
    """The change in a weld's residual for a unit slide along, then a unit turn about, each axis of `frame`."""
    rotation = frame[:3, :3]
    levers = np.column_stack([cross(axis, anchor - frame[:3, 3]) for axis in rotation.T]) / size
    return np.block([[rotation, levers], [np.zeros((3, 3)), rotation]])


def _choose_slack(reaches: Array, play: float, size: float) -> tuple[float, tuple[Slack, ...]]:
    """Slides and turns that cover the implied directions in every probe, and how well the worst of them does.

    `reaches` is probes x implied directions x 6.
    """
    slack, worst = [], 1.0
    kinds: tuple[tuple[LinkMotion, slice, float], ...] = (("slide", slice(0, 3), size), ("turn", slice(3, 6), 1.0))
    for _ in range(reaches.shape[1]):
        candidates = []
        for motion, columns, unit in kinds:
            axis = np.linalg.svd(reaches[:, :, columns].reshape(-1, 3))[2][0]
            effect = reaches[:, :, columns] @ axis
            candidates.append(
                (float(np.linalg.norm(effect, axis=1).min()), Slack(motion, vector(axis), play * unit), effect)
            )
        score, chosen, effect = max(candidates, key=lambda candidate: candidate[0])
        effect = effect / np.maximum(np.linalg.norm(effect, axis=1, keepdims=True), 1e-12)
        reaches = reaches - effect[:, :, None] * (effect[:, None, :] @ reaches)
        slack.append(chosen)
        worst = min(worst, score)
    return worst, tuple(slack)
