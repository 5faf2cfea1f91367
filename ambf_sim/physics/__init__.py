"""The mechanism compiler, and the only code that imports pybullet."""

__all__: list[str] = []
