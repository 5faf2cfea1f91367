"""The `ambf` command."""

from __future__ import annotations

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from ambf_client import ClientError
from ambf_client.ros_environment import without_ros_arguments
from ambf_sim import __version__
from ambf_sim.cli import bags, console, convert, demo, devices, flags, loading, models, render, rollout, view
from ambf_sim.cli.message_package import write_package
from ambf_sim.errors import AmbfError
from ambf_sim.helpers import log_to_terminal


def _check(options: argparse.Namespace) -> int:
    from ambf_sim.cli.check import check_files

    loading.import_plugins(options)
    return check_files(options.files, is_strict=options.strict, may_run_files=options.allow_plugins)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ambf", description="Tools that go with ambf_simulator.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    check = commands.add_parser(
        "check", help="validate ADF and URDF files, and print their bodies, loops and joint indices"
    )
    check.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="models, in load order; or launch, world and colour files"
    )
    check.add_argument("--strict", action="store_true", help="fail on warnings too")
    flags.add_plugin_flags(check.add_argument)
    check.set_defaults(run=_check)
    console.add_command(commands)
    convert.add_command(commands)
    demo.add_command(commands)
    devices.add_command(commands)
    models.add_command(commands)
    view.add_command(commands)
    render.add_command(commands)
    bags.add_commands(commands)
    rollout.add_commands(commands)
    messages = commands.add_parser("messages", help="write the ROS package ambf_msgs, to build with catkin or colcon")
    messages.add_argument("folder", type=Path, metavar="FOLDER", help="a workspace's src folder")
    messages.set_defaults(run=lambda options: write_package(options.folder))
    options, rest = parser.parse_known_args(without_ros_arguments(sys.argv[1:] if arguments is None else arguments))
    if rest and (not hasattr(options, "fields") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    getattr(options, "fields", []).extend(rest)  # argparse takes none that follow an option
    log = log_to_terminal()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(options.run(options))
    except (AmbfError, ClientError) as error:
        log.error("%s", error)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        sys.stdout = None
        return 0


if __name__ == "__main__":
    sys.exit(main())
