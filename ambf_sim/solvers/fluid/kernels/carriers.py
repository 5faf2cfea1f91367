"""What carries the walls. The fluid runs a step ahead of it, and then gives it the mean force for that long.

Meanwhile each is a free body. Unless the fluid's push on it changes, a rigid one is expected to accelerate as it last
did, and a node, whose acceleration is mostly ringing, not at all. One that is lighter than the particles on it would be
flung about, so it is given their inertia.
"""

from __future__ import annotations

from ambf_sim.solvers.fluid.kernels.records import CarrierRow, FluidArrays, ParticleRow, Solids, WallRow, Wrenches
from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.proxies import mobility, take_reading
from ambf_sim.solvers.kernels.records import WORLD, ProxyRow, Readings
from ambf_sim.solvers.kernels.vectors import (
    NIL,
    Vec3,
    add,
    cross,
    dot,
    get,
    mad,
    mix,
    mul,
    put,
    row,
    sub,
    turn,
    unturn,
)

_OUTWEIGHING = 2.0  # times the mass of the particles on it
_STEADYING = 1750.0  # the same for a node, for each second of a step: where it is not as expected, the fluid is jolted
_KEPT = 0.98  # of a node's added mass, from step to step, so that it does not flicker


@helper
def shift_of(arrays: FluidArrays, wall: WallRow) -> Vec3:
    """Since the round began."""
    if not wall.is_moving:
        return NIL
    if wall.proxy != WORLD:
        linear, angular = arrays.proxy_halves[wall.proxy, 0], arrays.proxy_halves[wall.proxy, 1]
        return add(get(linear.shift), cross(get(angular.shift), sub(get(wall.point), get(linear.place))))
    a, b, c = arrays.nodes[wall.nodes[0]], arrays.nodes[wall.nodes[1]], arrays.nodes[wall.nodes[2]]
    return mix(get(a.shift), get(b.shift), get(c.shift), get(wall.weights))


@helper
def velocity_of(arrays: FluidArrays, wall: WallRow) -> Vec3:
    if not wall.is_moving:
        return NIL
    if wall.proxy != WORLD:
        linear, angular = arrays.proxy_halves[wall.proxy, 0], arrays.proxy_halves[wall.proxy, 1]
        return add(get(linear.velocity), cross(get(angular.velocity), sub(get(wall.point), get(linear.place))))
    a, b, c = arrays.nodes[wall.nodes[0]], arrays.nodes[wall.nodes[1]], arrays.nodes[wall.nodes[2]]
    return mix(get(a.velocity), get(b.velocity), get(c.velocity), get(wall.weights))


@helper
def _restart(carrier: CarrierRow, place: Vec3, velocity: Vec3, others: Vec3) -> None:
    put(carrier.place, place)
    put(carrier.velocity, velocity)
    put(carrier.others, others)
    for each in (carrier.moved, carrier.shift, carrier.impulse, carrier.force):
        put(each, NIL)


@stage
def read_carriers(arrays: FluidArrays, solids: Solids, readings: Readings, period: float) -> None:
    """`period` is the time since the last reading."""
    for index, number in enumerate(solids.near):
        proxy, linear, angular = solids.proxies[number], arrays.proxy_halves[number, 0], arrays.proxy_halves[number, 1]
        force, torque = (get(linear.force), get(angular.force)) if proxy.is_known else (NIL, NIL)
        take_reading(proxy, readings[index], period)
        if proxy.inverse_mass:
            (x, y, z), inverse = unturn(proxy.axes, row(proxy.gain, 1)), proxy.inverse_moments
            force = sub(mul(row(proxy.gain, 0), 1 / (proxy.inverse_mass * period)), force)
            torque = sub(mul(turn(proxy.axes, (x / inverse[0], y / inverse[1], z / inverse[2])), 1 / period), torque)
        _restart(linear, get(proxy.centre), row(proxy.twist, 0), force)
        _restart(angular, NIL, row(proxy.twist, 1), torque)
        linear.added = 0.0
    for index in range(len(arrays.nodes)):
        node = arrays.nodes[index]
        _restart(node, row(solids.positions, index), row(solids.velocities, index), mul(get(node.force), -1.0))
        node.added *= _KEPT
    arrays.status[0].stray = 0.0


@helper
def _mass_of(arrays: FluidArrays, particle: ParticleRow) -> float:
    return float(arrays.status[0].least_density * arrays.status[0].size ** 3 / particle.lightness)


