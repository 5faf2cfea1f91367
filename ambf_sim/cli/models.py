"""The command `ambf models`."""

from __future__ import annotations

import argparse
from typing import Any

from ambf_sim import library


def _list(options: argparse.Namespace) -> int:
    every = library.models() | library.added_models()
    width = max(map(len, every))
    for index, (name, path) in enumerate(every.items()):
        number = index if name in library.models() else ""
        print(f"{number:>3}  {name:<{width}}  {path if options.paths else library.summary_of(path)}")
    print("\nLoad them by name or index: ambf_simulator -a psm,tissue_pad, or -l 8,21")
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("models", help="list the bundled robots, grippers, puzzles, soft bodies and scenes")
    parser.set_defaults(run=_list)
    parser.add_argument("--paths", action="store_true", help="show where their files are")
