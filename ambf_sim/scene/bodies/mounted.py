"""Objects that are a pose in their parent's frame, such as cameras and lights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ambf_client.picture import BACKGROUND_RULE, Picture, is_image, serial_of
from ambf_sim.description.layout import Entry, find
from ambf_sim.description.specs.common import Reference
from ambf_sim.description.specs.scenery import MountedSpec
from ambf_sim.errors import CommandError, listing, quote, suggestion
from ambf_sim.poses import Array, Numbers, Pose
from ambf_sim.scene import checks
from ambf_sim.scene.bodies import optics
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import MatterObject, SceneObject, Site
from ambf_sim.state.journal import command

__all__ = ["MountedMatter"]


class Posed(SceneObject):
    can_be_remounted: ClassVar[bool] = False  # whether the scene graph may give it another parent or place

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, MountedSpec)
        self._spec = entry.spec
        self.local_pose = entry.spec.location
        self.parent_object: SceneObject | None = None
        self.drawn_pieces: Sequence[Attached] = ()  # drawn with it, but no objects of their own

    @property
    def parent_name(self) -> str:
        """As the file gives it; empty for the world."""
        return self._spec.parent.text if self._spec.parent else ""

    @property
    def position(self) -> Array:
        """In the parent's frame."""
        return np.array(self.local_pose.position)

    @property
    def quaternion(self) -> Array:
        return np.array(self.local_pose.quaternion)

    @property
    def drawn_spec(self) -> MountedSpec:
        return self._spec

    def world_frame(self) -> Array:
        if isinstance(self.parent_object, RigidBody):
            return self._stage.coupler.motion(self.parent_object.part).frame @ self.local_pose.matrix
        if isinstance(self.parent_object, Posed):
            return self.parent_object.world_frame() @ self.local_pose.matrix
        return self.local_pose.matrix

    def find_parent(self, candidates: Iterable[SceneObject]) -> None:
        raise NotImplementedError

    def remount(self, entry: Entry, site: Site) -> None:
        """Go on as the same object, with another parent or place."""
        assert isinstance(entry.spec, MountedSpec)
        self.scene_entry, self._spec, self.local_pose, self.parent_object = entry, entry.spec, entry.spec.location, None


class Attached(Posed):
    """It stays where its file put it, on a body that it cannot exist without."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.carrier_part = site.contents.bodies[entry.ends[0]]

    def find_parent(self, candidates: Iterable[SceneObject]) -> None:
        self.parent_object = self._roster.owner(self.carrier_part, RigidBody)

    def remount(self, entry: Entry, site: Site) -> None:
        super().remount(entry, site)
        self.carrier_part = site.contents.bodies[entry.ends[0]]
        self.reset_state()


class MountedState(NamedTuple):
    """`parameters` are those of a camera or light that differ from its file's."""

    pose: Pose
    parameters: Mapping[str, Any] = {}


class Mounted(Posed):
    """It can be moved, and may hang from anything that has a pose."""

    state_record = MountedState
    can_be_remounted = True

    def set_pose(self, position: Numbers, quaternion: Numbers | None = None) -> None:
        self._place(checks.pose(position, self.local_pose.quaternion if quaternion is None else quaternion, self.name))

    @command("set")
    def _place(self, pose: Pose) -> None:
        self.local_pose = pose
        self._own_stage.memo.clear()  # a ghost may have moved

    def hangs_from(self, other: SceneObject) -> bool:
        return self is other or (isinstance(self.parent_object, Mounted) and self.parent_object.hangs_from(other))

    def find_parent(self, candidates: Iterable[SceneObject]) -> None:
        """A parent may come with a later model. Until then, and after it has gone, the pose is in the world."""
        if not self.parent_name or (self.parent_object and self.parent_object.is_in_world):
            return
        usable = {
            each.scene_entry: each for each in candidates if not (isinstance(each, Mounted) and each.hangs_from(self))
        }
        keys = {entry.key: entry for entry in usable}
        own = {key: entry for key, entry in keys.items() if entry.suffix == self.scene_entry.suffix}
        own = {key: entry for key, entry in own.items() if entry.spec.origin.file == self._spec.origin.file}
        found = find(self.parent_name, {} if self.scene_entry.is_remounted else own, keys)
        found = found or next((entry for key, entry in keys.items() if self.parent_name in key), None)
        self.parent_object = usable[found] if found else None

    def save_state(self) -> MountedState:
        return MountedState(self.local_pose)

    def restore_state(self, saved: MountedState) -> None:
        self.local_pose = saved.pose

    @command("reset")
    def reset_state(self) -> None:
        self.local_pose = self._spec.location


