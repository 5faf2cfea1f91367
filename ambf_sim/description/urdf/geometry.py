"""A URDF link's visuals and collisions as ADF parts."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from ambf_sim.description.adf import writing
from ambf_sim.description.urdf.packages import Finder
from ambf_sim.description.urdf.tags import Tag
from ambf_sim.errors import listing, quote, suggestion
from ambf_sim.poses import IDENTITY, Z

__all__ = ["Geometries"]

_SHAPES = ("box", "cylinder", "sphere", "capsule", "plane", "mesh")


def _primitive(shape: Tag) -> dict[str, Any]:
    kind = shape.element.tag
    if kind == "box":
        return dict(zip("xyz", shape.numbers("size", 3, least=0), strict=True))
    if kind == "plane":
        return {"normal": writing.xyz(shape.vector("normal", Z)), "offset": 0}
    radius = shape.number("radius", least=0)
    if kind == "sphere":
        return {"radius": radius}
    caps = 2 * radius if kind == "capsule" else 0.0
    return {"radius": radius, "height": shape.number("length", least=0) + caps, "axis": "z"}


def _scale(mesh: Tag) -> dict[str, Any]:
    factors = (mesh.numbers("scale", 3, 1) * 3)[:3] if "scale" in mesh else [1.0]
    if not all(factors):
        raise mesh.error("a scale of 0 would leave nothing of the mesh.")
    if len(set(factors)) > 1:
        return {"scale": dict(zip("xyz", factors, strict=True))}
    return {} if factors[0] == 1 else {"scale": factors[0]}


def _is_defined(material: Tag) -> bool:
    return "rgba" in material.child("color") or "filename" in material.child("texture")


class Geometries:
    """Those of one robot, whose links share materials by name.

    Attributes:
        missing_collisions: By name, the error for a link that cannot do without its missing collision mesh.
    """

    def __init__(self, robot: Tag) -> None:
        self.missing_collisions: dict[str, str] = {}
        self._finder = Finder(robot.file)
        self._missing: dict[str, dict[str, Tag]] = defaultdict(dict)
        self._reported: set[str] = set()
        inline = (visual.child("material") for link in robot.every("link") for visual in link.every("visual"))
        self._materials: dict[str, Tag] = {}
        for material in filter(_is_defined, (*robot.every("material"), *inline)):
            self._materials.setdefault(material.text("name", ""), material)
        self._materials.pop("", None)

    def missing(self) -> list[str]:
        """A message for each reason why files were not found."""
        messages = []
        for reason, tags in self._missing.items():
            (address, tag), others = next(iter(tags.items())), len(tags) - 1
            messages.append(tag.describe(f"cannot find {address!r}{f' and {others} more' * bool(others)}. {reason}"))
        return messages

    def _file(self, tag: Tag) -> str | None:
        address = tag.text("filename")
        if found := self._finder.find(address):
            return str(found)
        if address not in self._reported:
            self._reported.add(address)
            self._missing[self._finder.explain(address)][address] = tag
        return None

    def _finish(self, material: Tag, *, is_mesh: bool) -> dict[str, Any]:
        material.known("name", "color", "texture")
        if not _is_defined(material) and (name := material.text("name", "")):
            if name not in self._materials and (hint := suggestion(name, self._materials)):
                material.warn(f"no material is called {quote(name)}.{hint}")
            material = self._materials.get(name, material)
        keys: dict[str, Any] = {}
        if "rgba" in (color := material.child("color").known("rgba")):
            channels = color.numbers("rgba", 4, 3, least=0)
            # Some files count to 255.
            red, green, blue = np.minimum(np.divide(channels[:3], 255 if max(channels[:3]) > 2 else 1), 1).tolist()
            alpha = (*channels, 1.0)[3]
            keys["color rgba"] = {"r": red, "g": green, "b": blue, "a": min(alpha / 255 if alpha > 2 else alpha, 1)}
        if "filename" in (texture := material.child("texture")):
            if not is_mesh:
                texture.warn("only a mesh can carry a texture, so this shape is drawn plain.")
            elif path := self._file(texture):
                keys["texture"] = path
        return keys

    def _part(self, link: str, holder: Tag) -> dict[str, Any] | None:
        geometry = holder.known("name", "origin", "geometry", "material").require("geometry")
        shape = next(filter(None, map(geometry.find, _SHAPES)), None)
        if shape is None:
            found = "".join(f", not {quote(child.tag)}" for child in geometry.element.children[:1])
            geometry.warn(f"this <{holder.element.tag}> is left out. It needs one of {listing(_SHAPES)}{found}.")
            return None
        frame = holder.origin()
        offset = {} if np.array_equal(frame, IDENTITY) else {"offset": writing.pose(frame)}
        if shape.element.tag != "mesh":
            return {"shape": shape.element.tag, "geometry": _primitive(shape)} | offset
        scale, path = _scale(shape.known("filename", "scale")), self._file(shape)
        if not path and holder.element.tag == "collision":
            address = shape.text("filename")
            problem = f"cannot find {address!r}, so this link would fall through everything."
            self.missing_collisions.setdefault(link, shape.describe(f"{problem} {self._finder.explain(address)}"))
        return {"mesh": path} | scale | offset if path else None

    def keys_of(self, name: str, link: Tag) -> dict[str, Any]:
        visuals = [
            part | self._finish(tag.child("material"), is_mesh="mesh" in part)
            for tag in link.every("visual")
            if (part := self._part(name, tag))
        ]
        collisions = [part for tag in link.every("collision") if (part := self._part(name, tag))]
        return {key: parts for key, parts in (("visual parts", visuals), ("collision parts", collisions)) if parts}
