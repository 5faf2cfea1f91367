"""Other simulators' model files, which are recognised only so that they can be named."""

from __future__ import annotations

from pathlib import Path

from ambf_sim.description.xml_tree import read_xml
from ambf_sim.errors import DescriptionError

__all__ = ["OTHER_FORMATS", "refusal_of"]

_SDF = "this is an SDF file, Gazebo's format, which cannot be loaded. Use the robot's URDF, or write it as ADF."
_MJCF = "this is an MJCF file, MuJoCo's format, which cannot be loaded. Use the robot's URDF, or write it as ADF."
OTHER_FORMATS = {"sdf": _SDF, "gazebo": _SDF, "mujoco": _MJCF, "mujocoinclude": _MJCF}  # by root element


def refusal_of(path: Path) -> str | None:
    """For a file whose extension has no importer: what it is, if its content or extension tells."""
    try:
        root = read_xml(path).tag
    except DescriptionError:
        return {".sdf": _SDF, ".mjcf": _MJCF}.get(path.suffix.lower())
    return "this is a URDF file. Give it a name that ends in .urdf." if root == "robot" else OTHER_FORMATS.get(root)
