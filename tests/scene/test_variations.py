"""Moving, varying and scaling what is loaded. The reference is a file that says the same."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from adf import ROOT, attached, body, box, floor, joint, named, state_of, xyz
from ambf_sim import AmbfError, World
from soft import slab, soft, tissue


def scene(mass=1.0, friction=1.0, damping=1.0, stiffness=1.0, size=1.0):
    def at(*place):
        return np.multiply(place, size)

    bodies = {
        "ground": floor(),
        "crate": box(at(0.1, 0.1, 0.1), mass=2 * mass, at=at(1, 0, 0.05), friction={"static": 0.5 * friction}),
        "post": body(0, at(0, 0, 1)),
        "bob": box(at(0.05, 0.05, 0.05), mass=mass, at=at(0.3, 0, 1), damping=(1 - 0.5**damping, 0)),
    }
    spring = {"limits": (-2, 2), "stiffness": 3 * stiffness, "damping": 0.1 * damping}
    flesh = {"youngs_modulus": 5e3 * stiffness, "density": 1000 * mass, "element_size": 0.01 * size}
    flap = tissue(at(0.04, 0.02, 0.01), at(0, 1, 1), anchors=[slab(0, -0.02 * size, "post")], **flesh)
    joints = {"hinge": joint("torsion spring", "post", "bob", on_child=at(-0.3, 0, 0), **spring)}
    return {"bodies": bodies, "joints": joints, "soft_bodies": {"flap": flap}}


def outcome(world):
    named(world, "crate").set_wrench((9, 0, 0))
    world.step(150)
    return np.concatenate((state_of(world).ravel(), soft(world, "flap").positions.ravel()))


@pytest.mark.parametrize(
    ("trait", "targets"),
    [
        ("mass", ("crate", "bob", "flap")),
        ("friction", ("crate",)),
        ("damping", ("bob", "hinge")),
        ("stiffness", ("hinge", "flap")),
    ],
)
def test_a_varied_model_moves_as_an_edited_file_does(build, trait, targets):
    world, plain = build(**scene()), outcome(build(**scene()))
    saved = world.snapshot()
    for factor in (3.0, 0.6):
        for name in targets:
            world.vary(name, **{trait: factor})
    varied = outcome(world)
    assert varied == pytest.approx(outcome(build(**scene(**{trait: 0.6}))), abs=1e-9)
    assert np.abs(varied - plain).max() > 0.01
    world.restore(saved)
    assert outcome(world) == pytest.approx(plain, abs=1e-9)


def test_a_scaled_model_moves_as_an_edited_file_does(build, model_file):
    with World() as world:
        world.load(model_file(**scene()), scale=2)
        assert outcome(world) == pytest.approx(outcome(build(**scene(size=2))), abs=1e-9)


def test_what_is_jointed_anchored_grasped_or_named_follows_a_move(build):
    parts = scene()
    parts["bodies"] |= {"load": box(at=(0.3, 0, 0.8)), "guest": body(0, (0, 2, 0))}
    world = build(**parts, actuators={"hook": attached("Constraint", "bob")})
    world["hook"].actuate("load")
    world.step(100)
    before, nodes = state_of(world), soft(world, "flap").positions
    turn, shift, pivot = Rotation.from_rotvec((0.2, -0.1, 1.0)), np.array((0.5, -1, 2)), np.array((0, 0, 1))
    world.move("post", shift, turn.as_quat(), along_with=["guest"])
    after = state_of(world)
    assert after[:2] == pytest.approx(before[:2], abs=1e-12)
    assert after[2:, :3] == pytest.approx(turn.apply(before[2:, :3] - pivot) + pivot + shift)
    assert after[2:, 7:10] == pytest.approx(turn.apply(before[2:, 7:10]))
    assert soft(world, "flap").positions == pytest.approx(turn.apply(nodes - pivot) + pivot + shift)
    reach = np.linalg.norm(after[3, :3] - after[4, :3])
    world.step(100)
    assert np.linalg.norm(named(world, "bob").position - named(world, "load").position) == pytest.approx(reach, 1e-3)


def test_lights_and_cameras_vary_in_pictures(opengl):
    with World() as world:
        world.load(ROOT / "adf" / "tasks" / "table.yaml")
        camera = world["overview"]
        before = camera.capture(size=(80, 60))
        world.vary("lamp", brightness=0.3)
        assert camera.capture(size=(80, 60)).color.mean() < 0.8 * before.color.mean()
        world.vary("overview", zoom=2)
        assert camera.capture(size=(80, 60)).intrinsics[0, 0] == pytest.approx(2 * before.intrinsics[0, 0])


def test_what_cannot_be_done_is_refused_and_changes_nothing(build, model_file):
    pinned = tissue((0.02, 0.02, 0.02), (0, 0, 3), anchors=[slab(0, -0.01)])
    world = build({"ball": body(gravity=xyz((0, 0, 0))), "wall": box(mass=0)}, soft_bodies={"pinned": pinned})
    for call, cause in (
        (lambda: world.vary("ball", mass=2, weight=2), "'weight' cannot be varied"),
        (lambda: world.vary("ball", mass=np.nan), "factor on mass"),
        (lambda: world.vary("wall", mass=2), "has no mass to vary. It has: 'friction', 'color'"),
        (lambda: world.vary("ball", color=(255, 0, 0)), "from 0 to 1"),
        (lambda: world.move("ball", (1, 0, 0), along_with=["pinned"]), "anchored to the world"),
        (lambda: world.move("ball", (np.inf, 0, 0)), "finite"),
        (lambda: world.load(model_file({"other": body()}), scale=0), "scale must be from"),
    ):
        with pytest.raises(AmbfError, match=cause):
            call()
    assert (world["ball"].mass, world["ball"].position.tolist(), len(world.models)) == (1, [0, 0, 0], 1)
