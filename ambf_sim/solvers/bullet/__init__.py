"""Rigid bodies. The only code that imports pybullet."""
