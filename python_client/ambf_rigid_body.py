"""AMBF 2.0's top-level name for `ambf_client.ambf_rigid_body`."""

from ambf_client.ambf_rigid_body import RigidBody

__all__ = ["RigidBody"]
