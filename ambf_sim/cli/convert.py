"""The command `ambf convert`."""

from __future__ import annotations

import argparse
import logging
from pathlib import Path
from typing import Any

from ambf_sim.errors import AmbfError

_ADF_SUFFIXES = (".yaml", ".yml", ".ambf", ".adf")
_log = logging.getLogger("ambf_sim")


def _convert(options: argparse.Namespace) -> int:
    from ambf_sim.cli.conversion import converted_files
    from ambf_sim.description.urdf.reader import translate_urdf
    from ambf_sim.outputs import save_files

    source: Path = options.source
    if source.suffix.lower() in _ADF_SUFFIXES:
        raise AmbfError(f"{source} is ADF already. Give the URDF first, and then the file to write.")
    translation = translate_urdf(source, is_fixed={"fixed": True, "free": False}.get(options.base))
    target: Path = options.target or Path()
    if target.suffix.lower() not in _ADF_SUFFIXES:
        if not target.is_dir():
            raise AmbfError(f"{target} must end in .yaml, or be a folder that exists.")
        target /= f"{source.stem}.yaml"
    for warning in (*translation.missing, *translation.warnings):
        _log.warning("%s", warning)
    if translation.missing and not options.skip_missing:
        raise AmbfError("nothing was written, as files are missing. Pass --skip-missing to go on without them.")
    files = converted_files(translation, target)
    save_files(files, overwrite=options.force, how_to_ask="Pass --force to allow that, or name another file.")
    others = len(files) - 1
    print(f"Wrote {target}" + f", and {others} file{'s' * (others > 1)} in {next(iter(files)).parent}" * bool(others))
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("convert", help="write a URDF as an ADF file, with its meshes")
    parser.set_defaults(run=_convert)
    add = parser.add_argument
    add("source", type=Path, metavar="URDF")
    add("target", type=Path, nargs="?", metavar="OUTPUT", help="a .yaml file or a folder (default: the current one)")
    add("-f", "--force", action="store_true", help="overwrite files that exist")
    add("--base", choices=("fixed", "free"), help="default: fixed for a robot, free for a thing without moving joints")
    add("--skip-missing", action="store_true", help="leave out meshes and textures that cannot be found")
