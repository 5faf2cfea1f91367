"""Draws docs/images/fluids.jpg."""

from pathlib import Path

import numpy as np
from PIL import Image

from ambf_sim import World

with World() as world:
    world.load("suction")
    world.vary("default_camera", zoom=1.9)
    tiles, mouth = [], world.kinematics("psm1/tip", joints=["yaw", "pitch", "insertion"])
    for wrist, nozzle, steps in (((0.004, 0.02, 0.052), "irrigation", 900), ((0.004, 0.012, 0.031), "suction", 2200)):
        world["/PSM1"].move_jp(np.pad(mouth.inverse(wrist).positions, (0, 3)))
        world.step(1000)
        world[f"psm1/{nozzle}"].actuate()
        world.step(steps)
        tiles.append(world["default_camera"].capture(size=(1400, 1000), depth=False, segmentation=False).color)
        world[f"psm1/{nozzle}"].release()
picture = Image.fromarray(np.hstack(tiles)).resize((1400, 500), Image.LANCZOS)
picture.save(Path(__file__).with_name("images") / "fluids.jpg", quality=90)
