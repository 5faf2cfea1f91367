"""One Blender for each file, started afresh for each test."""

import pytest

from blender import Blender


@pytest.fixture(scope="module")
def running_blender(tmp_path_factory):
    blender = Blender(tmp_path_factory.mktemp("blender"))
    yield blender
    blender.close()


@pytest.fixture
def blender(running_blender):
    running_blender.start_afresh()
    return running_blender


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "model.yaml"
