"""The one compiled call."""

from __future__ import annotations

from typing import Annotated

from ambf_musculoskeletal.kernels.fibres import activated, balanced, tension
from ambf_musculoskeletal.kernels.links import follow, place_links
from ambf_musculoskeletal.kernels.passive import add_bushing, add_limit
from ambf_musculoskeletal.kernels.paths import measure_paths
from ambf_musculoskeletal.kernels.tables import CONSTANT, Floats, Pose, Speeds, Tables, Values
from ambf_musculoskeletal.kernels.vectors import kernel
from ambf_sim.extend import Field

EXCITATION, ACTIVATION, FIBRE, TENSION = range(4)  # the rows of `fibres`
POSITION, VELOCITY, EFFORT, MULTIPLIER, OFFSET = range(5)  # the rows of `joints`

Fibres = Annotated[Floats, Field((4, "paths"), "1, 1, m, N")]
Joints = Annotated[Floats, Field((5, "joints"))]


@kernel
def evaluate(
    tables: Tables,
    pose: Pose,
    free: Values,
    speeds: Speeds,
    fibres: Fibres,
    joints: Joints,
    timestep: float,
    settles: bool,
) -> None:
    """Fills `pose`, the tensions, and all that the world's joints need. With a `timestep`, the muscles then advance.

    If it `settles`, each fibre first takes the length at which it rests.
    """
    gears, paces, efforts, curves = tables.gears, tables.paces, joints[EFFORT], tables.curves
    # The slope halfway through the step keeps a follower on its curve.
    follow(tables, free, speeds, timestep / 2, pose)
    for row in range(len(gears)):
        joints[MULTIPLIER, row] = pose.travels[gears[row], 1] / paces[int(pose.travels[gears[row], 2])]
    follow(tables, free, speeds, 0.0, pose)
    place_links(tables, pose)
    measure_paths(tables, pose)
    for row in range(len(gears)):
        travel, rate, root = pose.travels[gears[row], 0], pose.travels[gears[row], 1], int(pose.travels[gears[row], 2])
        joints[POSITION, row], joints[VELOCITY, row], efforts[row] = travel, rate * speeds[root], 0.0
        joints[OFFSET, row] = travel - joints[MULTIPLIER, row] * free[root] * paces[root]
    for number in range(len(tables.paths)):
        path, length, gradient, rate = tables.paths[number], pose.lengths[number], pose.gradients[number], 0.0
        for root in range(len(free)):
            rate += gradient[root] * speeds[root]
        activation, fibre = fibres[ACTIVATION, number], fibres[FIBRE, number]
        if path.is_instant:
            activation = activated(path, activation, fibres[EXCITATION, number], timestep)
        if settles or path.is_rigid:
            fibre = balanced(path, curves, activation, length, fibre, 0.0)
        fibres[TENSION, number] = tension(path, curves, activation, fibre, length, rate)
        for root in range(len(free)):
            efforts[root] -= gradient[root] * fibres[TENSION, number]
        if timestep and path.law < CONSTANT:
            activation = activated(path, activation, fibres[EXCITATION, number], timestep)
            fibre = balanced(path, curves, activation, length + timestep * rate, fibre, 1 / timestep)
        fibres[ACTIVATION, number], fibres[FIBRE, number] = activation, fibre
    for limit in tables.limits:
        add_limit(limit, pose, speeds, efforts)
    for bushing in tables.bushings:
        add_bushing(bushing, tables.links, pose, speeds, efforts)
    for root in range(len(free)):
        efforts[root] /= paces[root]
