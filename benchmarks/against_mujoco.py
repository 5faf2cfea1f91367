"""The workloads that MuJoCo runs too, on models translated from ours. It has its default solver, and does not sleep."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np

import motions
import workloads
from ambf_sim import World
from mujoco_models import translate
from workloads import Turns


class Equivalent(NamedTuple):
    differences: str
    turns: Callable[[], Turns]


def _stepping(step: motions.Step, data: mujoco.MjData, count: int) -> Turns:
    for cost in workloads.stepping(step, count):
        if data.warning.number.any():
            raise workloads.WorkloadError("MuJoCo diverged, or ran out of memory")
        yield cost


def _holding(make_world: Callable[[], World], count: int) -> Turns:
    with make_world() as world:
        model, data = translate(world)
    return _stepping(partial(mujoco.mj_step, model, data), data, count)


def waving_psms(model: mujoco.MjModel, data: mujoco.MjData, world: World) -> motions.Step:
    names = [[f"/ambf/env/psm{number}/{name}" for name in world[f"PSM{number}"].joint_names] for number in (1, 2)]
    servos = np.array([[model.actuator(name).id for name in own] for own in names])
    rest = data.ctrl[servos]

    def step(count: int) -> None:
        for _ in range(count // motions.STEPS_PER_COMMAND):
            data.ctrl[servos] = rest + motions.swing(data.time) * motions.PSM_SWING
            mujoco.mj_step(model, data, motions.STEPS_PER_COMMAND)

    return step


def _surgery() -> Turns:
    with workloads.surgery_world() as world:
        model, data = translate(world)
        return _stepping(waving_psms(model, data, world), data, workloads.TURN)


EQUIVALENTS = {
    "surgery": Equivalent("soft contacts and loops; stiff springs without effort limits for motors", _surgery),
    "boxes": Equivalent("soft contacts", partial(_holding, workloads.boxes_world, workloads.BOXES_TURN)),
    "arm": Equivalent("no shapes", partial(_holding, workloads.kuka_world, workloads.ARM_TURN)),
}
