"""Draws the pictures in docs/images, except the viewers' screenshots. Needs the `bags` extra, for matplotlib."""

import json
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ambf_sim import World, library

IMAGES = Path(__file__).with_name("images")
EYE, TARGET, LIGHT = np.array((1.0, -0.55, 0.55)), np.array((0.2, 0.0, 0.25)), np.array((0.1, -0.6, 0.9))
COLORS = {"x": "#d62728", "y": "#2ca02c", "z": "#1f5fd6"}


def _camera(position: np.ndarray, target: np.ndarray) -> dict:
    place = {
        key: dict(zip("xyz", point.tolist(), strict=True))
        for key, point in (("location", position), ("look at", target))
    }
    return place | {"field view angle": 0.75}


def _pictures() -> tuple:
    cameras = {
        "eye": _camera(EYE, TARGET),
        "onlooker": _camera(np.array((2.0, 1.15, 1.25)), np.array((0.45, -0.25, 0.4))),
    }
    with tempfile.TemporaryDirectory() as folder, World() as world:
        path = Path(folder, "cameras.yaml")
        path.write_text(json.dumps({"cameras": list(cameras)} | cameras))
        world.load_launch(library.LAUNCH_FILE, [1])
        world.load(path)
        world["arm/base"].set_joint_positions([0, 0.45, 1.4, 1.29, 0.035, 0.035])
        world.step(1500)
        return world["/eye"].capture(), world["/onlooker"].capture(size=(960, 720))


def _arrow(panel, start, end, label: str, color: str) -> None:
    panel.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": color, "lw": 2, "shrinkA": 0})
    beyond = np.add(end, 22 * np.subtract(end, start) / np.hypot(*np.subtract(end, start)))
    panel.text(*beyond, label, color=color, weight="bold", ha="center", va="center")


def frames(picture, overview) -> None:
    def pixel(point):
        x, y, z, _ = np.linalg.solve(overview.pose, (*point, 1))
        return (overview.intrinsics @ (y / -x, z / x, 1))[:2]

    figure = Figure(figsize=(11, 4.7), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.imshow(overview.color)
    (fx, _, cx), (_, fy, cy), _ = picture.intrinsics
    corners = [
        pixel((picture.pose @ (-0.3, 0.3 * a * cx / fx, 0.3 * b * cy / fy, 1))[:3])
        for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))
    ]
    for corner, following in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        left.plot(*np.transpose([pixel(EYE), corner, following]), color="#555", lw=1)
    for axis, name in enumerate("xyz"):
        _arrow(left, pixel(EYE), pixel(EYE + 0.2 * picture.pose[:3, axis]), name, COLORS[name])
    aim = (TARGET - LIGHT) / np.linalg.norm(TARGET - LIGHT)
    left.plot(*pixel(LIGHT), marker="*", color="#e6a700", markersize=18, zorder=5)
    _arrow(left, pixel(LIGHT), pixel(LIGHT + 0.25 * aim), "x", COLORS["x"])
    left.set_title("A camera looks along its \N{MINUS SIGN}x; a light shines along its +x")
    left.axis("off")
    right.imshow(picture.color, extent=(0, 640, 480, 0))
    _arrow(right, (18, 18), (110, 18), "u", "#222")
    _arrow(right, (18, 18), (18, 110), "v", "#222")
    _arrow(right, (cx, cy), (cx + 150, cy), "y", COLORS["y"])
    _arrow(right, (cx, cy), (cx, cy - 90), "z", COLORS["z"])
    right.plot(cx, cy, "o", color=COLORS["x"])
    right.set_title("Its picture: u and v start at the corner; x points at you")
    figure.savefig(IMAGES / "frames.jpg", dpi=100)


def outputs(picture) -> None:
    figure = Figure(figsize=(11, 2.9), layout="constrained")
    color, depth, labels = figure.subplots(1, 3)
    color.imshow(picture.color)
    figure.colorbar(depth.imshow(picture.depth, vmax=3, cmap="magma_r"), ax=depth, shrink=0.8, label="m")
    labels.imshow(picture.segmentation, cmap="tab20", vmin=0, vmax=19, interpolation="nearest")
    for panel, title in ((color, "color"), (depth, "depth"), (labels, "segmentation")):
        panel.set_title(title)
        panel.axis("off")
    figure.savefig(IMAGES / "outputs.jpg", dpi=100)


if __name__ == "__main__":
    own, other = _pictures()
    frames(own, other)
    outputs(own)
