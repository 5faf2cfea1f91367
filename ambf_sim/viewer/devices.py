"""The simulator's input devices in a viewer: their labels and markers, and the keyboard and mouse as one of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import glfw
import numpy as np

from ambf_sim.poses import Array, Pose, quaternion_of
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.viewer.sources.base import Control

# For x, y and z of the device frame, the keys that move the hand along it and against it.
_MOVES = ((glfw.KEY_D, glfw.KEY_E), (glfw.KEY_RIGHT, glfw.KEY_LEFT), (glfw.KEY_UP, glfw.KEY_DOWN))
_HELD_BUTTONS = {glfw.KEY_J: 1, glfw.KEY_K: 4, glfw.KEY_L: 8, glfw.KEY_Y: 16}
_GRIP_BUTTON = 2
_PER_PIXEL, _PER_NOTCH, _TURNING = 0.0004, 0.01, 15.0  # m, m, and rad for each m
HAND_KEY = glfw.KEY_R
HELP = (
    ("Arrows, E, D", "move the Keyboard device sideways, away and nearer; with Shift, turn it"),
    ("R and mouse", "the same with the pointer and the wheel"),
    ("J, K, L", "hold its buttons 0, 2 and 3: the clutch, the camera, and irrigation or cautery"),
    ("Y", "its button 4: the next tool"),
)
HINTS = ("Arrows, E, D: move", "Shift: turn", "G: grip", "J: clutch", "K: camera", "L: pedal", "Y: next tool")


def _as_motion(shift: Array, *, is_turning: bool, turning: float = 1.0) -> Array:
    """A turn takes the far end of the tool the way that the shift would take the whole."""
    nearer, right, up = shift
    return np.array((0, 0, 0, nearer, up, -right)) * turning if is_turning else np.array((*shift, 0, 0, 0))


class Devices:
    def __init__(self, world: RemoteWorld | None, control: Control) -> None:
        exist = world and any(each.constants.get("n_devices") for each in world.catalogue.values())
        self._connection, self._control = world.connection if world and exist else None, control
        self._summary: dict[str, Any] = {"mode": "", "news": "", "devices": []}
        self._moved = np.zeros(6)
        self._grip = 0

    def update(self) -> None:
        if self._connection:
            self._summary = self._connection.call("devices", {})

    @property
    def has_keyboard(self) -> bool:
        return any(each["driver"] == "keyboard" for each in self._summary["devices"])

    @property
    def markers(self) -> list[tuple[Pose, float]]:
        """Each reference that is to be seen, and its radius."""
        return [(Pose(*each["reference"]), each["marker"]) for each in self._summary["devices"] if each["marker"]]

    @property
    def mode_label(self) -> str:
        mode, news = self._summary["mode"], self._summary["news"]
        return " : ".join(filter(None, (mode and f"MODE: {mode}", news)))

    @property
    def labels(self) -> list[str]:
        return [
            f"{each['name']} [{each['hardware']}] : {each['rate']:.0f} Hz, {each['status']}"
            for each in self._summary["devices"]
        ]

    def tune(self, what: str, amount: float = 0.0) -> None:
        if self._connection:
            self._control.ask("tune_devices", what=what, amount=amount)
        else:
            self._control.say("This key is for input devices. Start the simulator with one, such as: -i keyboard")

    def toggle_grip(self) -> None:
        self._grip ^= _GRIP_BUTTON

    def drag(self, right: float, down: float, notches: float, *, is_turning: bool) -> None:
        shift = np.array((-notches * _PER_NOTCH, right * _PER_PIXEL, -down * _PER_PIXEL))
        self._moved += _as_motion(shift, is_turning=is_turning, turning=_TURNING)

    def steer(self, is_held: Callable[..., bool], view: Array) -> None:
        """Once in each picture. `view` is the window's, which counts where the world has no camera."""
        if not (self._connection and self._control.is_allowed):
            return
        shift = np.array([is_held(forth) - is_held(back) for forth, back in _MOVES], float)
        rates = _as_motion(shift, is_turning=is_held(glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT))
        buttons = self._grip + sum(mask for key, mask in _HELD_BUTTONS.items() if is_held(key))
        arguments = {"rates": rates.tolist(), "moved": self._moved.tolist(), "buttons": buttons}
        self._moved = np.zeros(6)
        self._connection.send({"call": "steer_devices", "arguments": arguments | {"view": quaternion_of(view[:3, :3])}})
