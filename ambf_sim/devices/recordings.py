"""Recordings of a hand: CSV files whose first line gives the format's version."""

from __future__ import annotations

import csv
import io
import itertools
import math
import re
from array import array
from collections import deque
from pathlib import Path

import numpy as np

from ambf_sim.description.text import text_of
from ambf_sim.devices.driver import DeviceError, Reading
from ambf_sim.errors import Origin, listing, quote
from ambf_sim.poses import Array

VERSION = 1
COLUMNS = ("time", "x", "y", "z", "qx", "qy", "qz", "qw", "buttons", "gripper", "jumped")
_DEFAULTS = {"qx": 0.0, "qy": 0.0, "qz": 0.0, "qw": 1.0, "buttons": 0.0, "gripper": math.nan, "jumped": 0.0}
_TITLE = "# ambf device recording"
_LARGEST = 512 * 2**20  # bytes


class Recorder:
    """`add` is quick, and `flush`, from another thread, does the writing. No file is overwritten."""

    def __init__(self, folder: Path, name: str) -> None:
        stem = re.sub(r"[^\w-]+", "_", name, flags=re.ASCII).strip("_")[:80] or "device"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            paths = (folder / f"{stem}{f'-{number}' * (number > 1)}.csv" for number in itertools.count(1))
            self.path = next(path for path in paths if not (path.exists() or path.is_symlink()))
            self._file = self.path.open("x", encoding="utf-8")
        except OSError as error:
            raise DeviceError(f"cannot record in {folder}: {error.strerror}.") from None
        self._file.write(f"{_TITLE} {VERSION}\n{','.join(COLUMNS)}\n")
        self._rows: deque[tuple[float, Reading, bool]] = deque()
        self._last: tuple[object, ...] = ()
        self._has_gap = False

    def note_gap(self) -> None:
        self._has_gap = True

    def add(self, time: float, reading: Reading) -> None:
        if self._has_gap or reading[:4] != self._last:
            self._rows.append((time, reading, self._has_gap))
            self._last, self._has_gap = reading[:4], False

    def flush(self) -> None:
        """Raises `OSError`."""
        while self._rows:
            time, reading, has_jumped = self._rows.popleft()
            pose = ",".join(f"{number:.9g}" for number in (*reading.position, *reading.quaternion))
            gripper = "" if reading.gripper is None else f"{reading.gripper:.6g}"
            self._file.write(f"{time:.6f},{pose},{reading.buttons},{gripper},{has_jumped:d}\n")
        self._file.flush()


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            raise DeviceError(f"{path} is not a file. Give a recording from --record-devices as the 'address'.")
        if path.stat().st_size > _LARGEST:
            raise DeviceError(f"{path} is past the limit of {_LARGEST >> 20} MiB for a recording.")
        return text_of(path.read_bytes())
    except OSError as error:
        raise DeviceError(f"cannot read {path}: {error.strerror}.") from None


def _number(cell: str, column: str, may_have_comma: bool) -> float:
    if not cell.strip() and column in _DEFAULTS:
        return _DEFAULTS[column]
    try:
        number = float(cell.replace(",", ".") if may_have_comma else cell)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (column == "buttons" and not (number.is_integer() and 0 <= number < 2**32)):
        kind = "whole number" if column == "buttons" else "number"
        raise ValueError(f"{quote(column)} must be a {kind}, not {quote(cell)}.")
    return number


def read_recording(path: Path) -> Array:
    """A row of `COLUMNS` for each sample. A gripper that was not sensed is NaN."""
    text = _read(path)
    if (title := re.match(rf'[\s"]*{_TITLE} (\d{{1,9}})', text, re.IGNORECASE)) and int(title[1]) > VERSION:
        raise DeviceError(f"{path} is in format {title[1]}, and this release reads up to {VERSION}. Update ambf-sim.")
    first = re.search(r'(?m)(?:^|\r)[ "]*[^\s#",;][^\r\n]*', text)
    delimiter = max(",;\t", key=first[0].count) if first else ","
    reader, values, last = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), array("d"), -math.inf
    filled = (row for row in reader if any(map(str.strip, row)))
    rows = itertools.dropwhile(lambda row: row[0].lstrip().startswith("#"), filled)
    try:
        header = [cell.strip().lower() for cell in next(rows, [])]
        if missing := [name for name in COLUMNS if name not in header and name not in _DEFAULTS]:
            raise ValueError(f"the first row must name the columns, and lacks {listing(missing)}.")
        places = {name: header.index(name) for name in COLUMNS if name in header}
        for row in rows:
            if any(map(str.strip, row[len(header) :])):
                raise ValueError(f"it has {len(row)} cells for {len(header)} columns. Write decimals with a point.")
            if len(row) < len(header) and not text.endswith(("\n", "\r")) and next(reader, None) is None:
                break  # a recording that was killed ends in the middle of a row
            cells = {name: row[place] for name, place in places.items() if place < len(row)}
            numbers = [_number(cells.get(name, ""), name, delimiter != ",") for name in COLUMNS]
            if numbers[0] < last:
                raise ValueError(f"the time goes back, from {last:g} to {numbers[0]:g}.")
            values.extend(numbers)
            last = numbers[0]
    except (ValueError, csv.Error) as error:
        raise DeviceError(Origin(path, reader.line_num).describe(str(error))) from None
    if not values:
        raise DeviceError(f"{path} has no samples.")
    return np.array(values).reshape(-1, len(COLUMNS))
