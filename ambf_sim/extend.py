"""What a package or a file needs to extend the simulator."""

from __future__ import annotations

from ambf_sim.description.translation import Importer, Translation
from ambf_sim.description.xml_tree import Element, read_xml
from ambf_sim.errors import CommandError, suggestion
from ambf_sim.parameters import Parameter, SettingError
from ambf_sim.registry import ACTUATORS, SENSORS
from ambf_sim.scene.custom import CustomSensor
from ambf_sim.scene.custom_actuator import CustomActuator
from ambf_sim.scene.plugin import Model, Plugin
from ambf_sim.scene.ports import Port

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
    "read_xml",
    "register",
    "suggestion",
]


def register(name: str, kind: type[CustomSensor] | type[CustomActuator]) -> None:
    """Make a `type` known to files that are loaded from now on, without installing a package."""
    if not (isinstance(name, str) and isinstance(kind, type) and issubclass(kind, CustomSensor | CustomActuator)):
        raise CommandError(f"register takes a name and a CustomSensor or CustomActuator, not {name!r} and {kind!r}.")
    (SENSORS if issubclass(kind, CustomSensor) else ACTUATORS).add(name, kind)
