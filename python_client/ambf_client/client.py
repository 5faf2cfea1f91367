"""Finding a simulator, and handing out handles to its objects."""

from __future__ import annotations

import atexit
import contextlib
import difflib
import functools
import math
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

from . import ros_environment, wire
from .ambf_actuator import Actuator
from .ambf_camera import Camera
from .ambf_ghost_object import GhostObject
from .ambf_light import Light
from .ambf_object import Object
from .ambf_rigid_body import RigidBody
from .ambf_sensor import ContactSensor, Sensor
from .ambf_vehicle import Vehicle
from .ambf_world import World
from .crtk import RemoteArm
from .errors import ClientError, CommandRefused, SimulatorLost, SimulatorNotFound
from .handle import Handle, finite
from .jointed import JointedBody
from .matter import Matter
from .ral import ral
from .topics import choice
from .topics.local_node import LocalNode
from .topics.names import legal_name
from .topics.node import Rate, RosNode
from .transports.base import Transport
from .transports.connection import Connection, find_simulator, print_notice
from .transports.local_socket import SocketTransport
from .transports.topics import TopicTransport, published_objects

_HANDLES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (World, RigidBody, Object, Camera, Light, Sensor, ContactSensor, GhostObject, Actuator, Vehicle)
}
_LAST_WORDS = 1.0  # s for which handles still work after ROS has shut down
_TRANSPORTS = ("auto", "socket", "ros1", "ros2")


def _hertz(rate: float) -> float:
    if finite([rate], 1, "a rate")[0] <= 0:
        raise CommandRefused(f"a rate must be above 0 Hz, not {rate!r}.")
    return float(rate)


def _matches(text: str, names: list[str]) -> list[str]:
    """Those that it fits best, the nearest first: in full, else without their namespace, else as any part."""
    whole = [name for name in names if name in (text, f"/{text}")]
    ending = text if text.startswith("/") else f"/{text}"
    found = whole or [name for name in names if name.endswith(ending)] or [name for name in names if text in name]
    return sorted(found, key=len)


