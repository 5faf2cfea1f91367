"""Reading the files that an object is drawn from, without drawing it."""

from __future__ import annotations

from collections.abc import Iterator

from ambf_sim.description.specs.attachments import ShownSpec, VehicleSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import ObjectSpec
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.description.specs.soft_bodies import SoftBodySpec
from ambf_sim.geometry.meshes import MeshError, load_mesh
from ambf_sim.render.materials import read_image, read_library, warn_once

__all__ = ["read_drawn_files"]


def _drawn_meshes(spec: ObjectSpec) -> Iterator[MeshFile]:
    geometries: list[object] = []
    if isinstance(spec, BodySpec | ShownSpec | SoftBodySpec) and spec.appearance.visible:
        geometries += spec.appearance.geometry, *(part.geometry for part in getattr(spec, "visual_parts", ()))
    if isinstance(spec, VehicleSpec):
        geometries += (wheel.mesh for wheel in spec.wheels)
    return (each for each in geometries if type(each) is MeshFile)  # a height map has been read for its collisions


def read_drawn_files(spec: ObjectSpec) -> None:
    """Logs a warning for each mesh, material library or texture that a picture would have to do without."""
    for file in _drawn_meshes(spec):
        try:
            is_empty = not len(load_mesh(file.path).faces)
        except MeshError as error:
            warn_once(file.origin.describe(f"cannot draw {file.title}: {error}."))
            continue
        if is_empty and not isinstance(spec, SoftBodySpec):  # a thread has only lines
            warn_once(file.origin.describe(f"{file.title} has no triangles, so nothing is drawn."))
        if file.path.suffix.lower() == ".obj":
            for texture in filter(None, {finish.texture for finish in read_library(file.path).values()}):
                read_image(texture)
