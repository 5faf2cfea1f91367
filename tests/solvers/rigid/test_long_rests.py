"""However long a body has rested, it answers in the same step and its sensors read its load."""

import math

import numpy as np
import pytest

from adf import G, attached, body, box, joint, joint_of
from rigid_scenes import FLAT_SHAPES, GROUNDS, NO_GRAVITY, grippy, ground, kick, link, run, seeded, servo, solid

REST = 3  # s
ICY = grippy(0, rolling=0)


def rested_stack(build, model_file, folder, draw):
    """Two boxes, "lower" and "upper", on a table that is the world's last model."""
    size, mass = draw.size(), draw.mass()
    upper = solid(folder, "box", size, draw.mass_near(mass), (0, 0, 1.5 * size))
    world = build({"lower": solid(folder, "box", size, mass), "upper": upper})
    world.load(model_file({"table": ground(folder, draw.one_of(GROUNDS), 10 * size)}))
    run(world, REST)
    return world, size


def check_next_step(world, accelerations):
    world.step()
    for name, expected in accelerations.items():
        assert world[name].linear_velocity / world.timestep == pytest.approx(expected, abs=0.03 * G), name


@seeded(2, how=("remove", "remove_node", "place", "move", "twist"))
def test_a_stack_falls_in_the_step_in_which_its_support_goes(build, model_file, tmp_path, draw, how):
    world, size = rested_stack(build, model_file, tmp_path, draw)
    {
        "remove": lambda: world.remove(world.models[-1]),
        "remove_node": lambda: world.node("table").remove(),
        "place": lambda: world["table"].set_pose((0, 0, -size - 1)),
        "move": lambda: world.move("table", (0, 0, -size - 1)),
        "twist": lambda: world["table"].set_twist((0, 0, -1)),
    }[how]()
    check_next_step(world, {"lower": (0, 0, -G), "upper": (0, 0, -G)})


@seeded(2)
def test_a_body_falls_in_the_step_in_which_the_one_below_is_moved_away(build, model_file, tmp_path, draw):
    world, size = rested_stack(build, model_file, tmp_path, draw)
    world.move("lower", (3 * size, 0, 0))
    check_next_step(world, {"upper": (0, 0, -G)})


@seeded(3)
def test_a_new_gravity_acts_in_the_next_step(build, model_file, tmp_path, draw):
    world, _ = rested_stack(build, model_file, tmp_path, draw)
    world.variables["gravity"] = tuple(gravity := G * np.add(draw.heading(), (0, 0, 0.5)))
    check_next_step(world, {"lower": gravity, "upper": gravity})


@seeded(3)
def test_a_push_from_below_lifts_a_whole_stack_in_the_next_step(build, model_file, tmp_path, draw):
    world, _ = rested_stack(build, model_file, tmp_path, draw)
    world["lower"].set_wrench((0, 0, 2 * G * (world["lower"].mass + world["upper"].mass)))
    check_next_step(world, {"lower": (0, 0, G), "upper": (0, 0, G)})


@seeded(3)
def test_a_twist_command_acts_in_the_next_step(build, model_file, tmp_path, draw):
    world, _ = rested_stack(build, model_file, tmp_path, draw)
    world["upper"].set_twist((0, 0, 1))
    world.step()
    assert world["upper"].linear_velocity == pytest.approx((0, 0, 1), abs=0.011)


@seeded(3)
def test_a_falling_body_shares_its_momentum_in_the_step_of_the_touch(build, tmp_path, draw):
    """The lower ball is weightless and still. No step may show one of them changed without the other."""
    size, mass = draw.size(), draw.mass()
    heavy, pull = draw.mass_near(mass), 0.5
    falling = solid(tmp_path, "sphere", size, heavy, (0, 0, size + pull * REST**2 / 2))
    still = solid(tmp_path, "sphere", size, mass, (0, 0, 0), gravity={"x": 0, "y": 0, "z": 0})
    world = build({"falling": falling, "still": still}, gravity=(0, 0, -pull))
    run(world, REST - 0.01)
    for _ in range(20):
        world.step()
        speeds = np.array([world["falling"].linear_velocity[2], world["still"].linear_velocity[2]])
        assert speeds @ (heavy, mass) == pytest.approx(-heavy * pull * world.time, rel=0.002)
    assert speeds == pytest.approx(-heavy * pull * world.time / (heavy + mass), rel=0.05)


