"""What a lens and its sensor do to a colour picture."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from OpenGL import GL

from ambf_sim.description.specs.lenses import LensSpec
from ambf_sim.render import gl
from ambf_sim.render.cameras.tiles import Tile, tiles_of
from ambf_sim.render.views import View

_BLURRED_HEIGHT = 480  # pixels, in which a blur is given


class Optics:
    def __init__(
        self, program: Callable[..., gl.Program], target: Callable[..., gl.Target], screen: gl.Vertices
    ) -> None:
        self._program, self._target, self._screen = program, target, screen
        self._maps: WeakKeyDictionary[Tile, gl.Texture] = WeakKeyDictionary()

    def _use(self, name: str, source: gl.Target, result: gl.Target, **defines: int) -> gl.Program:
        result.bind()
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_DEPTH_TEST)
        (program := self._program(f"screen {name}", **defines)).use()
        source.texture.bind(0)
        return program

    def _distorted(self, view: View, lens: LensSpec, draw: Callable[[View], gl.Target]) -> gl.Target:
        (result := self._target("distorted", view.size, GL.GL_RGBA8)).begin((0, 0, 0, not view.is_cut_out))
        for tile in tiles_of(view, 1.0):
            source, (rows, columns) = draw(tile.view_for(view)), tile.region
            if tile not in self._maps:
                self._maps[tile] = gl.float_texture(np.nan_to_num(np.dstack((tile.places, tile.spread)), nan=-1e4))
            program = self._use(
                "distortion", source, result, ABERRATES=len(set(lens.aberration)) > 1, CUT_OUT=view.is_cut_out
            )
            self._maps[tile].bind(1)
            program.set(places=1, corner=(columns.start, view.size[1] - rows.start, 0), aberration=lens.aberration)
            GL.glViewport(columns.start, view.size[1] - rows.stop, columns.stop - columns.start, rows.stop - rows.start)
            self._screen.draw()
        return result

    def draw(self, view: View, draw: Callable[[View], gl.Target], result: gl.Target, scale: float) -> gl.Target:
        """`draw` gives the picture of an ideal view. The result is going to be made smaller by `scale`."""
        lens, (width, height), (_, _, cx, cy, _) = view.lens, view.size, view.mapping.intrinsics
        assert lens
        is_warped = view.mapping.distorts or (len(set(lens.aberration)) > 1 and not view.is_orthographic)
        source = self._distorted(view, lens, draw) if is_warped else draw(replace(view, lens=None))
        blur = lens.blur * height / _BLURRED_HEIGHT
        taps = math.ceil(3 * blur)
        if taps:
            across = self._target("blurred", view.size, GL.GL_RGBA8)
            self._use("sensor", source, across, TAPS=taps, IS_LAST=False, CUT_OUT=view.is_cut_out).set(blur=blur)
            self._screen.draw()
            source = across
        rim = min(view.mask_radius, math.hypot(max(cx, width - cx), max(cy, height - cy)))
        self._use("sensor", source, result, TAPS=taps, IS_LAST=True, NOISY=lens.noise > 0, CUT_OUT=view.is_cut_out).set(
            blur=blur,
            circle=(cx, height - cy, rim, min(view.mask_radius, 1e6)),
            response=(2**lens.exposure, lens.vignetting, lens.noise * scale / 255),
            seed=view.seed % 2**31,
        )
        self._screen.draw()
        return result
