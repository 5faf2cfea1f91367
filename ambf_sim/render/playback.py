"""The frames of a video, from a whole recording."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from ambf_sim.recording.timeline import Timeline
from ambf_sim.scene.render_scene import Sight
from ambf_sim.scene.world import World


def sights_in_recording(world: World, path: Path, interval: float, first: int = 0) -> Iterator[Sight]:
    """One every `interval` seconds, from the one with the number `first`. `world` is from `own_world`."""
    with contextlib.closing(Timeline(world, path)) as timeline:
        for frame in itertools.count(first):
            while not timeline.is_read and timeline.duration <= frame * interval:
                timeline.read_on(0.0)
            if not len(timeline) or (frame - 1) * interval > timeline.duration - 1e-9:
                return
            yield timeline.sight_at(frame * interval)
