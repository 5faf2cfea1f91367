"""What a package or a file needs to extend the simulator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.paths import find_file
from ambf_sim.description.specs.common import FileContext, ObjectSpec, read_common
from ambf_sim.description.translation import Importer, Translation
from ambf_sim.description.xml_tree import Element, read_xml
from ambf_sim.errors import CommandError, suggestion
from ambf_sim.kinds import KINDS, Kind
from ambf_sim.model.arrival import Arrival
from ambf_sim.model.members import SimplePart
from ambf_sim.model.readings import Motion, RayHit, Touch
from ambf_sim.parameters import Parameter, SettingError
from ambf_sim.registry import ACTUATORS, SENSORS
from ambf_sim.scene.actuators.custom import CustomActuator
from ambf_sim.scene.actuators.ports import Port
from ambf_sim.scene.custom import CustomSensor
from ambf_sim.scene.objects import MatterObject
from ambf_sim.scene.plugins.hooks import Model
from ambf_sim.scene.plugins.plugin import Plugin
from ambf_sim.scene.render_scene import Drops, Rods
from ambf_sim.solvers.coupler import Coupler
from ambf_sim.solvers.kernels.tables import Row, Table
from ambf_sim.solvers.protocol import Solver
from ambf_sim.state.journal import command
from ambf_sim.state.schema import Field

__all__ = [
    "Arrival",
    "Block",
    "Coupler",
    "CustomActuator",
    "CustomSensor",
    "Drops",
    "Element",
    "Field",
    "FileContext",
    "Importer",
    "Kind",
    "MatterObject",
    "Model",
    "Motion",
    "ObjectSpec",
    "Parameter",
    "Plugin",
    "Port",
    "RayHit",
    "Rods",
    "Row",
    "SettingError",
    "SimplePart",
    "Solver",
    "Table",
    "Touch",
    "Translation",
    "Value",
    "cached_kernel",
    "command",
    "find_file",
    "read_common",
    "read_xml",
    "register",
    "register_kind",
    "suggestion",
]

_F = TypeVar("_F", bound=Callable[..., Any])


def cached_kernel(function: _F, **options: Any) -> _F:
    """`numba.njit`, kept in the simulator's cache until a Python file in the function's folder changes."""
    from ambf_sim.solvers.kernels import kernel_cache  # numba is slow to import

    return kernel_cache.cached_kernel(function, options)


def register(name: str, kind: type[CustomSensor] | type[CustomActuator]) -> None:
    """Make a `type` known to files that are loaded from now on, without installing a package."""
    if not (isinstance(name, str) and isinstance(kind, type) and issubclass(kind, CustomSensor | CustomActuator)):
        raise CommandError(f"register takes a name and a CustomSensor or CustomActuator, not {name!r} and {kind!r}.")
    (SENSORS if issubclass(kind, CustomSensor) else ACTUATORS).add(name, kind)


def register_kind(kind: Kind) -> None:
    """Make a kind's ADF key known to files that are loaded from now on, without installing a package."""
    if not isinstance(kind, Kind):
        raise CommandError(f"register_kind takes a Kind, not {kind!r}.")
    KINDS.add(kind)
