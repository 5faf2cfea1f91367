"""A kind of matter from outside the simulator: hailstones, which give what they hit their momentum, and melt."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from ambf_sim import CommandError
from ambf_sim.extend import (
    Field,
    Kind,
    MatterObject,
    ObjectSpec,
    Rods,
    SimplePart,
    Solver,
    Value,
    command,
    read_common,
)

RADIUS, BLUE = 0.03, (0.0, 0.2, 1.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class HailSpec(ObjectSpec):
    kind = "hail"
    stone_mass: float
    cloud: tuple[float, float, float]


class HailState(NamedTuple):
    positions: Annotated[np.ndarray, Field(("stones", 3), "m")]
    velocities: Annotated[np.ndarray, Field(("stones", 3), "m/s")]
    melted: int = 0


def read(block, context):
    mass = block.get("stone mass", Value.positive, 0.01)
    return HailSpec(**read_common(block, context), stone_mass=mass, cloud=block["cloud"].xyz())


def parts(arrival):
    nothing = HailState(np.zeros((0, 3)), np.zeros((0, 3)))
    return {entry: SimplePart(spec, nothing) for entry, spec in arrival.specs(HailSpec).items()}


class HailSolver(Solver):
    def __init__(self, states, coupler):
        self.states, self.coupler = dict(states), coupler

    def step(self):
        step = self.coupler.timestep
        for part, (positions, velocities, melted) in self.states.items():
            velocities = velocities + step * np.array(self.coupler.gravity)
            hits = self.coupler.cast(positions, positions + step * velocities)
            is_falling = hits.fractions == 1
            for stone in np.flatnonzero(~is_falling):
                force = part.spec.stone_mass * velocities[stone] / step
                self.coupler.push(hits.bodies[stone], force, at=hits.points[stone])
            landed = len(positions) - int(is_falling.sum())
            self.states[part] = HailState(hits.points[is_falling], velocities[is_falling], melted + landed)

    def state_of(self, member):
        return self.states[member]


class Hail(MatterObject):
    is_touchable = False

    @command("throw")
    def throw(self, count, velocity):
        if not 0 < count <= 100:
            raise CommandError(f"{self.name} throws from 1 to 100 stones, not {count}.")
        now, heights = self.state, 3 * RADIUS * np.arange(count)
        positions = np.vstack((now.positions, self.part.spec.cloud + np.outer(heights, (0, 0, 1))))
        velocities = np.vstack((now.velocities, np.tile(velocity, (count, 1))))
        self.solver.states[self.part] = HailState(positions, velocities, now.melted)


def draw(state):
    count = len(state.positions)
    ends = state.positions[:, None] + [(0, 0, -RADIUS), (0, 0, RADIUS)]
    return Rods(ends, np.full(count, RADIUS), np.tile(np.float32(BLUE), (count, 1)))


HAIL = Kind(
    name="hail", key="hailstorms", read=read, parts=parts, solver=HailSolver, create=Hail, shown=HailState, draw=draw
)
