"""The `ambf_client` of this release, even where a lab's own copy of AMBF's client comes first on the path."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

_NAME, _SPARE_NAME = "ambf_client", "ambf_bundled_client"
_FOLDER = Path(__file__).resolve().with_name(_NAME)  # in a catkin devel space, this file is a link


def _is_shadowed() -> bool:
    found = importlib.util.find_spec(_NAME)
    ours = (_FOLDER, Path(__file__).with_name(_NAME).resolve())
    return not (found and found.origin and Path(found.origin).parent.resolve() in ours)


@lru_cache(maxsize=None)
def _package() -> str:
    if not _is_shadowed():
        return _NAME
    spec = importlib.machinery.ModuleSpec(_SPARE_NAME, None)
    spec.submodule_search_locations = [str(_FOLDER)]
    sys.modules[_SPARE_NAME] = importlib.util.module_from_spec(spec)
    return _SPARE_NAME


def client_module(name: str) -> Any:
    """It leaves the name `ambf_client` to the lab's copy, which is why our modules import each other relatively."""
    return importlib.import_module(f"{_package()}.{name}")


def claim_client_name() -> None:
    """Make `import ambf_client` give ours in this process, as the simulator needs."""
    if not _is_shadowed():
        return
    if _NAME in sys.modules:
        other = sys.modules[_NAME].__file__
        raise ImportError(f"ambf_sim needs its own ambf_client, but {other} has been imported. Import ambf_sim first.")
    spec = importlib.util.spec_from_file_location(_NAME, _FOLDER / "__init__.py")
    assert spec and spec.loader
    sys.modules[_NAME] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[_NAME])
