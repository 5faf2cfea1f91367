"""As much of Blender's materials as ADF and OBJ files can hold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from .frames import rounded
from .keys import Keys, get, put
from .storage import Object


class Finish(NamedTuple):
    """`image` names the texture in Blender, if there is one."""

    rgba: tuple[float, ...] = (0.7, 0.7, 0.7, 1.0)
    roughness: float = 0.5
    image: str = ""


def _shader(material: Any) -> Any:
    nodes = material.node_tree.nodes if material.use_nodes else ()
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def _finish(material: Any) -> Finish:
    if not material:
        return Finish()
    if not (shader := _shader(material)):
        return Finish(tuple(map(rounded, material.diffuse_color)), rounded(material.roughness))
    color, alpha, roughness = (shader.inputs[name] for name in ("Base Color", "Alpha", "Roughness"))
    image = getattr(color.links[0].from_node, "image", None) if color.is_linked else None
    rgb = (1.0, 1.0, 1.0) if image else color.default_value[:3]
    rgba = tuple(map(rounded, (*rgb, alpha.default_value)))
    return Finish(rgba, rounded(roughness.default_value), image.name if image else "")


def finishes_of(part: Object) -> list[Finish]:
    """One for each material slot."""
    return [_finish(slot.material) for slot in part.material_slots]


def paint(mesh: Any, name: str, rgba: Sequence[float]) -> None:
    """One colour, in place of its materials."""
    material = bpy.data.materials.new(name)
    material.use_nodes, material.diffuse_color = True, rgba
    inputs = _shader(material).inputs
    inputs["Base Color"].default_value, inputs["Alpha"].default_value = (*rgba[:3], 1.0), rgba[3]
    mesh.materials.clear()
    mesh.materials.append(material)


def write_color(keys: Keys, finish: Finish) -> None:
    if get(keys, "use material") is not None:
        put(keys, "use material", True)
    if get(keys, "color components") and not get(keys, "color rgba"):
        put(keys, "color components.diffuse", dict(zip("rgb", finish.rgba, strict=False)))
        put(keys, "color components.transparency", finish.rgba[3])
    else:
        put(keys, "color rgba", dict(zip("rgba", finish.rgba, strict=True)))
