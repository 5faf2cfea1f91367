"""The command line of `ambf_simulator`: AMBF's flags, read as Boost.Program_options reads them, and ours."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ambf_client.ros_environment import without_ros_arguments
from ambf_sim import __version__

_BOOLEANS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def _boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise argparse.ArgumentTypeError(f"expected 1 or 0 (or true, false, yes, no, on, off), not {text!r}")
    return _BOOLEANS[text.lower()]


def number_between(least: float, most: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not least <= number <= most:
            raise argparse.ArgumentTypeError(f"expected a number from {least:g} to {most:g}, not {text!r}")
        return number

    return convert


def _indices(text: str) -> list[int]:
    try:
        return [int(part) for part in text.replace(" ", "").split(",") if part]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected indices such as 0,2,3, not {text!r}. For a file, use -a") from None


def words(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _paths(text: str) -> list[Path]:
    return [Path(part) for part in text.split(",") if part]


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a port such as 3100, or HOST:PORT, not {text!r}")
    return host.strip("[]") or "127.0.0.1", int(port)


def _assignment(text: str) -> list[str]:
    if "=" not in text:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, such as seed=3, not {text!r}")
    return text.split("=", 1)


def add_plugin_flags(add: Callable[..., object]) -> None:
    add("--plugins", type=words, action="extend", default=[], metavar="A,B", help="Python files or installed plugins")
    add("--allow-plugins", action="store_true", help="run the Python files that models name as their plugins")


def _add_client_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("console, agents and remote clients").add_argument
    add(
        "--set", type=_assignment, action="append", default=[], metavar="NAME=VALUE", help="set a variable at the start"
    )
    add("--script", type=Path, action="append", default=[], metavar="FILE", help="console commands to run after that")
    add("--agents", type=int, choices=range(65), default=0, metavar="N", help="lock-step between N agents, up to 64")
    add("--listen", type=_address, metavar="[HOST:]PORT", help="also serve TCP, by default on loopback only")
    add("--grant", choices=("watch", "agent", "control"), default="watch", help="to TCP clients (default: watch)")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to load").add_argument
    add(
        "--launch_file",
        type=Path,
        metavar="FILE",
        help="world, colours and a menu of models (default: the bundled one)",
    )
    add(
        "-l",
        "--load_multibodies",
        type=_indices,
        metavar="I,J",
        help="entries of that menu (default, unless -a is given: the surgery scene, or 1 of another launch file)",
    )
    add(
        "-a",
        "--load_multibody_files",
        type=_paths,
        action="extend",
        default=[],
        metavar="A,B",
        help="model files, or names from `ambf models`",
    )
    add("--ns", default="", metavar="PREFIX", help="put before every namespace")
    add("--hulls", action="store_true", help="take convex hulls of moving meshes: a quick look, with holes closed")
    add_plugin_flags(add)


def _add_device_flags(parser: argparse.ArgumentParser) -> None:
    add, rate = parser.add_argument_group("input devices").add_argument, number_between(1, 10_000)
    add("-i", "--load_devices", type=words, default=[], metavar="I,J", help="numbers or names from `ambf devices`")
    add("-n", "--ndevs", type=int, default=0, metavar="N", help="the first N of them, unless -i is given")
    add("-e", "--enableforces", type=_boolean, default=False, metavar="0|1", help="allow force feedback (default: 0)")
    add("-d", "--htx_frequency", type=rate, default=1000.0, metavar="HZ", help="of each device's loop (default: 1000)")
    add("-f", "--fixed_htx_timestep", type=_boolean, default=False, metavar="0|1", help="count each tick as 1 / HZ")
    add("--input_devices_file", type=Path, metavar="FILE", help="default: the launch file's, or the bundled one")
    add("--record-devices", type=Path, metavar="FOLDER", help="write each hand's motion there, to replay")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ambf_simulator", description="Run ADF models in real time for Python and ROS clients."
    )
    rate = number_between(1, 1e6)
    parser.add_argument(
        "-g", "--show_gui", type=_boolean, default=True, metavar="0|1", help="open a window (default: 1)"
    )
    add_model_flags(parser)
    add = parser.add_argument_group("time").add_argument
    add("--start-from", type=Path, metavar="BAG", help="go on from a recording, with its models")
    add("--start-at", type=number_between(0, 1e9), metavar="SECONDS", help="into that recording (default: 0)")
    add("-p", "--phx_frequency", type=rate, default=1000.0, metavar="HZ", help="updates per second (default: 1000)")
    add(
        "-s",
        "--sim_speed_factor",
        type=number_between(1e-4, 1e4),
        default=1.0,
        metavar="X",
        help="simulated seconds per second",
    )
    add("-t", "--fixed_phx_timestep", type=_boolean, metavar="0|1", help="accepted; the step is always fixed")
    add(
        "--timestep",
        type=number_between(1e-6, 0.1),
        default=0.001,
        metavar="SECONDS",
        help="the physics step (default: 0.001)",
    )
    add("--free-run", action="store_true", help="run as fast as the machine can")
    add("--paused", action="store_true", help="start paused")
    add("--lock-step", action="store_true", help="advance only when a client calls step(n)")
    add(
        "--duration",
        type=number_between(0, 1e12),
        default=math.inf,
        metavar="SECONDS",
        help="exit after this much simulated time",
    )
    add = parser.add_argument_group("ROS").add_argument
    add("--ros", choices=("auto", "1", "2", "off"), default="auto", help="auto: whichever ROS is installed")
    add("--ros-clock", action="store_true", help="publish /clock, and stamp messages with simulated time")
    add("--ros-tf", action="store_true", help="publish every object's pose on /tf")
    add("--ros-joint-states", action="store_true", help="publish a sensor_msgs/JointState for each robot")
    add("--override_max_comm_freq", type=rate, metavar="HZ", help="State rate of commanded objects (default: 1000)")
    add("--override_min_comm_freq", type=rate, metavar="HZ", help="State rate of idle objects (default: 50)")
    _add_device_flags(parser)
    _add_client_flags(parser)
    parser.add_argument("--owned", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=__version__)
    return parser


def known_flags() -> list[str]:
    flags = _parser()._option_string_actions  # noqa: SLF001 - argparse has no public list of them
    return [flag for flag in flags if flag.startswith("--")]


def parse(arguments: Sequence[str] | None) -> tuple[argparse.Namespace, list[str]]:
    """The flags, and whatever was not recognised. AMBF leaves that to plugins, so it is no error."""
    return _parser().parse_known_args(without_ros_arguments(sys.argv[1:] if arguments is None else arguments))
