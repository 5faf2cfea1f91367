"""The contact sensor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.sensors import ContactSensorSpec
from ambf_sim.model.readings import Touch
from ambf_sim.poses import Array, vector
from ambf_sim.scene.objects import Physical, Site
from ambf_sim.scene.sensors.base import Sensor

_MOST_POINTS = 32  # for each body


class Contact(NamedTuple):
    """Another body; points on it, with its normals and their signed distances; and its force on the parent."""

    body: Physical
    points: Array
    normals: Array
    distances: Array
    force: Array


class ContactState(NamedTuple):
    """What it felt in that step, by the other body's name."""

    step: int = -1
    touches: Mapping[str, tuple[Touch, ...]] = {}


def _as_declared(touch: Touch) -> Touch:
    """A package's solver may give arrays."""
    return Touch(vector(touch.point), vector(touch.normal), float(touch.distance), vector(touch.force))


class ContactSensor(Sensor):
    """Lists what touched its parent in the last step."""

    state_record = ContactState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ContactSensorSpec)
        self._threshold = entry.spec.distance_threshold
        self.most_points = _MOST_POINTS if entry.spec.reports_details else 0
        self._restored = ContactState()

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

    def touches(self) -> list[tuple[Physical, Sequence[Touch]]]:
        stage, touchable, restored = self._stage, self._roster.touchable, self._restored.touches
        if not stage.coupler.rigid.has_stepped and self._restored.step == stage.steps:
            return [(body, restored[body.name]) for body in touchable.values() if body.name in restored]
        found = stage.coupler.touches(self.carrier_part, self._threshold)
        return sorted(((touchable[part], each) for part, each in found.items()), key=lambda pair: pair[0].node_number)

    def save_state(self) -> ContactState:
        felt = {body.name: tuple(map(_as_declared, touches)) for body, touches in self.touches()}
        return ContactState(self._stage.steps, felt)

    def restore_state(self, saved: ContactState) -> None:
        self._restored = saved

    def reset_state(self) -> None:
        self._restored = ContactState()
