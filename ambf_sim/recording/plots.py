"""Series as a picture, and as CSV."""

from __future__ import annotations

import csv
import io
import itertools
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure

from ambf_sim.outputs import FileKind
from ambf_sim.recording.series import Selection

TABLE = FileKind.starting_with("a table from ambf plot", rb"time,[^\n,]+:\w")
_UNITS = {
    "pose.position": "m",
    "twist.linear": "m/s",
    "twist.angular": "rad/s",
    "wrench.force": "N",
    "wrench.torque": "N·m",
    "joint_positions": "rad or m",
    "joint_velocities": "rad/s or m/s",
    "joint_efforts": "N·m or N",
    "sim_time": "s",
    "wall_time": "s",
}
_LEGEND_ROWS = 10
_LARGEST_DRAWN = 1e150  # past this, the axes' own arithmetic overflows
_STYLE: Any = {
    "text.parse_math": False,  # a name may hold a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * mpl.rcParamsDefault["axes.prop_cycle"],
}


def legend_label(series: str) -> str:
    """Of a name such as ".position.x", "[elbow]" or "[12][2]"."""
    return series[1:-1].replace("][", ", ") if series[0] + series[-1] == "[]" else series.lstrip(".")


def as_png(selections: Sequence[Selection]) -> bytes:
    """A panel for each selection, over one time axis."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of letters that the font lacks
        figure = Figure(figsize=(10, 0.6 + 2.6 * len(selections)), layout="constrained")
        panels = figure.subplots(len(selections), sharex=True, squeeze=False)[:, 0]
        for panel, selection in zip(panels, selections, strict=True):
            style = "steps-post" if selection.topic.endswith("/Command") else "default"  # a command holds
            for series in selection.series.values():
                values = np.array(series.values, dtype=float)
                values[np.abs(values) > _LARGEST_DRAWN] = np.nan
                marker = "o" if len(values) == 1 else ""
                panel.plot(np.array(series.times) / 1e9, values, linewidth=1.3, drawstyle=style, marker=marker)
            panel.set_title(f"{selection.topic}: {selection.field}", loc="left", fontsize=10)
            panel.set_ylabel(next((unit for start, unit in _UNITS.items() if selection.field.startswith(start)), ""))
            panel.grid(alpha=0.3)
            if list(selection.series) != [""]:
                labels = [legend_label(each) for each in selection.series]
                columns = -(-len(labels) // _LEGEND_ROWS)
                panel.legend(
                    panel.lines,
                    labels,
                    loc="upper left",
                    bbox_to_anchor=(1, 1),
                    frameon=False,
                    ncols=columns,
                    fontsize=9,
                )
        panels[-1].set_xlabel("time since the start of the bag (s)")
        figure.savefig(picture := io.BytesIO(), dpi=120, format="png")
    return picture.getvalue()


def _as_text(name: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def as_csv(selections: Sequence[Selection]) -> bytes:
    """A row for each time at which any series has a value. The others' cells are left empty."""
    columns = {
        f"{selection.topic}:{selection.field}{label}": series
        for selection in selections
        for label, series in selection.series.items()
    }
    rows: dict[tuple[int, int], list[float | str]] = {}
    for column, series in enumerate(columns.values()):
        for time, samples in itertools.groupby(zip(series.times, series.values, strict=True), lambda pair: pair[0]):
            for repeat, (_, value) in enumerate(samples):
                rows.setdefault((time, repeat), [""] * len(columns))[column] = value
    writer = csv.writer(table := io.StringIO(newline=""))
    writer.writerow(["time", *map(_as_text, columns)])
    writer.writerows([time / 1e9, *row] for (time, _), row in sorted(rows.items()))
    return table.getvalue().encode()
