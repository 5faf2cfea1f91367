"""A render scene on the graphics card. Each mesh and texture is uploaded once, whoever uses it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from ambf_sim.description.specs.attachments import ShownSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.height_maps import HeightMap
from ambf_sim.description.specs.joints import align
from ambf_sim.description.specs.pbr import Pbr
from ambf_sim.description.specs.scenery import VolumeSpec
from ambf_sim.description.specs.shapes import Appearance, Material, MeshFile, Primitive, flat_material
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.errors import AmbfError
from ambf_sim.geometry.meshes import MeshError
from ambf_sim.geometry.slices import read_slices
from ambf_sim.geometry.surfaces import load_surfaces, primitive_triangles, surface_of, terrain_surfaces
from ambf_sim.model.stresses import Gauges
from ambf_sim.poses import IDENTITY, Array, Z, moved, transform, vector
from ambf_sim.render import gl, stress_map, tissue_pattern, visual_parts
from ambf_sim.render.items import PLAIN, Item, Maps, PassingPiece, Piece
from ambf_sim.render.materials import read_image, read_library, warn_once
from ambf_sim.render.rods import surface_of_rods
from ambf_sim.render.scorch import Scorch, is_drawable
from ambf_sim.scene.render_scene import AnyForm, Burns, Drops, Form, Forms, RenderScene, Rods, Smoke, Voxels

if TYPE_CHECKING:
    from ambf_sim.render.skins import Skin
    from ambf_sim.render.splats import Splats
    from ambf_sim.render.volumes import VoxelTextures

_MATT = Material(diffuse=(1.0, 1.0, 1.0), ambient=(1.0, 1.0, 1.0), specular=(0.0, 0.0, 0.0))
_VOLUME = Material(diffuse=(1.0, 1.0, 1.0), specular=(0.3, 0.3, 0.3))
_UNIT_BOX = Primitive(kind="box", size=(1.0, 1.0, 1.0))
_SKY_SIZE = 1024
_BLOODY = (0.62, 0.12, 0.12)


def _nested_squares() -> Array:
    """A square of half-width 1. Its triangles are small near the middle, where a camera needs float32's precision."""
    rings = (
        np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        * np.array([0, *8.0 ** np.arange(-6, 1)])[:, None, None]
    )
    turned = np.roll(rings, -1, axis=1)
    halves = (rings[:-1], rings[1:], turned[1:]), (rings[1:-1], turned[2:], turned[1:-1])
    return np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])


class _Pieces(list[Piece]):
    """A plain list cannot be weakly referenced."""


_uploaded: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


def _stamp(path: Path) -> Hashable:
    """An edited file is read again when its model is next loaded."""
    return path, path.stat().st_mtime_ns if path.exists() else 0


def _read_volume(spec: VolumeSpec) -> Voxels | None:
    try:
        return Voxels.of(read_slices(spec, warn_once))
    except AmbfError as error:
        warn_once(f"{error} It is not drawn.")
        return None


def _as_cut(item: Item, pbr: Pbr) -> Item:
    """The inside of tissue has no vessels to see, and a finer grain. It is bloody, unless it is dry."""
    color = pbr.cut_color or vector(
        np.add(item.material.diffuse, 0.6 * pbr.wetness * np.subtract(_BLOODY, item.material.diffuse))
    )
    inside = replace(pbr, vessels=0.0, mottling=1.0, bumps=1.0, pattern_size=pbr.pattern_size / 2.5)
    maps = Maps(pattern=item.maps.pattern)
    return replace(item, material=flat_material((*color, item.material.opacity)), own_pbr=inside, own_maps=maps)


