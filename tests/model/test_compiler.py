"""The mechanism compiler on random joint graphs, against forward kinematics written here."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ambf_sim.description.specs.joints import Freedom
from ambf_sim.model.compiler.placement import place
from ambf_sim.model.compiler.plan import Edge
from ambf_sim.model.compiler.trees import compile_mechanism

KINDS = {
    "fixed": (),
    "turn": (Freedom(motion="turn"),),
    "slide": (Freedom(motion="slide", index=0),),
    "ball": (Freedom(motion="ball"),),
    "locked": (Freedom(motion="turn", low=0.4, high=0.4),),
    "six": tuple(Freedom(motion=motion, index=index) for motion in ("slide", "turn") for index in (2, 1, 0)),
}
seeds = st.integers(0, 2**32 - 1)


def matrix(rotation=None, position=(0, 0, 0)):
    result = np.eye(4)
    result[:3, :3] = np.eye(3) if rotation is None else rotation.as_matrix()
    result[:3, 3] = position
    return result


def motion(kind, axis, value):
    if kind == "ball":
        return matrix(Rotation.from_quat(value))
    return (
        matrix(Rotation.from_rotvec(np.multiply(axis, value)))
        if kind == "turn"
        else matrix(None, np.multiply(axis, value))
    )


def random_frame(rng):
    return matrix(Rotation.from_quat(rng.normal(size=4)), rng.uniform(-0.5, 0.5, 3))


def random_edge(rng, parent, child, poses):
    """A joint that these poses satisfy, away from its zero position."""
    freedoms, moved = KINDS[rng.choice(list(KINDS))], np.eye(4)
    for freedom in freedoms:
        value = (
            rng.normal(size=4) if freedom.motion == "ball" else freedom.low if freedom.is_locked else rng.uniform(-1, 1)
        )
        moved = moved @ motion(freedom.motion, np.eye(3)[freedom.index], value)
    in_parent = random_frame(rng)
    return Edge(parent, child, in_parent, np.linalg.inv(poses[child]) @ poses[parent] @ in_parent @ moved, freedoms)


def random_graph(seed, size, loops, statics=0):
    rng = np.random.default_rng(seed)
    poses = [random_frame(rng) for _ in range(size)]
    pairs = [rng.permutation([rng.integers(body), body]) for body in range(1, size)]
    pairs += [rng.choice(size, 2, replace=False) for _ in range(loops)]
    masses = rng.uniform(0.5, 2, size)
    masses[rng.choice(size, min(statics, size), replace=False)] = 0
    return list(masses), poses, [random_edge(rng, int(a), int(b), poses) for a, b in rng.permutation(pairs)]


def carried_poses(plan, coordinates):
    """(body, pose) for each link that carries one, twins included."""
    frames = {}
    for link, row in zip(plan.links, coordinates.positions, strict=True):
        if link.parent is None or link.starts_tree:
            frames[link] = matrix(Rotation.from_quat(row[3:]), row[:3])
        else:
            value = row[:4] if link.motion == "ball" else row[0]
            frames[link] = (
                frames[link.parent]
                @ link.origin
                @ (np.eye(4) if link.motion == "fixed" else motion(link.motion, link.axis, value))
            )
    return [(link.body, frames[link] @ link.body_frame) for link in plan.links if link.body is not None]


@given(seeds, st.integers(2, 9), st.integers(0, 3))
@settings(max_examples=40)
def test_poses_are_the_same_whichever_body_is_the_root(seed, size, loops):
    masses, poses, edges = random_graph(seed, size, loops)
    for root in range(size):
        plan = compile_mechanism(masses, poses, edges, root=root)
        assert plan.links[0].body == root
        assert len(plan.loops) == loops
        for body, pose in carried_poses(plan, place(plan, poses)):
            assert pose == pytest.approx(poses[body], abs=1e-7)


@given(seeds, st.integers(2, 9))
@settings(max_examples=40)
def test_moving_the_joints_gives_the_same_shape_whichever_body_is_the_root(seed, size):
    masses, poses, edges = random_graph(seed, size, 0)
    nudges = np.random.default_rng(seed).uniform(-0.3, 0.3, (len(edges), 6))
    shapes = []
    for root in range(size):
        plan = compile_mechanism(masses, poses, edges, root=root)
        coordinates = place(plan, poses)
        for row, link in enumerate(plan.links):
            if link.motion in ("turn", "slide"):
                coordinates.positions[row, 0] += nudges[link.edge, link.freedom]
        moved = dict(carried_poses(plan, coordinates))
        shapes.append([np.linalg.inv(moved[0]) @ moved[body] for body in range(size)])
    assert np.array(shapes) == pytest.approx(np.array([shapes[0]] * size), abs=1e-7)


@given(seeds, st.integers(2, 40), st.integers(0, 3), st.integers(0, 3))
@settings(max_examples=40)
def test_any_graph_fits_in_small_trees_with_each_body_once(seed, size, loops, statics):
    masses, poses, edges = random_graph(seed, size, loops, statics)
    plan = compile_mechanism(masses, poses, edges, largest=24)
    assert max(sum(link.size for link in tree[1:]) for tree in plan.trees) <= 24
    homes = [link for link in plan.links if link.body is not None and not link.is_twin]
    assert sorted(link.body for link in homes) == list(range(size))
    assert all(link.parent is None for link in homes if masses[link.body] == 0)
    for body, pose in carried_poses(plan, place(plan, poses)):
        assert pose == pytest.approx(poses[body], abs=1e-7)


@given(seeds, st.integers(4, 9))
@settings(max_examples=25)
def test_a_planar_loop_removes_two_freedoms_however_it_is_tilted_and_rounded(seed, size):
    rng = np.random.default_rng(seed)
    tilt, angles = random_frame(rng), np.linspace(0, 2 * np.pi, size, endpoint=False) + rng.uniform(-0.2, 0.2, size)
    pivots = [matrix(None, (0.3 * np.cos(angle), 0.3 * np.sin(angle), 0)) for angle in angles]
    rounded = [matrix(Rotation.from_rotvec(rng.uniform(-5e-4, 5e-4, 3)), rng.uniform(-1e-4, 1e-4, 3)) for _ in pivots]
    edges = [Edge(n, (n + 1) % size, pivots[n], pivots[n] @ rounded[n], KINDS["turn"]) for n in range(size)]
    (loop,) = compile_mechanism([0.0] + [1.0] * (size - 1), [tilt] * size, edges).loops
    assert loop.constraints == 2
    assert loop.misfit < 1e-3
