"""The command `ambf render`."""

from __future__ import annotations

import argparse
import importlib.util
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ambf_sim import library
from ambf_sim.cli import flags, loading
from ambf_sim.errors import AmbfError
from ambf_sim.outputs import OutputFile, new_folder

if TYPE_CHECKING:
    from ambf_sim.scene.render_scene import Sight
    from ambf_sim.scene.world import World

_USUAL_SIZE = (1280, 960)
_USUAL_VIDEO_SIZE = (960, 720)
_USUAL_DURATION = 3.0  # s
_MOST_FRAMES = 100_000


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,5})[xX](\d{1,5})", text)):
        raise argparse.ArgumentTypeError(f"expected a size such as 640x480, not {text!r}")
    return int(match[1]), int(match[2])


def _run(world: World, start: float, duration: float, interval: float) -> Iterator[Sight]:
    for frame in range(int(duration / interval + 1e-9) + 1):
        world.step(round((start + frame * interval - world.time) / world.timestep))
        yield world.scene.drawing.sight()


def _simulated(world: World, options: argparse.Namespace, duration: float | None) -> tuple[Iterator[Sight], int]:
    """With their number."""
    duration = _USUAL_DURATION if duration is None else duration
    if duration * options.fps > _MOST_FRAMES:
        raise AmbfError(f"a video has at most {_MOST_FRAMES:,} frames. Lower --duration or --fps.")
    return _run(world, options.time, duration, 1 / options.fps), int(duration * options.fps + 1e-9) + 1


def _recorded(world: World, options: argparse.Namespace, duration: float | None, *, is_its_own: bool) -> list[Sight]:
    from ambf_sim.render.playback import sights_in_recording
    from ambf_sim.render.recorded import sights_in_bag

    read = sights_in_recording if is_its_own else sights_in_bag
    count = 1 + (_MOST_FRAMES if duration is None else int(duration * options.fps + 1e-9))
    every = read(world, options.bag, 1 / options.fps, round(options.time * options.fps))
    if not (sights := list(itertools.islice(every, count))):
        raise AmbfError(f"{options.bag} ends before --time {options.time:g}.")
    return sights


def _camera(wanted: str, sights: Sequence[Sight]) -> tuple[str, tuple[int, int]]:
    """Its public name and its resolution."""
    from ambf_sim.scene import checks

    specs = {name: spec for sight in sights[::-1] for name, (spec, _) in sight.cameras.items()}
    name = checks.look_up(wanted, {name: name for name in specs}, "a camera")
    if not all(name in sight.cameras for sight in sights):
        raise AmbfError(f"{name} is in the world for only a part of that time. Choose it with --time and --duration.")
    return name, specs[name].image.resolution


def _sights(
    world: World, options: argparse.Namespace, duration: float | None, *, is_its_own: bool
) -> tuple[Iterator[Sight], int, list[Sight]]:
    """With their number, and those that are known before any is drawn."""
    if options.bag:
        known = _recorded(world, options, duration, is_its_own=is_its_own)
        return iter(known), len(known), known
    return *_simulated(world, options, duration), [world.scene.drawing.sight(forms={})]


def _write_data_set(options: argparse.Namespace) -> None:
    from ambf_sim.render.cameras.data_set import write_data_set
    from ambf_sim.render.cameras.photography import checked_size

    if not options.camera:
        raise AmbfError("--ground-truth needs a --camera to look through.")
    if options.stress is not None:
        raise AmbfError("--stress is for pictures and videos. A data set has the camera's own colours.")
    size = checked_size(options.size) if options.size else None
    with (
        new_folder(options.output) as folder,
        loading.drawn_world(options, is_simulated=not options.bag) as (world, is_its_own),
    ):
        sights, _, known = _sights(world, options, options.duration, is_its_own=is_its_own)
        camera, usual = _camera(options.camera, known)
        if len({bool(each.cameras[camera][0].stereo) for each in known}) > 1:
            raise AmbfError(f"{camera} is stereo for only a part of that time. Choose it with --time and --duration.")
        first = round(options.time * options.fps) / options.fps if options.bag else options.time
        timed = ((first + n / options.fps if options.bag else world.time, each) for n, each in enumerate(sights))
        write_data_set(folder, timed, camera, size or usual)


