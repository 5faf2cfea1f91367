"""A simulator for AMBF's models, scripts and topics.

Names are imported on first use, so that reading descriptions loads no physics engine.
"""

from __future__ import annotations

import contextlib
import importlib
from typing import TYPE_CHECKING, Any

from ambf_sim.errors import AmbfError, CommandError, DescriptionError, DivergenceError, NameLookupError
from ambf_sim.outputs import FileKind, OutputFile

if TYPE_CHECKING:
    from ambf_sim.scene.bodies.fluid import Fluid
    from ambf_sim.scene.bodies.joint import Joint
    from ambf_sim.scene.bodies.joint_set import JointSet
    from ambf_sim.scene.bodies.rigid_body import RigidBody
    from ambf_sim.scene.bodies.soft_body import SoftBody
    from ambf_sim.scene.channel import Channel
    from ambf_sim.scene.control.arm import Arm
    from ambf_sim.scene.control.kinematics import Kinematics
    from ambf_sim.scene.graph import Node
    from ambf_sim.scene.objects import SceneObject as afObject
    from ambf_sim.scene.saving.snapshots import Snapshot
    from ambf_sim.scene.variables import Variables
    from ambf_sim.scene.world import World
    from ambf_sim.scene.world import World as afWorld

with contextlib.suppress(ModuleNotFoundError):  # the Blender add-on carries no client
    importlib.import_module("ambf_bundled").claim_client_name()

__version__ = "0.1.0"
__all__ = [
    "AmbfError",
    "Arm",
    "Channel",
    "CommandError",
    "DescriptionError",
    "DivergenceError",
    "FileKind",
    "Fluid",
    "Joint",
    "JointSet",
    "Kinematics",
    "NameLookupError",
    "Node",
    "OutputFile",
    "RigidBody",
    "Snapshot",
    "SoftBody",
    "Variables",
    "World",
    "afObject",
    "afWorld",
]

_LAZY = {
    "Arm": ("control.arm", "Arm"),
    "Channel": ("channel", "Channel"),
    "Node": ("graph", "Node"),
    "Variables": ("variables", "Variables"),
    "Fluid": ("bodies.fluid", "Fluid"),
    "Joint": ("bodies.joint", "Joint"),
    "JointSet": ("bodies.joint_set", "JointSet"),
    "Kinematics": ("control.kinematics", "Kinematics"),
    "RigidBody": ("bodies.rigid_body", "RigidBody"),
    "Snapshot": ("saving.snapshots", "Snapshot"),
    "SoftBody": ("bodies.soft_body", "SoftBody"),
    "World": ("world", "World"),
    "afObject": ("objects", "SceneObject"),
    "afWorld": ("world", "World"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, attribute = _LAZY[name]
    return getattr(importlib.import_module(f"{__name__}.scene.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
