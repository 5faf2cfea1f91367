"""Pictures and videos of a World, at the best quality."""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, BinaryIO
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ambf_sim.errors import AmbfError
from ambf_sim.outputs import OutputFile
from ambf_sim.render import headless, stress_map
from ambf_sim.render.cameras.photography import checked_size, shared_renderer
from ambf_sim.render.views import framing, free_view, side_by_side
from ambf_sim.scene.drawing import Drawing
from ambf_sim.scene.render_scene import Sight

if TYPE_CHECKING:
    from ambf_sim.render.stock import Stock

STILLS, VIDEOS = (".png", ".jpg", ".jpeg"), (".mp4", ".gif")
_SUPERSAMPLED_PIXELS = 3_000_000  # a still of up to this size is drawn twice as large, and scaled down
_MOST_GIF_PIXELS = 500_000_000  # Pillow keeps all frames in memory


@dataclass(frozen=True, kw_only=True)
class Shot:
    """`camera` is a public name. Without one, the scene is framed from `angles`, azimuth and elevation in rad.

    `stress` colours soft bodies by it, up to that many Pa; or with 0, on a scale that suits them.
    """

    size: tuple[int, int]
    camera: str | None = None
    angles: tuple[float, float] = (0.6, 0.4)
    lowers_floor: bool = False
    stress: float | None = None


def pictures(sights: Sequence[Sight], shot: Shot, *, is_still: bool) -> Iterator[Image.Image]:
    """Without a camera, the view takes in the scene as it is throughout."""
    scale = 2 if is_still and shot.size[0] * shot.size[1] <= _SUPERSAMPLED_PIXELS else 1
    width, height = shot.size[0] * scale, shot.size[1] * scale
    with headless.current():
        from ambf_sim.render.renderer import Moment, Renderer
        from ambf_sim.render.stock import Stock

        renderer, stock_of = Renderer(is_live=False), functools.lru_cache(1)(Stock)
        outlines = []
        for sight in sights[:: max(len(sights) // 20, 1)]:
            (stock := stock_of(sight.render_scene)).deform(sight.forms)
            outlines.append(stock.outline(sight.poses))
        outline = np.concatenate(outlines)
        pose, target = framing(outline, width / height, *shot.angles)
        top = shot.stress
        if top == 0:
            top = max(stress_map.top_for(stock_of(each.render_scene).stresses(each.forms)) for each in sights)
        for number, sight in enumerate(sights):
            stock = stock_of(sight.render_scene)
            stock.deform(sight.forms, stress_map.shades(stock.stresses(sight.forms), top) if top else {})
            floors = sorted({item.node for item in stock.items if item.is_plane} if shot.lowers_floor else ())
            poses = sight.poses.copy()
            poses[floors, 2, 3] = np.minimum(poses[floors, 2, 3], outline[:, 2].min())
            if shot.camera is None:
                views = [free_view(pose, float(np.linalg.norm(pose[:3, 3] - target)), (width, height))]
            else:
                views = side_by_side(*sight.cameras[shot.camera], (width, height))
            moment = Moment(stock, poses, sight.clouds)
            image = Image.fromarray(
                np.hstack([renderer.color(moment, view.seeded("", number), scale) for view in views])
            )
            image = image.resize(shot.size, Image.Resampling.LANCZOS)
            if top:
                stress_map.draw_legend(image, top)
            yield image


_stocks: WeakKeyDictionary[Drawing, Stock] = WeakKeyDictionary()


def framed_picture(drawing: Drawing, size: Any, angles: tuple[float, float]) -> NDArray[np.uint8]:
    """`World.render`. The meshes stay on the graphics card from one call to the next."""
    (width, height), sight = checked_size(size), drawing.sight()
    with headless.current():
        from ambf_sim.render.renderer import Moment
        from ambf_sim.render.stock import Stock

        if not (stock := _stocks.get(drawing)) or stock.render_scene is not sight.render_scene:
            stock = _stocks[drawing] = Stock(sight.render_scene, stock)
        stock.deform(sight.forms)
        pose, target = framing(stock.outline(sight.poses), width / height, angles[0], np.clip(angles[1], -1.57, 1.57))
        view = free_view(pose, float(np.linalg.norm(pose[:3, 3] - target)), (width, height))
        return shared_renderer(False).color(Moment(stock, sight.poses, sight.clouds), view)


def _write_mp4(images: Iterator[Image.Image], file: BinaryIO, rate: float) -> None:
    import av

    first = next(images)
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("h264", Fraction(rate).limit_denominator(1001), options={"crf": "18"})
        stream.width, stream.height = (side + side % 2 for side in first.size)  # H.264 needs even sizes
        for image in itertools.chain([first], images):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.array(image), format="rgb24")))
        container.mux(stream.encode())


def check_length(suffix: str, shot: Shot, count: int) -> None:
    if suffix == ".gif" and count * shot.size[0] * shot.size[1] > _MOST_GIF_PIXELS:
        raise AmbfError(
            f"{count:,} frames of this size are too many for a .gif. Write an .mp4, or use a smaller --size."
        )


def write(images: Iterator[Image.Image], output: OutputFile, rate: float) -> None:
    suffix = output.path.suffix.lower()
    with contextlib.closing(images):  # type: ignore[type-var]
        if suffix == ".mp4":
            with output.open() as file:
                _write_mp4(images, file, rate)
            return
        options = {"save_all": True, "append_images": images, "duration": 1000 / rate, "loop": 0}
        form = Image.registered_extensions()[suffix]
        # Into memory, since Pillow takes a short write to a real file for a whole one.
        next(images).save(packed := io.BytesIO(), form, **(options if suffix == ".gif" else {"quality": 92}))
        output.write(packed.getvalue())
