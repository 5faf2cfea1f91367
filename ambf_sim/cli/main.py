"""The `ambf` command."""

from __future__ import annotations

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from ambf_sim import __version__
from ambf_sim.cli.messages import log_to_terminal


def _check(options: argparse.Namespace) -> int:
    from ambf_sim.cli.check import check_files

    return check_files(options.files, is_strict=options.strict)


def _demo(options: argparse.Namespace) -> int:
    from ambf_sim.cli.demo import run_demo

    return run_demo()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ambf", description="Tools that go with ambf_simulator.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    check = commands.add_parser("check", help="validate ADF files, and print their bodies, loops and joint indices")
    check.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="models, in load order; or launch, world and colour files"
    )
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    check.set_defaults(run=_check)
    commands.add_parser("demo", help="start a simulator, and script its arm to move a block").set_defaults(run=_demo)
    options = parser.parse_args(arguments)
    log_to_terminal()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        sys.stdout = None
        return 0


if __name__ == "__main__":
    sys.exit(main())
