"""Warnings for materials whose numbers are probably not in SI units."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ambf_sim.model.soft_part import SoftPart

_LARGEST = 5.0  # m
_LIGHTEST = 20.0  # kg/m^3
_GRAVITY = 9.81


def unit_doubts(part: SoftPart) -> Iterator[str]:
    if not (matter := part.spec.matter):
        return
    size, describe = float(np.ptp(part.mesh.rest, axis=0).max()), matter.origin.describe
    modulus, _, density = matter.elasticity
    if density < _LIGHTEST:
        yield describe(f"a 'density' of {density:g} kg/m^3 is hardly above air's. Water has 1000.")
    if matter.kind == "thread":
        if matter.thickness > size:
            yield describe(f"it is {matter.thickness:g} m thick and {size:.3g} m long. Its 'radius' is in m.")
    elif size > _LARGEST:
        yield describe(f"it is {size:.3g} m across. If its numbers are millimetres, give the body 'scale: 0.001'.")
    elif matter.kind == "tissue" and density * _GRAVITY * size > 20 * modulus:
        yield describe(
            f"its weight would crush it. 'youngs modulus' is in Pa, so {modulus:g} kPa is {modulus * 1e3:g}."
        )
    if matter.pressure * size > 8 * modulus * matter.thickness:
        yield describe(
            f"a 'pressure' of {matter.pressure:g} Pa would burst it. Give only what it has over the outside's."
        )
