"""The scenery of the learning tasks. The table's top is the plane z = 0."""

from __future__ import annotations

from ambf_sim.description.adf.writing import pose, xyz
from modelling.assembly import Model, at, box, color, shapes
from modelling.solids import block

_BED = 0.002  # m thick


def table() -> Model:
    model, corners = Model("table", "table"), ((-0.3, -0.3, -0.02), (0.2, 0.3, 0))
    looks = {"compound shape": shapes([box(*corners)]), **color("teal")}
    model.body("top", 0, (0, 0, 0), (), [box(*corners)], restitution=0, **looks)
    lens = {"clipping_plane": {"near": 0.01, "far": 5}, "field_view_angle": 0.7}
    view = {"location": xyz((0.13, 0, 0.125)), "look_at": xyz((0, 0, 0.012)), "up": xyz((0, 0, 1))}
    model.add("cameras", "overview", **view, **lens)
    beam = {"location": xyz((0.2, 0.1, 0.6)), "direction": xyz((-0.2, -0.1, -0.6))}
    model.add("lights", "lamp", **beam, cutoff_angle=0.7, shadow_quality=3)
    return model


def flap() -> Model:
    """It is fixed to its bed along its far end."""
    model, corners, half = Model("tissue", "flap"), ((-0.03, -0.022, 0), (0.03, 0.022, _BED)), 0.0025
    bed = model.body("bed", 0, (0, 0, 0), [block("white", *corners, 0.006)], [box(*corners)])
    root = shapes([box((-0.1, -0.1, -0.1), (-0.019, 0.1, 0.1))])
    model.add(
        "soft bodies",
        "flap",
        location=pose(at((0, 0, _BED + half + 0.0002))),
        shape="box",
        geometry=xyz((0.04, 0.03, 2 * half)),
        tissue={"youngs modulus": 10000, "poissons ratio": 0.45, "element size": 0.005},
        self_contact=False,
        anchors=[each | {"parent": bed} for each in root],
        color_rgba={"r": 0.87, "g": 0.47, "b": 0.44, "a": 1},
    )
    return model


def ball() -> Model:
    model = Model("target", "target")
    model.body("ball", 0, (0, 0, 0.004), shape="sphere", geometry={"radius": 0.004}, **color("red"))
    return model
