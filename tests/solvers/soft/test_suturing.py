"""Needles in tissue, and stitches that two arms make."""

import re
from functools import partial

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation, Slerp

from adf import ROOT, attached, body, joint_of, named, pose, shaped, trace, xyz
from ambf_sim import World
from ambf_sim.learning.operations.plans import shifted
from ambf_sim.learning.operations.stitching import AJAR
from ambf_sim.poses import transform
from ambf_sim.scoring.stitches import TOP
from psm import CLOSED, MENU, OPEN, ScriptedArm
from soft import NO_GRAVITY, length_of, ramp, slab, slider, soft, thread, tissue
from tasks import make, play_stages

UPRIGHT = Rotation.from_euler("x", -np.pi / 2)  # the needle's axis along y
SIDES = {"left": -1, "right": 1}


def straight_needle(build, force, **matter):
    needle = shaped("capsule", {"radius": 4e-4, "height": 0.03, "axis": "z"}, mass=0.05, at=(0.0011, 0.0007, 0.021))
    tip = attached("Needle", "needle", path=[xyz((0, 0, -0.015)), xyz((0, 0, 0.015))], puncture_force=force, friction=5)
    rim = [slab(axis, side) for axis in (0, 1) for side in (-0.015, 0.015)]
    pad = tissue((0.03, 0.03, 0.01), anchors=rim, youngs_modulus=5e4, element_size=0.0033, **matter)
    return build(
        *slider("needle", needle, (0, 0, -1)), gravity=NO_GRAVITY, soft_bodies={"pad": pad}, actuators={"tip": tip}
    )


@pytest.mark.parametrize("force", [0.1, 0.3])
def test_a_needle_punctures_at_its_force_then_slides_with_friction_and_comes_out(build, force):
    world = straight_needle(build, force)
    rail, slide = named(world, "needle_rail"), joint_of(world, "needle_slide")
    rail.set_joint_velocities([0.01])
    world.step(20)
    efforts, is_in = trace(world, lambda: (-slide.effort, world["tip"].is_actuated), 1700).T
    assert efforts[: is_in.argmax()].max() == pytest.approx(force, rel=0.1)
    assert efforts[-200:].mean() == pytest.approx(5 * 0.01, rel=0.25)
    assert world["tip"].track[:, :2] == pytest.approx(np.tile((0.0011, 0.0007), (len(world["tip"].track), 1)), abs=2e-5)
    track = world["tip"].track
    world.snapshot()
    assert np.array_equal(world["tip"].track, track)
    rail.set_joint_velocities([-0.03])
    world.step(800)
    assert not world["tip"].is_actuated and abs(slide.effort) < 1e-3


