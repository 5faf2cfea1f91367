"""Topic names, and State as bytes."""

import json
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adf import CAR, body, floor, joint
from ambf_client import wire
from ambf_client.messages import names_in
from ambf_client.topics.names import TopicNames, legal_name
from ambf_client.topics.serialisation import codec
from ambf_client.transports.listing import Listing
from ambf_sim import World
from ambf_sim.ros.encoding import StateEncoder
from ambf_sim.runtime.publishing.frames import Frames
from ros import AMBF_SUMS

parts = st.text("ab1_-. ü(", min_size=1, max_size=4)
names = st.lists(parts, min_size=1, max_size=3).map(lambda chosen: "/" + "/".join(chosen))


@pytest.mark.parametrize(
    ("name", "ros1", "ros2"),
    [
        ("/ambf/env/Cube.001", "/ambf/env/Cube_001", "/ambf/env/Cube_001"),
        ("/psm1/tool_id/400006", "/psm1/tool_id/400006", "/psm1/tool_id_400006"),
        ("/3d/a b", "/3d/a_b", "/_3d/a_b"),
    ],
)
def test_the_documented_rule(name, ros1, ros2):
    assert (legal_name(name, 1), legal_name(name, 2)) == (ros1, ros2)


@given(st.lists(names, unique=True), st.lists(names, unique=True))
def test_topics_are_legal_distinct_and_stay_when_more_is_loaded(first, later):
    topics = TopicNames(2)
    before = topics.assign(first)
    after = topics.assign(first + later)
    assert before.items() <= after.items()
    assert len(set(after.values())) == len(after)
    assert all(re.fullmatch(r"(/[A-Za-z_][A-Za-z0-9_]*)+", topic) for topic in after.values())
    assert all(before[name] == name for name in first if re.fullmatch(r"(/[ab_][ab1_]*)+", name))


def test_bags_get_ambfs_sums():
    assert {name: codec(1).describe(f"ambf_msgs/{name}")[1] for name in names_in("ambf_msgs")} == AMBF_SUMS


@pytest.mark.parametrize("version", [1, 2])
@settings(max_examples=15)
@given(text=st.text("abü$", min_size=1, max_size=9), seed=st.integers(0, 2**32 - 1), has_diverged=st.booleans())
def test_state_bytes_equal_those_of_rosbags(build, version, text, seed, has_diverged):
    world = build(
        {text: body(0), "link": body(), "tip": body()},
        {"first": joint("revolute", text, "link"), f"j{text}": joint("prismatic", "link", "tip")},
        cameras=["eye"],
        eye={"name": "eye", "parent": text},
    )
    frames = Frames(world, None)
    length = (len(frames.frame([0.0] * wire.REVISION)) - wire.HEADER.size) // 8
    frame = np.random.default_rng(seed).uniform(0, 1e6, length).tolist()
    frame[-8] = -1e300 if has_diverged else math.nan
    for listing in map(Listing, json.loads(frames.catalogue[wire.HEADER.size :])["objects"]):
        assert StateEncoder(listing, version)(frame) == codec(version).encode(listing.type, listing.state(frame))
    world.close()


@pytest.mark.parametrize("version", [1, 2])
def test_states_with_lists_are_laid_out_anew_as_they_change(model_file, workshop, version):
    with World() as world:
        for path in (model_file({"floor": floor()}), workshop, CAR):
            world.load(path)
        frames = Frames(world, None)
        catalogue = json.loads(frames.catalogue[wire.HEADER.size :])
        listings = [Listing(entry, catalogue["bodies"]) for entry in catalogue["objects"]]
        encoders, sizes = {each: StateEncoder(each, version) for each in listings}, set()
        world["hook"].actuate("crate")
        world["gantry"].set_joint_positions([0.5])
        for _ in range(4):
            frame = memoryview(frames.frame([0.0] * wire.REVISION)[wire.HEADER.size :]).cast("d")
            sizes.add(len(frame))
            for each, encode in encoders.items():
                assert encode(frame) == codec(version).encode(each.type, each.state(frame))
            world.step(100)
        assert len(sizes) > 1
