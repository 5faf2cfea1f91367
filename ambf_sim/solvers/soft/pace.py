"""Saying at load what a material will cost, from the time that sound takes to cross its thinnest cell."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ambf_sim.errors import DescriptionError
from ambf_sim.model.soft_part import SoftPart
from ambf_sim.solvers.soft.tetrahedra import least_heights

_MOST_SUBSTEPS = 5_000  # in a millisecond
_CELL_TIME = 30e-9  # s, for one cell in one sub-step on an ordinary core


def _substeps_per_second(part: SoftPart) -> float:
    matter, (modulus, ratio, density) = part.spec.matter, part.elasticities.T
    assert matter
    heights = least_heights(part.mesh.rest, part.mesh.cells)
    confined = (1 - ratio) / ((1 + ratio) * (1 - 2 * ratio)) if part.mesh.is_solid else 1 / (1 - ratio**2)
    squared = modulus * confined * (1 + matter.viscoelasticity) / (density * heights**2)
    if not part.mesh.is_solid:
        squared += 4 * matter.bending / (density * matter.thickness * heights**4)
    return math.sqrt(np.max(squared))


def slowness(part: SoftPart) -> Iterator[str]:
    """A warning if it cannot keep up with the clock. Raises `DescriptionError` if it would all but stand still."""
    if (margin := part.spec.margin or 0.0) > 3 * part.mesh.edge_length:
        problem = f"a 'collision margin' of {margin:g} m spans many elements, which all touch, so it will be slow."
        yield part.spec.origin.describe(problem)
    if not (part.spec.matter and len(part.mesh.cells)):
        return
    rate, describe = _substeps_per_second(part), part.spec.matter.origin.describe
    needs = f"is so stiff or so finely meshed that it needs about {rate / 1000:,.0f} sub-steps in each millisecond"
    fix = "Raise 'element size', use a mesh without thin triangles, lower 'youngs modulus' or 'poissons ratio'"
    if rate / 1000 > _MOST_SUBSTEPS:
        raise DescriptionError(describe(f"{needs}; the limit is {_MOST_SUBSTEPS:,}. {fix}, or make it a rigid body."))
    if (cost := max(rate, 1000) * len(part.mesh.cells) * _CELL_TIME) > 1.5:
        yield describe(f"{needs}, and will run about {cost:.0f} times slower than real time. {fix}.")
