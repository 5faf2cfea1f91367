"""A vehicle's handle."""

from __future__ import annotations

from typing import Sequence

from .ambf_base_object import BaseObject
from .handle import finite

__all__ = ["Vehicle"]


class Vehicle(BaseObject):
    _kind = "Vehicle"
    object_type = "VEHICLE"
    body_type = "DYNAMIC"
    _steered: Sequence[int] = ()
    _powered: Sequence[int] = ()

    def get_wheel_count(self) -> int:
        return int(self._field("wheel_count"))

    def check_wheel_count(self, idx: int) -> bool:
        if 0 <= idx < self.get_wheel_count():
            return True
        print(f"ERROR! {self._name} has {self.get_wheel_count()} wheels, so there is no wheel {idx}.")
        return False

    def initialize_wheel_cmds(self) -> None:
        self._edit(
            **{field: [0.0] * self.get_wheel_count() for field in ("wheel_steering", "wheel_power", "wheel_brake")}
        )

    def _prepare(self, indices: Sequence[int]) -> bool:
        if not all(map(self.check_wheel_count, indices)):
            return False
        if len(self._cmd.wheel_power) != self.get_wheel_count():
            self.initialize_wheel_cmds()
        return True

    def set_steered_wheel_indices(self, indices: Sequence[int]) -> bool | None:
        """False if there is no such wheel; otherwise None, as in AMBF."""
        if not self._prepare(indices):
            return False
        self._steered = list(indices)
        return None

    def set_powered_wheel_indices(self, indices: Sequence[int]) -> bool | None:
        if not self._prepare(indices):
            return False
        self._powered = list(indices)
        return None

    def _command_wheels(self, field: str, indices: Sequence[int], value: float) -> None:
        (number,) = finite([value], 1, "a wheel command")
        if not indices:
            chooser = "set_steered_wheel_indices" if field == "wheel_steering" else "set_powered_wheel_indices"
            print(f"No wheels of {self._name} have been chosen: call {chooser} first.")
        elif self._prepare(indices):
            with self._transport.lock:
                self._edit(
                    **{
                        field: [
                            number if wheel in indices else old for wheel, old in enumerate(getattr(self._cmd, field))
                        ]
                    }
                )

    def set_vehicle_steering(self, val: float) -> None:
        self._command_wheels("wheel_steering", self._steered, val)

    def set_vehicle_steering_ackerman(self, val: float) -> None:
        """The same angle on all steered wheels, as in AMBF."""
        self.set_vehicle_steering(val)

    def set_vehicle_power(self, val: float) -> None:
        self._command_wheels("wheel_power", self._powered, val)

    def set_vehicle_brake(self, val: float) -> None:
        """Brakes the powered wheels."""
        self._command_wheels("wheel_brake", self._powered, val)

    def set_wheel_steering(self, idx: int, val: float) -> None:
        self._command_wheels("wheel_steering", [idx], val)

    def set_wheel_power(self, idx: int, val: float) -> None:
        self._command_wheels("wheel_power", [idx], val)

    def set_wheel_brake(self, idx: int, val: float) -> None:
        self._command_wheels("wheel_brake", [idx], val)
