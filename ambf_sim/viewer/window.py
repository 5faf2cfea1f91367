"""A GLFW window that shows one viewpoint, and what the mouse does in it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

import glfw
import numpy as np
from OpenGL import GL

from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.errors import AmbfError
from ambf_sim.poses import IDENTITY, Pose
from ambf_sim.render import gl
from ambf_sim.render.cameras.hits import depths_of
from ambf_sim.render.views import View, camera_view, framing
from ambf_sim.scene.render_scene import RenderNode
from ambf_sim.viewer.devices import HAND_KEY
from ambf_sim.viewer.navigation import Viewpoint
from ambf_sim.viewer.session import Session

PANEL_WIDTH = 320
_CLICK = 3.0  # pixels that the pointer may move in a click
_FINE = 0.1  # with Shift
_REST = 0.5  # s without a change, after which a hurried picture is drawn again properly
_INSET, _INSET_GAP = 0.38, 10  # of the picture's sides; and screen units
_FREE_SIZE = (1280, 800)


def _monitor(spec: CameraSpec | None) -> Any:
    monitors = glfw.get_monitors()
    return monitors[spec.monitor if spec and 0 <= spec.monitor < len(monitors) else 0] if monitors else None


def _place(spec: CameraSpec | None, number: int) -> tuple[int, int, int, int]:
    """Left, top, width and height."""
    monitor = _monitor(spec)
    (left, top), (width, height) = (
        (glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size) if monitor else ((0, 0), _FREE_SIZE)
    )
    size = min(_FREE_SIZE[0], int(0.9 * width)), min(_FREE_SIZE[1], int(0.85 * height))
    if spec is None:
        return left + (width - size[0]) // 2, top + (height - size[1]) // 2, *size
    size = int(0.8 * width), int(0.5 * height)
    if spec.window_resolution:
        size = spec.window_resolution[0] + PANEL_WIDTH * (number == 1), spec.window_resolution[1]
    column, row = divmod(number - 1, 2)
    return left + max((width - size[0]) // 2, 0) + 40 * column, top + row * (height // 2), *size


class Window:
    """Pictures are drawn in the shared context `home`, and copied here.

    Attributes:
        owner: The number of the camera that it was opened for, or None for a free view.
        camera, inset: Those of the cameras that it shows now.
        margin, footer: What the panel covers on the left, and the timeline at the bottom, in screen units.
        inset_bottom: How far down the inset reaches, in the same.
    """

    def __init__(self, session: Session, camera: RenderNode | None, number: int, home: Any) -> None:
        spec = camera.spec if camera and isinstance(camera.spec, CameraSpec) else None
        self._session, self._home = session, home
        self.owner = self.camera = camera.number if camera else None
        self.viewpoint, self._own_viewpoint = (Viewpoint(spec),) * 2
        self.inset: int | None = None
        self._has_chosen_inset, self._is_first = False, number == 1
        self._moves_camera = bool(spec and spec.visible)  # the mouse must not take an endoscope's off its tip
        self.margin = self.footer = self.inset_bottom = 0.0
        self._place = _place(spec, number)
        title = " - ".join((f"AMBF Simulator Window {number}", *(spec.controlling_devices if spec else ())))
        self.handle = glfw.create_window(*self._place[2:], title, None, home)
        if not self.handle:
            raise AmbfError("a window could not be opened.")
        glfw.set_window_pos(self.handle, *self._place[:2])
        glfw.show_window(self.handle)
        glfw.make_context_current(self.handle)
        glfw.swap_interval(0)  # the viewer paces itself, as each window would wait for the screen in turn
        self._source = GL.glGenFramebuffers(1)
        glfw.make_context_current(home)
        self._pointer = self._dragged_to = glfw.get_cursor_pos(self.handle)
        self._is_click = False
        self._button: int | None = None
        self._grip_depth = 0.0
        self._shown: tuple[Any, list[gl.Target]] = (None, [])
        self._refine_at = math.inf
        self._is_full_screen = False
        on_button = self._with_hook("mouseBtnsUpdate", lambda button, action, mods: self._on_button(button, action))
        glfw.set_cursor_pos_callback(self.handle, self._with_hook("mousePosUpdate", self._on_motion))
        glfw.set_mouse_button_callback(self.handle, on_button)
        glfw.set_scroll_callback(self.handle, self._with_hook("mouseScrollUpdate", lambda x, y: self._on_scroll(y)))
        glfw.set_drop_callback(self.handle, lambda *event: session.control.load(event[1]))

    def _with_hook(self, hook: str, action: Callable[..., None]) -> Callable[..., None]:
        def on_event(handle: Any, *event: Any) -> None:
            action(*event)
            self._session.plugins.call(hook, handle, *event)

        return on_event

    @property
    def _area(self) -> tuple[float, int, tuple[int, int]]:
        """Pixels per screen unit; and the left edge and the size of the picture, in pixels."""
        width, height = glfw.get_framebuffer_size(self.handle)
        density = width / max(glfw.get_window_size(self.handle)[0], 1)
        left = int(self.margin * density)
        return density, left, (max(width - left, 2), max(height, 2))

    def look_through(self, camera: int | None) -> None:
        """None is a free view."""
        spec = self._session.cameras[camera].spec if camera else None
        assert spec is None or isinstance(spec, CameraSpec)
        self.camera, self.viewpoint = camera, self._own_viewpoint if camera == self.owner else Viewpoint(spec)
        if camera is None and self.owner:
            self.frame_scene()

    def show_inset(self, camera: int | None) -> None:
        self.inset, self._has_chosen_inset = camera, True

    def _follow_cameras(self) -> None:
        """As they come and go."""
        cameras = self._session.cameras
        if self.camera and self.camera not in cameras:
            self.look_through(self.owner if self.owner in cameras else None)
        if self._is_first and not self._has_chosen_inset:
            asking = (number for number, node in cameras.items() if getattr(node.spec, "is_inset", False))
            self.inset = next((number for number in asking if number != self.camera), None)
        self.inset = self.inset if self.inset in cameras else None

    def _inset_view(self, room: tuple[int, int]) -> list[View]:
        """Of the left eye, if it has two."""
        for node, pose in zip(self._session.nodes, self._session.moment.poses, strict=True):
            if node.number == self.inset and isinstance(spec := node.spec, CameraSpec):
                width, height = spec.image.resolution[0] / (2 if spec.stereo else 1), spec.image.resolution[1]
                scale = _INSET * min(room[0] / width, room[1] / height)
                size = max(round(scale * width), 1), max(round(scale * height), 1)
                return [camera_view(spec, pose, size, "left" if spec.stereo else None)]
        return []

    def frame_scene(self) -> None:
        """Show the selected body, or everything."""
        session, size = self._session, self._area[2]
        points = session.stock.outline(session.moment.poses, session.selected_index)
        x, y, z = self.viewpoint.pose[:3, 0]
        angles = (np.arctan2(y, x), np.clip(np.arcsin(z), -1.5, 1.5)) if self._shown[1] else (0.6, 0.4)
        angle = self.viewpoint.spec.field_of_view if self.viewpoint.spec else None
        self.viewpoint.aim(*framing(points, size[0] / size[1], angles[0], angles[1], angle))

    def _under_pointer(self) -> tuple[View, float, float]:
        density, left, size = self._area
        views, x, y = self.viewpoint.views(size), self._pointer[0] * density - left, self._pointer[1] * density
        index = min(max(int(x // views[0].size[0]), 0), len(views) - 1)
        return views[index], x - index * views[0].size[0], size[1] - y if self._session.switches["mirrored"] else y

    def _pick(self, *, starts_pull: bool) -> None:
        session, (view, x, y) = self._session, self._under_pointer()
        hits = depths_of(session.renderer, session.moment, view)
        pixel = min(max(int(y), 0), view.size[1] - 1), min(max(int(x), 0), view.size[0] - 1)
        session.selected, self._grip_depth = int(hits.numbers[pixel]) or None, float(hits.depth[pixel])
        if starts_pull and session.selected and (index := session.selected_index) is not None:
            session.start_pull(index, view.point_at(x, y, self._grip_depth))

    def is_held(self, *keys: int) -> bool:
        return any(glfw.get_key(self.handle, key) == glfw.PRESS for key in keys)

    @property
    def _is_picking(self) -> bool:
        return self._session.switches["picking"] or self.is_held(glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_CONTROL)

    @property
    def _is_on_picture(self) -> bool:
        return self._pointer[0] >= self.margin and self._pointer[1] < glfw.get_window_size(self.handle)[1] - self.footer

    def _on_button(self, button: int, action: int) -> None:
        if action == glfw.PRESS and self._button is None and self._is_on_picture:
            self._button, self._dragged_to, self._is_click = button, self._pointer, True
            if button == glfw.MOUSE_BUTTON_LEFT and self._is_picking:
                self._pick(starts_pull=True)
        elif action == glfw.RELEASE and button == self._button:
            if button == glfw.MOUSE_BUTTON_LEFT and self._is_click and not self._is_picking:
                self._pick(starts_pull=False)
            self._button = None
            self._session.control.end_pull()

    def _moves_hand(self, right: float, down: float, notches: float) -> bool:
        if is_asked := self._button is None and self.is_held(HAND_KEY) and self._session.devices.has_keyboard:
            is_turning = self.is_held(glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT)
            self._session.devices.drag(right, down, notches, is_turning=is_turning)
        return is_asked

    def _on_motion(self, x: float, y: float) -> None:
        (right, down), self._pointer = np.subtract((x, y), self._pointer), (x, y)
        if self._moves_hand(right, down, 0.0):
            return
        if self._button is None or (self._is_click and np.hypot(*np.subtract((x, y), self._dragged_to)) < _CLICK):
            return
        (right, down), self._dragged_to, self._is_click = np.subtract((x, y), self._dragged_to), (x, y), False
        switches, is_shifted = self._session.switches, self.is_held(glfw.KEY_LEFT_SHIFT)
        down *= -1 if switches["inverted"] != switches["mirrored"] else 1
        scale, is_left = _FINE if is_shifted else 1.0, self._button == glfw.MOUSE_BUTTON_LEFT
        if self._session.control.is_pulling:
            view, x, y = self._under_pointer()
            self._session.control.move_pull(view.point_at(x, y, self._grip_depth).tolist())
        elif self._button == glfw.MOUSE_BUTTON_RIGHT:
            self.viewpoint.turn(right * scale, down * scale)
        elif (self._button == glfw.MOUSE_BUTTON_MIDDLE and not is_shifted) or (
            is_left and self.is_held(glfw.KEY_LEFT_ALT)
        ):
            self.viewpoint.orbit(right * scale, down * scale)
        elif self._button == glfw.MOUSE_BUTTON_MIDDLE or (is_left and not self._is_picking):
            self.viewpoint.pan(right * scale, down * scale)

    def _on_scroll(self, notches: float) -> None:
        if self._is_on_picture and not self._moves_hand(0.0, 0.0, notches):
            self.viewpoint.scroll(notches * (_FINE if self.is_held(glfw.KEY_LEFT_SHIFT) else 1.0))

    def _synchronise(self) -> None:
        """With control, the mouse moves the scene's own camera, as in AMBF. Without, only this window's view."""
        session, viewpoint = self._session, self.viewpoint
        if (
            viewpoint.has_moved
            and self.camera
            and self.camera == self.owner
            and self._moves_camera
            and session.control.is_allowed
        ):
            position, quaternion = Pose.of(viewpoint.local)
            session.control.ask("place_camera", camera=self.camera, position=position, quaternion=quaternion)
        viewpoint.has_moved = False
        for index, node in enumerate(session.nodes):
            if node.number == self.camera:
                parent = IDENTITY if node.parent is None else session.moment.poses[node.parent]
                viewpoint.follow(session.source.local_pose(index), parent)
        if self._is_full_screen != session.switches["full screen"] and (monitor := _monitor(viewpoint.spec)):
            self._is_full_screen, mode = session.switches["full screen"], glfw.get_video_mode(monitor)
            left, top, width, height = (0, 0, *mode.size) if self._is_full_screen else self._place
            screen: Any = monitor if self._is_full_screen else None
            glfw.set_window_monitor(self.handle, screen, left, top, width, height, mode.refresh_rate)

    def draw(self) -> None:
        """Leaves this window's context current, for the panel."""
        session, (density, left, size) = self._session, self._area
        self._follow_cameras()
        self._synchronise()
        views, inset = self.viewpoint.views(size), self._inset_view(size)
        corners = [(left + eye * view.size[0], 0) for eye, view in enumerate(views)]
        gap = round(_INSET_GAP * density)
        corners += [(left + size[0] - view.size[0] - gap, size[1] - view.size[1] - gap) for view in inset]
        self.inset_bottom = sum(view.size[1] + gap for view in inset) / density
        key = session.moment, size, views[0].matrix.tobytes(), self.camera, self.inset
        is_new = key != self._shown[0]
        if is_new or time.monotonic() > self._refine_at:
            renderer = session.renderer if is_new else session.fine_renderer
            self._refine_at = time.monotonic() + _REST if is_new and renderer.is_hurried else math.inf
            glfw.make_context_current(self._home)
            targets = [
                renderer.draw(session.moment, view, (self.owner, place), density)
                for place, view in enumerate((*views, *inset))
            ]
            self._shown = key, targets
            GL.glFinish()
        glfw.make_context_current(self.handle)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._source)
        for target, (x, y) in zip(self._shown[1], corners, strict=True):
            (width, height), is_mirrored = target.size, session.switches["mirrored"]
            GL.glFramebufferTexture2D(
                GL.GL_READ_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, target.texture.name, 0
            )
            rows = (y + height, y) if is_mirrored else (y, y + height)
            GL.glBlitFramebuffer(
                0, 0, width, height, x, rows[0], x + width, rows[1], GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
            )

    def show(self) -> None:
        glfw.swap_buffers(self.handle)
        glfw.make_context_current(self._home)
