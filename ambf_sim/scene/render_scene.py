"""What a renderer needs to know of a World, as data that another process can be sent."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambf_sim.description.specs.attachments import ShownSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.common import Color, ObjectSpec
from ambf_sim.description.specs.joints import JointSpec
from ambf_sim.description.specs.scenery import CameraSpec, VolumeSpec
from ambf_sim.geometry.voxels import VoxelGrid
from ambf_sim.model.soft_mesh import SoftMesh
from ambf_sim.model.stresses import Laws
from ambf_sim.poses import IDENTITY, Array, Vector, rotations_of
from ambf_sim.state.schema import Field

MAX_POINTS = 1_000_000  # in all clouds together
SMOKE_LIFE = 5.0  # s: after which a puff has cleared


@dataclass(frozen=True, eq=False)
class RenderNode:
    """An object that has a pose.

    Attributes:
        number: From 1, and never used twice in a World. Segmentation images hold it.
        kind: Such as "rigid body". In another process the spec of a package's own kind is a bare `ObjectSpec`.
        parent: The index of the node in whose frame its pose is.
        joints: Those that a body lists.
        color: In place of its materials' own.
        has_form: Whether it is drawn from its state, as one of `FORM_TYPES`.
    """

    number: int
    name: str
    model: str
    kind: str
    spec: ObjectSpec
    parent: int | None = None
    joints: tuple[JointSpec, ...] = ()
    color: Vector | None = None
    has_form: bool = False

    @property
    def has_surface(self) -> bool:
        """Whether a camera could see it."""
        return self.has_form or isinstance(self.spec, BodySpec | ShownSpec | VolumeSpec)


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points in the frame of the node with the number `parent`, or with 0, of the world. `size` is in pixels."""

    points: Annotated[NDArray[np.float32], Field(("points", 3), "m", dtype=np.float32)]
    parent: int
    size: float
    color: Vector


class Form(NamedTuple):
    """A soft body at one time. Its node stays at the world's origin."""

    uncut: Annotated[SoftMesh, Field(changes="rarely", has_own_lengths=True)]
    mesh: Annotated[SoftMesh, Field(changes="rarely")]
    radius: Annotated[float, Field(unit="m", changes="rarely")]
    positions: Annotated[Array, Field(("nodes", 3), "m")]
    laws: Annotated[Laws | None, Field(changes="rarely")] = None


class Drops(NamedTuple):
    """Particles at one time, in the world, which are drawn as one liquid.

    Attributes:
        colors: Red, green, blue and opacity.
        size: A particle stands for a cube of this edge.
        label_color: For a camera that draws flat labels. Without one, it is the particles' mean colour.
    """

    positions: Annotated[Array, Field(("particles", 3), "m")]
    colors: Annotated[NDArray[np.float32], Field(("particles", 4), dtype=np.float32)]
    size: Annotated[float, Field(unit="m", changes="rarely")]
    label_color: Annotated[Color | None, Field(changes="rarely")] = None
    is_visible: Annotated[bool, Field(changes="rarely")] = True


class Burns(NamedTuple):
    """What one cautery has done to one soft body.

    Attributes:
        places: Of its spots, in that body's mesh at rest.
        charring: From 0 for a spot that has only just been sealed, to 1.
        sealed: Nodes. The faces of a cut are burnt between them.
    """

    places: Annotated[Array, Field(("spots", 3), "m")]
    charring: Annotated[Array, Field(("spots",))]
    radius: Annotated[float, Field(unit="m")]
    sealed: Annotated[NDArray[np.int64], Field(("sealed",), dtype=np.int64)]


class Smoke(NamedTuple):
    """Where in the world, and when, a cautery of this `radius` has made each puff. It is `time` now."""

    origins: Annotated[Array, Field(("puffs", 3), "m")]
    births: Annotated[Array, Field(("puffs",), "s")]
    time: Annotated[float, Field(unit="s")]
    radius: Annotated[float, Field(unit="m")]


class Rods(NamedTuple):
    """Rods with round ends, at one time. The ends are in an actuator's own frame, and for matter, in the world.

    A cautery has no rods, but `burns`, by the soft body's name, and `smoke`.
    """

    positions: Annotated[Array, Field(("rods", 2, 3), "m")]
    radii: Annotated[Array, Field(("rods",), "m")]
    colors: Annotated[NDArray[np.float32], Field(("rods", 3), dtype=np.float32)]
    burns: Annotated[Mapping[str, Burns] | None, Field(changes="rarely")] = None
    smoke: Annotated[Smoke | None, Field(changes="rarely")] = None


class Voxels(NamedTuple):
    """A `VoxelGrid` at one time, in its object's frame.

    Attributes:
        counts: Along z, y and x.
        packed, packed_depths: Its values and depths at load, compressed by zlib. The depths of labels are left out.
        removed: The voxels that have gone since, by their places among those values.
        shown_share: Of each side, about its middle. The rest is cut away.
    """

    counts: Annotated[tuple[int, int, int], Field(changes="rarely")]
    packed: Annotated[bytes, Field(changes="rarely")]
    packed_depths: Annotated[bytes, Field(changes="rarely")]
    palette: Annotated[NDArray[np.uint8], Field((256, 3), dtype=np.uint8, changes="rarely")]
    placement: Annotated[Array, Field((4, 4), changes="rarely")]
    removed: Annotated[NDArray[np.uint32], Field(("removed",), dtype=np.uint32, changes="grows")]
    shown_share: Annotated[tuple[float, float, float], Field(changes="rarely")] = (1.0, 1.0, 1.0)

    @classmethod
    def of(cls, grid: VoxelGrid) -> Voxels:
        """With nothing removed."""
        depths, (z, y, x) = _packed(grid.depths) if grid.is_graded else b"", grid.values.shape
        return cls((z, y, x), _packed(grid.values), depths, grid.palette, grid.placement, np.zeros(0, np.uint32))


def _packed(voxels: NDArray[np.uint8]) -> bytes:
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return packer.compress(voxels.data) + packer.flush()


AnyForm = Form | Drops | Rods | Voxels
FORM_TYPES: Mapping[str, type] = {each.__name__: each for each in (Form, Drops, Rods, Voxels)}
Forms = Mapping[int, AnyForm]  # by the node's number


@dataclass(frozen=True, eq=False)
class RenderScene:
    nodes: tuple[RenderNode, ...] = ()
    skybox: tuple[Path, ...] = ()
    takes_hulls: bool = False

    def world_poses(self, local: Array) -> Array:
        """A transform for each node, from rows of position and quaternion in the parents' frames."""
        poses = np.tile(IDENTITY, (len(local), 1, 1))
        with np.errstate(all="ignore"):  # a diverged world is still drawn
            poses[:, :3, :3], poses[:, :3, 3] = rotations_of(local[:, 3:]), local[:, :3]
        relative = poses.copy()
        for index, node in enumerate(self.nodes):
            while node.parent is not None:
                poses[index], node = relative[node.parent] @ poses[index], self.nodes[node.parent]
        return poses


class Sight(NamedTuple):
    """All that there is to see of a world at one time. `poses` are in the world."""

    render_scene: RenderScene
    poses: Array
    forms: Forms
    clouds: tuple[Cloud, ...]

    @property
    def cameras(self) -> dict[str, tuple[CameraSpec, Array]]:
        """With their poses, by name."""
        nodes = zip(self.render_scene.nodes, self.poses, strict=True)
        return {node.name: (node.spec, pose) for node, pose in nodes if isinstance(node.spec, CameraSpec)}
