"""A gantry with two jaws, and small things for it to pick up."""

import numpy as np

from adf import body, box, floor, joint, pose

PAD = (0.001, 0.002, 0.008)  # m: the jaws close along x, and reach down to the floor
OPENING = 0.002  # m, each side


def arc(radius, thickness, span, pieces, **keys):
    """Of capsules. It lies on the floor, and passes through the origin along y."""
    step, parts = span / pieces, []
    for angle in (np.arange(pieces) - (pieces - 1) / 2) * step:
        at = radius * (np.cos(angle) - 1), radius * np.sin(angle), 0
        geometry = {"radius": thickness / 2, "height": radius * step + thickness, "axis": "y"}
        parts.append({"shape": "capsule", "geometry": geometry, "offset": pose(at, (0, 0, angle))})
    centre = pose((radius * (np.sinc(span / 2 / np.pi) - 1), 0, 0))
    shape = {"compound_collision_shape": parts, "inertial_offset": centre, "collision_margin": 1e-5}
    return body(at=(0, 0, thickness / 2), inertia=None, **shape | keys)


def needle(**keys):
    return arc(0.01, 0.001, np.pi, 9, mass=2e-4, **keys)


def ring(**keys):
    return arc(0.02, 0.002, 2 * np.pi, 15, mass=1e-3, **keys)


def gantry(thing, jaw_mass=0.01, grip=2.0, clearance=1e-4):
    """Its joints are x, y, z, left and right. The jaws press with at most `grip` N, and close at `OPENING`."""
    height, fine = PAD[2] / 2 + clearance, {"collision_margin": 1e-5}
    bodies = {"floor": floor(), "frame": body(0, (0, 0, height)), "thing": thing}
    bodies |= {name: body(0.3, (0, 0, height)) for name in ("bridge", "carriage", "palm")}
    chain, servo = ["frame", "bridge", "carriage", "palm"], {"P": 100, "I": 0, "D": 0}
    stiff = {"controller": servo, "controller_output_type": "velocity"}
    joints = {
        name: joint("prismatic", parent, child, axis=axis, **stiff)
        for name, parent, child, axis in zip("xyz", chain, chain[1:], np.eye(3), strict=False)
    }
    for name, side in (("left", -1), ("right", 1)):
        x = side * (OPENING + PAD[0] / 2)
        bodies[f"{name}_jaw"] = box(PAD, mass=jaw_mass, at=(x, 0, height), **fine)
        joints[name] = joint(
            "prismatic", "palm", f"{name}_jaw", (x, 0, 0), axis=(-side, 0, 0), max_motor_impulse=grip * 0.001
        )
    return bodies, joints
