"""Launch, world and colour files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ambf_sim.description.adf.fields import Block, Document, Value
from ambf_sim.description.adf.model import HABITUAL_HEADER_KEYS, ModelSpec, read_objects
from ambf_sim.description.specs.common import Color, Extras, FileContext, read_extras
from ambf_sim.errors import DescriptionError, Origin
from ambf_sim.poses import Vector

_SKYBOX_FACES = ("right", "left", "top", "bottom", "front", "back")


@dataclass(frozen=True, kw_only=True)
class WorldSpec:
    """A world file. `scenery` holds its own cameras and lights, as if they were a model."""

    namespace: str
    gravity: Vector
    environment: Path | None
    skybox: tuple[Path, ...]
    scenery: ModelSpec


@dataclass(frozen=True, kw_only=True)
class LaunchSpec:
    """A launch file. `menu` lists the models that may be chosen; they need not exist."""

    path: Path
    world: WorldSpec
    colors: Mapping[str, Color]
    input_devices: Path | None
    menu: tuple[Path, ...]
    extras: Extras
    warnings: tuple[str, ...]

    def entry(self, index: int) -> Path:
        if not 0 <= index < len(self.menu):
            extent = f"runs from 0 to {len(self.menu) - 1}" if self.menu else "is empty"
            raise DescriptionError(
                Origin(self.path, key="multibody configs").describe(f"has no entry {index}; the list {extent}.")
            )
        return self.menu[index]


def read_colors(path: Path) -> dict[str, Color]:
    root = Document(path, "a colours file").root
    colors = {}
    for name in root.keys():
        r, g, b, a = (root.child(name)[key].integer() / 255 for key in "rgba")
        colors[name] = r, g, b, a
    return colors


def _skybox(block: Block) -> tuple[Path, ...]:
    block.accept("shaders")
    folder = block.optional("path", Value.path)
    return tuple(block[face].file(folder) for face in _SKYBOX_FACES) if block.keys() else ()


def read_world(path: Path) -> WorldSpec:
    document = Document(path, "an ADF world")
    root = document.root
    root.accept("enclosure")
    root.optional("max iterations", Value.integer)  # no update is ever cut short, so there is nothing to limit
    namespace = root.get("namespace", Value.text, "")
    context = FileContext(namespace=namespace, visual_folder=path.parent, collision_folder=path.parent)
    return WorldSpec(
        namespace=namespace,
        gravity=root.get("gravity", Value.xyz, (0.0, 0.0, -9.8)),
        environment=root.optional("environment", Value.path),
        skybox=_skybox(root.child("skybox")),
        scenery=ModelSpec(
            path=path,
            objects=read_objects(root, context, "lights", "cameras"),
            extras=read_extras(root),
            warnings=document.finish(HABITUAL_HEADER_KEYS),
        ),
    )


def read_launch(path: Path) -> LaunchSpec:
    document = Document(path, "a launch file")
    root = document.root
    if "bodies" in root and "multibody configs" not in root:
        raise root.error("is a model, not a launch file. Give it to -a or World.load.")
    colors: dict[str, Color] = {}
    if color_file := root.find("color config"):
        try:
            colors = read_colors(color_file.path())
        except DescriptionError as error:  # AMBF 2.0 never opens this file, so working set-ups may lack it
            color_file.warn(f"named colours will be grey. {error}")
    return LaunchSpec(
        path=path,
        world=read_world(root["world config"].path()),
        colors=colors,
        input_devices=root.optional("input devices config", Value.path),
        menu=tuple(item.path() for item in root.each("multibody configs")),
        extras=read_extras(root),
        warnings=document.finish(),
    )
