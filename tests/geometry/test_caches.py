"""A damaged, full or unusable cache costs time, and changes nothing else."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ambf_sim.geometry import cache
from ambf_sim.solvers.kernels import kernel_cache
from ambf_sim.solvers.soft.solver import SoftSolver

KERNELS = """
import numpy as np
from ambf_sim.solvers.kernels.compiling import kernel
from parts import squared

@kernel
def total(values):
    result = 0.0
    for value in values:
        result += squared(value)
    return result

def exercise():
    total(np.zeros(0))
"""
PARTS = """
from ambf_sim.solvers.kernels.compiling import helper

@helper
def squared(value):
    return value * value
"""
# The order of the sum is the compiler's choice, so its last bits tell one machine code from another.
USER = """
import logging, numpy as np, kernels
from ambf_sim.solvers.kernels.loading import load_kernels
logging.basicConfig(level="INFO")
load_kernels(kernels.exercise, "the sum")
assert kernels.total.stats.cache_hits, "it was compiled in place"
print(kernels.total(1 / np.arange(1.0, 1e5)).hex())
"""


def start(sources, folder, source=USER, **options):
    environment = {"AMBF_CACHE_DIR": str(folder), "PYTHONPATH": str(sources), "PYTHONDONTWRITEBYTECODE": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", source], env=os.environ | environment, **pipes, **options)


def outcome(process):
    """What it printed, and its log."""
    printed, log = process.communicate(timeout=250)
    assert process.returncode == 0, log
    return printed, log


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    """The sources of a small kernel, a cache that has it, and what it prints."""
    sources, folder = tmp_path_factory.mktemp("sources"), tmp_path_factory.mktemp("cache")
    (sources / "kernels.py").write_text(KERNELS)
    (sources / "parts.py").write_text(PARTS)
    printed, log = outcome(start(sources, folder))
    assert float.fromhex(printed) == pytest.approx(np.pi**2 / 6, abs=2e-5) and "Compiling" in log
    return sources, folder, printed


def zero_a_block(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(512))


def test_a_damaged_kernel_is_made_again_once_even_by_two_at_a_time(good, tmp_path):
    sources, folder, printed = good
    (entry,) = shutil.copytree(folder, tmp_path / "cache").rglob("*.*")
    zero_a_block(entry)
    first, second = map(outcome, [start(sources, tmp_path / "cache") for _ in range(2)])
    assert first[0] == second[0] == printed and "Compiling" in first[1] + second[1]
    assert outcome(start(sources, tmp_path / "cache")) == (printed, "")
    assert list(entry.parent.iterdir()) == [entry]
    (tmp_path / "usual").touch()
    assert entry.stat().st_mode == (tmp_path / "usual").stat().st_mode


def fill_the_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("trouble", ["full", "a file"])
def test_without_a_cache_the_same_code_runs_with_one_warning(good, tmp_path, trouble):
    sources, _, printed = good
    if trouble == "a file":
        (tmp_path / "cache").touch()
    own, log = outcome(start(sources, tmp_path / "cache", preexec_fn=fill_the_disk if trouble == "full" else None))
    assert own == printed and log.count("AMBF_CACHE_DIR") == 1
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]


def test_an_extensions_kernel_follows_a_change_in_a_file_that_it_calls(tmp_path):
    (tmp_path / "outer.py").write_text("from inner import factor\ndef scaled(value): return factor() * value")
    source = """if True:
        import outer
        from ambf_sim.extend import cached_kernel
        scaled = cached_kernel(outer.scaled, error_model="numpy")
        print(scaled(1), scaled(0.5), len(scaled.stats.cache_hits))
    """
    for factor, expected in ((2, "2 1.0 0"), (3, "3 1.5 0"), (2, "2 1.0 2")):
        (tmp_path / "inner.py").write_text(f"import numba\n@numba.njit\ndef factor(): return {factor}")
        assert outcome(start(tmp_path, tmp_path / "cache", source))[0].strip() == expected


def test_tissue_needs_no_compiling_from_a_copy_of_the_cache_that_takes_no_more(tmp_path):
    SoftSolver.prepare()
    source = """if True:
        import hashlib, logging, ambf_sim
        logging.basicConfig(level="INFO")
        with ambf_sim.World() as world:
            world.load("tissue_pad")
            world.step(20)
            print([hashlib.sha256(each.positions).hexdigest() for each in world.soft_bodies.values()])
    """
    usual = outcome(start(tmp_path, cache.folder().parent, source))[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMBF_CACHE_DIR", str(tmp_path / "cache"))
        kernel_cache.keep(kernel_cache.machine_code())
    printed, log = outcome(start(tmp_path, tmp_path / "cache", source, preexec_fn=fill_the_disk))
    assert printed == usual != "[]\n" and "Compiling" not in log


def test_any_damage_to_an_entry_gives_the_right_arrays_or_none(tmp_path, monkeypatch):
    monkeypatch.setenv("AMBF_CACHE_DIR", str(tmp_path))
    arrays = {"points": np.random.default_rng(0).random((700, 3)), "counts": np.arange(3)}
    cache.write("key", arrays)
    whole, misses = (path := Path(cache.folder(), "key.npz")).read_bytes(), 0
    places = [*range(200), *range(200, len(whole) - 400, 997), *range(len(whole) - 400, len(whole))]
    for place in places:
        changed = (bytes([whole[place] ^ mask]) for mask in (1, 12, 255))
        for damaged in (whole[:place], *(whole[:place] + byte + whole[place + 1 :] for byte in changed)):
            path.write_bytes(damaged)
            read = cache.read("key", *arrays)
            misses += read is None
            assert read is None or all(np.array_equal(read[name], each) for name, each in arrays.items())
    assert len(places) < misses < 4 * len(places)
