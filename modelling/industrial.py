"""A redundant serial arm, and a delta robot."""

from __future__ import annotations

import math

import numpy as np

from ambf_sim.poses import Array, X, Y, Z, moved
from modelling.assembly import Body, Model, at, capsule, cylinder, servo, sphere
from modelling.solids import Solid, ball, bent, disc, lathe, plate, rod, tube

_SHOULDER, _ELBOW, _WRIST, _FLANGE = 0.34, 0.74, 1.14, 1.266  # m up the straight arm


def _neck(hub: float, end: float, side: int, radius: float, end_radius: float) -> list[Solid]:
    """From one side of a bending joint to the turning joint above or below it."""
    share = np.linspace(0, 1, 12)
    blend = share**2 * (3 - 2 * share)
    path = np.column_stack((0 * share, side * 0.4 * radius * (1 - blend), hub + (end - hub) * share))
    return [
        tube("white", path, 0.72 * radius + (end_radius - 0.72 * radius) * blend),
        lathe(
            "white",
            (0, 0, hub),
            (0, side, 0),
            [(a * radius, r * radius) for a, r in ((0.03, 1), (0.7, 1), (1, 0.88), (1.2, 0.66))],
        ),
        disc("orange", (0, side * 1.2 * radius, hub), Y, 0.55 * radius, 0.008),
        disc("slate", (0, 0, hub), Y, 0.94 * radius, 0.01),
        disc("slate", (0, 0, end), Z, end_radius + 0.001, 0.012),
    ]


def seven_joint_arm(place: Array) -> Model:
    model = Model("seven", "seven", place)
    looks = [lathe("slate", (0, 0, 0), Z, ((0, 0.11), (0.02, 0.11), (0.03, 0.09), (0.12, 0.072), (0.154, 0.07)))]
    base = parent = model.body("base", 0, (0, 0, 0), looks, [cylinder((0, 0, 0), (0, 0, 0.15), 0.085)])
    links = (  # mass, pivot, the neck's numbers, limit, start, effort
        (4, 0.16, (_SHOULDER, 0.16, 1, 0.074, 0.068), 2.96, 0, 180),
        (4, _SHOULDER, (_SHOULDER, 0.54, -1, 0.074, 0.062), 2.09, 0.4, 180),
        (3, 0.54, (_ELBOW, 0.54, -1, 0.066, 0.062), 2.96, 0, 110),
        (2.7, _ELBOW, (_ELBOW, 0.94, 1, 0.066, 0.052), 2.09, 1.5, 110),
        (1.7, 0.94, (_WRIST, 0.94, 1, 0.052, 0.052), 2.96, 0, 110),
        (1.8, _WRIST, (_WRIST, 1.225, -1, 0.052, 0.042), 2.09, 1.0, 40),
    )
    joints = []
    for number, (mass, height, neck, limit, start, effort) in enumerate(links, 1):
        hub, end, _, radius, end_radius = neck
        touch = (
            [capsule((0, 0, hub), (0, 0, hub + 0.6 * (end - hub)), end_radius)]
            if number < 6
            else [sphere((0, 0, hub), radius)]
        )
        link = model.body(f"link_{number}", mass, (0, 0, height), _neck(*neck), touch)
        axis = Z if number % 2 else Y
        joints.append(model.joint(f"joint_{number}", parent, link, axis, (-limit, limit), start, **servo(effort, 1.2)))
        parent = link
    looks = [lathe("steel", (0, 0, 1.231), Z, ((0, 0.04), (0.018, 0.04), (0.022, 0.031), (0.035, 0.031)))]
    looks += [
        disc("black", (0.022 * math.cos(a), 0.022 * math.sin(a), _FLANGE), Z, 0.003, 0.001)
        for a in np.arange(6) * math.pi / 3
    ]
    flange = model.body(
        "flange", 0.3, (0, 0, _FLANGE), looks, [cylinder((0, 0, 1.235), (0, 0, _FLANGE), 0.035)], rotor=1e-3
    )
    joints.append(model.joint("joint_7", parent, flange, Z, (-3.05, 3.05), **servo(40, 2)))
    model.add("arms", "arm", base=base, tip=flange, joints=joints)
    return model


_TOP, _HUB, _BICEP, _FOREARM, _PLATE, _STRUTS = (
    0.62,
    0.1,
    0.16,
    0.38,
    0.035,
    0.028,
)  # m; the last three are halves or radii
_LEVEL = _TOP - math.sqrt(_FOREARM**2 - (_HUB + _BICEP - _PLATE) ** 2)
_LEGS = [at(heading=number * math.tau / 3) for number in range(3)]


def _delta_base(model: Model) -> Body:
    looks = [disc("white", (0, 0, _TOP + 0.05), Z, 0.17, 0.025), disc("blue", (0, 0, _TOP + 0.07), Z, 0.09, 0.02)]
    for leg in _LEGS:
        post = bent(((-0.1, 0, _TOP + 0.05), (-0.36, 0, _TOP + 0.05), (-0.36, 0, 0)), 0.12)
        own = [
            rod("slate", (_HUB, 0.015, _TOP), (_HUB, 0.095, _TOP), 0.036),
            tube("grey", post, 0.011),
            rod("slate", (-0.36, 0, 0), (-0.36, 0, 0.012), 0.04),
        ]
        looks += [solid.placed(leg) for solid in own]
    return model.body("base", 0, (0, 0, 0), looks, [cylinder((0, 0, _TOP + 0.04), (0, 0, _TOP + 0.08), 0.17)])


def delta(place: Array) -> Model:
    model = Model("delta", "delta", place)
    base = _delta_base(model)
    looks = [
        disc("blue", (0, 0, _LEVEL), Z, 0.034, 0.014),
        lathe("black", (0, 0, _LEVEL), (0, 0, -1), ((0, 0.007), (0.03, 0.007), (0.04, 0.016))),
    ]
    looks += [disc("steel", (_PLATE, 0, _LEVEL), Y, 0.004, 2 * _STRUTS).placed(leg) for leg in _LEGS]
    platform = model.body(
        "platform", 0.15, (0, 0, _LEVEL), looks, [cylinder((0, 0, _LEVEL - 0.04), (0, 0, _LEVEL), 0.016)], rotor=1e-4
    )
    reach, motors = _HUB + _BICEP, []
    for number, leg in enumerate(_LEGS, 1):
        looks = [
            plate("white", 1, (-0.012, 0.012), (_TOP, _HUB, 0.026), (_TOP, reach, 0.012)),
            disc("steel", (reach, 0, _TOP), Y, 0.004, 2 * _STRUTS),
        ]
        origin = moved(leg, np.array((_HUB, 0, _TOP)))
        bicep = model.body(f"arm_{number}", 0.25, origin, [solid.placed(leg) for solid in looks], rotor=1e-3)
        motors.append(model.joint(f"motor_{number}", base, bicep, leg[:3, :3] @ Y, (-0.6, 1.2), **servo(10, 3)))
        for side, letter in ((-1, "a"), (1, "b")):
            top, bottom = moved(leg, np.array(((reach, side * _STRUTS, _TOP), (_PLATE, side * _STRUTS, _LEVEL))))
            looks = [rod("black", top, bottom, 0.004), ball("steel", top, 0.008), ball("steel", bottom, 0.008)]
            strut = model.body(f"strut_{number}{letter}", 0.04, top, looks, passive=True)
            model.joint(f"{strut.name}_top", bicep, strut, X, kind="p2p", passive=True)
            model.joint(f"{strut.name}_end", strut, platform, X, kind="p2p", pivot=bottom, passive=True)
    return model
