"""The scene graph: a view of a World's objects as a tree."""

from __future__ import annotations

import reprlib
from typing import Any

from ambf_sim.errors import CommandError, NameLookupError
from ambf_sim.poses import NO_TURN, Numbers, Pose
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Attached, Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.loading import changes
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.scene import Scene
from ambf_sim.scene.tree import Tree

__all__ = ["Node"]


def node_of(scene: Scene, wanted: Any) -> Node:
    """A path is tried before a name."""
    if isinstance(wanted, Node):
        wanted = "/" if wanted == Node(scene, None) else wanted.object
    if isinstance(wanted, str):
        try:
            return Node(scene, scene.tree.find(wanted))
        except NameLookupError:
            if wanted.startswith("/") and not any(wanted in name for name in scene.roster.named):
                raise
        wanted = checks.look_up(wanted, scene.roster.named, "an object")
    if not (isinstance(wanted, SceneObject) and wanted in scene.tree.names):
        raise NameLookupError(f"{reprlib.repr(wanted)} is not in this world's scene graph.")
    return Node(scene, wanted)


class Node:
    """A place in the tree. Poses are pairs of a position and a quaternion.

    Attributes:
        object: What it holds; None for the root.
    """

    def __init__(self, scene: Scene, held: SceneObject | None) -> None:
        self._scene = scene
        self.object: Any = held

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Node) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.object)

    def __repr__(self) -> str:
        return f"<Node of {self.object or 'the root'}>"

    @property
    def _tree(self) -> Tree:
        if self.object is not None:
            self.object.require_in_world()
        return self._scene.tree

    @property
    def path(self) -> str:
        return self._tree.path(self.object)

    @property
    def parent(self) -> Node | None:
        return None if self.object is None else Node(self._scene, self._tree.parents[self.object])

    @property
    def children(self) -> list[Node]:
        return [Node(self._scene, each) for each in self._tree.children[self.object].values()]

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
        if not (
            isinstance(self.object, RigidBody) or (isinstance(self.object, Posed) and self.object.can_be_remounted)
        ):
            raise CommandError(f"{self.path} has its place from its file. Edit that, and load it again.")

    def place(self, position: Numbers, quaternion: Numbers = NO_TURN) -> None:
        """Give it this local pose, at once. A body takes along all that is attached to it."""
        self._require_loose()
        each, pose = self.object, checks.pose(position, quaternion, self.path)
        if isinstance(each, Mounted):
            each.set_pose(*pose)
        elif isinstance(each, Attached):
            self._scene.adopt(changes.remount(self._scene.contents, each.scene_entry, each.scene_entry.ends[0], pose))
        else:
            now, wanted = self.world_pose, self._above.times(pose)
            shift = [new - old for new, old in zip(wanted.position, now.position, strict=True)]
            self._scene.move((each,), checks.pose(shift, wanted.times(now.inverse()).quaternion, "a move"))

    def reparent(self, parent: Any) -> None:
        """Move it under a node, path or object. It stays where it is in the world."""
        self._require_loose()
        scene, each, above = self._scene, self.object, node_of(self._scene, parent)
        if above.object is each or above.object in self._tree.below(each):
            raise CommandError(f"{self.path} cannot go under {above.path}: it would be below itself.")
        fits = Posed if isinstance(each, Mounted) else ()
        if not (
            isinstance(above.object, (RigidBody, fits)) or (above.object is None and not isinstance(each, Attached))
        ):
            raise CommandError(f"{self.path} cannot go under {above.path}. Give it a rigid body.")
        entry = None if above.object is None else above.object.scene_entry
        if isinstance(each, RigidBody):
            scene.adopt(changes.reparent(scene.contents, each.scene_entry, entry))
        else:
            pose = above.world_pose.inverse().times(self.world_pose)
            scene.adopt(changes.remount(scene.contents, each.scene_entry, entry, pose))

    def remove(self) -> None:
        """With all below it, and the joints that those have."""
        if self.object is None:
            raise CommandError("the root cannot be removed. Remove its children.")
        leaving = [each.scene_entry for each in (self.object, *self._tree.below(self.object))]
        self._scene.adopt(changes.remove(self._scene.contents, leaving))
