"""AMBF 2.0's top-level name for `ambf_client.ambf_light`."""

from ambf_client.ambf_light import Light

__all__ = ["Light"]
