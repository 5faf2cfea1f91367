"""Small OpenSim models, written from strings; and the reference runs, which the benchmark repeats."""

import json
import re

import numpy as np

from adf import CORPUS

MODELS, REFERENCE = CORPUS / "opensim", CORPUS.parent / "reference" / "opensim"


def tag(kind, name="", *inside, **properties):
    def text(value):
        return value if isinstance(value, str) else " ".join(map(repr, np.ravel(value).tolist())).lower()

    own = "".join(f"<{key}>{text(value)}</{key}>\n" for key, value in properties.items())
    return f'<{kind} name="{name}">\n{own}{"".join(inside)}</{kind}>\n'.replace(' name=""', "")


def members(kind, *inside):
    return tag(kind, kind.lower(), tag("objects", "", *inside))


def point(name, frame, location, kind="PathPoint", **more):
    return tag(kind, name, socket_parent_frame=frame, location=location, **more)


def path(start=(-0.3, 0, 0), end=(0, 0, 0), wraps=()):
    """From the ground to the block."""
    points = members("PathPointSet", point("origin", "/ground", start), point("insertion", "/bodyset/block", end))
    return tag(
        "GeometryPath",
        "path",
        points,
        members("PathWrapSet", *(tag("PathWrap", each, wrap_object=each) for each in wraps)),
    )


def joint(kind="SliderJoint", coordinates=("x",), *inside, **more):
    listed = tag("coordinates", "", *(each if "<" in each else tag("Coordinate", each) for each in coordinates))
    return tag(
        kind,
        "mount",
        listed,
        *inside,
        **{"socket_parent_frame": "/ground", "socket_child_frame": "/bodyset/block"} | more,
    )


def document(*forces, mount=None, obstacles=(), gravity=(0, 0, 0), more=""):
    """A block of 2 kg, by default on a slider along x."""
    ground = tag("Ground", "ground", members("WrapObjectSet", *obstacles))
    bodies = members(
        "BodySet", tag("Body", "block", mass=2, mass_center=(0, 0, 0), inertia=(0.02, 0.02, 0.02, 0, 0, 0))
    )
    model = tag(
        "Model",
        "rig",
        ground,
        bodies,
        members("JointSet", mount or joint()),
        members("ForceSet", *forces),
        more,
        gravity=gravity,
    )
    return f'<OpenSimDocument Version="40000">\n{model}</OpenSimDocument>\n'


def golden(name):
    return json.loads((REFERENCE / f"{name}.json").read_text())


def load_as_in(world, reference, folder, model=None):
    """Returns the muscles."""
    text = (MODELS / (model or reference["model"])).read_text()
    if reference.get("forces_removed"):
        text = re.sub(r"(?s)<ForceSet.*</ForceSet>", "", text)
    if not reference.get("wrapping", True):
        text = re.sub(r"(?s)<PathWrapSet.*?</PathWrapSet>", "", text)
    (folder / "model.osim").write_text(text)
    world.load(folder / "model.osim", z_up=False, locked=reference.get("locked", []))
    return world["muscles"]


def begin_as_in(muscles, reference):
    muscles.set_coordinates(dict(zip(reference["coordinates"], reference["samples"][0]["q"], strict=True)))
    muscles.set_activations([reference["initial_activation"]] * len(reference["muscles"]))
    muscles.set_excitations(dict(zip(reference["muscles"], reference["excitation"], strict=True)))
