"""Where a sensor's rays run."""

from __future__ import annotations

import numpy as np

from ambf_sim.description.specs.sensors import RayFan, RaySensorSpec
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.geometry.solids import require_mesh
from ambf_sim.poses import Array


def _fan(fan: RayFan) -> tuple[Array, Array]:
    spread = np.linspace(-0.5, 0.5, fan.resolution)
    yaw, pitch = np.meshgrid(spread * fan.horizontal_angle, spread * fan.vertical_angle, indexing="ij")
    directions = np.stack((np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), -np.sin(pitch)), axis=2)
    return fan.start_offset * directions.reshape(-1, 3), directions.reshape(-1, 3)


def _faces(file: MeshFile) -> tuple[Array, Array]:
    mesh = require_mesh(file)
    triangles = mesh.vertices[mesh.faces].reshape(-1, 3, 3)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    return triangles.mean(axis=1)[areas > 0], normals[areas > 0] / areas[areas > 0, None]


def rays_of(spec: RaySensorSpec) -> Array:
    """The starts, and then the ends, in the sensor's frame."""
    if isinstance(spec.rays, RayFan):
        starts, directions = _fan(spec.rays)
    elif isinstance(spec.rays, MeshFile):
        starts, directions = _faces(spec.rays)
    else:
        starts, directions = np.reshape(spec.rays, (-1, 2, 3)).transpose(1, 0, 2)
    return np.array((starts, starts + spec.range * directions))
