"""Taking a camera's pictures. One renderer serves every World in the process."""

from __future__ import annotations

import reprlib
import uuid
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from ambf_client import Picture
from ambf_sim.description.specs.lenses import LARGEST_PICTURE
from ambf_sim.description.specs.scenery import CameraSpec
from ambf_sim.errors import CommandError
from ambf_sim.poses import Array, invert, moved
from ambf_sim.render import headless
from ambf_sim.render.cameras.backgrounds import check_background, eyes_share, over
from ambf_sim.render.cameras.hits import Hits, depths_of, hits_of
from ambf_sim.render.cameras.labels import labels_of
from ambf_sim.render.cameras.tiles import TRUTH_DENSITY, tiles_of
from ambf_sim.render.views import EYES, View, camera_view, side_by_side
from ambf_sim.scene.render_scene import RenderNode, Sight

if TYPE_CHECKING:
    from ambf_sim.render.renderer import Moment, Renderer
    from ambf_sim.render.stock import Stock

WANTED: Mapping[str, Any] = {
    **dict.fromkeys(("color", "depth", "segmentation", "effects"), True),
    **dict.fromkeys(("normals", "disparity"), False),
    **dict.fromkeys(("size", "eye", "flow_from", "background")),
}


@dataclass(frozen=True, eq=False)
class Exposure:
    """What a picture was taken of. Flow can start from that picture for as long as this is kept."""

    sight: Sight
    view: View


@dataclass(eq=False)
class _Darkroom:
    """What is kept for one world. `origins` are the last pictures that flow has started from."""

    exposures: WeakValueDictionary[str, Exposure] = field(default_factory=WeakValueDictionary)
    stock: Stock | None = None
    origins: dict[Exposure, Hits] = field(default_factory=dict)

    def moment_of(self, sight: Sight, *, has_effects: bool) -> Moment:
        from ambf_sim.render.renderer import Moment
        from ambf_sim.render.stock import Stock

        if not self.stock or self.stock.render_scene is not sight.render_scene:
            self.stock = Stock(sight.render_scene, self.stock)
        self.stock.deform(sight.forms)
        return Moment(self.stock, sight.poses, sight.clouds, has_effects=has_effects)

    def hits_in(self, earlier: Exposure, renderer: Renderer) -> Hits:
        """Two are kept, for those who follow both the last picture and the first."""
        hits = self.origins.pop(earlier, None)
        hits = hits or hits_of(renderer, self.moment_of(earlier.sight, has_effects=False), earlier.view)
        self.origins = dict([*self.origins.items(), (earlier, hits)][-2:])
        return hits


_darkrooms: WeakKeyDictionary[object, _Darkroom] = WeakKeyDictionary()
exposures: WeakKeyDictionary[Picture, Exposure] = WeakKeyDictionary()


@cache
def shared_renderer(is_live: bool) -> Renderer:
    from ambf_sim.render.renderer import Renderer

    return Renderer(is_live=is_live)


def checked_size(size: Any) -> tuple[int, int]:
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    if not (is_pair and all(hasattr(side, "__index__") and 1 <= side <= LARGEST_PICTURE for side in size)):
        raise CommandError(
            f"a size must be a width and a height from 1 to {LARGEST_PICTURE}, not {reprlib.repr(size)}."
        )
    return int(size[0]), int(size[1])


def _views(node: RenderNode, pose: Array, wanted: Mapping[str, Any]) -> list[View]:
    """The one that is measured, and then the other eye's if it has one."""
    spec, eye = node.spec, wanted["eye"]
    assert isinstance(spec, CameraSpec)
    if eye is not None and not (isinstance(eye, str) and eye in (*EYES, "both")):
        raise CommandError(f"an eye must be 'left', 'right' or 'both', not {reprlib.repr(eye)}.")
    if (eye or wanted["disparity"]) and not spec.stereo:
        raise CommandError(f"{node.name} has one eye. Give it 'stereo: {{eye separation: ..., focal length: ...}}'.")
    if wanted["disparity"] and not eye:
        raise CommandError("disparity is seen from one eye. Pass eye='left', 'right' or 'both'.")
    if wanted["color"] and spec.color_refusal:
        advice = "Pass color=False for its depth and segmentation."
        raise CommandError(f"{node.name} gives no picture, as {spec.color_refusal} {advice}")
    size = spec.image.resolution if wanted["size"] is None else checked_size(wanted["size"])
    if eye == "both":
        return side_by_side(spec, pose, size)
    return [camera_view(spec, pose, size, each) for each in (sorted(EYES, key=eye.__ne__) if eye else [None])]


def _with_noise(hits: Hits, noise: Mapping[str, float], name: str, sim_time: float) -> Any:
    """Seeded by the name and the time, so that a run repeats."""
    if not noise:
        return hits.depth.copy()
    random = np.random.default_rng([zlib.crc32(name.encode()), round(sim_time * 1e6)])
    spread = abs(noise.get("std dev", noise.get("std_dev", 0.001)))
    errors = (
        noise.get("mean", 0.0) + noise.get("bias", 0.0) + spread * random.standard_normal(hits.depth.shape, np.float32)
    )
    return np.where(hits.numbers > 0, hits.depth + errors, hits.depth)


