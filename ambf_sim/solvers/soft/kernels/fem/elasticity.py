"""The forces within tissue and cloth: stable Neo-Hookean elements, bending, and pressure.

An element's energy is V (mu/2 (tr F'F - d) - mu (J - 1) + (lambda + mu)/2 (J - 1)^2), in d dimensions.
"""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.box_trees import corners
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import BodyRow, Features, Positions
from ambf_sim.solvers.kernels.vectors import NIL, TINY, add, add_to_row, cross, dot, mad, mix, mul, norm, row, sub
from ambf_sim.solvers.soft.kernels.records import Elements, Forces, Hinges, SoftArrays, Stiffenings

_CRUSHED = 0.6  # of its volume: below this a tetrahedron stiffens, as the law alone would let a blow flatten it
_CRUSH_STIFFENING = 16.0


@stage
def _tets(
    elements: Elements,
    first: int,
    last: int,
    positions: Positions,
    forces: Forces,
    stiffening: Stiffenings,
    is_gauged: bool,
) -> float:
    """Returns how crushed the worst one is: 0 for not at all, and 1 for flat."""
    least = _CRUSHED
    for index in range(first, last):
        tet = elements[index]
        i, j, k, n, g = tet.nodes[0], tet.nodes[1], tet.nodes[2], tet.nodes[3], tet.metric
        origin = row(positions, i)
        a, b, c = sub(row(positions, j), origin), sub(row(positions, k), origin), sub(row(positions, n), origin)
        bc, ca, ab = cross(b, c), cross(c, a), cross(a, b)
        ratio, factor = dot(a, bc) * tet.inverse_size, 1.0
        swelling = tet.bulk * (ratio - 1)
        if ratio < _CRUSHED:
            least = min(least, ratio)
            factor += _CRUSH_STIFFENING * min(1 - ratio / _CRUSHED, 1.0)
            swelling += tet.bulk * (factor - 1) * (ratio - _CRUSHED) / 2
        pressure = (swelling - tet.shear) * tet.inverse_size
        on_a = mad(mix(a, b, c, (g[0], g[1], g[2])), bc, pressure)
        on_b = mad(mix(a, b, c, (g[1], g[3], g[4])), ca, pressure)
        on_c = mad(mix(a, b, c, (g[2], g[4], g[5])), ab, pressure)
        add_to_row(forces, i, add(add(on_a, on_b), on_c), 1.0)
        add_to_row(forces, j, on_a, -1.0)
        add_to_row(forces, k, on_b, -1.0)
        add_to_row(forces, n, on_c, -1.0)
        if is_gauged:
            fourth = add(add(bc, ca), ab)
            areas = dot(bc, bc) + dot(ca, ca) + dot(ab, ab) + dot(fourth, fourth)
            more = max(factor * tet.bulk * tet.inverse_size**2 * areas - tet.rest_stiffness, 0.0) / 2.5
            more += abs(swelling) * tet.inverse_size * math.sqrt(dot(a, a) + dot(b, b) + dot(c, c)) / 4
            stiffening[i] += more
            stiffening[j] += more
            stiffening[k] += more
            stiffening[n] += more
    return 1 - least / _CRUSHED


@stage
def _triangles(
    elements: Elements,
    first: int,
    last: int,
    positions: Positions,
    forces: Forces,
    stiffening: Stiffenings,
    is_gauged: bool,
) -> None:
    for index in range(first, last):
        triangle = elements[index]
        i, j, k, g = triangle.nodes[0], triangle.nodes[1], triangle.nodes[2], triangle.metric
        a, b = sub(row(positions, j), row(positions, i)), sub(row(positions, k), row(positions, i))
        aa, ab, bb = dot(a, a), dot(a, b), dot(b, b)
        area = math.sqrt(max(aa * bb - ab * ab, TINY * TINY))
        swelling = triangle.bulk * (area * triangle.inverse_size - 1)
        pressure = (swelling - triangle.shear) * triangle.inverse_size / max(area, 0.2 / triangle.inverse_size)
        between = g[1] - pressure * ab
        on_a, on_b = mad(mul(a, g[0] + pressure * bb), b, between), mad(mul(b, g[2] + pressure * aa), a, between)
        add_to_row(forces, i, add(on_a, on_b), 1.0)
        add_to_row(forces, j, on_a, -1.0)
        add_to_row(forces, k, on_b, -1.0)
        if is_gauged:
            edges = 2 * (aa + bb - ab)
            more = max(triangle.bulk * triangle.inverse_size**2 * edges - triangle.rest_stiffness, 0.0) / 3
            more += max(abs(pressure) * edges - triangle.rest_stiffness * triangle.shear / triangle.bulk, 0.0) / 3
            stiffening[i] += more
            stiffening[j] += more
            stiffening[k] += more


@stage
def _hinges(hinges: Hinges, first: int, last: int, positions: Positions, forces: Forces) -> None:
    """The weighted sum of a hinge's four nodes is zero while it is flat, and grows with its angle."""
    for index in range(first, last):
        hinge, bend = hinges[index], NIL
        for corner in range(4):
            bend = mad(bend, row(positions, hinge.nodes[corner]), hinge.weights[corner])
        stiffness = hinge.stiffness
        if hinge.rest > 0:
            stiffness *= 1 - hinge.rest / max(norm(bend), hinge.rest / 2)
        for corner in range(4):
            add_to_row(forces, hinge.nodes[corner], bend, -stiffness * hinge.weights[corner])


@helper
def volume_and_area(body: BodyRow, features: Features, positions: Positions) -> tuple[float, float]:
    origin, volume, area = row(positions, body.nodes[0]), 0.0, 0.0
    for index in range(body.features[0], body.features[1]):
        a, b, c = corners(positions, features[index])
        normal = cross(sub(b, a), sub(c, a))
        volume, area = volume + dot(sub(a, origin), normal), area + norm(normal)
    return volume / 6, area / 2


@helper
def add_pressure(body: BodyRow, features: Features, positions: Positions, forces: Forces, pressure: float) -> None:
    for index in range(body.features[0], body.features[1]):
        a, b, c = corners(positions, features[index])
        normal = cross(sub(b, a), sub(c, a))
        for node in features[index].nodes:
            add_to_row(forces, node, normal, pressure / 6)


@stage
def add_elastic_forces(arrays: SoftArrays, body: BodyRow, positions: Positions, is_gauged: bool) -> None:
    """If `is_gauged`, each node also learns by how much its elements have stiffened."""
    elements, forces, stiffening = arrays.elements, arrays.forces, arrays.stiffening
    body.crush = _tets(elements, body.tets[0], body.tets[1], positions, forces, stiffening, is_gauged)
    _triangles(elements, body.triangles[0], body.triangles[1], positions, forces, stiffening, is_gauged)
    _hinges(arrays.hinges, body.hinges[0], body.hinges[1], positions, forces)


@stage
def add_gas_forces(arrays: SoftArrays, body: BodyRow) -> None:
    """AMBF's kPR and kVC act on the areas at rest."""
    volume, area = volume_and_area(body, arrays.features, arrays.positions)
    legacy = body.gas_energy / max(abs(volume), 0.01 * abs(body.rest_volume) + TINY)
    legacy += body.volume_stiffness * (body.rest_volume - volume)
    pressure = body.pressure + legacy * body.rest_area / (area + TINY)
    add_pressure(body, arrays.features, arrays.positions, arrays.forces, pressure)
