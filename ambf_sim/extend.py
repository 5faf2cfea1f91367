"""What a package or a file needs to extend the simulator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ambf_sim.description.paths import find_file
from ambf_sim.description.translation import Importer, Translation
from ambf_sim.description.xml_tree import Element, read_xml
from ambf_sim.errors import CommandError, suggestion
from ambf_sim.parameters import Parameter, SettingError
from ambf_sim.registry import ACTUATORS, SENSORS
from ambf_sim.scene.actuators.custom import CustomActuator
from ambf_sim.scene.actuators.ports import Port
from ambf_sim.scene.custom import CustomSensor
from ambf_sim.scene.plugins.base import Model, Plugin

__all__ = [
    "CustomActuator",
    "CustomSensor",
    "Element",
    "Importer",
    "Model",
    "Parameter",
    "Plugin",
    "Port",
    "SettingError",
    "Translation",
    "cached_kernel",
    "find_file",
    "read_xml",
    "register",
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
