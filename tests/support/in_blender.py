"""Runs in Blender: installs the add-on's zip, and then runs each script that comes in, with these helpers at hand."""

import importlib.util
import json
import os
import sys
import time
import traceback

import bpy
import numpy as np

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
had_our_packages = any(map(importlib.util.find_spec, ("yaml", "ambf_sim", "pybullet")))
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
ADDON = "bl_ext.user_default.ambf_blender"
addon, ambf = sys.modules[ADDON], bpy.ops.ambf


def part(name):
    return bpy.data.objects[name]


def select(*names):
    """The last is the active one."""
    bpy.context.view_layer.update()
    for each in bpy.context.view_layer.objects:
        each.select_set(each.name in names)
    bpy.context.view_layer.objects.active = part(names[-1])


def make(kind, name, primitive="cube", **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    bpy.context.object.name = name
    ambf.make(kind=kind)
    return part(name)


def add(kind, *selection, at=(0, 0, 0), turn=(0, 0, 0)):
    bpy.context.scene.cursor.location, bpy.context.scene.cursor.rotation_euler = at, turn
    select(*selection)
    ambf.add(kind=kind)
    return bpy.context.object


def export(path, **options):
    ambf.export_adf(filepath=str(path), **options)
    return addon.session.messages.export


def seen(name):
    """Where Blender draws its vertices."""
    each = part(name).evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([each.matrix_world @ vertex.co for vertex in each.data.vertices])


def play_until(is_done):
    """Blender's timers do not run without a window."""
    deadline = time.monotonic() + 120
    while not is_done():
        assert addon.session.tick() and time.monotonic() < deadline, addon.session.messages.preview
        time.sleep(0.003)


def play(seconds):
    preview = addon.session.current()
    play_until(lambda: (preview.time or 0) >= seconds)
    return preview.time


def await_restart():
    play_until(lambda: addon.session.current().time is None)


class Layout:
    """Blender makes layouts only for windows. This one checks each call against Blender's own definitions."""

    def __init__(self):
        self.shown = []

    def __getattr__(self, function):
        parameters = bpy.types.UILayout.bl_rna.functions[function].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            if function == "prop":
                assert arguments[1] in arguments[0].bl_rna.properties
                getattr(*arguments)
            self.shown.append(arguments[1] if function == "prop" else options.get("text", ""))
            if function != "operator":
                return self
            assert getattr(ambf, arguments[0].removeprefix("ambf.")).get_rna_type()
            return bpy.context.window_manager.operator_properties_last(arguments[0])

        return call


def draw_panels():
    layout = Layout()
    for panel in addon.panels.CLASSES:
        panel.draw(type("Panel", (), {"layout": layout, "fill": panel.fill})(), bpy.context)
    for entry in (addon.panels.draw_import_entry, addon.panels.draw_export_entry):
        entry(type("Menu", (), {"layout": layout}), bpy.context)
    return layout.shown


for line in sys.stdin:
    source, names = json.loads(line)
    scope = globals() | names
    try:
        exec("def script():\n" + source, scope)
        reply = {"value": scope["script"]()}
    except Exception:
        reply = {"error": traceback.format_exc()}
    print(json.dumps(reply, default=lambda each: np.array(each).tolist()), file=replies, flush=True)