def _color(renderer: Renderer, moment: Moment, view: View, spec: CameraSpec, background: Any) -> Any:
    if background is not None:
        return over(renderer.draw(moment, replace(view, is_cut_out=True)).read(), background)
    if not spec.labels:
        return renderer.color(moment, view)
    if view.mapping.distorts:
        color = np.zeros((*view.size[::-1], 3), np.uint8)
        for tile in tiles_of(view, TRUTH_DENSITY):
            tile.take(renderer.labels(moment, tile.view_for(view), spec.labels), color)
    else:
        color = renderer.labels(moment, view, spec.labels)
    color[view.is_masked] = 0
    return color


def _backgrounds(node: RenderNode, view: View, wanted: Mapping[str, Any]) -> list[Any]:
    """An image or None, for each eye whose colour is wanted."""
    assert isinstance(node.spec, CameraSpec)
    image, eyes = wanted["background"], [*EYES] if wanted["eye"] == "both" else [wanted["eye"]]
    if image is None:
        return [None] * len(eyes)
    check_background(image, node, (view.size[0] * (2 if node.spec.stereo else 1), view.size[1]))
    return [eyes_share(image, node.spec, eye) for eye in eyes]


def _disparity(hits: Hits, other: View, *, is_left: bool) -> Any:
    theirs = other.mapping.pixels(moved(invert(other.pose) @ hits.view.pose, hits.points))[..., 0]
    return ((np.arange(hits.view.size[0]) + 0.5 - theirs) * (1 if is_left else -1)).astype(np.float32)


def _earlier(room: _Darkroom, serial: str | None, view: View) -> Exposure | None:
    if serial is None:
        return None
    if not (earlier := room.exposures.get(serial)):
        raise CommandError(
            "flow_from must be a picture that capture() has given in this world, and that you still keep. "
            "A simulator remembers its last few hundred."
        )
    if earlier.view.size != view.size:
        sizes = ("{} x {}".format(*each.size) for each in (earlier.view, view))
        raise CommandError("flow needs pictures of one size, but the earlier is {} and this is {}.".format(*sizes))
    return earlier


def _measures(
    hits: Hits, node: RenderNode, views: list[View], sim_time: float, wanted: Mapping[str, Any]
) -> dict[str, Any]:
    assert isinstance(node.spec, CameraSpec)
    eye, noise = "left" if wanted["eye"] == "both" else wanted["eye"], node.spec.depth_noise
    makers: dict[str, Callable[[], Any]] = {
        "depth": lambda: _with_noise(hits, noise, f"{node.name} {eye}", sim_time),
        "segmentation": lambda: hits.numbers.astype(np.int32),
        "normals": hits.normals,
        "disparity": lambda: _disparity(hits, views[1], is_left=eye == "left"),
    }
    return {name: make() for name, make in makers.items() if wanted[name]}


def photograph(
    owner: object,
    sight: Sight,
    camera: int,
    times: tuple[float, float],
    wanted: Mapping[str, Any],
    *,
    is_live: bool = True,
) -> Picture:
    """`camera` is a node's index, `times` are simulated and Unix time, and `wanted` is as for `Camera.capture`.

    What is uploaded for the sight is kept for as long as `owner` lives.
    """
    node, wanted = sight.render_scene.nodes[camera], {**WANTED, **wanted}
    assert isinstance(node.spec, CameraSpec)
    views, room = _views(node, sight.poses[camera], wanted), _darkrooms.setdefault(owner, _Darkroom())
    view, earlier = views[0], _earlier(room, wanted["flow_from"], views[0])
    backgrounds = _backgrounds(node, view, wanted)
    images: dict[str, Any] = dict.fromkeys(("color", "depth", "segmentation"))
    is_measured = earlier or any(wanted[each] for each in ("depth", "segmentation", "normals", "disparity"))
    if is_measured or wanted["color"]:
        with headless.current():
            renderer = shared_renderer(is_live)
            origin = room.hits_in(earlier, renderer) if earlier else None
            moment = room.moment_of(sight, has_effects=bool(wanted["effects"]))
            if is_measured:
                hits = (hits_of if wanted["normals"] else depths_of)(renderer, moment, view)
                images |= _measures(hits, node, views, times[0], wanted)
            if earlier and origin:
                from ambf_sim.render.cameras.tracking import carried, flow_of

                points = carried(origin, earlier.sight, sight, moment.stock.items)
                images["flow"], images["flow_visible"] = flow_of(origin, points, hits)
            if wanted["color"]:
                halves = [
                    _color(renderer, moment, each.seeded(node.name, times[0]), node.spec, background)
                    for each, background in zip(views, backgrounds, strict=False)
                ]
                images["color"] = np.hstack(halves) if len(halves) > 1 else halves[0]
    picture = Picture(
        **images,
        **labels_of(sight.render_scene),
        intrinsics=view.intrinsics,
        is_orthographic=view.is_orthographic,
        distortion_model=view.mapping.model,
        distortion=np.array(view.mapping.coefficients),
        pose=view.pose,
        sim_time=times[0],
        stamp=times[1],
        serial=uuid.uuid4().hex,
    )
    exposures[picture] = room.exposures[picture.serial] = Exposure(sight, view)
    return picture
