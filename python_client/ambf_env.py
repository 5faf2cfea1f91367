"""AMBF 2.0's top-level name for `ambf_client.ambf_env`."""

from ambf_client.ambf_env import AmbfEnv, Observation

__all__ = ["AmbfEnv", "Observation"]
