"""A kind of matter that is drawn as drops, and is careless: its commands check nothing."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from ambf_sim.extend import Drops, Field, Kind, MatterObject, ObjectSpec, SimplePart, Solver, command, read_common

SIZE, RISE = 0.02, 0.1  # m, and m/s


@dataclass(frozen=True, kw_only=True, eq=False)
class MistSpec(ObjectSpec):
    kind = "mist"
    unsendable: Any = print


class MistState(NamedTuple):
    positions: Annotated[np.ndarray, Field(("drops", 3), "m")]
    tint: tuple[float, ...] = (0.0, 1.0, 0.0, 1.0)
    age: Annotated[float, Field(unit="s")] = 0.0


class MistSolver(Solver):
    def __init__(self, states, coupler):
        self.states, self.timestep = dict(states), coupler.timestep

    def step(self):
        for part, (positions, tint, age) in self.states.items():
            self.states[part] = MistState(positions + np.array((0, 0, RISE * self.timestep)), tint, age + self.timestep)

    def state_of(self, member):
        return self.states[member]


class Mist(MatterObject):
    is_touchable = False

    @command("gather")
    def gather(self, positions):
        self.solver.states[self.part] = self.state._replace(positions=np.array(positions, float))
        return len(positions)

    @command("paint")
    def paint(self, tint):
        self.solver.states[self.part] = self.state._replace(tint=tuple(tint))

    @command("jam")
    def jam(self):
        sys.exit("jammed")


MIST = Kind(
    name="mist",
    key="mists",
    read=lambda block, context: MistSpec(**read_common(block, context)),
    parts=lambda arrival: {
        entry: SimplePart(spec, MistState(np.zeros((0, 3)))) for entry, spec in arrival.specs(MistSpec).items()
    },
    solver=MistSolver,
    create=Mist,
    shown=MistState,
    draw=lambda state: Drops(state.positions, [state.tint] * len(state.positions) or np.zeros((0, 4)), SIZE),
)
