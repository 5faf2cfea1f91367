"""The AMBF tab of the 3D viewport's sidebar."""

import textwrap
from collections.abc import Iterable
from typing import Any

import bpy

from ambf_sim.errors import AmbfError

from . import models
from .keys import one_line
from .other_keys import other_keys
from .preview import session
from .soft import FIXED_GROUP
from .storage import SOLIDS, Collection, Object, keys_of, kind_of
from .tables import TABLES

_MOST_MESSAGES = 8
_LETTER_WIDTH = 7  # pixels


def draw_import_entry(menu: Any, context: Any) -> None:
    menu.layout.operator("ambf.import_adf", text="AMBF model (.yaml)")


def draw_export_entry(menu: Any, context: Any) -> None:
    menu.layout.operator("ambf.export_adf", text="AMBF model (.yaml)")


def _draw_messages(layout: Any, context: Any, messages: list[str], icon: str = "ERROR") -> None:
    width = context.region.width / context.preferences.system.ui_scale if context.region else 300
    rest = len(messages) - _MOST_MESSAGES
    for message in messages[:_MOST_MESSAGES] + [f"And {rest} more."] * (rest > 0):
        column = layout.box().column(align=True)
        for number, line in enumerate(textwrap.wrap(message, max(int(width / _LETTER_WIDTH) - 8, 16))):
            column.label(text=line, icon="BLANK1" if number else icon)


def _draw_buttons(layout: Any, operator: str, kinds: Iterable[str], icon: str = "NONE") -> None:
    grid = layout.grid_flow(columns=2, row_major=True, align=True)
    for kind in kinds:
        grid.operator(operator, text=kind.replace("_", " ").title(), icon=icon).kind = kind


def _draw_rows(layout: Any, holder: Object | Collection) -> None:
    keys, kind = keys_of(holder), kind_of(holder)
    for row in TABLES.get(kind, ()):
        if row.when(keys):
            layout.prop(getattr(holder.ambf, kind), row.name)


def _draw_other_keys(layout: Any, holder: Object | Collection) -> None:
    column, of_model = layout.column(align=True), kind_of(holder) == "model"
    for path, value in other_keys(holder):
        text = one_line(value)
        button = column.operator("ambf.set_key", text=f"{path}: {text}"[:100])
        button.key, button.value, button.of_model = path, text, of_model
    column.operator("ambf.set_key", text="Add Key", icon="ADD").of_model = of_model


class _Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "AMBF"

    def fill(self, layout: Any, context: Any) -> None:
        raise NotImplementedError

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        try:
            self.fill(self.layout, context)
        except AmbfError as error:
            _draw_messages(self.layout, context, [str(error)])


class ModelPanel(_Panel):
    bl_idname, bl_label = "AMBF_PT_model", "Model"

    def fill(self, layout: Any, context: Any) -> None:
        row = layout.row(align=True)
        row.operator("ambf.new_model", text="New", icon="COLLECTION_NEW")
        row.operator("ambf.import_adf", text="Import", icon="IMPORT")
        row.operator("ambf.export_adf", text="Export", icon="EXPORT")
        _draw_messages(layout, context, session.messages.export)
        if model := models.current_model(context):
            layout.prop(model, "name")
            _draw_rows(layout, model)
            layout.operator("ambf.show_collision", icon="MOD_WIREFRAME")


class ModelKeysPanel(_Panel):
    bl_idname, bl_label = "AMBF_PT_model_keys", "Other Keys"
    bl_parent_id, bl_options = ModelPanel.bl_idname, {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        if model := models.current_model(context):
            _draw_other_keys(layout, model)


class PreviewPanel(_Panel):
    bl_idname, bl_label = "AMBF_PT_preview", "Preview"

    def fill(self, layout: Any, context: Any) -> None:
        row, preview = layout.row(align=True), session.current()
        row.operator("ambf.start_preview", text="Restart" if preview else "Preview", icon="PLAY")
        if preview:
            row.operator("ambf.stop_preview", icon="X")
            layout.label(text="Loading..." if preview.time is None else f"{preview.time:.1f} s")
        layout.prop(context.scene.ambf, "has_floor")
        _draw_messages(layout, context, session.messages.preview)


class PartPanel(_Panel):
    bl_idname, bl_label = "AMBF_PT_part", "Part"

    def fill(self, layout: Any, context: Any) -> None:
        part, kind = context.object, kind_of(context.object)
        if not kind:
            layout.label(text="Make the selected objects:")
            _draw_buttons(layout, "ambf.make", ("body", "soft_body", "ghost", "camera", "light"))
            return
        layout.label(text=kind.replace("_", " ").title())
        layout.prop(part, "name")
        for key in models.references_of(part, keys_of(part)):
            layout.prop(part.ambf, f"{key}_name")
        _draw_messages(layout, context, session.messages.edit)
        if kind == "joint":
            layout.prop(part.ambf, "is_driven")
            if part.ambf.is_driven:
                layout.prop(part.ambf, "goal")
        elif kind == "camera":
            for name in ("type", "ortho_scale" if part.data.type == "ORTHO" else "angle_y", "clip_start", "clip_end"):
                layout.prop(part.data, name)
        elif kind == "light" and part.data.type == "SPOT":
            layout.prop(part.data, "spot_size")
        elif kind in SOLIDS:
            own = {"body": ("joint", "sensor", "actuator"), "soft_body": ("anchor",)}.get(kind, ())
            _draw_buttons(layout, "ambf.add", (*own, "shape", "collision_mesh"), "ADD")
        _draw_rows(layout, part)
        if kind == "soft_body":
            _draw_messages(layout, context, [f"The vertex group '{FIXED_GROUP}' pins a surface."], "INFO")
        elif kind in SOLIDS:
            layout.prop(part.ambf, "most_triangles")
        layout.operator("ambf.release", icon="UNLINKED")


class PartKeysPanel(_Panel):
    bl_idname, bl_label = "AMBF_PT_part_keys", "Other Keys"
    bl_parent_id, bl_options = PartPanel.bl_idname, {"DEFAULT_CLOSED"}

    def fill(self, layout: Any, context: Any) -> None:
        if kind_of(context.object) not in ("", "collision_mesh"):
            _draw_other_keys(layout, context.object)


CLASSES = (ModelPanel, ModelKeysPanel, PreviewPanel, PartPanel, PartKeysPanel)
