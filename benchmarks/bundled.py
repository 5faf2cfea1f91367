"""The library's default scene, its PSM's accuracy, and kinematics."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from ambf_sim import World, library
from ambf_sim.kinematics import PSM
from ambf_sim.poses import rotation_of
from in_process import microseconds_per_step
from motions import waving_psms
from report import Figure


def scenes() -> Iterator[Figure]:
    for name in ("surgery", "suturing"):
        with World() as world:
            world.load_launch(library.LAUNCH_FILE)
            world.load(name)
            step = waving_psms(world)
            step(1000)
            cost = float(np.median([microseconds_per_step(step, 300) for _ in range(11)]))
        yield Figure(f"`{name}`, with both PSMs commanded at 100 Hz", cost, "us per step", most=1000)


def psm_accuracy() -> Iterator[Figure]:
    with World() as world:
        world.load("psm")
        arm, centre, shaft, misses, strays = world["PSM1"], world["base"].position, world["shaft"], [], []
        for positions in np.random.default_rng(0).uniform(*PSM.limits.T, (40, 6)):
            move = arm.move_jp(positions)
            while move.is_busy():
                world.step(10)
                strays.append(np.linalg.norm(np.cross(centre - shaft.position, rotation_of(shaft.quaternion)[:, 2])))
            world.step(100)
            misses.append(np.linalg.norm((arm.measured_cp() - PSM.forward(positions))[:3, 3]))
    yield Figure("The PSM's tip from its table, worst of 40 poses", 1e3 * max(misses), "mm", most=0.1)
    yield Figure("Its shaft from the remote centre on the way", 1e3 * max(strays), "mm", most=0.1)


def _milliseconds(solve: Callable[[np.ndarray], object], targets: list[np.ndarray]) -> float:
    times = []
    for target in targets:
        start = time.process_time()
        solve(target)
        times.append(time.process_time() - start)
    return 1e3 * float(np.median(times))


def inverse_kinematics() -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    targets = [
        PSM.forward(each)
        for each in generator.uniform(-0.5, 0.5, (200, 6)) * (1, 1, 0.1, 1, 1, 1) + (0, 0, 0.15, 0, 0, 0)
    ]
    yield Figure("The PSM's closed form", _milliseconds(PSM.inverse, targets), "ms")
    for model, tip in (("seven_joint_arm", "flange"), ("delta", "platform")):
        with World() as world:
            world.load(model)
            kinematics = world.kinematics(tip)
            here = kinematics.joint_positions
            targets = [kinematics.forward(here + generator.uniform(-0.3, 0.3, len(here))) for _ in range(20)]
            yield Figure(
                f"The inverse of `{model}`, up to 0.3 rad away", _milliseconds(kinematics.inverse, targets), "ms"
            )
