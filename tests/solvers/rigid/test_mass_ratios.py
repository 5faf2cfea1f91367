"""Weight passes through light bodies, and mechanisms of very unequal masses settle."""

import numpy as np
import pytest

from adf import G, attached, body, box, hinged, widest_gap
from rigid_scenes import FLAT_SHAPES, GROUNDS, chain, ground, hung, moving_bodies, run, seeded, solid

RATIOS = (100, 1000, 10_000)
DAMPED = {"damping": {"linear": 0.99, "angular": 0.99}}


def check_load(build, folder, draw, lights, height, width, heavy):
    """Puts a cube of mass `heavy` a little off the middle of the light bodies, whose top is at `height`."""
    cube = box((width,) * 3, mass=heavy, at=(*draw.heading()[:2] * 0.05 * width, height + width / 2))
    bodies = {"floor": ground(folder, draw.one_of(GROUNDS), 10 * width), "heavy": cube} | lights
    world = build(bodies, sensors={"scales": attached("Contact", "floor")})
    start = world["heavy"].position
    run(world, 2)
    weight = G * sum(each.mass for each in moving_bodies(world))
    assert world["heavy"].position == pytest.approx(start, abs=0.02 * height)
    assert world["scales"].force == pytest.approx((0, 0, -weight), abs=0.01 * weight)


@seeded(1, shape=FLAT_SHAPES, ratio=RATIOS)
def test_a_light_body_carries_a_heavy_one(build, tmp_path, draw, shape, ratio):
    size, mass = draw.size(), draw.mass(high=100 / ratio)
    light = solid(tmp_path, shape, size, mass)
    check_load(build, tmp_path, draw, {"light": light}, 2 * light["location"]["position"]["z"], size, ratio * mass)


@seeded(2, cards=(1, 3), ratio=RATIOS)
def test_light_cards_carry_a_heavy_body(build, tmp_path, draw, cards, ratio):
    thickness, mass = draw.size(high=0.02), draw.mass(high=100 / ratio)
    size = 50 * thickness, 40 * thickness, thickness
    lights = {f"card{n}": box(size, mass=mass, at=(0, 0, (n + 0.5) * thickness)) for n in range(cards)}
    check_load(build, tmp_path, draw, lights, cards * thickness, 30 * thickness, ratio * mass)


def fastest(world):
    return max(np.linalg.norm(each.linear_velocity) for each in moving_bodies(world))


@seeded(2, kind=("revolute", "p2p"))
def test_a_heavy_weight_on_a_chain_of_light_links_comes_to_hang_still(build, draw, kind):
    length, light = draw.size(0.02, 0.2), draw.mass(high=0.01)
    bodies, joints = chain(kind, [light] * 3 + [10_000 * light], length, [(0, 1, 0)] * 3)
    down = np.array((1, 0, 0)) + draw.between(-0.3, 0.3) * np.array((0, 0, 1))
    down /= np.linalg.norm(down)
    world = build(*hung({name: each | DAMPED for name, each in bodies.items()}, joints, length), G * down)
    run(world, 5)
    assert world["link3"].position == pytest.approx(3.5 * length * down, abs=0.02 * length)
    assert fastest(world) < 0.01


def four_bar(size, masses):
    """It hangs below its frame. Its sides all differ, so that no gear can stand in for the loop."""
    corners = {"a": (0, 0, 0), "b": (0.1, 0, -0.6), "c": (0.9, 0, -0.8), "d": (1, 0, 0)}
    bars = {"frame": (0, "a", "d"), "crank": (masses[0], "a", "b"), "coupler": (masses[1], "b", "c")}
    bars["rocker"] = masses[2], "c", "d"
    hinges = {"a": ("frame", "crank", "a"), "b": ("crank", "coupler", "b"), "c": ("coupler", "rocker", "c")}
    hinges["d"] = "frame", "rocker", "d"
    bodies, joints = hinged({name: size * np.array(at) for name, at in corners.items()}, bars, hinges)
    for each in bodies.values():
        each |= {"inertia": body(inertia=[each["mass"] * size**2 / 20] * 3)["inertia"]} | DAMPED
    return bodies, joints


@seeded(3)
def test_a_loop_of_very_unequal_masses_settles(build, draw):
    size, light = draw.size(low=0.02), draw.mass(high=0.01)
    world = build(*four_bar(size, (light, 10_000 * light, light)))
    run(world, 5)
    assert widest_gap(world) < 0.001 * size
    assert fastest(world) < 0.01


@seeded(4)
def test_a_loop_that_starts_badly_assembled_closes_and_settles(build, draw):
    size, mass = draw.size(low=0.02), draw.mass()
    bodies, joints = four_bar(size, [draw.mass_near(mass, 30) for _ in range(3)])
    for name in ("crank", "coupler", "rocker"):
        at = np.array([*bodies[name]["location"]["position"].values()]) + 0.2 * size * draw.direction()
        bodies[name]["location"] = body(at=at, rpy=draw.rpy(0.3))["location"]
    world = build(bodies, joints)
    run(world, 5)
    assert widest_gap(world) < 0.001 * size
    assert fastest(world) < 0.01
