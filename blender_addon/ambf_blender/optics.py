"""Cameras and lights are Blender's own, so its viewport shows what they will."""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np

from ambf_sim.description.specs.scenery import CameraSpec, LightSpec, read_camera, read_light
from ambf_sim.poses import invert

from . import frames
from .keys import NO_FOLDERS, Keys, block_of, drop, put
from .storage import Object, kind_of, notes_of


def data_for(spec: CameraSpec | LightSpec) -> Any:
    if isinstance(spec, LightSpec):
        light = bpy.data.lights.new(spec.name, "SPOT")
        light.spot_size, light.energy = 2 * spec.cutoff_angle, 100.0
        return light
    camera = bpy.data.cameras.new(spec.name)
    camera.sensor_fit, camera.display_size = "VERTICAL", 0.1
    camera.angle_y, (camera.clip_start, camera.clip_end) = spec.field_of_view, spec.clipping
    if spec.orthographic_width is not None:
        camera.type, camera.sensor_fit, camera.ortho_scale = "ORTHO", "HORIZONTAL", spec.orthographic_width
    return camera


def settings_of(part: Object) -> dict[str, float | None]:
    """The keys that Blender's camera or light holds. None leaves a key out."""
    data = part.data
    if kind_of(part) == "light":
        return {"cutoff angle": data.spot_size / 2 if data.type == "SPOT" else math.pi / 2}
    return {
        "field view angle": data.angle_y,
        "clipping plane.near": data.clip_start,
        "clipping plane.far": data.clip_end,
        "orthographic view width": data.ortho_scale if data.type == "ORTHO" else None,
    }


def write_optics(part: Object, keys: Keys, parent: Object | None) -> None:
    imported, settings = notes_of(part).get("settings", {}), settings_of(part)
    changed = {path.partition(".")[0] for path, value in settings.items() if value != imported.get(path)}
    for path, value in settings.items():
        if path.partition(".")[0] in changed:
            drop(keys, path) if value is None else put(keys, path, frames.rounded(value))
    is_camera = kind_of(part) == "camera"
    spec = (read_camera if is_camera else read_light)(block_of(keys, part.name), NO_FOLDERS)
    if imported and frames.is_same_pose(part, parent, spec.location.matrix):
        return
    frame = invert(frames.frame_of(parent)) @ frames.frame_of(part)
    position, forward = frame[:3, 3], frame[:3, 0]
    put(keys, "location", dict(zip("xyz", map(frames.rounded, position.round(8)), strict=True)))
    if isinstance(spec, CameraSpec):
        distance = float(np.linalg.norm(np.subtract(spec.location.position, spec.target))) or 1.0
        put(keys, "look at", dict(zip("xyz", (position - distance * forward).round(8), strict=True)))
        put(keys, "up", frames.unit_keys(frame[:3, 2]))
    else:
        put(keys, "direction", frames.unit_keys(forward))