@stage
def weigh_carriers(arrays: FluidArrays, solids: Solids, period: float) -> None:
    """A node really gets the added mass. For a proxy, `added` is a factor, and its force is made to act as if so."""
    status, count, of_nodes = arrays.status[0], 0, max(_STEADYING * period, _OUTWEIGHING)
    for index in range(status.count):
        particle = arrays.particles[index]
        for place in range(particle.walls):
            wall = arrays.walls[index, place]
            if not wall.is_moving or (wall.proxy != WORLD and not solids.proxies[wall.proxy].inverse_mass):
                continue
            arrays.loaded_walls[count, 0], arrays.loaded_walls[count, 1], count = index, place, count + 1
            mass = _mass_of(arrays, particle) * min(max(1.5 - wall.gap / status.size, 0.1), 1.0)
            if wall.proxy == WORLD:
                for corner in range(3):
                    arrays.nodes[wall.nodes[corner]].load += of_nodes * mass * wall.weights[corner]
            else:
                linear, normal = arrays.proxy_halves[wall.proxy, 0], get(wall.normal)
                lever = sub(get(wall.point), get(linear.place))
                linear.load += _OUTWEIGHING * mass * mobility(solids.proxies[wall.proxy], normal, cross(lever, normal))
    status.loaded_walls = count
    for number in solids.near:
        linear = arrays.proxy_halves[number, 0]
        linear.added, linear.load = max(linear.added, linear.load - 1), 0.0
    for index in range(len(arrays.nodes)):
        node = arrays.nodes[index]
        if solids.own_inverse_masses[index] and (node.added or node.load):
            is_pinched = solids.inverse_masses[index] != solids.own_inverse_masses[index]
            node.added = max(
                node.added if node.added > 1e-3 * solids.masses[index] else 0.0, node.load - solids.masses[index]
            )
            solids.own_inverse_masses[index] = own = 1 / (solids.masses[index] + node.added)
            solids.inverse_masses[index] = min(solids.inverse_masses[index], own) if is_pinched else own
        node.load = 0.0


@helper
def _accelerate(carrier: CarrierRow, change: Vec3, substep: float) -> None:
    put(carrier.velocity, add(get(carrier.velocity), change))
    put(carrier.shift, mad(get(carrier.shift), change, substep))


@helper
def _respond(proxy: ProxyRow, half: int, impulse: Vec3) -> Vec3:
    return turn(proxy.inverse_inertia, impulse) if half else mul(impulse, proxy.inverse_mass)


@stage
def move_carriers(arrays: FluidArrays, solids: Solids) -> None:
    """To where they will be after this sub-step, unless the fluid pushes them."""
    substep = arrays.status[0].substep
    for number in solids.near:
        proxy, share = solids.proxies[number], 1 / (1 + arrays.proxy_halves[number, 0].added)
        for half in range(2):
            carrier = arrays.proxy_halves[number, half]
            put(carrier.shift, mad(get(carrier.shift), get(carrier.velocity), substep))
            _accelerate(carrier, _respond(proxy, half, mul(get(carrier.others), share * substep)), substep)
            put(carrier.force, mad(get(carrier.force), get(carrier.others), (share - 1) * substep))
    for index in range(len(arrays.nodes)):
        node = arrays.nodes[index]
        put(node.shift, mad(get(node.shift), get(node.velocity), substep))
        _accelerate(node, mul(get(node.others), solids.inverse_masses[index] * substep), substep)


@helper
def _take_impulse(carrier: CarrierRow, impulse: Vec3, change: Vec3, substep: float) -> None:
    _accelerate(carrier, change, substep)
    put(carrier.force, add(get(carrier.force), impulse))
    put(carrier.impulse, NIL)


@stage
def push_carriers(arrays: FluidArrays, solids: Solids) -> None:
    """Until the step ends, `force` sums impulses."""
    substep = arrays.status[0].substep
    for entry in range(arrays.status[0].loaded_walls):
        index = arrays.loaded_walls[entry, 0]
        wall = arrays.walls[index, arrays.loaded_walls[entry, 1]]
        impulse = mul(get(wall.push), -_mass_of(arrays, arrays.particles[index]) / substep)
        if wall.proxy == WORLD:
            for corner in range(3):
                node = arrays.nodes[wall.nodes[corner]]
                put(node.impulse, mad(get(node.impulse), impulse, wall.weights[corner]))
        else:
            linear, angular = arrays.proxy_halves[wall.proxy, 0], arrays.proxy_halves[wall.proxy, 1]
            put(linear.impulse, add(get(linear.impulse), impulse))
            put(angular.impulse, add(get(angular.impulse), cross(sub(get(wall.point), get(linear.place)), impulse)))
    for number in solids.near:
        for half in range(2):
            carrier = arrays.proxy_halves[number, half]
            impulse = mul(get(carrier.impulse), 1 / (1 + arrays.proxy_halves[number, 0].added))
            _take_impulse(carrier, impulse, _respond(solids.proxies[number], half, impulse), substep)
    for index in range(len(arrays.nodes)):
        node = arrays.nodes[index]
        _take_impulse(node, get(node.impulse), mul(get(node.impulse), solids.inverse_masses[index]), substep)


@helper
def _settle(carrier: CarrierRow) -> None:
    put(carrier.place, add(get(carrier.place), get(carrier.shift)))
    put(carrier.moved, add(get(carrier.moved), get(carrier.shift)))
    put(carrier.shift, NIL)


@stage
def end_round(arrays: FluidArrays, solids: Solids) -> None:
    farthest = 0.0
    for number in solids.near:
        _settle(arrays.proxy_halves[number, 0])
        _settle(arrays.proxy_halves[number, 1])
    for node in arrays.nodes:
        _settle(node)
        farthest = max(farthest, dot(get(node.moved), get(node.moved)))
    arrays.status[0].stray = farthest**0.5


@stage
def hand_over(arrays: FluidArrays, solids: Solids, forces: Wrenches, duration: float) -> None:
    """`forces` has a force and a torque for each proxy that is near."""
    for index, number in enumerate(solids.near):
        for half in range(2):
            carrier = arrays.proxy_halves[number, half]
            put(carrier.force, mul(get(carrier.force), 1 / duration))
            put(forces[index, 3 * half :], get(carrier.force))
    for node in arrays.nodes:
        put(node.force, mul(get(node.force), 1 / duration))
