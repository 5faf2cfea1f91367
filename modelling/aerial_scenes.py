"""The scenes of `extensions/aerial`. What is on a wall has its x into the wall."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ambf_sim.description.adf.writing import xyz
from ambf_sim.poses import ZERO, Numbers, X, Y, Z
from modelling.assembly import Keys, Model, at, box, capsule, color, cylinder, sphere
from modelling.primitives import Painted, plain_body

_ON_WALL = at((1.95, 0, 1))


def _friction(viscous: float, dry: float) -> Keys:
    return {"joint_friction": {"viscous": viscous, "dry": dry}, "enable_motor": False}


def _square_ring(paint: str, span: tuple[float, float], inner: float, outer: float) -> list[Painted]:
    """About the x axis."""
    sides = [((span[0], side * inner, -outer), (span[1], side * outer, outer)) for side in (-1, 1)]
    sides += [((span[0], -inner, side * inner), (span[1], inner, side * outer)) for side in (-1, 1)]
    return [(paint, box(*corners)) for corners in sides]


def _bin(model: Model, origin: Numbers) -> None:
    walls = [((-0.21, -0.16, -0.04), (0.21, 0.16, 0.002))]
    walls += [((side * 0.2, -0.16, 0), (side * 0.22, 0.16, 0.17)) for side in (-1, 1)]
    walls += [((-0.22, side * 0.15, 0), (0.22, side * 0.17, 0.17)) for side in (-1, 1)]
    plain_body(model, "bin", 0, origin, [("blue", box(*each, at(origin))) for each in walls])


def room() -> Model:
    model, plane = Model("room", ""), {"normal": xyz(Z), "offset": 0}
    keys: Keys = {"shape": "plane", "geometry": plane, "collision shape": "plane", "collision geometry": plane}
    floor = model.body("floor", 0, ZERO, **keys, **color("white"), friction={"static": 1, "rolling": 0}, restitution=0)
    model.add("actuators", "stand", type="Constraint", parent=floor, passive=True)
    view = {"location": xyz((-0.7, -2.7, 2.2)), "look at": xyz((1.2, 0, 0.9)), "up": xyz(Z), "field view angle": 0.8}
    model.add("cameras", "overview_camera", **view)
    return model


def wall() -> Model:
    model = Model("wall", "")
    plain_body(model, "wall", 0, (2, 0, 1), [("steel", box((1.95, -1, 0), (2.05, 1, 2)))])
    return model


def button() -> Model:
    """At the origin, about which it is scaled."""
    model = Model("button", "")
    mount = plain_body(model, "mount", 0, ZERO, [("yellow", cylinder((-0.025, 0, 0), ZERO, 0.09))])
    cap = plain_body(model, "cap", 0.1, (-0.05, 0, 0), [("red", cylinder((-0.05, 0, 0), (-0.022, 0, 0), 0.06))])
    model.joint(
        "travel", mount, cap, X, (0, 0.01), kind="linear spring", stiffness=1000, damping=80, equilibrium_point=0
    )
    return model


def hole() -> Model:
    model = Model("hole", "")
    plain_body(model, "hole", 0, ZERO, _square_ring("orange", (-0.02, 0.02), 0.03, 0.1))
    return model


def peg() -> Model:
    model = Model("peg", "", at((-1, 0, 0.02)))
    plain_body(model, "peg", 0.01, ZERO, [("green", cylinder((-0.075, 0, 0), (0.075, 0, 0), 0.02))])
    return model


def frame() -> Model:
    model, places = Model("frame", ""), [(y, 1 + z) for y in (-0.2, 0.2) for z in (-0.2, 0.2)]
    plain_body(
        model, "pegs", 0, (1.9, 0, 1), [("red", cylinder((1.85, *each), (1.95, *each), 0.01)) for each in places]
    )
    plain_body(model, "frame", 0.01, ZERO, _square_ring("green", (-0.0125, 0.0125), 0.22, 0.25)).motion = at(
        (1.7, 0, 0.25)
    )
    return model


def cabinet() -> Model:
    model = Model("cabinet", "")
    boards = [
        ((2.1, -0.6, 0), (2.5, 0.6, 1.11)),
        ((2.1, -0.6, 1.6), (2.5, 0.6, 1.63)),
        ((2.48, -0.6, 1.11), (2.5, 0.6, 1.6)),
    ]
    boards += [((2.1, side * 0.58, 1.11), (2.5, side * 0.6, 1.6)) for side in (-1, 1)]
    case = plain_body(model, "case", 0, (1.5, 0, 0), [("copper", box(*each)) for each in boards])
    parts = [
        ("white", box((2.075, 0, 1.08), (2.095, 0.6, 1.62))),
        ("slate", box((1.99, 0.49, 1.25), (2.075, 0.51, 1.45))),
    ]
    door = plain_body(model, "door", 1, (2.02, 0.5, 1.35), parts)
    model.joint("slide", case, door, (0, -1, 0), (0, 0.6), kind="prismatic", **_friction(10, 2))
    plain_body(model, "can", 0.05, (2.26, 0.3, 1.17), [("red", cylinder((2.26, 0.3, 1.11), (2.26, 0.3, 1.23), 0.025))])
    return model


def orchard() -> Model:
    model, place = Model("orchard", ""), np.array((1.83, 0, 1.3))
    branch: list[Painted] = [("copper", capsule(place + (0, 0, 0.06), place + (0.12, 0, 0.08), 0.005))]
    twig = plain_body(model, "twig", 0, place, [], branch)
    stem = plain_body(
        model, "stem", 0.01, place, [], [("green", capsule(place + (0, 0, 0.025), place + (0, 0, 0.06), 0.003))]
    )
    joint = model.joint("graft", twig, stem, kind="fixed", passive=True)
    model.add("sensors", "strain", type="ForceTorque", joint=joint)
    model.add("actuators", "stalk", type="Constraint", parent=stem)
    plain_body(model, "lemon", 0.05, place, [("yellow", sphere(place, 0.022))])
    for number in range(6):
        own = place + (0, 0.18 * (number - 3 + (number > 2)), 0)
        stalk: list[Painted] = [("copper", capsule(own, own + (0.04, 0, 0.04), 0.004))]
        plain_body(model, f"lime_{number + 1}", 0, own, [("green", sphere(own, 0.022))], stalk)
    _bin(model, (1.72, 0.5, 0.65))
    return model


def toss() -> Model:
    model = Model("toss", "")
    _bin(model, (2.3, 0, 0))
    plain_body(model, "ball", 0.01, (-1, 0, 0.04), [("orange", sphere((-1, 0, 0.04), 0.04))], moments=(6.4e-6,) * 3)
    return model


def valve() -> Model:
    model = Model("valve", "", _ON_WALL)
    mount = plain_body(model, "mount", 0, ZERO, [("slate", cylinder((-0.07, 0, 0), ZERO, 0.03))])
    rim = [(-0.06, 0.2 * math.sin(angle), 0.2 * math.cos(angle)) for angle in np.arange(17) * math.tau / 16]
    looks: list[Painted] = [("red", capsule(rim[at], rim[at + 1], 0.012)) for at in range(16)]
    looks += [("red", capsule((-0.06, 0, 0), end, 0.008)) for end in rim[:16:4]]
    handle: list[Painted] = [("yellow", box((-0.19, -0.012, 0.1), (-0.06, 0.012, 0.3)))]
    wheel = plain_body(
        model, "wheel", 0.05, (-0.06, 0, 0), handle, looks, centre=(-0.06, 0, 0), moments=(2e-3, 1e-3, 1e-3)
    )
    model.joint("shaft", mount, wheel, X, (-math.tau, math.tau), **_friction(15, 0.2))
    return model


def slider() -> Model:
    model = Model("slider", "", _ON_WALL)
    rail = plain_body(model, "rail", 0, ZERO, [("slate", box((-0.02, -0.56, -0.02), (0, 0.56, 0.02)))])
    knob = plain_body(model, "knob", 0.2, (-0.08, 0, 0), [("orange", box((-0.13, -0.03, -0.06), (-0.02, 0.03, 0.06)))])
    model.joint("travel", rail, knob, Y, (-0.5, 0.5), -0.5, kind="prismatic", **_friction(5, 4))
    return model


def lever() -> Model:
    """It is counterweighted."""
    model, pivot = Model("lever", "", _ON_WALL), np.array((-0.05, 0, 0))
    end, weightless = pivot + 0.45 * np.array((-math.cos(0.38), 0, math.sin(0.38))), xyz(ZERO)
    mount = plain_body(model, "mount", 0, ZERO, [("slate", box((-0.08, -0.05, -0.06), (0, 0.05, 0.06)))])
    arm = plain_body(model, "lever", 2, pivot, [("grey", capsule(pivot, end, 0.014))], gravity=weightless)
    tip = plain_body(
        model, "tip", 0.2, end, [("red", capsule(end - (0, 0.14, 0), end + (0, 0.14, 0), 0.02))], gravity=weightless
    )
    model.joint(
        "hinge", mount, arm, (0, -1, 0), (0, 1.4), kind="torsion spring", stiffness=20, damping=100, equilibrium_point=0
    )
    model.joint("weld", arm, tip, kind="fixed", passive=True)
    return model


def door() -> Model:
    """Its origin is 0.7 m before the leaf, which so stays clear of a long arm at the start."""
    model = Model("door", "", at((1, 0, 0)))
    posts = [((0.66, side * 0.42, 0), (0.74, side * 0.5, 2.1)) for side in (-1, 1)] + [
        ((0.66, -0.5, 2.02), (0.74, 0.5, 2.1))
    ]
    casing = plain_body(model, "casing", 0, ZERO, [("white", box(*each)) for each in posts])
    panel: list[Painted] = [("teal", box((0.68, -0.4, 0.02), (0.72, 0.4, 2)))]
    leaf = plain_body(model, "leaf", 1, (0.7, 0.4, 1), panel, [("yellow", sphere((0.65, -0.33, 1), 0.03))])
    model.joint("hinge", casing, leaf, Z, (0, 1.6), **_friction(5, 0.2))
    return model


def window() -> Model:
    model, centre = Model("window", ""), np.array((2.0, 0, 1))
    border = [
        (paint, (kind, size, at(centre) @ place))
        for paint, (kind, size, place) in _square_ring("white", (-0.005, 0.03), 0.5, 0.55)
    ]
    glass: list[Painted] = [("blue", box((1.995, -0.5, 0.5), (2.005, 0.5, 1.5)))]
    pane = plain_body(model, "pane", 0, centre, glass, border, friction={"static": 0.2, "rolling": 0})
    for number in range(4):
        own = centre + (-0.005, 0.2 * number - 0.3, 0)
        spot = cylinder(own - (0.001, 0, 0), own + (0.001, 0, 0), 0.02)
        plain_body(model, f"stain_{number + 1}", 0, own, [], [("orange", spot)], under=pane)
    sponge = plain_body(model, "sponge", 0.05, (-1, 0, 0.04), [("yellow", box((-1.06, -0.02, 0), (-0.94, 0.02, 0.08)))])
    model.add("sensors", "touch", type="Contact", parent=sponge)
    return model


def tower() -> Model:
    model = Model("tower", "")
    plain_body(model, "face", 0, (2.1, 0, 4), [("steel", box((1.963, -1, 0), (2.263, 1, 8)))])
    plain_body(model, "mark", 0, (1.962, 0, 7), [], [("red", cylinder((1.962, 0, 7), (1.964, 0, 7), 0.08))])
    return model


SCENES: tuple[Callable[[], Model], ...] = (
    *(room, wall, button, hole, peg, frame, cabinet, orchard),
    *(toss, valve, slider, lever, door, window, tower),
)
