"""The ambf_simulator and ambf commands."""

__all__: list[str] = []
