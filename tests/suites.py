"""What the client's suites share. They also run on Python 3.8, without the simulator's package."""

import time

import pytest


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def numbers(vector):
    return [getattr(vector, key) for key in "xyzw" if hasattr(vector, key)]


def near(expected, tolerance=1e-5):
    return pytest.approx(expected, abs=tolerance)