class MountedMatter(MatterObject, Mounted):
    """Matter that keeps its place in a frame, which can be moved and may hang from anything that has a pose."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.world: Any = site.world

    @property
    def carrier(self) -> RigidBody | None:
        """The body that moves it."""
        above = self.parent_object
        while isinstance(above, Posed):
            above = above.parent_object
        return above if isinstance(above, RigidBody) else None


class Optical(Mounted):
    """A camera or a light. It has the parameters that AMBF gives it on ROS."""

    is_restored_last = True

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._on_respecified = site.on_respecified
        self._loaded = self._spec
        self._changed: dict[str, Any] = {}

    @property
    def parameters(self) -> dict[str, Any]:
        return optics.parameters_of(self._loaded) | {"parent_name": self.parent_name} | self._changed

    def set_parameters(self, /, **values: Any) -> None:
        """All of them, or none if one is refused. Under a new parent it keeps its `position` and `quaternion`."""
        self.require_in_world()
        known = self.parameters
        for name in values.keys() - known.keys():
            raise CommandError(
                f"{self.name} has no parameter {quote(name)}.{suggestion(name, known)} It has {listing(known)}."
            )
        try:
            checked = {
                name: self._parent_key(value) if name == "parent_name" else optics.checked(name, value)
                for name, value in values.items()
                if not np.array_equal(value, known[name])
            }
            self._take_changes(self._changed | checked)
        except CommandError as error:
            raise CommandError(f"{self.name}: {error}") from None

    def _parent_key(self, name: Any) -> str:
        if name == "":
            return ""
        parent = checks.refer(name, [each for each in self._roster.objects if _can_carry(each)], "a parent")
        if isinstance(parent, Mounted) and parent.hangs_from(self):
            raise CommandError(f"it cannot hang from {parent.name}, as it would be below itself.")
        return parent.scene_entry.key

    def _respecify(self, changed: dict[str, Any]) -> None:
        """In place, since the world knows an entry by its identity."""
        spec = optics.with_parameters(self._loaded, changed)
        if (key := changed.get("parent_name")) is not None:
            spec = replace(spec, parent=Reference(key, spec.origin) if key else None)
        vars(self.scene_entry)["spec"] = self._spec = spec
        self._changed = changed

    @command("parameters")
    def _take_changes(self, changed: dict[str, Any]) -> None:
        if changed == self._changed:
            return
        old_parent = self.parent_name
        self._respecify(changed)
        if self.parent_name != old_parent:
            self.parent_object = None
        self._stage.memo.clear()  # a ghost may hang from it
        self._on_respecified()

    def remount(self, entry: Entry, site: Site) -> None:
        super().remount(entry, site)
        self._loaded = replace(self._loaded, parent=self._spec.parent, location=self._spec.location)
        self._respecify({name: value for name, value in self._changed.items() if name != "parent_name"})

    def save_state(self) -> MountedState:
        return MountedState(self.local_pose, dict(self._changed))

    def restore_state(self, saved: MountedState) -> None:
        self.local_pose = saved.pose
        self._take_changes(dict(saved.parameters))


def _can_carry(each: SceneObject) -> bool:
    return isinstance(each, RigidBody | Posed)


class Camera(Optical):
    """It looks along its -x, with y to the right and z up."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self._photograph = site.photograph

    def capture(
        self,
        *,
        color: bool = True,
        depth: bool = True,
        segmentation: bool = True,
        size: tuple[int, int] | None = None,
        eye: str | None = None,
        effects: bool = True,
        normals: bool = False,
        disparity: bool = False,
        flow_from: Picture | None = None,
        background: Any = None,
    ) -> Picture:
        """Draw the world as it is now.

        `size` is width and height. A stereo `eye` is "left", "right" or "both". `effects` are shadows and smooth edges.
        `flow_from` is an earlier picture, whose pixels are followed into this one. `background` is an RGB image that
        shows in place of the sky.
        """
        self.require_in_world()
        if not (background is None or is_image(background)):
            raise CommandError(BACKGROUND_RULE)
        wanted = {
            "color": color,
            "depth": depth,
            "segmentation": segmentation,
            "size": size,
            "eye": eye,
            "effects": effects,
            "normals": normals,
            "disparity": disparity,
            "flow_from": serial_of(flow_from),
            "background": background,
        }
        picture: Picture = self._photograph(self, wanted)
        return picture


class Light(Optical):
    """A spot light that shines along its +x."""
