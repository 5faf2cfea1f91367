"""What there is to see of a world."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.kinds import KINDS
from ambf_sim.poses import Array
from ambf_sim.registry import SERVICES
from ambf_sim.scene.bodies.mounted import Mounted, Posed
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import MatterObject, Roster, SceneObject
from ambf_sim.scene.render_scene import Cloud, Forms, RenderNode, RenderScene
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.variations import Variation, varied

Drawn = RigidBody | Posed | MatterObject


class Drawing:
    """`objects` are in the order of the nodes of `render_scene`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.objects: list[Drawn] = []
        self.render_scene = RenderScene()
        self.clouds: Mapping[str, Cloud] = {}

    def index(self, roster: Roster, variations: Mapping[Entry, Variation]) -> None:
        """After any change to the objects, their parents or their appearance."""
        contents = roster.contents
        placed = [each for each in roster.named.values() if isinstance(each, RigidBody | Posed)]
        pieces = {piece: each for each in placed if isinstance(each, Posed) for piece in each.drawn_pieces}
        self.objects = [*placed, *pieces, *roster.of_type(MatterObject)]
        indices: dict[object, int] = {each: index for index, each in enumerate(self.objects)}
        models = {entry: model for model, entries in contents.models.items() for entry in entries}
        models |= {piece.scene_entry: models[owner.scene_entry] for piece, owner in pieces.items()}
        nodes = []
        for each in self.objects:
            entry, variation = each.scene_entry, variations.get(each.scene_entry, Variation())
            node = RenderNode(each.node_number, each.name, models[entry], entry.spec, color=variation.color)
            if isinstance(each, Posed):
                each.find_parent(placed)
                spec = varied(each.drawn_spec, variation) if isinstance(each, Mounted) else each.drawn_spec
                node = replace(node, spec=spec, parent=indices.get(each.parent_object), has_rods=each.has_shown_state)
            elif isinstance(each, RigidBody):
                node = replace(node, joints=tuple(joint.part.spec for joint in each.listed_joints))
            nodes.append(node)
        self.render_scene = RenderScene(tuple(nodes), contents.skybox, contents.takes_hulls)

    def local_poses(self) -> Array:
        stage = self._stage
        stage.build()  # which places the wheels
        rows = [
            stage.body(each.part)[:7] if isinstance(each, RigidBody) else sum(each.local_pose, ())
            for each in self.objects
        ]
        return np.array(rows).reshape(-1, 7)

    def forms(self) -> Forms:
        """Of the objects whose shape changes."""
        forms = {}
        for each in (each for each in self.objects if each.has_shown_state):
            draw, shown = KINDS[each.scene_entry.spec.kind].resolve("draw"), each.shown_state()
            forms[each.node_number] = draw(shown) if draw else shown
        return forms

    def photograph(self, camera: SceneObject, wanted: Mapping[str, Any]) -> Any:
        poses, times = (
            self.render_scene.world_poses(self.local_poses()),
            (self._stage.steps * self._stage.timestep, time.time()),
        )
        index = next(index for index, each in enumerate(self.objects) if each is camera)
        return SERVICES["photography"](
            self, self.render_scene, poses, self.forms(), self.clouds.values(), index, times, wanted
        )
