"""AMBF's Python client, over the simulator's socket or over ROS topics."""

from .client import Client
from .errors import ClientError, CommandRefused, SimulatorLost, SimulatorNotFound
from .matter import Matter
from .picture import Picture
from .speech import Message

__all__ = [
    "Client",
    "ClientError",
    "CommandRefused",
    "Matter",
    "Message",
    "Picture",
    "SimulatorLost",
    "SimulatorNotFound",
]
