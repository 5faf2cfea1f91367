"""A wound between two lips of tissue, and a needle with thread to close it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ambf_sim.description.adf.writing import pose, xyz
from ambf_sim.poses import ZERO, Array, Numbers, X, Z, moved, rotation_about, transform
from ambf_sim.scoring.stitches import BITE, GAP, LIP_DEPTH, LIP_WIDTH, LIPS, NEEDLE, TOP, Stitches
from modelling import bowel
from modelling.assembly import Keys, Model, at, box, capsule, shapes
from modelling.flesh import Tinted, tinted_text
from modelling.solids import PAINTS, disc, tube

_TRAY, _REST = 0.002, 0.008  # m: heights
_FLESH = {"youngs modulus": 30000, "poissons ratio": 0.4, "stiffening": 2, "strength": 3000000, "element size": 0.0034}
_SEROSA: Keys = {"preset": "tissue", "pattern size": 0.035, "vessels": 0.9, "bumps": 0.6}
_WIRE = 0.00035  # m: the needle's radius
_LYING = transform(rotation_about(X, math.pi), (0.0, 0.0, _REST + _WIRE))
_NEEDLE_PLACE = np.array((0.012, 0.052, 0.0))


def _lip_looks(length: float, side: int, marks: Sequence[float]) -> list[Tinted]:
    """With a dot of ink at each mark."""
    dots = [disc("ink", (side * BITE, y, TOP), Z, 0.0006, 0.0001) for y in marks]
    return [bowel.lip(length, side), *(Tinted(dot, np.tile(PAINTS["ink"][0], (len(dot.vertices), 1))) for dot in dots)]


def wound(exercise: type[Stitches], length: float) -> Model:
    """Each lip is fixed to a bed of its own, so that the two can be pulled apart."""
    model, tray = Model(exercise.label, exercise.label), ((-0.12, -0.12, 0), (0.12, 0.14, _TRAY))

    def drawn(name: str, looks: Sequence[Tinted], origin: Numbers = ZERO, finish: Keys = _SEROSA) -> Keys:
        model.meshes[f"{name}.obj"] = tinted_text(looks, origin)
        labels = {"pbr material": finish, "semantic class": finish["preset"]}
        return {"mesh": f"{name}.obj", "use material": False, **labels}

    fat = drawn("bowel_mesentery", [bowel.mesentery(_TRAY)], finish={"preset": "fat", "vessels": 1})
    model.body("tray", 0, (0, 0, 0), (), [box(*tray)], restitution=0).keys |= fat
    model.add("ghost objects", "bowel", passive=True, collision_mesh="", **drawn("bowel_loops", bowel.loops()))
    for name, side in LIPS.items():
        middle, half = side * (GAP + LIP_WIDTH) / 2, np.array((LIP_WIDTH, length, 0)) / 2
        low, high = (middle, 0, _TRAY) - half, (middle, 0, TOP - LIP_DEPTH) + half
        limb = drawn(f"{exercise.label}_{name}_bed", [bowel.limb(length, side)])
        bed = model.body(f"{name}_bed", 0, (0, 0, 0), (), [box(low, high)], collision_groups=[1])
        bed.keys |= limb
        centre = (middle, 0, TOP - LIP_DEPTH / 2)
        bottom = shapes([box((-1, -1, -LIP_DEPTH), (1, 1, 0.0005 - LIP_DEPTH / 2))])[0]
        model.add(
            "soft bodies",
            f"{name}_lip",
            location=pose(at(centre)),
            **drawn(f"{exercise.label}_{name}_lip", _lip_looks(length, side, exercise.marks), centre),
            collision_shape="box",
            collision_geometry=xyz((LIP_WIDTH, length, LIP_DEPTH)),
            tissue=_FLESH,
            self_contact=False,
            collision_groups=[2],  # its fixed bottom need not be kept off its bed
            anchors=[bottom | {"parent": bed}],
        )
    return model


def _arc(count: int) -> Array:
    angles = np.linspace(0, math.pi, count)
    return NEEDLE * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))


def suture(length: float) -> Model:
    """A 26 mm needle with 2-0 silk. It lies on a rest that leaves room for jaws around its tail."""
    model = Model("silk", "silk", at(_NEEDLE_PLACE, -math.pi / 2))
    steps = ((-0.012, -0.012, _TRAY), (0.0, 0.003, _REST)), ((0.0, -0.012, _TRAY), (0.011, -0.0063, _REST))
    rest = model.body("rest", 0, (0, 0, 0), (), [box(*each) for each in steps], pbr_material="cloth")
    model.meshes["silk_rest.obj"] = tinted_text([bowel.swab(*each) for each in steps])
    rest.keys |= {"mesh": "silk_rest.obj", "use material": False}
    looks = [tube("steel", _arc(25), np.minimum(_WIRE, np.linspace(0.0023, 0.00003, 25)))]
    touch = [capsule(*pair, _WIRE) for pair in itertools.pairwise(_arc(9))]
    keys: Keys = {"damping": {"linear": 0.9, "angular": 0.9}, "restitution": 0, "semantic class": "needle"}
    needle = model.body("needle", 0.0005, (0, 0, 0), looks, touch, centre=(0, 2 * NEEDLE / math.pi, 0), **keys)
    needle.motion = _LYING
    model.add("actuators", "point", type="Needle", parent=needle, radius=NEEDLE, puncture_force=0.1, friction=40)
    along = np.linspace(0, 1, 25)
    heading, height = 2.4 * along**1.5, _TRAY + 0.0002 + (_REST + _WIRE - _TRAY) * np.exp(-((along / 0.12) ** 2))
    strides = length / 24 * np.column_stack((-np.sin(heading), np.cos(heading)))
    path = np.column_stack((np.cumsum(strides, axis=0) - strides[0] + (NEEDLE, 0), height))
    path[0, 2] = _REST + _WIRE
    model.add(
        "soft bodies",
        "thread",
        thread={"preset": "2-0 silk", "path": [xyz(point.round(6)) for point in moved(model.place, path)]},
        anchors=[{"nodes": [0], "parent": needle}],
        color_rgba={"r": 0.08, "g": 0.08, "b": 0.3, "a": 1},
        semantic_class="thread",
    )
    return model
