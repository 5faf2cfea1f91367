"""From a model's descriptions to the parts of its bodies, its joints and what is mounted on them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import replace

from ambf_sim.description.layout import Entry
from ambf_sim.description.mimics import resolve_mimics
from ambf_sim.description.specs.attachments import GhostSpec, VehicleSpec
from ambf_sim.description.specs.bodies import BodySpec
from ambf_sim.description.specs.joints import JointSpec
from ambf_sim.description.specs.sensors import MAX_RAYS, RaySensorSpec
from ambf_sim.description.specs.shapes import MeshFile
from ambf_sim.errors import DescriptionError, quote
from ambf_sim.geometry.outlines import outline_of
from ambf_sim.geometry.ray_layouts import rays_of
from ambf_sim.geometry.solids import Solid, inertial_of, load_collision_meshes, solids_of
from ambf_sim.model.arrival import Arrival
from ambf_sim.model.compiler.trees import MAX_TREE_SIZE
from ambf_sim.model.mechanisms import BodyPart, JointPart, Mechanism
from ambf_sim.poses import Array


def body_parts(arrival: Arrival) -> dict[Entry, BodyPart]:
    specs, warn = arrival.specs(BodySpec), arrival.warnings.append
    meshes = load_collision_meshes(specs.values(), warn)
    solids = solids_of(specs.values(), meshes, arrival.takes_hulls, warn)
    outlines = {path: outline_of(mesh.vertices) for path, mesh in meshes.items()}

    def part_of(spec: BodySpec) -> BodyPart:
        files = spec.collision, *(part.geometry for part in spec.collision_parts)
        outline = sum((outlines.get(each.path, ()) for each in files if isinstance(each, MeshFile)), ())
        gravity = spec.gravity or arrival.gravity
        return BodyPart(spec, inertial_of(spec, meshes), solids[spec], gravity, arrival.family, outline)

    return {entry: part_of(spec) for entry, spec in specs.items()}


def joint_parts(arrival: Arrival) -> dict[Entry, JointPart]:
    specs, bodies = arrival.specs(JointSpec), arrival.parts
    joints = {entry: JointPart(spec, bodies[entry.ends[0]], bodies[entry.ends[1]]) for entry, spec in specs.items()}
    for entry, (leader, ratio, offset) in resolve_mimics(arrival.placed.entries).items():
        joints[entry] = replace(joints[entry], follows=(joints[leader], ratio, offset))
    return joints


def check_mimics(mechanisms: Sequence[Mechanism], new: Container[JointPart]) -> None:
    for mechanism in mechanisms:
        geared = {each.follower.edge for each in mechanism.plan.couplings}
        for number, joint in enumerate(mechanism.joints):
            if joint.follows and number not in geared and (joint in new or joint.follows[0] in mechanism.joints):
                problem = (
                    f"it cannot follow {quote(joint.follows[0].spec.name)}. The two must hang from one base, "
                    f"and in a tree of over {MAX_TREE_SIZE} links they must be on one small branch."
                )
                raise DescriptionError(joint.spec.origin.describe(problem))


def ghost_solids(arrival: Arrival) -> dict[Entry, Solid | None]:
    specs, warn = {entry: spec.as_body for entry, spec in arrival.specs(GhostSpec).items()}, arrival.warnings.append
    solids = solids_of(specs.values(), load_collision_meshes(specs.values(), warn), arrival.takes_hulls, warn)
    return {entry: solids[spec] for entry, spec in specs.items()}


def sensor_rays(arrival: Arrival) -> dict[Entry, Array]:
    known = (arrival.parts[entry] for entry in arrival.earlier if isinstance(entry.spec, RaySensorSpec))
    rays, count = {}, sum(each.shape[1] for each in known)
    for entry, spec in arrival.specs(RaySensorSpec).items():
        rays[entry] = rays_of(spec)
        count += rays[entry].shape[1]
        if count > MAX_RAYS:
            problem = f"its {rays[entry].shape[1]:,} rays take the world past the limit of {MAX_RAYS:,}."
            raise DescriptionError(spec.origin.describe(problem))
    return rays


def check_vehicles(arrival: Arrival) -> dict[Entry, None]:
    """They have no parts of their own."""
    entries = (*arrival.earlier, *arrival.placed.entries)
    taken = {end for entry in entries if not isinstance(entry.spec, VehicleSpec) for end in entry.ends}
    vehicles = [entry for entry in entries if isinstance(entry.spec, VehicleSpec)]
    taken.update(vehicle.ends[0] for vehicle in vehicles)
    for vehicle in vehicles:
        (chassis, *wheels), describe = vehicle.ends, vehicle.spec.origin.describe
        if isinstance(chassis.spec, BodySpec) and not chassis.spec.mass:
            raise DescriptionError(describe(f"its chassis {quote(chassis.key)} is static. Give it a mass."))
        for wheel in wheels:
            if wheel in taken:
                problem = "has a joint, sensor or actuator, or another use. Each wheel needs a loose body of its own."
                raise DescriptionError(describe(f"{quote(wheel.key)} {problem}"))
            taken.add(wheel)
    return {}
