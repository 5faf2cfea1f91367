"""What is drawn for a soft body: surfaces that its nodes carry, and tubes along its lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ambf_sim.geometry.surfaces import Surface, distinct, surface_of, unit
from ambf_sim.model.soft_mesh import SIDES, Indices, SoftMesh
from ambf_sim.poses import Array

_MOST_TRIANGLES = 200_000  # that subdividing may make
_TUBE_SIDES = 8
TRIANGLES_IN_A_TUBE = 6 * _TUBE_SIDES
_SINKING = 0.5  # of an edge


def _subdivided(corners: Array, longest: float) -> Array:
    """Halves each edge until it is this short, which leaves no cracks. `corners` has a row of attributes for each."""
    while len(corners) < _MOST_TRIANGLES:
        lengths = np.linalg.norm(corners[:, [1, 2, 0], :3] - corners[..., :3], axis=2)
        if not (is_long := lengths.max(axis=1) > longest).any():
            break
        order = (lengths[is_long].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[is_long], order[..., None], axis=1).swapaxes(0, 1)
        halves = np.stack((a, (a + b) / 2, c), axis=1), np.stack(((a + b) / 2, b, c), axis=1)
        corners = np.concatenate((corners[~is_long], *halves))
    return corners


def _edges(points: Array, cells: Indices) -> Array:
    """Three for each cell. A triangle's third is its normal."""
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    if cells.shape[1] == 4:
        return edges
    return np.concatenate((edges, unit(np.cross(edges[:, 0], edges[:, 1]))[:, None]), axis=1)


def _bound(corners: Array, mesh: SoftMesh, faces: Indices) -> tuple[Array, Indices, Array]:
    """Each corner with the nearest face's nodes and their weights. A triangle over a cut is trimmed back."""
    from trimesh import triangles

    from ambf_sim.solvers.soft.meshes.searching import Search

    search, rows = Search.of(mesh.rest, faces), corners.reshape(-1, corners.shape[2]).copy()
    nodes, weights = search.nearest(rows[:, :3])
    if len(mesh.severed):
        own = search.nearest(corners[..., :3].mean(axis=1))[0].repeat(3, axis=0)
        were_one = mesh.sources[nodes][:, :, None] == mesh.sources[own][:, None]
        across = np.flatnonzero((were_one & (nodes[:, :, None] != own[:, None])).any(axis=(1, 2)))
        before, face = (mesh.rest[nodes[across]] * weights[across, :, None]).sum(axis=1), mesh.rest[own[across]]
        after = triangles.closest_point(face, before)
        nodes[across], weights[across] = own[across], triangles.points_to_barycentric(face, after)
        rows[across, :3] += after - before
    return rows, nodes, weights


class _Carried:
    """One surface."""

    def __init__(self, surface: Surface, mesh: SoftMesh, rows: Array, nodes: Indices, weights: Array) -> None:
        table, indices = distinct(np.column_stack((rows, nodes, weights)))
        rows, nodes, weights = table[:, :-6], table[:, -6:-3].astype(int), table[:, -3:]
        starts = np.arange(len(rows) + 1) * 3
        self._mixing = sparse.csr_array((weights.ravel(), nodes.ravel(), starts), shape=(len(rows), len(mesh.rest)))
        self._rows, self._offsets = rows, rows[:, :3] - self._mixing @ mesh.rest
        rest = np.column_stack((rows[:, :3] + self._mixing @ mesh.trim, rows[:, 3:6])).astype(np.float32)
        is_closed = surface.is_closed and mesh.is_solid and not len(mesh.severed)  # then its back need not be shaded
        self.surface = Surface(surface.vertices, indices.astype(np.uint32), is_closed, rest=rest)

    def moved(self, positions: Array, gradients: Array, places: Array | None) -> Surface:
        rows, local = self._rows.astype(np.float32), (self._mixing @ gradients).reshape(-1, 3, 3)
        rows[:, :3] = self._mixing @ positions + (self._offsets[:, None] @ local)[:, 0]
        rows[:, 3:6] = unit((self._rows[:, None, 3:6] @ np.cross(local[:, [1, 2, 0]], local[:, [2, 0, 1]]))[:, 0])
        if places is not None:
            rows[:, 6], rows[:, 7], rows[:, 8:] = self._mixing @ places, 0.5, 1.0
        return replace(self.surface, vertices=rows)


