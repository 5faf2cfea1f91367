"""The rotation helpers that AMBF's scripts import under this name. Quaternions are x, y, z, w."""

from ambf_client import rotations
from ambf_client.rotations import *  # noqa: F403

__all__ = rotations.__all__
