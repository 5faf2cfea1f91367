"""Seeded draws, and scenes of any size, for the tests of rigid contact.

`AMBF_TEST_SEEDS=10` runs ten times as many seeds. A case draws the same values however it is selected.
"""

import itertools
import math
import os
import zlib

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import G, attached, body, box, floor, frame_of, joint, pose, shaped, xyz

SEED_FACTOR = int(os.environ.get("AMBF_TEST_SEEDS", "1"))
FLAT_SHAPES = ("box", "cylinder", "convex", "concave")
SHAPES = (*FLAT_SHAPES, "sphere", "capsule")
GROUNDS = ("plane", "box", "coarse", "fine")
GRIPPERS = ("parallel", "mimic", "linkage")
NO_GRAVITY = (0, 0, 0)
CREEP = 1e-4  # m in 10 s


class Draw:
    """Random values that depend only on a label."""

    def __init__(self, label):
        self.random = np.random.default_rng(zlib.crc32(label.encode()))

    def between(self, low, high):
        return float(self.random.uniform(low, high))

    def log_between(self, low, high):
        return math.exp(self.between(math.log(low), math.log(high)))

    def size(self, low=5e-4, high=1.0):
        return self.log_between(low, high)

    def mass(self, low=1e-4, high=100.0):
        return self.log_between(low, high)

    def mass_near(self, mass, ratio=10):
        return self.mass(max(mass / ratio, 1e-4), min(mass * ratio, 100))

    def one_of(self, choices):
        return choices[self.random.integers(len(choices))]

    def direction(self):
        vector = self.random.normal(size=3)
        return vector / np.linalg.norm(vector)

    def heading(self):
        """A level direction."""
        angle = self.between(0, math.tau)
        return np.array((math.cos(angle), math.sin(angle), 0))

    def rpy(self, most=math.pi):
        return self.random.uniform(-most, most, 3)


def seeded(count, **choices):
    """Runs a test `count` times for each combination of the choices, each time with a `draw` of its own."""

    def decorate(test):
        cases = []
        for *values, seed in itertools.product(*choices.values(), range(count * SEED_FACTOR)):
            label = "-".join([*map(str, values), f"seed{seed}"])
            cases.append(pytest.param(*values, Draw(f"{test.__name__} {label}"), id=label))
        return pytest.mark.parametrize([*choices, "draw"], cases)(test)

    return decorate


def run(world, seconds):
    world.step(round(seconds / world.timestep))


def watch(world, read, seconds, every=0.01):
    """What `read` gives after each interval."""
    values = []
    for _ in range(math.ceil(seconds / every)):
        run(world, every)
        values.append(read())
    return np.array(values)


def kick(world, twists):
    """Changes the velocity and spin of each named body, by a wrench that lasts one step."""
    for name, (linear, angular) in twists.items():
        each = world[name]
        each.set_wrench(each.mass * np.array(linear) / world.timestep, each.inertia_tensor @ angular / world.timestep)
    world.step()
    for name in twists:
        world[name].set_wrench((0, 0, 0))


def place_in(carrier, thing):
    """The thing's position in the carrier's frame."""
    return (np.linalg.inv(frame_of(carrier)) @ frame_of(thing))[:3, 3]


def rotation_of(thing):
    return Rotation.from_quat(thing.quaternion)


def moving_bodies(world):
    return [each for each in world.bodies.values() if each.mass]


def energy_of(world):
    total = 0.0
    for each in moving_bodies(world):
        velocity, spin = each.linear_velocity, each.angular_velocity
        total += each.mass * (velocity @ velocity / 2 - each.centre_of_mass @ world.gravity)
        total += spin @ each.inertia_tensor @ spin / 2
    return total


def mesh_file(folder, mesh):
    mesh.export(path := folder / f"mesh{len(list(folder.glob('*.stl')))}.stl")
    return str(path)


def grippy(static, **keys):
    """Friction that leaves `rolling` to its default, unless it is given."""
    return {"friction": {"static": static} | keys}


def solid(folder, shape, size, mass, at=None, **keys):
    """Undamped, `size` high and wide, and as long or up to twice that. By default it lies on z = 0."""
    is_mesh = shape in ("convex", "concave")
    at = (0, 0, size / 2 + is_mesh * min(0.01 * size, 0.001)) if at is None else at  # clear of the default margin
    keys = {"mass": mass, "at": at} | grippy(0.5) | keys
    if is_mesh:
        radius = 1 / math.sqrt(3)
        if shape == "convex":
            mesh = trimesh.creation.cylinder(radius, 1, sections=6)
            keys["collision_mesh_type"] = "CONVEX_HULL"
        else:
            mesh = trimesh.creation.annulus(radius / 2, radius, 1, sections=6)
        moments = mass * size**2 * np.diag(mesh.moment_inertia) / mesh.volume  # AMBF's default pads a hull by 4 cm
        return body(inertia=moments, mesh=mesh_file(folder, mesh), scale=size, inertial_offset=pose(), **keys)
    geometry = {
        "box": xyz((1.5 * size, size, size)),
        "sphere": {"radius": size / 2},
        "cylinder": {"radius": size / 2, "height": size, "axis": "z"},
        "capsule": {"radius": size / 2, "height": 2 * size, "axis": "x"},
    }
    return shaped(shape, geometry[shape], **keys)


