"""Ghost objects: volumes that notice what is in them, and affect nothing."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ambf_sim.description.layout import Entry
from ambf_sim.poses import IDENTITY, Pose
from ambf_sim.scene.bodies.mounted import Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import Site
from ambf_sim.scene.stage import Stage
from ambf_sim.solvers.bullet.overlaps import Overlaps, Volume
from ambf_sim.solvers.bullet.shapes import create_shapes


class Ghosts:
    """All of one engine's, which are looked at together, and only when one is read."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._ghosts = [each for each in stage.objects if isinstance(each, Ghost) and each.solid]
        self._solids = [each.solid for each in self._ghosts if each.solid]
        self._shapes = create_shapes(stage.engine.bullet, [(solid, IDENTITY) for solid in self._solids])
        links = {body: body.solid for body in stage.owners if body.solid and body not in stage.engine.bodies.homes}
        shapes = create_shapes(stage.engine.bullet, [(solid, IDENTITY) for solid in links.values()])
        self._link_shapes = dict(zip(links, shapes, strict=True))
        self._mounts = list(dict.fromkeys(mount for each in self._ghosts for mount in each.mounts()))
        self._watch: tuple[list[object], Overlaps] | None = None

    def _volume(self, index: int) -> Volume:
        mounts = self._ghosts[index].mounts()
        pose = functools.reduce(Pose.times, (each.local_pose for each in reversed(mounts)))
        top = mounts[-1].parent_object
        return Volume(self._solids[index], self._shapes[index], top.part if isinstance(top, RigidBody) else None, pose)

    def update(self) -> None:
        stage = self._stage
        poses: list[object] = [each.local_pose for each in self._mounts]
        if self._watch is None or self._watch[0] != poses:
            volumes = [self._volume(index) for index in range(len(self._ghosts))]
            self._watch = poses, Overlaps(stage.engine.bodies, stage.engine.body_rows, volumes, self._link_shapes)
            for each in self._ghosts:
                each._sensed = ()
        for index in self._watch[1].update(stage.bodies()):
            bodies = (stage.owners[part] for part in self._watch[1].inside[index])
            self._ghosts[index]._sensed = sorted(bodies, key=lambda body: body.node_number)
        stage.memo[Ghosts] = True


class Ghost(Mounted):
    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        self.solid = site.ghosts[entry]
        self._sensed: Sequence[RigidBody] = ()

    @property
    def sensed(self) -> list[RigidBody]:
        """The bodies that penetrate it, its parent too, in the order in which they were loaded."""
        if Ghosts not in self._stage.memo:
            self._stage.shared(Ghosts).update()
        return list(self._sensed)

    def mounts(self) -> list[Posed]:
        """Itself and what it hangs from, up to a body or the world."""
        mounts: list[Posed] = [self]
        while isinstance(parent := mounts[-1].parent_object, Posed):
            mounts.append(parent)
        return mounts

    def on_build(self) -> None:
        self._stage.shared(Ghosts)  # now, so that the engine is the same whether or not a ghost is ever read
