"""The page's 3D scene, kept like the model's. Its names are numbers, so nothing from a file is in them."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import viser

from ambf_sim.poses import Array, Pose
from ambf_sim.render.items import Item, PassingPiece
from ambf_sim.render.views import framing
from ambf_sim.scene.render_scene import Cloud, Drops, Form, Voxels
from ambf_sim.viewer.model import SceneModel, fingerprint
from ambf_sim.viewer.web import shapes

Later = Callable[[Callable[[], object]], None]  # has it done by the viewer's own thread

_FIELD_OF_VIEW = 0.7  # rad
_FARTHEST = 1e6  # m
_VOXEL_INTERVAL = 0.5  # s
_DROP, _VOXEL = 1.7, 1.5  # their points' sizes, in edges
_PIXEL = 0.002  # of the scene's size


def _place(handle: Any, pose: Array) -> None:
    position, (x, y, z, w) = Pose.of(pose)
    handle.position, handle.wxyz = position, (w, x, y, z)


class PageScene:
    def __init__(self, server: viser.ViserServer, model: SceneModel, later: Later) -> None:
        self._scene, self._model, self._later = server.scene, model, later
        self._frames: dict[int, tuple[Any, bytes]] = {}  # by the node's number, each with its pose
        self._shown: dict[str, tuple[Any, Hashable]] = {}  # by name, each with what it was made from
        self._wanted: set[str] = set()
        self._volumes: dict[int, shapes.VoxelPoints] = {}
        self._voxels_due, self.is_behind = 0.0, False
        self._server, self._framed, self._size = server, model.stock.render_scene, 1.0
        self._scene.configure_default_lights(cast_shadow=False)
        self._marker = self._scene.add_frame("/selected", axes_length=1 / 16, axes_radius=1 / 800)
        self._frame_for_new_tabs()

    def _aim(self, camera: Any, index: int | None) -> float:
        """At a node, or at everything. Returns its distance."""
        pose, target = framing(self._model.stock.outline(self._model.moment.poses, index), 1.0, angle=_FIELD_OF_VIEW)
        distance = float(np.linalg.norm(pose[:3, 3] - target))
        camera.position, camera.look_at, camera.fov = pose[:3, 3], target, _FIELD_OF_VIEW
        camera.near, camera.far = distance / 200, max(distance, self._size) * 200
        return distance

    def _frame_for_new_tabs(self) -> None:
        self._framed = self._model.stock.render_scene
        self._marker.scale = self._size = self._aim(self._server.initial_camera, None)

    def zoom(self) -> None:
        for tab in self._server.get_clients().values():
            self._aim(tab.camera, self._model.selected_index)

    def _listen(self, handle: Any, number: int) -> None:
        async def click(event: Any) -> None:
            self._later(lambda: setattr(self._model, "selected", number))

        async def drag(event: Any) -> None:
            self._later(lambda: self._drag(number, event))

        handle.on_click(click)
        handle.on_drag("left", modifier="cmd/ctrl")(drag)

    def _drag(self, number: int, event: Any) -> None:
        model = self._model
        if event.phase == "start" and (index := model.index_of(number)) is not None:
            model.selected = number
            model.start_pull(index, np.array(event.start_position))
        if event.phase == "end":
            model.control.end_pull()
        else:
            model.control.move_pull(list(event.end_position))

    def _keep(self, name: str, origin: Hashable, make: Callable[[], Any], number: int = 0) -> Any:
        """Its handle. It is made anew if its `origin` has changed."""
        self._wanted.add(name)
        if name not in self._shown or self._shown[name][1] != origin:
            self._shown[name] = make(), origin
            if number:
                self._listen(self._shown[name][0], number)
        return self._shown[name][0]

    def _add_floor(self, name: str, item: Item) -> Any:
        cell = 10.0 ** round(np.log10(self._size / 10))
        looks: dict[str, Any] = {"cell_size": cell, "section_size": 10 * cell, "fade_distance": 6 * self._size}
        _place(grid := self._scene.add_grid(name, infinite_grid=True, **looks), item.local)
        return grid

    def _show_item(self, name: str, number: int, item: Item) -> None:
        form, scene = self._model.source.sight.forms.get(number), self._scene
        if item.is_plane:
            self._keep(name, item.local.tobytes(), lambda: self._add_floor(name, item))
        elif isinstance(form, Form):
            (vertices, faces), opacity = shapes.triangles_of(item), item.opacity if item.opacity < 1 else None

            def add() -> Any:
                color = shapes.mean_color(item)
                return scene.add_mesh_simple(name, vertices, faces, color=color, opacity=opacity, side="double")

            self._keep(name, (faces.tobytes(), item.material), add, number).vertices = vertices
        else:
            is_passing = isinstance(item.piece, PassingPiece)
            origin = fingerprint(form) if form and is_passing else (item.piece, item.material, item.local.tobytes())
            self._keep(name, origin, lambda: scene.add_glb(name, shapes.glb_of(item)), number)

    def _show_points(self, name: str, origin: Hashable, make: Callable[[], tuple[Any, Any]], size: float) -> None:
        looks: dict[str, Any] = {"point_size": size, "point_shape": "circle", "precision": "float32"}
        self._keep(name, origin, lambda: self._scene.add_point_cloud(name, *make(), point_shading="flat", **looks))

    def _show_drops(self, number: int, drops: Drops) -> None:
        def make() -> tuple[Any, Any]:
            return np.nan_to_num(drops.positions).astype(np.float32), shapes.as_bytes(drops.colors[:, :3])

        if drops.is_visible and len(drops.positions):
            self._show_points(f"/{number}/drops", fingerprint(drops), make, _DROP * drops.size)

    def _show_voxels(self, number: int, form: Voxels) -> None:
        """Finding its surface is slow, so it may be left behind for a while."""
        if number not in self._volumes or self._volumes[number].packed != form.packed:
            self._volumes[number] = shapes.VoxelPoints(form)
        name, points = f"/{number}/voxels", self._volumes[number]
        origin: Hashable = points, fingerprint(form)
        if name in self._shown and self._shown[name][1] != origin:
            if time.monotonic() < self._voxels_due:
                origin, self.is_behind = self._shown[name][1], True
            else:
                self._voxels_due = time.monotonic() + _VOXEL_INTERVAL
        self._show_points(name, origin, lambda: points.of(form), _VOXEL * points.size)

    def _show_cloud(self, place: int, cloud: Cloud) -> None:
        name = f"/{cloud.parent}/cloud {place}" if cloud.parent in self._frames else f"/cloud {place}"
        size = cloud.size * _PIXEL * self._size
        self._show_points(name, cloud, lambda: (cloud.points, tuple(shapes.as_bytes(cloud.color).tolist())), size)

    def _move_frames(self) -> None:
        model = self._model
        for node, pose in zip(model.nodes, model.moment.poses, strict=True):
            frame, before = self._frames.get(node.number) or (self._scene.add_frame(f"/{node.number}", False), b"")
            self._frames[node.number] = frame, pose.astype(np.float32).tobytes()
            if before != self._frames[node.number][1]:
                frame.visible = bool(np.abs(pose).max() < _FARTHEST)
                _place(frame, pose if frame.visible else np.eye(4))
        self._marker.visible = model.selected_index is not None
        if (index := model.selected_index) is not None:
            _place(self._marker, model.moment.poses[index])

    def update(self) -> None:
        model, counts = self._model, Counter[int]()
        sight, self._wanted, self.is_behind = model.source.sight, set(), False
        if self._framed is not model.stock.render_scene:
            self._frame_for_new_tabs()
        self._move_frames()
        for item in model.stock.items:
            counts[number := model.nodes[item.node].number] += 1
            if not item.volume:
                self._show_item(f"/{number}/{counts[number]}", number, item)
            elif isinstance(form := sight.forms.get(number) or model.stock.sliced.get(number), Voxels):
                self._show_voxels(number, form)
        for number, drops in sight.forms.items():
            if isinstance(drops, Drops):
                self._show_drops(number, drops)
        for place, cloud in enumerate(sight.clouds):
            self._show_cloud(place, cloud)
        for name in self._shown.keys() - self._wanted:
            self._shown.pop(name)[0].remove()
        for number in self._frames.keys() - {node.number for node in model.nodes}:
            self._frames.pop(number)[0].remove()
            self._volumes.pop(number, None)
