"""Lines over the scene: frames, collision shapes, contact forces, and the marks of sensors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.geometry.solids import Solid, load_collision_meshes, solids_of
from ambf_sim.geometry.surfaces import primitive_triangles, unit
from ambf_sim.poses import Array, Pose, Vector, moved
from ambf_sim.render import gl
from ambf_sim.render.renderer import Lines
from ambf_sim.runtime.publishing import marks
from ambf_sim.scene.render_scene import RenderScene

_AXIS_COLORS = np.repeat([(0.9, 0.15, 0.15), (0.1, 0.7, 0.2), (0.15, 0.35, 0.95)], 2, axis=0)
_MOVING, _STATIC, _FORCE = (0.0, 0.8, 0.35), (0.95, 0.55, 0.1), (0.95, 0.1, 0.55)
_IDLE, _ACTIVE = (0.0, 0.6, 0.85), (0.95, 0.2, 0.1)
_FLOOR_SIZE = 1000.0  # m: the slab that stands for a plane is larger


def _lines(ends: Array, colors: Vector | Array, node: int | None = None, *, is_on_top: bool = False) -> Lines:
    points = ends.reshape(-1, 3)
    rows = np.column_stack((points, np.resize(colors, points.shape)))
    return Lines(gl.Vertices(rows, (3, 3)), node, is_on_top)


def frame_axes(poses: Array, length: float) -> Lines:
    """x is red, y green and z blue."""
    origins = np.repeat(poses[:, None, :3, 3], 3, axis=1)
    ends = np.stack((origins, origins + length * poses[:, :3, :3].transpose(0, 2, 1)), axis=2)
    return _lines(ends, _AXIS_COLORS, is_on_top=True)


def device_marker(pose: Pose, radius: float) -> list[Lines]:
    """A red ball of three rings, with axes five times as long."""
    angles = np.linspace(0, 2 * np.pi, 25)
    ring = radius * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
    ends = np.array([np.roll(np.stack((ring[:-1], ring[1:]), axis=1), shift, axis=2) for shift in range(3)])
    return [_lines(moved(pose.matrix, ends), _ACTIVE, is_on_top=True), frame_axes(pose.matrix[None], 5 * radius)]


def _arrows(points: Array, arrows: Array) -> Lines:
    tips, side = points + arrows, np.cross(arrows, (0.53, 0.61, 0.59)) * 0.12
    barbs = [tips - 0.2 * arrows + sign * each for each in (side, np.cross(side, unit(arrows))) for sign in (1, -1)]
    return _lines(np.array([np.stack((start, tips), axis=1) for start in (points, *barbs)]), _FORCE, is_on_top=True)


def contact_arrows(contacts: Sequence[Sequence[float]], length: float) -> Lines:
    """An arrow's length goes with the root of its force, and the strongest has `length`."""
    points, forces = np.hsplit(np.nan_to_num(np.array(contacts)), 2)
    sizes = np.maximum(np.linalg.norm(forces, axis=1, keepdims=True), 1e-12)
    return _arrows(points, forces / sizes * np.sqrt(sizes / sizes.max()) * length)


def sensor_marks(answer: Array) -> list[Lines]:
    """From the simulator's answer to "marks"."""
    rows = np.nan_to_num(answer.reshape(-1, 7)).astype(float)
    idle, active, arrows = (rows[rows[:, 6] == style, :6] for style in (marks.IDLE, marks.ACTIVE, marks.ARROW))
    lines = [_lines(ends, color, is_on_top=True) for ends, color in ((idle, _IDLE), (active, _ACTIVE)) if len(ends)]
    return [*lines, _arrows(arrows[:, :3], arrows[:, 3:] - arrows[:, :3])] if len(arrows) else lines


def _triangles(solid: Solid) -> Iterator[Array]:
    from scipy.spatial import ConvexHull, QhullError

    yield from (primitive_triangles(shape, 12) for shape in solid.primitives if max(shape.size) < _FLOOR_SIZE)
    for points in solid.hulls:
        try:
            yield points[ConvexHull(points, qhull_options="QJ").simplices]
        except (QhullError, ValueError):  # a point or a sliver
            continue
    if solid.triangles is not None:
        yield solid.triangles


def collision_shapes(render_scene: RenderScene) -> list[Lines]:
    """The same pieces as the simulator's, from the cache that it has filled."""
    bodies = {index: node.spec for index, node in enumerate(render_scene.nodes) if isinstance(node.spec, BodySpec)}
    meshes = load_collision_meshes(bodies.values(), lambda text: None)
    solids, lines = solids_of(bodies.values(), meshes, render_scene.takes_hulls, lambda text: None), []
    for index, spec in bodies.items():
        if (solid := solids[spec]) and (parts := list(_triangles(solid))):
            lines.append(_lines(np.concatenate(parts)[:, [0, 1, 1, 2, 2, 0]], _MOVING if spec.mass else _STATIC, index))
    return lines
