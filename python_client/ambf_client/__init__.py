"""AMBF's Python client, over the simulator's socket or over ROS topics."""

from ambf_client.client import Client
from ambf_client.errors import ClientError, CommandRefused, SimulatorLost, SimulatorNotFound

__all__ = ["Client", "ClientError", "CommandRefused", "SimulatorLost", "SimulatorNotFound"]
