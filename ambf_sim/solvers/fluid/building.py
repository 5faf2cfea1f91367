"""Making a model's fluids, and refusing those that could not run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.attachments import EmitterSpec
from ambf_sim.description.specs.fluids import MAX_FLUIDS, MAX_PARTICLES, FluidSpec, particles_in
from ambf_sim.errors import DescriptionError, quote
from ambf_sim.model.arrival import Arrival
from ambf_sim.model.long_chains import assembled_poses
from ambf_sim.model.soft_part import SoftPart
from ambf_sim.solvers.fluid import pace
from ambf_sim.solvers.fluid.filling import fill
from ambf_sim.solvers.fluid.fluid_part import FluidPart
from ambf_sim.solvers.fluid.layout import may_meet


def _require_company(fluids: Sequence[Entry]) -> None:
    specs = [each.spec for each in fluids if isinstance(each.spec, FluidSpec)]
    if len(specs) > MAX_FLUIDS:
        raise DescriptionError(specs[MAX_FLUIDS].origin.describe(f"a world holds at most {MAX_FLUIDS} fluids."))
    for spec in specs:
        if spec.particle_size != specs[0].particle_size:
            problem = f"its 'particle size' of {spec.particle_size:g} m must be the {specs[0].particle_size:g} m of"
            raise DescriptionError(spec.origin.describe(f"{problem} {quote(fluids[0].name)}: a world has only one."))
        for problem in pace.excesses(spec, min(each.liquid.density for each in specs)):
            raise DescriptionError(spec.origin.describe(problem))


def _pool_of(spec: EmitterSpec, size: float) -> int:
    if (speed := spec.rate / (pace.disc_of(spec.radius, size) * size**2)) > pace.fastest(size):
        problem = f"a 'rate' of {spec.rate:g} m^3/s leaves it at {speed:.3g} m/s, and particles of {size:g} m reach"
        fix = "Lower it, or raise 'radius'. A millilitre is 1e-6"
        raise DescriptionError(spec.origin.describe(f"{problem} at most {pace.fastest(size):.3g}. {fix}."))
    if spec.volume == 0 and pace.disc_of(spec.radius, size) > MAX_PARTICLES:
        problem = f"a 'radius' of {spec.radius:g} m is more than {MAX_PARTICLES:,} particles side by side. Lower it."
        raise DescriptionError(spec.origin.describe(problem))
    if pace.disc_of(spec.radius, size) > max(count := particles_in(spec.volume, size), 1) and spec.volume:
        problem = f"its 'volume' of {spec.volume:g} m^3 is {count:,} particles of {size:g} m, too few for one layer"
        raise DescriptionError(spec.origin.describe(f"{problem} across its mouth. Raise it, or lower 'radius'."))
    return count


def _require_room(entries: Sequence[Entry], parts: Mapping[Entry, FluidPart]) -> None:
    total = 0
    for entry in entries:
        count = len(parts[entry].lattice) if entry in parts else 0
        if isinstance(entry.spec, EmitterSpec):
            count = _pool_of(entry.spec, parts[entry.ends[1]].spec.particle_size)
        if (total := total + count) > MAX_PARTICLES:
            problem = f"its {count:,} particles bring the world to {total:,}, past the limit of {MAX_PARTICLES:,}."
            raise DescriptionError(entry.spec.origin.describe(f"{problem} Raise 'particle size', or lower a 'volume'."))


def fluid_parts(arrival: Arrival) -> dict[Entry, FluidPart]:
    specs, parts = arrival.specs(FluidSpec), arrival.parts_of(FluidPart)
    _require_company([*parts, *specs])
    mechanisms, softs = arrival.mechanisms if specs else (), arrival.parts_of(SoftPart).values()
    poses = {body: pose for each in mechanisms for body, pose in assembled_poses(each).items()}
    for entry, spec in specs.items():
        part = FluidPart(spec, entry.key, np.zeros((0, 3)), spec.gravity or arrival.gravity, arrival.family)
        solids = [
            (body.solid, pose @ body.origin) for body, pose in poses.items() if body.solid and may_meet(part, body)
        ]
        met = [each for each in softs if may_meet(part, each) and not each.spec.uses_bullet]
        parts[entry] = replace(part, lattice=fill(spec, solids, met, [each.lattice for each in parts.values()]))
    _require_room((*arrival.earlier, *arrival.placed.entries), parts)
    return parts