def ground(folder, kind, width, thickness=None, **keys):
    """Static, with its top at its own z = 0. Its friction and restitution of 1 leave those to what lies on it."""
    keys, thickness = {"restitution": 1} | grippy(1) | keys, thickness or width / 10
    if kind == "plane":
        return floor(**keys)
    if kind == "box":
        return box((width, width, thickness), mass=0, collision_offset=pose((0, 0, -thickness / 2)), **keys)
    mesh = trimesh.creation.box((width, width, thickness)).apply_translation((0, 0, -thickness / 2))
    for _ in range(4 * (kind == "fine")):
        mesh = mesh.subdivide()
    return body(0, mesh=mesh_file(folder, mesh), **keys)


def link(mass, length, at=(0, 0, 0), **keys):
    """Without a shape, and with the inertia of a brick that is `length` long in x."""
    return body(mass, at, inertia=mass * length**2 / 12 * np.array((0.25, 1.09, 1.16)), **keys)


def chain(kind, masses, length, axes, **keys):
    """Links end to end along x, from the origin. They are called link0, link1 and so on."""
    bodies = {f"link{n}": link(mass, length, ((n + 0.5) * length, 0, 0)) for n, mass in enumerate(masses)}
    ends = (length / 2, 0, 0), (-length / 2, 0, 0)
    joints = {
        f"joint{n}": joint(kind, f"link{n - 1}", f"link{n}", *ends, axes[n - 1], **keys) for n in range(1, len(masses))
    }
    return bodies, joints


def hung(bodies, joints, length, **keys):
    """A chain whose first link swings about y at the origin."""
    shoulder = joint("revolute", "post", "link0", on_child=(-length / 2, 0, 0), **keys)
    return {"post": body(0)} | bodies, {"joint0": shoulder} | joints


def servo(effort, **keys):
    """A quick position controller that exerts at most this, in N or N m."""
    controller = {"controller": {"P": 100, "I": 0, "D": 0}, "controller_output_type": "velocity"}
    return controller | {"max_motor_impulse": effort * 0.001} | keys


def gripper(kind, size, jaw_mass, grip):
    """Bodies and joints of a hand that hangs from a limp wrist. Its jaws close along y, on the origin, with `grip` N.

    Each finger of the linkage is a four-bar whose upright links differ in length, so that its loop is a real one.
    """
    gap, speed, top = min(0.04 * size, 0.004), min(size, 0.05), np.array((0, 0, 3 * size))
    bodies = {"post": body(0, top), "palm": link(jaw_mass, size, top)}
    joints = {"wrist": joint("revolute", "post", "palm")}
    for name, side in (("left", -1), ("right", 1)):
        at, jaw = np.array((0, side * (0.75 * size + gap), 0)), f"{name}_jaw"
        bodies[jaw] = box((2 * size, size / 2, 2 * size), mass=jaw_mass, at=at, **grippy(1))
        follows = {"mimic": {"joint": "left"}} if side == 1 and kind != "parallel" else {}
        if kind != "linkage":
            effort = 2 * grip if kind == "mimic" else grip if side == -1 else 10 * grip
            motor = servo(effort, max_velocity=speed, **follows)
            joints[name] = joint("prismatic", "palm", jaw, at - top, axis=(0, -side, 0), **motor)
            continue
        motor = servo(2 * grip * 3 * size, max_velocity=speed / (3 * size), **follows)
        for bar, out, height, keys in ((name, 0, 3 * size, motor), (f"{name}_idler", size, 2 * size, {})):
            low, half, axis = np.array((0, side * out, 0)), np.array((0, 0, height / 2)), (-side, 0, 0)
            bodies[f"{bar}_bar"] = link(jaw_mass, height, at + low + half)
            joints[bar] = joint("revolute", "palm", f"{bar}_bar", at + low + 2 * half - top, half, axis, **keys)
            joints[f"{bar}_pin"] = joint("revolute", f"{bar}_bar", jaw, -half, low, axis)
    return bodies, joints


def grasp(build, folder, draw, kind, shape=None):
    """A weightless world in which a gripper holds "thing", that body's size, and the grip in N.

    Friction can carry four times the thing's weight. The sensor "pad" is on the left jaw.
    """
    size, mass = draw.size(), draw.mass()
    grip = 4 * mass * G
    bodies, joints = gripper(kind, size, draw.mass_near(mass), grip)
    bodies["thing"] = solid(folder, shape or draw.one_of(SHAPES), size, mass, at=(0, 0, 0))
    world = build(bodies, joints, NO_GRAVITY, sensors={"pad": attached("Contact", "left_jaw")})
    closed = 0.3 if kind == "linkage" else max(size, 0.01)
    world["palm"].set_joint_positions({"left": closed} | ({"right": 0} if kind == "parallel" else {}))
    run(world, 0.7)
    return world, size, grip
