"""AMBF 2.0's top-level name for `ambf_client.ambf_actuator`."""

from ambf_client.ambf_actuator import Actuator

__all__ = ["Actuator"]
