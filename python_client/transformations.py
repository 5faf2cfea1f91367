"""The rotation helpers that AMBF's scripts import under this name. Quaternions are x, y, z, w."""

from ambf_bundled import client_module

_rotations = client_module("rotations")
__all__ = _rotations.__all__
globals().update({name: getattr(_rotations, name) for name in __all__})
