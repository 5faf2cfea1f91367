"""The built-in drivers. The registry names them."""

__all__: list[str] = []
