"""Unpickling what a simulator sends to be drawn. It may be on another machine, so only plain data is made."""

from __future__ import annotations

import dataclasses
import io
import pickle
import re
from typing import Any

from ambf_sim.errors import AmbfError

_OURS = re.compile(r"ambf_sim\.(description\.[\w.]+|model\.soft_mesh|scene\.render_scene|errors|poses)")
_OTHERS = re.compile(
    r"numpy(\._?core\.(multiarray|numeric))?:(_reconstruct|_frombuffer|scalar|dtype|ndarray)"
    r"|pathlib(\._local)?:PosixPath"
)


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if _OTHERS.fullmatch(f"{module}:{name}"):
            return super().find_class(module, name)
        if _OURS.fullmatch(module) and name.isidentifier():
            found = super().find_class(module, name)
            is_record = isinstance(found, type) and (dataclasses.is_dataclass(found) or hasattr(found, "_fields"))
            if is_record and found.__module__ == module:
                return found
        raise AmbfError(f"the simulator has sent a {module}.{name}, which is no part of a scene.")


def unpack(data: bytes) -> Any:
    return _DataOnly(io.BytesIO(data)).load()
