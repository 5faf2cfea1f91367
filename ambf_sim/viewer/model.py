"""What the window and the browser viewer both make of their source: things to draw, a selection, and its readings."""

from __future__ import annotations

import itertools
import math
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.poses import Array, invert, rpy_of
from ambf_sim.render.renderer import Lines, Moment
from ambf_sim.render.stock import Stock
from ambf_sim.scene.render_scene import AnyForm, Form, RenderNode, Rods, Voxels
from ambf_sim.viewer.sources.base import Control, Source
from ambf_sim.viewer.sources.readouts import Rows, plotted
from ambf_sim.viewer.sources.recording import Recording

_RATE_WINDOW = 1.0  # s
_PLOTTED = 300  # frames


class Slider(NamedTuple):
    """`value` is what the joint is held at, or else its `position`."""

    index_in_body: int
    name: str
    low: float
    high: float
    position: float
    value: float


def short_name(node: RenderNode) -> str:
    return node.name.removeprefix("/ambf/env/")


def tree_label(node: RenderNode) -> str:
    return short_name(node) + ("" if node.kind == "rigid body" else f" ({node.kind})")


def _of_rods(rods: Rods) -> bytes:
    burns = [(len(each.places), each.charring.sum(), len(each.sealed)) for each in (rods.burns or {}).values()]
    return rods.radii.round(6).tobytes() + repr((rods.smoke and rods.smoke.time, burns)).encode()


def fingerprint(form: AnyForm) -> bytes:
    """It stays the same for as long as the form looks the same."""
    if isinstance(form, Voxels):
        return repr((len(form.removed), form.removed[-3:].tolist(), form.shown_share)).encode()
    colors = b"" if isinstance(form, Form) else form.colors.round(2).tobytes()
    return form.positions.round(6).tobytes() + colors + (_of_rods(form) if isinstance(form, Rods) else b"")


