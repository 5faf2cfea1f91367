"""`World.record`. It needs no extra to be imported, so that it can say which is missing."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ambf_sim.recording.formats.base import require_extra
from ambf_sim.runtime.publishing.feed import Wanted
from ambf_sim.scene.world import World


@contextlib.contextmanager
def record_world(
    world: World, path: Path, cameras: Sequence[str], picture_rate: float, *, force: bool, **wanted: Any
) -> Iterator[None]:
    require_extra()
    from ambf_sim.recording.world_recorder import WorldRecorder

    recorder = WorldRecorder(world, path, Wanted.checked(**wanted), cameras, picture_rate, force=force)
    with contextlib.closing(recorder):
        recorder.start()
        yield
