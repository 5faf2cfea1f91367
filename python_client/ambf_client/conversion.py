"""Moving a message between families of classes, and between layouts, by the names of its fields."""

from __future__ import annotations

from typing import Any, Callable, Dict

from .messages import ROS2_FIELD_NAMES, fields_of, message_class, primitive_of, stamp

Make = Callable[[str, Dict[str, Any]], Any]  # from a type, or "time", and the values of its fields


def seconds_and_nanoseconds(time: Any) -> tuple[int, int]:
    """Of a time or duration of either ROS version."""
    if hasattr(time, "nanoseconds"):
        return divmod(int(time.nanoseconds), 10**9)
    if hasattr(time, "nanosec"):
        return time.sec, time.nanosec
    return time.secs, time.nsecs


def _make_ours(message_type: str, values: dict[str, Any]) -> Any:
    return stamp(values["sec"], values["nanosec"]) if message_type == "time" else message_class(message_type)(**values)


def _item(type_name: str, source: Any, make: Make) -> Any:
    if "/" in type_name:
        return converted(type_name, source, make)
    if type_name == "time":
        return make("time", dict(zip(("sec", "nanosec"), seconds_and_nanoseconds(source) if source else (0, 0))))
    return primitive_of(type_name)() if source is None else primitive_of(type_name)(source)


def converted(message_type: str, source: Any, make: Make = _make_ours) -> Any:
    """Fields that `source` lacks get their defaults, and those that the type lacks are dropped."""
    values: dict[str, Any] = {}
    for name, type_name, is_array, _ in fields_of(message_type):
        value = getattr(source, name, None)
        if value is None and name in ROS2_FIELD_NAMES:
            value = getattr(source, ROS2_FIELD_NAMES[name], None)
        if is_array and type_name == "uint8":
            values[name] = b"" if value is None else bytes(value)
        elif is_array:
            values[name] = [] if value is None else [_item(type_name, each, make) for each in value]
        else:
            values[name] = _item(type_name, value, make)
    return make(message_type, values)


def in_ros2_form(message_type: str, values: dict[str, Any]) -> dict[str, Any]:
    if message_type == "std_msgs/Header":
        return {name: value for name, value in values.items() if name != "seq"}
    return {ROS2_FIELD_NAMES.get(name, name): value for name, value in values.items()}