def _sunk(mesh: SoftMesh, outer: Indices, opened: Indices) -> Array:
    normals, corners = np.zeros_like(mesh.rest), mesh.rest[outer]
    np.add.at(normals, outer, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
    normals[opened] = 0.0
    return mesh.rest - _SINKING * mesh.edge_length * unit(normals)


def _own(mesh: SoftMesh, faces: Indices, places: Array) -> _Carried:
    surface = surface_of((mesh.rest + mesh.trim)[faces], is_closed=False, by_area=bool(len(mesh.severed)))
    rows = surface.vertices[surface.indices].astype(float)
    rows[:, :3] = places[faces.ravel()]
    return _Carried(surface, mesh, rows, *_at_nodes(faces))


def _at_nodes(faces: Indices) -> tuple[Indices, Array]:
    return faces.reshape(-1, 1).repeat(3, axis=1), np.tile((1.0, 0.0, 0.0), (faces.size, 1))


def _tubes(ends: Array, radius: float) -> Surface:
    along = unit(ends[:, 1] - ends[:, 0])
    side = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(axis=1)]))
    angles = np.arange(_TUBE_SIDES)[:, None] * (2 * np.pi / _TUBE_SIDES)
    around = np.cos(angles) * side[:, None] + np.sin(angles) * np.cross(along, side)[:, None]
    outwards = np.broadcast_to(along[:, None], around.shape)
    normals = np.stack((-outwards, around, around, outwards), axis=1)  # a tip, two rings and a tip
    rows = np.ones((*normals.shape[:3], 11), np.float32)
    rows[..., :3], rows[..., 3:6] = ends[:, [0, 0, 1, 1], None] + radius * normals, normals
    here = np.arange(rows[..., 0].size, dtype=np.uint32).reshape(rows.shape[:3])
    beside = np.roll(here, -1, axis=2)
    corners = here[:, :-1], beside[:, :-1], beside[:, 1:], here[:, :-1], beside[:, 1:], here[:, 1:]
    return Surface(rows.reshape(-1, 11), np.stack(corners, axis=3).ravel(), is_closed=False)


class Skin:
    """For one mesh; a cut needs a new one. `visual` is in the soft body's frame, and without it the mesh is drawn."""

    def __init__(self, uncut: SoftMesh, mesh: SoftMesh, visual: Sequence[Surface], scale: float, radius: float) -> None:
        self.mesh, self._radius, cells = mesh, radius, mesh.cells
        self._carried: list[_Carried] = []
        self.cut_surface: int | None = None  # which of `surfaces` is the faces of its cuts
        if not len(cells):
            return
        outer, opened = cells, cells[:0]
        if mesh.is_solid:
            sides = cells[:, SIDES[4]].reshape(-1, 3)
            outer, opened = sides[uncut.sides[1]], sides[uncut.sides[0][mesh.severed].ravel()]
        for surface in visual:
            corners = surface.vertices[surface.indices].astype(float).reshape(-1, 3, 11)
            corners[..., :3] *= scale
            longest = np.linalg.norm(np.diff(uncut.rest[uncut.edges], axis=1), axis=2).max()
            corners = _subdivided(corners, longest * (0.5 if len(mesh.severed) else 1.01))
            self._carried.append(_Carried(surface, mesh, *_bound(corners, mesh, outer)))
        places = mesh.rest
        if visual:  # the mesh's own faces along a cut fill the notches that trimming leaves, from under the surface
            places, outer = _sunk(mesh, outer, opened), outer[np.isin(outer, opened).any(axis=1)]
        self._carried += [_own(mesh, faces, places) for faces in (outer, opened) if len(faces)]
        self.cut_surface = len(self._carried) - 1 if len(opened) else None
        self._inverse_edges = np.linalg.inv(_edges(mesh.rest, cells))
        shares = 1 / np.bincount(cells.ravel())[cells.ravel()]
        entries = cells.ravel(), np.arange(len(cells)).repeat(cells.shape[1])
        self._averaging = sparse.csr_array((shares, entries), shape=(len(mesh.rest), len(cells)))

    @cached_property
    def _at_rest(self) -> tuple[Array, Any]:
        from ambf_sim.solvers.soft.meshes.searching import Search

        corners = np.concatenate([each.surface.rest[each.surface.indices, :3] for each in self._carried]).astype(float)
        return corners, Search.of(corners, np.arange(len(corners)).reshape(-1, 3))

    def nearest_at_rest(self, points: Array) -> Array:
        """On what is drawn, which may be finer than the mesh, and lie off it."""
        corners, search = self._at_rest
        nodes, weights = search.nearest(points)
        nearest: Array = np.einsum("nk,nkj->nj", weights, corners[nodes])
        return nearest

    def surfaces(self, positions: Array, places: Array | None = None, seared: Array | None = None) -> list[Surface]:
        """Those of `visual` come first, if the mesh has cells to carry them.

        `places` are along a palette. `seared` takes their place on the faces of cuts.
        """
        drawn: list[Any] = []
        if self._carried:
            gradients = self._averaging @ (self._inverse_edges @ _edges(positions, self.mesh.cells)).reshape(-1, 9)
            trimmed = positions + (self.mesh.trim[:, None] @ gradients.reshape(-1, 3, 3))[:, 0]
            for number, each in enumerate(self._carried):
                is_seared = number == self.cut_surface and seared is not None
                drawn.append(each.moved(trimmed, gradients, seared if is_seared else places))
        return [*drawn, _tubes(positions[self.mesh.lines], self._radius)] if len(self.mesh.lines) else drawn
