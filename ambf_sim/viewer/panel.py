"""The panel beside the picture, and the labels on it."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import glfw
import imgui_bundle
import numpy as np
from imgui_bundle import imgui

from ambf_client import wire
from ambf_sim.render import stress_map
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer import timeline_bar
from ambf_sim.viewer.keys import help_rows, hint
from ambf_sim.viewer.model import short_name, tree_label
from ambf_sim.viewer.session import Session
from ambf_sim.viewer.window import PANEL_WIDTH, Window

_TREE_HEIGHT, _FONT_SIZE = 150.0, 15.0
_FONT = Path(imgui_bundle.__file__).with_name("assets") / "fonts" / "DroidSans.ttf"
_SCORE_WIDTH = 220.0
_WARNING_COLOR = 0xE01818B4
_ACCENT = (0.2, 0.47, 0.85, 1.0)
_MOUSE = (
    ("Left drag", "pan; with Ctrl, drag a body"),
    ("Middle drag", "orbit; also Alt and left"),
    ("Right drag", "turn"),
    ("Click", "select"),
)


def _label(text: str) -> str:
    """To Dear ImGui, "##" starts a hidden part."""
    return text.replace("##", "# #")


def _draw_plate(text: str, left: float, top: float, room: float, color: int = 0xA0261F1C) -> float:
    """Returns its height."""
    canvas, extent = imgui.get_background_draw_list(), imgui.calc_text_size(text, wrap_width=room)
    corners = imgui.ImVec2(left - 7, top - 2), imgui.ImVec2(left + extent.x + 7, top + extent.y + 2)
    canvas.add_rect_filled(*corners, color, 4)
    canvas.add_text(imgui.get_font(), imgui.get_font_size(), imgui.ImVec2(left, top), 0xFFFFFFFF, text, wrap_width=room)
    return extent.y


def _draw_legend(top: float, right: float, below: float) -> None:
    def at(x: float, y: float) -> imgui.ImVec2:
        return imgui.ImVec2(x, below + y)

    canvas, line = imgui.get_background_draw_list(), imgui.get_font_size()
    left, height = right - imgui.calc_text_size(stress_map.TITLE).x - 2 * line, round(10 * line)
    canvas.add_rect_filled(at(left - line / 2, line / 2), at(right - line, height + 4.2 * line), 0xC8261F1C, 4)
    canvas.add_text(at(left, line), 0xFFFFFFFF, stress_map.TITLE)
    for row, color in enumerate(stress_map.colors(np.linspace(1, 0, height)).view("<u4").ravel().tolist()):
        canvas.add_rect_filled(at(left, 3 * line + row), at(left + line, 3 * line + row + 1), color)
    for share, label in stress_map.ticks(top):
        canvas.add_text(at(left + 1.5 * line, 2.5 * line + height * (1 - share)), 0xFFFFFFFF, label)


def _apply_style(scale: float) -> None:
    style: Any = imgui.get_style()
    style.frame_rounding = style.grab_rounding = style.child_rounding = 4
    style.window_border_size = 0
    colors = {
        "window_bg": (0.11, 0.125, 0.15, 1.0),
        "child_bg": (0.085, 0.095, 0.115, 1.0),
        "frame_bg": (0.2, 0.225, 0.27, 1.0),
        "header": (0.17, 0.2, 0.25, 1.0),
        "button": _ACCENT,
        "slider_grab": (0.95, 0.6, 0.2, 1.0),
        "plot_lines": (0.45, 0.7, 1.0, 1.0),
    }
    for name, color in colors.items():
        style.set_color_(getattr(imgui.Col_, name).value, imgui.ImVec4(*color))
    style.scale_all_sizes(scale)


class Panel:
    """Needs the context of its window to be current."""

    def __init__(self, session: Session, window: Window) -> None:
        self._session, self._window, handle = session, window, window.handle
        is_scaled_for_us = glfw.get_framebuffer_size(handle)[0] != glfw.get_window_size(handle)[0]
        self._scale = 1.0 if is_scaled_for_us else max(glfw.get_window_content_scale(handle)[0], 1.0)
        imgui.create_context()
        imgui.get_io().set_ini_filename("")
        if _FONT.is_file():
            imgui.get_io().fonts.add_font_from_file_ttf(str(_FONT), _FONT_SIZE * self._scale)
        _apply_style(self._scale)
        imgui.backends.glfw_init_for_opengl(ctypes.cast(handle, ctypes.c_void_p).value or 0, True)
        imgui.backends.opengl3_init("#version 330")
        self._labels: list[str] = []
        self._device_labels: list[str] = []

    @property
    def width(self) -> float:
        return PANEL_WIDTH * self._scale * self._session.switches["panel"]

    @property
    def footer(self) -> float:
        return timeline_bar.HEIGHT * self._scale * bool(self._session.recording)

    @property
    def takes_keys(self) -> bool:
        return bool(imgui.get_io().want_text_input)

    def close(self) -> None:
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()

    def _time(self) -> None:
        session, room = self._session, imgui.get_content_region_avail().x - 2 * imgui.get_style().item_spacing.x
        source, size = session.source, imgui.ImVec2(room / 3, 26 * self._scale)
        if imgui.button("Pause" if not source.is_still else "Play" if session.recording else "Resume", size):
            source.toggle_pause()
        imgui.same_line()
        imgui.begin_disabled(not source.is_still)
        if imgui.button("Step", size):
            source.step(1)
        imgui.end_disabled()
        imgui.same_line()
        if imgui.button("Reset", size):
            source.reset()
        imgui.text(session.clock)

    def _tree(self) -> None:
        session = self._session
        imgui.begin_child("tree", imgui.ImVec2(0, _TREE_HEIGHT * self._scale))
        for model, nodes in session.tree():
            if imgui.tree_node_ex(_label(model), imgui.TreeNodeFlags_.default_open.value):
                for node in nodes:
                    label = f"{_label(tree_label(node))}##{node.number}"
                    if imgui.selectable(label, node.number == session.selected)[0]:
                        session.selected = None if node.number == session.selected else node.number
                imgui.tree_pop()
        imgui.end_child()

    def _choose_camera(self, title: str, none: str, chosen: int | None, choose: Callable[[int | None], None]) -> None:
        names = {None: none} | {number: _label(short_name(node)) for number, node in self._session.cameras.items()}
        if imgui.begin_combo(title, names.get(chosen, none)):
            for number, name in names.items():
                if imgui.selectable(f"{name}##{number}", number == chosen)[0]:
                    choose(number)
            imgui.end_combo()

    def _sliders(self, robot: RenderNode) -> None:
        control = self._session.control
        imgui.push_item_width(150 * self._scale)
        for index, name, low, high, position, value in self._session.sliders(robot):
            has_changed, target = imgui.slider_float(f"{_label(name)}##{index}", value, low, high)
            imgui.set_item_tooltip(f"{name}: at {position:.4f}")
            if has_changed and math.isfinite(target):
                control.hold_joint(robot.name, index, target)
        imgui.pop_item_width()
        if control.targets and imgui.button("Release the joints"):
            control.release_joints()

    def _state(self, index: int) -> None:
        imgui.text_wrapped(self._session.nodes[index].name)
        for name, values in self._session.state(index).items():
            imgui.text_disabled(name)
            if isinstance(values, str):
                imgui.same_line(100 * self._scale)
                imgui.text_wrapped(values)
                continue
            for column, value in enumerate(values):
                imgui.same_line((100 + 70 * column) * self._scale)
                imgui.text(f"{round(value, 4) + 0.0:.4f}")

    def _plots(self) -> None:
        (times, series), size = self._session.plots(), imgui.ImVec2(150 * self._scale, 26 * self._scale)
        for name, column in series.items():
            values = np.nan_to_num(column.astype(np.float32), nan=next(iter(column[np.isfinite(column)]), 0.0))
            middle, reach = (values.min() + values.max()) / 2, max(np.ptp(values) * 0.6, 1e-3)
            scale: Any = {"scale_min": float(middle - reach), "scale_max": float(middle + reach)}
            imgui.plot_lines(f"{_label(name)}##plot", values, **scale, graph_size=size)
            if self._session.recording:
                timeline_bar.mark_time(self._session.source.time / max(times[-1], 1e-9), size)

    def _stress_scale(self) -> None:
        session = self._session
        imgui.same_line(150 * self._scale)
        session.has_fixed_scale = imgui.checkbox("Fixed scale", session.has_fixed_scale)[1]
        imgui.set_next_item_width(150 * self._scale)
        has_changed, top = imgui.input_float("Red, in Pa", session.stress_top, format="%g")
        if has_changed and 1e-3 < top < 1e12:
            session.stress_top, session.has_fixed_scale = top, True

    def _contents(self) -> None:
        session, is_open = self._session, imgui.TreeNodeFlags_.default_open.value
        self._time()
        self._tree()
        index, robot = session.selected_index, session.robot()
        if robot and imgui.collapsing_header(f"Joints of {_label(short_name(robot))}###joints", is_open):
            self._sliders(robot)
        if index is not None and imgui.collapsing_header("Selection", is_open):
            self._state(index)
        if imgui.collapsing_header("Overlays and mouse", is_open):
            for place, name in enumerate(
                ("frames", "collision shapes", "contact forces", "picking", "sensors", "actuators", "stress")
            ):
                if place % 2:
                    imgui.same_line(150 * self._scale)
                if imgui.checkbox(name.capitalize(), session.switches[name])[0]:
                    session.toggle(name)
            if session.switches["stress"]:
                self._stress_scale()
        if session.cameras and imgui.collapsing_header("Cameras", is_open):
            self._choose_camera("View", "free", self._window.camera, self._window.look_through)
            self._choose_camera("Inset", "none", self._window.inset, self._window.show_inset)
        if imgui.collapsing_header("Plots", is_open):
            self._plots()
        if imgui.collapsing_header("Keys"):
            for key, text in (*help_rows(session), *_MOUSE):
                imgui.text_disabled(key)
                imgui.same_line(95 * self._scale)
                imgui.text_wrapped(text)

    def _draw_labels(self, size: Any) -> None:
        session, source = self._session, self._session.source
        if session.world and session.switches["labels"]:
            frame = session.world.frame
            self._labels = [
                f"Gfx ({session.rates[0]:.0f} Hz) / Phx ({frame[wire.UPDATE_RATE]:.0f} Hz)",
                f"Wall Time: {frame[wire.WALL_TIME]:.2f} s / Sim Time: {frame[wire.SIM_TIME]:.2f} s",
                session.devices.mode_label,
            ]
            self._device_labels = session.devices.labels
        top, bottom, room = 8.0, size.y - self.footer - 8, max(size.x - self.width - 60, 100)
        for text in filter(None, (hint(session), *self._labels, session.control.message)):
            extent = imgui.calc_text_size(text, wrap_width=room)
            _draw_plate(text, (self.width + size.x - extent.x) / 2, bottom - extent.y, room)
            bottom -= extent.y + 6
        for text in source.warnings:
            extent = imgui.calc_text_size(text, wrap_width=room)
            bottom -= (
                _draw_plate(text, (self.width + size.x - extent.x) / 2, bottom - extent.y, room, _WARNING_COLOR) + 6
            )
        for text in (*self._device_labels, *source.captions):
            top += _draw_plate(text, self.width + 15, top, room) + 6
        if source.score and session.switches["labels"]:
            _draw_plate(source.score, self.width + 15, top, _SCORE_WIDTH * self._scale)

    def draw(self) -> None:
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()
        size = imgui.get_io().display_size
        self._draw_labels(size)
        if self._session.switches["stress"]:
            _draw_legend(self._session.stress_top, size.x, self._window.inset_bottom)
        if recording := self._session.recording:
            timeline_bar.draw(recording, self.width, self._scale)
        if self.width:
            imgui.set_next_window_pos(imgui.ImVec2(0, 0))
            imgui.set_next_window_size(imgui.ImVec2(self.width, size.y))
            imgui.begin("panel", flags=timeline_bar.FIXED)
            self._contents()
            imgui.end()
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
