"""Which missing collision meshes leave a model of no use."""

from __future__ import annotations

from collections import defaultdict

from ambf_sim.description.layout import Entry, PlacedModel
from ambf_sim.description.specs.attachments import VehicleSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.joints import JointSpec
from ambf_sim.errors import DescriptionError

__all__ = ["refuse_falling_bodies"]


def refuse_falling_bodies(placed: PlacedModel) -> None:
    """A moving body may lack its collision mesh only if something else can hold it up.

    That is a vehicle, or joints to a body that is static, has its own shape, or is from an earlier file.
    """
    missing = placed.spec.missing_collisions
    bodies = {entry: entry.spec for entry in placed.entries if isinstance(entry.spec, BodySpec)}
    neighbours: dict[Entry, list[Entry]] = defaultdict(list)
    waiting = [
        entry
        for entry, body in bodies.items()
        if not body.mass or ((body.collision or body.collision_parts) and body.identifier not in missing)
    ]
    for entry in placed.entries:
        if isinstance(entry.spec, VehicleSpec):
            waiting += entry.ends
        elif isinstance(entry.spec, JointSpec):
            for end in entry.ends:
                neighbours[end] += entry.ends
            waiting += (end for end in entry.ends if end not in bodies)
    held = set()
    while waiting:
        held.add(entry := waiting.pop())
        waiting += neighbours.pop(entry, ())
    for entry, body in bodies.items():
        if body.identifier in missing and entry not in held:
            raise DescriptionError(missing[body.identifier])
