"""The topics that ROS's own tools read: wrenches and IMUs, and optionally /clock, /tf and joint states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ambf_client import wire
from ambf_client.messages import build, message_class, stamp, type_of
from ambf_client.topics.bridge import Feed
from ambf_client.transports.listing import Listing

Listings = dict[str, Listing]  # by what comes before `/State`
Frame = Sequence[float]

_WORLD_FRAME = "world"


def _header(frame: Frame, stamp_slot: int, frame_id: str = "") -> Any:
    return message_class("std_msgs/Header")(stamp=stamp(frame[stamp_slot]), frame_id=frame_id)


def _world(listings: Listings) -> Listing:
    return next(listing for listing in listings.values() if listing.id == wire.WORLD_ID)


def _clock(listings: Listings, stamp_slot: int) -> dict[str, Feed]:
    clock, fastest = message_class("rosgraph_msgs/Clock"), _world(listings).rates[1]
    return {"/clock": Feed(type_of(clock), lambda frame: clock(stamp(frame[stamp_slot])), wire.WORLD_ID, [fastest] * 2)}


def _tf(listings: Listings, stamp_slot: int) -> dict[str, Feed]:
    names = {listing.id: base.lstrip("/") for base, listing in listings.items()} | {wire.WORLD_ID: _WORLD_FRAME}
    links = [
        (names[each.parent], names[each.id], each.slots["pose"]) for each in listings.values() if each.parent in names
    ]
    stamped, last_time = message_class("geometry_msgs/TransformStamped"), None

    def make(frame: Frame) -> Any:
        nonlocal last_time
        if frame[stamp_slot] == last_time:  # tf warns of each repeated stamp
            return None
        last_time = frame[stamp_slot]
        transforms = [
            stamped(
                header=_header(frame, stamp_slot, parent),
                child_frame_id=child,
                transform=build("geometry_msgs/Transform", [frame[slot] for slot in slots]),
            )
            for parent, child, slots in links
        ]
        return message_class("tf2_msgs/TFMessage")(transforms)

    return {"/tf": Feed("tf2_msgs/TFMessage", make, wire.WORLD_ID, [_world(listings).rates[0]] * 2)}


def _joint_state(listing: Listing, stamp_slot: int, frame: Frame) -> Any:
    fields = ("joint_names", "joint_positions", "joint_velocities", "joint_efforts")
    return message_class("sensor_msgs/JointState")(
        _header(frame, stamp_slot), *(listing.field(name, frame) for name in fields)
    )


def _joint_states(listings: Listings, stamp_slot: int) -> dict[str, Feed]:
    """A robot is a body that lists a joint that no body with a longer list does."""
    joints = {base: set(listing.slots.get("joint_positions", ())) for base, listing in listings.items()}
    feeds, covered = {}, set[int]()
    for base in sorted(joints, key=lambda base: (-len(joints[base]), listings[base].id)):
        if joints[base] - covered:
            covered |= joints[base]
            make = partial(_joint_state, listings[base], stamp_slot)
            feeds[f"{base}/joint_states"] = Feed(
                "sensor_msgs/JointState", make, listings[base].id, listings[base].rates
            )
    return feeds


def _wrench(listing: Listing, header: Any, values: list[float]) -> Any:
    return message_class("geometry_msgs/WrenchStamped")(header, build("geometry_msgs/Wrench", values))


def _imu(listing: Listing, header: Any, values: list[float]) -> Any:
    felt, turning = ([spread**2 * (cell % 4 == 0) for cell in range(9)] for spread in listing.constants["noise"])
    return message_class("sensor_msgs/Imu")(
        *(header, build("geometry_msgs/Quaternion", values[6:]), [0.0] * 9),
        *(build("geometry_msgs/Vector3", values[3:6]), turning),
        *(build("geometry_msgs/Vector3", values[:3]), felt),
    )


_SENSORS = {"FORCE_TORQUE": ("wrench", "geometry_msgs/WrenchStamped", _wrench), "IMU": ("imu", "sensor_msgs/Imu", _imu)}


def _reading(listing: Listing, base: str, stamp_slot: int, frame: Frame) -> Any:
    make = _SENSORS[listing.constants["type"]][2]
    return make(listing, _header(frame, stamp_slot, base.lstrip("/")), listing.field("measurement", frame))


def sensor_feeds(listings: Listings, stamp_slot: int) -> dict[str, Feed]:
    feeds = {}
    for base, listing in listings.items():
        if listing.constants.get("type") in _SENSORS:
            ending, message_type, _ = _SENSORS[listing.constants["type"]]
            make = partial(_reading, listing, base, stamp_slot)
            feeds[f"{base}/{ending}"] = Feed(message_type, make, listing.id, listing.rates)
    return feeds


FEEDS: dict[str, Callable[[Listings, int], dict[str, Feed]]] = {
    "clock": _clock,
    "tf": _tf,
    "joint_states": _joint_states,
}
