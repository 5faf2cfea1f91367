"""Cautery smoke. Each puff is a ball of haze whose place, size and density follow from its age alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from OpenGL import GL

from ambf_sim.poses import Array, invert, moved
from ambf_sim.render import gl
from ambf_sim.render.views import View
from ambf_sim.scene.render_scene import SMOKE_LIFE, Smoke

_MOST_PUFFS = 32  # as in smoke.glsl
_RISE = 6.0  # of the cautery's radii in a second, as in smoke.glsl
_REACH = 2.5  # widths from its middle, at which a puff ends; as in smoke.glsl
_ROWS = 96  # of the picture in which the puffs are added up
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def puffs_of(smokes: Sequence[Smoke]) -> Array:
    """Rows of centre, width and optical depth through the middle. The densest are kept."""
    rows = [np.zeros((0, 5))]
    for origins, births, time, radius in smokes:
        is_alive = (births <= time) & (time < births + SMOKE_LIFE) & (np.abs(origins).max(axis=1, initial=0) < 1e6)
        origins, births, ages = origins[is_alive], births[is_alive], time - births[is_alive]
        heading = 0.9 * births + 0.8 * np.sin(7.0 * births) + 0.5 * ages
        aside, up = 2.2 * ages**1.2, 1 + 4 * _RISE * -np.expm1(-ages / 4)
        ways = np.column_stack((aside * np.cos(heading), aside * np.sin(heading), up))
        depths = 0.5 * np.minimum(ages / 0.12, 1) * (1 - ages / SMOKE_LIFE) / (1 + 1.3 * ages)
        rows.append(np.column_stack((origins + radius * ways, radius * (0.8 + 2.6 * ages**0.8), depths)))
    puffs = np.concatenate(rows)
    return puffs[np.argsort(-puffs[:, 4], kind="stable")[:_MOST_PUFFS]]


def _covered(puffs: Array, view: View) -> tuple[Any, Any]:
    """The corners of the part of the picture that they can show in, from 0 to 1."""
    corners = (puffs[:, None, :3] + _REACH * puffs[:, 3, None, None] * _CORNERS).reshape(-1, 3)
    clip = corners @ view.matrix[:, :3].T + view.matrix[:, 3]
    if clip[:, 3].min() <= 0:
        return np.zeros(2), np.ones(2)
    places = np.clip(0.5 + 0.5 * clip[:, :2] / clip[:, 3:], 0, 1)
    return places.min(axis=0), places.max(axis=0)


class Haze:
    def __init__(
        self, program: Callable[..., gl.Program], target: Callable[..., gl.Target], screen: gl.Vertices
    ) -> None:
        self._program, self._target, self._screen = program, target, screen

    def draw(self, smokes: Sequence[Smoke], view: View, canvas: gl.Target) -> None:
        """Over a finished picture, whose surfaces hide what is behind them. It leaves blending on."""
        puffs = puffs_of(smokes)
        puffs = puffs[moved(invert(view.pose), puffs[:, :3])[:, 0] < _REACH * puffs[:, 3]]
        if not len(puffs):
            return
        low, high = _covered(puffs, view)
        start, stop = np.floor(low * view.size).astype(int), np.ceil(high * view.size).astype(int)
        if (stop <= start).any():
            return
        coarse = self._target("smoke", (-(-view.size[0] * _ROWS // view.size[1]), _ROWS), GL.GL_RGBA16F)
        depths = self._target("depths", view.size)
        shared: dict[str, Any] = {"scale": smokes[0].radius}
        shared |= {"from_clip": np.linalg.inv(view.matrix), "eye": view.pose[:3, 3], "backwards": view.pose[:3, 0]}
        padded = np.pad(puffs, ((0, _MOST_PUFFS - len(puffs)), (0, 0)))

        GL.glDisable(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glDisable(GL.GL_BLEND)
        coarse.bind()
        (program := self._program("screen smoke", IS_LAST=False)).use()
        program.set(**shared, size=(*coarse.size, 0), puffs=padded[:, :4], densities=view.smoke * padded[:, 4])
        program.set(
            count=len(puffs), time=smokes[0].time % 1000, lit_at=view.headlight[0].distance if view.headlight else 0
        )
        self._screen.draw()

        canvas.copy_depths_into(depths, (start[0], start[1], stop[0], stop[1]))
        canvas.bind()
        GL.glViewport(*start, *(stop - start))
        GL.glEnable(GL.GL_BLEND)
        (program := self._program("screen smoke", IS_LAST=True)).use()
        coarse.texture.bind(0)
        depths.texture.bind(6)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_NONE)
        program.set(**shared, size=(*view.size, 0), depths=6)
        self._screen.draw()
