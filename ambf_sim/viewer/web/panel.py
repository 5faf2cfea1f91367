"""The page's panel. Whatever comes from a file is a label, or is escaped, so it stays text."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import viser

from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.render.renderer import Renderer
from ambf_sim.render.views import side_by_side
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer.model import SceneModel, short_name, tree_label
from ambf_sim.viewer.sources.recording import SPEEDS
from ambf_sim.viewer.web.scene import Later

_NO_CAMERA = "no camera"  # no name has a space
_PICTURE_WIDTH = 640  # pixels, at most
_COLORS = ("#e6194b", "#3cb44b", "#4363d8", "#f58231", "#911eb4", "#008080", "#9a6324", "#808000")
_TEXT_STYLE = "white-space: pre-wrap; overflow-wrap: anywhere; font-size: 0.8em; margin: 0.4em 1em"
_SPEEDS = {f"{speed:g} x": speed for speed in SPEEDS}


def _paragraphs(lines: Iterable[str]) -> str:
    text = html.escape("\n".join(filter(None, lines)))
    return f'<div style="{_TEXT_STYLE}">{text}</div>'


def _numbers(values: Sequence[float] | str) -> str:
    return values if isinstance(values, str) else "  ".join(f"{round(value, 4) + 0.0:.4f}" for value in values)


class PagePanel:
    """`camera` is the name of the one whose picture it shows at first."""

    def __init__(
        self, server: viser.ViserServer, model: SceneModel, later: Later, camera: str | None, zoom: Callable[[], None]
    ) -> None:
        self._gui, self._model, self._later, self._camera = server.gui, model, later, camera
        gui, self._renderer = server.gui, Renderer()
        gui.configure_theme(control_layout="fixed", control_width="large", show_logo=False, show_share_button=False)
        self._status = gui.add_html("")
        self._play = self._button("Pause", lambda: model.source.toggle_pause())
        gui.add_button_group("Time", ("Step", "Reset")).on_click(self._with_value(self._step_or_reset))
        self._button("Zoom to the selection, or to all", zoom, color="gray")
        self._add_timeline()
        self._folders = {name: gui.add_folder(name) for name in ("Camera", "Joints", "Selection", "Plots", "Scene")}
        self._contents: dict[str, tuple[object, list[Any]]] = {}  # of each folder, with what they were made for
        with self._folders["Camera"]:
            self._cameras: Any = gui.add_dropdown("Picture", (_NO_CAMERA,))
            self._picture = gui.add_image(np.zeros((1, 1, 3), np.uint8), format="jpeg", jpeg_quality=85, visible=False)
        self._cameras.on_update(self._with_value(self._choose_camera))
        with self._folders["Selection"]:
            self._state = gui.add_html("")
        self._pictured: object = None

    def _with_value(self, action: Callable[[Any], object]) -> Callable[[Any], Any]:
        """Only for what a person does, since setting a value here calls it too."""

        async def on_event(event: Any) -> None:
            if event.client is not None:
                self._later(partial(action, event.target.value))

        return on_event

    def _button(self, label: str, action: Callable[[], object], **looks: Any) -> Any:
        (button := self._gui.add_button(label, **looks)).on_click(self._with_value(lambda value: action()))
        return button

    def _step_or_reset(self, choice: str) -> None:
        if choice == "Step":
            self._model.source.step(1)
        else:
            self._model.source.reset()

    def _add_timeline(self) -> None:
        def seek(seconds: float) -> None:
            if (recording := self._model.recording) and math.isfinite(seconds):
                recording.is_still = True  # or playing would take the slider out of the hand
                recording.seek(seconds)

        def set_speed(label: str) -> None:
            if recording := self._model.recording:
                recording.speed = _SPEEDS.get(label, 1.0)

        def resume() -> None:
            if recording := self._model.recording:
                recording.resume_live()

        self._timeline = self._gui.add_folder("Timeline", visible=bool(self._model.recording))
        with self._timeline:
            self._time: Any = self._gui.add_slider("Seconds", 0.0, 1.0, 0.001, 0.0)
            self._time.on_update(self._with_value(seek))
            self._gui.add_dropdown("Speed", tuple(_SPEEDS), initial_value="1 x").on_update(self._with_value(set_speed))
            self._resume = self._button("Simulate from here", resume)

    def _fill(self, folder: str, subject: object, make: Callable[[], Iterable[Any]]) -> list[Any]:
        """Its handles. They are made anew when their subject changes."""
        if folder not in self._contents or self._contents[folder][0] != subject:
            for handle in self._contents.get(folder, (None, []))[1]:
                handle.remove()
            with self._folders[folder]:
                self._contents[folder] = subject, list(make())
        return self._contents[folder][1]

    def _branches(self) -> Iterable[Any]:
        for name, nodes in self._model.tree():
            with (folder := self._gui.add_folder(name, expand_by_default=False)):
                for node in nodes:
                    self._button(tree_label(node), partial(setattr, self._model, "selected", node.number), color="gray")
            yield folder

    def _hold(self, robot: RenderNode, index: int, position: float) -> None:
        if math.isfinite(position):
            self._model.control.hold_joint(robot.name, index, position)

    def _sliders(self, robot: RenderNode | None) -> Iterable[Any]:
        if robot:
            is_fixed = not self._model.control.is_allowed
            for index, name, low, high, _, value in self._model.sliders(robot):
                step, start = 10.0 ** math.floor(math.log10((high - low) / 500)), min(max(value, low), high)
                slider = self._gui.add_slider(name, low, high, step, start, marks=(), disabled=is_fixed)
                slider.on_update(self._with_value(partial(self._hold, robot, index)))
                yield slider
            yield self._button("Release the joints", self._model.control.release_joints, visible=not is_fixed)

    def _update_joints(self) -> None:
        model, robot = self._model, self._model.robot()
        handles = self._fill("Joints", (robot, model.control), partial(self._sliders, robot))
        self._folders["Joints"].label = f"Joints of {short_name(robot)}" if robot else "Joints"
        self._folders["Joints"].visible = bool(robot)
        for handle, slider in zip(handles, model.sliders(robot) if robot else (), strict=False):
            is_held = robot and (robot.name, slider.index_in_body) in model.control.targets
            if not is_held and abs(handle.value - slider.position) > handle.step / 2:
                handle.value = slider.position

    def _update_plots(self) -> None:
        times, series = self._model.plots()
        data = np.asarray(times, float), *(np.asarray(each, float) for each in series.values())

        def make() -> Iterable[Any]:
            lines: Any = [{"label": name, "stroke": _COLORS[n % len(_COLORS)]} for n, name in enumerate(series)]
            if lines:
                yield self._gui.add_uplot(data, ({"label": "s"}, *lines), scales={"x": {"time": False}}, aspect=1.6)

        for plot in self._fill("Plots", tuple(series), make):
            if not np.array_equal(plot.data, data, equal_nan=True):
                plot.data = data
        self._folders["Plots"].visible = bool(series)

    def _choose_camera(self, label: str) -> None:
        self._camera = next((node.name for node in self._model.cameras.values() if short_name(node) == label), None)

    def update_picture(self) -> None:
        model = self._model
        node = next((node for node in model.cameras.values() if node.name == self._camera), None)
        self._cameras.options = (_NO_CAMERA, *map(short_name, model.cameras.values()))
        self._cameras.value = short_name(node) if node else _NO_CAMERA
        self._folders["Camera"].visible, self._picture.visible = bool(model.cameras), bool(node)
        if node and isinstance(spec := node.spec, CameraSpec) and self._pictured != (node, model.moment):
            self._pictured, (width, height) = (node, model.moment), spec.image.resolution
            scale = min(_PICTURE_WIDTH / max(width, height), 1.0)
            size = max(round(scale * width), 2), max(round(scale * height), 1)
            views = side_by_side(spec, model.moment.poses[model.nodes.index(node)], size)
            self._picture.image = np.hstack([self._renderer.color(model.moment, view) for view in views])

    def update(self) -> None:
        model, source, recording = self._model, self._model.source, self._model.recording
        notices = (*source.warnings, model.control.message, *source.captions, source.score)
        self._status.content = _paragraphs((model.clock, *notices))
        self._play.label = "Pause" if not source.is_still else "Play" if recording else "Resume"
        self._timeline.visible = bool(recording)
        if recording:
            self._time.max, self._resume.disabled = max(recording.timeline.duration, 0.001), not recording.can_resume
            if abs(self._time.value - recording.time) > self._time.step / 2:
                self._time.value = round(recording.time, 3)
        self._fill("Scene", source.sight.render_scene, self._branches)
        self._folders["Selection"].visible = (index := model.selected_index) is not None
        if index is not None:
            rows = (f"{name}: {_numbers(values)}" for name, values in model.state(index).items())
            self._state.content = _paragraphs((model.nodes[index].name, *rows))
        self._update_joints()
        self._update_plots()
