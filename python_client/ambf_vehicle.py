"""AMBF 2.0's top-level name for `ambf_client.ambf_vehicle`."""

from ambf_client.ambf_vehicle import Vehicle

__all__ = ["Vehicle"]
