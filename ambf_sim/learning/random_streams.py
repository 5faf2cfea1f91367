"""Random streams that do not disturb each other."""

from __future__ import annotations

import hashlib

import numpy as np


def stream(key: int, name: str) -> np.random.Generator:
    """It goes by its name, so it is the same whatever other streams there are."""
    digest = hashlib.sha256(f"{key} {name}".encode(errors="backslashreplace")).digest()
    return np.random.Generator(np.random.PCG64(int.from_bytes(digest[:16], "little")))
