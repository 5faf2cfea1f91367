"""Our messages as the bytes of either ROS version, through `rosbags`."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from .. import messages
from ..conversion import converted, in_ros2_form

_TIME = "builtin_interfaces/msg/Time"


def long_name(message_type: str) -> str:
    """ROS 2's "package/msg/Message"."""
    return message_type.replace("/", "/msg/")


def short_name(message_type: str) -> str:
    return message_type.replace("/msg/", "/")


def _ros2_definition(message_type: str) -> str:
    text = messages.definition_of(message_type)
    for old, new in messages.ROS2_FIELD_NAMES.items():
        text = text.replace(f" {old}\n", f" {new}\n")
    return re.sub(r"(?m)^time ", "builtin_interfaces/Time ", text.replace("uint32 seq\n", ""))


class Codec:
    """For one version of ROS.

    Attributes:
        store: The `rosbags` type store that holds all our types.
    """

    def __init__(self, version: int) -> None:
        self.version = version
        self.store: Any = get_typestore(Stores.EMPTY)
        types = {}
        for name in messages.all_types():
            text = messages.definition_of(name) if version == 1 else _ros2_definition(name)
            types.update(get_types_from_msg(text, long_name(name)))
        self.store.register(types)

    def _make(self, message_type: str, values: dict[str, Any]) -> Any:
        if message_type == "time":
            return self.store.types[_TIME](**values)
        for field in messages.fields_of(message_type):
            if field.is_array and field.type == "uint8":
                values[field.name] = np.frombuffer(values[field.name], np.uint8)
            elif field.is_array and "/" not in field.type and field.type != "string":
                with np.errstate(over="ignore"):
                    values[field.name] = np.array(values[field.name], field.type)
        return self.store.types[long_name(message_type)](
            **(values if self.version == 1 else in_ros2_form(message_type, values))
        )

    def encode(self, message_type: str, message: Any) -> bytes:
        serialise = self.store.serialize_ros1 if self.version == 1 else self.store.serialize_cdr
        return bytes(serialise(converted(message_type, message, self._make), long_name(message_type)))

    def decode(self, message_type: str, data: bytes) -> Any:
        deserialise = self.store.deserialize_ros1 if self.version == 1 else self.store.deserialize_cdr
        return converted(message_type, deserialise(data, long_name(message_type)))

    def describe(self, message_type: str) -> tuple[str, str]:
        """The definition with those that it uses, and its MD5 sum or ROS 2 type hash."""
        text, digest = self.store.generate_msgdef(long_name(message_type), ros_version=self.version)
        return text, digest if self.version == 1 else self.store.hash_rihs01(long_name(message_type))


@lru_cache(maxsize=None)
def codec(version: int) -> Codec:
    return Codec(version)
