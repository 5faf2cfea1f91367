"""The parameters of cameras and lights under AMBF's names, and what they mean for a spec."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ambf_sim.description.specs.backgrounds import TOPIC, TOPIC_RULE
from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.description.specs.lenses import LARGEST_PICTURE
from ambf_sim.description.specs.scenery import CameraSpec, LightSpec, MountedSpec
from ambf_sim.errors import CommandError, listing
from ambf_sim.scene import checks

_CHOICES = {
    "projection": ("PERSPECTIVE", "ORTHOGRAPHIC"),
    "mode": ("MONO", "STEREO"),
    "type": ("SPOT", "POINT", "DIRECTIONAL"),
}
_IN_PLACE_OF_ZERO = {"field_view_angle": 0.7, "orthographic_view_width": 10.0}
_NARROWEST = 1e-6  # rad or m
_USUAL_STEREO = {"eye separation": 0.2, "focal length": 0.5}
_USUAL_ATTENUATION = {"constant": 1.0, "linear": 0.0, "quadratic": 0.0}
_OF_THE_LENS = {"field_view_angle", "orthographic_view_width", "projection"}


def _view_angle(spec: CameraSpec) -> float:
    """Vertical, whichever way the file gives the lens."""
    given, height = spec.intrinsics, (spec.window_resolution or spec.image.resolution)[1]
    if focal := given.get("fy") or given.get("fx") or given.get("f"):
        return 2 * math.atan(height / 2 / focal)
    return 2 * math.atan(1 / abs(spec.projection[1][1])) if spec.projection else spec.field_of_view


def parameters_of(spec: ObjectSpec) -> dict[str, Any]:
    """All but the parent."""
    if isinstance(spec, LightSpec):
        terms = {f"attenuation_{term}": value for term, value in {**_USUAL_ATTENUATION, **spec.attenuation}.items()}
        return {"cutoff_angle": spec.cutoff_angle, "type": "SPOT", **terms}
    assert isinstance(spec, CameraSpec)
    stereo = spec.stereo or _USUAL_STEREO
    return {
        "near_plane": spec.clipping[0],
        "far_plane": spec.clipping[1],
        "field_view_angle": _view_angle(spec),
        "orthographic_view_width": spec.orthographic_width or _IN_PLACE_OF_ZERO["orthographic_view_width"],
        "projection": "ORTHOGRAPHIC" if spec.orthographic_width else "PERSPECTIVE",
        "mode": "STEREO" if spec.stereo else "MONO",
        "stereo_eye_separation": stereo.get("eye separation", 0.0),
        "stereo_focal_length": stereo.get("focal length", 0.0),
        **({"background_topic": spec.background_topic} if spec.background_topic else {}),
    }


def checked(name: str, value: Any) -> float | str:
    if name == "background_topic":
        if not (isinstance(value, str) and (not value or TOPIC.fullmatch(value))):
            raise CommandError(f"{name} must be empty or {TOPIC_RULE}, not {reprlib.repr(value)}.")
        return value
    if name in _CHOICES:
        if not (isinstance(value, str) and value in _CHOICES[name]):
            raise CommandError(f"{name} must be one of {listing(_CHOICES[name])}, not {reprlib.repr(value)}.")
        return str(value)
    number = checks.finite(value, name) or _IN_PLACE_OF_ZERO.get(name, 0.0)
    if number < 0 and name != "stereo_eye_separation":  # a negative one swaps the eyes
        raise CommandError(f"{name} cannot be negative, as {number:g} is.")
    if name in _IN_PLACE_OF_ZERO and number < _NARROWEST:
        raise CommandError(f"{name} must be {_NARROWEST:g} or more, not {number:g}.")
    if (name == "field_view_angle" and number >= math.pi) or (name == "cutoff_angle" and number > math.pi):
        raise CommandError(f"{name} is in radians and ends at pi, so it cannot be {number:g}.")
    return number


def _light(spec: LightSpec, values: Mapping[str, Any]) -> LightSpec:
    attenuation = {term: values[f"attenuation_{term}"] for term in _USUAL_ATTENUATION}
    if not any(attenuation.values()):
        raise CommandError("one term of the attenuation must be above 0.")
    return replace(spec, cutoff_angle=values["cutoff_angle"], attenuation=attenuation)


def _widened(spec: CameraSpec, factor: float) -> CameraSpec:
    """Each eye of a calibrated camera keeps its whole picture, as half of one may not hold the lens's centre."""
    if not (spec.lens and spec.lens.calibration and spec.intrinsics):
        return spec

    def wider(size: tuple[int, int]) -> tuple[int, int]:
        if factor * size[0] > LARGEST_PICTURE:
            raise CommandError(f"both of its eyes would be {2 * size[0]} pixels wide, past {LARGEST_PICTURE}.")
        return max(int(factor * size[0]), 1), size[1]

    image, depth = (each._replace(resolution=wider(each.resolution)) for each in (spec.image, spec.depth))
    window = spec.window_resolution and wider(spec.window_resolution)
    intrinsics = spec.lens.calibration.intrinsics_at(*(window or image.resolution))
    return replace(spec, image=image, depth=depth, window_resolution=window, intrinsics=intrinsics)


def _camera(spec: CameraSpec, values: Mapping[str, Any]) -> CameraSpec:
    near, far = values["near_plane"], values["far_plane"]
    if not 0 < near < far:
        raise CommandError(f"near_plane must be above 0 and below far_plane, but they would be {near:g} and {far:g}.")
    if spec.projection and (near, far) != spec.clipping:
        raise CommandError("its 'projection matrix' fixes the clipping planes. Set field_view_angle to replace it.")
    stereo = {"eye separation": values["stereo_eye_separation"], "focal length": values["stereo_focal_length"]}
    if (values["mode"] == "STEREO") != bool(spec.stereo):
        spec = _widened(spec, 0.5 if spec.stereo else 2)
    return replace(
        spec,
        clipping=(near, far),
        field_of_view=values["field_view_angle"],
        orthographic_width=values["orthographic_view_width"] if values["projection"] == "ORTHOGRAPHIC" else None,
        stereo=stereo if values["mode"] == "STEREO" else {},
        background_topic=values.get("background_topic", ""),
    )


def with_parameters(spec: ObjectSpec, changed: Mapping[str, Any]) -> MountedSpec:
    """A new lens takes the place of the file's intrinsics or projection matrix."""
    values = {**parameters_of(spec), **changed}
    if isinstance(spec, LightSpec):
        return _light(spec, values) if changed else spec
    assert isinstance(spec, CameraSpec)
    if not _OF_THE_LENS.isdisjoint(changed):
        spec = replace(spec, intrinsics={}, projection=())
    return _camera(spec, values) if changed else spec
