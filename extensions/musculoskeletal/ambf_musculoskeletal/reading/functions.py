"""OpenSim's functions, and the curves of Millard's muscle."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ambf_musculoskeletal import curves
from ambf_musculoskeletal.curves import Curve, Knot
from ambf_musculoskeletal.reading.tags import Tag

_MOST_KNOTS, _MOST_COEFFICIENTS = 2000, 21
_TABULATED = {
    **dict.fromkeys(("simmspline", "naturalcubicspline", "natcubicspline"), curves.simm_spline),
    "piecewiselinearfunction": curves.broken_line,
}

Shape = tuple[tuple[Knot, ...], tuple[float, ...]]


def _tabulated(tag: Tag) -> Curve:
    x, y = tag.require("x").values(), tag.require("y").values()
    if not (len(x) == len(y) and 2 <= len(x) <= _MOST_KNOTS):
        raise tag.error(f"needs as many x as y, from 2 to {_MOST_KNOTS:,}, not {len(x):,} and {len(y):,}.")
    if np.diff(x).min() < 1e-12:
        raise tag.require("x").error("each must be greater than the one before.")
    return _TABULATED[tag.kind](x, y)


def read_function(tag: Tag) -> Curve:
    """`tag` is the function, or a property that holds it."""
    if tag.kind == "constant":
        return curves.polynomial(tag.number("value", 0.0))
    if tag.kind == "linearfunction":
        return curves.polynomial(*tag.numbers("coefficients", (1, 0))[::-1])
    if tag.kind == "polynomialfunction":
        if len(coefficients := tag.require("coefficients").values()) > _MOST_COEFFICIENTS:
            raise tag.error(f"has more than the limit of {_MOST_COEFFICIENTS} coefficients.")
        return curves.polynomial(*coefficients[::-1])
    if tag.kind == "multiplierfunction":
        return read_function(function_in(tag) or tag.require("function")).times(tag.number("scale", 1.0))
    if tag.kind in _TABULATED:
        return _tabulated(tag)
    if tag.type.islower() and len(tag.children) == 1:
        return read_function(tag.children[0])
    known = "Constant, LinearFunction, PolynomialFunction, PiecewiseLinearFunction, SimmSpline and MultiplierFunction"
    raise tag.error(f"this is no function that is supported. Those are {known}.")


def function_in(tag: Tag) -> Tag | None:
    return tag.find("function") or next((each for each in tag.children if each.name == "function"), None)


def _active(number: Callable[..., float]) -> Shape:
    x0, x1 = number("min_norm_active_fiber_length", 0.4441, 1e-6), number("transition_norm_fiber_length", 0.73)
    x3, slope = number("max_norm_active_fiber_length", 1.8123), number("shallow_ascending_slope", 0.8616)
    y1 = 1 - slope * (0.95 - x1)
    rising = (x0, 0, 0), ((x0 + x1) / 2, y1 / 2, 1.25 * y1 / (x1 - x0)), ((x1 + 0.95) / 2, (1 + y1) / 2, slope)
    return (*rising, (1, 1, 0), ((1.05 + x3) / 2, 0.5, -1 / (x3 - 1.1)), (x3, 0, 0)), (1.0,) * 5


def _velocity(number: Callable[..., float]) -> Shape:
    shortening, still = number("concentric_slope_near_vmax", 0.25), number("isometric_slope", 5.0)
    stretching, most = number("eccentric_slope_near_vmax", 0.15), number("max_eccentric_velocity_force_multiplier", 1.4)
    knots = (
        (-1, 0, 0),
        (-0.9, 0.05 * shortening, shortening),
        (0, 1, still),
        (0.9, most - 0.05 * stretching, stretching),
    )
    concentric, eccentric = number("concentric_curviness", 0.6, 0, 1), number("eccentric_curviness", 0.9, 0, 1)
    return (*knots, (1, most, 0)), (concentric, concentric, eccentric, eccentric)


def _passive(number: Callable[..., float]) -> Shape:
    slack, taut = number("strain_at_zero_force", 0.0), number("strain_at_one_norm_force", 0.7)
    low, high = number("stiffness_at_low_force", 0.2), number("stiffness_at_one_norm_force", 2 / (taut - slack))
    toe = 0.1 * min(1 / high, taut - slack)
    knots = (1 + slack, 0, 0), (1 + slack + toe, low * toe / 2, low), (1 + taut, 1, high)
    return knots, (number("curviness", 0.75, 0, 1),) * 2


def _tendon(number: Callable[..., float]) -> Shape:
    strain = number("strain_at_one_norm_force", 0.049)
    stiffness, force = number("stiffness_at_one_norm_force", 1.375 / strain), number("norm_force_at_toe_end", 2 / 3)
    toe, middle = 1 + strain - (1 - force) / stiffness, 1 + strain - (1 - force / 2) / stiffness
    foot = 1 + (toe - 1) / 10
    knots = (1, 0, 0), ((foot + middle) / 2, force / 4, force / (2 * (middle - foot))), (toe, force, stiffness)
    return knots, (number("curviness", 0.5, 0, 1),) * 2


_MILLARD = {
    "active": ("ActiveForceLengthCurve", _active),
    "velocity": ("ForceVelocityCurve", _velocity),
    "passive": ("FiberForceLengthCurve", _passive),
    "tendon": ("TendonForceLengthCurve", _tendon),
}


def millard_curves(muscle: Tag) -> dict[str, Curve]:
    found = {}
    for name, (key, shape) in _MILLARD.items():
        tag = muscle.find(key)
        try:
            found[name] = curves.smooth_segments(*shape(tag.number if tag else lambda key, default, *limits: default))
        except (ValueError, ZeroDivisionError):
            raise (tag or muscle).error("its numbers make no smooth curve. Compare them with the defaults.") from None
    return found
