"""A camera's `lens` and `headlight`, and the files in which a lens's calibration may come."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ambf_sim.description.adf.fields import Block, Document, Value
from ambf_sim.description.adf.yaml_tree import YamlNode
from ambf_sim.description.extensions import PluginSpec
from ambf_sim.description.paths import existing_spelling, path_of
from ambf_sim.description.sources import keep, resolved
from ambf_sim.errors import quote
from ambf_sim.poses import Vector

LARGEST_PICTURE = 8192  # pixels each way
_MODELS = {
    **dict.fromkeys(("pinhole", "plumb_bob", "rational_polynomial"), "plumb_bob"),
    **dict.fromkeys(("fisheye", "equidistant"), "equidistant"),
    **dict.fromkeys(("panotools", "panotool"), "panotools"),
}
_PLUGIN = "camera_distortion_plugin"


class Calibration(NamedTuple):
    """In pixels of a picture of `size`, whose centres are at whole numbers, as in OpenCV."""

    size: tuple[int, int]
    fx: float
    fy: float
    cx: float
    cy: float
    skew: float = 0.0

    def intrinsics_at(self, width: int, height: int) -> dict[str, float]:
        """As `camera intrinsics`, with the same view from top to bottom."""
        scale = height / self.size[1]
        cx, cy = width / 2 + scale * (self.cx + 0.5 - self.size[0] / 2), scale * (self.cy + 0.5)
        return {"fx": scale * self.fx, "fy": scale * self.fy, "cx": cx, "cy": cy, "s": -scale * self.skew}


@dataclass(frozen=True, kw_only=True)
class LensSpec:
    """What a camera does to an ideal picture.

    Attributes:
        model, coefficients: Of its distortion, as in ROS's CameraInfo.
        aberration: How far out red, green and blue look, as factors.
        vignetting: The share of light that is lost at the corners, or at the rim of the mask.
        mask: The radius of what is shown, over half of the picture's height; 0 for none.
        exposure: In stops.
        blur: The standard deviation, in pixels of a picture that is 480 high.
        noise: The standard deviation, out of 255.
        smoke: A factor on the density of a cautery's smoke; 0 for none.
    """

    model: str = "plumb_bob"
    coefficients: tuple[float, ...] = (0.0,) * 5
    calibration: Calibration | None = None
    aberration: Vector = (1.0, 1.0, 1.0)
    vignetting: float = 0.0
    mask: float = 0.0
    exposure: float = 0.0
    blur: float = 0.0
    noise: float = 0.0
    smoke: float = 0.0


@dataclass(frozen=True, kw_only=True)
class HeadlightSpec:
    """A light on a camera, which then sees by no other.

    Attributes:
        distance: At which a surface that faces it is well lit.
        offset: In the camera's frame.
        bounce: The share of its light that comes back from the surroundings, for red, green and blue.
    """

    distance: float
    offset: Vector
    cutoff_angle: float
    bounce: Vector


def _distorting(model: str, given: Value | None, numbers: list[float]) -> LensSpec:
    counts = (0, 1, 2, 4, 5, 8) if model == "plumb_bob" else range(5)
    while len(numbers) > max(counts) and not numbers[-1]:
        numbers.pop()
    if given and len(numbers) not in counts:
        order = {"plumb_bob": "k1, k2, p1, p2, and optionally k3, or k3 to k6", "panotools": "a, b, c and d"}
        raise given.error(f"has {len(numbers)} numbers, but this model takes {order.get(model, 'k1 to k4')}.")
    numbers += [0.0] * ((5 if model == "plumb_bob" else 4) - len(numbers))
    if model == "panotools":
        numbers[3] = numbers[3] or 1 - sum(numbers)
        if given and numbers[3] <= 0:
            raise given.error(f"d is the scale in the middle of the picture, so it cannot be {numbers[3]:g}.")
    return LensSpec(model="rational_polynomial" if len(numbers) == 8 else model, coefficients=tuple(numbers))


def _numbers(value: Value) -> list[float]:
    return [each.number() for each in value.items()]


def _exactly(value: Value, count: int) -> list[Value]:
    if len(items := value.items()) != count:
        raise value.error(f"needs {count} numbers, not {len(items)}.")
    return items


def picture_side(value: Value) -> int:
    if not 1 <= value.integer() <= LARGEST_PICTURE:
        raise value.error(f"a picture's sides must be from 1 to {LARGEST_PICTURE} pixels.")
    return value.integer()


def _aberration(value: Value) -> Vector:
    red, green, blue = (each.between(0.9, 1.1) for each in _exactly(value, 3))
    return red, green, blue


def _of_ros(root: Block) -> LensSpec:
    """As camera_calibration saves it."""
    fx, skew, cx, _, fy, cy, *_ = _exactly(root["camera_matrix"].block()["data"], 9)
    given, size = (
        root["distortion_coefficients"].block()["data"],
        (picture_side(root["image_width"]), picture_side(root["image_height"])),
    )
    lens = _distorting(
        root.get("distortion_model", lambda name: name.choice(_MODELS), "plumb_bob"), given, _numbers(given)
    )
    return replace(
        lens, calibration=Calibration(size, fx.positive(), fy.positive(), cx.number(), cy.number(), skew.number())
    )


def _of_plugin(root: Block) -> LensSpec:
    """Like the plugin, it ignores the coefficients that a model has no use for."""
    model, keys, given = root["type"].choice(_MODELS), root["intrinsic"].block(), root.find("radial_distortion_coeffs")
    numbers = [*(_numbers(given) if given else ()), 0.0, 0.0, 0.0, 0.0][:4]
    if model == "plumb_bob":
        tangential = root.optional("tangential_distortion_coeffs", lambda value: _exactly(value, 2)) or []
        numbers = [*numbers[:2], *([each.number() for each in tangential] or (0.0, 0.0)), numbers[2]]
    width, height = map(picture_side, _exactly(root["image_size"], 2))
    fx, fy = keys["fx"].positive(), keys["fy"].positive()
    return replace(
        _distorting(model, given, numbers),
        calibration=Calibration((width, height), fx, fy, keys["cx"].number(), keys["cy"].number()),
        aberration=root.get("chromatic_distortion", _aberration, (1.0, 1.0, 1.0)),
        mask=min(width * fy / fx / height, 1.0) * root.get("blackout", Value.flag, False),
    )


def _calibrated(path: Path) -> LensSpec:
    root = Document(path, "a camera's calibration").root
    return _of_plugin(root) if "intrinsic" in root or "type" in root else _of_ros(root)


def is_distortion_plugin(plugin: PluginSpec) -> bool:
    return _PLUGIN in (plugin.file.name if plugin.file else plugin.name)


def _plugins_lens(value: Value) -> LensSpec:
    """The plugin looks in the working folder, which its examples expect to be above the model's."""
    file = value.origin.file

    def find() -> Path | None:
        places = (folder / path_of(value.text()) for folder in (*file.absolute().parents, Path.cwd()))
        return next(filter(None, map(existing_spelling, places)), None)

    if found := resolved(file, ("calibration", value.text()), find):
        return _calibrated(keep(found))
    places = "this file's folder, one above it, or the working folder"
    value.warn(f"{quote(value.text())} is not in {places}, so the camera does not distort.")
    return LensSpec()


