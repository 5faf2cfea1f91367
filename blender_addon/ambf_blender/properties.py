"""The `ambf` properties of objects, collections and scenes, and the add-on's preferences."""

import functools
import json
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ambf_sim.errors import AmbfError

from . import models
from .fields import Field
from .keys import Keys
from .other_keys import redraw
from .preview.session import messages
from .storage import editing, kind_of
from .tables import TABLES


@functools.lru_cache(maxsize=16)
def _parsed(block: str) -> Keys:
    """Every row reads its block at every redraw."""
    keys: Keys = json.loads(block or "{}")
    return keys


def _property(row: Field) -> Any:
    def read(self: Any) -> Any:
        return row.read(_parsed(self.id_data.ambf.block))

    def write(self: Any, value: Any) -> None:
        with editing(self.id_data) as keys:
            row.write(keys, value)
        redraw(self.id_data)

    label = row.label or row.path.replace(".", " ")
    name = label[0].upper() + label[1:]
    return row.define(name=name, description=row.hint or f"The key '{row.path}'", get=read, set=write, options=set())


def _reference(key: str) -> Any:
    def read(self: Any) -> str:
        return models.reference_text(self.id_data, key)

    def write(self: Any, text: str) -> None:
        messages.edit = []
        try:
            models.set_reference(self.id_data, key, text)
        except AmbfError as error:  # Blender would show it only in the console
            messages.edit = [str(error)]

    def candidates(self: Any, context: Any, text: str) -> list[str]:
        kinds = models.kinds_for(self.id_data, key)
        return [each.name for each in context.scene.objects if kind_of(each) in kinds and each != self.id_data]

    hint = "An object of the scene, or an identifier in a file that is loaded earlier"
    return StringProperty(name=key.title(), description=hint, get=read, set=write, search=candidates)


def _group(name: str, properties: dict[str, Any]) -> Any:
    return type(f"AMBF_PG_{name}", (bpy.types.PropertyGroup,), {"__annotations__": properties})


_VIEWS = {kind: _group(kind, {row.name: _property(row) for row in rows}) for kind, rows in TABLES.items()}
_STORED = {"format": IntProperty(), **{name: StringProperty() for name in ("kind", "block", "notes")}}
_OnCollections = _group("collection", _STORED | {"model": PointerProperty(type=_VIEWS["model"])})
_OnObjects = _group(
    "object",
    {
        **_STORED,
        **{kind: PointerProperty(type=view) for kind, view in _VIEWS.items() if kind != "model"},
        **{f"{key}_name": _reference(key) for key in ("parent", "child", "joint")},
        "target": PointerProperty(type=bpy.types.Object),
        "most_triangles": IntProperty(
            name="Most triangles",
            description="The low-resolution mesh, which collides, is reduced to this many. 0 keeps them all",
            min=0,
        ),
        "is_driven": BoolProperty(name="Drive in preview", description="Command this joint's position in the preview"),
        "goal": FloatProperty(name="Position", description="In rad or m", step=1, precision=3),
    },
)


class _OnScenes(bpy.types.PropertyGroup):
    has_floor: BoolProperty(name="Floor", description="The preview has a floor at z = 0")


class _Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    python: StringProperty(
        name="Python",
        description="The Python that has ambf-sim, for the preview. Left empty, it is looked for on the PATH",
        subtype="FILE_PATH",
    )

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "python")


_CLASSES = (*_VIEWS.values(), _OnCollections, _OnObjects, _OnScenes, _Preferences)
_HOLDERS = {bpy.types.Object: _OnObjects, bpy.types.Collection: _OnCollections, bpy.types.Scene: _OnScenes}


def chosen_python(context: Any) -> str:
    addon = context.preferences.addons.get(__package__)
    return str(bpy.path.abspath(addon.preferences.python)) if addon else ""


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    for holder, group in _HOLDERS.items():
        holder.ambf = PointerProperty(type=group)


def unregister() -> None:
    for holder in _HOLDERS:
        del holder.ambf
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
