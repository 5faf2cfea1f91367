"""The ADF writer against the readers; and the keys that ADF has for URDF's sake, when written by hand."""

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adf import body, joint, named, write_model
from ambf_sim import AmbfError, World
from ambf_sim.description.adf import writing
from ambf_sim.description.adf.model import read_model
from ambf_sim.description.adf.yaml_tree import read_yaml
from ambf_sim.poses import invert, transform

AWKWARD = [
    "007",
    "no",
    "y",
    "null",
    "~",
    "1e3",
    "a: b",
    "- a",
    "#a",
    "a #b",
    "{a}",
    "```",
    "a:\u00a0b",
    "w" * 200,
    "w" * 1100,
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(exclude_categories=("Cc", "Cs")), min_size=1, max_size=12)
NUMBERS = st.floats(-1e9, 1e9).map(writing.tidy)
VALUES = st.recursive(
    TEXTS | NUMBERS | st.booleans(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(TEXTS, inner, max_size=5),
    max_leaves=15,
)


def matches(node, value):
    if isinstance(value, dict):
        return list(node.value) == list(value) and all(matches(node.value[key], value[key]) for key in value)
    if isinstance(value, list):
        return all(matches(*pair) for pair in zip(node.value, value, strict=True))
    return node.value == value if isinstance(value, str) else yaml.safe_load(node.value) == value


@settings(max_examples=80)
@given(st.dictionaries(TEXTS, VALUES, min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path, model):
    (tmp_path / "model.yaml").write_text(text := writing.to_text(model, "a comment"), encoding="utf-8")
    assert yaml.safe_load(text) == model
    assert matches(read_yaml(tmp_path / "model.yaml"), model)


@pytest.mark.parametrize("angle", [0, 1e-6, 9e-4, 1.1e-3, 1, 3.1399, 3.14, 3.1401, 3.14159, np.pi])
def test_a_written_joint_puts_its_child_back(tmp_path, angle):
    generator = np.random.default_rng(0)
    for axis in (*np.eye(3), generator.normal(size=3)):
        across = np.cross(axis, generator.normal(size=3))
        turn = Rotation.from_rotvec(axis * generator.normal()) * Rotation.from_rotvec(
            across / np.linalg.norm(across) * angle
        )
        child = transform(turn.as_matrix(), generator.normal(size=3))
        keys = {"parent": "a", "child": "b"} | writing.exact_joint_geometry(child, generator.normal(size=3), axis)
        (tmp_path / "model.yaml").write_text(writing.to_text({"joints": ["j"], "j": keys}))
        in_parent, in_child = read_model(tmp_path / "model.yaml").objects[0].frames(1, 1)
        assert in_parent @ invert(in_child) == pytest.approx(child, abs=1e-8)


def test_a_mimic_holds_where_the_tree_runs_through_a_joint_backwards(build):
    joints = {
        "lead": joint("revolute", "a", "base"),
        "follow": joint("revolute", "base", "b", mimic={"joint": "lead", "multiplier": 3}),
    }
    world = build({"base": body(0), "a": body(), "b": body()}, joints)
    named(world, "a").set_joint_positions({"lead": 0.2})
    world.step(2500)
    assert [each.position for each in world.joints.values()] == pytest.approx([0.2, 0.6], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "parent", "mimic", "message"),
    [
        ("revolute", "base", {"joint": "laed"}, "Did you mean 'lead'"),
        ("revolute", "base", {"joint": "follow"}, "in a circle"),
        ("revolute", "base", {"joint": "lead", "multiplier": 0}, "cannot be 0"),
        ("fixed", "base", {"joint": "lead"}, "only a joint that turns or slides"),
        ("revolute", "other", {"joint": "lead"}, "must hang from one base"),
    ],
)
def test_a_mimic_that_cannot_work_is_refused(tmp_path, kind, parent, mimic, message):
    bodies = {"base": body(0), "other": body(0), "a": body(), "b": body()}
    joints = {"lead": joint("revolute", "base", "a"), "follow": joint(kind, parent, "b", mimic=mimic)}
    with World() as world, pytest.raises(AmbfError, match=message):
        world.load(write_model(tmp_path / "model.yaml", bodies, joints))
