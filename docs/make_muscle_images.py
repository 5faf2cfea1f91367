"""Draws docs/images/exoskeleton.jpg and assistance.png."""

import runpy
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from ambf_sim import World

HERE = Path(__file__).parent
CAMERA = """cameras: [eye]
eye: {name: eye, location: {x: 0.45, y: -0.85, z: 1.4}, look at: {x: 0.13, y: 0, z: 1.23},
      up: {x: 0, y: 0, z: 1}, field view angle: 0.6}
"""
example, pictures = runpy.run_path(HERE.parent / "examples" / "exoskeleton" / "assist.py"), []
for seconds in (2.9, 7.0):
    with World() as world, tempfile.TemporaryDirectory() as folder:
        rows = example["hold"](world, seconds)
        Path(folder, "eye.yaml").write_text(CAMERA)
        world.load(Path(folder, "eye.yaml"))
        pictures.append(world["/eye"].capture(size=(600, 560)).color)
Image.fromarray(np.hstack(pictures)).save(HERE / "images" / "exoskeleton.jpg", quality=88)
example["plot"](rows, HERE / "images" / "assistance.png")
