"""A whole recording's first state, as a World. No code from the file is run."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ambf_sim.errors import AmbfError, listing
from ambf_sim.kinds import KINDS
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import BagError, Entry
from ambf_sim.recording.formats.reading import read_bag
from ambf_sim.scene.saving.snapshots import Snapshot
from ambf_sim.scene.world import World
from ambf_sim.state import codec
from ambf_sim.state.records import typed


@contextlib.contextmanager
def blaming(path: Path, what: str) -> Iterator[None]:
    """For work on data from the file, which may be anything."""
    try:
        yield
    except BagError:
        raise
    except AmbfError as error:
        raise BagError(f"{path}: {what} cannot be used: {error}") from None
    except Exception as error:  # a command trusts its arguments, and raises whatever they happen to trip
        raise BagError(f"{path}: {what} is damaged ({error}).") from None


def is_start(entry: Entry) -> bool:
    """A whole recording begins with one."""
    return entry.channel.type == message_types.START


def first_world(path: Path, start: Entry) -> World:
    """It has no plugins, since their commands are in the recording."""
    with blaming(path, "its first state"):
        snapshot = typed(Snapshot, codec.unpack(message_types.decode(start).snapshot.tobytes()))
        if missing := sorted({kind for kind, _ in snapshot.objects if kind not in KINDS}):
            raise BagError(
                f"{path} has matter of an unknown kind: {listing(missing)}. "
                "Install the package that adds it, or pass --plugins FILE.py for a file that registers it."
            )
        return World.from_snapshot(snapshot, starts_plugins=False)


def own_world(path: Path) -> World | None:
    """None for a bag that has no models."""
    with contextlib.closing(read_bag(path)) as entries:
        return first_world(path, first) if is_start(first := next(entries)) else None
