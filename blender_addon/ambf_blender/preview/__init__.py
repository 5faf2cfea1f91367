"""The scene, run by the simulator in another process and shown in Blender."""

__all__: list[str] = []
