"""The scene graph: a view of a World's objects as a tree."""

from __future__ import annotations

import reprlib
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.poses import NO_TURN, Numbers, Pose
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.constraint import Actuator
from ambf_sim.scene.actuators.custom import CustomActuator
from ambf_sim.scene.bodies.fluid import Fluid
from ambf_sim.scene.bodies.mounted import Attached, Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.sensors.base import Sensor
from ambf_sim.scene.sensors.force_torque import ForceTorqueSensor

if TYPE_CHECKING:
    from ambf_sim.scene.world import World

__all__ = ["Node"]


class Tree:
    """The shape of the graph, until the world's contents next change. None is the root."""

    def __init__(self, world: World) -> None:
        bodies = {entry: world.scene.objects[parent] for entry, parent in world.scene.contents.parents.items()}
        placed = [each for each in world.scene.named.values() if isinstance(each, RigidBody | Posed | SoftBody | Fluid)]
        self.parents = {
            each: each.parent_object if isinstance(each, Posed) else bodies.get(each.scene_entry) for each in placed
        }
        self.children: defaultdict[SceneObject | None, dict[str, SceneObject]] = defaultdict(dict)
        self.names: dict[SceneObject, str] = {}
        for each, parent in self.parents.items():
            siblings, namespace = self.children[parent], parent.name.rpartition("/")[0] + "/" if parent else ""
            name = wanted = checks.dotted(each.name if namespace == "/" else each.name.removeprefix(namespace))
            while name in siblings:
                name = f"{wanted}~{len(siblings)}" if name == wanted else f"{name}~"
            siblings[name], self.names[each] = each, name

    def below(self, top: SceneObject | None) -> Iterator[SceneObject]:
        """Each comes before its children."""
        waiting = list(reversed(self.children[top].values()))
        while waiting:
            yield (each := waiting.pop())
            waiting += reversed(self.children[each].values())

    def path(self, each: SceneObject | None) -> str:
        names = []
        while each is not None:
            names.append(self.names[each])
            each = self.parents[each]  # type: ignore[index]
        return "/" + "/".join(reversed(names))

    def find(self, path: str) -> SceneObject | None:
        found = None
        for name in filter(None, path.split("/")):
            if name not in (known := self.children[found]):
                problem = f"{self.path(found)} has no child {quote(name)}.{suggestion(name, known)}"
                raise NameLookupError(f"{problem} It has {listing(known, name)}.")
            found = known[name]
        return found


def node_of(world: World, wanted: Any) -> Node:
    """A path is tried before a name."""
    if isinstance(wanted, Node):
        wanted = "/" if wanted.object is None and wanted._world is world else wanted.object
    if isinstance(wanted, str):
        try:
            return Node(world, world.scene.tree.find(wanted))
        except NameLookupError:
            if wanted.startswith("/") and not any(wanted in name for name in world.scene.named):
                raise
        wanted = world[wanted]
    if not (isinstance(wanted, SceneObject) and wanted in world.scene.tree.names):
        raise NameLookupError(f"{reprlib.repr(wanted)} is not in this world's scene graph.")
    return Node(world, wanted)


class Node:
    """A place in the tree. Poses are pairs of a position and a quaternion.

    Attributes:
        object: What it holds; None for the root.
    """

    def __init__(self, world: World, held: SceneObject | None) -> None:
        self._world = world
        self.object: Any = held

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Node) and (self._world, self.object) == (other._world, other.object)

    def __hash__(self) -> int:
        return hash(self.object)

    def __repr__(self) -> str:
        return f"<Node of {self.object or 'the root'}>"

    @property
    def _tree(self) -> Tree:
        if self.object is not None:
            self.object._stage  # noqa: B018 - refuses one that has been removed
        return self._world.scene.tree

    @property
    def path(self) -> str:
        return self._tree.path(self.object)

    @property
    def parent(self) -> Node | None:
        return None if self.object is None else Node(self._world, self._tree.parents[self.object])

    @property
    def children(self) -> list[Node]:
        return [Node(self._world, each) for each in self._tree.children[self.object].values()]

    @property
    def world_pose(self) -> Pose:
        if isinstance(self.object, RigidBody):
            return checks.pose(self.object.position, self.object.quaternion, self.object.name)
        return self._above.times(self.object.local_pose) if isinstance(self.object, Posed) else Pose()

    @property
    def local_pose(self) -> Pose:
        """In the parent's frame."""
        above = self._above
        return self.object.local_pose if isinstance(self.object, Posed) else above.inverse().times(self.world_pose)

    @property
    def _above(self) -> Pose:
        return parent.world_pose if (parent := self.parent) else Pose()

    def _require_loose(self) -> None:
        is_loose = isinstance(self.object, RigidBody | Mounted | Sensor | Actuator | CustomActuator)
        if not is_loose or isinstance(self.object, ForceTorqueSensor):
            raise CommandError(f"{self.path} has its place from its file. Edit that, and load it again.")

    def place(self, position: Numbers, quaternion: Numbers = NO_TURN) -> None:
        """Give it this local pose, at once. A body takes along all that is attached to it."""
        self._require_loose()
        each, pose = self.object, checks.pose(position, quaternion, self.path)
        if isinstance(each, Mounted):
            each.set_pose(*pose)
        elif isinstance(each, Attached):
            self._world.scene.adopt(
                self._world.scene.contents.remounted(each.scene_entry, each.scene_entry.ends[0], pose)
            )
        else:
            now, wanted = self.world_pose, self._above.times(pose)
            shift = [new - old for new, old in zip(wanted.position, now.position, strict=True)]
            self._world.move(each, shift, wanted.times(now.inverse()).quaternion)

    def reparent(self, parent: Any) -> None:
        """Move it under a node, path or object. It stays where it is in the world."""
        self._require_loose()
        world, each, above = self._world, self.object, node_of(self._world, parent)
        if above.object is each or above.object in self._tree.below(each):
            raise CommandError(f"{self.path} cannot go under {above.path}: it would be below itself.")
        fits = Posed if isinstance(each, Mounted) else ()
        if not (
            isinstance(above.object, (RigidBody, fits)) or (above.object is None and not isinstance(each, Attached))
        ):
            raise CommandError(f"{self.path} cannot go under {above.path}. Give it a rigid body.")
        entry = None if above.object is None else above.object.scene_entry
        if isinstance(each, RigidBody):
            world.scene.adopt(world.scene.contents.with_parent(each.scene_entry, entry))
        else:
            pose = above.world_pose.inverse().times(self.world_pose)
            world.scene.adopt(world.scene.contents.remounted(each.scene_entry, entry, pose))

    def remove(self) -> None:
        """With all below it, and the joints that those have."""
        if self.object is None:
            raise CommandError("the root cannot be removed. Remove its children.")
        leaving = [each.scene_entry for each in (self.object, *self._tree.below(self.object))]
        self._world.scene.adopt(self._world.scene.contents.without(leaving))
