"""The arrays that the kernels work on."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

ROUNDED, BALL, BOX, CYLINDER, HULL = range(5)  # a piece: up to three points with a radius, or what the name says
TOUCH, TIE, SLIDE, TRACK = range(4)  # a contact: one-sided; fixed; fixed along its normal; fixed across it
FIRM, LIMIT, GRIP, FRICTION = range(4)  # a row: two-sided; one-sided; a contact's normal; friction
WORLD = 0  # the proxy that never moves


def record(floats: str = "", integers: str = "", **arrays: Any) -> np.dtype[Any]:
    """Each of `arrays` is a shape of floats, or a type and a shape."""
    fields: list[Any] = [(name, "f8") for name in floats.split()] + [(name, "i8") for name in integers.split()]
    for name, layout in arrays.items():
        is_typed = isinstance(layout, tuple) and isinstance(layout[0], str)
        fields.append((name, *layout) if is_typed else (name, "f8", layout))
    return np.dtype(fields, align=True)


# A soft body or a chain. Each pair of integers is a range in one of the scene's arrays.
BODY = record(
    "radius edge friction damping drag pressure gas firmness inflation rest_volume rest_area matching link_stiffness "
    "viscosity mass crush burden loose_burden speed spread drift odometer",
    "iterations tree leaves is_chain is_solid has_faces self_gap",
    **dict.fromkeys(("nodes", "features", "tets", "panels", "hinges", "springs"), ("i8", 2)),
    gravity=3,
    turn=4,
)
# `metric` is the shear modulus times the rest volume and the inverse of the edges' Gram matrix, upper triangle only.
ELEMENT = record("inverse_size shear bulk rest_stiffness", nodes=("u4", 4), metric=6)
HINGE = record("stiffness rest", nodes=("u4", 4), weights=4)
SPRING = record("rest_squared", nodes=("u4", 2))
# A surface triangle, or a segment with its second node twice. `owns` has bits for the nodes and edges it answers for.
FEATURE = record("due", "size owns ignores is_buried", nodes=("u4", 3))
# What detection knows of a node. The rest of it is in plain arrays.
MARK = record("distance due crowd pinch_mass strength", "stamp link pressed_by", local=3, normal=3, outward=3, press=3)
# A convex part of a rigid body, in the body's inertial frame.
PIECE = record("radius", "kind", axes=(3, 3), centre=3, half=3, points=("i8", 2), planes=("i8", 2))
# A rigid body as this solver sees it. Rows of the twists and impulses are linear, then angular.
PROXY = record(
    "inverse_mass own_mass loose_mass friction crowd load",
    "first_piece piece_count tree leaves is_known is_near",
    centre=3,
    quaternion=4,
    axes=(3, 3),
    inverse_moments=3,
    inverse_inertia=(3, 3),
    **dict.fromkeys(
        ("twist", "gain", "impulse", "last_impulse", "chain_impulse", "velocity", "moved", "stepped"), (2, 3)
    ),
)
# The weighted nodes, less the point `lever` from the proxy's centre, are `gap` along `normal` and `slip` across it.
# Only one between sheets has a `thickness`.
CONTACT = record(
    "gap friction limit strength rate pushed scale thickness",
    "kind count proxy key has_link",
    nodes=("u4", 6),
    weights=6,
    **dict.fromkeys(("normal", "lever", "slip", "rubbed", "force", "last"), 3),
)
# Weighted nodes held at `point` of a proxy; with a `direction`, only along that.
PIN = record("", "count proxy", nodes=("u4", 4), weights=4, point=3, direction=3)
# A segment of the line that a needle and its thread pass along: `ends` in a proxy's frame, or else two nodes.
GUIDE = record("", "proxy", ends=(2, 3), nodes=("u4", 2))
# A point of tissue that a guide in the range `guides` runs through. `guide` is -1 once it has slipped off.
HOLE = record("limit", "guide key", nodes=("u4", 4), weights=4, guides=("i8", 2))
LINK = record(
    "mass linear_decay angular_decay firmness",
    "node body",
    centre=3,
    quaternion=4,
    moments=3,
    gravity=3,
    twist=(2, 3),
    load=(2, 3),
    ends=(2, 3),
)
# From the link `first`, or with -1 from the proxy, to the link `second`. The angles are about x, y and z.
JOINT = record(
    "stretching effort goal approach speed most_effort angle rate",
    "first second proxy is_isotropic is_swapped",
    pivots=(2, 3),
    frames=(2, 4),
    forces=6,
    **dict.fromkeys(("stiffness", "damping", "rest", "low", "high"), 3),
)
MEMORY = record("scale", "key tick", force=3, normal=3)  # of a contact in the last step
# One scalar force on one or two links: `scale` (bias - damping jacobian . velocities).
ROW = record("bias damping scale force limit", "kind first second owner part", jacobian=12, direction=(2, 3))
STATUS = record("rest_rate excess", "contacts tick mask overflow stamp is_pinching joint_rows")


class Scene(NamedTuple):
    """Everything that a step reads and writes. The first group has a row for each node."""

    x: Any
    v: Any
    rest: Any
    start: Any
    before: Any
    ahead: Any
    force: Any
    external: Any
    fitted: Any
    strides: Any
    lag: Any
    kept: Any
    mass: Any
    own_w: Any
    w: Any
    excess: Any
    marks: Any
    by_piece: Any  # a body's nodes sorted by piece, each with the row at which its piece ends

    bodies: Any
    elements: Any
    hinges: Any
    springs: Any
    features: Any
    boxes: Any

    proxies: Any
    pieces: Any
    points: Any
    planes: Any
    meets_rigid: Any
    meets_soft: Any

    pins: Any
    guides: Any
    holes: Any
    contacts: Any
    older: Any

    links: Any
    joints: Any
    rows: Any
    matrix: Any
    profile: Any
    solution: Any

    scratch: Any
    status: Any
