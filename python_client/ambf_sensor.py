"""AMBF 2.0's top-level name for `ambf_client.ambf_sensor`."""

from ambf_client.ambf_sensor import ContactSensor, Sensor, SensorBase, SensorType

__all__ = ["ContactSensor", "Sensor", "SensorBase", "SensorType"]
