"""A chain that is long enough for the soft solver."""

from adf import body, joint, shaped

COUNT, LENGTH, MASS = 20, 0.02, 0.01


def chain(kind="revolute", solver="ambf", damping=0.9, **keys):
    """Along x, from a static anchor."""
    capsule = {"radius": 0.003, "height": LENGTH, "axis": "x"}
    bodies, joints = {"link0": body(0)}, {}
    for n in range(1, COUNT + 1):
        bodies[f"link{n}"] = shaped(
            "capsule", capsule, mass=MASS, at=(LENGTH * (n - 0.5), 0, 0), solver=solver, damping=(damping,) * 2
        )
        pivots = (LENGTH / 2 * (n > 1), 0, 0), (-LENGTH / 2, 0, 0)
        joints[f"joint{n}"] = joint(kind, f"link{n - 1}", f"link{n}", *pivots, **keys)
    return bodies, joints
