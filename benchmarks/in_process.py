"""Measurements of a World in this process."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ambf_sim import World
from report import Figure
from scenes import boxes, under_gravity


def microseconds_per_step(step: Callable[[int], object], count: int) -> float:
    start = time.process_time()
    step(count)
    return (time.process_time() - start) / count * 1e6


def accuracy() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, World() as world:
        world.load(under_gravity("blender-psm", Path(folder)))
        base, errors, gap = world["psm/baselink"], [], 0.0
        for angle in (0.0, 0.3, -0.3):
            target = np.array([angle, angle, 0.1, angle, angle, angle, angle])
            base.set_joint_positions(target)
            world.step(4000)
            errors.append(np.abs(base.joint_positions - target).max())
        for step in range(6000):
            angle = 0.3 * math.sin(math.pi * step * world.timestep)
            base.set_joint_positions([angle, angle, 0.1, angle, angle, angle, angle])
            world.step()
            gap = max(gap, *(joint.separation for joint in world.joints.values()))
    yield Figure("Hold error under gravity, blender-psm", max(errors), "rad", most=0.002)
    yield Figure("Worst joint gap on a 0.5 Hz, 0.3 rad sine, blender-psm", gap * 1e3, "mm", most=0.3)

    with tempfile.TemporaryDirectory() as folder, World() as world:
        world.load(under_gravity("blender-kuka", Path(folder)))
        base, target = world["/ambf/env/base"], np.array([0.6, 0.9, 0.7, -0.8, 0.5, 1.0, 0.4])
        base.set_joint_positions(target)
        world.step(15000)
        errors, implied = base.joint_positions - target, _sag_implied_by_gains(world)
    yield Figure("Hold error under gravity with its own gains, blender-kuka", np.abs(errors).max(), "rad")
    yield Figure("Its distance from gravity's torque over P", np.abs(errors - implied).max(), "rad", most=1e-4)


def _sag_implied_by_gains(world: World) -> list[float]:
    joints, sags = list(world.joints.values()), []
    for index, joint in enumerate(joints):
        frame = world.scene.stage.inertial_pose(joint.part.parent) @ joint.part.frames[0]
        hanging = [later.part.child for later in joints[index:]]
        moment = sum(body.spec.mass * (world.scene.stage.inertial_pose(body) - frame)[:3, 3] for body in hanging)
        sags.append(np.cross(moment, world.gravity) @ frame[:3, 2] / joint.part.spec.gains.p)
    return sags


def _loaded(world: World, path: Path) -> float:
    start = time.process_time()
    world.load(path)
    world.step(0)
    return time.process_time() - start


def _load_and_step(small_path: Path, large_path: Path) -> list[float]:
    """Before the boxes fall asleep. The two take turns, so that a change in the machine's speed meets both."""
    with World() as small, World() as large:
        loading = [_loaded(small, small_path), _loaded(large, large_path)]
        for world in (small, large):
            world.step(21)
        turns = [(microseconds_per_step(small.step, 20), microseconds_per_step(large.step, 20)) for _ in range(3)]
        return [*loading, *np.mean(turns, axis=0)]


def scaling() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [boxes(count, Path(folder)) for count in (100, 1000)]
        small_load, large_load, small_step, large_step = np.transpose([_load_and_step(*paths) for _ in range(5)])
    yield Figure("Load time, 1,000 boxes", float(np.median(large_load)), "s")
    yield Figure("Load time, 1,000 boxes over 100", float(np.median(large_load / small_load)), "x", most=12)
    yield Figure("Step time, 1,000 boxes", float(np.median(large_step)), "us per step")
    yield Figure("Step time, 1,000 boxes over 100", float(np.median(large_step / small_step)), "x", most=12)
