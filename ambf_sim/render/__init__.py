"""OpenGL drawing, with or without a display."""

__all__: list[str] = []
