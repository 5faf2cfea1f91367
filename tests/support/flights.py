"""Flights and resets of the aerial package, which the benchmark repeats at length."""

import math
from pathlib import Path

import ambf_aerial
import gymnasium
import numpy as np
from scipy.spatial.transform import Rotation

from ambf_sim import World

SCENES = Path(ambf_aerial.__file__).parent / "scenes"
VEHICLES = ("fa_hexa", "omni_hexa", "ua_hexa", "ua_quad", "ee_oracle")
TASKS = (
    *("PressButton", "PegInHole", "FrameAssembly", "CabinetPickAndPlace", "LemonHarvesting", "TossBall"),
    *("RotateValve", "PushSlider", "PullLever", "OpenDoor", "WipeWindow", "NDT"),
)
RATE = 120
START = np.array((0.0, 0.0, 1.0))


def make(task, **options):
    return gymnasium.make(f"ambf_sim.learning:ambf/{task}-v0", **options)


def play(env, seed):
    """The expert's last info."""
    env.reset(seed=seed)
    while not any((step := env.step(env.expert_action()))[2:4]):
        pass
    return step[4]


def beside_a_wall(vehicle, **effects):
    world = World(timestep=1 / RATE)
    for model in (SCENES / "room.yaml", SCENES / "wall.yaml", vehicle):
        world.load(model)
    world["rotors"].adjust(**effects)
    return world


def eight(time):
    """A position, a quaternion, a velocity, an acceleration and a spin. It is 2 m by 1 m, and takes 12 s."""
    sizes, rates, ramp = np.array((0.5, 1.0, 0.0)), np.array((2.0, 1.0, 0.0)) * math.tau / 12, min(time / 4, 1.0)
    phase = 4 * (ramp**3 - ramp**4 / 2) + max(time - 4, 0)  # it sets out from rest
    pace, haste = 3 * ramp**2 - 2 * ramp**3, 1.5 * ramp * (1 - ramp)
    sines, cosines = sizes * np.sin(rates * phase), sizes * np.cos(rates * phase)
    acceleration = rates * cosines * haste - (rates * pace) ** 2 * sines
    return np.concatenate((START + sines, (0, 0, 0, 1), rates * cosines * pace, acceleration, (0, 0, 0)))


def flight_errors(vehicle):
    """With every effect on, the worst in m: hovering; in a wind of 2 N, as it sets in and from 5 s on; on an eight."""
    with beside_a_wall(vehicle, **{**ambf_aerial.ALL_EFFECTS, "wind_force": (0, 0, 0)}) as world:
        rotors, base = world["rotors"], world["rotors"].body

        def hold(seconds):
            return [world.step(6) or math.dist(base.position, START) for _ in range(seconds * RATE // 6)]

        calm = hold(3)
        rotors.adjust(wind_force=(2, 0, 0))
        gust, windy, tracked = hold(5), hold(2), []
        for step in range(14 * RATE):
            rotors.command("trajectory", wanted := eight(step / RATE))
            tracked.append(math.dist(base.position, wanted[:3]))
            world.step()
        return max(calm), max(gust), max(windy), max(tracked)


WALL = {"wall/wall": ((2, 0, 1), (0.2, 0.2, 0))}
# Where a body may be, as a middle and the most each way; and the most pitch of the wall and spread of what is on it.
PLACES = {
    **dict.fromkeys(("PressButton", "PegInHole", "RotateValve", "PushSlider", "PullLever"), WALL),
    "FrameAssembly": {"wall/wall": ((2, 0, 1), (0.1, 0.2, 0)), "frame/frame": ((1.7, 0, 0.25), (0.08, 0.12, 0))},
    "CabinetPickAndPlace": {"cabinet/can": ((2.26, 0.3, 1.17), (0.02, 0.05, 0))},
    "LemonHarvesting": {"orchard/lemon": ((1.83, 0, 1.3), (0, 0.5, 0.2))},
    "TossBall": {"toss/bin": ((2.3, 0, 0), (0.5, 0.5, 0))},
    "OpenDoor": {"door/casing": ((1, 0, 0), (0.3, 0.3, 0))},
    "WipeWindow": {"window/pane": ((2, 0, 1), (0.2, 0.2, 0))},
    "NDT": {"tower/mark": ((1.962, 0, 7), (0, 0, 0))},
}
MOUNTED = {
    "PressButton": ("wall/wall", "button/mount", 0.2, 0.3),
    "PegInHole": ("wall/wall", "hole/hole", math.radians(30), 0.3),
    "RotateValve": ("wall/wall", "valve/mount", 0, 0.2),
    "PushSlider": ("wall/wall", "slider/rail", 0, 0.3),
    "PullLever": ("wall/wall", "lever/mount", math.radians(5), 0.3),
    "FrameAssembly": ("wall/wall", "frame/pegs", 0, 0),
    "WipeWindow": ("window/pane", "window/stain_1", 0, 0.35),
}


def check_resets(env, task, count):
    world, places, depths, scales = env.world, [], [], set()
    for seed in range(count):
        info = env.reset(seed=seed)[1]
        assert not any(info.values())
        scales.add(tuple(env.task.scales.values()))
        places.append([world[name].position - middle for name, (middle, _) in PLACES[task].items()])
        if task in MOUNTED:
            wall, item, pitch, spread = MOUNTED[task]
            turn = Rotation.from_quat(world[wall].quaternion)
            depth, *across = turn.inv().apply(world[item].position - world[wall].position)
            assert np.abs(across).max() <= spread + 1e-9 and turn.magnitude() <= pitch + 1e-9
            assert np.allclose(world[item].quaternion, world[wall].quaternion)
            depths.append(depth)
        if task == "LemonHarvesting":
            fruit = [each.position for name, each in world.bodies.items() if "lime" in name or "lemon" in name]
            shown = [each for each in fruit if each[0] < 1.95]
            assert all(math.dist(a, b) > 0.149 for at, a in enumerate(shown) for b in shown[:at])
    reached, allowed = np.abs(places).max(axis=0), np.array([most for _, most in PLACES[task].values()])
    assert (reached <= allowed + 1e-3).all() and (reached >= allowed / 2).all()
    assert len(scales) == 1 and np.ptp(depths or [0]) < 1e-9
