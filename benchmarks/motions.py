"""Arms moved as a script moves them: to smooth targets, renewed at 100 Hz. Only the public API is used."""

import math
from collections.abc import Callable

import numpy as np

from ambf_sim import World

Step = Callable[[int], object]
Command = Callable[[float], object]

STEPS_PER_COMMAND = 10
PSM_SWING = np.array((0.03, 0.03, 0.005, 1, 0.3, 0.3))


def swing(now: float) -> float:
    return math.sin(math.pi * now)


def commanded(world: World, command: Command) -> Step:
    def step(count: int) -> None:
        for _ in range(count // STEPS_PER_COMMAND):
            command(world.time)
            world.step(STEPS_PER_COMMAND)

    return step


def waving_psms(world: World, names: tuple[str, ...] = ("PSM1", "PSM2")) -> Step:
    """The library's PSMs, about their present setpoints."""
    rest, start = {world[name]: world[name].setpoint_jp() for name in names}, world.time

    def wave(now: float) -> None:
        for arm, positions in rest.items():
            arm.servo_jp(positions + swing(now - start) * PSM_SWING)

    return commanded(world, wave)


def waving_blender_psm(world: World) -> Step:
    base = world["psm/baselink"]

    def wave(now: float) -> None:
        angle = 0.3 * swing(now)
        base.set_joint_positions([angle, angle, 0.1 + 0.1 * angle, angle, angle, angle, angle])

    return commanded(world, wave)


def waving_src_arms(world: World) -> Step:
    bases = [world[f"psm{number}/baselink"] for number in (1, 2)]

    def wave(now: float) -> None:
        share = swing(now)
        for base in bases:
            base.set_joint_positions([0.05 * share, 0.05 * share, 0.15, share, 0, 0.3 * share, 0.3, 0.3])

    return commanded(world, wave)
