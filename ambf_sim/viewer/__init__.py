"""The window on a running simulator, and its controls."""

__all__: list[str] = []
