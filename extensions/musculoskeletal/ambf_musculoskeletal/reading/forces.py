"""Muscles, springs, bushings and limit forces."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ambf_musculoskeletal.model import Bushing, Limit, Obstacle, PathForce, Point
from ambf_musculoskeletal.reading.frames import Scope
from ambf_musculoskeletal.reading.functions import millard_curves
from ambf_musculoskeletal.reading.paths import read_path
from ambf_musculoskeletal.reading.tags import Tag

_LAWS = {"thelen2003muscle": "thelen", "millard2012equilibriummuscle": "millard"}
_LEAST_DAMPING = 0.001
_LEAST_COSINE = 0.1  # of the pennation angle


def _contractile(tag: Tag, law: str) -> dict[str, float]:
    length, angle = tag.positive("optimal_fiber_length", 0.1), tag.number("pennation_angle_at_optimal", 0.0, 0, 1.47)
    rise, fall = (0.015, 0.05) if law == "thelen" else (0.01, 0.04)
    return {
        "optimal_length": length,
        "slack_length": tag.positive("tendon_slack_length", 0.2),
        "width": length * math.sin(angle),
        "shortest": max(length * math.sin(angle) / math.sqrt(1 - _LEAST_COSINE**2), 0.01 * length),
        "top_speed": length * tag.positive("max_contraction_velocity", 10.0),
        "least_activation": tag.number("minimum_activation", 0.01, 0, 1),
        "first_activation": tag.number("default_activation", 0.05, 0, 1),
        "rise_time": tag.positive("activation_time_constant", rise),
        "fall_time": tag.positive("deactivation_time_constant", fall),
        "is_rigid": tag.flag("ignore_tendon_compliance", False),
        "is_instant": tag.flag("ignore_activation_dynamics", False),
    }


def _thelen(tag: Tag) -> dict[str, float]:
    most = tag.number("Flen", 1.4, 1.000001)
    return {
        "active_shape": tag.positive("KshapeActive", 0.45),
        "passive_shape": tag.positive("KshapePassive", 5.0, 100),
        "muscle_strain": tag.positive("FmaxMuscleStrain", 0.6),
        "tendon_strain": tag.positive("FmaxTendonStrain", 0.04),
        "velocity_shape": tag.positive("Af", 0.25),
        "eccentric_force": most,
        "straight_from": tag.number("fv_linear_extrap_threshold", max(0.95, 1 / most), 1 / most, 0.999999),
    }


def _muscle(tag: Tag, force: PathForce, warned: set[str]) -> None:
    force.numbers = {"strength": tag.number("max_isometric_force", 1000.0, 0)}
    if force.law == "constant":
        force.numbers["is_instant"] = True
        if tag.kind not in warned:
            tag.leave_out("each such muscle pulls with its excitation times <max_isometric_force>, at any length")
        warned.add(tag.kind)
        return
    force.numbers |= _contractile(tag, force.law)
    if force.law == "thelen":
        force.numbers |= _thelen(tag)
        return
    force.curves, damping = millard_curves(tag), tag.number("fiber_damping", 0.1, 0)
    if damping < _LEAST_DAMPING and not force.numbers["is_rigid"] and "damping" not in warned:
        tag.warn(f"muscles without damping are not supported, so each has a <fiber_damping> of {_LEAST_DAMPING}.")
        warned.add("damping")
    shortest = max(force.numbers["shortest"], force.curves["active"].origins[0] * force.numbers["optimal_length"])
    force.numbers |= {
        "damping": damping if force.numbers["is_rigid"] else max(damping, _LEAST_DAMPING),
        "shortest": shortest,
    }


def _limit(tag: Tag, scope: Scope) -> Limit:
    coordinate = scope.coordinate(tag.require("coordinate"))
    axes = [axis for joint in scope.model.joints for axis in joint.axes if axis.coordinate is coordinate]
    is_angle = any(axis.is_turn and (line := axis.curve.line) and abs(line[1]) == 1 for axis in axes)
    unit = math.radians(1) if is_angle else 1.0  # as in OpenSim, where any other is "coupled"
    numbers = {f"{end}_limit": tag.number(f"{end}_limit", 0.0) * unit for end in ("upper", "lower")}
    numbers |= {f"{end}_stiffness": tag.number(f"{end}_stiffness", 1.0) / unit for end in ("upper", "lower")}
    return Limit(
        coordinate,
        numbers
        | {"damping": tag.number("damping", 0.001) / unit, "transition": tag.positive("transition", 0.1) * unit},
    )


def _bushing(tag: Tag, scope: Scope) -> Bushing:
    first, second = (
        scope.frame(tag, f"socket_frame{n}", f"body_{n}", f"location_body_{n}", f"orientation_body_{n}") for n in (1, 2)
    )
    keys = (f"{motion}_{what}" for motion in ("translational", "rotational") for what in ("stiffness", "damping"))
    return Bushing(first, second, np.array([tag.numbers(key, (0, 0, 0)) for key in keys]))


def read_force(tag: Tag, place: str, scope: Scope, obstacles: Mapping[str, Obstacle | None], warned: set[str]) -> None:
    """`warned` has what is said only once."""
    model, is_on = scope.model, tag.is_on
    model.list_under(place, tag.type)
    if tag.kind == "pathspring":
        numbers = {
            "slack_length": tag.number("resting_length", 0.0, 0),
            "strength": tag.number("stiffness", 0.0) * is_on,
        }
        numbers["damping"] = tag.number("dissipation", 0.0)
        model.paths.append(PathForce(tag.name, "slack spring", *read_path(tag, place, scope, obstacles), numbers))
    elif tag.kind == "pointtopointspring":
        points = [Point(scope.frame(tag, f"socket_body{n}", f"body{n}", f"point{n}")) for n in (1, 2)]
        for number, point in enumerate(points, 1):
            model.list_under(f"{place}/pathpoints/point{number}", "PathPoint", point)
        numbers = {"slack_length": tag.number("rest_length", 0.0, 0), "strength": tag.number("stiffness", 1.0) * is_on}
        model.paths.append(PathForce(tag.name, "spring", points, [], numbers))
    elif tag.find("GeometryPath") and ("muscle" in tag.kind or tag.find("max_isometric_force")):
        model.paths.append(
            PathForce(tag.name, _LAWS.get(tag.kind, "constant"), *read_path(tag, place, scope, obstacles), {})
        )
        _muscle(tag, model.paths[-1], warned)
        model.paths[-1].numbers["strength"] *= is_on
    elif is_on and tag.kind == "bushingforce":
        model.bushings.append(_bushing(tag, scope))
    elif is_on and tag.kind == "coordinatelimitforce":
        model.limits.append(_limit(tag, scope))
    elif is_on and (other := tag.find("FunctionBasedPath", "Scholz2015GeometryPath")):
        tag.warn(f"its <{other.type}> is not supported, so its force is missing. Only a <GeometryPath> is.")
    elif is_on:
        tag.leave_out("its force is missing from the simulation")
