"""The compiled part of the deformable solver. Nothing here allocates, or calls back into Python."""

__all__: list[str] = []
