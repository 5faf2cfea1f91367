"""Sensors. Those that only measure cost nothing until they are read."""

__all__: list[str] = []
