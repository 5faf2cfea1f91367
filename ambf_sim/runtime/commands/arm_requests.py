"""What clients and the ROS bridge may ask of arms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ambf_sim.errors import CommandError
from ambf_sim.runtime.requests import Request, answered
from ambf_sim.runtime.transport.server import Access
from ambf_sim.scene import checks
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.world import World


def arm_requests(world: World, require_control: Callable[[object, Arm], None]) -> dict[str, Request]:
    def arms() -> dict[str, Arm]:
        return {
            name: each for name, each in world.scene.roster.named.items() if isinstance(each, Arm) and not each.passive
        }

    def named(arguments: dict[str, Any]) -> Arm:
        name = arguments.get("name")
        exact = world.scene.roster.named.get(name) if isinstance(name, str) else None
        return exact if isinstance(exact, Arm) and not exact.passive else checks.look_up(name, arms(), "an arm")

    def read(peer: object, arguments: dict[str, Any]) -> dict[str, Any]:
        arm, wanted = named(arguments), arguments.get("wanted", [])
        if not isinstance(wanted, list):
            raise CommandError("the readings of an arm must be a list of names.")
        return {"name": arm.name, "time": world.time} | {str(what): arm.read_topic(str(what)) for what in wanted}

    def command(peer: object, arguments: dict[str, Any]) -> bool:
        require_control(peer, arm := named(arguments))
        return arm.command_topic(str(arguments.get("command")), arguments.get("values"))

    def listed(peer: object, arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: [arm.joint_names, bool(arm.parts.jaw.joints)] for name, arm in arms().items()}

    return {
        "arms": answered(listed, Access.WATCH),
        "read_arm": answered(read, Access.WATCH),
        "command_arm": answered(command, Access.AGENT, source="crtk"),
    }