class ChallengeScript:
    """Two of the Challenge's arms, which hold the needle by friction.

    The needle's arc has this radius around its origin, from `tip` up to `tail`, which are angles about its z.
    """

    def __init__(self, world, needle, radius, tip, tail, centre):
        self.world, self.needle, self._radius, self._tip, self._tail, self._centre = (
            world,
            needle,
            radius,
            tip,
            tail,
            centre,
        )
        self._driver, self._puller = (ScriptedArm(world, name, centre) for name in ("psm2", "psm1"))

    def _pose(self):
        return self.needle.position, Rotation.from_quat(self.needle.quaternion)

    def _turned(self, angle):
        """With its tip at this angle past the lowest point."""
        return self._centre, UPRIGHT * Rotation.from_euler("z", np.pi / 2 - self._tip - angle)

    def _tool(self, needle, angle, height=0.0):
        position, turn = needle[0], needle[1] * Rotation.from_euler("z", angle)
        return position + turn.apply((self._radius, 0, height)), turn * Rotation.from_euler("x", np.pi / 2)

    def _move(self, arm, path, seconds):
        for part in np.linspace(0, 1, round(seconds / 0.05) + 1)[1:]:
            arm.aim(path(part), 0.05)
            self.world.step(50)
        arm.aim(path(part))

    def _take(self, arm, angle):
        arm.aim(self._tool(self._pose(), angle, 0.01))
        self.world.step(1400)
        start = self._pose()
        self._move(arm, lambda part: self._tool(start, angle, 0.01 - 0.0096 * part), 0.3)
        self.world.step(200)
        arm.jaws, self._grip = CLOSED, angle
        arm.aim(self._tool(start, angle, 4e-4))
        self.world.step(400)

    def _carry(self, arm, goal, seconds):
        start = self._pose()
        turns = Slerp([0, 1], Rotation.concatenate([start[1], goal[1]]))
        self._move(
            arm,
            lambda part: self._tool((start[0] + part * (goal[0] - start[0]), turns(part)), self._grip, 4e-4),
            seconds,
        )

    def drive(self, start, end):
        """From where it lies, through the tissue, with the tip going from one angle to the other."""
        self._take(self._driver, self._tail - 0.25)
        position, turn = self._pose()
        self._carry(self._driver, (np.add(position, (0, 0, 0.015)), turn), 0.3)
        self._carry(self._driver, (np.add(self._centre, (0, 0, 0.012)), self._turned(start)[1]), 1.0)
        self._carry(self._driver, self._turned(start), 0.4)
        self._carry(self._driver, self._turned(end), 1.5)

    def draw_out(self, end):
        self._take(self._puller, self._tip + 0.15)
        self._driver.jaws, held = OPEN, self._pose()
        self._move(
            self._driver,
            lambda part: self._tool(
                (held[0] + part * np.array((-0.015, 0, 0.01)), held[1]), self._tail - 0.25, 0.03 * part**0.5
            ),
            0.5,
        )
        self._carry(self._puller, self._turned(end), 1.2)

    def pull(self, offset, seconds):
        position, turn = self._pose()
        self._carry(self._puller, (position + offset, turn), seconds)
        self.world.step(200)


def with_jaws_that_close(path, folder):
    """The file's jaws stop 2.5 mm apart, so its needle of 1 mm can only be welded. These shut, with 1 N m."""
    model = yaml.safe_load(path.read_text())
    for key in ("high resolution path", "low resolution path"):
        model[key] = str(path.parent / model[key])
    for name in (name for name in model["joints"] if "gripper" in name):
        model[name]["joint limits"]["low"], model[name]["max motor impulse"] = -0.5, 0.001
    (copy := folder / path.name).write_text(yaml.safe_dump(model))
    return copy


def passes_through(ring, points):
    """The indices at which a line crosses the square of a Challenge's entry or exit, which is 5 mm wide."""
    local = Rotation.from_quat(ring.quaternion).inv().apply(points - ring.position)
    before, after = local[:-1], local[1:]
    crossings = before + (after - before) * (before[:, 2] / (before[:, 2] - after[:, 2]))[:, None]
    return np.flatnonzero((before[:, 2] * after[:, 2] < 0) & (np.abs(crossings[:, :2]).max(axis=1) < 0.0025)).tolist()


def test_in_the_challenges_scene_the_needle_goes_from_entry_to_exit_and_the_thread_follows(corpus, tmp_path):
    with World() as world:
        world.load_launch(corpus / "src" / "launch.yaml", MENU[:2])
        for name in ("psm1", "psm2"):
            world.load(with_jaws_that_close(corpus / "src/ADF/PSMs/LND_400006_SIMPLE" / f"{name}.yaml", tmp_path))
        entry, exit_, needle = (world[f"phantom/{name}"] for name in ("Entry1", "Exit1", "Needle"))
        links = [each for name, each in world.bodies.items() if "Thread" in name]
        length = length_of([each.position for each in links])
        script = ChallengeScript(
            world, needle, 0.0097, 0.8, 3.09, (entry.position + exit_.position) / 2 + (0, 0, 0.0089)
        )
        script.drive(-0.8, 1.05)
        arc = np.linspace(0.8, 3.09, 30)
        arc = needle.position + Rotation.from_quat(needle.quaternion).apply(
            0.0097 * np.column_stack((np.cos(arc), np.sin(arc), 0 * arc))
        )
        assert passes_through(exit_, arc) < passes_through(entry, arc) and passes_through(exit_, arc)
        script.draw_out(3.0)
        script.pull((0.025, 0, 0.025), 1.5)
        points = np.array([each.position for each in links])
        (at_exit,), (at_entry,) = passes_through(exit_, points), passes_through(entry, points)
        assert 10 < at_exit < at_entry
        assert length_of(points) == pytest.approx(length, rel=0.01)


