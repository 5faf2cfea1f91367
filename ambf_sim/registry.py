"""Tables of named kinds, which other packages extend through entry points."""

from __future__ import annotations

import logging
import pkgutil
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ambf_sim.errors import AmbfError, CommandError, NameLookupError, listing, quote, suggestion

Factory = Callable[..., Any]

_log = logging.getLogger(__name__)


class BrokenPackage(AmbfError, ImportError):
    """What an entry point names cannot be imported."""


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _definition(factory: Factory | str) -> object:
    """Where it is defined. A plugin's file is a module of another name after each edit."""
    if isinstance(factory, str):
        return factory
    return getattr(sys.modules.get(factory.__module__), "__file__", factory.__module__), factory.__qualname__


class Registry:
    """Factories by name. One given as "module:attribute" is imported on first use.

    Attributes:
        checks_keys: False in the Blender add-on, which lacks the types' code, and keeps their keys as they are.
    """

    def __init__(self, noun: str, entry_point_group: str, built_in: Mapping[str, str]) -> None:
        self.noun = noun
        self._group = entry_point_group
        self._factories: dict[str, Factory | str] = dict(built_in)
        self._built_in = frozenset(built_in)
        self._has_scanned, self.checks_keys = False, True

    def get(self, name: str) -> Factory | None:
        if name not in self._factories and not self._has_scanned:
            self._scan_entry_points()
        factory = self._factories.get(name)
        if isinstance(factory, str):
            try:
                factory = self._factories[name] = pkgutil.resolve_name(factory)
            except Exception as error:
                problem = f"the {self.noun} {quote(name)} cannot be imported from {factory}"
                raise BrokenPackage(f"{problem} ({type(error).__name__}: {error}).") from error
        return factory

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def add(self, name: str, factory: Factory) -> None:
        """A new definition of the same class replaces the old one, as when a notebook's cell runs again."""
        if _folded(name) in self.names() and _definition(self._factories[_folded(name)]) != _definition(factory):
            raise CommandError(f"there is already a {self.noun} called {quote(name)}. Choose another name.")
        self._factories[_folded(name)] = factory

    def names(self) -> list[str]:
        if not self._has_scanned:
            self._scan_entry_points()
        return list(self._factories)

    def __getitem__(self, name: str) -> Factory:
        factory = self.get(name)
        if factory is None:
            known = sorted(self._factories)
            raise NameLookupError(
                f"unknown {self.noun} {quote(name)}; known: {listing(known, name)}.{suggestion(name, known)}"
            )
        return factory

    def _scan_entry_points(self) -> None:
        from importlib.metadata import entry_points  # slow, and most scenes never need it

        self._has_scanned = True
        for entry in entry_points(group=self._group):
            if (name := _folded(entry.name)) not in self._factories:
                self._factories[name] = entry.value
            elif self._factories[name] != entry.value:
                _log.warning("there is already a %s called %s, so %s is ignored.", self.noun, quote(name), entry.value)


SENSORS = Registry(
    "sensor type",
    "ambf_sim.sensors",
    {
        "proximity": "ambf_sim.scene.sensors.rays:ProximitySensor",
        "resistance": "ambf_sim.scene.sensors.rays:ResistanceSensor",
        "contact": "ambf_sim.scene.sensors.contact:ContactSensor",
        "force torque": "ambf_sim.scene.sensors.force_torque:ForceTorqueSensor",
        "imu": "ambf_sim.scene.sensors.imu:Imu",
    },
)
ACTUATORS = Registry(
    "actuator type",
    "ambf_sim.actuators",
    {
        "constraint": "ambf_sim.scene.actuators.constraint:Actuator",
        "blade": "ambf_sim.scene.actuators.instruments:Blade",
        "needle": "ambf_sim.scene.actuators.instruments:Needle",
        "emitter": "ambf_sim.scene.actuators.nozzles:Emitter",
        "suction": "ambf_sim.scene.actuators.nozzles:Suction",
        "cautery": "ambf_sim.scene.actuators.surgical.cautery:Cautery",
        "clip applier": "ambf_sim.scene.actuators.surgical.clip_applier:ClipApplier",
        "perfusion": "ambf_sim.scene.actuators.surgical.perfusion:Perfusion",
        "breathing": "ambf_sim.scene.actuators.surgical.breathing:Breathing",
        "tool changer": "ambf_sim.scene.actuators.surgical.tool_changer:ToolChanger",
    },
)
IMPORTERS = Registry(
    "model file extension",
    "ambf_sim.importers",
    dict.fromkeys((".yaml", ".yml", ".ambf", ".adf"), "ambf_sim.description.adf.model:read_model")
    | dict.fromkeys((".urdf", ".xacro"), "ambf_sim.description.urdf.reader:read_urdf"),
)
DEVICES = Registry(
    "device driver",
    "ambf_sim.devices",
    {
        "openhaptics": "ambf_sim.devices.drivers.openhaptics:OpenHaptics",
        "geomagic ros": "ambf_sim.devices.drivers.phantom_topics:PhantomTopics",
        "mtm": "ambf_sim.devices.drivers.mtm:Mtm",
        "falcon": "ambf_sim.devices.drivers.falcon:Falcon",
        "hydra": "ambf_sim.devices.drivers.hydra:Hydra",
        "gamepad": "ambf_sim.devices.drivers.gamepad:Gamepad",
        "keyboard": "ambf_sim.devices.drivers.keyboard:Keyboard",
        "replay": "ambf_sim.devices.drivers.replay:Replay",
    },
)
_CRTK_NAMES = "crtk", *(f"ambf_crtk_{level}_plugin" for level in ("simulator", "model", "object"))
PLUGINS = Registry(
    "plugin",
    "ambf_sim.plugins",
    {"score": "ambf_sim.scoring.live:Score"} | dict.fromkeys(_CRTK_NAMES, "ambf_sim.ros.crtk_plugin:Crtk"),
)
SERVICES = Registry(
    "service",
    "ambf_sim.services",
    {
        "photography": "ambf_sim.render.cameras.photography:photograph",
        "recording": "ambf_sim.recording.in_process:record_world",
        "picture": "ambf_sim.render.studio:framed_picture",
        "view": "ambf_sim.viewer.in_process:view_world",
    },
)
