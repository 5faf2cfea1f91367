"""Handles over the topics of ROS 1 or ROS 2."""

from __future__ import annotations

import copy
import time
from typing import Any, Callable

from .. import commands, ports
from ..conversion import seconds_and_nanoseconds
from ..errors import ClientError, SimulatorLost
from ..messages import message_class, names_in, stamp
from ..topics.names import AMOUNT_TYPE, RESET_TOPICS
from ..topics.node import End, Publisher, RosNode
from .base import Transport
from .binding import Binding

_PATIENCE = 10.0  # s
_SILENCE = 0.5  # s without a State, after which a getter looks whether the publisher is still there
_RESTART = 5.0  # s without a State, within which a bridge may be back
_STANDSTILL = 0.25  # s without a step, after which the world counts as held
_HEAD_START = 0.003  # s: commands travel on other connections than the step that should follow them
_MOST_SKIPS = 255  # in one WorldCmd


def published_objects(node: RosNode) -> dict[str, str]:
    kinds = {f"ambf_msgs/{name}": name[: -len("State")] for name in names_in("ambf_msgs") if name.endswith("State")}
    topics = sorted(node.published_topics().items())
    return {
        topic[: -len("/State")]: kinds[kind] for topic, kind in topics if kind in kinds and topic.endswith("/State")
    }


def _port_name(name: str) -> str:
    if not ports.INPUT_ENDING.fullmatch(f"/Command/{name}"):
        raise ClientError(f"inputs and outputs have names such as 'rotor_speeds', not {name!r}.")
    return name


