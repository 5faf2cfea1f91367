"""The muscles of Thelen (2003) and of Millard, Uchida, Seth and Delp (2013). Forces are in units of the strength."""

from __future__ import annotations

import math

from ambf_musculoskeletal.kernels.tables import CONSTANT, MILLARD, SLACK_SPRING, SPRING, Curves, PathRow
from ambf_musculoskeletal.kernels.vectors import curve_at, inner

_TOE_STRAIN, _TOE_FORCE = 0.60861554, 0.33


@inner
def _by_length(muscle: PathRow, curves: Curves, fibre: float) -> tuple[float, float]:
    """Active and passive."""
    ratio = fibre / muscle.optimal_length
    if muscle.law == MILLARD:
        return curve_at(curves, muscle.active, ratio)[0], curve_at(curves, muscle.passive, ratio)[0]
    stretch = min(muscle.passive_shape * max(ratio - 1, 0.0) / muscle.muscle_strain, 200.0)
    return math.exp(-((ratio - 1) ** 2) / muscle.active_shape), math.expm1(stretch) / math.expm1(muscle.passive_shape)


@inner
def _along_tendon(muscle: PathRow, fibre: float) -> float:
    return math.sqrt(fibre**2 - muscle.width**2)


@inner
def _tendon(muscle: PathRow, curves: Curves, length: float, fibre: float) -> float:
    strain = (length - _along_tendon(muscle, fibre)) / muscle.slack_length - 1
    if muscle.law == MILLARD:
        return curve_at(curves, muscle.tendon, 1 + strain)[0]
    toe = _TOE_STRAIN * muscle.tendon_strain
    if strain > toe:
        return float(_TOE_FORCE + (1 - _TOE_FORCE) * (strain - toe) / (muscle.tendon_strain - toe))
    return _TOE_FORCE * math.expm1(3 * max(strain, 0.0) / toe) / math.expm1(3.0)


@inner
def _by_speed(muscle: PathRow, curves: Curves, activation: float, speed: float) -> float:
    """For Thelen's, this is his law for the speed turned round, with its straight ends."""
    if muscle.law == MILLARD:
        return curve_at(curves, muscle.velocity, speed)[0]
    own, shape, most = (
        float(speed / (0.25 + 0.75 * activation)),
        float(muscle.velocity_shape),
        float(muscle.eccentric_force),
    )
    if own <= 0:
        return (1 + own) / (1 - max(own, -1.0) / shape)
    steepness, edge = (2 + 2 / shape) / (most - 1), float(muscle.straight_from) * most
    straight = (edge - 1) / (steepness * (most - edge))
    if own < straight:
        return (1 + own * steepness * most) / (1 + own * steepness)
    return edge + (own - straight) * steepness * (most - edge) ** 2 / (most - 1)


@inner
def _pull(muscle: PathRow, curves: Curves, activation: float, fibre: float, speed: float) -> float:
    """Of the fibre, along the tendon."""
    active, passive = _by_length(muscle, curves, fibre)
    force = (
        max(activation * active, 1e-12) * _by_speed(muscle, curves, activation, speed)
        + passive
        + muscle.damping * speed
    )
    return float(force * _along_tendon(muscle, fibre) / fibre)


@inner
def _excess(
    muscle: PathRow, curves: Curves, activation: float, length: float, fibre: float, before: float, pace: float
) -> float:
    speed = (fibre - before) * pace / muscle.top_speed
    return _pull(muscle, curves, activation, fibre, speed) - _tendon(muscle, curves, length, fibre)


@inner
def balanced(muscle: PathRow, curves: Curves, activation: float, length: float, before: float, pace: float) -> float:
    """The fibre's length after a backward Euler step of 1 / `pace` seconds from `before`. With a pace of 0, at rest."""
    if muscle.law >= CONSTANT:
        return 0.0
    slack = max(math.hypot(max(length - muscle.slack_length, 0.0), muscle.width), float(muscle.shortest))
    if muscle.is_rigid:
        return slack
    near = before if pace else slack
    near_excess = _excess(muscle, curves, activation, length, near, before, pace)
    far, far_excess = near, near_excess
    stride = -math.copysign(0.05 * muscle.top_speed / pace if pace else 0.01 * muscle.optimal_length, near_excess)
    for _ in range(60):
        near, near_excess, far = far, far_excess, max(far + stride, muscle.shortest)
        far_excess, stride = _excess(muscle, curves, activation, length, far, before, pace), 2 * stride
        if far_excess * near_excess <= 0 or (far == muscle.shortest and stride < 0):
            break
    for _ in range(60 if far_excess * near_excess < 0 else 0):
        fibre = (near * far_excess - far * near_excess) / (far_excess - near_excess)
        excess = _excess(muscle, curves, activation, length, fibre, before, pace)
        near, near_excess = (far, far_excess) if excess * far_excess < 0 else (near, near_excess / 2)
        far, far_excess = fibre, excess
        if abs(excess) < 1e-10 or abs(far - near) < 1e-14:
            break
    return far if near_excess else near


@inner
def activated(muscle: PathRow, activation: float, excitation: float, timestep: float) -> float:
    """As in OpenSim, it falls towards an excitation of 0, and stops at its least."""
    excitation, least = min(max(excitation, 0.0), 1.0), float(muscle.least_activation)
    if muscle.is_instant:
        return max(excitation, least)
    weight = 0.5 + 1.5 * activation
    time = muscle.rise_time * weight if excitation > activation else muscle.fall_time / weight
    return max(excitation + (activation - excitation) * math.exp(-timestep / time), least)


@inner
def tension(path: PathRow, curves: Curves, activation: float, fibre: float, length: float, rate: float) -> float:
    """In N."""
    if path.law == SPRING:
        force = length - path.slack_length
    elif path.law == SLACK_SPRING:
        force = max(length - path.slack_length, 0.0) * (1 + path.damping * rate)
    elif path.law == CONSTANT:
        force = activation
    elif path.is_rigid:
        fibre = balanced(path, curves, activation, length, fibre, 0.0)
        speed = rate * _along_tendon(path, fibre) / (fibre * path.top_speed)
        force = max(_pull(path, curves, activation, fibre, speed), 0.0) if fibre > path.shortest else 0.0
    else:
        force = _tendon(path, curves, length, fibre)
    return float(path.strength * force)
