"""AMBF 2.0's top-level name for `ambf_client.ambf_base_object`."""

from ambf_client.ambf_base_object import BaseObject

__all__ = ["BaseObject"]