class SceneModel:
    """One for each viewer process. It needs an OpenGL context to be current.

    Attributes:
        moment: It stays the same object for as long as there is nothing new to draw.
        selected: A node's number.
    """

    def __init__(self, source: Source) -> None:
        self.source, self.stock = source, Stock(source.sight.render_scene)
        self.stock.deform(source.sight.forms)
        self.moment = Moment(self.stock, source.sight.poses)
        self.selected: int | None = None
        self._clock = deque([(time.monotonic(), source.time)])
        self._history: deque[tuple[float, ...]] = deque(maxlen=_PLOTTED)
        self._plotted: object = None
        self._drawn: object = None

    @property
    def control(self) -> Control:
        return self.source.control

    @property
    def recording(self) -> Recording | None:
        return self.source if isinstance(self.source, Recording) else None

    @property
    def nodes(self) -> Sequence[RenderNode]:
        return self.source.sight.render_scene.nodes

    def index_of(self, number: int | None) -> int | None:
        return next((index for index, node in enumerate(self.nodes) if node.number == number), None)

    @property
    def selected_index(self) -> int | None:
        return self.index_of(self.selected)

    @property
    def cameras(self) -> dict[int, RenderNode]:
        """By number."""
        return {node.number: node for node in self.nodes if isinstance(node.spec, CameraSpec)}

    @property
    def rates(self) -> tuple[float, float]:
        """Frames, and simulated seconds, per second."""
        (start, sim_start), (end, sim_end) = self._clock[0], self._clock[-1]
        return (len(self._clock) - 1) / max(end - start, 1e-9), (sim_end - sim_start) / max(end - start, 1e-9)

    @property
    def clock(self) -> str:
        if not (recording := self.recording):
            return f"{self.source.time:.3f} s, at {self.rates[1]:.2f} times real time"
        return f"{recording.time:.3f} of {recording.timeline.duration:.3f} s" + " read so far" * (
            not recording.timeline.is_read
        )

    def tree(self) -> Iterator[tuple[str, list[RenderNode]]]:
        """Each model's name, with its nodes."""
        models = list(dict.fromkeys(node.model for node in self.nodes))
        ordered = sorted(self.nodes, key=lambda node: models.index(node.model))
        return ((model, list(nodes)) for model, nodes in itertools.groupby(ordered, lambda node: node.model))

    def robot(self) -> RenderNode | None:
        """The selected body if it has joints, or else the body with the most in its model, or in the scene."""
        chosen = None if (index := self.selected_index) is None else self.nodes[index]
        robots = sorted(
            (node for node in self.nodes if node.joints),
            key=lambda node: (node is not chosen, not (chosen and node.model == chosen.model), -len(node.joints)),
        )
        return next((node for node in robots if self.source.joint_positions(node) and any(self.sliders(node))), None)

    def sliders(self, robot: RenderNode) -> Iterator[Slider]:
        for index, (joint, position) in enumerate(zip(robot.joints, self.source.joint_positions(robot), strict=True)):
            if joint.has_position and not (freedom := joint.freedoms[0]).is_locked:
                span = math.pi if freedom.motion == "turn" else 1.0
                low, high = (freedom.low, freedom.high) if math.isfinite(freedom.high - freedom.low) else (-span, span)
                yield Slider(
                    index, joint.name, low, high, position, self.control.targets.get((robot.name, index), position)
                )

    def state(self, index: int) -> Rows:
        node, pose = self.nodes[index], self.moment.poses[index]
        rows: Rows = {"position (m)": pose[:3, 3].tolist(), "rpy (rad)": rpy_of(pose[:3, :3])}
        if node.kind == "rigid body" and hasattr(node.spec, "mass"):
            if twist := self.source.twist(index):
                rows |= {"speed (m/s)": twist[:3], "spin (rad/s)": twist[3:]}
            rows["mass (kg)"] = [node.spec.mass]
        return rows | self.source.readings(index)

    def plots(self) -> tuple[Array, Mapping[str, Array]]:
        """Times, and series by name: of the last frames, or throughout a recording."""
        robot, index, now = self.robot(), self.selected_index, {}
        if self.recording:
            return self.recording.plots(self.selected, robot)
        if index is not None:
            now = plotted(self.source.readings(index)) or dict(zip("xyz", self.moment.poses[index, :3, 3], strict=True))
        if robot:
            positions = zip(robot.joints, self.source.joint_positions(robot), strict=True)
            now |= {f"{joint.name} ({n})": position for n, (joint, position) in enumerate(positions)}
        if self._plotted != (subject := (self.selected, robot and robot.number, *now)):
            self._plotted = subject
            self._history.clear()
        if not self._history or self._history[-1][0] != self.source.time:
            self._history.append((self.source.time, *now.values()))
        times, *columns = np.array(self._history).T
        return times, dict(zip(now, columns, strict=True))

    def start_pull(self, index: int, target: Array) -> None:
        """By the point of this node that is there, in the world."""
        point = (invert(self.moment.poses[index]) @ (*target, 1))[:3]
        self.control.start_pull(self.nodes[index].number, point.tolist(), target.tolist())

    def follow_source(self) -> None:
        source, nodes = self.source, self.nodes
        self.source, now = source.update(), time.monotonic()
        if self.source is not source:  # which numbers its nodes afresh
            name = next((node.name for node in nodes if node.number == self.selected), None)
            self.selected = next((node.number for node in self.nodes if node.name == name), None)
            self.stock = Stock(self.source.sight.render_scene)
        self._clock.append((now, self.source.time))
        while len(self._clock) > 2 and now - self._clock[1][0] > _RATE_WINDOW:
            self._clock.popleft()
        if self.stock.render_scene is not self.source.sight.render_scene:
            self.stock = Stock(self.source.sight.render_scene, self.stock)

    def has_news(self, *settings: object) -> bool:
        """Whether anything would be drawn otherwise than at the last asking."""
        sight, before = self.source.sight, self._drawn
        shapes = sight.poses.astype(np.float32).round(7).tobytes() + b"".join(map(fingerprint, sight.forms.values()))
        self._drawn = self.stock, sight.clouds, shapes, *settings
        return self._drawn != before

    def renew_moment(self, shades: Mapping[int, Array], lines: Sequence[Lines], highlighted: int | None) -> None:
        sight = self.source.sight
        self.stock.deform(sight.forms, shades)
        self.moment = Moment(self.stock, sight.poses, sight.clouds, lines, highlighted)
