"""An ADF file as a collection of objects."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.adf.model import read_model
from ambf_sim.description.adf.yaml_tree import read_yaml
from ambf_sim.description.specs.attachments import GhostSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.description.specs.scenery import CameraSpec, LightSpec
from ambf_sim.description.specs.sensors import RaySensorSpec
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.description.text import text_of
from ambf_sim.errors import AmbfError, quote

from . import frames, inertia, joints, models, mounts, optics, shapes, soft
from .keys import Keys, data_of, read
from .materials import finishes_of, paint
from .mesh_export import fingerprint
from .mesh_files import source_note
from .mesh_import import new_mesh, read_mesh
from .storage import LISTS, Collection, Object, keys_of, kind_of, leave_edit_mode, note, notes_of, store

_KINDS = {kind.replace("_", " "): kind for kind in LISTS} | {"rigid body": "body", "ghost object": "ghost"}
_USUAL_MARKER_SIZE = 0.05  # m


def show_as_marker(part: Object, *bodies: Object | None) -> None:
    """An arrow along z, in proportion to the smallest of these bodies."""
    sizes = [np.ptp(body.bound_box, axis=0).max() for body in bodies if body and body.type == "MESH"]
    part.empty_display_size = min(filter(None, sizes), default=2 * _USUAL_MARKER_SIZE) / 2
    part.empty_display_type = "SINGLE_ARROW" if kind_of(part) == "joint" else "ARROWS"
    part.show_in_front = True


class _Importer:
    def __init__(self, model: Collection) -> None:
        self.model = model
        self.warnings: list[str] = []
        self.pieces: list[Object] = []
        self._meshes: dict[Path, Any] = {}

    def _mesh(self, file: MeshFile) -> Any:
        if file.path not in self._meshes:
            try:
                self._meshes[file.path] = read_mesh(file.path)
            except AmbfError as error:
                self._meshes[file.path] = new_mesh(file.path.stem)
                self.warnings.append(f"{file.path} is not shown: {error}. It is exported as it is.")
        mesh = self._meshes[file.path].copy()
        mesh.transform(Matrix.Scale(file.scale, 4))
        return mesh

    def close(self) -> None:
        bpy.data.batch_remove(list(self._meshes.values()))

    def _data(self, spec: ObjectSpec) -> tuple[Any, MeshFile | None]:
        if isinstance(spec, CameraSpec | LightSpec):
            return optics.data_for(spec), None
        if isinstance(spec, RaySensorSpec) and isinstance(spec.rays, MeshFile):
            return self._mesh(spec.rays), spec.rays
        if not isinstance(spec, BodySpec | SoftBodySpec | GhostSpec):
            return None, None
        file, material = spec.appearance.geometry, spec.appearance.material
        file = file if type(file) is MeshFile else None  # a height map stays in its keys
        mesh = self._mesh(file) if file else new_mesh(spec.name)
        if material:
            paint(mesh, spec.name, (*material.diffuse, material.opacity))
        return mesh, file

    def add(self, spec: ObjectSpec, keys: Keys, order: int) -> Object:
        data, file = self._data(spec)
        part = bpy.data.objects.new(read(keys, "name", Value.text, "").strip() or spec.identifier, data)
        store(part, _KINDS[spec.kind], keys, identifier=spec.identifier, named=part.name, order=order)
        self.model.objects.link(part)
        if part.type == "MESH":
            note(
                part, fingerprint=fingerprint(data), finishes=finishes_of(part), source=file and source_note(file.path)
            )
        if isinstance(spec, BodySpec | SoftBodySpec | GhostSpec):
            self._complete_solid(part, spec, keys, file)
        elif isinstance(spec, CameraSpec | LightSpec):
            note(part, settings=optics.settings_of(part))
        if kind_of(part) in ("body", "soft_body"):
            frames.place(part, None, mounts.written_location(keys, None))
        elif kind_of(part) == "sensor" or (isinstance(spec, GhostSpec) and not spec.appearance.material):
            part.display_type, part.hide_render = "WIRE", True
        return part

    def _complete_solid(
        self, part: Object, spec: BodySpec | SoftBodySpec | GhostSpec, keys: Keys, file: MeshFile | None
    ) -> None:
        note(part, is_drawn_from_keys=not file)
        shapes.draw_from_keys(part)
        if isinstance(spec, BodySpec):
            inertia.remember(part, keys)
        if not spec.appearance.visible:
            part.display_type, part.hide_render = "WIRE", True
        self.pieces += shapes.add_collision_shapes(part, keys)
        if type(spec.collision) is MeshFile:
            source, visual = source_note(spec.collision.path), notes_of(part)["source"]
            if not visual or source["sha256"] != visual["sha256"]:
                mesh = self._mesh(spec.collision)
                notes = {"source": source, "fingerprint": fingerprint(mesh)}
                self.pieces.append(shapes.add_piece(part, "collision_mesh", {}, mesh, **notes))
        elif spec.collision is None:
            note(part, lacks_collision_mesh=True)
        if isinstance(spec, BodySpec) and (spec.visual_parts or spec.collision_parts):
            self.warnings.append(f"The visual and collision parts of {quote(part.name)} are kept, but not shown.")
        if isinstance(spec, SoftBodySpec):
            self.pieces += soft.add_anchors(part, keys)
            if isinstance(spec.collision, MeshFile):
                soft.add_fixed_group(part, keys, spec.collision.path)


def _connect(part: Object, spec: ObjectSpec | None, directory: models.Directory) -> None:
    keys, found = keys_of(part), {}
    for key in models.references_of(part, keys):
        text = read(keys, key, Value.text, "")
        found[key] = directory.find(text, models.kinds_for(part, key), part) if text else None
        models.mark_linked(part, key, bool(found[key]))
        if not models.uses_blender_parent(part, key):
            part.ambf.target = found[key]
    holder = next(iter(found.values()), None)
    if kind_of(part) == "joint":
        joints.place_joint(part, found["parent"], found["child"])
    elif isinstance(spec, CameraSpec | LightSpec):
        frames.place(part, holder, spec.location.matrix)
    elif found and spec:
        frames.place(part, mounts.carrier_of(holder), mounts.written_location(keys, holder))
    if part.type == "EMPTY":
        show_as_marker(part, *found.values())


def _opening_comment(path: Path) -> str:
    lines = text_of(path.read_bytes()).splitlines()
    return "\n".join(line[1:].strip() for line in itertools.takewhile(lambda line: line.startswith("#"), lines))


def import_model(context: Any, path: Path) -> list[str]:
    """Returns the warnings. A file that cannot be read changes nothing."""
    if path.suffix.lower() in (".urdf", ".xacro"):
        raise AmbfError(f"{path.name} is a URDF. Make ADF of it with `ambf convert`, and import that.")
    described, tree = read_model(path), read_yaml(path)
    document, nodes = data_of(tree), tree.value if isinstance(tree.value, dict) else {}
    specs = {spec.identifier: spec for spec in described.objects if spec.kind in _KINDS}
    leave_edit_mode(context)
    # The parts' blocks leave their keys behind, which keeps the order of the file.
    header = {key: None if key in specs else value for key, value in document.items()}
    notes = {"identifiers": list(specs), "folder": str(path.resolve().parent), "comment": _opening_comment(path)}
    anchored = [key for key, node in nodes.items() if node.is_anchor and key not in specs]
    importer = _Importer(models.new_model(context.scene, path.stem, header, anchored=anchored, **notes))
    try:
        parts = [importer.add(spec, document[name] or {}, order) for order, (name, spec) in enumerate(specs.items())]
        context.view_layer.update()
        directory = models.Directory(importer.model, context.scene)
        for part, spec in itertools.zip_longest((*parts, *importer.pieces), specs.values()):
            _connect(part, spec, directory)
    except BaseException:
        bpy.data.batch_remove((*importer.model.objects, importer.model))
        raise
    finally:
        importer.close()
    for piece in importer.pieces:
        piece.hide_set(kind_of(piece) != "anchor" and bool(piece.parent.data.vertices))
    context.view_layer.objects.active = next(iter(parts), None)
    context.view_layer.update()
    return [*described.warnings, *importer.warnings]
