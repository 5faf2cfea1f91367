"""The keys of a multirotor, and the rules between them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ambf_sim.extend import Parameter, SettingError

MOST_ROTORS = 64
LAGS = ("response time constant", "acceleration limit")
_VECTOR = (float, float, float)
_UNIT_TOLERANCE = 1e-5

_adjustable = partial(Parameter, is_adjustable=True)

_ROTOR = {
    "position": Parameter(_VECTOR, "In the actuator's frame.", unit="m"),
    "axis": Parameter((0.0, 0.0, 1.0), "Of its thrust. For a tilting rotor, at a tilt of 0."),
    "spin": Parameter(int, "1 if its reaction torque is along its thrust, or else -1."),
    "tilt direction": Parameter(_VECTOR, "Its axis at a tilt of 90 degrees.", is_optional=True),
    "tilt joint": Parameter(str, "The joint that shows the tilt.", refers_to="joints", is_optional=True),
}
PARAMETERS = {
    "actuation": Parameter(str, choices=("under", "full", "tilting", "ideal")),
    "rotors": Parameter([], items=_ROTOR),
    "enable saturation": _adjustable(False),
    "enable ground effect": _adjustable(False),
    "enable wall effect": _adjustable(False),
    "enable drag": _adjustable(False),
    "enable wind": _adjustable(False),
    "thrust limits": _adjustable((0.0, 23.0), "Of each rotor.", least=0, unit="N"),
    "reaction torque ratio": _adjustable(0.02, least=0, unit="m"),
    "propeller radius": _adjustable(0.152, above=0, unit="m"),
    "response time constant": _adjustable(float, "Of a rotor's speed.", above=0, unit="s", is_optional=True),
    "acceleration limit": _adjustable(float, "Of a rotor, in full speeds.", above=0, unit="1/s", is_optional=True),
    "max raycast distance": _adjustable(5.0, above=0, most=1e4, unit="m"),
    "ground effect b": _adjustable(1.0, above=0),
    "ground effect k": _adjustable(0.171, least=0),
    "wall effect a1": _adjustable(0.05),
    "wall effect b1": _adjustable(0.34, above=0, below=1),
    "wall effect a2": _adjustable(0.02),
    "wall effect b2": _adjustable(0.25, above=0, below=1),
    "drag coefficients": _adjustable((0.1, 0.1, 0.1), "Along its own axes.", least=0, unit="N s/m"),
    "wind force": _adjustable((0.0, 0.0, 0.0), "In world axes.", unit="N"),
    "hover": Parameter(True, "Whether it holds its pose from the start. If not, its rotors wait for a command."),
    "horizontal gains": _adjustable(
        _VECTOR, "P, D and I. By default, those for its actuation.", least=0, is_optional=True
    ),
    "vertical gains": _adjustable(_VECTOR, "The same.", least=0, is_optional=True),
    "attitude gains": _adjustable(_VECTOR, "The same.", least=0, is_optional=True),
    "max speed": _adjustable(1.5, "On the way to a pose.", above=0, unit="m/s"),
    "max acceleration": _adjustable(float, "On the way to a pose.", above=0, unit="m/s^2", is_optional=True),
}
ALL_EFFECTS: Mapping[str, Any] = {  # a plain dict, since Gymnasium copies and pickles options
    **{key.replace(" ", "_"): True for key in PARAMETERS if key.startswith("enable")},
    "response_time_constant": 0.05,
    "acceleration_limit": 2.0,
    "wind_force": (2.0, 0.0, 0.0),
}


def _check_rotor(index: int, rotor: Mapping[str, Any], *, is_tilting: bool) -> None:
    if rotor["spin"] not in (-1, 1):
        raise SettingError(f"must be 1 or -1, not {rotor['spin']}.", "rotors", index, "spin")
    if is_tilting and rotor["tilt direction"] is None:
        raise SettingError("needs a 'tilt direction', as the actuation is tilting.", "rotors", index)
    for key in (key for key in ("tilt direction", "tilt joint") if rotor[key] is not None and not is_tilting):
        raise SettingError("needs 'actuation: tilting'.", "rotors", index, key)
    for key in ("axis", "tilt direction")[: 1 + is_tilting]:
        if abs((size := math.hypot(*rotor[key])) - 1) > _UNIT_TOLERANCE:
            raise SettingError(f"must have a length of 1, not {size:.6g}.", "rotors", index, key)
    if is_tilting and abs(np.dot(rotor["axis"], rotor["tilt direction"])) > _UNIT_TOLERANCE:
        raise SettingError("must be at right angles to the 'axis'.", "rotors", index, "tilt direction")


def check(settings: Mapping[str, Any]) -> None:
    rotors, (least, most) = settings["rotors"], settings["thrust limits"]
    if settings["actuation"] == "ideal" and rotors:
        raise SettingError("must be left out, as the actuation is ideal.", "rotors")
    if settings["actuation"] != "ideal" and not 0 < len(rotors) <= MOST_ROTORS:
        raise SettingError(f"must list from 1 to {MOST_ROTORS} rotors, not {len(rotors)}.", "rotors")
    joints = [rotor["tilt joint"] for rotor in rotors]
    for index, rotor in enumerate(rotors):
        _check_rotor(index, rotor, is_tilting=settings["actuation"] == "tilting")
        if joints[index] and joints[index] in joints[:index]:
            raise SettingError("is another rotor's too. Each needs its own.", "rotors", index, "tilt joint")
    if most <= least:
        raise SettingError(f"must have the lower first, not {least:g} and {most:g}.", "thrust limits")
    for key in (key for key in LAGS if settings[key] is not None and not settings["enable saturation"]):
        raise SettingError("needs 'enable saturation: true'.", key)
    if settings["enable ground effect"] and settings["ground effect k"] >= settings["ground effect b"]:
        raise SettingError(
            "must be below 'ground effect b', or thrust near the ground has no bound.", "ground effect k"
        )
