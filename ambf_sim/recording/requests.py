"""The events of a recording that `ambf play` sends, since none of AMBF's topics holds them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ambf_sim.kinds import KINDS
from ambf_sim.recording.events import Recorded
from ambf_sim.runtime.transport.log_forwarding import LOCAL_VARIABLES
from ambf_sim.state import codec
from ambf_sim.state.journal import NOTE, WORLD

_OF_THE_MODELS = ("plugin", "model")  # sources that the simulator has itself
_OF_PEOPLE = ("device", "viewer", "console")  # whose commands are on no Command topic
_ON_TOPICS = ("set", "jump", "drive", "hold", "actuate", "switch", "input", "release", "release inputs")
_NEED_NO_PLAYING = ("reset", "gravity", "seed", "adjust", "join", "hear", "show points")
_BUILT_IN = {WORLD[0], NOTE[0], *(kind.name for kind in KINDS.values() if kind.key in KINDS.built_in_keys)}
_OF_THE_SIMULATOR = ("agents.", "log.", *LOCAL_VARIABLES)  # a bag chooses neither the pace nor a file to write


class Request(NamedTuple):
    """A call, whose arguments the simulator checks as it does any client's."""

    call: str
    arguments: dict[str, Any]


def _as_lists(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return [_as_lists(each) for each in value] if isinstance(value, tuple | list) else value


def request_for(recorded: Recorded) -> Request | None:
    """Raises one of `codec.DAMAGE`."""
    event = recorded.event
    if event.source in _OF_THE_MODELS:
        return None
    if event.command == "crtk":
        command, values = codec.unpack(event.arguments)[0]
        return Request("command_arm", {"name": recorded.name, "command": str(command), "values": _as_lists(values)})
    if event.target[0] not in _BUILT_IN and event.source != "viewer":
        values, keywords = codec.unpack(event.arguments)
        arguments = {"name": recorded.name, "command": event.command, "arguments": values, "keywords": keywords}
        return Request("command_matter", arguments)
    if (event.target, event.command) == (NOTE, "variable"):
        name, value = codec.unpack(event.arguments)[0]
        if not (name in ("speed", "paused") or name.startswith(_OF_THE_SIMULATOR)):
            return Request("set_variable", {"name": name, "value": _as_lists(value)})
    return None


def is_left_out(recorded: Recorded) -> bool:
    """Of an event without a request: whether no Command topic and no variable has it either."""
    event = recorded.event
    if event.source in _OF_THE_MODELS or event.target == NOTE or event.command in _NEED_NO_PLAYING:
        return False
    return event.source in _OF_PEOPLE or event.command not in _ON_TOPICS
