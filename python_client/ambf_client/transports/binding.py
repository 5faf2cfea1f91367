"""What a handle and its transport share: the object's name, the stored command, and the last State."""

from __future__ import annotations

import copy
from typing import Any, Protocol

from .. import commands
from ..messages import message_class

_COMMAND_STATE = ("command", "_sent", "touched", "ever_touched", "inputs")


class Owner(Protocol):
    """The handle."""

    pub_flag: bool

    @property
    def time_out(self) -> float: ...

    def ros_cb(self, data: Any) -> None: ...

    def set_active(self) -> None: ...

    def disarm_wd(self) -> None: ...


class Binding:
    """It is changed only under the transport's lock.

    Attributes:
        touched: The joints, and `commands.CARTESIAN`, that have been set since the command was last sent.
        inputs: Those that have not been sent.
        is_timing: Whether a timed command is being put together.
        received_at: On the monotonic clock; 0 before the first State.
    """

    def __init__(self, topic: str, kind: str, owner: Owner) -> None:
        self.topic, self.kind, self.owner = topic, kind, owner
        self.command = message_class(f"ambf_msgs/{kind}Cmd")()
        self.received = message_class(f"ambf_msgs/{kind}State")()
        self.received_at = 0.0
        self.touched: set[int] = set()
        self.ever_touched: set[int] = set()
        self.inputs: dict[str, list[float]] = {}
        self.is_timing = False
        self._sent: Any = commands.NO_COMMAND if kind == "RigidBody" else commands.plain_fields(self.command)

    def begin_timing(self) -> dict[str, Any]:
        """Returns what `end_timing` puts back."""
        self.is_timing = True
        return {name: copy.deepcopy(getattr(self, name)) for name in _COMMAND_STATE}

    def end_timing(self, before: dict[str, Any]) -> None:
        vars(self).update(before, is_timing=False)

    def take_changes(self) -> dict[str, Any]:
        """What the socket has not yet been told."""
        changes = self._take_body_changes() if self.kind == "RigidBody" else self._take_fields()
        self.touched.clear()
        return changes

    def _take_fields(self) -> dict[str, Any]:
        fields = commands.plain_fields(self.command)
        is_new = bool(self.touched) or fields != self._sent
        self._sent, inputs, self.inputs = fields, self.inputs, {}
        return {**(fields if is_new else {}), **({"inputs": inputs} if inputs else {})}

    def _take_body_changes(self) -> dict[str, Any]:
        command = commands.BodyCommand.of(self.command)
        changes = command.changes_since(self._sent, self.touched)
        if self.touched and command.cartesian[0] == commands.FORCE and any(command.cartesian[1]):
            # The simulator times it, so that lock-step repeats exactly.
            changes["wrench_timeout"] = min(self.owner.time_out, 1e9)
        self._sent = command
        return changes