def _render(options: argparse.Namespace) -> int:
    from ambf_sim.render import studio
    from ambf_sim.render.cameras.photography import checked_size

    if options.ground_truth:
        _write_data_set(options)
        print(f"Wrote {options.output}")
        return 0
    suffix = options.output.suffix.lower()
    is_still = suffix in studio.STILLS
    if not (is_still or suffix in studio.VIDEOS):
        raise AmbfError(f"{options.output} must end in {', '.join(studio.STILLS + studio.VIDEOS)}.")
    if is_still and options.duration is not None:
        raise AmbfError("--duration is for videos; name an .mp4 or .gif. For a later picture, use --time.")
    if suffix == ".gif" and (options.fps > 50 or (100 / options.fps) % 1 > 1e-6):
        raise AmbfError("a .gif counts in hundredths of a second, so --fps must be such as 10, 20, 25 or 50.")
    if suffix == ".mp4" and not importlib.util.find_spec("av"):
        raise AmbfError("an .mp4 needs PyAV: pip install 'ambf-sim[video]'. A .gif needs nothing.")
    output = OutputFile(options.output, force=options.force, inputs=filter(None, [options.bag]))
    is_simulated = not options.bag and (options.time > 0 or not is_still)
    size = checked_size(options.size) if options.size else None
    with loading.drawn_world(options, is_simulated=is_simulated) as (world, own):
        sights, count, known = _sights(world, options, 0.0 if is_still else options.duration, is_its_own=own)
        usual = _USUAL_SIZE if is_still else _USUAL_VIDEO_SIZE
        camera, usual = _camera(options.camera, known) if options.camera else (None, usual)
        shot = studio.Shot(
            size=size or usual,
            camera=camera,
            angles=(math.radians(options.azimuth), math.radians(options.elevation)),
            lowers_floor=not (is_simulated or own) and loading.launch_file(options) == library.LAUNCH_FILE,
            stress=options.stress,
        )
        studio.check_length(suffix, shot, count)
        studio.write(studio.pictures(list(sights), shot, is_still=is_still), output, options.fps)
    if not output.is_stream:
        print(f"Wrote {options.output}")
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("render", help="write a picture of models, or a video of a run or a bag")
    parser.set_defaults(run=_render)
    flags.add_model_flags(parser)
    add, seconds = parser.add_argument_group("the picture").add_argument, flags.number_between(0, 1e6)
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=".png or .jpg; for a video, .mp4 or .gif")
    add(
        "--ground-truth",
        action="store_true",
        help="write a camera's pictures and all that is true of them, into a new folder",
    )
    add("--force", action="store_true", help="replace a file of another kind")
    add("--size", type=_size, metavar="WxH", help="default: the camera's, or 1280x960; for a video, 960x720")
    add("--camera", metavar="NAME", help="look through this camera; otherwise the scene is framed")
    add(
        "--azimuth", type=flags.number_between(-360, 360), default=35.0, metavar="DEGREES", help="from +x (default: 35)"
    )
    add("--elevation", type=flags.number_between(-89, 89), default=22.0, metavar="DEGREES", help="default: 22")
    add("--time", type=seconds, default=0.0, metavar="SECONDS", help="of the picture, or of the video's start")
    add("--duration", type=seconds, metavar="SECONDS", help="of a video (default: 3, or the whole bag)")
    add("--fps", type=flags.number_between(1, 240), default=25.0, metavar="RATE", help="default: 25")
    about = "colour tissue and cloth by stress, up to this or else on a scale that suits them"
    add("--stress", type=flags.number_between(0, 1e12), nargs="?", const=0.0, metavar="PA", help=about)
    add("--bag", type=Path, metavar="FILE", help="draw this recording or bag, and simulate nothing")
