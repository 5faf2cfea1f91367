"""A render scene on its way to another process."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest

from ambf_client import wire
from ambf_sim import World
from ambf_sim.runtime.publishing.scene_data import scene_from_data, scene_to_data


def assert_same(sent, found, path="scene"):
    if dataclasses.is_dataclass(sent):
        assert type(found) is type(sent), path
        for name in {each.name for each in dataclasses.fields(sent)} - {"extras", "settings", "data"}:
            assert_same(getattr(sent, name), getattr(found, name), f"{path}.{name}")
    elif isinstance(sent, tuple):
        assert type(found) is type(sent), path
        for own, other in zip(sent, found, strict=True):
            assert_same(own, other, path)
    elif isinstance(sent, np.ndarray | float):
        np.testing.assert_array_equal(found, sent, path)
    else:
        assert found == (dict(sent) if isinstance(sent, Mapping) else sent), path


@pytest.mark.parametrize("model", ["surgery", "suturing", "suction", "car", "workshop"])
def test_every_field_that_a_renderer_may_read_arrives(model, workshop):
    with World() as world:
        world.load_launch("launch/launch.yaml")
        world.load(workshop if model == "workshop" else model)
        scene = world.scene.drawing.render_scene
    message = wire.take(bytearray(wire.pack_json({"table": scene_to_data(scene)})))
    assert_same(scene, scene_from_data(wire.unpack_json(*message)["table"]))
