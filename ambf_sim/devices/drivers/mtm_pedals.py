"""The topics of a dVRK's pedals, each with the number of its button."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

_FOOT_PEDALS = {"clutch": 1, "coag": 2, "operatorpresent": 3, "camera": 4, "cam_plus": 5, "cam_minus": 6}
_CONSOLE_BUTTONS = {"clutch": 1, "operator_present": 3, "camera": 4}


def _under(prefixes: Iterable[str], buttons: Mapping[str, int]) -> dict[str, int]:
    return {f"{prefix}/{name}": number for prefix in prefixes for name, number in buttons.items()}


def _number_of(name: str) -> str:
    return name[len(name.rstrip("0123456789")) :]


def usual_topics(home: str) -> dict[str, int]:
    """Up to dVRK 2.3, their names are fixed."""
    return _under([f"{home}/footpedals"], _FOOT_PEDALS) | _under([f"{home}/console"], _CONSOLE_BUTTONS)


def has_own_console(arm: str, topics: Mapping[str, str]) -> bool:
    """Whether it is such as MTMR2, beside a console2. The usual pedals are then another console's."""
    consoles = {topic.rpartition("/")[0] for topic in console_topics(arm, topics)}
    return bool(_number_of(arm)) and {_number_of(each) for each in consoles} == {_number_of(arm)}


def console_topics(arm: str, topics: Mapping[str, str]) -> dict[str, int]:
    """From 2.4 on, a console may have any name. Where there are several, MTMR2 goes with console2."""
    clutches = [topic for topic, kind in topics.items() if kind == "sensor_msgs/Joy" and topic.endswith("/clutch")]
    consoles = [each.removesuffix("/clutch") for each in clutches if not each.endswith("/footpedals/clutch")]
    beside, at_top = (
        [each for each in consoles if each.rpartition("/")[0] == namespace]
        for namespace in (arm.rpartition("/")[0], "")
    )
    near = beside or at_top
    return _under([each for each in near if _number_of(each) == _number_of(arm)] or near, _CONSOLE_BUTTONS)
