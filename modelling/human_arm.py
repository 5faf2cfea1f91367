"""The OpenSim model of `extensions/musculoskeletal`. Its numbers are round ones of about an adult's size: y is up."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ambf_sim.poses import Numbers, Z
from modelling.solids import Solid, ball, block, rod, tube

_UPPER_ARM, _SHOULDER = 0.3, (0, 1.4, 0)
# Type, strength, the lengths of fibre and tendon, points, and what it wraps around.
_MUSCLES: dict[str, tuple[str, float, float, float, list[tuple[str, Numbers]], str]] = {
    "biceps": (
        "Millard2012EquilibriumMuscle",
        900,
        0.13,
        0.205,
        [
            ("scapula", (0.025, 0.02, -0.02)),
            ("humerus", (0.03, -0.05, 0)),
            ("humerus", (0.03, -0.2, 0)),
            ("forearm", (0.01, -0.05, 0)),
        ],
        "trochlea",
    ),
    "brachialis": (
        "Millard2012EquilibriumMuscle",
        1000,
        0.09,
        0.065,
        [("humerus", (0.012, -0.16, 0.008)), ("forearm", (0.008, -0.032, 0.008))],
        "trochlea",
    ),
    "triceps": (
        "Thelen2003Muscle",
        1500,
        0.12,
        0.15,
        [("humerus", (-0.014, -0.06, 0)), ("humerus", (-0.03, -0.22, 0)), ("forearm", (-0.014, -0.03, 0))],
        "olecranon",
    ),
    "front_deltoid": (
        "Thelen2003Muscle",
        1100,
        0.1,
        0.085,
        [("scapula", (0.03, 0.035, -0.04)), ("scapula", (0.045, 0.005, 0.005)), ("humerus", (0.011, -0.12, 0.01))],
        "",
    ),
    "back_deltoid": (
        "Thelen2003Muscle",
        800,
        0.11,
        0.08,
        [("scapula", (-0.04, 0.03, -0.05)), ("scapula", (-0.045, 0.005, 0.005)), ("humerus", (-0.011, -0.12, 0.01))],
        "",
    ),
}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else " ".join(f"{each:g}" for each in np.ravel(value))


def _tag(kind: str, name: str = "", *children: list[str], **properties: Any) -> list[str]:
    inside = [f"<{key}>{_text(value)}</{key}>" for key, value in properties.items()]
    inside += (line for child in children for line in child)
    return [f'<{kind} name="{name}">' if name else f"<{kind}>", *(f"  {line}" for line in inside), f"</{kind}>"]


def _set(kind: str, members: Iterable[list[str]]) -> list[str]:
    return _tag(kind, kind.lower(), _tag("objects", "", *members))


def _body(name: str, mass: float, below: float, moment: float, *wraps: list[str]) -> list[str]:
    mesh = _tag("attached_geometry", "", _tag("Mesh", f"{name}_bone", socket_frame="..", mesh_file=f"{name}.vtp"))
    held = [_set("WrapObjectSet", wraps)] if wraps else []
    return _tag(
        "Body", name, mesh, *held, mass=mass, mass_center=(0, -below, 0), inertia=(moment, moment / 8, moment, 0, 0, 0)
    )


def _joint(kind: str, name: str, parent: str, place: Numbers, child: str, *coordinates: list[str]) -> list[str]:
    frames = _tag("frames", "", _tag("PhysicalOffsetFrame", "seat", socket_parent=parent, translation=place))
    listed = [_tag("coordinates", "", *coordinates)] if coordinates else []
    return _tag(kind, name, *listed, frames, socket_parent_frame="seat", socket_child_frame=f"/bodyset/{child}")


def _on(kind: str, name: str, body: str, place: Numbers) -> list[str]:
    return _tag(kind, name, socket_parent_frame=f"/bodyset/{body}", location=place)


def _muscle(name: str) -> list[str]:
    kind, strength, fibre, tendon, points, obstacle = _MUSCLES[name]
    listed = _set("PathPointSet", (_on("PathPoint", f"{name}_{at}", *each) for at, each in enumerate(points, 1)))
    wrap = _tag("PathWrap", f"{name}_wrap", wrap_object=obstacle, range=(len(points) - 1, len(points)))
    path = _tag("GeometryPath", "path", listed, *[_set("PathWrapSet", [wrap])] * bool(obstacle))
    return _tag(kind, name, path, max_isometric_force=strength, optimal_fiber_length=fibre, tendon_slack_length=tendon)


def _limit(coordinate: str, low: float, high: float) -> list[str]:
    keys = {"upper_stiffness": 2, "lower_stiffness": 2, "damping": 0.02, "transition": 5}
    return _tag(
        "CoordinateLimitForce", f"{coordinate}_stops", coordinate=coordinate, lower_limit=low, upper_limit=high, **keys
    )


def model_text() -> str:
    wraps = (
        _tag(
            "WrapCylinder",
            name,
            translation=(0, -_UPPER_ARM, 0),
            xyz_body_rotation=(0, 0, turn),
            quadrant=side,
            radius=radius,
            length=0.06,
        )
        for name, turn, side, radius in (("trochlea", 0.8, "x", 0.017), ("olecranon", 0.8, "-x", 0.021))
    )
    bodies = (
        _body("scapula", 0.5, 0, 0.002),
        _body("humerus", 2, 0.13, 0.015, *wraps),
        _body("forearm", 1.6, 0.17, 0.022),
    )
    joints = (
        _joint("WeldJoint", "girdle", "/ground", _SHOULDER, "scapula"),
        _joint(
            "PinJoint",
            "shoulder",
            "/bodyset/scapula",
            (0, 0, 0),
            "humerus",
            _tag("Coordinate", "shoulder_flexion", range=(-0.8, 1.6)),
        ),
        _joint(
            "PinJoint",
            "elbow",
            "/bodyset/humerus",
            (0, -_UPPER_ARM, 0),
            "forearm",
            _tag("Coordinate", "elbow_flexion", default_value=0.3, range=(0, 2.4)),
        ),
    )
    forces = *map(_muscle, _MUSCLES), _limit("shoulder_flexion", -45, 90), _limit("elbow_flexion", 0, 135)
    markers = (
        _on("Marker", "epicondyle", "humerus", (0, -_UPPER_ARM, 0.035)),
        _on("Marker", "wrist", "forearm", (0, -0.26, 0.03)),
    )
    sets = _set("BodySet", bodies), _set("JointSet", joints), _set("ForceSet", forces), _set("MarkerSet", markers)
    model = _tag("Model", "human_arm", _tag("Ground", "ground"), *sets, gravity=(0, -9.81, 0))
    header = (
        "<!-- A right arm with five muscles, in OpenSim's format -->",
        "<!-- Written by modelling/human_arm.py. -->",
    )
    return "\n".join((*header, '<OpenSimDocument Version="40000">', *model, "</OpenSimDocument>", ""))


def _polydata(solids: Sequence[Solid]) -> str:
    lines = ['<VTKFile type="PolyData">', "<PolyData>"]
    for _, points, faces in solids:
        arrays = [
            f'<DataArray {keys} format="ascii"> {_text(numbers)} </DataArray>'
            for keys, numbers in (
                ('type="Float32" NumberOfComponents="3"', points.round(4) + 0.0),
                ('type="Int32" Name="connectivity"', np.concatenate(faces)),
                ('type="Int32" Name="offsets"', np.cumsum([len(each) for each in faces])),
            )
        ]
        lines += (
            f'<Piece NumberOfPoints="{len(points)}" NumberOfPolys="{len(faces)}">',
            "<Points>",
            arrays[0],
            "</Points>",
        )
        lines += "<Polys>", *arrays[1:], "</Polys>", "</Piece>"
    return "\n".join((*lines, "</PolyData>", "</VTKFile>", ""))


def _shaft(top: Numbers, bottom: Numbers, *radii: float) -> Solid:
    along = np.linspace(0, 1, 9)
    return tube(
        "",
        np.add(top, np.outer(along, np.subtract(bottom, top))),
        np.polyval(np.polyfit((0, 0.5, 1), radii, 2), along).tolist(),
    )


def bones() -> dict[str, str]:
    elbow, axis = np.array((0, -_UPPER_ARM, 0)), np.array(Z)
    hand = [block("", (-0.009, -0.33, -0.03), (0.009, -0.26, 0.03), 0.008, axis=1)]
    hand += [_shaft((0, -0.325, z), (0.03, -0.395, z), 0.006, 0.0055, 0.005) for z in (-0.022, -0.007, 0.008, 0.023)]
    parts = {
        "scapula": [
            _shaft((0.01, 0.035, -0.005), (0.05, 0.03, -0.15), 0.01, 0.007, 0.01),
            _shaft((-0.005, 0.005, -0.025), (-0.06, -0.07, -0.11), 0.017, 0.02, 0.008),
            _shaft((0, 0.033, 0), (-0.06, 0.02, -0.11), 0.01, 0.009, 0.006),
        ],
        "humerus": [
            ball("", (0, 0, 0), 0.024),
            _shaft((0, 0, 0), elbow, 0.017, 0.01, 0.015),
            rod("", elbow - 0.028 * axis, elbow + 0.028 * axis, 0.015),
        ],
        "forearm": [
            _shaft((-0.004, 0.005, -0.012), (0, -0.26, -0.013), 0.012, 0.007, 0.008),
            _shaft((0, -0.012, 0.014), (0, -0.26, 0.014), 0.009, 0.007, 0.012),
            *hand,
        ],
    }
    return {f"{name}.vtp": _polydata(solids) for name, solids in parts.items()}