def read_lens(camera: Block, plugins: tuple[PluginSpec, ...]) -> LensSpec | None:
    """`plugins` are those of its own list."""
    keys, lens = camera.child("lens"), LensSpec()
    for entry, plugin in zip(camera.each("plugins"), plugins, strict=True):
        if is_distortion_plugin(plugin):
            lens = entry.block().get("distortion_config", _plugins_lens, lens)
    lens = keys.get("calibration", lambda value: _calibrated(value.file()), lens)
    if distortion := keys.optional("distortion", Value.block):
        if lens.calibration:
            raise distortion.error("its calibration gives a distortion already. Keep one of the two.")
        given, model = (
            distortion.find("coefficients"),
            distortion.get("model", lambda name: name.choice(_MODELS), "plumb_bob"),
        )
        lens = _distorting(model, given, _numbers(given) if given else [])
    lens = replace(
        lens,
        aberration=keys.get("chromatic aberration", _aberration, lens.aberration),
        vignetting=keys.get("vignetting", lambda value: value.between(0, 1), 0.0),
        mask=keys.get("mask", lambda value: value.between(0, 10), lens.mask),
        exposure=keys.get("exposure", lambda value: value.between(-8, 8), 0.0),
        blur=keys.get("blur", lambda value: value.between(0, 8), 0.0),
        noise=keys.get("noise", lambda value: value.between(0, 100), 0.0),
        smoke=keys.get("smoke", lambda value: value.between(0, 10), 0.0),
    )
    return None if lens == LensSpec() else lens


def read_headlight(camera: Block) -> HeadlightSpec | None:
    """It may be a map, a truth value, or a key with nothing after it."""
    given = camera.find("headlight")
    is_flag = given is not None and isinstance(given.node.value, str)
    if "headlight" not in camera or (given and is_flag and not given.flag()):
        return None
    keys = (
        Block(YamlNode(None, camera.origin.line), camera.origin, camera.document)
        if is_flag
        else camera.child("headlight")
    )
    distance = keys.get("distance", lambda value: value.between(1e-4, 1e4), 0.1)
    return HeadlightSpec(
        distance=distance,
        offset=keys.get("offset", Value.xyz, (0.0, 0.03 * distance, 0.08 * distance)),
        cutoff_angle=keys.get("cutoff angle", lambda angle: angle.between(0.01, math.pi / 2), 1.25),
        bounce=keys.get("bounce", Value.color, (0.17, 0.085, 0.075)),
    )
