"""The double parallelogram of the PSM and the ECM. The remote centre is the origin, and the linkage lies towards -y."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ambf_sim.poses import Array, Numbers, X, Y, invert, moved
from modelling.assembly import Body, Item, Model, box, color, cylinder, servo, shapes
from modelling.solids import Solid, block, disc, lathe, plate, rod

DOWN = (0.0, 0.0, -1.0)
_PITCH_AXIS = (-1.0, 0.0, 0.0)
_CRANK = np.array((0.0, -0.05, 0.1414))  # each upright, and the way from the remote centre to the mast's lower pivot
_RISE = np.array((0.0, 0.0, 0.05))  # from the lower beam to the upper
_SPACING = np.array((0.0, 0.096, 0.0))  # of the uprights


class Build(NamedTuple):
    """`reach` is from the remote centre to the rear upright; `retracted` is to the top of the shaft."""

    reach: float
    retracted: float
    bore: float
    heft: float
    trim: str
    limits: tuple[tuple[float, float], ...]
    efforts: tuple[float, ...]


def aimed_at(place: Array, point: Numbers, hidden_length: float) -> list[float]:
    """The yaw, pitch and insertion that bring the end of the shaft to a point of the world."""
    x, y, z = moved(invert(place), np.array(point, float))
    exact = math.atan2(x, -z), -math.atan2(y, math.hypot(x, z)), math.hypot(x, y, z) + hidden_length
    return [round(each, 2) for each in exact]


def _cheeks(paint: str, inner: float, *circles: tuple[Array, float]) -> list[Solid]:
    flat = [(point[1], point[2], radius) for point, radius in circles]
    return [plate(paint, 0, (side * inner, side * (inner + 0.007)), *flat) for side in (-1, 1)]


def _beam(start: Array, end: Array) -> Solid:
    return plate("white", 0, (-0.012, 0.012), (start[1], start[2], 0.0115), (end[1], end[2], 0.0115))


def _base(model: Model, build: Build) -> Body:
    front, height = -build.reach - 0.07, model.place[2, 3]
    looks = [
        lathe("white", (0, front - 0.15, 0), Y, ((0, 0.035), (0.006, 0.05), (0.02, 0.056), (0.14, 0.056))),
        disc(build.trim, (0, front - 0.005, 0), Y, 0.053, 0.012),
    ]
    foot = np.array((0, front - 0.08, -height))
    stand = shapes(
        [cylinder(foot, foot + np.array((0, 0, height)), 0.036), cylinder(foot, foot - np.multiply(DOWN, 0.016), 0.1)]
    )
    model.body(
        "stand", 0, (0, 0, 0), compound_shape=stand, compound_collision_shape=stand, passive=True, **color("slate")
    )
    return model.body("base", 0, (0, 0, 0), looks, [cylinder((0, front - 0.15, 0), (0, front, 0), 0.056)])


def _mast(model: Model, build: Build) -> Body:
    top, bore = build.retracted + 0.1, build.bore
    low, high = (-0.018, -0.068, 0.058), (0.018, -0.036, top)
    looks = [
        block("white", low, high, 0.008),
        block(build.trim, (-0.019, -0.069, top), (0.019, -0.035, top + 0.012), 0.008),
        block("steel", (-0.007, -0.037, 0.1), (0.007, -0.032, top - 0.01), 0.001),
        plate("slate", 2, (0.052, 0.072), (0, -0.052, 0.02), (0, 0, bore + 0.007)),
        lathe(
            "steel",
            (0, 0, 0),
            (0, 0, 1),
            ((-0.022, bore), (-0.02, bore + 0.001), (0.04, bore + 0.001), (0.052, bore + 0.005)),
        ),
        rod("black", (0, 0, -0.003), (0, 0, 0.003), bore + 0.0012),
        rod(build.trim, (0, 0, 0.072), (0, 0, 0.082), bore + 0.005),
        *(disc("steel", pivot, X, 0.007, 0.042) for pivot in (_CRANK, _CRANK + _RISE)),
    ]
    return model.body("mast", 0.45 * build.heft, _CRANK, looks, [box(low, high)])


def linkage(model: Model, build: Build, start: Numbers) -> tuple[Body, Body, list[Item]]:
    """The base, the carriage that a tool goes on, and the yaw, pitch and insertion joints."""
    rear, heft = np.array((0, -build.reach, 0)), build.heft
    front, weight = rear + _SPACING, rear - 0.53 * _CRANK
    knee, top = rear + _CRANK, rear + _CRANK + _RISE
    base = _base(model, build)
    looks = [
        disc("slate", rear - (0, 0.06, 0), Y, 0.044, 0.02),
        plate("slate", 0, (-0.013, 0.013), (rear[1] - 0.04, 0, 0.026), (front[1], 0, 0.019)),
    ]
    yaw_link = model.body("yaw_link", heft, rear, looks)
    looks = [
        *_cheeks("grey", 0.014, (weight, 0.02), (rear, 0.023), (knee, 0.016), (top, 0.014)),
        *(disc("slate", weight + np.multiply(X, side), X, 0.034, 0.03) for side in (-0.036, 0.036)),
        *(disc("steel", pivot, X, 0.007, 0.048) for pivot in (knee, top)),
        disc(build.trim, rear, X, 0.014, 0.05),
    ]
    rear_link = model.body("rear_link", 3 * heft, rear, looks, centre=weight)
    looks = _cheeks("grey", 0.014, (front, 0.015), (front + _CRANK, 0.013))
    looks += [disc("steel", pivot, X, 0.007, 0.048) for pivot in (front, front + _CRANK)]
    front_link = model.body("front_link", 0.15 * heft, front, looks, passive=True)
    lower = model.body("lower_beam", 0.2 * heft, knee, [_beam(knee, _CRANK)], passive=True)
    beam = box(top - (0.012, 0, 0.011), _CRANK + _RISE + (0.012, -0.03, 0.011))
    upper = model.body("upper_beam", 0.2 * heft, top, [_beam(top, _CRANK + _RISE)], [beam], passive=True)
    mast, seat = _mast(model, build), build.retracted
    looks = [block("slate", (-0.03, -0.036, seat - 0.012), (0.03, -0.022, seat + 0.088), 0.008, axis=1)]
    carriage = model.body("carriage", 0.25 * heft, (0, 0, seat), looks)

    yaw, pitch, insertion = start[:3]
    motors = [servo(effort, speed) for effort, speed in zip(build.efforts, (1.0, 1.0, 0.25), strict=False)]
    joints = [
        model.joint("yaw", base, yaw_link, (0, -1, 0), build.limits[0], yaw, **motors[0]),
        model.joint("pitch", yaw_link, rear_link, _PITCH_AXIS, build.limits[1], pitch, **motors[1]),
    ]
    for name, parent, child, sign, pivot in (
        ("front_foot", yaw_link, front_link, 1, front),
        ("lower_rear", rear_link, lower, -1, knee),
        ("upper_rear", rear_link, upper, -1, top),
        ("lower_mast", lower, mast, 1, _CRANK),
        ("lower_front", front_link, lower, -1, front + _CRANK),
        ("upper_mast", upper, mast, 1, _CRANK + _RISE),
    ):
        model.joint(name, parent, child, _PITCH_AXIS, None, sign * pitch, pivot=pivot, passive=True)
    slide = model.joint("insertion", mast, carriage, DOWN, build.limits[2], insertion, kind="prismatic", **motors[2])
    return base, carriage, [*joints, slide]
