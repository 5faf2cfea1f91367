"""AMBF 2.0's top-level name for `ambf_client.ambf_world`."""

from ambf_client.ambf_world import World

__all__ = ["World"]
