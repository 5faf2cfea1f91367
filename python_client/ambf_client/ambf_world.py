"""The world's handle."""

from __future__ import annotations

import json
import os
from typing import Any

from .errors import CommandRefused
from .handle import Handle, finite
from .speech import Message
from .transports.pictures import send_points

__all__ = ["World"]


class World(Handle):
    """Steps, pauses, resets and changes the running world."""

    _kind = "World"
    has_claim = False

    def __init__(self, a_name: str, ral: Any = None) -> None:
        super().__init__(a_name, 2.0)

    def step(self, n: int = 1) -> None:
        """Advance `n` updates and wait for them. The world then stands still until the next `step` or `resume`."""
        if isinstance(n, bool) or not hasattr(n, "__index__") or n < 0:
            raise CommandRefused(f"the number of steps must be a whole number, 0 or more, not {n!r}.")
        self._transport.call(self.binding, "step", count=int(n))

    def pause(self) -> None:
        self._transport.call(self.binding, "pause")

    def resume(self) -> None:
        """Run by the clock again, after `pause` or `step`."""
        self._transport.call(self.binding, "resume")

    def reset(self) -> None:
        """Put every object back where it was loaded. Time runs on, and commands stay."""
        self._transport.call(self.binding, "reset")

    def reset_bodies(self) -> None:
        """As `reset`, but cameras and lights stay where they are."""
        self._transport.call(self.binding, "reset_bodies")

    def load_model(self, path: str | os.PathLike[str], **options: Any) -> str:
        """Add a model file or one of the library's, and return the name by which `remove_model` knows it."""
        is_name = isinstance(path, str) and path.replace("-", "_").isidentifier() and not os.path.isfile(path)
        return str(
            self._transport.call(self.binding, "load", path=path if is_name else os.path.abspath(path), options=options)
        )

    def remove_model(self, name: str) -> None:
        self._transport.call(self.binding, "remove", name=name)

    def show_points(
        self, name: str, points: Any, *, parent: str | None = None, size: float | None = None, color: Any = None
    ) -> None:
        """Draw rows of x, y, z in the frame of the object `parent`, in place of the last points of this name."""
        style = {
            "parent": None if parent is None else str(parent),
            "size": None if size is None else finite([size], 1, "a point's size")[0],
            "color": None if color is None else finite(color, 3, "a colour"),
        }
        send_points(lambda part: self._transport.call(self.binding, "show_points", **part), str(name), points, style)

    def console(self, line: str) -> str:
        """Run one of the console's commands, and return what it prints."""
        return str(self._transport.call(self.binding, "console", line=str(line)))

    def get_variable(self, name: str) -> Any:
        return self._transport.call(self.binding, "get_variable", name=str(name))

    def set_variable(self, name: str, value: Any) -> None:
        plain = json.loads(
            json.dumps(value, default=lambda each: each.tolist() if hasattr(each, "tolist") else str(each))
        )
        self._transport.call(self.binding, "set_variable", name=str(name), value=plain)

    def forward_log(self, level: str = "warning") -> None:
        """Have the simulator's records from this level up logged here, under "ambf_client.simulator". "off" ends it."""
        self._transport.call(self.binding, "log", level=str(level))

    def claim(self, *robots: str) -> None:
        """Become the agent of these bodies' mechanisms, with all that is on them, and of nothing else."""
        self._transport.call(self.binding, "claim", names=list(map(str, robots)))
        self.has_claim = True

    def end_turn(self) -> None:
        """Wait for the end of the next cycle. Among agents in lock-step, that starts when all have called this."""
        self._transport.call(self.binding, "end_turn")

    def say(self, text: str, channel: str | None = None) -> None:
        """As the first robot that was claimed. The channel needs no name if there is only one."""
        if not isinstance(text, str):
            raise CommandRefused(f"a message must be text, not {text!r}.")
        self._transport.call(self.binding, "say", text=text, channel=channel and str(channel))

    def hear(self, channel: str | None = None) -> list[Message]:
        """What has reached that robot since the last call."""
        messages, has_more = [], True
        while has_more:
            heard, has_more = self._transport.call(self.binding, "hear", channel=channel and str(channel))
            messages += [Message(*each) for each in heard]
        return messages

    def get_height_at(self, x: float, y: float) -> float | None:
        """The z of the highest height map at this place; None where there is none."""
        x, y = finite([x, y], 2, "a place")
        height: float | None = self._transport.call(self.binding, "height_at", x=x, y=y)
        return height

    def get_soft_body_names(self) -> list[str]:
        return list(self._transport.call(self.binding, "matter_names", kind="soft body"))

    def get_soft_body_nodes(self, name: str) -> Any:
        """Rows of x, y, z in the world, as a numpy array. A part of the name will do."""
        return self._points("soft body", name)

    def get_fluid_names(self) -> list[str]:
        return list(self._transport.call(self.binding, "matter_names", kind="fluid"))

    def get_fluid_particles(self, name: str) -> Any:
        """As `get_soft_body_nodes`."""
        return self._points("fluid", name)

    def get_fluid_counts(self, name: str) -> dict[str, int]:
        """Of its particles: "initial", "emitted", "present", "removed" and "lost"."""
        return dict(self._transport.call(self.binding, "fluid_counts", name=str(name)))

    def _points(self, kind: str, name: str) -> Any:
        _, fields = self._transport.call(self.binding, "read_matter", kind=kind, name=str(name), fields=["positions"])
        return fields["positions"]

    def get_sim_time(self) -> float:
        return float(self._field("sim_time"))

    def get_sim_step(self) -> int:
        return int(self._field("sim_step"))

    def enable_throttling(self, data: bool) -> None:
        """AMBF's lock-step: the next `update` starts or ends it."""
        self._cmd.enable_step_throttling = bool(data)

    def set_num_step_skips(self, n: int) -> None:
        if not 0 < n <= 100:
            raise CommandRefused(f"the number of steps to skip must be from 1 to 100, not {n!r}.")
        self._cmd.n_skip_steps = int(n)

    def update(self) -> None:
        """Let a throttled world take its next steps. Does not wait for them."""
        with self._transport.lock:
            self._cmd.step_clock = not self._cmd.step_clock
            self.acknowledge_wd()
        self._transport.send_now(self.binding)

    def clear_cmd(self) -> None:
        self._cmd.enable_step_throttling = False

    def _on_expiry(self) -> None:
        self.clear_cmd()
