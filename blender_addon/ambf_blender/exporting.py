"""A model collection as an ADF file and its meshes."""

from __future__ import annotations

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.adf.model import read_model
from ambf_sim.description.layout import place_model
from ambf_sim.description.paths import existing_spelling
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.errors import AmbfError, DescriptionError, quote
from ambf_sim.outputs import save_files

from . import frames, joints, models, mounts, optics, shapes, soft
from .geometry import GeometryWriter
from .keys import FOLDER_KEYS, Keys, file_text, folded, get, put, read, spelling
from .mesh_export import HAS_MESH
from .mesh_files import bundle_at
from .storage import LISTS, PIECES, SOLIDS, Collection, Object, keys_of, kind_of, notes_of, pieces_of

_PART_KEYS = ("visual parts", "collision parts")
_OTHER_PATH_KEYS = ("path", "color lut", "environment", "file")  # of shaders, plugins, volumes, worlds, height maps


class Export(NamedTuple):
    """`files` are by their paths from the model's folder. The model file comes last."""

    files: dict[str, bytes]
    identifiers: dict[Object, str]
    warnings: list[str]


def _block(part: Object, directory: models.Directory, geometry: GeometryWriter) -> Keys:
    keys, kind = keys_of(part), kind_of(part)
    if models.is_renamed(part):
        keys = {spelling(keys, "name"): None} | keys
        put(keys, "name", part.name)
    others = [directory.write(part, keys, key) for key in models.references_of(part, keys)]
    holder = next(iter(others), None)
    if kind == "joint":
        joints.write_joint(part, keys, others[0], others[1])
    elif kind in ("camera", "light"):
        optics.write_optics(part, keys, holder)
    else:
        mounts.write_location(part, keys, holder)
    if kind == "soft_body":
        soft.write_anchors(part, keys, directory)
    if kind in SOLIDS:
        geometry.write_solid(part, keys)
    elif kind == "sensor":
        geometry.write_rays(part, keys)
    return keys


def _maps_in(data: Any) -> Iterator[Keys]:
    if isinstance(data, dict):
        yield data
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _maps_in(each)


def _path_text(keys: Keys, key: str) -> str:
    return read(keys, key, Value.text, "").replace("\\", "/")


def _file_of(keys: Keys, key: str, folder: Path) -> Path | None:
    return existing_spelling(folder / text) if (text := _path_text(keys, key)) else None


def _carry_other_meshes(header: Keys, source: Path, folders: list[Path], geometry: GeometryWriter) -> None:
    """Those of wheels, and of blocks that are switched off."""
    high, low = folders
    for keys in _maps_in(header):
        collision = _file_of(keys, "mesh" if get(keys, "collision mesh") is None else "collision mesh", low)
        if path := _file_of(keys, "mesh", high) or _file_of(keys, "mesh", source):
            put(keys, "mesh", geometry.high.add(bundle_at(path)))
        if collision:
            name = geometry.low.add(bundle_at(collision))
            if name != read(keys, "collision mesh", Value.text, get(keys, "mesh")):
                put(keys, "collision mesh", name)


def _carry_parts(keys: Keys, folders: list[Path], geometry: GeometryWriter) -> None:
    """The meshes and textures of `visual parts` and `collision parts`."""
    for key, source, target in zip(_PART_KEYS, folders, (geometry.high, geometry.low), strict=True):
        for part, file_key in itertools.product(list(_maps_in(get(keys, key))), ("mesh", "texture")):
            if path := _file_of(part, file_key, source):
                put(part, file_key, target.add(bundle_at(path)))


def _redirect_other_paths(document: Keys, source: Path, target: Path) -> None:
    for keys in _maps_in(document):
        if source != target and get(keys, "images.prefix") is not None and get(keys, "images.path") is None:
            put(keys, "images.path", "./")
        for key in _OTHER_PATH_KEYS:
            text = _path_text(keys, key)
            if text and not os.path.isabs(text) and os.path.exists(source / text) and source != target:
                try:
                    path = os.path.relpath(source / text, target)
                except ValueError:  # it is on another drive
                    path = str(source / text)
                put(keys, key, Path(path).as_posix() + "/" * text.endswith("/"))


def _update_lists(document: Keys, model: Collection, identifiers: dict[Object, str]) -> None:
    imported = {folded(each): each for each in notes_of(model).get("identifiers", ())}
    for kind, key in LISTS.items():
        present = [identifier for part, identifier in identifiers.items() if kind_of(part) == kind]
        written = get(document, key) or []
        meant = [each if each in document else imported.get(folded(each or ""), each) for each in written]
        kept = [each for each in meant if each in present or each not in imported.values()]
        if (listed := kept + [each for each in present if each not in kept]) != meant:
            put(document, key, listed)
    for identifier in set(imported.values()) - set(identifiers.values()):
        del document[identifier]


def _body_warning(spec: BodySpec, keys: Keys) -> str:
    if get(keys, "mass") is None:
        return "has no mass, so it gets 1 kg. Give it one."
    if not spec.mass:
        return "has no mass, so it is static. Give it a mass if it should move."
    if spec.inertia is not None and not all(spec.inertia):
        return (
            "has zero inertia about an axis, so it cannot turn about it. Set it, or turn off Inertia for an estimate."
        )
    if spec.inertia is None and not (spec.collision or spec.collision_parts):
        return "has zero inertia, since it has no collision geometry to estimate one from. Give it either."
    return ""


