"""Switching the nozzles on what a device drives."""

from __future__ import annotations

from collections.abc import Collection

from ambf_sim.scene.actuators.nozzles import Nozzle, Suction
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import Roster


class Triggers:
    """Only a press or a release switches, so scripts can command the same nozzles meanwhile."""

    def __init__(self, roster: Roster, bodies: Collection[RigidBody], masks: tuple[int, int]) -> None:
        self._roster, self._parts, self._masks = roster, {each.part for each in bodies}, masks
        self._held = (False, False)

    def follow(self, buttons: int | None, *, is_gripping: bool = False) -> None:
        """Without a button of its own, suction goes with the gripper. `buttons` of None lets go of both."""
        suction, emitter = (bool((buttons or 0) & mask) for mask in self._masks)
        held = suction or (is_gripping and buttons is not None and not self._masks[0]), emitter
        if held == self._held:
            return
        for nozzle in self._roster.of_type(Nozzle):
            which = int(not isinstance(nozzle, Suction))
            if nozzle.carrier_part in self._parts and held[which] != self._held[which]:
                (nozzle.actuate if held[which] else nozzle.release)()
        self._held = held
