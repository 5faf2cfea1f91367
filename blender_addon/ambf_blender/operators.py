"""The buttons and menu entries."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ambf_sim.errors import AmbfError, listing, quote

from . import building, exporting, importing, models, other_keys
from .preview import display, session
from .properties import chosen_python
from .storage import PIECES, kind_of, leave_edit_mode

_EXTENSIONS = (".yaml", ".yml", ".ambf", ".adf")
_FILTER = ";".join(f"*{each}" for each in _EXTENSIONS)


def _items(*kinds: str) -> list[tuple[str, str, str]]:
    return [(kind, kind.replace("_", " ").title(), "") for kind in kinds]


class _Action(bpy.types.Operator):
    """Reports bad input as a message, and what `act` returns as warnings."""

    bl_options = {"REGISTER", "UNDO"}

    def act(self, context: Any) -> Iterable[str] | None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            warnings = self.act(context)
        except AmbfError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        except OSError as error:
            self.report({"ERROR"}, f"cannot use {error.filename}: {error.strerror}." if error.filename else str(error))
            return {"CANCELLED"}
        for warning in warnings or ():
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


class Import(_Action, ImportHelper):
    """Add an ADF model to the scene, as a collection"""

    bl_idname, bl_label = "ambf.import_adf", "Import ADF"
    filter_glob: StringProperty(default=_FILTER, options={"HIDDEN"})

    def act(self, context: Any) -> list[str]:
        display.put_away()
        return importing.import_model(context, Path(bpy.path.abspath(self.filepath)))


class Export(_Action):
    """Write a model as an ADF file, with its high- and low-resolution meshes"""

    bl_idname, bl_label, bl_options = "ambf.export_adf", "Export ADF", {"REGISTER"}
    filter_glob: StringProperty(default=_FILTER, options={"HIDDEN"})
    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"})
    model: StringProperty(
        name="Model",
        description="The collection to export. Left empty, that of the active object",
        search=lambda self, context, text: [each.name for each in models.models_in(context.scene)],
        options={"SKIP_SAVE"},
    )
    overwrite: BoolProperty(name="Overwrite", description="Replace files of the same names", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not (model := models.current_model(context)):
            return self.execute(context)
        self.model, self.filepath = model.name, f"{bpy.path.clean_name(model.name)}.yaml"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Any) -> list[str]:
        known = {each.name: each for each in models.models_in(context.scene)}
        if not known:
            raise AmbfError("the scene has no model. Import one, or select a mesh and press Body in the AMBF panel.")
        if self.model and self.model not in known:
            raise AmbfError(f"no model is called {quote(self.model)}. The scene has {listing(known)}.")
        path = Path(bpy.path.abspath(self.filepath))
        if not path.name or path.is_dir():
            raise AmbfError("give the file a name, such as robot.yaml.")
        path = path if path.suffix.lower() in _EXTENSIONS else path.with_name(f"{path.name}.yaml")
        model = known.get(self.model) or models.current_model(context)
        display.put_away()
        warnings = exporting.export_model(context.scene, model, path, overwrite=self.overwrite)
        self.report({"INFO"}, f"Wrote {path}")
        session.messages.export = warnings
        return warnings


class NewModel(_Action):
    """Start another model. Each is a collection, and becomes one ADF file"""

    bl_idname, bl_label = "ambf.new_model", "New Model"

    def act(self, context: Any) -> None:
        leave_edit_mode(context)
        model, layer = building.start_model(context), context.view_layer
        layer.update()
        layer.active_layer_collection, layer.objects.active = layer.layer_collection.children[model.name], None


class Make(_Action):
    """Make the selected objects parts of the model"""

    bl_idname, bl_label = "ambf.make", "Make Part"
    kind: EnumProperty(name="Kind", items=_items("body", "soft_body", "ghost", "camera", "light"))

    def act(self, context: Any) -> None:
        building.make_parts(context, self.kind)


class Add(_Action):
    """Add it to the active body. Joints, sensors and actuators start at the 3D cursor"""

    bl_idname, bl_label = "ambf.add", "Add Part"
    kind: EnumProperty(name="Kind", items=_items("joint", "sensor", "actuator", *PIECES))

    def act(self, context: Any) -> None:
        building.add_part(context, self.kind)


class Release(_Action):
    """Make it an ordinary object again, without its ADF keys"""

    bl_idname, bl_label = "ambf.release", "Take Out of Model"

    def act(self, context: Any) -> None:
        if not kind_of(context.object):
            raise AmbfError("select the part to take out of its model.")
        context.object.property_unset("ambf")


class ShowCollision(_Action):
    """Show or hide the collision shapes and meshes"""

    bl_idname, bl_label = "ambf.show_collision", "Show or Hide Collision"

    def act(self, context: Any) -> None:
        pieces = [each for each in context.view_layer.objects if kind_of(each) in ("shape", "collision_mesh")]
        are_all_shown = not any(each.hide_get() for each in pieces)
        for each in pieces:
            each.hide_set(are_all_shown)


class SetKey(_Action):
    """Set any key, as YAML"""

    bl_idname, bl_label = "ambf.set_key", "Set Key"
    key: StringProperty(name="Key", description="Join nested keys with dots", options={"SKIP_SAVE"})
    value: StringProperty(name="Value", description="Such as [1, 2]. Left empty, it is removed", options={"SKIP_SAVE"})
    of_model: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self, width=600)

    def act(self, context: Any) -> None:
        holder = models.current_model(context) if self.of_model else context.object
        if not kind_of(holder):
            raise AmbfError("select a part of a model.")
        other_keys.set_key(holder, self.key, self.value)


class StartPreview(_Action):
    """Run the scene in the simulator from the start. Each change starts it again"""

    bl_idname, bl_label, bl_options = "ambf.start_preview", "Preview", {"REGISTER"}

    def act(self, context: Any) -> None:
        session.start(context.scene, chosen_python(context))


class StopPreview(_Action):
    """End the preview, and put everything back"""

    bl_idname, bl_label, bl_options = "ambf.stop_preview", "Stop", {"REGISTER"}

    def act(self, context: Any) -> None:
        session.stop()


CLASSES = (Import, Export, NewModel, Make, Add, Release, ShowCollision, SetKey, StartPreview, StopPreview)
