"""A recording's timeline, along the bottom of the window."""

from __future__ import annotations

import math

from imgui_bundle import imgui

from ambf_sim.viewer.sources.recording import SPEEDS, Recording

HEIGHT = 38.0  # screen units
FIXED = int(imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move) & ~int(imgui.WindowFlags_.no_scrollbar)
_BUTTON, _SPEED, _RESUME = 56.0, 70.0, 136.0  # their widths
_CURSOR = 0xFF3399F2


def mark_time(share: float, size: imgui.ImVec2) -> None:
    """On the plot that has just been drawn."""
    corner, padding = imgui.get_item_rect_min(), imgui.get_style().frame_padding.x
    x = corner.x + padding + min(share, 1.0) * (size.x - 2 * padding)
    imgui.get_window_draw_list().add_line(imgui.ImVec2(x, corner.y), imgui.ImVec2(x, corner.y + size.y), _CURSOR)


def draw(recording: Recording, left: float, scale: float) -> None:
    display, gap = imgui.get_io().display_size, imgui.get_style().item_spacing.x
    imgui.set_next_window_pos(imgui.ImVec2(left, display.y - HEIGHT * scale))
    imgui.set_next_window_size(imgui.ImVec2(display.x - left, HEIGHT * scale))
    imgui.begin("timeline", flags=FIXED | int(imgui.WindowFlags_.no_scrollbar))
    if imgui.button("Play" if recording.is_still else "Pause", imgui.ImVec2(_BUTTON * scale, 0)):
        recording.toggle_pause()
    imgui.same_line()
    imgui.set_next_item_width(-(_SPEED + _RESUME) * scale - 2 * gap)
    has_changed, seconds = imgui.slider_float("##time", recording.time, 0.0, recording.timeline.duration, "%.3f s")
    if has_changed and math.isfinite(seconds):
        recording.seek(seconds)
    imgui.same_line()
    imgui.set_next_item_width(_SPEED * scale)
    labels = [f"{speed:g} x" for speed in SPEEDS]
    recording.speed = SPEEDS[imgui.combo("##speed", SPEEDS.index(recording.speed), labels)[1]]
    imgui.same_line()
    imgui.begin_disabled(not recording.can_resume)
    if imgui.button("Simulate from here", imgui.ImVec2(_RESUME * scale, 0)):
        recording.resume_live()
    imgui.end_disabled()
    imgui.end()
