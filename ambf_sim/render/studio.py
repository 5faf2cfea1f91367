"""Pictures and videos of a World, at the best quality."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from ambf_sim.description.scenery import CameraSpec
from ambf_sim.errors import AmbfError
from ambf_sim.poses import Array
from ambf_sim.render import headless
from ambf_sim.render.views import framing, free_view, side_by_side
from ambf_sim.scene.looks import Forms, Looks

STILLS, VIDEOS = (".png", ".jpg", ".jpeg"), (".mp4", ".gif")
_SUPERSAMPLED_PIXELS = 3_000_000  # a still of up to this size is drawn twice as large, and scaled down
_MOST_GIF_PIXELS = 500_000_000  # Pillow keeps all frames in memory


@dataclass(frozen=True, kw_only=True)
class Shot:
    """`camera` is a node's index. Without one, the scene is framed from `angles`, azimuth and elevation in rad."""

    size: tuple[int, int]
    camera: int | None = None
    angles: tuple[float, float] = (0.6, 0.4)
    lowers_floor: bool = False


def pictures(
    looks: Looks,
    moments: Iterable[tuple[Array, Forms]],
    framed: Iterable[tuple[Array, Forms]],
    shot: Shot,
    *,
    is_still: bool,
) -> Iterator[Image.Image]:
    """A picture for each set of world poses and forms. The view shows the scene as it is in all of `framed`."""
    scale = 2 if is_still and shot.size[0] * shot.size[1] <= _SUPERSAMPLED_PIXELS else 1
    width, height = shot.size[0] * scale, shot.size[1] * scale
    with headless.current():
        from ambf_sim.render.renderer import Moment, Renderer
        from ambf_sim.render.stock import Stock

        renderer, stock = Renderer(is_live=False), Stock(looks)
        outlines = []
        for poses, forms in framed:
            stock.deform(forms)
            outlines.append(stock.outline(poses))
        outline = np.concatenate(outlines)
        pose, target = framing(outline, width / height, *shot.angles)
        floors = sorted({item.node for item in stock.items if item.is_plane} if shot.lowers_floor else ())
        for poses, forms in moments:
            stock.deform(forms)
            poses[floors, 2, 3] = np.minimum(poses[floors, 2, 3], outline[:, 2].min())
            if shot.camera is not None and isinstance(spec := looks.nodes[shot.camera].spec, CameraSpec):
                views = side_by_side(spec, poses[shot.camera], (width, height))
            else:
                views = [free_view(pose, float(np.linalg.norm(pose[:3, 3] - target)), (width, height))]
            moment = Moment(stock, poses)
            image = Image.fromarray(np.hstack([renderer.color(moment, view, scale) for view in views]))
            yield image.resize(shot.size, Image.Resampling.LANCZOS)


def _write_mp4(images: Iterator[Image.Image], path: Path, rate: float) -> None:
    try:
        import av
    except ImportError:
        raise AmbfError("an .mp4 needs PyAV: pip install 'ambf-sim[video]'. A .gif needs nothing.") from None
    first = next(images)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("h264", Fraction(rate).limit_denominator(1001), options={"crf": "18"})
        stream.width, stream.height = (side + side % 2 for side in first.size)  # H.264 needs even sizes
        try:
            for image in itertools.chain([first], images):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.array(image), format="rgb24")))
        finally:  # after Ctrl-C, what there is can be played
            container.mux(stream.encode())


def write(images: Iterator[Image.Image], count: int, shot: Shot, path: Path, rate: float) -> None:
    suffix = path.suffix.lower()
    if suffix == ".gif" and count * shot.size[0] * shot.size[1] > _MOST_GIF_PIXELS:
        raise AmbfError(
            f"{count:,} frames of this size are too many for a .gif. Write an .mp4, or use a smaller --size."
        )
    try:
        with contextlib.closing(images):  # type: ignore[type-var]
            if suffix == ".mp4":
                _write_mp4(images, path, rate)
            elif suffix == ".gif":
                next(images).save(path, save_all=True, append_images=images, duration=1000 / rate, loop=0)
            else:
                next(images).save(path, quality=92)
    except OSError as error:
        raise AmbfError(f"cannot write {path}: {error.strerror or error}.") from None
