"""A liver that has been turned up, with its gallbladder, as a surgeon sees them from +x. The fundus is far away."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from ambf_sim.description.adf.writing import pose, xyz
from ambf_sim.description.specs.joints import align
from ambf_sim.description.specs.pbr import PRESETS
from ambf_sim.poses import Array, Numbers, X, transform
from modelling import gallbladder_looks, instruments, patient_side
from modelling.assembly import CLOSE_UP, Body, Item, Keys, Model, at, box, shapes
from modelling.flesh import Tinted, fat_colors, lobules, tinted_text
from modelling.lattices import Bending, lattice, rounded, surface, vtk_text
from modelling.solids import Paint, Solid, lathe, mtl_text, obj_text, sheet, tube

_PAINTS: dict[str, Paint] = {"peritoneum": (PRESETS["peritoneum"].color or (1, 1, 1), 0.45, 240)}
# Tools meet 1 to 4, and clips 5. The tubes pass through each other and the gallbladder's neck, which they end in.
_GROUPS = {"liver": [1, 2, 3, 5], "gallbladder": [1, 6], "duct": [2], "artery": [3], "abdomen": [4, 6]}
_FLOOR = 0.003  # m: the height of the liver's bottom
_FUNDUS, _NECK, _BULB = -0.058, 0.012, 0.0125  # m: the gallbladder's ends along x, and its fundus's radius
_GIRTH = PchipInterpolator((_FUNDUS + _BULB, -0.034, -0.014, -0.002, _NECK), (_BULB, 0.013, 0.0105, 0.0088, 0.003))
_FREE = -0.009  # m: nearer than this x, the gallbladder is not joined to the liver
_TUBE, _RING = 0.036, 0.002  # m: the length of the duct and the artery, and of their elements
_PARTICLE = 0.002  # m


def _liver_top(x: Array, y: Array) -> Array:
    """It falls towards the surgeon, and has a bed for the gallbladder."""
    slope = np.interp(x, (-0.08, -0.045, 0.0, 0.035), (0.036, 0.033, 0.021, 0.011))
    top: Array = slope + 0.007 * (1 - np.exp(-((y / 0.016) ** 2)))
    return top


def _liver(a: Array, b: Array, c: Array) -> Array:
    """Its right lobe is at -y, and the smaller left one beyond a fissure."""
    along, across, _ = rounded(a, b)
    along, across = 0.15 * a + 0.85 * along, 0.15 * b + 0.85 * across
    out, bulge = np.minimum(np.hypot(along, across), 1), 1 + 0.04 * (1 - c**2) * np.maximum(a**2, b**2) ** 2
    y = bulge * across * (0.052 + 0.036 * across**2)
    fissure = np.exp(-(((y - 0.045) / 0.007) ** 2))
    x = -0.026 + bulge * along * (0.052 - 0.1 * y - 0.005 * fissure)
    thickness = (
        (_liver_top(x, y) - _FLOOR - 0.005 * fissure) * (1 - 0.62 * out**8) * (1 - 2.5 * np.maximum(y - 0.03, 0))
    )
    return np.column_stack((x, y, _FLOOR + thickness * (c + 1) / 2))


def _gallbladder_axis(x: Array) -> Array:
    """Its height. The neck stands off the liver."""
    lying = np.clip(x, _FUNDUS + _BULB, _FREE)
    height: Array = _liver_top(lying, 0 * x) + _GIRTH(lying) + 0.0008 - 0.2 * np.maximum(x - _FREE, 0)
    return height


def _gallbladder(a: Array, b: Array, c: Array) -> Array:
    """The first sixth is the fundus."""
    y, z, cap = rounded(b, c, np.minimum(3 * a + 2, 0))
    x = np.interp(a, (-2 / 3, 1), (_FUNDUS + _BULB, _NECK))
    return np.column_stack((x + _BULB * cap, _GIRTH(x) * y, _gallbladder_axis(x) + _GIRTH(x) * z))


def _tube(radius: float) -> Bending:
    """Along x, from the end that stays in the patient."""

    def bend(a: Array, b: Array, c: Array) -> Array:
        y, z, _ = rounded(b, c)
        return np.column_stack((_TUBE * (a + 1) / 2, radius * y, radius * z))

    return bend


def _obj(solids: Sequence[Solid]) -> str:
    return obj_text(solids, (0, 0, 0)).replace("paints.mtl", "organs.mtl")


def _look(name: str, solid: Solid) -> Tinted:
    if name == "gallbladder":
        x = np.maximum(solid.vertices[:, 0], _FUNDUS + _BULB)
        return gallbladder_looks.gallbladder(solid, np.column_stack((x, 0 * x, _gallbladder_axis(x))))
    return gallbladder_looks.liver(solid, _FREE) if name == "liver" else gallbladder_looks.cystic(solid, _TUBE)


def _organ(model: Model, name: str, bend: Bending, cells: Sequence[int], drawn: Sequence[int], **keys: object) -> Item:
    files = {"mesh": f"organ_{name}.obj", "collision mesh": f"organ_{name}.vtk"}
    model.meshes[files["mesh"]] = tinted_text([_look(name, surface(name, lattice(bend, drawn)))])
    model.meshes[files["collision mesh"]] = vtk_text(lattice(bend, cells))
    usual = {"use material": False, "self contact": False, "collision groups": _GROUPS[name]}
    usual |= {"pbr material": name, "semantic class": name}
    return model.add("soft bodies", name, **files, **usual, **keys)


def _path(*points: Numbers) -> Array:
    path: Array = CubicSpline(range(len(points)), points)(np.linspace(0, len(points) - 1, 25))
    return path


def _ends() -> dict[str, tuple[Array, Array]]:
    """Of the duct and the artery: where each leaves its trunk, and where it lies in the gallbladder."""
    ends = {}
    for name, x, y, way in (
        ("duct", 0.008, -0.0005, (1, -0.12, -0.25)),
        ("artery", 0.001, 0.0045, (0.78, 0.62, -0.25)),
    ):
        inner = np.array((x, y, float(_gallbladder_axis(np.array(x)))))
        ends[name] = inner + _TUBE * np.divide(way, math.hypot(*way)), inner
    return ends


def _hilum(model: Model) -> Body:
    """What the organs are anchored to. It shows the bile duct.

    The hepatic artery and the fat have classes of their own. As ghosts, they follow it at no cost to a step.
    """
    duct, artery = (ends[0] for ends in _ends().values())
    bile = _path((0.012, 0.04, 0.008), (0.034, 0.034, 0.015), (0.044, 0.012, 0.019), duct, (0.06, -0.026, 0.006))
    blood = _path((0.002, 0.03, 0.012), artery, (0.042, 0.026, 0.009), (0.07, 0.022, 0.004))

    def drawn(name: str, look: Tinted, semantic_class: str) -> Keys:
        model.meshes[f"organ_{name}.obj"] = tinted_text([look])
        keys = {"mesh": f"organ_{name}.obj", "use material": False, "collision mesh": ""}
        return keys | {"pbr material": look.solid.paint, "semantic class": semantic_class}

    body = model.body("hilum", 0, (0, 0, 0))
    body.keys |= drawn("hilum", gallbladder_looks.trunk(tube("duct", bile, 0.0036)), "bile duct")
    for name, look, semantic_class in (
        ("hepatic_artery", gallbladder_looks.trunk(tube("artery", blood, 0.0026)), "hepatic artery"),
        ("ligament", gallbladder_looks.ligament((bile, blood)), "fat"),
    ):
        model.add("ghost objects", name, parent=body, passive=True, **drawn(name, look, semantic_class))
    return body


def _abdomen(model: Model) -> None:
    """A floor, and the diaphragm behind the liver."""
    floor = lathe("peritoneum", (-0.04, 0, 0), (0, 0, 1), ((-0.001, 0.21), (0.002, 0.2)))

    def dome(a: Array, b: Array, c: Array) -> Array:
        tilt, turn, reach = 0.72 * (c + 1), 2.2 * b, 0.128 - 0.002 * a
        out = reach * np.cos(tilt)
        return np.column_stack((-0.01 - out * np.cos(turn), out * np.sin(turn), 0.75 * reach * np.sin(tilt)))

    model.meshes["organ_abdomen.obj"] = _obj([floor, surface("peritoneum", lattice(dome, (2, 20, 8)))])
    body = model.body("abdomen", 0, (0, 0, 0), (), [box((-0.16, -0.14, -0.001), (0.12, 0.14, 0.002))], passive=True)
    body.keys |= {"mesh": "organ_abdomen.obj", "use material": False, "collision groups": _GROUPS["abdomen"]}
    body.keys |= {"pbr material": "peritoneum", "semantic class": "abdominal wall"}


def _omentum(model: Model) -> None:
    """A blanket of fat, in lobules, that lies around the front of the liver. It is only seen."""
    a, b = np.mgrid[-1:1:21j, -1:1:141j].reshape(2, -1)
    angle, out = 1.9 * b, (a + 1) / 2
    reach = 0.003 * np.sin(7 * angle) + 0.052 * out**1.4
    x, y = -0.022 + (0.057 + reach) * np.cos(angle), (0.072 + reach) * np.sin(angle)
    bulges = lobules(np.column_stack((x, y)), 0.009, 3)
    depth = np.tanh(14 * out) * (0.006 + 0.002 * np.sin(60 * y + 90 * x) + 0.003 * bulges)
    points = np.column_stack((x, y, 0.0015 + depth))
    look = Tinted(sheet("fat", points.reshape(21, 141, 3)), fat_colors(points, bulges))
    model.meshes["organ_omentum.obj"] = tinted_text([look])
    keys: Keys = {"mesh": "organ_omentum.obj", "use material": False, "collision mesh": ""}
    model.body("omentum", 0, (0, 0, 0), passive=True, pbr_material="fat", semantic_class="fat").keys |= keys


def _rgba(*parts: float) -> Keys:
    return dict(zip("rgba", parts, strict=True))


def _slice(low: float, high: float) -> Keys:
    """Of a tube."""
    return shapes([box((low - 1e-4, -0.01, -0.01), (high + 1e-4, 0.01, 0.01))])[0]


def organs(*, has_tubes: bool) -> Model:
    model = Model("patient", "organ")
    model.meshes["organs.mtl"] = mtl_text(_PAINTS)
    _abdomen(model)
    _omentum(model)
    hilum = _hilum(model)
    flesh: Keys = {"poissons ratio": 0.4, "density": 1060, "stiffening": 1}
    every_other = np.arange(9 * 13 * 3).reshape(9, 13, 3)[::2, ::2, 0]  # each anchored node costs time
    bottom = {"nodes": every_other.ravel().tolist(), "parent": hilum}
    tissue = flesh | {"youngs modulus": 8000, "strength": 60000}
    liver = _organ(model, "liver", _liver, (8, 12, 2), (20, 40, 4), tissue=tissue, anchors=[bottom])
    bed = shapes([box((-0.1, -0.1, 0), (_FREE, 0.1, 0.1))])[0] | {"parent": liver, "gap": 0.0025, "stiffness": 600000}
    tissue = flesh | {"youngs modulus": 12000, "strength": 250000}
    gallbladder = _organ(model, "gallbladder", _gallbladder, (12, 4, 4), (36, 10, 10), tissue=tissue, layers=[bed])

    liquid: Keys = {
        "particle_size": _PARTICLE,
        "viscosity": 0.004,
        "surface_tension": 0.05,
        "cohesion": 20,
        "friction": 0.6,
    }
    blood = model.add(
        "fluids", "blood", **liquid, density=1060, semantic_class="blood", color_rgba=_rgba(0.6, 0.02, 0.03, 0.9)
    )
    bile = model.add(
        "fluids", "bile", **liquid, density=1010, semantic_class="bile", color_rgba=_rgba(0.6, 0.58, 0.08, 0.8)
    )

    def perfuse(organ: Item, fluid: Item, millilitres: float, flow: float, **keys: object) -> None:
        keys |= {"volume": millilitres / 1e6, "flow": flow} | ({"can be sealed": False} if fluid is bile else {})
        name = f"{organ.name}_{fluid.name}"
        model.add("actuators", name, type="Perfusion", parent=hilum, tissue=organ, fluid=fluid, **keys)

    perfuse(liver, blood, 4, 3e-7, flux=0.001)
    perfuse(gallbladder, bile, 4, 4e-7, flux=0.01)
    for name, (outer, inner) in _ends().items() if has_tubes else ():
        place = pose(transform(align(X, (inner - outer) / _TUBE), outer))
        anchors = [_slice(0, 0) | {"parent": hilum}, _slice(_TUBE - _RING, _TUBE) | {"parent": gallbladder}]
        bend, rings = _tube(0.0022 if name == "duct" else 0.0016), round(_TUBE / _RING)
        tissue = flesh | {
            "youngs modulus": 20000,
            "poissons ratio": 0.3,
            "stiffening": 0,
            "strength": 90000,
            "drag": 20,
        }
        organ = _organ(model, name, bend, (rings, 2, 2), (32, 4, 4), location=place, tissue=tissue, anchors=anchors)
        inlets = [{"position": xyz((x, 0, 0)), "radius": 0.001} for x in (0, _TUBE)]
        if name == "duct":  # bile comes from the gallbladder too
            perfuse(organ, bile, 2, 1e-7, inlets=inlets)
        else:
            perfuse(organ, blood, 8, 5e-7, inlets=inlets[:1])
    model.add("actuators", "breathing", type="Breathing", parent=hilum, stroke=xyz((0.005, 0, 0.002)))
    return model


def theatre(tools: Sequence[str]) -> list[Model]:
    """PSM1 has these tools, and PSM2 a grasper."""
    view = Model("", "room")
    optics = {"headlight": {"distance": 0.12}, "lens": {"vignetting": 0.5, "smoke": 1}}
    lens = {"clipping_plane": {"near": 0.005, "far": 20}, "field_view_angle": 0.88, **optics, **CLOSE_UP}
    view.add(
        "cameras",
        "default_camera",
        location=xyz((0.099, 0.0002, 0.0916)),
        look_at=xyz((0, 0.002, 0.034)),
        up=xyz((0, 0, 1)),
        **lens,
    )
    beam = {"location": xyz((0.1, 0.008, 0.095)), "direction": xyz((-0.115, -0.008, -0.07))}
    view.add("lights", "lamp", **beam, cutoff_angle=1.1, shadow_quality=3)
    return [
        view,
        instruments.psm(1, tools, at((0.075, 0.085, 0.125), -math.radians(145)), (0.025, 0.035, 0.068)),
        instruments.psm(2, ["grasper"], at((0.02, -0.095, 0.14), -math.radians(35)), (0.005, -0.035, 0.078)),
        patient_side.ecm(
            at((0.175, 0, 0.135), -math.pi / 2), (0, 0, 0.036), 0.135, **optics | {"headlight": {"distance": 0.145}}
        ),
    ]
