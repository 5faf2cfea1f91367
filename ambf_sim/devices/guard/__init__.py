"""The guard: a second process that takes the force away when a device's own hangs or dies."""
