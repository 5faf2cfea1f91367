"""AMBF 2.0's top-level name for `ambf_client.ambf_ghost_object`."""

from ambf_client.ambf_ghost_object import GhostObject

__all__ = ["GhostObject"]
