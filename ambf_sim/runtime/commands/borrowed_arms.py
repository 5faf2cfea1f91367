"""Arms that a bag is played into. No watchdog ends CRTK commands, so they end when the player goes."""

from __future__ import annotations

from typing import Any

from ambf_sim.scene import checks
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.world import World


class BorrowedArms:
    def __init__(self, world: World) -> None:
        self._world = world
        self._arms: dict[object, dict[Arm, None]] = {}

    def borrow(self, client: object, arguments: dict[str, Any]) -> None:
        arms = {name: each for name, each in self._world.scene.roster.of_kind("arm").items() if not each.passive}
        self._arms.setdefault(client, {})[checks.look_up(arguments.get("name"), arms, "an arm")] = None

    def forget(self, client: object) -> None:
        for arm in self._arms.pop(client, ()):
            if arm.is_in_world:
                arm.reset_state()
