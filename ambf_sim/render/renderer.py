"""The one renderer: windows, cameras and `ambf render` all draw with it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from ambf_sim.description.specs.label_shaders import Labels
from ambf_sim.description.specs.shapes import flat_material
from ambf_sim.poses import IDENTITY, Array, transform
from ambf_sim.render import gl, shading
from ambf_sim.render.cameras.optics import Optics
from ambf_sim.render.items import Item
from ambf_sim.render.lighting import Lamp, headlamp, lamps_of
from ambf_sim.render.liquids import Liquids, LiquidSurface
from ambf_sim.render.smoke import Haze
from ambf_sim.render.stock import Stock
from ambf_sim.render.views import View
from ambf_sim.scene.render_scene import Cloud

Measures = tuple[NDArray[np.float32], NDArray[np.float32]]

_COLOR, _GEOMETRY, _SHADOW, _LABEL, _TRIANGLES = range(5)
_HORIZON = (0.93, 0.945, 0.965, 1.0)  # as in common.glsl
_DARK = (0.0, 0.0, 0.0, 1.0)
_CLEAR = (0.0, 0.0, 0.0, 0.0)
_NO_LABEL = (1.0, 1.0, 1.0, 1.0)  # AMBF's background
_FARTHEST = 1e6  # m: what has flown farther is not drawn
_DEPTH_ERROR = 8e-4  # of its depth: the most by which a surface is simplified


@dataclass(frozen=True, eq=False)
class Lines:
    """An overlay: pairs of rows of position and colour, in the frame of the node with the index `node`."""

    vertices: gl.Vertices
    node: int | None = None
    is_on_top: bool = False


@dataclass(eq=False)
class Moment:
    """A world at one time. Several views of it share the work that does not depend on the view."""

    stock: Stock
    poses: Array
    clouds: Iterable[Cloud] = ()
    lines: Sequence[Lines] = ()
    highlighted: int | None = None
    has_effects: bool = True  # shadows and smoothed edges
    matrices: Array = field(init=False)
    corners: Array = field(init=False)

    def __post_init__(self) -> None:
        self.poses = np.clip(np.nan_to_num(self.poses, nan=2 * _FARTHEST), -2 * _FARTHEST, 2 * _FARTHEST)
        self.matrices, self.corners = self.stock.placed(self.poses)


def _tolerances(moment: Moment, view: View, purpose: int) -> list[float]:
    """In m, by how much each item may be simplified: a texel of a shadow map, or half a pixel."""
    depths = ((view.pose[:3, 3] - moment.corners) @ view.pose[:3, 0]).min(axis=1, initial=np.inf)
    pixels = (np.ones_like(depths) if view.is_orthographic else depths) / view.intrinsics.diagonal()[:2].max()
    if purpose == _COLOR:
        pixels = np.minimum(pixels / 2, _DEPTH_ERROR * depths) * [
            item.piece.is_plain and not any(item.maps) for item in moment.stock.items
        ]
    return list(pixels.tolist())


def _rgb(target: gl.Target) -> NDArray[np.uint8]:
    pixels, color = target.read(), np.empty((*target.size[::-1], 3), np.uint8)
    for channel in range(3):  # a single assignment would copy three bytes at a time
        color[..., channel] = pixels[..., channel]
    return color


class Renderer:
    """For live pictures, a software renderer does without multisampling and soft shadows."""

    def __init__(self, *, is_live: bool = True) -> None:
        self.is_hurried = is_live and gl.is_software()
        self._program = lru_cache(maxsize=None)(gl.Program)
        self._target = lru_cache(maxsize=32)(lambda purpose, *arguments: gl.Target(*arguments))
        self._screen = gl.Vertices(np.array([(-1, -1), (3, -1), (-1, 3)]), (2,))
        self._liquids = Liquids(self._program, self._screen, is_hurried=self.is_hurried)
        self._optics = Optics(self._program, self._target, self._screen)
        self._haze = Haze(self._program, self._target, self._screen)
        self._clouds: WeakKeyDictionary[Cloud, gl.Vertices] = WeakKeyDictionary()
        self._lit: tuple[object, list[Lamp]] = (None, [])

    def _visible(self, moment: Moment, view: View) -> list[int]:
        """Nearest first, which spares hidden surfaces their shading."""
        clip: Any = moment.corners @ view.matrix[:, :3].T + view.matrix[:, 3]
        is_outside = ((clip[..., :3] > clip[..., 3:]).all(axis=1) | (clip[..., :3] < -clip[..., 3:]).all(axis=1)).any(
            axis=1
        )
        is_outside |= np.abs(moment.corners).max(axis=(1, 2), initial=0) > _FARTHEST
        distances = np.linalg.norm(moment.corners - view.pose[:3, 3], axis=2).max(axis=1, initial=0)
        items = moment.stock.items
        shown = [index for index, item in enumerate(items) if item.is_plane or not is_outside[index]]
        return sorted(shown, key=lambda index: (items[index].is_plane, distances[index]))

    def _defines(self, view: View, purpose: int) -> dict[str, int]:
        is_shaded = purpose == _COLOR
        lamps = self._lit[1] if is_shaded else []
        return {
            "PURPOSE": purpose,
            "LIGHTS": len(lamps),
            "SHADOWS": sum(lamp.shadow is not None for lamp in lamps),
            "SOFT": is_shaded and not self.is_hurried,
            "HEADLIGHT": is_shaded and view.headlight is not None,
        }

    def _draw_items(
        self,
        moment: Moment,
        view: View,
        indices: Iterable[int],
        purpose: int,
        labels: Labels | None = None,
        **shared: Any,
    ) -> None:
        eye, defines, last = view.pose[:3, 3], self._defines(view, purpose), None
        shared |= {"to_clip": view.matrix, "eye": eye, "backwards": view.pose[:3, 0], "far": view.far}
        is_around = ((moment.corners.min(axis=1) <= eye) & (eye <= moment.corners.max(axis=1))).all(axis=1).tolist()
        is_simplified = self.is_hurried and moment.has_effects and purpose in (_COLOR, _SHADOW)
        tolerances = _tolerances(moment, view, purpose) if is_simplified else None
        for index in indices:
            item, matrix = moment.stock.items[index], moment.matrices[index]
            error, vertices = item.piece.within(tolerances[index] / item.scale if tolerances else 0.0)
            program = self._program(
                "volume" if item.volume else "pbr burns surface",
                **defines,
                **(shading.features_of(item) if purpose == _COLOR else shading.UNSHADED),
                ORTHOGRAPHIC=view.is_orthographic and item.volume is not None,
            )
            if program is not last:
                program.use()
                program.set(**shared)
                last = program
            if item.is_plane:  # it follows the eye, so that it has no edge
                under = np.linalg.solve(matrix, (*eye, 1))[:2]
                program.set(from_world=np.linalg.inv(matrix))
                matrix = matrix @ transform(np.eye(3) * 4 * min(view.far, 1e4), (*under, 0))
            if item.volume:
                item.volume.bind(program)
                program.set(from_world=np.linalg.inv(matrix), opacity=item.opacity)
            if purpose == _COLOR:
                shading.bind_material(
                    item, program, float(np.linalg.norm(matrix[:3, 0])) if item.is_plane else item.scale
                )
            program.set(model=matrix, item=index + 1)
            number = moment.stock.render_scene.nodes[item.node].number
            if labels:
                program.set(traits=shading.label_traits(item.flat_material, labels, number))
            elif purpose != _SHADOW:
                is_highlighted = item.node == moment.highlighted
                program.set(traits=shading.traits(item, number, error * item.scale, is_highlighted=is_highlighted))
            is_blended = purpose == _COLOR and item.opacity < 1
            self._draw_piece(item, vertices, may_cull=not is_around[index], is_blended=is_blended)

    def _draw_piece(self, item: Item, vertices: gl.Vertices, *, may_cull: bool, is_blended: bool) -> None:
        hidden_sides: list[Any]
        if item.volume:
            hidden_sides = [GL.GL_FRONT]
        elif is_blended:
            hidden_sides = [GL.GL_FRONT, GL.GL_BACK]
        else:
            hidden_sides = [GL.GL_BACK if item.is_plane or (item.piece.is_closed and may_cull) else None]
        for side in hidden_sides:
            (GL.glEnable if side else GL.glDisable)(GL.GL_CULL_FACE)
            GL.glCullFace(side or GL.GL_BACK)
            vertices.draw()

    def _draw_liquid(self, surface: LiquidSurface, moment: Moment, purpose: int, **shared: Any) -> None:
        lit = moment.highlighted is not None and moment.stock.render_scene.nodes[moment.highlighted].number
        defines = self._defines(surface.view, purpose)
        self._liquids.shade(surface, defines, {**shared, "selected": lit or 0, "far": surface.view.far})

    def _light(self, moment: Moment, seen: View) -> dict[str, Any]:
        """Draws the shadow maps, and returns the uniforms."""
        if self._lit[0] != (moment, seen.headlight):
            is_solid = np.array([item.opacity > 0.5 for item in moment.stock.items], bool)
            casts = is_solid & ~moment.stock.backdrops(moment.corners)
            casts &= np.abs(moment.corners).max(axis=(1, 2), initial=0) < _FARTHEST
            detail = moment.has_effects * (1 if self.is_hurried else 3)
            casters = moment.corners[casts].reshape(-1, 3)
            if seen.headlight:
                self._lit = (moment, seen.headlight), [headlamp(*seen.headlight, casters, detail)]
            else:
                self._lit = (moment, None), lamps_of(moment.stock.render_scene, moment.poses, casters, detail)
            for unit, view in enumerate((lamp.shadow for lamp in self._lit[1] if lamp.shadow), 1):
                self._target(unit, view.size).begin()
                self._draw_items(
                    moment, view, (index for index in self._visible(moment, view) if casts[index]), _SHADOW
                )
        lamps = self._lit[1]
        shadows = [lamp.shadow for lamp in lamps if lamp.shadow]
        for unit, view in enumerate(shadows, 1):
            self._target(unit, view.size).texture.bind(unit)
        return {
            "light_position": [lamp.position for lamp in lamps],
            "light_direction": [lamp.direction for lamp in lamps],
            "light_cone": [lamp.cone for lamp in lamps],
            "light_attenuation": [lamp.attenuation for lamp in lamps],
            "to_shadow": [transform(np.eye(3) / 2, (0.5, 0.5, 0.5)) @ view.matrix for view in shadows],
            "shadow_texel": [(1 / view.size[0], 1 / view.intrinsics[0, 0], 0) for view in shadows],
            "shadow0": 1,
            "shadow1": 2,
            "bounce": seen.headlight and seen.headlight[0].bounce,
        }

    def _draw_sky(self, moment: Moment, view: View) -> None:
        program = self._program("sky", TEXTURED=moment.stock.sky is not None)
        program.use()
        turned = View(transform(view.pose[:3, :3]), view.projection, view.size)
        program.set(from_clip=np.linalg.inv(turned.matrix))
        if moment.stock.sky:
            moment.stock.sky.bind(0)
        GL.glEnable(GL.GL_CLIP_DISTANCE0)
        GL.glDisable(GL.GL_CULL_FACE)
        self._screen.draw()
        GL.glDisable(GL.GL_CLIP_DISTANCE0)

    def _draw_marks(self, moment: Moment, view: View, scale: float) -> None:
        if not (moment.clouds or moment.lines):
            return
        program = self._program("marks")
        program.use()
        GL.glEnable(GL.GL_PROGRAM_POINT_SIZE)
        frames = {node.number: pose for node, pose in zip(moment.stock.render_scene.nodes, moment.poses, strict=True)}
        for cloud in moment.clouds:
            if cloud not in self._clouds:
                rows = np.column_stack((cloud.points, np.tile(cloud.color, (len(cloud.points), 1))))
                self._clouds[cloud] = gl.Vertices(rows, (3, 3))
            program.set(to_clip=view.matrix @ frames.get(cloud.parent, IDENTITY), point_size=max(cloud.size * scale, 1))
            self._clouds[cloud].draw(GL.GL_POINTS)
        for lines in moment.lines:
            GL.glDepthFunc(GL.GL_ALWAYS if lines.is_on_top else GL.GL_LEQUAL)
            program.set(
                to_clip=view.matrix @ (IDENTITY if lines.node is None else moment.poses[lines.node]), point_size=0
            )
            lines.vertices.draw(GL.GL_LINES)
        GL.glDepthFunc(GL.GL_LEQUAL)

    def _begin(self) -> None:
        gl.delete_unused()
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glDisable(GL.GL_BLEND)

    def _draw_scene(self, moment: Moment, view: View, canvas: gl.Target, scale: float) -> None:
        liquid = self._liquids.find_surface(moment.stock.splats, view, has_color=True)
        shared, items = self._light(moment, view), moment.stock.items
        heights = np.abs(view.pose[2, 3] - moment.matrices[[item.is_plane for item in items], 2, 3])
        shared["grid_step"] = 10.0 ** round(math.log10(max(heights.min(initial=100.0), 0.01) / 8))
        shown = self._visible(moment, view)
        transparent = [index for index in shown[::-1] if 0 < items[index].opacity < 1]
        canvas.begin(_CLEAR if view.is_cut_out else _DARK if view.headlight else _HORIZON)
        self._draw_items(moment, view, (index for index in shown if items[index].opacity >= 1), _COLOR, **shared)
        if not (view.headlight or view.is_cut_out):
            self._draw_sky(moment, view)
        self._draw_marks(moment, view, scale)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDepthMask(False)
        if liquid:  # before glass, since that is more often around it than in it
            self._draw_liquid(liquid, moment, _COLOR, **shared)
        self._draw_items(moment, view, transparent, _COLOR, **shared)
        GL.glDepthMask(True)
        if view.smoke and moment.stock.smokes:
            self._haze.draw(moment.stock.smokes, view, canvas)
        GL.glDisable(GL.GL_BLEND)

    def draw(self, moment: Moment, view: View, purpose: object = "color", scale: float = 1.0) -> gl.Target:
        """The result lasts until the next picture of this size and `purpose`. `scale` enlarges points."""
        if view.lens:
            result = self._target(("developed", purpose), view.size, GL.GL_RGBA8)
            return self._optics.draw(view, lambda ideal: self.draw(moment, ideal, "ideal", scale), result, scale)
        self._begin()
        samples = 4 if moment.has_effects and not self.is_hurried else 0
        canvas = self._target("canvas", view.size, GL.GL_RGBA8, samples)
        self._draw_scene(moment, view, canvas, scale)
        if not moment.has_effects:
            return canvas
        result = self._target(purpose, view.size, GL.GL_RGBA8)
        if samples:
            canvas.resolve_into(result)
        else:
            result.bind()
            GL.glDisable(GL.GL_CULL_FACE)
            GL.glDisable(GL.GL_DEPTH_TEST)
            self._program("screen smoothing").use()
            canvas.texture.bind(0)
            self._screen.draw()
        return result

    def color(self, moment: Moment, view: View, scale: float = 1.0) -> NDArray[np.uint8]:
        return _rgb(self.draw(moment, view, scale=scale))

    def geometry(self, moment: Moment, view: View) -> Measures:
        """Depth, and the number of the node, at each pixel's centre, until the next call.

        Meshes are drawn whole, and glass and fluid count, whatever a colour picture makes of them.
        """
        pixels = self._measure(moment, view, _GEOMETRY, GL.GL_RG32F)
        return pixels[..., 0], pixels[..., 1]

    def triangles(self, moment: Moment, view: View) -> NDArray[np.float32]:
        """The same in one array, and then the index of the item from 1, and of its triangle."""
        return self._measure(moment, view, _TRIANGLES, GL.GL_RGBA32F)

    def _measure(self, moment: Moment, view: View, purpose: int, layout: Any) -> NDArray[np.float32]:
        self._begin()
        liquid = self._liquids.find_surface(moment.stock.splats, view, has_color=False)
        target = self._target("geometry", view.size, layout)
        target.begin((view.far, 0, 0, 0))
        self._draw_items(moment, view, self._visible(moment, view), purpose)
        if liquid:
            self._draw_liquid(liquid, moment, _GEOMETRY)
        return target.read()

    def labels(self, moment: Moment, view: View, labels: Labels) -> NDArray[np.uint8]:
        """The surfaces that `geometry` finds, each in one flat colour."""
        self._begin()
        liquid = self._liquids.find_surface(moment.stock.splats, view, has_color=False)
        target = self._target("canvas", view.size, GL.GL_RGBA8, 0)
        target.begin(_NO_LABEL)
        self._draw_items(moment, view, self._visible(moment, view), _LABEL, labels)
        if liquid and moment.stock.splats:
            for number, color in moment.stock.splats.label_colors.items():
                self._draw_liquid(
                    liquid, moment, _LABEL, traits=shading.label_traits(flat_material(color), labels, number)
                )
        return _rgb(target)
