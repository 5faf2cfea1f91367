"""Fluids."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.specs.bodies import read_groups
from ambf_sim.description.specs.common import Color, FileContext, ObjectSpec, read_common
from ambf_sim.description.specs.shapes import Geometry, read_appearance
from ambf_sim.poses import Pose, Vector

MAX_PARTICLES = 200_000  # in a world, with those that emitters still hold
MAX_FLUIDS = 9
SIZES = (1e-4, 1.0)  # m, of a particle

_DENSITIES = (100.0, 20_000.0)  # kg/m^3
_MOST_TENSION = 2.0  # N/m, as of molten iron
_WATER: Color = (0.62, 0.8, 0.92, 0.08)


class Liquid(NamedTuple):
    """In SI units. `mixing` is how much of the motion between neighbours stirs them together."""

    density: float = 1000.0
    viscosity: float = 0.001
    surface_tension: float = 0.072
    cohesion: float = 0.0
    friction: float = 0.05
    mixing: float = 0.3


@dataclass(frozen=True, kw_only=True, eq=False)
class FluidSpec(ObjectSpec):
    """It fills `region` from the bottom, up to `volume`. `color`'s alpha is the opacity of one layer of particles."""

    kind: ClassVar[str] = "fluid"

    particle_size: float
    volume: float | None
    region: Geometry
    location: Pose
    liquid: Liquid
    groups: frozenset[int]
    gravity: Vector | None
    color: Color
    visible: bool


def particles_in(volume: float, size: float) -> int:
    return round(volume / size**3)


def _within(value: Value, low: float, high: float, unit: str) -> float:
    if not low <= value.number() <= high:
        raise value.error(f"must be from {low:g} to {high:,g}{unit}, not {value.number():g}.")
    return value.number()


def _liquid(block: Block) -> Liquid:
    usual = Liquid()
    return Liquid(
        density=block.get("density", lambda value: _within(value, *_DENSITIES, " kg/m^3"), usual.density),
        viscosity=block.get("viscosity", Value.non_negative, usual.viscosity),
        surface_tension=block.get(
            "surface tension", lambda value: _within(value, 0, _MOST_TENSION, " N/m"), usual.surface_tension
        ),
        cohesion=block.get("cohesion", Value.non_negative, usual.cohesion),
        friction=block.get("friction", _friction, usual.friction),
        mixing=block.get("mixing", lambda value: _within(value, 0, 1, ""), usual.mixing),
    )


def _friction(value: Value) -> float:
    """A number, or as a body has it."""
    return (value.block()["static"] if isinstance(value.node.value, dict) else value).non_negative()


def read_fluid(block: Block, context: FileContext) -> FluidSpec:
    appearance, size = read_appearance(block, context), _within(block["particle size"], *SIZES, " m")
    if (mesh := block.find("mesh")) and mesh.text() and not appearance.geometry:
        raise mesh.error(block.document.warnings[-1].partition("': ")[2].replace("is not drawn", "has no shape"))
    if (geometry := block.find("geometry")) and not appearance.geometry:
        raise geometry.error("needs a 'shape' beside it, such as box.")
    if mesh and mesh.text() and isinstance(appearance.geometry, tuple):
        mesh.warn("has no effect beside a shape.")
    if mass := block.find("mass"):
        mass.warn("has no effect: the mass follows from 'density' and 'volume'.")
    volume = block.optional("volume", Value.non_negative)
    if volume and not 1 <= (count := particles_in(volume, size)) <= MAX_PARTICLES:
        raise block["volume"].error(
            f"{volume:g} m^3 is {count:,} particles of {size:g} m, and there must be from 1 to {MAX_PARTICLES:,}. "
            "Change 'particle size', or the volume: a millilitre is 1e-6."
        )
    material = appearance.material
    color = (*material.diffuse, material.opacity) if material else _WATER
    if not all(0 <= part <= 1 for part in color):
        raise block.error(f"its colour's parts must be from 0 to 1, not {', '.join(f'{part:g}' for part in color)}.")
    return FluidSpec(
        **read_common(block, context),
        particle_size=size,
        volume=volume,
        region=appearance.geometry,
        location=block.get("location", Value.pose, Pose()),
        liquid=_liquid(block),
        groups=read_groups(block),
        gravity=block.optional("gravity", Value.xyz),
        color=color,
        visible=appearance.visible,
    )
