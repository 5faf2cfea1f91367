"""AMBF 2.0's top-level name for `ambf_client.ambf_camera`."""

from ambf_client.ambf_camera import Camera

__all__ = ["Camera"]
