"""What the panel says of a selected sensor, actuator, ghost or vehicle."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ambf_client.topics.names import AMOUNTS
from ambf_client.transports.listing import Listing

Rows = dict[str, Sequence[float] | str]


def _names(names: Iterable[Any]) -> str:
    return ", ".join(dict.fromkeys(name.data.rpartition("/")[2] for name in names if name.data)) or "nothing"


def _sensor(listing: Listing, frame: Sequence[float]) -> Rows:
    values, kind = listing.field("measurement", frame), listing.constants["type"]
    if kind == "FORCE_TORQUE":
        return {"force (N)": values[:3], "torque (N m)": values[3:]}
    if kind == "IMU":
        return {"felt (m/s^2)": values[:3], "gyro (rad/s)": values[3:6]}
    return {
        "rays hit": f"{sum(value > 0 for value in values)} of {len(values)}",
        "deepest": [max(values, default=0.0)],
        "senses": _names(listing.field("sensed_objects", frame)),
    }


def readout(listing: Listing, frame: Sequence[float]) -> Rows:
    if listing.kind == "Sensor":
        return _sensor(listing, frame)
    if listing.kind == "ContactSensor":
        return {"touches": _names(event.object_name for event in listing.field("contact_events", frame))}
    if listing.kind == "GhostObject":
        return {"senses": _names(listing.field("sensed_objects", frame))}
    if listing.kind == "Actuator" and listing.constants["type"] != "CONSTRAINT":
        amounts = {f"{name} (ml)": [1e6 * frame[listing.slots[name]]] for name in AMOUNTS if name in listing.slots}
        return {"actuated": "yes" if listing.field("actuated", frame) else "no", **amounts}
    if listing.kind == "Actuator":
        return {"holds": "a body" if listing.field("actuated", frame) else "nothing"}
    return {"wheels": str(listing.constants["wheel_count"])} if listing.kind == "Vehicle" else {}


def plotted(rows: Rows) -> dict[str, float]:
    return {
        f"{name} {axis}" if len(values) > 1 else name: value
        for name, values in rows.items()
        if not isinstance(values, str)
        for axis, value in zip("xyz", values, strict=False)
    }
