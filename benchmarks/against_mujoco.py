"""The same two scenes in this simulator and in MuJoCo."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np

from ambf_sim import World
from ambf_sim.poses import Pose, invert
from in_process import microseconds_per_step
from report import Figure
from scenes import box_position, boxes, under_gravity

_TARGET = [0.6, 0.9, 0.7, -0.8, 0.5, 1.0, 0.4]


def _numbers(values: object) -> str:
    return " ".join(map(str, np.ravel(values)))


def _arm_xml(world: World) -> str:
    """The loaded arm's masses, inertias, joints and gains. It has no shapes, as ours touch nothing here."""
    bodies, actuators = "", ""
    for index, joint in reversed(list(enumerate(world.joints.values()))):
        part = joint.part
        position, (x, y, z, w) = Pose.of(part.frames[0] @ invert(part.frames[1]))
        bodies = (
            f'<body pos="{_numbers(position)}" quat="{w} {x} {y} {z}">'
            f'<inertial pos="0 0 0" mass="{part.child.spec.mass}" diaginertia="{_numbers(part.child.moments)}"/>'
            f'<joint name="j{index}" pos="{_numbers(part.frames[1][:3, 3])}" axis="{_numbers(part.frames[1][:3, 2])}"/>'
            f"{bodies}</body>"
        )
        actuators = f'<position joint="j{index}" kp="{part.spec.gains.p}" kv="{part.spec.gains.d}"/>{actuators}'
    return f"<worldbody>{bodies}</worldbody><actuator>{actuators}</actuator>"


def _boxes_xml(count: int) -> str:
    box = '<body pos="{}"><freejoint/><geom type="box" size=".05 .05 .05" mass="1"/></body>'
    return (
        '<worldbody><geom type="plane" size="0 0 1"/>'
        + "".join(box.format(_numbers(box_position(n))) for n in range(count))
        + "</worldbody>"
    )


def _compare(scene: str, world: World, xml: str, count: int) -> Iterator[Figure]:
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="0.001" integrator="implicitfast"/>{xml}</mujoco>'
    )
    data = mujoco.MjData(model)
    data.ctrl[:] = _TARGET[: model.nu]
    for name, step in (("ours", world.step), ("MuJoCo", lambda steps: mujoco.mj_step(model, data, steps))):
        step(count)
        yield Figure(
            f"{scene}, {name}", float(np.median([microseconds_per_step(step, count) for _ in range(5)])), "us per step"
        )


def mujoco_comparison() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        with World() as world:
            world.load(under_gravity("blender-kuka", Path(folder)))
            world["/ambf/env/base"].set_joint_positions(_TARGET)
            yield from _compare("7-joint arm holding a pose", world, _arm_xml(world), 5000)
        with World() as world:
            world.load(boxes(100, Path(folder)))
            yield from _compare("100 boxes on a floor", world, _boxes_xml(100), 500)
