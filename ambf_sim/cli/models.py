"""The command `ambf models`."""

from __future__ import annotations

import argparse
from typing import Any

from ambf_sim import library


def _list(options: argparse.Namespace) -> int:
    width = max(map(len, library.models()))
    for index, (name, path) in enumerate(library.models().items()):
        print(f"{index:>3}  {name:<{width}}  {path if options.paths else library.summary_of(path)}")
    print("\nLoad them by name or index: ambf_simulator -a psm,tissue_pad, or -l 8,21")
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("models", help="list the bundled robots, grippers, puzzles, soft bodies and scenes")
    parser.set_defaults(run=_list)
    parser.add_argument("--paths", action="store_true", help="show where their files are")
