"""Draws docs/images/aerial_tasks.jpg and aerial_vehicles.jpg."""

from pathlib import Path

import gymnasium
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial.transform import Rotation

import ambf_sim.learning  # noqa: F401

TILE = (400, 300)
VEHICLES = ("ua_quad", "ua_hexa", "fa_hexa", "omni_hexa")


def photograph(env, target, offset, label):
    camera, back = env.world["overview_camera"], np.divide(offset, np.linalg.norm(offset))
    right = np.cross((0, 0, 1), back) / np.hypot(*back[:2])
    camera.set_pose(np.add(target, offset), Rotation.from_matrix(np.c_[back, right, np.cross(back, right)]).as_quat())
    tile = Image.fromarray(env.render()).resize(TILE, Image.LANCZOS)
    ImageDraw.Draw(tile).text((8, 276), label, "black", ImageFont.load_default(16))
    return tile


def task_tile(name):
    with gymnasium.make(name, render_mode="rgb_array") as env:
        env.reset(seed=1)
        actions, is_over = [], False
        while not is_over:
            actions.append(env.expert_action())
            is_over = any(env.step(actions[-1])[2:4])
        env.reset(seed=1)
        for action in actions[: round(len(actions) * (0.62 if "Window" in name or "Lemon" in name else 0.9))]:
            env.step(action)
        return photograph(env, env.task.tool - (0.35, 0, 0.1), (-1.3, -1.6, 0.7), name)


def vehicle_tile(name):
    with gymnasium.make("ambf/NDT-v0", vehicle=name, render_mode="rgb_array") as env:
        env.reset(seed=0)
        reach = env.task.tool[0]
        return photograph(env, (reach / 4, 0, 1.03), np.multiply((0.6, -1.2, 0.6), 0.45 + reach * 0.8), name)


def save(tiles, columns, name):
    sheet = Image.new("RGB", (columns * TILE[0], len(tiles) // columns * TILE[1]))
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (number % columns * TILE[0], number // columns * TILE[1]))
    sheet.save(Path(__file__).parent / "images" / name, quality=85)


names = [name for name, spec in gymnasium.registry.items() if spec.kwargs.get("task", "").startswith("ambf_aerial.")]
save([task_tile(name) for name in names], 3, "aerial_tasks.jpg")
save([vehicle_tile(name) for name in VEHICLES], 4, "aerial_vehicles.jpg")
