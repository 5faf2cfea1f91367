"""The files of a load, kept so that it can be repeated on any machine.

Readers tell a gathering what they read and how they resolved each path. A file that lies in an unpacked folder gets
the same answers again, in any process, so they also hold for the textures that a renderer looks up much later.
"""

from ambf_sim.description.sources.gathering import (
    Gathering,
    gathering,
    is_found,
    keep,
    keep_found,
    note_text,
    resolved,
    variable,
)
from ambf_sim.description.sources.unpacking import LIBRARY_ROOT, Sources, library_name, unpacked, unpacked_at

__all__ = [
    "LIBRARY_ROOT",
    "Gathering",
    "Sources",
    "gathering",
    "is_found",
    "keep",
    "keep_found",
    "library_name",
    "note_text",
    "resolved",
    "unpacked",
    "unpacked_at",
    "variable",
]