def cut_pad(world, model_file, site):
    """Its halves have been drawn apart. Returns a function that gives the gap at the top of the cut."""
    under = {"shape": "box", "geometry": xyz((0.014, 1, 0.001))}
    beds = [under | {"parent": name, "offset": pose((0.014 * side, 0, -0.005))} for name, side in SIDES.items()]
    pad = tissue(
        (0.04, 0.012, 0.01), site - (0, 0, 0.005), anchors=beds, youngs_modulus=4e4, element_size=0.0033, stiffening=2
    )
    bodies = {"left": body(0), "right": body(0), "knife": body(0, site, (0, 0, np.pi / 2))}
    edge = attached("Blade", "knife", length=0.03, width=0.014)
    world.load(model_file(bodies, soft_bodies={"pad": pad}, actuators={"edge": edge}))
    pad = world["pad"]
    lip, count = np.linalg.norm(pad.positions - site, axis=1).argmin(), len(pad.positions)
    world["edge"].actuate()
    world.step(5)
    world["edge"].release()
    other_lip = count + np.linalg.norm(pad.positions[count:] - pad.positions[lip], axis=1).argmin()
    for name, side in SIDES.items():
        ramp(world, named(world, name).set_pose, (0, 0, 0), (side * 0.001, 0, 0), 0.1)
    return lambda: abs(pad.positions[lip, 0] - pad.positions[other_lip, 0])


def test_a_stitch_across_a_cut_closes_it_when_its_ends_are_crossed(model_file):
    """Two needle drivers hold the needle and the tail by friction."""
    with make("KnotTie") as env:
        env.reset(seed=0)
        world, task, site = env.world, env.task, np.array((0, 0, TOP))
        world.move(task._beds[0], (0, -0.09, 0), along_with=task._beds[1:])
        gap, length, task.wound = cut_pad(world, model_file, site), length_of(task.thread.positions), lambda _: +site

        def go_to_tail(plan):
            plan.move({task.right: task._tail_grasp() @ transform(None, (0, 0, -0.005))}, {task.right: AJAR})

        def cross(plan):
            plan.move({task.left: task.leading((0, 1, 0), np.add(site, (0, -0.05, 0.03)))})
            plan.move({task.right: shifted(plan.poses[task.right], (0.01, 0, 0.012))})
            tail = transform(plan.poses[task.right][:3, :3], np.add(site, (0.012, 0.002, 0.004)))
            plan.move(
                {task.right: tail, task.left: task.leading((1, 0.4, 0), site - (0.092, 0.005, -0.003))}, speed=0.07
            )

        def draw_up(plan):
            plan.move({task.left: shifted(plan.poses[task.left], (-0.0003, 0, 0))})
            return gap() > 5e-5 and task.memory["repeats"] < 100

        play_stages(env, [task.take_needle, *task.bite(0.0), partial(task.lead_out, 0.0, 0.113)])
        track, open_gap = world["silk/point"].track, gap()
        assert open_gap > 0.0015 and np.ptp(track[:, 0]) > 0.009
        play_stages(env, [go_to_tail, task._take_tail, cross, draw_up])
        assert np.median(trace(world, gap, 200)) < 0.1 * open_gap and len(world["silk/point"].track) == len(track)
        assert length_of(task.thread.positions) == pytest.approx(length, rel=0.01)


