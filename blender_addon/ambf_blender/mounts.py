"""The `location` of bodies, and of the sensors, actuators and ghosts that they carry."""

from __future__ import annotations

from ambf_sim.description.adf.fields import Value
from ambf_sim.poses import ZERO, Array, Pose, transform

from . import frames
from .joints import scale_of
from .keys import Keys, get, read
from .models import linked
from .storage import Object, keys_of, kind_of


def carrier_of(holder: Object | None) -> Object | None:
    """A sensor on a joint is on that joint's child."""
    return linked(holder, "child") if kind_of(holder) == "joint" else holder


def written_location(keys: Keys, holder: Object | None) -> Array:
    if get(keys, "location.x") is not None:  # early files give a sensor a bare point
        return transform(position=read(keys, "location", Value.xyz, ZERO))
    if get(keys, "location") is None and kind_of(holder) == "joint":
        scale = scale_of(carrier_of(holder))
        return transform(position=[scale * each for each in read(keys_of(holder), "child pivot", Value.xyz, ZERO)])
    return read(keys, "location", Value.pose, Pose()).matrix


def write_location(part: Object, keys: Keys, holder: Object | None) -> None:
    frames.update_pose(keys, "location", part, carrier_of(holder), written_location(keys, holder))
