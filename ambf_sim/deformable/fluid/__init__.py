"""Position-based fluid."""

__all__: list[str] = []
