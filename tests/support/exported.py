"""Reading what Blender has exported."""

import numpy as np
import trimesh
import yaml

from adf import state_of
from ambf_sim import World

FOLDER_KEYS = ("high resolution path", "low resolution path")


def keys_in(path):
    """With every scalar as its text."""
    return {key: each for key, each in yaml.load(path.read_text(), yaml.CBaseLoader).items() if key not in FOLDER_KEYS}


def values_in(path):
    return yaml.safe_load(path.read_text())


def mesh_in(path, folder, identifier):
    values = values_in(path)
    name = values[identifier].get("collision mesh" if folder == "low" else "mesh", values[identifier]["mesh"])
    return trimesh.load_mesh(path.parent / values[f"{folder} resolution path"] / name, process=False)


def simulated(*paths, steps=300):
    with World() as world:
        for path in paths:
            world.load(path)
        world.step(steps)
        nodes = [each.positions.ravel() for each in world.soft_bodies.values()]
        return [*world.bodies, *world.soft_bodies], np.concatenate([state_of(world).ravel(), *nodes])


def matrix_in(blender, name):
    return np.array(blender("bpy.context.view_layer.update(); return part(name).matrix_world", name=name))