class Stock:
    """`earlier` is that of the same world before a change, whose voxels need not be sent again."""

    def __init__(self, render_scene: RenderScene, earlier: Stock | None = None) -> None:
        self.render_scene = render_scene
        self.sliced: dict[int, Voxels | None] = earlier.sliced if earlier else {}  # by the node's number
        self.volumes: dict[int, VoxelTextures] = earlier.volumes if earlier else {}
        for known in (self.sliced, self.volumes):
            for number in known.keys() - {node.number for node in render_scene.nodes}:
                del known[number]
        self._kept: dict[Hashable, Any] = {}
        self._rigid = [
            self._finished(item, node.spec.appearance)
            for index, node in enumerate(render_scene.nodes)
            if isinstance(node.spec, BodySpec | ShownSpec) and node.spec.appearance.visible
            for item in self._items(index, node.spec)
        ]
        self.splats: Splats | None = None
        self.smokes: list[Smoke] = []
        self._skins: dict[int, Skin] = {}
        self._scorches: dict[int, Scorch] = {}
        self._gauges: dict[int, Gauges] = {}
        self._visuals: dict[int, list[Piece]] = {}
        self.sky: gl.Texture | None = (
            self._shared(tuple(map(_stamp, render_scene.skybox)), self._sky) if render_scene.skybox else None
        )
        self._list(self._rigid)

    def stresses(self, forms: Forms) -> dict[int, Array]:
        """At the nodes of each soft body that has any, by its number."""
        found = {}
        for number, form in forms.items():
            if isinstance(form, Form) and form.laws and np.abs(form.positions).max() < 1e6:
                gauges = self._gauges.get(number)
                if not (gauges and gauges.mesh is form.mesh and gauges.laws is form.laws):
                    gauges = self._gauges[number] = Gauges(form.mesh, form.laws)
                found[number] = gauges.von_mises_stress(form.positions)
        return found

    def deform(self, forms: Forms, shades: Mapping[int, Array] = MappingProxyType({})) -> None:
        """Draw these from now on, and no others. `shades` are stresses, as shares of the top of their scale."""
        nodes = self.render_scene.nodes
        places = [(index, forms[node.number]) for index, node in enumerate(nodes) if node.number in forms]
        softs = [(index, form) for index, form in places if isinstance(form, Form)]
        rods = [(index, surface_of_rods(form)) for index, form in places if isinstance(form, Rods)]
        self.smokes = [form.smoke for _, form in places if isinstance(form, Rods) and form.smoke]
        burns = [form.burns for _, form in places if isinstance(form, Rods) and form.burns]
        volumes = [
            item
            for index, node in enumerate(nodes)
            if isinstance(node.spec, VolumeSpec) or isinstance(forms.get(node.number), Voxels)
            for item in self._volume_items(index, forms.get(node.number))
        ]
        if softs or rods or volumes or self._skins:
            items = [
                item
                for index, form in softs
                for item in self._soft_items(index, form, shades.get(nodes[index].number), burns)
            ]
            items += [
                Item(index, IDENTITY, PassingPiece(surface), PLAIN.material) for index, surface in rods if surface
            ]
            self._list([*self._rigid, *items, *volumes])
        self.splats = None
        if drops := {nodes[index].number: form for index, form in places if isinstance(form, Drops)}:
            from ambf_sim.render.splats import splats_of

            self.splats = splats_of(drops)

    def _scorch(self, index: int, burns: Sequence[Mapping[str, Burns]]) -> Scorch | None:
        name, skin = self.render_scene.nodes[index].name, self._skins[index]
        own = [each[name] for each in burns if name in each and is_drawable(each[name])]
        if not (own and skin.mesh.is_solid):
            return None
        if not (index in self._scorches and self._scorches[index].shows(own, skin)):
            self._scorches[index] = Scorch(own, skin)
        return self._scorches[index]

    def _soft_items(
        self, index: int, form: Form, shades: Array | None, burns: Sequence[Mapping[str, Burns]]
    ) -> Iterator[Item]:
        from ambf_sim.render.skins import Skin

        spec = self.render_scene.nodes[index].spec
        appearance = spec.appearance if isinstance(spec, SoftBodySpec) else Appearance(geometry=None)
        if not (appearance.visible and np.abs(form.positions).max() < 1e6):
            return
        file = appearance.geometry if isinstance(appearance.geometry, MeshFile) and len(form.mesh.cells) else None
        if index not in self._skins or self._skins[index].mesh is not form.mesh:
            if file and index not in self._visuals:
                self._visuals[index] = self._shared(_stamp(file.path), lambda: self._mesh(file))
            surfaces = [piece.surface for piece in self._visuals.get(index, ())]
            self._skins[index] = Skin(form.uncut, form.mesh, surfaces, file.scale if file else 1.0, form.radius)
        skin, visuals = self._skins[index], self._visuals.get(index, [])
        scorch = self._scorch(index, burns) if shades is None else None
        for number, surface in enumerate(skin.surfaces(form.positions, shades, scorch.seared if scorch else None)):
            if shades is not None:
                yield Item(index, IDENTITY, PassingPiece(surface, texture=self._palette), _MATT)
                continue
            piece = PassingPiece(surface)
            if number < len(visuals):
                piece.material, piece.maps, piece.pbr = (
                    visuals[number].material,
                    visuals[number].maps,
                    visuals[number].pbr,
                )
            material = appearance.material or (visuals[0] if number >= len(visuals) > 0 else piece).material
            is_cut = number == skin.cut_surface
            item = self._finished(Item(index, IDENTITY, piece, material, scorch=scorch, is_cut=is_cut), appearance)
            yield _as_cut(item, item.own_pbr) if item.own_pbr and is_cut else item

    def _finished(self, item: Item, appearance: Appearance) -> Item:
        """With its object's `pbr material`."""
        if not (pbr := appearance.pbr):
            return item
        piece, material = item.piece, item.material
        image, normal_map = (self._texture(path) if path else None for path in (pbr.texture, pbr.normal_map))
        if normal_map and not piece.has_uv and not piece.surface.rest.size:
            warn_once(f"the normal map {pbr.normal_map} is left out, as its mesh has no texture coordinates.")
        maps = Maps(image or piece.maps.image, normal_map or piece.maps.normal_map)
        if image and not appearance.material:
            material = flat_material((1.0, 1.0, 1.0, material.opacity))
        elif material is PLAIN.material and pbr.color and not (piece.has_colors or maps.image):
            material = flat_material((*pbr.color, 1.0))
        if pbr.has_pattern:
            maps = maps._replace(pattern=self._shared("pattern", lambda: gl.picture_texture(tissue_pattern.pattern())))
        return replace(item, material=material, own_pbr=pbr, own_maps=maps)

    @cached_property
    def _palette(self) -> gl.Texture:
        return gl.palette_texture(stress_map.palette())

    def _painted(self, item: Item) -> Item:
        if item.material is _MATT or not (color := self.render_scene.nodes[item.node].color):
            return item
        material = replace(item.material, diffuse=color, ambient=vector(np.divide(color, 2)))
        return replace(item, material=material, is_repainted=True)

    def _list(self, items: list[Item]) -> None:
        self.items = list(map(self._painted, items))
        self._nodes = [item.node for item in self.items]
        self._locals = np.reshape([item.local for item in self.items], (-1, 4, 4))
        self._corners = np.reshape([item.piece.corners for item in self.items], (-1, 8, 3))

    def _shared(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self._kept:
            if (found := _uploaded.get(key)) is None and (found := make()) is not None:
                _uploaded[key] = found
            self._kept[key] = found
        return self._kept[key]

    def _sky(self) -> gl.Texture | None:
        faces = [
            face for path in self.render_scene.skybox if (face := read_image(path, (_SKY_SIZE, _SKY_SIZE))) is not None
        ]
        return gl.cube_texture(faces) if len(faces) == 6 else None

    def _texture(self, path: Path) -> Any:
        def upload() -> gl.Texture | None:
            return None if (pixels := read_image(path)) is None else gl.picture_texture(pixels)

        return self._shared(_stamp(path), upload)

    def _mesh(self, file: MeshFile) -> _Pieces:
        try:
            surfaces = terrain_surfaces(file) if isinstance(file, HeightMap) else load_surfaces(file.path)
        except MeshError as error:
            warn_once(file.origin.describe(f"cannot draw {file.title}: {error}."))
            return _Pieces()
        library = read_library(file.path) if any(surface.material for surface in surfaces) else {}
        finishes = [library.get(surface.material, PLAIN) for surface in surfaces]
        return _Pieces(
            Piece(surface, finish, self._texture(finish.texture) if finish.texture else None)
            for surface, finish in zip(surfaces, finishes, strict=True)
        )

    def _parts(self, spec: BodySpec) -> _Pieces:
        drawn = (each for part in spec.visual_parts for each in visual_parts.drawable_surfaces(part))
        return _Pieces(
            Piece(surface, finish, self._texture(finish.texture) if finish.texture else None)
            for surface, finish in drawn
        )

    def _primitive(self, shape: Primitive) -> Any:
        def upload() -> Piece | None:
            triangles = _nested_squares() if shape.kind == "plane" else primitive_triangles(shape)
            return Piece(surface_of(triangles, is_closed=shape.kind != "plane")) if len(triangles) else None

        return self._shared(shape, upload)

    def _items(self, index: int, spec: BodySpec | ShownSpec) -> Iterator[Item]:
        if isinstance(spec, BodySpec) and spec.visual_parts:
            for piece in self._shared(spec, lambda: self._parts(spec)):
                yield Item(index, IDENTITY, piece, piece.material)
        geometry, material = spec.appearance.geometry, spec.appearance.material
        if isinstance(geometry, MeshFile):
            scaling = transform(np.eye(3) * geometry.scale)
            for piece in self._shared(_stamp(geometry.path), lambda: self._mesh(geometry)):
                yield Item(index, scaling, piece, material or piece.material)
            return
        for shape in geometry or ():
            if piece := self._primitive(shape):
                flat = shape.offset.matrix @ transform(
                    align(Z, shape.normal), np.multiply(shape.normal, shape.distance)
                )
                is_plane = shape.kind == "plane"
                yield Item(index, flat if is_plane else IDENTITY, piece, material or piece.material, is_plane)

    def _volume_items(self, index: int, form: AnyForm | None) -> Iterator[Item]:
        """A volume is drawn from its slices unless a package has made it solid, and so gives its form."""
        from ambf_sim.render.volumes import VoxelTextures

        number, spec = self.render_scene.nodes[index].number, self.render_scene.nodes[index].spec
        textures = self.volumes.get(number)
        if form is None and isinstance(spec, VolumeSpec):
            form = self.sliced[number] = self.sliced[number] if number in self.sliced else _read_volume(spec)
        if not isinstance(form, Voxels):
            return
        if not (textures and textures.can_follow(form)):
            textures = self.volumes[number] = VoxelTextures(form)
        textures.follow(form)
        material, density = (spec.material, spec.optical_density) if isinstance(spec, VolumeSpec) else (None, 1.0)
        local, box = form.placement @ textures.box_in_grid, self._box
        yield Item(index, local, box, material or _VOLUME, volume=textures, density=min(density, 1.0))

    @cached_property
    def _box(self) -> Any:
        return self._primitive(_UNIT_BOX)

    def placed(self, poses: Array) -> tuple[Array, Array]:
        """Each item's transform, and the corners of its box in the world."""
        matrices = poses[self._nodes] @ self._locals
        return matrices, self._corners @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]

    def backdrops(self, corners: Array) -> Any:
        """Which items are static, flat and large, as floors are. They neither cast shadows nor get framed."""
        extents = np.ptp(corners, axis=1)
        is_static = np.array(
            [not getattr(self.render_scene.nodes[item.node].spec, "mass", 1) for item in self.items], bool
        )
        is_flat = is_static & (extents.min(axis=1, initial=np.inf) < 0.02 * extents.max(axis=1, initial=0))
        is_plane = np.array([item.is_plane for item in self.items], bool)
        others = corners[~is_flat & ~is_plane].reshape(-1, 3)
        reach = np.ptp(others, axis=0).max() if len(others) else np.inf
        return is_plane | (is_flat & (extents.max(axis=1, initial=0) > reach))

    def outline(self, poses: Array, node: int | None = None) -> Array:
        """Points in the world that a picture of this node, or of the whole scene, should show."""
        matrices, corners = self.placed(poses)
        parts = [
            moved(matrix, item.piece.outline)
            for item, matrix, is_backdrop in zip(self.items, matrices, self.backdrops(corners), strict=True)
            if not is_backdrop and node in (None, item.node) and np.abs(matrix).max() < 1e6
        ]
        if self.splats:
            parts += self.splats.outline(None if node is None else self.render_scene.nodes[node].number)
        if node is not None and not parts:
            return self.outline(poses)
        return np.concatenate(parts) if parts else np.array([(-0.5, -0.5, 0), (0.5, 0.5, 0.5)])
