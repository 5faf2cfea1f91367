"""Scenario 1. It is frozen, so that results stay comparable: a change belongs in a new version beside it.

The ADF is written as text, with every setting spelt out, so that neither a YAML library nor a new default alters it.
"""

from __future__ import annotations

import math
import os
from pathlib import Path

from ambf_soccer import files
from ambf_soccer.errors import SoccerError

VERSION = 1
TIMESTEP, CYCLE = 0.005, 0.02  # s
TEAMS = ("red", "blue")
WHEEL_RADIUS, TRACK = 0.05, 0.18  # m
# Red's places. Blue's are these, turned about the centre.
PLACES = (
    *((-0.9, 0.0), (-2.5, 0.0), (-1.5, 0.8), (-1.5, -0.8), (-0.7, 1.3), (-0.7, -1.3)),
    *((-2.2, 1.1), (-2.2, -1.1), (-1.7, 0.0), (-1.4, 1.6), (-1.4, -1.6)),
)

_COLORS = {"red": (0.85, 0.15, 0.12), "blue": (0.15, 0.35, 0.9), "white": (0.93, 0.93, 0.93)}
_COLORS |= {"green": (0.16, 0.5, 0.22), "orange": (1, 0.55, 0.05), "dark": (0.1, 0.1, 0.1)}
_Blocks = dict[str, list[str]]


def _xyz(x: float, y: float, z: float) -> str:
    return f"{{x: {x + 0.0:g}, y: {y + 0.0:g}, z: {z + 0.0:g}}}"


def _pose(x: float, y: float, z: float, yaw: float = 0.0) -> str:
    return f"{{position: {_xyz(x, y, z)}, orientation: {{r: 0, p: 0, y: {yaw:.9g}}}}}"


def _color(name: str) -> str:
    return "color rgba: {{r: {}, g: {}, b: {}, a: 1}}".format(*_COLORS[name])


def _paint(color: str, place: str, size: str) -> list[str]:
    return ["mass: 0", f"location: {place}", "shape: box", f"geometry: {size}", _color(color)]


def _wall(color: str, x: float, y: float, length: float, yaw: float) -> list[str]:
    size = _xyz(length, 0.1, 0.2)
    solid = ["collision shape: box", f"collision geometry: {size}", "friction: {static: 0, rolling: 0}"]
    return [*_paint(color, _pose(x, y, 0.1, yaw), size), *solid, "restitution: 1", "passive: true"]


def _field() -> _Blocks:
    """Each wall is a body of its own, so that the engine skips those that nothing is near."""
    blocks = {
        "pitch": [*_paint("green", _pose(0, 0, 0), _xyz(7.2, 4.6, 0.004)), "passive: true"],
        "halfway": [*_paint("white", _pose(0, 0, 0), _xyz(0.04, 4, 0.008)), "passive: true"],
    }
    for team, end in zip(TEAMS, (-1, 1), strict=True):
        blocks[f"{team}_goal"] = _paint(team, _pose(3 * end, 0, 0), _xyz(0.04, 1.6, 0.008))
        blocks[f"{team}_net"] = _wall(team, 3.45 * end, 0, 1.8, math.pi / 2)
        for side, sign in (("north", 1), ("south", -1)):
            blocks[f"{side}_wall"] = _wall("white", 0, 2.05 * sign, 5.1, 0)
            blocks[f"{team}_{side}_post"] = _wall(team, 3.2 * end, 0.85 * sign, 0.4, 0)
            blocks[f"{team}_{side}_end"] = _wall("white", 3.05 * end, 1.23 * sign, 0.66, math.pi / 2)
            blocks[f"{team}_{side}_corner"] = _wall("white", 2.79 * end, 1.79 * sign, 0.78, -end * sign * math.pi / 4)
    blocks["ball"] = [
        *("mass: 0.2", f"location: {_pose(0, 0, 0.06)}", "inertia: {ix: 0.00016, iy: 0.00016, iz: 0.00016}"),
        *("shape: sphere", "geometry: {radius: 0.06}", "collision shape: sphere", "collision geometry: {radius: 0.06}"),
        *("friction: {static: 0.6, rolling: 0}", "damping: {linear: 0.3, angular: 0.3}", "restitution: 0.9"),
        _color("orange"),
    ]
    return {f"BODY soccer {name}": lines for name, lines in blocks.items()}


def _base(team: str, place: str) -> list[str]:
    """It slides on a skid behind the axle. The one in front touches only when it brakes."""
    hull = f"  - {{shape: cylinder, geometry: {{radius: 0.12, height: 0.1, axis: z}}, offset: {_pose(0, 0, 0.03)}}}"
    skid = "  - {{shape: sphere, geometry: {{radius: 0.02}}, offset: {}}}".format
    return [
        *("mass: 2", f"location: {place}", "inertia: {ix: 0.01, iy: 0.01, iz: 0.014}"),
        *(f"inertial offset: {_pose(-0.015, 0, -0.02)}", "damping: {linear: 0, angular: 0}"),
        *("friction: {static: 0, rolling: 0}", "restitution: 0.2", _color(team), "compound shape:", hull),
        f"  - {{shape: box, geometry: {_xyz(0.12, 0.05, 0.04)}, offset: {_pose(0.06, 0, 0.1)}}}",
        *("compound collision shape:", hull, skid(_pose(-0.09, 0, -0.03)), skid(_pose(0.09, 0, -0.027))),
    ]


