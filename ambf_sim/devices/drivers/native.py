"""Loading a vendor's C library."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from ambf_sim.devices.driver import DeviceError


def load_library(files: Sequence[str], signatures: Mapping[str, Sequence[Any]], advice: str) -> Any:
    """The first of `files` that loads. A signature is the type of the result, and then those of the arguments."""
    problems = []
    for file in files:
        try:
            library = ctypes.CDLL(file)
            for name, (result, *arguments) in signatures.items():
                function = getattr(library, name)
                function.restype, function.argtypes = result, arguments
        except (OSError, AttributeError) as error:
            problems.append(str(error))
        else:
            return library
    telling = [each for each in problems if not any(each.startswith(f"{file}: cannot open") for file in files)]
    cause = f"cannot be used: {telling[0]}" if telling else "was not found"
    raise DeviceError(f"{files[0]} {cause}. {advice}, and put the library's folder in LD_LIBRARY_PATH.")
