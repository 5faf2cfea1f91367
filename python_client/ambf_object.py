"""AMBF 2.0's top-level name for `ambf_client.ambf_object`."""

from ambf_client.ambf_object import Object

__all__ = ["Object"]
