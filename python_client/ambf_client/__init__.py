"""AMBF's Python client, over the simulator's socket or over ROS topics."""

from ambf_client.client import Client
from ambf_client.errors import ClientError, CommandRefused, SimulatorLost, SimulatorNotFound
from ambf_client.picture import Picture
from ambf_client.speech import Message

__all__ = ["Client", "ClientError", "CommandRefused", "Message", "Picture", "SimulatorLost", "SimulatorNotFound"]
