"""Soft bodies for small ADF models."""

import numpy as np

from adf import body, joint, pose, spaced, xyz

NO_GRAVITY = (0, 0, 0)


def _soft(kind, matter, at, rpy, anchors, keys):
    return {kind: spaced(matter), "location": pose(at, rpy), "anchors": list(anchors)} | spaced(keys or {})


def tissue(size, at=(0, 0, 0), rpy=(0, 0, 0), anchors=(), keys=None, **matter):
    block = _soft("tissue", {"youngs_modulus": 5e3} | matter, at, rpy, anchors, keys)
    return {"shape": "box", "geometry": xyz(size)} | block


def cloth(size, at=(0, 0, 0), rpy=(0, 0, 0), anchors=(), keys=None, **matter):
    block = _soft("cloth", {"youngs_modulus": 1e5, "thickness": 5e-4} | matter, at, rpy, anchors, keys)
    return {"shape": "box", "geometry": xyz((*size, 0))} | block


def thread(path, anchors=(), keys=None, **matter):
    matter = {"radius": 5e-4, "path": [xyz(point) for point in path]} | matter
    return _soft("thread", matter, (0, 0, 0), (0, 0, 0), anchors, keys)


def slab(axis, place, parent=None, along=None):
    """An anchor for the nodes at this coordinate."""
    size, centre = np.full(3, 10.0), np.zeros(3)
    size[axis], centre[axis] = 1e-5, place
    anchor = {"shape": "box", "geometry": xyz(size), "offset": pose(centre)}
    return anchor | ({"parent": parent} if parent else {}) | ({"along": xyz(along)} if along else {})


def slider(name, moving, axis, effort=100.0, **keys):
    """The bodies and the joint that move `moving` along an axis, and measure the force."""
    at = [moving["location"]["position"][key] for key in "xyz"]
    controller = {"controller": {"P": 200, "I": 0, "D": 0}, "controller output type": "VELOCITY"}
    rail = joint("prismatic", f"{name}_rail", name, axis=axis, enable_feedback=True, **keys)
    rail |= controller | {"max motor impulse": effort * 1e-3}
    return {f"{name}_rail": body(0, at), name: moving}, {f"{name}_slide": rail}


def soft(world, name):
    return world.soft_bodies[f"/ambf/env/{name}"]


def volume_of(each):
    points = each.positions
    return np.linalg.det(points[each.triangles] - points.mean(axis=0)).sum() / 6


def length_of(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def ramp(world, command, start, end, seconds):
    """Gives `command` values that move smoothly from `start` to `end`."""
    count = round(seconds / world.timestep / 5)
    for part in np.linspace(0, 1, count + 1)[1:]:
        command(np.add(start, np.subtract(end, start) * part**2 * (3 - 2 * part)))
        world.step(5)


def write_obj(path, points, faces=(), lines=()):
    rows = [f"v {x} {y} {z}" for x, y, z in np.asarray(points).tolist()]
    rows += [
        f"{kind} " + " ".join(str(node + 1) for node in cell)
        for kind, cells in (("f", faces), ("l", lines))
        for cell in cells
    ]
    path.write_text("\n".join(rows) + "\n")
    return str(path)
