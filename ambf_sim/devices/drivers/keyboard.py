"""The keyboard and mouse of a viewer's window, which the simulator passes on."""

from __future__ import annotations

from ambf_sim.devices.driver import Driver, Reading
from ambf_sim.devices.drivers.steering import SteeredHand
from ambf_sim.devices.messages import Keys

_SMOOTHING = 0.03  # s: the mouse is heard only once in a picture


class Keyboard(Driver):
    names = ("Keyboard",)

    def open(self) -> None:
        self._hand, self._keys = SteeredHand(), Keys()
        self._followed: list[float] | None = None

    def read(self) -> Reading:
        self._keys = keys = self.simulator_state.keys or self._keys
        hand = self._hand
        seconds = hand.steer(keys.rates)
        followed, share = self._followed or keys.travel, seconds / (seconds + _SMOOTHING)
        motion = [share * (whole - done) for whole, done in zip(keys.travel, followed, strict=True)]
        self._followed = [done + step for done, step in zip(followed, motion, strict=True)]
        hand.shift(motion)
        return Reading(hand.position, hand.quaternion, keys.buttons)
