"""Blocks and measurements for the tests of pictures."""

import numpy as np

from adf import body


def xyz(point):
    return dict(zip("xyz", map(float, point), strict=True))


def paint(r, g, b, a=1):
    return {"color rgba": {"r": r, "g": g, "b": b, "a": a}}


def ball(radius, position, mass=0, **keys):
    return body(mass, tuple(map(float, position)), shape="sphere", geometry={"radius": radius}) | paint(1, 0, 0) | keys


def floor():
    return body(0, shape="plane", geometry={"normal": xyz((0, 0, 1)), "offset": 0})


def camera(position, target=(0, 0, 0), **keys):
    return {"location": xyz(position), "look at": xyz(target), **keys}


def model_with(model_file, bodies, **lists):
    """Each of `lists` maps names to blocks, such as `cameras={"eye": ...}`."""
    blocks = {name: {"name": name} | block for listed in lists.values() for name, block in listed.items()}
    return model_file(bodies, **{key.replace("_", " "): list(listed) for key, listed in lists.items()}, **blocks)


def centre_of(mask):
    """Across and down, where a pixel's own centre is at a half."""
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def pixels_of(picture, name):
    return picture.segmentation == next(number for number, known in picture.names.items() if known.endswith(name))


def shaders(folder, color="vec4(gl_FrontLightProduct[0].diffuse.rgb, 1.0)"):
    """A camera's keys, for shaders that paint every surface in `color`."""
    folder.mkdir()
    (folder / "flat.vs").write_text("void main() { gl_Position = ftransform(); }")
    (folder / "flat.fs").write_text(f"void main() {{ gl_FragColor = {color}; }}")
    return {"preprocessing shaders": {"path": folder.name, "vertex": "flat.vs", "fragment": "flat.fs"}}