class Client:
    """A connection to a running simulator. As a context manager it connects and cleans up.

    Args:
        client_name: The ROS node's name, where there is one.
        max_discovery_attempts: For about how many seconds `connect` waits for a simulator.
        transport: "socket", "ros1", "ros2", or "auto" for the socket if there is one. Default: `AMBF_TRANSPORT`.
        endpoint: The simulator's socket, or "tcp:HOST:PORT". Default: `AMBF_ENDPOINT`, or the per-user one.
    """

    def __init__(
        self,
        client_name: str = "ambf_client",
        max_discovery_attempts: int = 5,
        *,
        transport: str | None = None,
        endpoint: str | os.PathLike[str] | None = None,
    ) -> None:
        self._client_name = client_name
        self._patience = max_discovery_attempts
        self._preference = transport or os.environ.get("AMBF_TRANSPORT") or "auto"
        if self._preference not in _TRANSPORTS:
            raise ClientError(f"the transport must be one of {_TRANSPORTS}, not {self._preference!r}.")
        self._endpoint = Path(endpoint) if endpoint else wire.named_endpoint()
        self._transport: Transport | None = None
        self._objects_dict: dict[str, Any] = {}
        self._period = 1 / 120
        self._thread: threading.Thread | None = None
        self._node: RosNode | None = None
        self.ral: ral | None = None

    def __enter__(self) -> Client:
        if self._thread is None:
            self.connect()
        return self

    def __exit__(self, *exception: object) -> None:
        self.clean_up()

    def connect(self, default_publish_rate: float = 120) -> None:
        """Find the simulator and its objects, and start sending commands. Raises `SimulatorNotFound` without one."""
        self.create_objs_from_rostopics(default_publish_rate)
        self.start()

    def create_objs_from_rostopics(self, publish_rate: float) -> None:
        """Discovery alone, on whichever transport. Handles of objects that are still there stay valid."""
        self.set_publish_rate(publish_rate)
        if self._transport and self._transport.is_lost:
            self.clean_up()
        if self._transport is None:
            self._transport = self._find_simulator()
            if self._node is None or self._node.is_shutdown():
                self._node = choice.any_node(self._client_name, self._endpoint)
            self.ral = ral(self._client_name, node=self._node)
            atexit.register(self.clean_up)
        self._discover(self._transport)

    def _discover(self, transport: Transport) -> None:
        self._objects_dict = {
            name: self._objects_dict[name]
            if name in self._objects_dict and transport.knows(self._objects_dict[name].binding)
            else self._new_handle(name, kind)
            for name, kind in transport.discover().items()
            if kind in _HANDLES
        }

    def _new_handle(self, name: str, kind: str) -> Handle:
        handle: Handle = _HANDLES[kind](name)
        handle.attach(self._connected())
        return handle

    def _connected(self) -> Transport:
        if self._transport is None:
            raise ClientError("this client is not connected: call connect() first.")
        return self._transport

    def _ros_version(self) -> int | None:
        """Whose topics to look in. A script that names its socket must not end up driving another simulator."""
        if self._preference == "auto" and self._endpoint is None:
            return ral.ros_version()
        return {"ros1": 1, "ros2": 2}.get(self._preference)

    def _find_simulator(self) -> Transport:
        deadline, version = time.monotonic() + self._patience, self._ros_version()
        may_use_socket = self._preference in ("auto", "socket")
        if not may_use_socket and version and (problem := choice.what_is_missing(version)):
            raise SimulatorNotFound(f"{problem}.")
        node = self._node if self._node and not isinstance(self._node, LocalNode) else None
        seen: dict[str, str] = {}
        while True:
            if may_use_socket and (found := find_simulator(self._endpoint)):
                return SocketTransport(Connection(*found, print_notice))
            node = node or (choice.ros_node(self._client_name, version) if version else None)
            if node and version and node.can_register():
                self._node, before, seen = node, seen, published_objects(node)
                is_whole = seen == before and "World" in seen.values()  # topics appear one by one, the world's last
                if is_whole or (seen and time.monotonic() > deadline):
                    return TopicTransport(node)
            if time.monotonic() > deadline:
                raise SimulatorNotFound(self._where_it_looked(may_use_socket, version))
            time.sleep(0.25 if seen else 0.02)

    def _where_it_looked(self, may_use_socket: bool, version: int | None) -> str:
        places, advice = [], "Start ambf_simulator first"
        if may_use_socket:
            places.append(f"no simulator is listening at {self._endpoint or wire.default_endpoint()}")
            advice += ", or set AMBF_ENDPOINT to the socket that it prints"
        if version == 2:
            domain = ros_environment.domain_id()
            places.append(choice.what_is_missing(2) or f"ROS 2 domain {domain} has no AMBF topics")
            advice += "" if may_use_socket else ", with --ros 2"
        elif version and not choice.what_is_missing(1):
            has_master = ros_environment.master_answers()
            state = "has no AMBF topics" if has_master else "does not answer"
            places.append(f"the ROS master at {ros_environment.master_uri()} {state}")
            advice = advice if has_master or may_use_socket else "Start roscore, or correct ROS_MASTER_URI"
        return f"{', and '.join(places)}. {advice}."

    def create_obj(self, topic_name: str, msg_type: str) -> Any:
        """A handle for one State topic of a type such as "ambf_msgs/RigidBodyState"; None for any other."""
        name, kind = topic_name[: -len("/State")], msg_type.rpartition("/")[2][: -len("State")]
        if not (topic_name.endswith("/State") and msg_type.endswith("State") and kind in _HANDLES):
            return None
        if name not in self._objects_dict:
            self._objects_dict = {**self._objects_dict, name: self._new_handle(name, kind)}
        return self._objects_dict[name]

    def set_publish_rate(self, rate: float) -> None:
        """How often held commands are repeated over ROS. A changed command is always sent at once."""
        self._period = 1 / _hertz(rate)

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(
                target=self._publish, args=(self._connected(),), name="ambf_client", daemon=True
            )
            self._thread.start()

    def _publish(self, transport: Transport) -> None:
        next_tick, deadline = 0.0, math.inf
        while True:
            transport.wake.wait(max(next_tick - time.monotonic(), 0.0))
            transport.wake.clear()
            is_tick = time.monotonic() >= next_tick
            active = []
            if is_tick:
                next_tick = time.monotonic() + min(self._period, 0.1)
                active = [handle for handle in self._objects_dict.values() if handle.is_active() and handle.pub_flag]
                if self._node and self._node.is_shutdown():
                    deadline = min(deadline, time.monotonic() + _LAST_WORDS)
            try:
                if time.monotonic() > deadline:  # ROS has taken a Ctrl-C, and the script has not noticed
                    transport.close()
                if transport.is_lost:
                    return
                for handle in active:
                    handle.check_watchdog()
                transport.publish([handle.binding for handle in active], is_tick=is_tick)
            except SimulatorLost:
                transport.is_lost = True
            except Exception as error:  # a script has put something unsendable in a `_cmd`; the other handles go on
                print(f"ambf_client: a command could not be sent: {error}", file=sys.stderr)

    def refresh(self) -> None:
        """Look for objects again, reconnecting if the simulator has been restarted."""
        try:
            self.connect()
        except SimulatorLost:
            self.clean_up()
            self.connect()

    def clean_up(self) -> None:
        """Disconnect, which releases this client's commands, and forget all objects."""
        transport, thread, self._transport, self._thread = self._transport, self._thread, None, None
        self._objects_dict = {}
        atexit.unregister(self.clean_up)
        if transport:
            with contextlib.suppress(SimulatorLost):
                transport.publish([], is_tick=False)
            transport.is_lost = True
            transport.wake.set()
            if thread:
                thread.join()
            transport.close()

    def get_obj_names(self) -> list[str]:
        if isinstance(self._transport, SocketTransport) and not self._transport.is_lost:
            self._discover(self._transport)
        return list(self._objects_dict)

    def get_obj_handle(self, a_name: str) -> Any:
        """The object with this name, or else the only one whose name contains it. Or it prints why not, and is None."""
        self._connected()
        a_name = str(a_name)
        names = self.get_obj_names()
        if isinstance(self._transport, TopicTransport) and not any(a_name in name for name in names):
            mapped = legal_name(a_name, self._transport.node.version)
            if mapped and any(name.endswith(f"{mapped}_2") for name in names):
                print(
                    f"WARNING! Several objects' topics are spelt like {a_name!r}: {[n for n in names if mapped in n]}"
                )
                return None
            a_name = mapped if mapped and any(mapped in name for name in names) else a_name
        world = self.get_world_handle()
        matches = [world.binding.topic] if world and a_name == "World" else _matches(a_name, names)
        if len(matches) > 1:
            print(f"WARNING! {a_name!r} matches several objects; give more of the name: {matches}")
        elif not matches:
            close = difflib.get_close_matches(
                a_name.rpartition("/")[2], [name.rpartition("/")[2] for name in names], n=1
            )
            print(
                f"WARNING! No object is called {a_name!r}.",
                f"Did you mean {close[0]!r}?" if close else "get_obj_names() lists them.",
                "For soft bodies and fluids there are get_matter(), and the world's get_soft_body_nodes()."
                * (not close),
            )
        if len(matches) != 1:
            return None
        handle = self._objects_dict[matches[0]]
        handle.set_active()
        if isinstance(handle, JointedBody):
            handle.set_publish_children_names_flag(True)
            handle.set_publish_joint_names_flag(True)
            handle.set_publish_joint_positions_flag(True)
        return handle

    def get_world_handle(self) -> Any:
        return next((handle for handle in self._objects_dict.values() if isinstance(handle, World)), None)

    def _world_binding(self) -> Any:
        return getattr(self.get_world_handle(), "binding", None)

    def _call(self, request: str, **arguments: Any) -> Any:
        return self._connected().call(self._world_binding(), request, **arguments)

    def get_arm_names(self) -> list[str]:
        return list(self._call("arms"))

    def get_arm(self, name: str) -> RemoteArm:
        """The CRTK interface of the arm with this name, or of the only one whose name contains it."""
        return RemoteArm(self._call("read_arm", name=str(name))["name"], self._connected(), self.get_world_handle())

    def get_matter_names(self) -> list[str]:
        """Of the soft bodies, the fluids, and the objects of other packages' kinds."""
        return list(self._call("matter_names"))

    def get_matter(self, name: str) -> Matter:
        """The one with this name, or the only one whose name contains it."""
        return Matter(functools.partial(self._connected().call, self._world_binding()), str(name))

    def get_common_namespace(self) -> str:
        return os.path.commonprefix([f"{name}/State" for name in self._objects_dict])  # noqa: RUF071

    def get_obj_pose(self, a_name: str) -> Any:
        return self._objects_dict[a_name].get_pose() if a_name in self._objects_dict else None

    def set_obj_cmd(self, a_name: str, fx: float, fy: float, fz: float, nx: float, ny: float, nz: float) -> None:
        if a_name in self._objects_dict:
            self._objects_dict[a_name].wrench_command(fx, fy, fz, nx, ny, nz)
        else:
            print(f"WARNING! No object has the full name {a_name!r}.")

    def print_active_topics(self) -> None:
        print(*(f"{name}/{end}" for name in self.get_obj_names() for end in ("State", "Command")), sep="\n")

    def print_summary(self) -> None:
        print(*self.get_obj_names(), sep="\n")

    def get_ral(self) -> ral | None:
        return self.ral

    def is_shutdown(self) -> bool:
        """Whether ROS has shut down, the simulator has gone, or this client has been cleaned up."""
        return self.ral is not None and (self.ral.is_shutdown() or self._transport is None or self._transport.is_lost)

    def get_time(self) -> float:
        """The ROS clock or the wall clock, in seconds. The world's handle has simulated time."""
        return self.ral.to_sec(self.ral.now()) if self.ral else time.time()

    def create_rate(self, rate: float) -> Any:
        return self.ral.create_rate(_hertz(rate)) if self.ral else Rate(_hertz(rate))
