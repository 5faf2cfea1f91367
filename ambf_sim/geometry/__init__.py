"""Meshes, collision solids, convex decomposition and its cache."""

__all__: list[str] = []
