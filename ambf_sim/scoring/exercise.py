"""What the scoring of all exercises shares."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.control.arm import Arm
from ambf_sim.scene.world import World

__all__ = ["Exercise", "Figure"]

INTERVAL = 0.02  # s between two samples
_LOOKS_APART = 10  # samples between two looks at whether it is done
_FIRST_MOVE = 0.001  # m


class Figure(NamedTuple):
    """`value` is in `unit`, and NaN while there is nothing to measure."""

    value: float
    unit: str = ""


def _as_text(figure: Figure) -> str:
    number = f"{figure.value:.1f}" if isinstance(figure.value, float) else str(figure.value)
    return "none yet" if math.isnan(figure.value) else f"{number} {figure.unit}".rstrip()


def opened_area(tissue: SoftBody) -> float:
    """Of the cuts and tears in it, in m^2. Each has two faces."""
    now, before = tissue.mesh, tissue.part.mesh
    if now is before:
        return 0.0
    sides = (mesh.rest[mesh.faces[:, 1:]] - mesh.rest[mesh.faces[:, :1]] for mesh in (now, before))
    after, whole = (np.linalg.norm(np.cross(each[:, 0], each[:, 1]), axis=1).sum() / 2 for each in sides)
    return max(float(after - whole), 0.0) / 2


class Exercise:
    """A subclass scores the library's scene that has the objects named in `needs`.

    Attributes:
        memory: All that it has gathered, as plain data, so that a snapshot can hold it.
    """

    title: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]

    def __init__(self, world: World) -> None:
        self.world = world
        self.memory: dict[str, Any] = {}
        self.reset()

    @classmethod
    def is_in(cls, world: World) -> bool:
        return all(name in world for name in cls.needs)

    @classmethod
    def props_in(cls, world: World) -> list[object]:
        """The objects that share a namespace with those that it needs."""
        homes = {world[name].name.rpartition("/")[0] for name in cls.needs}
        return [each for each in world.scene.roster.objects if each.name.rpartition("/")[0] in homes]

    def reset(self) -> None:
        self.memory = {"time": 0.0, "path": 0.0, "force": 0.0, "tips": {}, "samples": 0, "is_done": False}

    def tools(self) -> Iterator[tuple[str, list[float], float]]:
        """The name of each, where its tip is, and the force on it."""
        for arm in self.world.scene.roster.of_type(Arm):
            if arm.name.rpartition("/")[2] != "ECM":
                tip, load = arm.parts.frame(is_tip=True)[:3, 3].tolist(), arm.parts.load()
                yield arm.name, tip, math.hypot(*load.force()) if load else 0.0

    def follow_tools(self, seconds: float) -> None:
        """After so long. The clock runs from a tool's first move, until the work is over."""
        memory = self.memory
        for name, tip, force in self.tools():
            memory["path"] += math.dist(tip, memory["tips"].get(name, tip))
            memory["force"], memory["tips"][name] = max(memory["force"], force), tip
        memory["time"] += seconds * (memory["path"] > _FIRST_MOVE and not memory["is_done"])

    def follow_props(self) -> None:
        """Notes whatever else must not be missed between two samples."""

    def look_for_end(self) -> None:
        self.memory["samples"] += 1
        if self.memory["samples"] % _LOOKS_APART == 0:
            self.memory["is_done"] = bool(self.is_done())

    def sample(self, seconds: float) -> None:
        """All three at once."""
        self.follow_tools(seconds)
        self.follow_props()
        self.look_for_end()

    def is_done(self) -> bool:
        """Whether the work is over, well or badly. It is asked in the real-time loop, so it must be quick."""
        raise NotImplementedError

    def figures(self) -> Mapping[str, Figure]:
        """A subclass adds those of "drops", "distance from marks", "wound gap", "blood lost" and so on that apply."""
        return {
            "time": Figure(self.memory["time"], "s"),
            "path length": Figure(1e3 * self.memory["path"], "mm"),
            "peak force": Figure(self.memory["force"], "N"),
        }

    def failures(self) -> list[str]:
        """A sentence for each rule that is not met now. With none, the exercise is passed."""
        raise NotImplementedError

    def report(self) -> str:
        """Its title, a line for each figure, and the verdict."""
        lines = [f"{name}: {_as_text(figure)}" for name, figure in self.figures().items()]
        failures = self.failures()
        return "\n".join((self.title, *lines, "Not passed:" if failures else "Passed.", *failures))
