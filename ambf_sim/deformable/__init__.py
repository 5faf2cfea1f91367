"""Tissue, cloth, thread and long chains. Only scenes that have them import this package, and with it numba."""

__all__: list[str] = []
