"""What the mechanism compiler takes and gives. Throughout, a body's frame is its inertial frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from ambf_sim.description.specs.joints import Freedom
from ambf_sim.poses import Array, Pose, Vector, Z
from ambf_sim.state.schema import Field

LinkMotion = Literal["static", "free", "fixed", "slide", "turn", "ball"]
DEGREES: dict[LinkMotion, int] = {"static": 0, "free": 6, "fixed": 0, "slide": 1, "turn": 1, "ball": 3}


class Gear(NamedTuple):
    """A joint's position is `ratio` times that of the joint with the index `leader`, plus `offset`."""

    leader: int
    ratio: float
    offset: float


@dataclass(frozen=True, eq=False)
class Edge:
    """A joint between the bodies with these indices, with its frame in each."""

    parent: int
    child: int
    in_parent: Array
    in_child: Array
    freedoms: tuple[Freedom, ...]
    is_passive: bool = False
    has_feedback: bool = False
    gear: Gear | None = None

    @property
    def degrees(self) -> int:
        return sum(DEGREES[freedom.motion] for freedom in self.freedoms if not freedom.is_locked)


@dataclass(eq=False)
class Link:
    """One link of a tree: `origin` in the parent link, then its own motion.

    Attributes:
        body: The body that this link carries, at `body_frame`. Without one the link is massless.
        is_twin: It carries a share of that body's mass and no shape, and moves with the body itself.
        edge, freedom: The joint, and which of its freedoms, that this link realises. Slack has no freedom.
        is_reversed: The tree runs through that joint from child to parent.
        starts_tree: A twin that is the base of a further Bullet multibody, as the first one was full.
    """

    parent: Link | None
    origin: Array
    motion: LinkMotion
    body_frame: Array
    axis: Vector = Z
    low: float = -math.inf
    high: float = math.inf
    body: int | None = None
    is_twin: bool = False
    edge: int | None = None
    freedom: int | None = None
    is_reversed: bool = False
    starts_tree: bool = False

    @cached_property
    def poses(self) -> tuple[Pose, Pose]:
        """`origin` and `body_frame`, which every new solver needs."""
        return Pose.of(self.origin), Pose.of(self.body_frame)

    @property
    def size(self) -> int:
        """What it takes up of a multibody's limited number of links and of coordinates."""
        return 4 if self.motion == "ball" else 1

    def ancestry(self) -> list[Link]:
        """This link and those above it, up to the root."""
        links = [self]
        while (parent := links[-1].parent) is not None:
            links.append(parent)
        return links


@dataclass(frozen=True, eq=False)
class Weld:
    """Holds a twin to the link that it copies, at `anchor` in the frame of their body."""

    twin: Link
    original: Link
    anchor: Vector


class Coupling(NamedTuple):
    """follower = ratio leader + offset"""

    follower: Link
    leader: Link
    ratio: float
    offset: float


class Loop(NamedTuple):
    """An independent loop.

    Attributes:
        edge: The joint that closes it.
        constraints: How many freedoms the closure removes; 0 when other joints already imply it.
        misfit: The distance in metres by which the loop cannot close.
    """

    edge: int
    constraints: int
    misfit: float


class Coordinates(NamedTuple):
    """The state of a mechanism, one row for each link.

    A root has a position and a quaternion, then a linear and an angular velocity, in the world. A ball has a
    quaternion and an angular velocity in its own axes. A slide or turn uses the first column.
    """

    positions: Annotated[Array, Field(("links", 7), "m or rad")]
    velocities: Annotated[Array, Field(("links", 6), "m/s or rad/s")]


@dataclass(frozen=True, eq=False)
class Plan:
    """Links in depth-first order, so a parent comes before its children."""

    edges: tuple[Edge, ...]
    links: tuple[Link, ...]
    welds: tuple[Weld, ...] = ()
    couplings: tuple[Coupling, ...] = ()
    loops: tuple[Loop, ...] = ()

    @cached_property
    def index(self) -> dict[Link, int]:
        return {link: number for number, link in enumerate(self.links)}

    @cached_property
    def trees(self) -> list[list[Link]]:
        """The links of each Bullet multibody, its base first."""
        tree_of: dict[Link, list[Link]] = {}
        trees = []
        for link in self.links:
            if link.parent is None or link.starts_tree:
                tree_of[link] = [link]
                trees.append(tree_of[link])
            else:
                tree_of[link] = tree_of[link.parent]
                tree_of[link].append(link)
        return trees
