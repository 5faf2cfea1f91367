"""The contact sensor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.sensors import ContactSensorSpec
from ambf_sim.poses import Array
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.objects import Site
from ambf_sim.scene.sensors.base import Sensor
from ambf_sim.solvers.bullet.contacts import Touch

_MOST_POINTS = 32  # for each body


class Contact(NamedTuple):
    """Another body; points on it, with its normals and their signed distances; and its force on the parent."""

    body: RigidBody | SoftBody
    points: Array
    normals: Array
    distances: Array
    force: Array


class ContactSensor(Sensor):
    """Lists what touched its parent in the last step."""

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ContactSensorSpec)
        self._threshold = entry.spec.distance_threshold
        self.most_points = _MOST_POINTS if entry.spec.reports_details else 0
        self._restored: tuple[int, Mapping[str, Sequence[Touch]]] = (-1, {})

    @property
    def contacts(self) -> list[Contact]:
        """In the order in which the bodies were loaded. All is in world axes."""
        contacts = []
        for body, touches in self.touches():
            points, normals, distances, forces = map(np.array, zip(*touches, strict=True))
            details = (each[: self.most_points] for each in (points, normals, distances))
            contacts.append(Contact._make((body, *details, forces.sum(axis=0))))
        return contacts

    @property
    def force(self) -> Array:
        """The sum of all contacts' forces on its parent, friction included."""
        total: Array = sum((contact.force for contact in self.contacts), np.zeros(3))
        return total

    def touches(self) -> list[tuple[RigidBody | SoftBody, Sequence[Touch]]]:
        stage, (step, restored) = self._stage, self._restored
        engine = stage.engine
        if step == stage.steps and not engine.has_stepped:
            return [(body, restored[body.name]) for body in stage.touchable.values() if body.name in restored]
        found = engine.touches(self.carrier_part, self._threshold)
        return sorted(
            ((stage.touchable[part], each) for part, each in found.items()), key=lambda pair: pair[0].node_number
        )

    def save_state(self) -> Any:
        return self._stage.steps, {body.name: tuple(touches) for body, touches in self.touches()}

    def restore_state(self, saved: Any) -> None:
        self._restored = saved

    def reset_state(self) -> None:
        self._restored = (-1, {})