@seeded(4)
def test_an_arm_pushes_a_row_of_boxes_from_the_step_of_the_touch(build, tmp_path, draw):
    size, mass, speed = draw.size(low=0.005), draw.mass(), draw.between(0.1, 0.5)
    bodies = {f"box{n}": box((size,) * 3, mass=mass, at=(n * size, 0, size / 2), **ICY) for n in range(3)}
    at = -size - 0.0205 * speed, 0, size / 2
    bodies |= {"base": body(0, at), "finger": box((size, size / 2, size / 2), mass=mass, at=at)}
    rail = joint("prismatic", "base", "finger", axis=(1, 0, 0), brake=True, **servo(1e4 * mass))
    world = build(bodies | {"floor": ground(tmp_path, "plane", 1)}, {"rail": rail})
    run(world, REST)
    world["base"].set_joint_velocities([speed])
    world.step()
    assert world["finger"].linear_velocity[0] == pytest.approx(speed, rel=0.02)
    for _ in range(30):
        run(world, 0.001)
        pushed = max(world["finger"].position[0] + size, 0)
        assert world["box2"].position[0] - 2 * size == pytest.approx(pushed, abs=0.0004 * speed)
    assert world["box2"].linear_velocity[0] == pytest.approx(speed, rel=0.05)


@seeded(2)
def test_an_effort_turns_a_hanging_link_in_the_next_step(build, draw):
    length, mass = draw.size(), draw.mass()
    hinge = joint("revolute", "post", "bob", on_child=(0, 0, length))
    world = build({"post": body(0), "bob": link(mass, length, (0, 0, -length))}, {"hinge": hinge})
    run(world, REST)
    world["post"].set_joint_efforts([effort := 0.1 * mass * G * length])
    world.step()
    rate = effort / (world["bob"].inertia[1] + mass * length**2)
    assert joint_of(world, "hinge").velocity == pytest.approx(rate * world.timestep, rel=0.02)


@seeded(4)
def test_sensors_and_efforts_go_on_reading_the_weight(build, tmp_path, draw):
    """A parcel lies on a tray that a braked lift holds up."""
    size, mass = draw.size(), draw.mass()
    tray = draw.mass_near(mass)
    weight, at = (mass + tray) * G, (0, 0, -size / 2)
    bodies = {"base": body(0, at), "tray": box((3 * size, 3 * size, size), mass=tray, at=at)}
    bodies["parcel"] = solid(tmp_path, draw.one_of(FLAT_SHAPES), size, mass)
    lift = joint("prismatic", "base", "tray", axis=(0, 0, 1), brake=True, **servo(5 * weight))
    sensors = {"skin": attached("Contact", "parcel"), "cell": {"type": "ForceTorque", "joint": "lift"}}
    world = build(bodies, {"lift": lift}, sensors=sensors | {"gyro": attached("IMU", "parcel")})
    for _ in range(2):
        run(world, REST)
        assert [each.body for each in world["skin"].contacts] == [world["tray"]]
        assert world["skin"].force == pytest.approx((0, 0, mass * G), abs=0.01 * mass * G)
        assert world["cell"].wrench[:3] == pytest.approx((0, 0, -weight), abs=0.01 * weight)
        assert joint_of(world, "lift").effort == pytest.approx(weight, rel=0.01)
        assert world["gyro"].acceleration == pytest.approx((0, 0, G), abs=0.01 * G)


@seeded(2, where=("space", "ice"))
def test_a_very_slow_drift_goes_on(build, tmp_path, draw, where):
    size, velocity = draw.size(), draw.log_between(1e-6, 1e-4) * draw.heading()
    bodies = {"puck": solid(tmp_path, "box", size, draw.mass(), **ICY)}
    world = (
        build(bodies | {"ice": ground(tmp_path, "plane", 1)}) if where == "ice" else build(bodies, gravity=NO_GRAVITY)
    )
    run(world, 0.2)
    kick(world, {"puck": (velocity, (0, 0, 0))})
    start = world["puck"].position
    run(world, 5)
    assert (world["puck"].position - start)[:2] / 5 == pytest.approx(velocity[:2], abs=0.02 * np.linalg.norm(velocity))


@seeded(3)
def test_a_pendulum_that_starts_almost_upright_topples_on_time(build, draw):
    """A weak gravity keeps it all but still for seconds. Its lean grows as a hyperbolic cosine."""
    length, mass, lean = draw.size(), draw.mass(), draw.log_between(1e-6, 1e-4)
    hinge = joint("revolute", "post", "bob", on_child=(0, 0, -length))
    gravity = length * math.sin(lean), 0, -length * math.cos(lean)
    world = build({"post": body(0), "bob": link(mass, length, (0, 0, length))}, {"hinge": hinge}, gravity)
    run(world, 6)
    rate = math.sqrt(1 / (1 + world["bob"].inertia[1] / (mass * length**2)))
    assert joint_of(world, "hinge").position == pytest.approx(lean * (math.cosh(6 * rate) - 1), rel=0.02)
