"""What Python calls."""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.box_trees import refit
from ambf_sim.solvers.kernels.compiling import kernel, stage
from ambf_sim.solvers.kernels.proxies import take_reading
from ambf_sim.solvers.kernels.records import Scene
from ambf_sim.solvers.kernels.vectors import NIL, dot, mad, put_row, row, sub
from ambf_sim.solvers.soft.kernels.collision.soft_rigid import find_rigid_contacts
from ambf_sim.solvers.soft.kernels.collision.soft_soft import (
    add_holes,
    add_pins,
    find_crossing_edges,
    find_nodes_on_faces,
)
from ambf_sim.solvers.soft.kernels.collision.warm_start import recall, remember
from ambf_sim.solvers.soft.kernels.fem.elasticity import add_elastic_forces
from ambf_sim.solvers.soft.kernels.fem.integrator import step_particles
from ambf_sim.solvers.soft.kernels.rods.constraints import measure_joints
from ambf_sim.solvers.soft.kernels.rods.integrator import place_nodes, step_chains

FASTEST = 300.0  # m/s
_LOOSEST_FIT = 0.25  # of an edge: how far nodes may drift before their tree is fitted anew


@stage
def _survey(scene: Scene, body: Any, step: float) -> None:
    """Notes how fast a body is, and how far its nodes may get from its tree and from each other."""
    mean, speed, drift, spread, count = NIL, 0.0, 0.0, 0.0, body.nodes[1] - body.nodes[0]
    for node in range(body.nodes[0], body.nodes[1]):
        velocity, offset = row(scene.v, node), sub(row(scene.x, node), row(scene.fitted, node))
        mean, speed, drift = (
            mad(mean, velocity, 1 / count),
            max(dot(velocity, velocity), speed),
            max(drift, dot(offset, offset)),
        )
    for node in range(body.nodes[0], body.nodes[1]):
        offset = sub(row(scene.v, node), mean)
        spread = max(spread, dot(offset, offset))
    body.speed, body.drift = math.sqrt(speed), math.sqrt(drift)
    body.speed = body.speed if math.isfinite(mean[0] + mean[1] + mean[2]) else math.inf
    body.spread = math.sqrt(spread)
    body.odometer += 1.2 * step * body.spread
    if not body.drift < _LOOSEST_FIT * body.edge:
        refit(scene.boxes, body, scene.features, scene.x)
        body.drift = 0.0
        for node in range(body.nodes[0], body.nodes[1]):
            put_row(scene.fitted, node, row(scene.x, node))


@stage
def _find_contacts(scene: Scene, near: Any, step: float) -> None:
    bodies, boxes = scene.bodies, scene.boxes
    scene.status[0].contacts = 0
    for first in range(len(bodies)):
        body = bodies[first]
        for second in range(len(bodies)):
            other, apart = bodies[second], -math.inf
            for axis in range(3):
                apart = max(apart, boxes[body.tree + 1, axis] - boxes[other.tree + 1, axis + 3])
                apart = max(apart, boxes[other.tree + 1, axis] - boxes[body.tree + 1, axis + 3])
            reach = body.radius + other.radius + body.edge + other.edge + 2 * step * (body.speed + other.speed)
            if scene.meets_soft[first, second] and apart < reach:
                if other.has_faces:
                    find_nodes_on_faces(scene, first, second, step)
                if not body.is_solid:
                    find_crossing_edges(scene, first, second, step)
        for proxy in near:
            if scene.meets_rigid[first, proxy]:
                find_rigid_contacts(scene, first, proxy, step)
    room = max(len(scene.contacts) - len(scene.pins) - 2 * len(scene.holes) - 1, 0)
    if scene.status[0].contacts > room:  # what is held must not be what is left out
        scene.status[0].contacts, scene.status[0].overflow = room, 1
    add_holes(scene)
    add_pins(scene)


@stage
def _is_sound(bodies: Any) -> bool:
    """What has blown up would touch everything, and take for ever."""
    is_sound = True
    for body in bodies:
        is_sound &= body.speed < FASTEST
    return is_sound


@kernel
def advance(scene: Scene, near: Any, readings: Any, impulses: Any, step: float) -> bool:
    """One step; with a `step` of 0, only what follows from the state. Returns whether an array was too small.

    `readings` and `impulses` have a row for each of the proxies `near`.
    """
    if step and _is_sound(scene.bodies):
        for index in range(len(near)):
            take_reading(scene.proxies[near[index]], readings[index], step)
        _find_contacts(scene, near, step)
        recall(scene)
        if len(scene.links):
            step_chains(scene, step)
        if 2 * len(scene.links) < len(scene.x):
            step_particles(scene, step)
        remember(scene)
        for index in range(len(near)):
            proxy = scene.proxies[near[index]]
            for axis in range(6):
                impulses[index, axis] = proxy.impulse[axis // 3, axis % 3]
    elif not step:
        for body in scene.bodies:
            add_elastic_forces(scene, body, scene.ahead, True)
    place_nodes(scene)
    measure_joints(scene, step)
    for body in scene.bodies:
        _survey(scene, body, step)
    return bool(scene.status[0].overflow)
