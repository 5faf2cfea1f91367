"""Blades in cloth, tissue and thread."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import attached, body, floor, joint_of, named, shaped, trace
from ambf_sim import World
from ambf_sim.recording.replay import Replay
from ambf_sim.render.skins import Skin
from soft import NO_GRAVITY, cloth, ramp, slab, slider, soft, thread, tissue, volume_of, write_obj


def with_blade(build, thing, at, rpy=(0, 0, 0), gravity=NO_GRAVITY, **keys):
    blade = attached("Blade", "knife", length=0.01, width=0.05, **keys)
    return build(
        {"knife": body(0, at, rpy), "floor": floor(at=(0, 0, -0.5))},
        gravity=gravity,
        soft_bodies={"thing": thing},
        actuators={"edge": blade},
    )


def sweep(world, start, end):
    ramp(world, named(world, "knife").set_pose, start, end, 0.5)
    world.step(10)


@pytest.mark.parametrize("angle", [0, 0.3, 0.8])
@pytest.mark.parametrize("kind", ["cloth", "tissue"])
def test_a_cut_from_edge_to_edge_gives_two_pieces_and_loses_no_mass(build, kind, angle):
    thing = (
        cloth((0.04, 0.04), element_size=0.004) if kind == "cloth" else tissue((0.04, 0.04, 0.012), element_size=0.004)
    )
    along, centre = np.array((np.cos(angle), np.sin(angle), 0)), np.array((0, 0.001, 0))
    world = with_blade(build, thing, centre - 0.04 * along, (0, 0, angle), always_on=True)
    thing = soft(world, "thing")
    mass = thing.masses.sum()
    sweep(world, centre - 0.04 * along, centre + 0.04 * along)
    sides = (thing.positions - centre) @ np.cross((0, 0, 1), along) * np.where(thing.pieces, 1, -1)
    assert thing.pieces.max() == 1
    assert (sides > -0.002).all() or (sides < 0.002).all()  # within half an element of the blade's plane
    assert thing.masses.sum() == pytest.approx(mass, rel=1e-12) and thing.mass_lost == 0
    assert np.abs(thing.velocities).max() < 1e-6
    assert kind == "cloth" or volume_of(thing) == pytest.approx(0.04 * 0.04 * 0.012, rel=0.01)


def test_a_blade_cuts_only_while_actuated_and_the_loose_piece_falls(build):
    sheet = cloth((0.04, 0.04), rpy=(np.pi / 2, 0, 0), anchors=[slab(1, 0.02)], element_size=0.004)
    world = with_blade(build, sheet, (-0.04, 0, 0), (np.pi / 2, 0, 0), (0, 0, -9.81))
    sheet = soft(world, "thing")
    sweep(world, (-0.04, 0, 0), (0.04, 0, 0))
    assert sheet.pieces.max() == 0
    world["edge"].actuate()
    sweep(world, (0.04, 0, 0), (0, 0, 0))
    saved, halfway = world.snapshot(), sheet.positions
    for _ in range(2):
        world.restore(saved)
        assert np.array_equal(sheet.positions, halfway) and sheet.pieces.max() == 0
        ramp(world, named(world, "knife").set_pose, (0, 0, 0), (-0.05, 0, 0), 0.1)
        world.step(200)
        assert (
            sheet.pieces.max() == 1
            and sheet.positions[:, 2].min() < -0.1
            and sheet.positions[:, 2].max() == pytest.approx(0.02)
        )
    world.reset()
    assert len(sheet.positions) == 121


def test_a_shallow_cut_in_stretched_tissue_gapes_and_leaves_one_piece(build):
    pad = tissue((0.03, 0.03, 0.012), anchors=[slab(1, -0.015), slab(1, 0.015, "hand")], element_size=0.003)
    blade = attached("Blade", "knife", length=0.05, width=0.012)
    bodies = {"knife": body(0, (0, 0.001, 0.006)), "hand": body(0)}
    world = build(bodies, gravity=NO_GRAVITY, soft_bodies={"pad": pad}, actuators={"edge": blade})
    pad = soft(world, "pad")
    start = pad.positions
    ramp(world, named(world, "hand").set_pose, (0, 0, 0), (0, 0.003, 0), 0.2)
    world["edge"].actuate()
    world.step(500)
    lips = pad.positions[len(start) :]
    assert pad.pieces.max() == 0 and len(lips) and lips[:, 2].min() > -0.001
    lip = lips[np.linalg.norm(lips - (0, 0.002, 0.006), axis=1).argmin()]
    gape = np.linalg.norm(pad.positions[np.linalg.norm(start - (0, 0, 0.006), axis=1).argmin()] - lip)
    assert gape == pytest.approx(0.0033, rel=0.1)  # as with elements of half the size


@pytest.mark.usefixtures("opengl")
@pytest.mark.parametrize("has_fine_mesh", [False, True])
def test_cameras_see_the_surface_part_along_a_cut(build, tmp_path, has_fine_mesh):
    block = tissue((0.04, 0.04, 0.012), anchors=[slab(1, -0.02), slab(1, 0.02, "hand")], element_size=0.004)
    if has_fine_mesh:
        fine = trimesh.creation.box((0.04, 0.04, 0.012)).subdivide().subdivide().subdivide()
        block |= {
            "mesh": write_obj(tmp_path / "fine.obj", fine.vertices, fine.faces),
            "collision shape": "box",
            "collision geometry": block.pop("geometry"),
        }
        del block["shape"]
    eye = {
        "name": "eye",
        "location": {"x": 0, "y": 0, "z": 0.2},
        "look at": {"x": 0, "y": 0, "z": 0},
        "up": {"x": 0, "y": 1, "z": 0},
        "field view angle": 0.5,
    }
    blade = attached("Blade", "knife", length=0.1, width=0.1)
    world = build(
        {"knife": body(0, (0, 0.001, 0)), "hand": body(0)},
        gravity=NO_GRAVITY,
        soft_bodies={"block": block},
        actuators={"edge": blade},
        cameras=["eye"],
        eye=eye,
    )

    def top_face():
        picture = world["eye"].capture(size=(200, 200))
        assert {picture.names[number] for number in np.unique(picture.segmentation) if number} == {"/ambf/env/block"}
        return np.abs(picture.depth - 0.194) < 2e-4

    pixel = 2 * 0.194 * np.tan(0.25) / 200
    assert top_face().sum() * pixel**2 == pytest.approx(0.04**2, rel=0.03)
    world["edge"].actuate()
    world.step(10)
    world["edge"].release()
    ramp(world, named(world, "hand").set_pose, (0, 0, 0), (0, 0.01, 0), 0.3)
    world.step(500)
    seen = top_face()
    assert seen.sum() * pixel**2 == pytest.approx(0.04**2, rel=0.04)
    assert not seen[100 - round(0.0095 / pixel) : 100 - round(0.0025 / pixel)].any()


def test_a_piece_that_is_cut_off_falls_freely(build):
    thing = tissue((0.04, 0.02, 0.01), anchors=[slab(0, -0.02)], element_size=0.005, youngs_modulus=5e4)
    blade = attached("Blade", "knife", length=0.1, width=0.1, always_on=True)
    knife = body(0, (0.0101, 0, 0), (0, 0, np.pi / 2))
    world = build({"knife": knife}, soft_bodies={"thing": thing}, actuators={"edge": blade})
    world.step(200)
    before = soft(world, "thing").velocities[:, 2].min()
    world.step(100)
    assert before < -1.5 and soft(world, "thing").velocities[:, 2].min() - before == pytest.approx(-0.981, rel=0.05)


@pytest.mark.parametrize("angle", [0.2, 0.6, 1.3])
def test_a_flat_cut_through_a_round_organ_is_drawn_flat_and_leaves_no_crumb(build, tmp_path, angle):
    surface = trimesh.creation.icosphere(3).apply_scale((0.04, 0.025, 0.015))
    organ = {
        "mesh": write_obj(tmp_path / "organ.obj", surface.vertices, surface.faces),
        "tissue": {"youngs modulus": 5e3},
    }
    blade = attached("Blade", "knife", length=0.2, width=0.2, always_on=True)
    knife = body(0, (0.003, 0.002, 0), (0, 0, angle))
    world = build({"knife": knife}, gravity=NO_GRAVITY, soft_bodies={"organ": organ}, actuators={"edge": blade})
    world.step(5)
    (form,) = world.scene.drawing.forms().values()
    opened = Skin(form.uncut, form.mesh, [], 1.0, 0.0).surfaces(form.positions)[-1].vertices[:, :3]
    assert soft(world, "organ").pieces.max() == 1
    assert np.abs((opened - (0.003, 0.002, 0)) @ (-np.sin(angle), np.cos(angle), 0)).max() < 2e-4


def lengths_of(line):
    """Of each piece of a thread."""
    segments = line.state.mesh.lines
    return np.bincount(
        line.pieces[segments[:, 0]], np.linalg.norm(np.diff(line.positions[segments], axis=1), axis=2)[:, 0]
    )


@pytest.mark.parametrize("place", [0.004, 0.0333, 0.05, 0.058, 0.0965])
def test_a_cut_thread_is_two_pieces_that_keep_their_lengths_and_anchors(build, tmp_path, place):
    line = thread([(0, 0, 0), (0.1, 0, 0)], [{"nodes": [0, -1]}], radius=2e-4, segments=10, bending_stiffness=1e-10)
    world = with_blade(build, line, (place, 0, 0), (0, 0, np.pi / 2), (0, 0, -9.81), always_on=True)
    line = soft(world, "thing")
    world.step(100)
    world.snapshot().save(tmp_path / "cut")
    world.step(1500)
    assert lengths_of(line) == pytest.approx((place, 0.1 - place), abs=1e-4)
    assert line.positions[[0, 10]] == pytest.approx(np.array([(0, 0, 0), (0.1, 0, 0)]), abs=1e-5)
    assert line.positions[:, 2].min() == pytest.approx(-max(place, 0.1 - place), rel=0.03)
    with World.from_snapshot(tmp_path / "cut") as other:
        other.step(1500)
        assert np.array_equal(soft(other, "thing").positions, line.positions)
    world.reset()
    assert len(line.positions) == 11


def test_a_thread_is_cut_only_within_the_blade_and_both_ends_then_collide(build):
    line = thread([(0, 0, -0.499), (0.1, 0, -0.499)], radius=1e-3, segments=10)
    world = with_blade(build, line, (0.043, 0.006, -0.5), (0, 0, np.pi / 2), (0, 0, -9.81), always_on=True)
    world.step(20)
    assert soft(world, "thing").pieces.max() == 0
    for place in (0.043, 0.043, 0.075):
        named(world, "knife").set_pose((place, 0.004, -0.5))
        world.step(100)
    assert lengths_of(soft(world, "thing")) == pytest.approx((0.043, 0.032, 0.025), abs=1e-4)
    on_its_nap = -0.5 + 1.12 * 0.001  # a rough surface first touches so far outside its radius
    assert soft(world, "thing").positions[:, 2] == pytest.approx(on_its_nap, abs=2e-5)


@pytest.mark.parametrize("kind", ["cloth", "tissue"])
@pytest.mark.parametrize(("size", "radius", "snips"), [(0.004, 0.015, 24), (0.003, 0.009, 31), (0.002, 0.012, 13)])
def test_snips_that_overlap_around_a_circle_free_a_disc_and_nothing_else(build, kind, size, radius, snips):
    rim = [slab(axis, side) for axis in (0, 1) for side in (-0.024, 0.024)]
    make, shape = (cloth, (0.048, 0.048)) if kind == "cloth" else (tissue, (0.048, 0.048, 0.004))
    world = with_blade(build, make(shape, anchors=rim, element_size=size), (0, 0, 1))
    for angle in np.linspace(0, 2 * np.pi, snips, endpoint=False):
        turn = Rotation.from_euler("z", angle)
        named(world, "knife").set_pose(turn.apply((0, radius, 0)), turn.as_quat())
        for command in (world["edge"].actuate, world["edge"].release):
            command()
            world.step(5)
    thing = soft(world, "thing")
    inner = thing.pieces[np.linalg.norm(thing.positions, axis=1).argmin()]
    distances = np.linalg.norm(thing.positions[:, :2], axis=1) - radius
    assert thing.pieces.max() == 1
    assert distances[thing.pieces == inner].max() < size and distances[thing.pieces != inner].min() > -size


def test_the_psms_scissors_cut_a_strip_in_two_without_crushing_it_and_then_push_it_again(model_file):
    with World(gravity=(0, 0, 0)) as world:
        world.load("psm_scissors")
        arm, blade = world["PSM2"], world["blade"].world_frame()
        arm.jaw.open(1.0).wait()
        place = blade[:3, 3] - 0.0005 * blade[:3, 2], Rotation.from_matrix(blade[:3, :3]).as_euler("xyz")
        ends = [slab(1, -0.015), slab(1, 0.015)]
        strip = tissue((0.003, 0.03, 0.003), *place, anchors=ends, youngs_modulus=5e4, element_size=0.0015)
        world.load(model_file({}, soft_bodies={"strip": strip}))
        strip, count = soft(world, "strip"), len(soft(world, "strip").positions)
        world.step(50)
        assert len(strip.positions) == count
        arm.jaw.close()
        assert trace(world, lambda: np.abs(strip.velocities).max(), 300).max() < 0.05
        assert strip.pieces.max() == 1
        arm.jaw.open(1.0).wait()
        world.step(20)
        start, goal = strip.positions, arm.setpoint_cp()
        goal[:3, 3] += 0.005 * np.linalg.solve(
            Rotation.from_quat(world["psm2/base"].quaternion).as_matrix(), blade[:3, 0]
        )
        arm.move_cp(goal).wait()
        assert np.abs(strip.positions - start).max() > 0.001


def test_a_cut_leaves_a_tools_force_as_it_was(build):
    """Its dent and its contacts carry on."""
    pad = tissue((0.06, 0.03, 0.012), anchors=[slab(2, -0.006)], element_size=0.004, youngs_modulus=2e4)
    bodies, joints = slider(
        "tool", shaped("sphere", {"radius": 0.002}, mass=0.05, at=(-0.019, 0.001, 0.008)), (0, 0, -1)
    )
    blade = attached("Blade", "knife", length=0.05, width=0.05)
    knife = {"knife": body(0, (0.0211, 0, 0), (0, 0, 1.5))}
    world = build(bodies | knife, joints, gravity=NO_GRAVITY, soft_bodies={"pad": pad}, actuators={"edge": blade})
    named(world, "tool_rail").set_joint_positions([0.0015])
    world.step(600)
    before = joint_of(world, "tool_slide").effort
    world["edge"].actuate()
    efforts = trace(world, lambda: joint_of(world, "tool_slide").effort, 20)
    assert soft(world, "pad").pieces.max() == 1 and before < -0.02 and efforts == pytest.approx(before, rel=0.01)


def test_a_recording_of_a_knife_and_a_tear_replays_exactly(build, tmp_path):
    sheet = cloth((0.04, 0.04), anchors=[slab(1, -0.02), slab(1, 0.02, "hand")], element_size=0.004, strength=2e4)
    bodies, joints = slider("knife", body(0.05, (-0.03, 0.001, 0)), (1, 0, 0))
    blade = attached("Blade", "knife", length=0.01, width=0.01)
    world = build(bodies | {"hand": body(0)}, joints, soft_bodies={"sheet": sheet}, actuators={"edge": blade})
    with world.record(tmp_path / "cut.mcap"):
        world["edge"].actuate()
        named(world, "knife_rail").set_joint_velocities([0.1])
        world.step(200)
        world["edge"].release()
        nicked = len(soft(world, "sheet").positions)
        ramp(world, named(world, "hand").set_pose, (0, 0, 0), (0, 0.012, 0), 0.3)
    assert 121 < nicked < len(soft(world, "sheet").positions) and soft(world, "sheet").pieces.max() == 1
    with Replay(tmp_path / "cut.mcap") as replay:
        assert replay.run().is_same
        assert np.array_equal(soft(replay.world, "sheet").positions, soft(world, "sheet").positions)


def test_a_falling_piece_does_not_hurry_the_rest_and_still_lands(build):
    thing = tissue((0.04, 0.02, 0.01), anchors=[slab(0, -0.02)], element_size=0.005, youngs_modulus=5e4)
    world = with_blade(build, thing, (0.0101, 0, 0), (0, 0, np.pi / 2), (0, 0, -9.81))
    named(world, "knife").set_pose((0.0101, 0.004, 0))
    world["edge"].actuate()
    world.step(5)
    named(world, "knife").set_pose((0.0101, -0.005, 0))
    world.step(220)
    thing = soft(world, "thing")
    assert thing.velocities[:, 2].min() < -2 and thing.solver.system.arrays.bodies["speed"][0] < 0.2
    assert trace(world, lambda: thing.positions[:, 2].min(), 300).min() == pytest.approx(-0.5, abs=5e-4)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_hold_beside_a_cut_stays_with_its_own_piece(build, side):
    blade, hook = attached("Blade", "knife", length=0.1, width=0.1), attached("Constraint", "hand")
    world = build(
        {"knife": body(0), "hand": body(0, (0.001, side * 0.0015, 0.004))},
        gravity=NO_GRAVITY,
        soft_bodies={"pad": tissue((0.016, 0.016, 0.008), element_size=0.004, youngs_modulus=5e4)},
        actuators={"edge": blade, "hook": hook},
    )
    pad, start = soft(world, "pad"), named(world, "hand").position
    world["hook"].actuate(pad)
    world["edge"].actuate()
    world.step(5)
    world["edge"].release()
    before = pad.positions
    ramp(world, named(world, "hand").set_pose, start, start + np.array((0, side * 0.01, 0)), 0.3)
    is_held = pad.pieces == pad.pieces[(side * before[:, 1]).argmax()]
    assert (side * (pad.positions - before)[is_held, 1]).min() > 0.008
    assert np.abs(pad.positions - before)[~is_held].max() < 0.001


def test_a_thread_whose_segments_are_mixed_up_is_refused(build):
    line = soft(build({}, soft_bodies={"line": thread([(0, 0, 0), (0.1, 0, 0)], segments=10)}), "line")
    state = line.state
    assert line.part.fits(state) and not line.part.fits(
        state._replace(mesh=replace(state.mesh, lines=state.mesh.lines[::-1]))
    )
