"""AMBF 2.0's collection of the client's classes."""

from ambf_client import Client
from ambf_client.ambf_actuator import Actuator
from ambf_client.ambf_camera import Camera
from ambf_client.ambf_light import Light
from ambf_client.ambf_object import Object
from ambf_client.ambf_rigid_body import RigidBody
from ambf_client.ambf_sensor import Sensor
from ambf_client.ambf_world import World
from ambf_client.watch_dog import WatchDog

__all__ = ["Actuator", "Camera", "Client", "Light", "Object", "RigidBody", "Sensor", "WatchDog", "World"]


def __getattr__(name: str) -> object:
    if name != "AmbfEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ambf_client.ambf_env import AmbfEnv  # only it needs Gymnasium

    return AmbfEnv
