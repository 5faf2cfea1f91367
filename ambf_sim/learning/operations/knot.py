"""A stitch that is tied with the instruments: a double throw, and then two single ones."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ambf_sim.learning.operations.operation import Stage
from ambf_sim.learning.operations.plans import SHUT, SQUEEZED, Plan, shifted, tool_at, unit
from ambf_sim.learning.operations.stitching import AJAR, Stitching
from ambf_sim.poses import Array, Y, cross, invert, moved, transform
from ambf_sim.scoring.drops import holders_of
from ambf_sim.scoring.stitches import ALLOWED, KnotTying

# Lengths are in m. The long end has the needle, and a side is 1 or -1 along x.
_LONG_END = 0.113  # drawn out of the near lip, which leaves a tail of 24 mm
_KNOT = 0.009  # the radius within which thread is part of the stitch
_POST = 0.015  # from the right jaws' grip back to where the thread first lies on that tool
_WOUND_UP = 0.0044  # for each rad of a wrap
_ORBIT, _BULGE = 0.0075, 0.006  # from the needle's tail to that tool's axis; and more where the needle bends towards it
_START, _BEYOND = 0.1, 0.9  # rad from the long end's side, at which a wrap starts and ends
# By a wrap's angle, how far the needle is drawn towards the jaws' ends. It must pass the strand from the wound.
_RETREAT = (0.0, 3.2, 4.2, 6.3, 7.5, 9.5, 10.5, 13.0), (0.0, 0.0075, 0.0075, 0.005, 0.005, 0.0085, 0.0085, 0.007)
_LOOP = 0.024, 0.006  # with so much for each turn, a loop of this length is too small to go round the jaws
_RETHROWS = 2  # in a whole knot
_TUGS = 6  # steps at full force, which square a throw
_SLACK, _TAUT = 0.012, 0.1  # N


class KnotTie(Stitching):
    """The left tool wraps the long end round the right, which then draws the tail through."""

    models = ("knot_tying",)
    scoring = KnotTying
    max_steps = 4000

    def sub_goals(self) -> Mapping[str, bool]:
        exercise = self.exercise
        is_pierced, throws = bool((exercise.misses() < ALLOWED).all()), exercise.throws()
        is_tight = throws >= 3 and exercise.security() >= 3
        is_free = is_tight and not holders_of(self.world, self.needle)
        return {
            "is_pierced": is_pierced,
            **{f"has_throw_{number}": throws >= number for number in (1, 2, 3)},
            "is_tight": is_tight,
            "is_closed": is_pierced and bool(exercise.gaps().max() < ALLOWED),
            "is_let_go": is_free and min(tool.target[-1] for tool in self.tools) > 0,
        }

    def _long_end(self) -> float:
        points = self.thread.positions
        distances = np.linalg.norm(points - self.wound(0.0), axis=1)
        outside = points[: np.flatnonzero(distances <= max(_KNOT, distances.min()))[0] + 1]
        return float(np.linalg.norm(np.diff(outside, axis=0), axis=1).sum()) + _KNOT

    def _post(self, point: Array) -> Array:
        """The right tool, level and pointing at the left."""
        return self.right.nearest(tool_at(point - np.multiply(Y, _POST), (0, -1, 0), (0, 0, 1)))

    def _orbit(self, point: Array, side: int, angle: float) -> Array:
        """The left tool, with the needle's tail so far round the post."""
        lead, outwards = self.leading(Y, point), np.array((side * math.cos(angle), 0, math.sin(angle)))
        bulge = unit((lead @ invert(self.left.pose) @ self.needle_pose())[:3, 1] * (1, 0, 1))
        radius = _ORBIT + max(_BULGE * -bulge @ outwards, _BULGE * (1 - angle / 2), 0)
        return shifted(lead, radius * outwards - np.multiply(Y, np.interp(angle, *_RETREAT)))

    def _wrap(self, turns: int, side: int, plan: Plan) -> None:
        """Over the top and towards the tail. The tools near the wound as the wraps use up thread."""
        long_end, sweep = self._long_end(), turns * math.tau + _BEYOND
        self.memory["long end"], wound, way = long_end, self.wound(0.0), unit((0.9 * side, -0.25, 0.43))

        def point(share: float) -> Array:
            return wound + way * (long_end - 0.021 - _WOUND_UP * share * sweep)

        def orbit(share: float) -> Array:
            return self._orbit(point(share), side, _START + share * (sweep - _START))

        beside = shifted(self._post(point(0)), (-0.005 * side, 0.025, 0.008))
        plan.move({self.left: orbit(0), self.right: beside}, {self.right: SHUT}, speed=0.08)
        plan.move({self.right: self._post(point(0))})
        plan.follow(sweep / 4, {self.right: lambda share: self._post(point(share)), self.left: orbit})

    def _tail_grasp(self) -> Array:
        points, pointing = self.thread.positions[::-1], (0, -1, -0.2)
        inwards = round(0.003 / self.thread.part.mesh.edge_length)
        return self.right.nearest(tool_at(points[inwards], pointing, cross(points[0] - points[2 * inwards], pointing)))

    def _reach_for_tail(self, turns: int, side: int, plan: Plan) -> None:
        """The left tool takes up the slack, and draws the loops up the shaft, or they would fall off."""
        before, wound = self._tail_grasp() @ transform(None, (0, 0, -0.005)), self.wound(0.0)
        loops = moved(before, np.array((0, 0, -0.01)))
        spare = self.memory["long end"] - math.dist(loops, wound) - _WOUND_UP * (turns * math.tau + _BEYOND) - 0.009
        lead = self.leading(Y, loops + (0.011 + max(spare, 0)) * unit((side, 0.5, 0.8)))
        over = 0, 0, max(wound[2] + 0.012 - before[2, 3], 0)
        plan.move({self.right: shifted(before, over), self.left: shifted(lead, over)})
        plan.move({self.right: before, self.left: lead}, {self.right: AJAR})

    def _take_tail(self, plan: Plan) -> bool:
        """Again, if it has swung aside."""
        grasp, tries = self._tail_grasp(), self.memory["repeats"]
        if tries and (tries > 3 or math.dist(grasp[:3, 3], self.right.pose[:3, 3]) < 0.002):
            return False
        if tries:
            plan.move({self.right: grasp @ transform(None, (0, 0, -0.003))}, {self.right: AJAR})
        plan.move({self.right: grasp})
        plan.grip({self.right: SQUEEZED})
        return True

    def _draw_through(self, plan: Plan) -> None:
        wound = self.wound(0.0)
        back = tool_at(wound + np.array((0, 0.015, 0.012)), (0, -1, -0.7), plan.poses[self.right][:3, 1])
        plan.move({self.right: back, self.left: self.leading(Y, wound + np.array((0, -0.012, 0.022)))})

    def _shed_loops(self, turns: int, side: int, plan: Plan) -> bool:
        stride = 0.0012 * (1 - min(np.linalg.norm(self.left.force) / _TAUT, 1.2))
        plan.move({self.left: shifted(plan.poses[self.left], stride * unit((-0.5 * side, -1, -0.2)))}, speed=0.07)
        loop = self.memory["long end"] - math.dist(self.on_needle(0), self.wound(0.0))
        return bool(loop > _LOOP[0] + turns * _LOOP[1]) and self.memory["repeats"] < 100

    def _check_throw(self, number: int, side: int, stages: int, plan: Plan) -> None:
        """If the loop has fallen off the tool, the tail is put back and the last stages are done again."""
        if self.exercise.throws() < number and (tries := self.memory.get("rethrows", 0)) < _RETHROWS:
            self.memory["rethrows"] = tries + 1
            self._lay(-side, plan)
            self._let_tail_go(-side, plan)
            self.memory["stage"] -= stages + 1

    def _lay(self, side: int, plan: Plan) -> None:
        """The tail to one side, and the long end to the other."""
        wound = self.wound(0.0)
        reach = math.dist(self.on_needle(0), wound) - 0.002
        tail = tool_at(wound + np.array((0.013 * side, 0.002, 0.004)), (0, -1, -0.5), plan.poses[self.right][:3, 1])
        lead = self.leading((side, 0.4, 0), wound + reach * unit((-side, -0.05, 0.03)))
        plan.move({self.right: tail, self.left: lead}, speed=0.07)

    def _pull(self, side: int, forces: tuple[float, float], plan: Plan) -> bool:
        """Until the tail and the long end bear these. Each tool waits for the other, to keep their ratio."""
        ways, pulls = (side, -side), (-side * self.right.force[0], side * self.left.force[0])
        share, goals = min(np.divide(pulls, forces)), {}
        for tool, way, pull, force in zip(self.tools, ways, pulls, forces, strict=True):
            lacking = min(0.02 + 1.3 * share * force, 1.1 * force) - pull
            stride = 0.0008 if pull < _SLACK else min(max(0.002 * lacking, -0.0002), 0.0002)
            goals[tool] = shifted(plan.poses[tool], (way * stride, 0, 0))
        plan.move(goals)
        is_down = share >= 1 and self.exercise.security() >= self.exercise.throws()  # a loose one may stick and slip
        self.memory["tugs"] = (self.memory["tugs"] if self.memory["repeats"] else 0) + int(is_down)
        return bool(self.memory["tugs"] < _TUGS and self.memory["repeats"] < 150)

    def _let_tail_go(self, side: int, plan: Plan) -> None:
        eased = {self.left: (0.003 * side, 0, 0), self.right: (-0.001 * side, 0, 0)}
        plan.move({tool: shifted(plan.poses[tool], shift) for tool, shift in eased.items()})
        plan.grip({self.right: AJAR})
        plan.move({self.right: shifted(plan.poses[self.right], (0, 0.02, 0.015))})

    def _lay_needle_down(self, plan: Plan) -> None:
        spot = self.wound(0.0) * (1, 1, 0) + (-0.045, -0.025, 0.009)
        plan.move({self.left: self.leading(Y, spot)})
        plan.grip({self.left: AJAR})
        plan.move({self.left: shifted(plan.poses[self.left], (0, 0, 0.02))})

    def _throw(self, number: int, turns: int, side: int, *pulls: tuple[int, tuple[float, float]]) -> list[Stage]:
        """The long end starts on `side`. Each pull is the tail's side, and the forces."""
        stages: list[Stage] = [partial(each, turns, side) for each in (self._wrap, self._reach_for_tail)]
        stages += [self._take_tail, self._draw_through, partial(self._shed_loops, turns, pulls[0][0])]
        stages.append(partial(self._check_throw, number, side, len(stages)))
        for way, forces in pulls:
            stages += [partial(self._lay, way), partial(self._pull, way, forces)]
        return [*stages, partial(self._let_tail_go, side)]

    def stages(self) -> Sequence[Stage]:
        """The first throw slackens once it is let go. So the second is slid down the tail before it is squared."""
        return [
            self.take_needle,
            *self.bite(0.0),
            partial(self.lead_out, 0.0, _LONG_END),
            *self._throw(1, 2, 1, (1, (1.0, 1.0))),
            *self._throw(2, 1, -1, (1, (0.6, 0.08)), (-1, (2.5, 2.5))),
            *self._throw(3, 1, 1, (1, (2.5, 2.5))),
            self._lay_needle_down,
        ]
