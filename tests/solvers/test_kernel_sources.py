"""A kernel's entry in the cache goes out of date with every file that it is compiled from."""

import ast
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from ambf_sim.solvers.kernels import compiling, kernel_cache

KERNELS = [
    ("ambf_sim.solvers.soft.kernels.step", "advance"),
    ("ambf_sim.solvers.soft.kernels.queries", "cast_rays"),
    ("ambf_sim.solvers.fluid.kernels.step", "advance"),
]
# These give no code or constant to a kernel. The schema shapes its arguments, whose types are part of the cache's key.
APART = ("ambf_sim.geometry", "ambf_sim.state.schema")


def files_behind(module, found):
    """By module, the files of ours that it imports, directly or not."""
    found[module] = Path(importlib.util.find_spec(module).origin)
    for node in ast.walk(ast.parse(found[module].read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ambf_sim"):
            is_package = importlib.util.find_spec(node.module).submodule_search_locations
            for name in [f"{node.module}.{each.name}" for each in node.names] if is_package else [node.module]:
                if name not in found and not name.startswith(APART):
                    files_behind(name, found)
    return found


def key_of(function, edited=None):
    """In the cache, if a line were added to this file."""
    read = Path.read_bytes
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: read(path) + b"A = 1\n" * (path == edited))
        patch.setattr(kernel_cache, "_digest_of_sources", kernel_cache._digest_of_sources.__wrapped__)
        kernel = compiling.kernel(function)
    return kernel._cache._key((), kernel.targetctx.codegen())


@pytest.mark.parametrize(("module", "name"), KERNELS)
def test_an_edit_to_any_file_that_a_kernel_imports_changes_its_key(module, name):
    function, files = getattr(importlib.import_module(module), name).py_func, files_behind(module, {})
    assert {"ambf_sim.solvers.kernels.records", "ambf_sim.solvers.kernels.vectors"} < set(files)
    usual = key_of(function)
    assert not [each for each, path in files.items() if key_of(function, path) == usual]
    assert key_of(function, files[module].parents[1] / "solver.py") == usual


def test_a_kernel_follows_an_edit_two_packages_below_it(tmp_path, monkeypatch):
    (deep := tmp_path / "outer" / "inner").mkdir(parents=True)
    for folder in (deep, deep.parent):
        (folder / "__init__.py").touch()
    (tmp_path / "top.py").write_text(
        "from ambf_sim.solvers.kernels.compiling import kernel\n"
        "from outer.inner.constants import FACTOR\n"
        "@kernel\n"
        "def scaled(value): return FACTOR * value\n"
        "print(scaled(1), len(scaled.stats.cache_hits))\n"
    )
    monkeypatch.setenv("AMBF_CACHE_DIR", str(tmp_path / "cache"))
    for factor, expected in ((2, "2 0"), (3, "3 0"), (2, "2 1")):
        (deep / "constants.py").write_text(f"FACTOR = {factor}")
        assert subprocess.check_output([sys.executable, "-B", tmp_path / "top.py"], text=True).strip() == expected