class TopicTransport(Transport):
    """As in AMBF, every active handle's whole command is published at each tick."""

    def __init__(self, node: RosNode) -> None:
        super().__init__()
        self.node = node
        self._subscribers: dict[Binding, End] = {}
        self._publishers: dict[str, Publisher] = {}
        self._extras: dict[str, tuple[End, list[Any]]] = {}  # the latest message, and how many have come
        self._inputs: dict[Binding, dict[str, list[float]]] = {}
        self._edited: dict[Binding, None] = {}
        self._edited_since_step: set[Binding] = set()
        self._joints_sent: dict[Binding, list[tuple[int, float]]] = {}
        self._stepped_at: Any = None  # the stamp of the world's State after the last step
        self._is_holding = self._is_closed = False

    def discover(self) -> dict[str, str]:
        return published_objects(self.node)

    def attach(self, binding: Binding) -> None:
        topic, advertise = binding.topic, self.node.publisher
        self._subscribers[binding] = self.node.subscriber(
            f"{topic}/State", type(binding.received), lambda state, sender: binding.owner.ros_cb(state), 1
        )
        self._publishers[f"{topic}/Command"] = advertise(f"{topic}/Command", type(binding.command), 10)
        for ending in RESET_TOPICS.values() if binding.kind == "World" else ():
            self._publishers[topic + ending] = advertise(topic + ending, message_class("std_msgs/Empty"), 1)

    def _wait(self, is_done: Callable[[], Any], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not is_done():
            if self._is_closed or self.node.is_shutdown():
                raise SimulatorLost("this client has been closed, or ROS has shut down.")
            if time.monotonic() > deadline:
                raise SimulatorLost(f"{what} within {_PATIENCE:.0f} s. Is the simulator still running?")
            time.sleep(0.0005)

    def state(self, binding: Binding) -> Any:
        self._wait(lambda: binding.received_at, f"no State came from {binding.topic}")
        self._require_alive(binding)
        while self._is_gone(binding, _SILENCE):  # what it holds is stale
            time.sleep(0.01)
            self._require_alive(binding)
        if self._is_holding and self._stepped_at is not None:
            self._wait(
                lambda: self._stepped_at <= binding.received.header.stamp, f"no new State came from {binding.topic}"
            )
        return binding.received

    def _extra(self, binding: Binding, name: str, message_type: str) -> Any:
        """It has no stamp. In lock-step the second from now is awaited, which cannot be from before the last step."""
        topic = f"{binding.topic}/{name}"
        self._require_alive(binding)
        if topic not in self._extras:
            heard: list[Any] = [None, 0]

            def hear(message: Any, sender: str) -> None:
                heard[:] = message, heard[1] + 1

            self._extras[topic] = self.node.subscriber(topic, message_class(message_type), hear, 1), heard
        latest = self._extras[topic][1]
        wanted = latest[1] + 2 if self._is_holding else 1
        self._wait(lambda: latest[1] >= wanted, f"nothing came from {topic}")
        return latest[0]

    def amount(self, binding: Binding, name: str) -> float:
        return float(self._extra(binding, name, AMOUNT_TYPE).data)

    def output(self, binding: Binding, name: str) -> ports.Reading:
        return ports.Reading.of(self._extra(binding, _port_name(name), ports.ARRAY_TYPE))

    def open_input(self, binding: Binding, name: str) -> int | None:
        if (topic := f"{binding.topic}/Command/{_port_name(name)}") not in self._publishers:
            self._publishers[topic] = self.node.publisher(topic, message_class(ports.ARRAY_TYPE), 10)
        self._connected(topic)
        return None

    def _publish_inputs(self, binding: Binding) -> None:
        """The simulator acts on changes, so numbers that are given again are first withdrawn."""
        held, new, binding.inputs = self._inputs.setdefault(binding, {}), binding.inputs, {}
        again = [(name, numbers[:0]) for name, numbers in new.items() if held.get(name) == numbers]
        for name, numbers in (*again, *{**held, **new}.items()):
            self._publishers[f"{binding.topic}/Command/{name}"].publish(ports.Reading([], numbers).message())
        self._inputs[binding] = {name: numbers for name, numbers in {**held, **new}.items() if numbers}

    def _is_gone(self, binding: Binding, silence: float = _RESTART) -> bool:
        is_silent = binding.received_at and time.monotonic() - binding.received_at > silence
        return bool(is_silent) and not self._subscribers[binding].get_num_connections()

    def _require_alive(self, binding: Binding) -> None:
        if self._is_closed:
            raise SimulatorLost("this client has been closed. Call connect() and get new handles.")
        if self.is_lost or self._is_gone(binding):
            raise SimulatorLost(
                f"nothing publishes {binding.topic}/State any more. Start the simulator again, then call refresh()."
            )

    def editing(self, binding: Binding) -> None:
        self._require_alive(binding)
        self._edited.pop(binding, None)
        self._edited[binding] = None
        self._edited_since_step.add(binding)
        self.wake.set()

    def _outgoing(self, binding: Binding) -> list[Any]:
        message = copy.copy(binding.command)
        touched, binding.touched = binding.touched, set()
        if hasattr(message, "header"):
            message.header = message_class("std_msgs/Header")(stamp=stamp(*seconds_and_nanoseconds(self.node.now())))
        if binding.kind != "RigidBody" or not message.joint_cmds:
            return [message]
        joints, before = commands.BodyCommand.of(message).joints, self._joints_sent.get(binding, [])
        self._joints_sent[binding] = joints
        if len(self._joints_sent) == 1:
            return [message]
        # Other handles may reach the same joints, so this one's padding must leave them alone.
        message.joint_cmds_types = [
            commands.LEAVE_ALONE if entry == commands.LIMP and index not in binding.ever_touched else entry[0]
            for index, entry in enumerate(joints)
        ]
        # The simulator acts on changes, so a value that is set again is first withdrawn.
        again = {index for index, (old, new) in enumerate(zip(before, joints)) if index in touched and old == new}
        withdrawal = copy.copy(message)
        withdrawal.joint_cmds_types = [
            commands.LEAVE_ALONE if index in again else mode for index, mode in enumerate(message.joint_cmds_types)
        ]
        return [withdrawal, message] if again else [message]

    def publish(self, bindings: list[Binding], *, is_tick: bool) -> None:
        worlds = [binding for binding in list(self._subscribers) if binding.kind == "World"]
        if self.node.is_shutdown() or (worlds and all(map(self._is_gone, worlds))):
            raise SimulatorLost("ROS or the simulator has shut down.")
        with self.lock:
            due = {**self._edited, **dict.fromkeys(bindings if is_tick else ())}
            self._edited.clear()
            for binding in due:
                for message in self._outgoing(binding) if binding.owner.pub_flag else ():
                    self._publishers[f"{binding.topic}/Command"].publish(message)
                if binding.owner.pub_flag and (binding.inputs or binding in self._inputs):
                    self._publish_inputs(binding)

    def _connected(self, topic: str) -> Publisher:
        """A message that is published only once would be lost before the simulator has subscribed."""
        self._wait(self._publishers[topic].get_num_connections, f"nothing subscribed to {topic}")
        return self._publishers[topic]

    def send_now(self, binding: Binding) -> None:
        self._connected(f"{binding.topic}/Command")
        with self.lock:
            self._edited[binding] = None
            self.publish([], is_tick=False)

    def call(self, world: Binding, request: str, **arguments: Any) -> Any:
        if request in RESET_TOPICS:
            self._connected(world.topic + RESET_TOPICS[request]).publish(message_class("std_msgs/Empty")())
        elif request in ("pause", "step"):
            self._step(world, arguments.get("count", 0))
        elif request == "resume":
            self._is_holding = False
            self._throttle(world, 0)
            if all(self._stands_still(world) for _ in range(8)):
                raise ClientError("the world was not stopped over ROS, so only a client on its socket can resume it.")
        elif arguments.get("kind") == "soft body":
            raise ClientError("this call needs the simulator's socket. Over ROS, subscribe to a soft body's Nodes.")
        elif arguments.get("kind") == "fluid" or request == "fluid_counts":
            raise ClientError("this call needs the simulator's socket. Over ROS, subscribe to a fluid's Particles.")
        elif "matter" in request:
            raise ClientError("matter needs the simulator's socket. Over ROS there are only Nodes and Particles.")
        elif "arm" in request:
            raise ClientError("arms need the simulator's socket. Over ROS, use their CRTK topics.")
        else:
            raise ClientError(f"'{request}' has no ROS topic. Connect through the simulator's socket.")

    def _throttle(self, world: Binding, skips: int) -> None:
        """Let `skips` updates pass and then hold, for as long as this client lives; or with 0, let go."""
        with self.lock:
            world.command = type(world.command)(bool(skips), not world.command.step_clock, skips)
            world.owner.disarm_wd()
            world.owner.set_active()
        self.send_now(world)

    def _step_of(self, world: Binding) -> int:
        return int(self.state(world).sim_step)

    def _stands_still(self, world: Binding) -> bool:
        step, since = self._step_of(world), world.received_at
        self._wait(lambda: world.received_at > since + _STANDSTILL, f"no State came from {world.topic}")
        return self._step_of(world) == step

    def _step(self, world: Binding, count: int) -> None:
        """Through AMBF's throttling, so that it works against any simulator that has those topics."""
        if not (self._is_holding and world.command.enable_step_throttling) and not self._stands_still(world):
            self._throttle(world, 1)
            self._wait(lambda: self._stands_still(world), "the world did not stop")
        self._is_holding = True
        if self._edited_since_step:
            while self._edited_since_step:
                binding = self._edited_since_step.pop()
                self._connected(f"{binding.topic}/Command")
                self.publish([binding], is_tick=True)
            time.sleep(_HEAD_START)
        step = self._step_of(world)
        goal = step + count
        while step < goal:
            skips = min(goal - step, _MOST_SKIPS)
            self._throttle(world, skips)
            step = self._await_step(world, step + skips)
        self._stepped_at = world.received.header.stamp

    def _await_step(self, world: Binding, goal: int) -> int:
        def has_moved_on() -> bool:
            return self._step_of(world) != step

        while (step := self._step_of(world)) < goal:
            self._wait(has_moved_on, "the world, which may be paused or have diverged, made no step")
        return step

    def close(self) -> None:
        super().close()
        self._is_closed = True
        for subscriber, _ in self._extras.values():
            subscriber.unregister()
        # A rospy peer may never connect to a topic that one node withdraws and soon advertises again.
        for end in (*self._subscribers.values(), *(self._publishers.values() if self.node.version == 2 else ())):
            end.unregister()
