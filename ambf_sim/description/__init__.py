"""ADF, launch and world files as typed specs. Needs only numpy and PyYAML."""

__all__: list[str] = []
