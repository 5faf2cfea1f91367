"""The real-time loop, its socket and its watchdogs."""

__all__: list[str] = []
