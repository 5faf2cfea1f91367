"""ROS 2 through rclpy, for scripts that run in a ROS 2 installation."""

from __future__ import annotations

import atexit
import contextlib
import threading
import traceback
from functools import lru_cache
from typing import Any, Callable

import rclpy
from builtin_interfaces.msg import Time as TimeMessage
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time

from .. import messages, ros_environment
from ..conversion import converted, in_ros2_form
from ..errors import ClientError
from ..messages import type_of
from .node import Callback, End, Publisher, RosNode, legal_node_name

_built_class = lru_cache(maxsize=None)(messages.installed_class)


def _make(message_type: str, values: dict[str, Any]) -> Any:
    if message_type == "time":
        return TimeMessage(**values)
    return _built_class(message_type)(**in_ros2_form(message_type, values))


def _qos(depth: int, latch: bool) -> Any:
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latch else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=max(depth, 1), durability=durability)


class _End:
    """rclpy's publisher or subscription, with rospy's methods as well as its own."""

    def __init__(self, native: Any, count: Callable[[str], int], destroy: Callable[[Any], Any]) -> None:
        self.name: str = native.topic_name
        self._native, self._count, self._destroy = native, count, destroy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def publish(self, message: Any) -> None:
        is_ours = isinstance(message, messages.PlainMessage)
        self._native.publish(converted(type_of(type(message)), message, _make) if is_ours else message)

    def get_num_connections(self) -> int:
        return self._count(self.name) if rclpy.ok() else 0

    def unregister(self) -> None:
        if rclpy.ok():
            self._destroy(self._native)


class RclpyNode(RosNode):
    """Messages that have not been built with colcon go through Cyclone DDS instead."""

    version = 2

    def __init__(self, name: str, node: Any = None) -> None:
        """A script that brings its own `node` also spins it, unless it calls `spin`."""
        super().__init__()
        if node is None and not rclpy.ok():
            rclpy.init()
        self._node = node or rclpy.create_node(legal_node_name(name))
        self._executor: Any = None
        if node is None:
            self.spin()

    def spin(self) -> None:
        if self._executor is None:
            self._executor = SingleThreadedExecutor()
            self._executor.add_node(self._node)
            self._thread = threading.Thread(target=self._run_callbacks, name="ambf_rclpy", daemon=True)
            self._thread.start()
            atexit.register(self.shutdown)  # a thread that is inside rclpy when Python ends aborts the process

    def _run_callbacks(self) -> None:
        while not self.is_shutdown():
            try:
                self._executor.spin_once(0.1)
            except Exception:
                if not self.is_shutdown():
                    traceback.print_exc()

    def _native_class(self, message_class: Any) -> Any:
        is_ours = issubclass(message_class, messages.PlainMessage)
        return _built_class(type_of(message_class)) if is_ours else message_class

    def _without_build(self, message_class: Any) -> RosNode:
        if not ros_environment.has_dds():
            raise ClientError(
                f"{type_of(message_class)} has not been built for rclpy. "
                f"Build the package that `ambf messages` writes, or: {ros_environment.DDS_HINT}"
            )
        from .dds_node import DdsNode

        return DdsNode()

    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher:
        if not (native := self._native_class(message_class)):
            return self._without_build(message_class).publisher(topic, message_class, depth, latch)
        made = self._node.create_publisher(native, topic, _qos(depth, latch))
        return _End(made, lambda _: int(made.get_subscription_count()), self._node.destroy_publisher)

    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        if not (native := self._native_class(message_class)):
            return self._without_build(message_class).subscriber(topic, message_class, callback, depth, latch)

        def deliver(message: Any) -> None:
            callback(message if native is message_class else converted(type_of(message_class), message), "")

        made = self._node.create_subscription(native, topic, deliver, _qos(depth, latch))
        return _End(made, self._node.count_publishers, self._node.destroy_subscription)

    def published_topics(self) -> dict[str, str]:
        return {
            topic: types[0].replace("/msg/", "/")
            for topic, types in self._node.get_topic_names_and_types()
            if self._node.count_publishers(topic)
        }

    def service_client(self, name: str, service_class: Any) -> Any:
        return self._node.create_client(service_class, name)

    def now(self) -> Any:
        return self._node.get_clock().now()

    def now_message(self) -> Any:
        return self.now().to_msg()

    def zero_time(self) -> Any:
        return Time(clock_type=self._node.get_clock().clock_type)

    def duration(self, seconds: float) -> Any:
        return Duration(nanoseconds=round(seconds * 1e9))

    def shutdown(self) -> None:
        super().shutdown()
        if self._executor and threading.current_thread() is not self._thread:
            with contextlib.suppress(Exception):  # Ctrl-C may have closed the context already
                self._executor.wake()
            self._thread.join(1.0)

    def is_shutdown(self) -> bool:
        return super().is_shutdown() or not self._node.context.ok()
