"""The running preview: it exports the scene whenever that changes, and keeps the simulation in step with the clock."""

from __future__ import annotations

import atexit
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.adf.writing import to_text, xyz
from ambf_sim.errors import AmbfError
from ambf_sim.outputs import save_files
from ambf_sim.poses import Z

from .. import exporting, frames, models, soft
from ..keys import read
from ..mesh_export import file_stem, final_mesh, fingerprint
from ..storage import Object, keys_of, kind_of
from . import display
from .process import Process, find_python

_FRAME = 1 / 60  # s
_WATCH_INTERVAL = 0.25  # s
_LONGEST_FRAME = 0.1  # s of simulated time
_FLOOR = {
    "namespace": "/preview/",
    "bodies": ["floor"],
    "floor": {"mass": 0, "collision shape": "plane", "collision geometry": {"normal": xyz(Z), "offset": 0}},
}


@dataclass
class Messages:
    """What the panels show of the last edit, the last export and the preview."""

    edit: list[str] = field(default_factory=list)
    export: list[str] = field(default_factory=list)
    preview: list[str] = field(default_factory=list)


def _state_of(part: Object) -> tuple[Any, ...]:
    references = part.ambf.parent_name, part.ambf.child_name, part.ambf.joint_name
    state = part.name, part.ambf.block, part.ambf.most_triangles, *references
    if part.type in ("EMPTY", "CAMERA", "LIGHT"):
        return *state, frames.world_matrix(part).tobytes()
    with final_mesh(part) as mesh:
        shape = fingerprint(mesh)
    return (
        *state,
        frames.world_matrix(part).tobytes(),
        shape,
        kind_of(part) == "soft_body" and soft.fixed_vertices(part),
    )


class Preview:
    """It holds objects' names only, since an undo replaces the objects."""

    def __init__(self, scene: Any, python: str) -> None:
        self.time: float | None = None
        self._scene_name = scene.name
        self._folder = Path(tempfile.mkdtemp(prefix="ambf-preview-"))
        self._process = Process(python, self._folder)
        self._names: dict[str, str] = {}
        self._state: list[Any] = []
        self._watched = self._asked = 0.0
        self._is_running = False

    def close(self) -> None:
        self._process.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _has_changed(self, scene: Any) -> bool:
        if time.monotonic() - self._watched < _WATCH_INTERVAL:
            return False
        state = [scene.use_gravity, scene.gravity[:], scene.ambf.has_floor]
        for model in models.models_in(scene):
            state += [model.ambf.block, *(_state_of(each) for each in list(model.all_objects) if kind_of(each))]
        has_changed, self._state, self._watched = state != self._state, state, time.monotonic()
        return has_changed

    def load(self, scene: Any) -> None:
        self._is_running, self.time = False, None
        display.put_away()
        self._watched = 0.0
        self._has_changed(scene)
        folder, self._names, paths = self._folder / "scene", {}, []
        files: dict[Path, bytes] = {}
        for number, model in enumerate(each for each in models.models_in(scene) if models.parts_of(each)):
            paths.append(folder / str(number) / f"{file_stem(model.name)}.yaml")
            export = exporting.prepare(scene, model, paths[-1])
            files |= {paths[-1].parent / name: data for name, data in export.files.items()}
            self._names |= {f"{number}/{identifier}": part.name for part, identifier in export.identifiers.items()}
        if not paths:
            raise AmbfError("the scene has no parts. Import a model, or select a mesh and press Body.")
        if scene.ambf.has_floor:
            paths.append(folder / "floor.yaml")
            files[paths[-1]] = to_text(_FLOOR).encode()
        shutil.rmtree(folder, ignore_errors=True)
        save_files(files, overwrite=True)
        gravity = [frames.rounded(each) * scene.use_gravity for each in scene.gravity]
        self._process.ask({"files": list(map(str, paths)), "gravity": gravity, "goals": self._goals(), "seconds": 0})

    def _goals(self) -> list[tuple[str, str, float]]:
        keys, goals = {name: key for key, name in self._names.items()}, []
        for joint in map(bpy.data.objects.get, keys):
            if kind_of(joint) == "joint" and joint.ambf.is_driven and joint.parent:
                written = read(keys_of(joint), "name", Value.text, "").strip() or keys[joint.name].partition("/")[2]
                name = joint.name if models.is_renamed(joint) else written
                goals.append((keys.get(joint.parent.name, ""), "".join(name.split()), joint.ambf.goal))
        return goals

    def _show(self, reply: dict[str, Any]) -> None:
        self._is_running = "error" not in reply
        texts = reply["warnings"] if self._is_running else [reply["error"]]
        messages.preview = [text.replace(str(self._folder / "scene"), "") for text in texts]
        if not self._is_running:
            return
        if self.time is None:
            self._asked = time.monotonic()
        self.time, stand_ins = reply["time"], display.stand_ins()
        for show, states in ((display.show_pose, reply["poses"]), (display.show_surface, reply["surfaces"])):
            for key, state in states.items():
                if (part := bpy.data.objects.get(self._names.get(key, ""))) and part.users_collection:
                    show(part, stand_ins.get(part), *state)

    def update(self) -> None:
        if not (scene := bpy.data.scenes.get(self._scene_name)):
            raise AmbfError("the scene was deleted or renamed, so the preview has stopped.")
        reply = self._process.reply()
        try:
            if reply:
                self._show(reply)
            if self._process.is_busy:
                return
            if self._has_changed(scene):
                self.load(scene)
            elif self._is_running:
                now = time.monotonic()
                seconds, self._asked = min(now - self._asked, _LONGEST_FRAME), now
                self._process.ask({"goals": self._goals(), "seconds": seconds})
        except AmbfError as error:  # the next edit may mend it
            self._is_running, messages.preview = False, [str(error)]


messages = Messages()
_running: list[Preview] = []


def current() -> Preview | None:
    return next(iter(_running), None)


def start(scene: Any, chosen_python: str) -> None:
    stop()
    messages.preview = []
    _running.append(Preview(scene, find_python(chosen_python)))
    try:
        _running[0].load(scene)
    except BaseException:
        stop()
        raise
    bpy.app.timers.register(tick)


def _end_process() -> None:
    while _running:
        _running.pop().close()


def stop() -> None:
    _end_process()
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
    display.put_away()


def tick() -> float | None:
    """Blender's timer. It returns the time to its next call."""
    try:
        for preview in _running:
            preview.update()
    except Exception as error:
        _end_process()
        display.put_away()
        messages.preview = [str(error)]
        if not isinstance(error, AmbfError):
            raise
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
    return _FRAME if _running else None


def _clear_display(*_: Any) -> None:
    display.clear()


def _before_loading(*_: Any) -> None:
    _end_process()
    messages.edit, messages.export, messages.preview = [], [], []


_HANDLERS = {
    "load_pre": _before_loading,
    **dict.fromkeys(("load_post", "save_pre", "undo_post", "redo_post"), _clear_display),
}


def register() -> None:
    atexit.register(_end_process)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    stop()
    atexit.unregister(_end_process)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
