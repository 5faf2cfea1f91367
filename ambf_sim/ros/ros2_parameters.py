"""Parameters on ROS 2: a node for each owner, named as in AMBF 3.0.

These nodes are rclpy's. Parameters are services, and Fast DDS and Cyclone DDS cannot answer each other's.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
from functools import partial
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from ambf_client import ClientError, ros_environment
from ambf_client.topics.loopback import confining_udp
from ambf_client.topics.node import legal_node_name
from ambf_sim.ros.parameters import Owner, Parameters, Values


def node_name(owner: Owner) -> str:
    return legal_node_name(f"{owner.namespace}_{owner.name.removeprefix(owner.namespace)}".lstrip("/_"))


class NodeParameters:
    def __init__(self) -> None:
        if ros_environment.is_localhost_only():  # newer releases know only this variable
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._executor = SingleThreadedExecutor()
        self._nodes: dict[Owner, Any] = {}
        self._thread = threading.Thread(target=self._spin, name="parameter services", daemon=True)
        self._thread.start()
        atexit.register(self._close)  # a thread that is inside rclpy when Python ends aborts the process

    def _spin(self) -> None:
        with contextlib.suppress(ExternalShutdownException):
            self._executor.spin()

    def _close(self) -> None:
        self._executor.shutdown()
        self._thread.join(1.0)
        rclpy.try_shutdown()

    def exchange(self, parameters: Parameters) -> None:
        """In the executor's thread, so that it cannot undo what a request is setting."""
        if self._thread.is_alive():
            self._executor.create_task(self._show, parameters)

    def _show(self, parameters: Parameters) -> None:
        with contextlib.suppress(ClientError):
            values = parameters.values()
            for owner in self._nodes.keys() - values.keys():
                self._executor.remove_node(node := self._nodes.pop(owner))
                node.destroy_node()
            for owner, own in values.items():
                if owner not in self._nodes:
                    self._nodes[owner] = self._new_node(parameters, owner, own)
                node, named = self._nodes[owner], {f"{owner.name}/{key}": value for key, value in own.items()}
                changed = [name for name, value in named.items() if node.get_parameter(name).value != value]
                if changed:
                    node.set_parameters_atomically([Parameter(name, value=named[name]) for name in changed])

    def _new_node(self, parameters: Parameters, owner: Owner, values: Values) -> Any:
        with confining_udp(ros_environment.is_localhost_only()):
            node = rclpy.create_node(node_name(owner), enable_rosout=False, use_global_arguments=False)
        for key, value in values.items():
            node.declare_parameter(f"{owner.name}/{key}", value, ParameterDescriptor(dynamic_typing=True))
        node.add_on_set_parameters_callback(partial(self._on_set, parameters, owner))
        self._executor.add_node(node)
        return node

    @staticmethod
    def _on_set(parameters: Parameters, owner: Owner, given: list[Any]) -> Any:
        prefix = f"{owner.name}/"
        values = {each.name.removeprefix(prefix): each.value for each in given if each.name.startswith(prefix)}
        try:
            if not all(isinstance(value, str | float | int | list) for value in values.values()):
                raise ClientError("a parameter of the simulator is a number, a text or a list of texts.")
            if values:
                parameters.set(owner, values)
        except ClientError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
