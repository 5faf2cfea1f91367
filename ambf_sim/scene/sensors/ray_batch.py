"""All rays of one moment, cast together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ambf_sim.description.adf.fields import LARGEST_NUMBER
from ambf_sim.errors import CommandError
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.readings import Hits, Motion
from ambf_sim.poses import Array, moved
from ambf_sim.scene.stepping.stage import Stage


@dataclass(eq=False)
class RaySource:
    """`rays` are the starts and then the ends, in the carrier's frame."""

    carrier: BodyPart
    rays: Array


class RayBatch:
    """Within a step, only the rays that act on something are cast. The rest wait until a sensor is read.

    Attributes:
        readable: Every sensor's.
        needs: Those that are wanted in each step, by who wants them.
    """

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.readable: list[RaySource] = []
        self.needs: dict[object, RaySource] = {}

    def hits(self, source: RaySource) -> tuple[Motion, Hits]:
        """The carrier's motion comes along."""
        stage, known = self._stage, self._stage.memo
        if source not in known:
            every = dict.fromkeys((source, *self.needs.values(), *(() if stage.schedule.is_acting else self.readable)))
            wanted = [each for each in every if each not in known]
            motions = [stage.coupler.motion(each.carrier) for each in wanted]
            placed = [moved(motion.frame, each.rays) for each, motion in zip(wanted, motions, strict=True)]
            hits, first = stage.coupler.cast(*np.concatenate(placed, axis=1)), 0
            for each, motion in zip(wanted, motions, strict=True):
                known[each] = motion, hits.part(first, first := first + each.rays.shape[1])
        found: tuple[Motion, Hits] = known[source]
        return found


def distances_along(stage: Stage, starts: Any, ends: Any, ignoring: Iterable[Any]) -> Array:
    try:
        rays, ignored = np.array((starts, ends), float), frozenset(body.part for body in ignoring)
        rays = rays if rays.size else np.zeros((2, 0, 3))
        if not (rays.ndim == 3 and rays.shape[2] == 3 and np.abs(rays).max(initial=0) <= LARGEST_NUMBER):
            raise ValueError(rays.shape)
    except (AttributeError, TypeError, ValueError):
        raise CommandError(
            "rays need as many starts as ends, each a row of x, y, z. To ignore a body, give world[name]."
        ) from None
    fractions = stage.coupler.cast(rays[0], rays[1], ignored).refined(ignored).fractions
    spans = rays[1] - rays[0]
    return np.where(fractions < 1, fractions * np.sqrt((spans * spans).sum(axis=1)), np.inf)
