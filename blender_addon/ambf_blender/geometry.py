"""Writing what a part looks like, and what it collides with."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ambf_sim.description.adf.fields import Value
from ambf_sim.errors import listing, quote
from ambf_sim.poses import Array, invert

from . import frames, inertia, soft
from .joints import scale_of
from .keys import FOLDER_KEYS, Keys, drop, get, put, read
from .materials import Finish, finishes_of, write_color
from .mesh_export import Bundle, final_mesh, fingerprint, obj_files, reduced
from .mesh_files import MeshFolder, unchanged_bundle
from .shapes import write_collision_shapes
from .storage import Object, kind_of, notes_of, pieces_of

_SHAPE_KEYS = ("shape", "geometry", "compound shape")


def _to_owner(part: Object, owner: Object) -> Array:
    return invert(frames.frame_of(owner)) @ frames.world_matrix(part)


def _to_file(part: Object, owner: Object) -> Array:
    """Blender shows a mesh with the `scale` key applied."""
    matrix = _to_owner(part, owner)
    return np.diag([*[1 / scale_of(owner)] * 3, 1]) @ (np.eye(4) if frames.is_identity(matrix) else matrix)


def _is_edited(part: Object, owner: Object) -> bool:
    if part.type == "EMPTY":
        return False
    with final_mesh(part) as mesh:
        is_same = fingerprint(mesh) == notes_of(part).get("fingerprint")
        return not is_same or (bool(mesh.edges) and not frames.is_identity(_to_owner(part, owner)))


def _has_new_materials(part: Object, keys: Keys) -> bool:
    """One plain colour becomes a key. Anything else needs a new mesh file."""
    finishes = finishes_of(part)
    if not finishes or finishes == [Finish(tuple(rgba), *rest) for rgba, *rest in notes_of(part).get("finishes", ())]:
        return False
    if len(finishes) == 1 and not finishes[0].image:
        write_color(keys, finishes[0])
        return False
    put(keys, "use material", False)
    return True


def _coarse(part: Object, visual: Bundle) -> Bundle:
    most = part.ambf.most_triangles
    if not visual or not most or kind_of(part) == "soft_body":
        return visual
    with final_mesh(part) as mesh:
        if len(mesh.loop_triangles) <= most:
            return visual
        with reduced(mesh, most) as coarse:
            return obj_files(coarse, _to_file(part, part), part.name, [])


@dataclass
class GeometryWriter:
    """Gathers the high- and low-resolution meshes of one model."""

    warnings: list[str]
    high: MeshFolder = field(default_factory=MeshFolder)
    low: MeshFolder = field(default_factory=MeshFolder)

    def _files(self, part: Object, owner: Object, is_new: bool) -> Bundle:
        source = notes_of(part).get("source") or {}
        if not is_new and not source:
            return {}
        if not is_new and (bundle := unchanged_bundle(source)):
            return bundle
        if not is_new:
            self.warnings.append(f"{source['path']} is gone or has changed, so {quote(part.name)} gets Blender's copy.")
        with final_mesh(part) as mesh:
            return obj_files(mesh, _to_file(part, owner), part.name, finishes_of(part) if part == owner else [])

    def write_rays(self, sensor: Object, keys: Keys) -> None:
        if files := self._files(sensor, sensor, _is_edited(sensor, sensor)):
            drop(keys, "array")
            put(keys, "mesh", self.high.add(files))

    def write_solid(self, part: Object, keys: Keys) -> None:
        is_soft, is_edited = kind_of(part) == "soft_body", _is_edited(part, part)
        if is_edited and read(keys, "mass", Value.number, 0.0) and (stale := inertia.follow_mesh(part, keys)):
            self.warnings.append(f"{quote(part.name)} was edited, but keeps its {listing(stale)}. Check under Part.")
        has_new_materials = _has_new_materials(part, keys)
        has_new_nodes = is_soft and soft.write_fixed_nodes(part, keys)
        if is_soft and soft.is_drawn_as_line(part, keys):
            if is_edited or not soft.has_line(keys):
                with final_mesh(part) as mesh:
                    soft.write_thread_path(part, keys, mesh)
            return
        piece = next(iter(pieces_of(part, "collision_mesh")), None)
        is_new = is_edited or has_new_materials or (has_new_nodes and not piece)
        if visual := self._files(part, part, is_new):
            drop(keys, *_SHAPE_KEYS, *FOLDER_KEYS)
            put(keys, "mesh", self.high.add(visual))
        elif is_new:
            drop(keys, *_SHAPE_KEYS, "mesh")
        if write_collision_shapes(part, keys):
            return
        if piece:
            is_piece_new = has_new_nodes or _is_edited(piece, part)
            self._write_collision(keys, self._files(piece, part, is_piece_new))
            if is_edited and not is_piece_new:
                self.warnings.append(
                    f"{quote(part.name)} was edited, but still collides as {quote(piece.name)}. Edit or delete that."
                )
        elif get(keys, "collision mesh") != "" and (is_new or not notes_of(part).get("lacks_collision_mesh")):
            self._write_collision(keys, _coarse(part, visual))

    def _write_collision(self, keys: Keys, files: Bundle) -> None:
        if not files:
            drop(keys, "collision mesh")
            return
        drop(keys, *FOLDER_KEYS)
        name = self.low.add(files)
        if name != get(keys, "mesh") or get(keys, "collision mesh") is not None:
            put(keys, "collision mesh", name)
