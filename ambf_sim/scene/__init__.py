"""The World and its objects."""

__all__: list[str] = []
