"""Whether something solid lies between a particle and a nozzle's mouth, so that suction stops at walls."""

from __future__ import annotations

from ambf_sim.solvers.fluid.kernels.records import FluidArrays, NozzleRow, Solids
from ambf_sim.solvers.kernels.box_trees import after, find_along
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.nearest import through_triangle, to_feature, to_point
from ambf_sim.solvers.kernels.records import ROUNDED, BodyRow, PieceRow, Simplex
from ambf_sim.solvers.kernels.vectors import Vec3, get, mad, norm, row, sub, unturn

_LIP = 0.5  # particles: a mouth may lie on a surface, so what is this near it hides nothing


@helper
def _piece_hides(solids: Solids, piece: PieceRow, ends: tuple[Vec3, Vec3, Vec3], lip: float, simplex: Simplex) -> bool:
    """`ends` are the particle, the lip and the mouth on the body. One that holds the mouth hides nothing."""
    at, (start, end, mouth) = piece.points[0], ends
    if piece.kind == ROUNDED and piece.points[1] - at == 3:
        a, b, c = row(solids.points, at), row(solids.points, at + 1), row(solids.points, at + 2)
        return through_triangle(start, sub(end, start), a, b, c)[0] <= 1
    start, end = unturn(piece.axes, sub(start, get(piece.centre))), unturn(piece.axes, sub(end, get(piece.centre)))
    mouth, most = unturn(piece.axes, sub(mouth, get(piece.centre))), piece.radius + lip
    distance, normal = to_point(piece, solids.points, solids.planes, mouth, most, simplex)
    if distance <= most:
        return False
    return bool(to_feature(piece, solids.points, start, end, end, normal, piece.radius, simplex)[0] <= piece.radius)


@helper
def _rigid_hides(
    arrays: FluidArrays, solids: Solids, number: int, ends: tuple[Vec3, Vec3, Vec3], lip: float, simplex: Simplex
) -> bool:
    proxy, centre = solids.proxies[number], get(arrays.proxy_halves[number, 0].place)
    start, end = unturn(proxy.axes, sub(ends[0], centre)), unturn(proxy.axes, sub(ends[1], centre))
    local, at = (start, end, unturn(proxy.axes, sub(ends[2], centre))), 1
    while at:
        at = find_along(solids.boxes, proxy.tree, proxy.leaves, at, start, sub(end, start), 0.0)
        if at:
            piece, at = solids.pieces[proxy.first_piece + at - proxy.leaves], after(at)
            if _piece_hides(solids, piece, local, lip, simplex):
                return True
    return False


@helper
def _soft_hides(arrays: FluidArrays, solids: Solids, body: BodyRow, start: Vec3, line: Vec3) -> bool:
    status, at = arrays.status[0], 1
    padding = body.drift + status.stray + status.span * body.speed
    while at:
        at = find_along(solids.boxes, body.tree, body.leaves, at, start, line, padding)
        if at:
            nodes, at = solids.features[body.features[0] + at - body.leaves].nodes, after(at)
            a = get(arrays.nodes[nodes[0]].place)
            b = get(arrays.nodes[nodes[1]].place)
            c = get(arrays.nodes[nodes[2]].place)
            if through_triangle(start, line, a, b, c)[0] <= 1:
                return True
    return False


@stage
def is_hidden(
    arrays: FluidArrays, solids: Solids, nozzle: NozzleRow, point: Vec3, fluid: int, simplex: Simplex
) -> bool:
    """By anything that this fluid cannot pass."""
    mouth, lip = row(nozzle.placed, 3), _LIP * arrays.status[0].size
    distance = norm(sub(mouth, point))
    if distance <= lip:
        return False
    end = mad(mouth, sub(point, mouth), lip / distance)
    for number in solids.near:
        is_solid = solids.proxies[number].piece_count and arrays.meets_rigid[number, fluid]
        if is_solid and _rigid_hides(
            arrays, solids, number, (point, end, mouth), lip * (number == nozzle.proxy), simplex
        ):
            return True
    for number in range(len(solids.bodies)):
        body = solids.bodies[number]
        if (
            body.has_faces
            and arrays.meets_soft[number, fluid]
            and _soft_hides(arrays, solids, body, point, sub(end, point))
        ):
            return True
    return False
