"""Clients that have claimed robots, and the cycles in which they take turns."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ambf_sim.errors import CommandError, listing
from ambf_sim.parameters import Parameter
from ambf_sim.runtime.transport.server import MAX_CLIENTS, ProtocolError, Reply
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.channel import Channel
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.world import World

_MOST_WAITING = 20_000  # commands and messages in one turn
_MOST_HEARD = 1000  # messages in one reply
_PARAMETERS = {
    "cycle": Parameter(0.02, "Simulated time between two turns.", least=1e-6, most=3600, unit="s"),
    "timeout": Parameter(math.inf, "Wall time after which a cycle starts without a late agent.", least=0, unit="s"),
}
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Agent:
    """`ended` are the replies to calls that have ended the coming turn, and `playing` those of the running cycle."""

    robots: list[RigidBody]
    owned: set[SceneObject] = field(default_factory=set)
    waiting: list[Callable[[], None]] = field(default_factory=list)
    ended: list[Reply] = field(default_factory=list)
    playing: list[Reply] = field(default_factory=list)
    is_late: bool = False

    @property
    def name(self) -> str:
        return self.robots[0].name


def _stop_arms(objects: Iterable[SceneObject]) -> None:
    for arm in sorted((each for each in objects if isinstance(each, Arm)), key=lambda arm: arm.name):
        arm.drop_command()


class Agents:
    """With a `count`, the world runs in cycles, each once all have ended a turn. The first waits for that many."""

    def __init__(self, world: World, count: int) -> None:
        self._world, self.count = world, count
        self.by_client: dict[object, _Agent] = {}
        self._settings = {key: parameter.default for key, parameter in _PARAMETERS.items()}
        self._has_started = False
        self._end: int | None = None  # the step at which the running cycle ends
        self._turn_began = 0.0
        for key, parameter in _PARAMETERS.items():
            world.variables.bind(f"agents.{key}", parameter, self._settings, key)
        world.variables.define("agents.connected", Parameter(0, "Clients with a claim."), lambda: len(self.by_client))

    def _reach(self, robots: Iterable[RigidBody]) -> set[SceneObject]:
        """The robots' mechanisms, and all that is below those in the scene graph."""
        world, parts = self._world, {robot.part for robot in robots}
        parts = {
            part
            for each in world.scene.contents.mechanisms
            if not parts.isdisjoint(each.bodies)
            for part in each.bodies
        }
        bodies = [world.scene.roster.touchable[part] for part in parts]
        owned: set[SceneObject] = {*bodies, *(each for body in bodies for each in world.scene.tree.below(body))}
        entries = {each.scene_entry for each in owned}
        return owned | {each for entry, each in world.scene.roster.by_entry.items() if entries.intersection(entry.ends)}

    def claim(self, client: object, names: Any) -> set[SceneObject]:
        """Returns all that it now controls."""
        if not (isinstance(names, list) and 0 < len(names) <= MAX_CLIENTS):
            raise CommandError(f"give from 1 to {MAX_CLIENTS} names of bodies to claim.")
        robots = [checks.look_up(name, self._world.bodies, "a body") for name in names]
        wanted = self._reach(robots)
        for other in (each for own, each in self.by_client.items() if own is not client):
            if taken := sorted(each.name for each in wanted & other.owned if isinstance(each, RigidBody)):
                raise CommandError(f"the agent of {other.name} has already claimed {listing(taken)}.")
        agent = self.by_client.setdefault(client, _Agent([]))
        _stop_arms(wanted - agent.owned)
        agent.robots, agent.owned = list(dict.fromkeys((*agent.robots, *robots))), agent.owned | wanted
        self._join_channels(agent)
        self._turn_began = self._turn_began if self._has_started else time.monotonic()
        return agent.owned

    def _join_channels(self, agent: _Agent) -> None:
        for channel in self._channels().values():
            for robot in agent.robots:
                channel.join(robot)

    def follow_changes(self) -> None:
        """An agent whose robots have all been removed is one no longer."""
        for client, agent in list(self.by_client.items()):
            if robots := [each for each in agent.robots if each.is_in_world]:
                agent.robots, agent.owned = robots, self._reach(robots)
                self._join_channels(agent)
            else:
                for finish in (*agent.playing, *agent.ended):
                    finish()
                del self.by_client[client]

    def forget(self, client: object) -> None:
        if agent := self.by_client.pop(client, None):
            _log.debug("The agent of %s has left.", agent.name)
            _stop_arms(agent.owned)

    def fail(self, error: str) -> None:
        """The cycle cannot end, so all who wait for that are told why."""
        self._end = None
        for agent in list(self.by_client.values()):
            replies, agent.playing, agent.ended = [*agent.playing, *agent.ended], [], []
            for finish in replies:
                finish(error=error)

    def require_control(self, client: object, target: SceneObject, *, needs_claim: bool) -> None:
        own = self.by_client.get(client)
        if own and target in own.owned:
            return
        self.require_unclaimed(client, target)
        if own or needs_claim:
            raise CommandError(f"{target.name} is no part of a robot that this client has claimed.")

    def require_unclaimed(self, client: object, target: SceneObject) -> None:
        """By any other client."""
        for other in (each for own, each in self.by_client.items() if own is not client and target in each.owned):
            raise CommandError(f"{target.name} belongs to the agent of {other.name}.")

    def carry_out(self, client: object, action: Callable[[], None]) -> None:
        """In lock-step, an agent's actions wait for the next cycle, where they go by its name, not by arrival."""
        if not (self.count and (agent := self.by_client.get(client))):
            action()
        elif len(agent.waiting) < _MOST_WAITING:
            agent.waiting.append(action)
        else:
            raise ProtocolError(f"an agent may send {_MOST_WAITING:,} commands in a turn; call end_turn()")

    def _agent(self, client: object) -> _Agent:
        if client not in self.by_client:
            raise CommandError("this client has no robot. Call claim() first.")
        return self.by_client[client]

    def _cycle_steps(self) -> int:
        return max(round(float(self._settings["cycle"]) / self._world.timestep), 1)

    def end_turn(self, client: object, finish: Reply) -> None:
        agent = self._agent(client)
        if len(agent.ended) + len(agent.playing) > MAX_CLIENTS:
            raise ProtocolError("an agent must wait for its next turn")
        (agent.ended if self.count else agent.playing).append(finish)
        agent.is_late = False
        if not self.count and self._end is None:
            self._end = (self._world.scene.stage.steps // self._cycle_steps() + 1) * self._cycle_steps()

    @property
    def are_awaited(self) -> bool:
        return bool(self.count and (self.by_client or not self._has_started))

    @property
    def are_playing(self) -> bool:
        return self._has_started and bool(self.by_client)

    def patience(self, now: float) -> float:
        """Until the cycle starts whoever is late."""
        return max(self._turn_began + float(self._settings["timeout"]) - now, 0.0)

    def may_run(self, now: float) -> bool:
        """In lock-step: whether a cycle is running. It starts one that is due."""
        if self._end is not None:
            return True
        agents = self.by_client.values()
        late = [each for each in agents if not each.ended]
        is_awaited = len(late) == len(agents) or not all(each.is_late for each in late)
        if len(agents) < (1 if self._has_started else self.count) or (is_awaited and self.patience(now)):
            return False
        for agent in (each for each in late if not each.is_late):
            agent.is_late = True
            _log.warning("the agent of %s is late, so its last command stands.", agent.name)
        self._has_started, self._end = True, self._world.scene.stage.steps + self._cycle_steps()
        for agent in sorted(agents, key=lambda each: each.name):
            actions, agent.waiting, agent.playing, agent.ended = agent.waiting, [], agent.ended, []
            with self._world.scene.journal.commands_from("client"):
                for action in actions:
                    action()
        return True

    def steps_left(self) -> float:
        return math.inf if self._end is None else self._end - self._world.scene.stage.steps

    def after_steps(self) -> None:
        if self.steps_left() <= 0:
            self._end, self._turn_began = None, time.monotonic()
            for agent in list(self.by_client.values()):
                replies, agent.playing = agent.playing, []
                for finish in replies:
                    finish()

    def _channels(self) -> dict[str, Channel]:
        return {name: each for name, each in self._world.scene.roster.named.items() if isinstance(each, Channel)}

    def _channel(self, name: Any) -> Channel:
        channels = self._channels()
        if name is None and len(channels) != 1:
            advice = f"Name one of {listing(channels)}." if channels else "List one under 'channels' in a model file."
            raise CommandError(f"the world has {len(channels)} channels. {advice}")
        return checks.look_up("" if name is None else name, channels, "a channel")

    def say(self, client: object, arguments: dict[str, Any]) -> None:
        robot, channel = self._agent(client).robots[0], self._channel(arguments.get("channel"))
        channel.check_text(text := arguments.get("text", ""))

        def speak() -> None:
            try:
                channel.say(robot, text)
            except (CommandError, LookupError) as error:  # the world has changed meanwhile
                _log.warning("%s", error)

        self.carry_out(client, speak)

    def hear(self, client: object, arguments: dict[str, Any]) -> tuple[Any, bool]:
        """And whether there may be more."""
        heard = self._channel(arguments.get("channel")).hear(self._agent(client).robots[0], _MOST_HEARD)
        return heard, len(heard) == _MOST_HEARD

    def describe(self) -> list[str]:
        states = {each.name: "ready" if each.ended or each.playing else "thinking" for each in self.by_client.values()}
        expected = f"Waiting for {self.count} agents." if self.count and not self._has_started else ""
        return [*(f"{name}  {state}" for name, state in sorted(states.items())), *filter(None, [expected])]