def _wheel(place: str) -> list[str]:
    return [
        *("mass: 0.1", f"location: {place}", "inertia: {ix: 0.0002, iy: 0.0002, iz: 0.0002}"),
        *("shape: cylinder", f"geometry: {{radius: {WHEEL_RADIUS}, height: 0.04, axis: y}}", _color("dark")),
        *("collision shape: sphere", f"collision geometry: {{radius: {WHEEL_RADIUS}}}"),
        *("friction: {static: 1, rolling: 0}", "damping: {linear: 0, angular: 0}", "restitution: 0"),
    ]


def _robot(team: str, number: int) -> _Blocks:
    name, (sign, yaw) = f"{team}{number}", (1, 0.0) if team == "red" else (-1, math.pi)
    x, y = (sign * each for each in PLACES[number - 1])
    parent = f"parent: BODY {name} base"
    blocks = {f"BODY {name} base": _base(team, _pose(x, y, WHEEL_RADIUS, yaw))}
    for side, across in (("left", TRACK / 2), ("right", -TRACK / 2)):
        blocks[f"BODY {name} {side}_wheel"] = _wheel(_pose(x, y + sign * across, WHEEL_RADIUS, yaw))
        blocks[f"JOINT {name} {side}"] = [
            *("type: revolute", parent, f"child: BODY {name} {side}_wheel"),
            *(f"parent pivot: {_xyz(0, across, 0)}", f"child pivot: {_xyz(0, 0, 0)}"),
            *(f"parent axis: {_xyz(0, 1, 0)}", f"child axis: {_xyz(0, 1, 0)}"),
            *("controller: {P: 10, I: 0, D: 0}", "controller output type: VELOCITY"),
            *("max motor impulse: 0.0003", "max velocity: 30", "brake: true"),
        ]
    own, other = TEAMS[::sign]
    blocks[f"SENSOR {name} vision"] = [
        *("type: soccer vision", parent, f"location: {_pose(0, 0, 0.12)}"),
        f"targets: [soccer/ball, soccer/{own}_goal, soccer/{other}_goal]",
        *("view: 6.3", "nearest: 0.1", "noise: true", "range noise: 0.000965"),
        *("azimuth noise: 0.002138028", "elevation noise: 0.002583087", "offset noise: 0.005"),
    ]
    blocks[f"ACTUATOR {name} kicker"] = [
        *("type: soccer kicker", parent, f"location: {_pose(0.15, 0, 0.01)}"),
        *("ball: soccer/ball", "force: 20", "reach: 0.12"),
    ]
    return blocks


def robot_names(players: int) -> list[str]:
    if not (isinstance(players, int) and 1 <= players <= len(PLACES)):
        raise SoccerError(f"a team has from 1 to {len(PLACES)} players, not {players!r}.")
    return [f"{team}{number}" for team in TEAMS for number in range(1, players + 1)]


def team_of(robot: str) -> str:
    return robot.rstrip("0123456789")


def _adf(players: int) -> str:
    blocks = _field()
    for name in robot_names(players):
        blocks |= _robot(team := team_of(name), int(name.removeprefix(team)))
    for team in TEAMS:
        blocks[f"CHANNEL soccer {team}_radio"] = [
            "delay: 0",
            "jitter: 0",
            "loss: 0",
            "size limit: 64",
            "rate limit: 25",
        ]
    blocks["CAMERA soccer stand"] = [
        *(f"location: {_xyz(0, -5.2, 4.9)}", f"look at: {_xyz(0, -0.3, 0)}", f"up: {_xyz(0, 0, 1)}"),
        *("field view angle: 0.7", "clipping plane: {near: 0.1, far: 60}"),
        "window resolution: {width: 960, height: 600}",
    ]
    lines = [
        f"# Scenario {VERSION} of ambf-soccer, {players} a side: --timestep {TIMESTEP} --set agents.cycle={CYCLE}",
        "plugins:",
        "  - {name: soccer referee, ball: soccer/ball, goal line: 3.06, goal width: 1.6, scatter: 0.6,",
        "     head start: 0.45, patience: 3}",
    ]
    for kind in ("BODY", "JOINT", "SENSOR", "ACTUATOR", "CHANNEL", "CAMERA"):
        lines.append("bodies:" if kind == "BODY" else f"{kind.lower()}s:")
        lines += [f"  - {key}" for key in blocks if key.startswith(kind)]
    for key, block in blocks.items():
        _, owner, name = key.split()
        lines += ["", f"{key}:", *(f"  {line}" for line in (f"name: {name}", f"namespace: /ambf/env/{owner}/", *block))]
    return "\n".join(lines) + "\n"


def write_scenario(path: str | os.PathLike[str], players: int = 3, *, force: bool = False) -> Path:
    """Write the ADF of the field and two teams. It stands on the floor of the simulator's default world."""
    with files.writing(path, files.SCENARIO, force=force) as write:
        write(_adf(players).encode())
    return Path(path)
