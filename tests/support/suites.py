"""What the client's suites share. They also run on Python 3.8, without the simulator's package."""

import contextlib
import os
import time

import pytest

from ambf_client import Client


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def fresh_client():
    """Over topics, the last client's commands hold until the watchdog fires. Connecting fills part of that wait."""
    ready = time.monotonic() + 0.6 * os.environ.get("AMBF_TRANSPORT", "").startswith("ros")
    with Client("suite", 30) as client:
        time.sleep(max(ready - time.monotonic(), 0))
        yield client


def numbers(vector):
    return [getattr(vector, key) for key in "xyzw" if hasattr(vector, key)]


def near(expected, tolerance=1e-5):
    return pytest.approx(expected, abs=tolerance)


BLOCK_X = near(0.4, 1e-4)  # in arm.yaml, whenever it is read: at rest it creeps 0.1 µm a second
