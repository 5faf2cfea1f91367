"""The fluid's compiled code. None of it allocates."""

__all__: list[str] = []
