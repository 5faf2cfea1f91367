"""Triangles as the files that AMBF reads: binary STL, and OBJ with its materials and textures."""

from __future__ import annotations

import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ambf_sim.geometry.surfaces import Surface, unit
from ambf_sim.poses import Array, vector
from ambf_sim.render.materials import Finish, read_image

__all__ = ["MeshFolder"]

_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_COLOR_STEPS = 32  # to which many different vertex colours are rounded


def _rows(template: str, values: Any) -> str:
    return (template * len(values)) % tuple(values.ravel().tolist())


def _by_color(surface: Surface, finish: Finish) -> Iterator[tuple[Any, Finish]]:
    """Faces and their finish. OBJ has no vertex colours, so each one becomes a material."""
    faces = surface.indices.reshape(-1, 3).astype(np.int64)
    colors = surface.vertices[faces, 8:].mean(axis=1, dtype=float)
    if np.ptp(colors, axis=0).any():
        colors = np.round(colors * _COLOR_STEPS) / _COLOR_STEPS
    palette, chosen = np.unique(colors, axis=0, return_inverse=True)
    for number, color in enumerate(palette):
        material = replace(finish.material, diffuse=vector(color * finish.material.diffuse))
        yield faces[chosen.ravel() == number], replace(finish, material=material)


class MeshFolder:
    """Files by name. Each method gives the name of its file, which equal contents share."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._by_content: dict[bytes, str] = {}
        self._taken: set[str] = set()

    def _add(self, wanted: str, suffix: str, content: bytes) -> str:
        """Any text may be `wanted`. The name is plain, and distinct even where letter case does not count."""
        digest = hashlib.sha256(content).digest()
        if digest not in self._by_content:
            stem = re.sub(r"[^A-Za-z0-9_-]+", "_", wanted)[:80].strip("_-") or "link"
            names = (f"{stem}{f'_{n}' if n > 1 else ''}{suffix}" for n in range(1, len(self.files) + 2))
            name = self._by_content[digest] = next(name for name in names if name.lower() not in self._taken)
            self._taken.add(name.lower())
            self.files[name] = content
        return self._by_content[digest]

    def stl(self, name: str, triangles: Array) -> str:
        faces = np.zeros(len(triangles), _STL_FACE)
        faces["corners"] = triangles
        faces["normal"] = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
        return self._add(name, ".stl", bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes())

    def _texture(self, name: str, surface: Surface, finish: Finish) -> str | None:
        pixels = surface.image if surface.image.size else read_image(finish.texture) if finish.texture else None
        if pixels is None:
            return None
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        return self._add(name, ".png", file.getvalue())

    def obj(self, name: str, surfaces: Sequence[tuple[Surface, Finish]]) -> str:
        text, first = list[str](), 1
        materials: dict[str, int] = {}
        textures: dict[object, str | None] = {}
        for surface, whole in surfaces:
            rows = surface.vertices
            text += _rows("v %.7g %.7g %.7g\n", rows[:, :3]), _rows("vn %.3f %.3f %.3f\n", rows[:, 3:6])
            text.append(_rows("vt %.6g %.6g\n", rows[:, 6:8]))
            source = surface if surface.image.size else whole.texture
            if source not in textures:
                textures[source] = self._texture(name, surface, whole)
            for faces, finish in _by_color(surface, whole):
                number = materials.setdefault(_material(finish, textures[source]), len(materials))
                text += f"usemtl m{number}\n", _rows("f" + " %d/%d/%d" * 3 + "\n", np.repeat(faces + first, 3, axis=1))
            first += len(rows)
        library = self._add(name, ".mtl", "".join(f"newmtl m{n}\n{lines}" for lines, n in materials.items()).encode())
        return self._add(name, ".obj", "".join((f"mtllib {library}\n", *text)).encode())


def _material(finish: Finish, texture: str | None) -> str:
    material = finish.material
    colors = {"Ka": material.ambient, "Kd": material.diffuse, "Ks": material.specular, "Ke": material.emission}
    lines = [f"{key} {red:.4g} {green:.4g} {blue:.4g}" for key, (red, green, blue) in colors.items()]
    lines += [f"Ns {material.shininess * 4:.4g}", f"d {material.opacity:.4g}", *([f"map_Kd {texture}"] * bool(texture))]
    return "\n".join(lines) + "\n"
