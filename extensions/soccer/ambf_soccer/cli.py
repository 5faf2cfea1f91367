"""The command `ambf-soccer`."""

from __future__ import annotations

import argparse
import json
import math
import shlex
import signal
import sys
from pathlib import Path
from typing import Any

from ambf_client import Client, ClientError
from ambf_soccer import files
from ambf_soccer.errors import SoccerError
from ambf_soccer.match import Match
from ambf_soccer.robot import Robot
from ambf_soccer.scenario import write_scenario
from ambf_soccer.strategies import SAMPLES, find_strategy

_STRATEGY = f"{', '.join(SAMPLES)}, or MODULE:FUNCTION"


def _played(flags: argparse.Namespace) -> dict[str, Any]:
    is_paced = flags.watch or flags.real_time
    with Match(flags.players, flags.seed, flags.seconds, red=flags.red, blue=flags.blue, is_paced=is_paced) as match:
        print(f"To watch: AMBF_ENDPOINT={shlex.quote(match.endpoint)} ambf view", file=sys.stderr)
        if flags.watch:
            match.watch()
        if flags.record:
            match.record(flags.record, force=flags.force)
        result = match.finish()
    print("red {red}, blue {blue}".format(**result["score"]), flush=True)
    if result["failed"]:
        print(f"These clients failed: {', '.join(result['failed'])}.", file=sys.stderr)
    return result


def _match(flags: argparse.Namespace) -> None:
    if not flags.result:
        _played(flags)
        return
    if flags.record and flags.result.resolve() == flags.record.resolve():
        raise SoccerError(f"--record and --result both name {flags.result}.")
    with files.writing(flags.result, files.RESULT, force=flags.force) as write:
        write(f"{json.dumps(_played(flags), indent=2)}\n".encode())


def _play(flags: argparse.Namespace) -> None:
    strategy = find_strategy(flags.strategy)
    client = Client(flags.robot, transport="socket")
    client.connect(default_publish_rate=10)  # commands leave with each turn, so faster repeats only take up the cores
    with client:
        strategy(Robot(client, flags.robot, flags.seconds))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ambf-soccer", description="Robot soccer between client programs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    match = commands.add_parser("match", help="start a simulator and a client for each robot")
    scenario = commands.add_parser("scenario", help="write the scenario as an ADF file")
    play = commands.add_parser("play", help="control one robot of a running simulator")
    for each in (match, scenario):
        each.add_argument("--players", type=int, default=3, metavar="N", help="in each team, 1 to 11 (default: 3)")
        each.add_argument("--force", action="store_true", help="replace a file of another kind, or an older bag")

    match.add_argument("--seed", type=int, default=0, metavar="N", help="of noise and kick-offs (default: 0)")
    match.add_argument("--seconds", type=float, default=60.0, metavar="S", help="of simulated time (default: 60)")
    for team in ("--red", "--blue"):
        match.add_argument(team, default="team", metavar="STRATEGY", help=f"{_STRATEGY} (default: team)")
    match.add_argument("--real-time", action="store_true", help="instead of as fast as the clients can")
    match.add_argument("--watch", action="store_true", help="in real time, and open a viewer")
    match.add_argument("--record", type=Path, metavar="BAG", help="a new .bag or .mcap file")
    match.add_argument("--result", type=Path, metavar="FILE", help="write the result as JSON")
    match.set_defaults(run=_match)

    scenario.add_argument("file", type=Path, metavar="FILE")
    scenario.set_defaults(run=lambda flags: write_scenario(flags.file, flags.players, force=flags.force))

    play.add_argument("strategy", metavar="STRATEGY", help=_STRATEGY)
    play.add_argument("robot", metavar="ROBOT", help="such as red1 or blue3")
    play.add_argument("--seconds", type=float, default=math.inf, metavar="S", help="leave at this simulated time")
    play.set_defaults(run=_play)
    return parser


def main(arguments: list[str] | None = None) -> int:
    flags = _parser().parse_args(arguments)
    sys.path.append("")  # a strategy may be a file in the current folder
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that a match ends its processes
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    try:
        flags.run(flags)
    except (SoccerError, ClientError, OSError) as error:
        print(f"ambf-soccer: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
