"""Small URDFs written from text, and pybullet's own reading of a URDF to compare with."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pybullet_data
from scipy.spatial.transform import Rotation

from adf import frame_of
from ambf_sim import World
from ambf_sim.cli.conversion import converted_files
from ambf_sim.description.urdf.reader import translate_urdf
from ambf_sim.model.compiler.placement import place
from ambf_sim.outputs import save_files
from ambf_sim.solvers.bullet.connection import pybullet

DATA = Path(pybullet_data.getDataPath())
KUKA, PANDA = DATA / "kuka_iiwa" / "model.urdf", DATA / "franka_panda" / "panda.urdf"


def words(values):
    return " ".join(map(str, values))


def origin(at=(0, 0, 0), rpy=(0, 0, 0)):
    return f'<origin xyz="{words(at)}" rpy="{words(rpy)}"/>'


def inertial(mass=1.0, tensor=(0.01, 0.01, 0.01), at=(0, 0, 0), rpy=(0, 0, 0)):
    tensor = np.diag(tensor) if np.ndim(tensor) == 1 else tensor
    entries = words(f'i{"xyz"[i]}{"xyz"[j]}="{tensor[i][j]}"' for i in range(3) for j in range(i, 3))
    return f'<inertial>{origin(at, rpy)}<mass value="{mass}"/><inertia {entries}/></inertial>'


def link(name, *inside):
    return f'<link name="{name}">{"".join(inside)}</link>'


def part(role, geometry, *inside):
    return f"<{role}><geometry>{geometry}</geometry>{''.join(inside)}</{role}>"


def joint(name, kind, parent, child, *inside, axis=(0, 0, 1), limits=(-2, 2), effort=100, velocity=10):
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="{effort}" velocity="{velocity}"/>'
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}<axis xyz="{words(axis)}"/>{limit}{"".join(inside)}</joint>'


def write(path, *elements):
    """Element n is on line n + 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(('<robot name="bot">', *elements, "</robot>", "")))
    return path


def convert(source, target):
    save_files(converted_files(translate_urdf(source), target))
    return target


def loaded(path, gravity=(0, 0, 0)):
    world = World(gravity=gravity, hulls=True)
    world.load(path)
    return world


def by_name(objects):
    return {name.split("/", 4)[-1]: each for name, each in objects.items()}


def put(world, positions):
    """Set the engine's coordinates outright."""
    state = {}
    for mechanism in world.scene.contents.mechanisms:
        wanted = {n: positions[j.spec.name] for n, j in enumerate(mechanism.joints) if j.spec.name in positions}
        state[mechanism] = place(mechanism.plan, [body.initial_pose for body in mechanism.bodies], None, wanted)
    world.scene.stage.set_state(state)


class Reference:
    def __init__(self, client, path):
        self.client = client
        flags = pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_IGNORE_VISUAL_SHAPES
        flags |= pybullet.URDF_IGNORE_COLLISION_SHAPES
        self.robot = pybullet.loadURDF(str(path), useFixedBase=True, flags=flags, physicsClientId=client)
        infos = [pybullet.getJointInfo(self.robot, n, client) for n in range(pybullet.getNumJoints(self.robot, client))]
        self.links = {info[12].decode().replace(" ", ""): info[0] for info in infos}
        moving = [info for info in infos if info[2] in (pybullet.JOINT_REVOLUTE, pybullet.JOINT_PRISMATIC)]
        self.joints = {info[1].decode().replace(" ", ""): info for info in moving}

    def random_positions(self, generator):
        ranges = {name: info[8:10] if info[8] <= info[9] else (-3, 3) for name, info in self.joints.items()}
        return {name: generator.uniform(max(low, -3), min(high, 3)) for name, (low, high) in ranges.items()}

    def mass_properties(self, name):
        """The mass, and the centre and tensor in the link's frame."""
        mass, _, moments, centre, turn = pybullet.getDynamicsInfo(self.robot, self.links[name], self.client)[:5]
        axes = Rotation.from_quat(turn).as_matrix()
        return mass, np.array(centre), axes @ np.diag(moments) @ axes.T

    def frames(self, positions):
        """From the centres of mass, which pybullet reports in double precision."""
        for name, position in positions.items():
            pybullet.resetJointState(self.robot, self.joints[name][0], position, physicsClientId=self.client)
        frames = {}
        for name, index in self.links.items():
            state = pybullet.getLinkState(self.robot, index, 0, 1, self.client)
            centre, local = np.eye(4), np.eye(4)
            for frame, (position, turn) in ((centre, state[:2]), (local, state[2:4])):
                frame[:3, :3], frame[:3, 3] = Rotation.from_quat(turn).as_matrix(), position
            frames[name] = centre @ np.linalg.inv(local)
        return frames

    def pose_error(self, world):
        """The largest difference in any link's transform, with its joints where the world has them."""
        joints, bodies = by_name(world.joints), by_name(world.bodies)
        frames = self.frames({name: joints[name].position for name in self.joints})
        return max((np.abs(frame_of(bodies[name]) - frame).max() for name, frame in frames.items()), default=0.0)


@contextmanager
def reference(path):
    client = pybullet.connect(pybullet.DIRECT)
    try:
        yield Reference(client, path)
    finally:
        pybullet.disconnect(client)


def mass_properties(body):
    frame = body.part.frame
    return body.mass, frame[:3, 3], frame[:3, :3] @ np.diag(body.inertia) @ frame[:3, :3].T
