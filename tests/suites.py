"""What the client's suites share. They also run on Python 3.8, without the simulator's package."""

import os
import time

import pytest


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def outlast_commands():
    """Over topics, a closed client's commands last until the watchdog fires."""
    time.sleep(0.6 if os.environ.get("AMBF_TRANSPORT", "").startswith("ros") else 0)


def numbers(vector):
    return [getattr(vector, key) for key in "xyzw" if hasattr(vector, key)]


def near(expected, tolerance=1e-5):
    return pytest.approx(expected, abs=tolerance)
