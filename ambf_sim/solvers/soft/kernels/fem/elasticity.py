"""The forces within tissue and cloth: stable Neo-Hookean elements, bending, and pressure.

An element's energy is V (mu/2 (tr F'F - d) - mu (J - 1) + (lambda + mu)/2 (J - 1)^2), in d dimensions.
"""

from __future__ import annotations

import math
from typing import Any

from ambf_sim.solvers.kernels.box_trees import corners
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import Scene
from ambf_sim.solvers.kernels.vectors import NIL, TINY, add, add_to_row, cross, dot, mad, mix, mul, norm, row, sub

_CRUSHED = 0.6  # of its volume: below this a tetrahedron stiffens, as the law alone would let a blow flatten it
_CRUSH_STIFFENING = 16.0


@stage
def _tets(elements: Any, first: int, last: int, x: Any, force: Any, excess: Any, is_gauged: bool) -> float:
    """Returns how crushed the worst one is: 0 for not at all, and 1 for flat."""
    least = _CRUSHED
    for index in range(first, last):
        tet = elements[index]
        i, j, k, n, g = tet.nodes[0], tet.nodes[1], tet.nodes[2], tet.nodes[3], tet.metric
        origin = row(x, i)
        a, b, c = sub(row(x, j), origin), sub(row(x, k), origin), sub(row(x, n), origin)
        bc, ca, ab = cross(b, c), cross(c, a), cross(a, b)
        ratio, stiffening = dot(a, bc) * tet.inverse_size, 1.0
        swelling = tet.bulk * (ratio - 1)
        if ratio < _CRUSHED:
            least = min(least, ratio)
            stiffening += _CRUSH_STIFFENING * min(1 - ratio / _CRUSHED, 1.0)
            swelling += tet.bulk * (stiffening - 1) * (ratio - _CRUSHED) / 2
        pressure = (swelling - tet.shear) * tet.inverse_size
        on_a = mad(mix(a, b, c, (g[0], g[1], g[2])), bc, pressure)
        on_b = mad(mix(a, b, c, (g[1], g[3], g[4])), ca, pressure)
        on_c = mad(mix(a, b, c, (g[2], g[4], g[5])), ab, pressure)
        add_to_row(force, i, add(add(on_a, on_b), on_c), 1.0)
        add_to_row(force, j, on_a, -1.0)
        add_to_row(force, k, on_b, -1.0)
        add_to_row(force, n, on_c, -1.0)
        if is_gauged:
            fourth = add(add(bc, ca), ab)
            areas = dot(bc, bc) + dot(ca, ca) + dot(ab, ab) + dot(fourth, fourth)
            more = max(stiffening * tet.bulk * tet.inverse_size**2 * areas - tet.rest_stiffness, 0.0) / 2.5
            more += abs(swelling) * tet.inverse_size * math.sqrt(dot(a, a) + dot(b, b) + dot(c, c)) / 4
            excess[i] += more
            excess[j] += more
            excess[k] += more
            excess[n] += more
    return 1 - least / _CRUSHED


@stage
def _panels(elements: Any, first: int, last: int, x: Any, force: Any, excess: Any, is_gauged: bool) -> None:
    for index in range(first, last):
        panel = elements[index]
        i, j, k, g = panel.nodes[0], panel.nodes[1], panel.nodes[2], panel.metric
        a, b = sub(row(x, j), row(x, i)), sub(row(x, k), row(x, i))
        aa, ab, bb = dot(a, a), dot(a, b), dot(b, b)
        area = math.sqrt(max(aa * bb - ab * ab, TINY * TINY))
        swelling = panel.bulk * (area * panel.inverse_size - 1)
        pressure = (swelling - panel.shear) * panel.inverse_size / max(area, 0.2 / panel.inverse_size)
        between = g[1] - pressure * ab
        on_a, on_b = mad(mul(a, g[0] + pressure * bb), b, between), mad(mul(b, g[2] + pressure * aa), a, between)
        add_to_row(force, i, add(on_a, on_b), 1.0)
        add_to_row(force, j, on_a, -1.0)
        add_to_row(force, k, on_b, -1.0)
        if is_gauged:
            edges = 2 * (aa + bb - ab)
            more = max(panel.bulk * panel.inverse_size**2 * edges - panel.rest_stiffness, 0.0) / 3
            more += max(abs(pressure) * edges - panel.rest_stiffness * panel.shear / panel.bulk, 0.0) / 3
            excess[i] += more
            excess[j] += more
            excess[k] += more


@stage
def _hinges(hinges: Any, first: int, last: int, x: Any, force: Any) -> None:
    """The weighted sum of a hinge's four nodes is zero while it is flat, and grows with its angle."""
    for index in range(first, last):
        hinge, bend = hinges[index], NIL
        for corner in range(4):
            bend = mad(bend, row(x, hinge.nodes[corner]), hinge.weights[corner])
        stiffness = hinge.stiffness
        if hinge.rest > 0:
            stiffness *= 1 - hinge.rest / max(norm(bend), hinge.rest / 2)
        for corner in range(4):
            add_to_row(force, hinge.nodes[corner], bend, -stiffness * hinge.weights[corner])


@helper
def volume_and_area(body: Any, features: Any, x: Any) -> tuple[float, float]:
    origin, volume, area = row(x, body.nodes[0]), 0.0, 0.0
    for index in range(body.features[0], body.features[1]):
        a, b, c = corners(x, features[index])
        normal = cross(sub(b, a), sub(c, a))
        volume, area = volume + dot(sub(a, origin), normal), area + norm(normal)
    return volume / 6, area / 2


@helper
def add_pressure(body: Any, features: Any, x: Any, force: Any, pressure: float) -> None:
    for index in range(body.features[0], body.features[1]):
        a, b, c = corners(x, features[index])
        normal = cross(sub(b, a), sub(c, a))
        for node in features[index].nodes:
            add_to_row(force, node, normal, pressure / 6)


@stage
def add_elastic_forces(scene: Scene, body: Any, x: Any, is_gauged: bool) -> None:
    """If `is_gauged`, each node also learns by how much its elements have stiffened."""
    body.crush = _tets(scene.elements, body.tets[0], body.tets[1], x, scene.force, scene.excess, is_gauged)
    _panels(scene.elements, body.panels[0], body.panels[1], x, scene.force, scene.excess, is_gauged)
    _hinges(scene.hinges, body.hinges[0], body.hinges[1], x, scene.force)


@stage
def add_gas_forces(scene: Scene, body: Any) -> None:
    """AMBF's kPR and kVC act on the areas at rest."""
    volume, area = volume_and_area(body, scene.features, scene.x)
    legacy = body.gas / max(abs(volume), 0.01 * abs(body.rest_volume) + TINY) + body.firmness * (
        body.rest_volume - volume
    )
    add_pressure(body, scene.features, scene.x, scene.force, body.pressure + legacy * body.rest_area / (area + TINY))
