"""Input devices. The names here are what a new driver needs."""

from ambf_sim.devices.driver import DeviceError, Driver, Reading

__all__ = ["DeviceError", "Driver", "Reading"]
