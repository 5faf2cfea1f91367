"""What the window and the browser viewer may ask of whatever they show."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

from ambf_sim.poses import Array
from ambf_sim.scene.render_scene import RenderNode, Sight
from ambf_sim.viewer.sources.readouts import Rows

_MESSAGE_TIME = 6.0  # s


class Control:
    """One that may change nothing, and gives `refusal` as the reason.

    Attributes:
        targets: The positions that sliders hold, by the body's name and the joint's index.
        is_pulling: Whether a drag is in progress.
    """

    is_allowed = False

    def __init__(self, refusal: str) -> None:
        self._refusal, self._message = refusal, ("", 0.0)
        self.targets: dict[tuple[str, int], float] = {}
        self.is_pulling = False

    @property
    def message(self) -> str:
        return self._message[0] if time.monotonic() < self._message[1] else ""

    def say(self, text: str, seconds: float = _MESSAGE_TIME) -> None:
        self._message = text, time.monotonic() + seconds

    def ask(self, request: str, **arguments: object) -> bool:
        """Says whether it was done; if not, `message` says why."""
        self.say(self._refusal)
        return False

    def start_pull(self, body: int, point: list[float], target: list[float]) -> None:
        self.say(self._refusal)

    def hold_joint(self, body: str, index: int, position: float) -> None:
        self.say(self._refusal)

    def load(self, paths: Sequence[str]) -> None:
        self.say(self._refusal)

    def move_pull(self, target: list[float]) -> None:
        """Nothing without a drag."""

    def end_pull(self) -> None:
        """Nothing without a drag."""

    def release_joints(self) -> None:
        """Those that sliders hold."""

    def let_go(self) -> None:
        """Of all that this viewer holds: a drag, joints and a pause."""


class Source(ABC):
    """It is brought up to date by `update`, and does not change in between.

    Attributes:
        time: In s.
        is_still: Whether its time stands.
        score: The report of the scene's exercise, if it has one.
        plugin_keys, captions, warnings: What plugins' keys do, by name; and what plugins and actuators have to say.
    """

    sight: Sight

    def __init__(self, control: Control) -> None:
        self.control, self.time, self.is_still, self.score = control, 0.0, False, ""
        self.plugin_keys: dict[str, str] = {}
        self.captions: list[str] = []
        self.warnings: list[str] = []

    @abstractmethod
    def update(self) -> Source:
        """Returns itself, or what takes its place."""

    @abstractmethod
    def toggle_pause(self) -> None: ...

    @abstractmethod
    def step(self, count: int) -> None:
        """While it is still."""

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def local_pose(self, index: int) -> Array:
        """A node's position and quaternion, in its parent's frame."""

    @abstractmethod
    def joint_positions(self, node: RenderNode) -> Sequence[float]:
        """One for each of its joints, or none if they are not known."""

    def readings(self, index: int) -> Rows:
        """Of a node, beyond its pose."""
        return {}

    def twist(self, index: int) -> Sequence[float]:
        """Of a rigid body, if that is known."""
        return ()

    @abstractmethod
    def close(self) -> None: ...
