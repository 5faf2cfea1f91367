"""Nothing passes through a wall of 1 mm, at up to 5 m/s."""

import numpy as np
import pytest
import trimesh

from adf import body, box, joint, pose, shaped, xyz
from rigid_scenes import NO_GRAVITY, ground, kick, mesh_file, place_in, run, seeded, solid, watch

WALL = 0.001
WALLS = ("box", "coarse", "fine")
MISSILES = ("sphere", "needle", "box")
NAMES = [f"missile{number}" for number in range(8)]


def missile(folder, draw, shape, place, most=1.0, **keys):
    """A body in any attitude, and how far it reaches from its centre. `place` takes that and gives its position."""
    size = draw.size(high=min(most / 20, 0.002) if shape == "needle" else most)
    reach = size * {"sphere": 0.5, "needle": 10, "box": 1.04}[shape]
    keys |= {"mass": draw.mass(), "at": place(reach), "rpy": draw.rpy()}
    if shape == "needle":
        return shaped("capsule", {"radius": size / 2, "height": 20 * size, "axis": "x"}, **keys), reach
    return solid(folder, shape, size, **keys), reach


def volley(folder, draw, shape, place, most=1.0):
    """Bodies that do not collide with each other, and their reaches."""
    drawn = [missile(folder, draw, shape, place, most, collision_groups=[n]) for n in range(len(NAMES))]
    return dict(zip(NAMES, (block for block, _ in drawn), strict=True)), [reach for _, reach in drawn]


def downwards(draw, speed):
    way = draw.between(0, 0.7) * draw.heading() - (0, 0, 1)
    return speed * way / np.linalg.norm(way)


def check_stopped(world, names, seconds):
    """No centre ever gets as far as the wall's top, which is at z = 0."""
    heights = watch(world, lambda: [world[name].position[2] for name in names], seconds, every=0.001)
    assert [name for name, lowest in zip(names, heights.min(axis=0), strict=True) if lowest < 0] == []


@seeded(2, shape=MISSILES, kind=WALLS)
def test_a_wall_stops_tumbling_bodies(build, tmp_path, draw, shape, kind):
    def place(reach):
        return draw.heading() * 0.1 + (0, 0, reach + draw.between(0.01, 0.03))

    bodies, reaches = volley(tmp_path, draw, shape, place)
    world = build(bodies | {"wall": ground(tmp_path, kind, 6, WALL)}, gravity=NO_GRAVITY)
    speeds = [5] * 4 + [draw.between(1, 5) for _ in NAMES[4:]]
    spins = [min(2 / reach, 200) * draw.direction() for reach in reaches]
    kick(world, {name: (downwards(draw, speeds[n]), spins[n]) for n, name in enumerate(NAMES)})
    check_stopped(world, NAMES, 0.15)


@seeded(1, shape=MISSILES, kind=WALLS, command=("twist", "wrench"))
def test_a_wall_stops_bodies_that_are_thrown_from_rest_close_to_it(build, tmp_path, draw, shape, kind, command):
    bodies, _ = volley(tmp_path, draw, shape, lambda reach: (0.01, 0.02, reach + draw.between(0, 0.003)), most=0.02)
    world = build(bodies | {"wall": ground(tmp_path, kind, 1, WALL)}, gravity=NO_GRAVITY)
    run(world, 1)
    if command == "wrench":
        kick(world, {name: (downwards(draw, 5), (0, 0, 0)) for name in NAMES})
    else:
        for name in NAMES:
            world[name].set_twist(downwards(draw, 5))
        world.step()
        world.release()
    check_stopped(world, NAMES, 0.03)


@seeded(2, shape=MISSILES, kind=WALLS)
def test_a_wall_stops_a_body_that_another_strikes(build, tmp_path, draw, shape, kind):
    gap = draw.between(0, 0.003)
    target, reach = missile(tmp_path, draw, shape, lambda reach: (0.01, 0.02, reach + gap), most=0.01)
    at = 0.01, 0.02, 2 * reach + gap + 0.01 + draw.between(0.01, 0.02)
    hammer = box((0.03, 0.03, 0.02), mass=target["mass"] * draw.log_between(1, 100), at=at)
    world = build({"wall": ground(tmp_path, kind, 1, WALL), "target": target, "hammer": hammer}, gravity=NO_GRAVITY)
    run(world, 1)
    kick(world, {"hammer": ((0, 0, -5), (0, 0, 0))})
    check_stopped(world, ["target", "hammer"], 0.03)


def container(folder, kind, inside):
    """A closed cube."""
    if kind == "mesh":
        hollow = trimesh.creation.box((inside,) * 3)
        hollow.invert()
        return body(0, mesh=mesh_file(folder, trimesh.creation.box((inside + 2 * WALL,) * 3) + hollow))
    walls = [
        {
            "shape": "box",
            "geometry": xyz(np.where(way, WALL, inside + 2 * WALL)),
            "offset": pose(way * (inside + WALL) / 2),
        }
        for way in (*np.eye(3), *-np.eye(3))
    ]
    return body(100 * (kind == "free"), inertia=(1, 1, 1), compound_collision_shape=walls, inertial_offset=pose())


@seeded(1, shape=MISSILES, kind=("boxes", "mesh", "free"))
def test_a_shaken_container_keeps_what_is_in_it(build, tmp_path, draw, shape, kind):
    """It moves at 2.5 m/s, so its walls meet the contents at up to 5 m/s. The free one has a mass."""
    bodies, _ = volley(tmp_path, draw, shape, lambda _: 0.02 * draw.direction(), most=0.02)
    world = build(bodies | {"tin": container(tmp_path, kind, 0.1)})
    for _ in range(5):
        world["tin"].set_twist(2.5 * draw.direction())
        run(world, 0.06)
        places = np.array([place_in(world["tin"], world[name]) for name in NAMES])
        assert places == pytest.approx(0, abs=0.05)


@seeded(4, how=("effort", "wrench", "velocity"), target=("sleeper", "wall"))
def test_a_link_that_speeds_up_between_reviews_hits_what_is_in_its_way(build, draw, how, target):
    """It gains 4 m/s in 16 ms, from a moment that is drawn."""
    bodies = {"rail": body(0), "slider": box((0.002,) * 3, mass=0.02)}
    bodies["target"] = box((0.001, 0.02, 0.02), mass=1 * (target == "sleeper"), at=(0.0335, 0, 0))
    slide = joint("prismatic", "rail", "slider", axis=(1, 0, 0), max_motor_impulse=0.005)
    world = build(bodies, {"slide": slide}, NO_GRAVITY)
    run(world, draw.between(0.2, 0.22))
    if how == "wrench":
        world["slider"].set_wrench((5, 0, 0))
    else:
        {"effort": world["rail"].set_joint_efforts, "velocity": world["rail"].set_joint_velocities}[how]([5])
    gaps = watch(world, lambda: world["target"].position[0] - world["slider"].position[0], 0.04, every=0.001)
    assert gaps.min() == pytest.approx(0.0015, abs=2e-5)
