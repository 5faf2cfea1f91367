"""Turning a user's file into text."""

from __future__ import annotations

import json
import stat
from pathlib import Path

from ambf_sim.description.sources import note_text
from ambf_sim.errors import DescriptionError, Origin, quote, suggestion

__all__ = ["encoding_problem", "read_text", "text_of"]

MAX_FILE_BYTES = 16 * 2**20


def text_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, told apart as JSON and YAML do it. Any other byte becomes U+FFFD."""
    return data.decode(json.detect_encoding(data), errors="replace")


def encoding_problem(text: str) -> str:
    """For a name or a path, in which a letter that was lost would matter. Empty if none was."""
    if "\ufffd" not in text:
        return ""
    return f"{quote(text)} has a letter in an older encoding, such as Windows-1252. Save the file as UTF-8."


def read_text(path: Path) -> str:
    """Raises `DescriptionError`."""
    note_text(path, data := _read_bytes(path))
    return text_of(data)


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            problem = "is a folder or a device, not a file."
        elif status.st_size > MAX_FILE_BYTES:
            problem = f"is {status.st_size / 2**20:.0f} MiB; the limit is {MAX_FILE_BYTES // 2**20} MiB."
        else:
            return path.read_bytes()
    except FileNotFoundError:
        beside = [entry.name for entry in path.parent.glob("*")]
        problem = f"no such file.{suggestion(path.name, beside)}"
    except (OSError, ValueError) as error:
        problem = f"cannot be read: {getattr(error, 'strerror', error)}."
    raise DescriptionError(Origin(path).describe(problem))
