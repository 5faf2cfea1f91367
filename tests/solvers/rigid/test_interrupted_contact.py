"""Snapshots are exact in contact, and nothing that rebuilds the world lets a pressed contact go."""

import numpy as np
import pytest

from adf import G, attached, body, box, state_of
from ambf_sim import World
from rigid_scenes import FLAT_SHAPES, GRIPPERS, GROUNDS, grasp, ground, run, seeded, solid, watch

EVENTS = ("snapshot", "restore", "load", "remove")


def check_exact(world, go_on):
    """`go_on` runs a world and returns what it saw."""
    saved = world.snapshot()
    first = go_on(world)
    world.restore(saved)
    np.testing.assert_array_equal(go_on(world), first)
    with World.from_snapshot(saved) as second:
        np.testing.assert_array_equal(go_on(second), first)


def film(world, sensor, seconds):
    return watch(world, lambda: np.append(state_of(world), world[sensor].force), seconds, every=0.05)


@seeded(2, kind=GRIPPERS)
def test_restore_is_exact_from_the_middle_of_a_swinging_grasp(build, tmp_path, draw, kind):
    world, _, grip = grasp(build, tmp_path, draw, kind)
    world.variables["gravity"] = 0.4 * G, 0, -0.9 * G
    run(world, draw.between(0.1, 0.3))
    assert world["pad"].force[1] < -grip / 2
    check_exact(world, lambda each: film(each, "pad", 0.4))


def stack(build, folder, draw):
    """A heavy cube on a light body, on a floor with a contact sensor. With their weight."""
    size, mass = draw.size(), draw.mass(high=1)
    light, heavy = solid(folder, draw.one_of(FLAT_SHAPES), size, mass), mass * draw.log_between(1, 100)
    cube = box((size,) * 3, mass=heavy, at=(0, 0, 2 * light["location"]["position"]["z"] + size / 2))
    bodies = {"floor": ground(folder, draw.one_of(GROUNDS), 20 * size), "light": light, "thing": cube}
    return build(bodies, sensors={"pad": attached("Contact", "floor")}), (mass + heavy) * G


@seeded(2, rest=(0.1, 0.4, 1, 4))
def test_restore_is_exact_with_bodies_that_have_rested(build, tmp_path, draw, rest):
    """They rest on for a second, and are then pushed over."""
    world, weight = stack(build, tmp_path, draw)
    run(world, rest * draw.between(0.7, 1.3))

    def go_on(each):
        resting = film(each, "pad", 1)
        each["thing"].set_wrench((0.7 * weight, 0, 0))
        return np.vstack((resting, film(each, "pad", 0.2)))

    check_exact(world, go_on)


def interruption(world, model_file, event):
    """Prepares the event, and returns the call that makes it happen."""
    bystander = model_file({"bystander": body(0, (50, 50, 50))})
    if event == "remove":
        name = world.load(bystander)
        return lambda: world.remove(name)
    if event == "load":
        return lambda: world.load(bystander)
    return world.snapshot if event == "snapshot" else lambda: world.restore(world.snapshot())


def check_unmoved(world, interrupt, axis, force):
    """The pad goes on feeling `force` against that axis. How contacts share the friction is not determined."""
    run(world, 1)
    position = world["thing"].position
    assert world["pad"].force[axis] == pytest.approx(-force, rel=0.02)
    interrupt()
    for _ in range(5):
        world.step()
        assert world["pad"].force[axis] == pytest.approx(-force, rel=0.02)
        assert world["thing"].position == pytest.approx(position, abs=2e-6)  # a fifth of one step's free fall


@seeded(3, event=EVENTS)
def test_a_stack_misses_no_step(build, model_file, tmp_path, draw, event):
    world, weight = stack(build, tmp_path, draw)
    check_unmoved(world, interruption(world, model_file, event), 2, weight)


@seeded(1, event=EVENTS, kind=GRIPPERS)
def test_a_grasp_misses_no_step(build, model_file, tmp_path, draw, event, kind):
    world, _, grip = grasp(build, tmp_path, draw, kind)
    world.variables["gravity"] = 0, 0, -G
    check_unmoved(world, interruption(world, model_file, event), 1, grip)