def test_the_documented_needle_threads_its_pad(tmp_path):
    (tmp_path / "pad.yaml").write_text(
        re.search(r"(?ms)^```yaml\n(.*?)^```", (ROOT / "docs" / "suturing.md").read_text())[1]
    )
    with World() as world:
        world.load(tmp_path / "pad.yaml")
        world["base"].set_joint_velocities([0.02])
        world.step(4000)
        track, line = world["point"].track, world["suture"].positions
        assert np.ptp(track[:, 0]) > 0.018 and world["needle"].position[0] > 0.04
        assert np.interp(track[:, 0], line[::-1, 0], line[::-1, 2]) == pytest.approx(track[:, 2], abs=1e-4)


@pytest.mark.parametrize(("tension", "modulus", "element"), [(0.3, 5e3, 0.006), (0.5, 2e4, 0.0033), (3, 1e5, 0.004)])
def test_tissue_is_still_under_a_taut_stitch(build, tension, modulus, element):
    start, hand = np.array((-0.018, 7e-4, -0.004)), (-0.083, 7e-4, -0.004)
    needle = shaped("capsule", {"radius": 3e-4, "height": 0.01, "axis": "x"}, mass=0, at=start)
    pad = tissue(
        (0.02, 0.02, 0.012), (0, 0, -0.006), anchors=[slab(2, -0.006)], youngs_modulus=modulus, element_size=element
    )
    ends = {"nodes": [0], "parent": "needle"}, {"nodes": [-1], "parent": "hand"}
    line = thread([start - (0.005, 0, 0), hand], ends, radius=2e-4, segments=30, bending_stiffness=1e-9)
    tip = attached("Needle", "needle", path=[xyz((0.005, 0, 0)), xyz((-0.005, 0, 0))], puncture_force=0.02)
    bodies = {"needle": needle, "hand": body(0.002, hand, damping=(1 - 1e-12, 0.9999))}
    world = build(bodies, gravity=NO_GRAVITY, soft_bodies={"pad": pad, "line": line}, actuators={"tip": tip})
    ramp(world, named(world, "needle").set_pose, start, (0.03, 7e-4, -0.004), 1.2)
    ramp(world, named(world, "needle").set_pose, (0.03, 7e-4, -0.004), (0.025, 7e-4, 0.008), 0.3)
    ramp(world, named(world, "hand").set_wrench, (0, 0, 0), (-0.6 * tension, 0, 0.8 * tension), 0.5)
    world.step(1800)
    assert world["tip"].track[:, 2].max() > -0.003
    assert np.ptp(trace(world, lambda: soft(world, "pad").positions, 200), axis=0).max() < 2e-5


@pytest.mark.parametrize("keys", [{}, {"segments": 40}])
@pytest.mark.parametrize(("tension", "modulus", "element"), [(1, 2e4, 0.004), (0.3, 5e3, 0.006), (3, 1e5, 0.004)])
def test_a_taut_thread_lies_still_on_the_sharp_edges_of_a_pad(build, tension, modulus, element, keys):
    pad = tissue(
        (0.03, 0.03, 0.012), (0, 0, -0.006), anchors=[slab(2, -0.006)], youngs_modulus=modulus, element_size=element
    )
    path = [(-0.04, 0.001, -0.008), (-0.017, 0.001, 0.0012), (0.017, 0.002, 0.0012), (0.04, 0.002, -0.008)]
    line = thread(
        path, [{"nodes": [0]}, {"nodes": [-1], "parent": "hand"}], radius=2e-4, bending_stiffness=1e-9, **keys
    )
    hand = slider("hand", body(0.02, path[-1]), (1, 0, 0), tension)
    world = build(*hand, gravity=NO_GRAVITY, soft_bodies={"pad": pad, "line": line})
    named(world, "hand_rail").set_joint_velocities([0.01])
    world.step(1000)
    assert trace(world, lambda: -joint_of(world, "hand_slide").effort, 100) == pytest.approx(tension, rel=0.01)
    points = soft(world, "line").positions
    assert points[len(points) // 2, 2] > -0.001 and np.abs(soft(world, "pad").velocities).max() < 0.002