def _check(files: dict[str, bytes], document: Keys, identifiers: dict[Object, str]) -> list[str]:
    """Reads it as the simulator will. That opens no mesh, so empty files stand in for them."""
    with tempfile.TemporaryDirectory() as folder:
        *meshes, path = (Path(folder, name) for name in files)
        save_files(dict.fromkeys(meshes, b"") | {path: files[path.name]})
        try:
            described = read_model(path)
        except DescriptionError as error:
            raise DescriptionError(f"nothing was written: {error}".replace(folder + os.sep, "")) from None
    try:
        warnings = list(place_model(described, ()).warnings)
    except DescriptionError as error:  # it may be meant to be loaded after another file
        warnings = [*described.warnings, str(error)]
    names = {identifier: part.name for part, identifier in identifiers.items()}
    for spec in described.objects:
        if isinstance(spec, BodySpec) and (problem := _body_warning(spec, document[spec.identifier])):
            warnings.append(f"{quote(names.get(spec.identifier, spec.name))} {problem}")
    return [each.replace(folder + os.sep, "") for each in warnings]


def _collision_pieces(part: Object) -> list[Object]:
    return [*pieces_of(part, "shape"), *pieces_of(part, "collision_mesh")]


def _original_of(part: Object) -> Object | None:
    """The imported solid that it was duplicated from. Blender leaves hidden children out of that."""
    if kind_of(part) not in SOLIDS or not models.is_renamed(part) or not (name := notes_of(part).get("named")):
        return None
    others = (each for each in bpy.data.objects if kind_of(each) == kind_of(part) and each != part)
    return next((each for each in others if notes_of(each).get("named") == name), None)


def _lift_shapes(model: Collection) -> list[str]:
    """Returns a warning for each shape whose mesh is no longer that shape."""
    pieces = [piece for part in models.parts_of(model) for piece in part.children]
    return [
        f"Edits to the mesh of {quote(piece.name)} are left out. Move, turn or scale a shape, and leave edit mode."
        for piece in pieces
        if kind_of(piece) in ("shape", "anchor") and not shapes.lift_transform(piece)
    ]


def _scene_warnings(model: Collection, scene: Any) -> Iterator[str]:
    placed = {part for each in models.models_in(scene) for part in each.all_objects}
    for part in scene.objects:
        if kind_of(part) in LISTS and part not in placed:
            yield f"{quote(part.name)} is in no model's collection, so it is left out."
    if scene.unit_settings.system != "NONE" and (unit := scene.unit_settings.scale_length) != 1:
        yield f"The scene's Unit Scale is {unit:g}, but one Blender unit is exported as a metre. Set it to 1."
    own = models.objects_of(model)
    for each in dict.fromkeys((*own, *(each for each in scene.objects if kind_of(each.parent) and each.parent in own))):
        if each.type in HAS_MESH and not kind_of(each) and not each.hide_render:
            yield f"{quote(each.name)} is no part, so it is left out. Make it one, or join it to one."
    for part in own:
        if (original := _original_of(part)) and _collision_pieces(original) and not _collision_pieces(part):
            yield (
                f"{quote(part.name)} lacks the collision geometry of {quote(original.name)}, of which it is a copy. "
                "Press Show or Hide Collision, and duplicate that with the body."
            )
        if kind_of(part) == "body" and get(keys_of(part), "collision parts") and _collision_pieces(part):
            yield f"{quote(part.name)} collides only as its key 'collision parts' says. Remove that under Other Keys."
        if kind_of(part) in SOLIDS and not frames.is_identity(frames.stretch_of(part)):
            yield f"{quote(part.name)} has an unapplied scale. It is exported as seen. Use Object > Apply > Scale."
        if kind_of(part) in PIECES and kind_of(part.parent) not in SOLIDS:
            yield f"{quote(part.name)} is no body's child, so it is left out."


def prepare(scene: Any, model: Collection, path: Path) -> Export:
    """Writes no file."""
    directory, document, notes = models.Directory(model, scene), keys_of(model), notes_of(model)
    if not directory.own and not notes.get("folder"):
        raise AmbfError(f"{quote(model.name)} has no parts. Select a mesh, and press Body in the AMBF panel.")
    geometry = GeometryWriter([*_scene_warnings(model, scene), *_lift_shapes(model)])
    try:
        blocks = {identifier: _block(part, directory, geometry) for part, identifier in directory.own.items()}
        if "folder" in notes:
            source = Path(notes["folder"])
            folders = [source / _path_text(document, key) for key in FOLDER_KEYS]
            _carry_other_meshes(document, source, folders, geometry)
            for keys in blocks.values():
                _carry_parts(keys, folders, geometry)
    except OSError as error:
        raise AmbfError(f"cannot read {error.filename}: {error.strerror}.") from None
    _update_lists(document, model, directory.own)
    files: dict[str, bytes] = {}
    stem = path.stem.replace("\\", "_")  # ADF reads that as a separator
    for key, name, folder in zip(FOLDER_KEYS, ("high_res", "low_res"), (geometry.high, geometry.low), strict=True):
        prefix = f"{stem}_meshes/{name}/"
        files |= {prefix + each: data for each, data in folder.files.items()}
        if folder.files:
            put(document, key, prefix)
    document |= blocks
    if "folder" in notes:
        _redirect_other_paths(document, Path(notes["folder"]), path.resolve().parent)
    files[path.name] = file_text(document, notes.get("comment", ""), notes.get("anchored", ())).encode()
    warnings = _check(files, document, directory.own)
    return Export(files, directory.own, list(dict.fromkeys((*geometry.warnings, *warnings))))


def export_model(scene: Any, model: Collection, path: Path, *, overwrite: bool) -> list[str]:
    """Returns the warnings."""
    export = prepare(scene, model, path)
    files = {path.parent / name: data for name, data in export.files.items()}
    save_files(files, overwrite=overwrite, how_to_ask="Tick Overwrite in the export options, or choose another name.")
    return export.warnings
