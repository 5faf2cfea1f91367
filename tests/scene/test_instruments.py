"""The cautery hook, the clip applier and the exchange of tools, by every way to command them."""

import math

import numpy as np
import pytest

import ros
from adf import attached, body, box, frame_of, xyz
from ambf_sim import CommandError, DescriptionError, NameLookupError, World
from ambf_sim.poses import moved
from ambf_sim.recording.opening import own_world
from ambf_sim.recording.replay import Replay
from ambf_sim.render.playback import sights_in_recording
from devices import shipped
from journals import Tape, fingerprint
from pictures import camera, model_with
from soft import slab, tissue
from surgery import AWAY, WIDTH, burn, clip, cut, instruments, loss_in, theatre, vessel

SPOT = math.pi * 0.002**2


def pad(**keys):
    return tissue((0.04, 0.02, 0.01), anchors=[slab(2, -0.005)], element_size=0.005, **keys)


@pytest.fixture
def world():
    with World() as made:
        made.load("psm_all_tools")
        yield made


def test_the_hook_burns_only_while_it_is_on_and_touches(build):
    world = theatre(build, {"pad": pad()})
    world["hook"].set_pose((0, 0, 0.006))
    world.step(100)
    burn(world, (0, 0, 0.0075), 0.1)
    burn(world, (0, 0, 0.006), 0.03)
    assert world["cautery"].burnt_area() == 0
    burn(world, (0, 0, 0.006), 0.03)
    assert world["cautery"].burnt_area("pad") == world["cautery"].read("burnt_area") == pytest.approx(SPOT)
    assert world["pad"].mesh is world["pad"].part.mesh
    world.reset()
    assert world["cautery"].burnt_area() == 0


def test_a_stroke_burns_its_length_times_the_width_of_the_heat(build):
    world = theatre(build, {"pad": pad()})
    for x in np.linspace(-0.015, 0.015, 61):
        burn(world, (x, 0, 0.0055), 0.02)
    assert world["cautery"].burnt_area() == pytest.approx(0.03 * 0.004 + SPOT, rel=0.12)


def test_a_burn_is_dark_in_pictures_and_moves_with_the_tissue(build, opengl, model_file):
    held = tissue(
        (0.04, 0.02, 0.01), anchors=[slab(2, -0.005, "ground")], keys={"color_rgba": dict.fromkeys("rgba", 1)}
    )
    world = theatre(build, {"pad": held})
    eye = camera((0.01, 0, 0.06), (0.01, 0, 0), up=xyz((0, 1, 0))) | {"clipping plane": {"near": 0.01, "far": 1}}
    world.load(model_with(model_file, {}, cameras={"eye": eye}))

    def middle():
        return world["eye"].capture(size=(64, 64)).color[31:33, 31:33].mean()

    burn(world, (0, 0, 0.0055), 0.3)
    world["hook"].set_pose(AWAY)
    bright = middle()
    world.move("ground", (0.01, 0, 0))
    assert middle() < 0.4 * bright


def test_the_hook_parts_a_vessel_after_its_cutting_time_and_that_stays_dry(build):
    world = vessel(build)
    world["cautery"].adjust(cutting_time=0.1)
    burn(world, (0, 0, 0.0005), 0.09)
    assert world["vessel"].pieces.max() == 0
    burn(world, (0, 0, 0.0005), 0.05)
    assert world["vessel"].pieces.max() == 1 and loss_in(world, 0.1) == 0 and world["vessel"].mass_lost == 0


def test_the_hook_parts_a_layer_where_it_passes_and_spares_both_sides(build):
    layer = {"layers": [{"parent": "pad", "gap": 0.007, "stiffness": 1e6}]}
    flap = tissue((0.04, 0.005, 0.005), at=(0, 0, 0.0135), element_size=0.0025, keys=layer)
    world = theatre(build, {"pad": pad(), "flap": flap})
    for x in np.linspace(0.02, 0.003, 12):
        burn(world, (x, 0, 0.008), 0.01)
    (left,), flap = world["flap"].layers, world["flap"]
    assert left.attached == pytest.approx(0.5, abs=0.06) and flap.positions[left.nodes, 0].max() < 0.002
    assert world["cautery"].burnt_area() == 0 and flap.mesh is flap.part.mesh


def test_a_clip_flattens_a_tube_to_its_gap_and_stays_on_the_stump(build):
    world, at = vessel(build), np.array((-0.008, 0, 0))
    tube, first = world["vessel"], world["clip0"]
    ring = np.flatnonzero(np.abs(tube.rest_positions[:, 0] - at[0]) < 1e-4)
    clip(world, at)
    world["tongs"].set_pose(AWAY)
    world.step(200)
    assert np.ptp(tube.positions[ring] @ frame_of(first)[:3, 1]) == pytest.approx(0.002, rel=0.03)
    assert np.ptp(tube.positions[:, 1]) > 0.95 * WIDTH and np.linalg.norm(first.angular_velocity) < 0.1
    cut(world, (0, 0, 0))
    first.set_wrench((0, 0.001, 0))
    world.step(400)
    assert first.position[1] > 0.001 and math.dist(first.position, tube.positions[ring].mean(axis=0)) < 2e-4
    assert tube.forces[first.name] == pytest.approx((0, 0.001, 0), abs=1e-4)


def test_the_magazine_spends_no_clip_on_air_runs_out_and_is_filled_by_a_reset(build):
    world = vessel(build)
    applier, waiting = world["applier"], world["clip0"].position
    clip(world, (0, 0.01, 0))
    assert applier.remaining == 2
    for x in (-0.01, 0, 0.01):
        clip(world, (x, 0, 0))
    assert list(applier.read("clips")) == [0, 2] and [each.clip for each in applier.crimps] == [0, 1]
    world.reset()
    world.step(20)
    assert (applier.remaining, applier.crimps) == (2, []) and world["clip0"].position == pytest.approx(waiting)


def reach_of(world):
    """How far a ray finds the tool to go past its wrist, in mm."""
    depths = np.arange(0.025, 0, -0.00025)
    starts, ends = (
        moved(frame_of(world["psm1/tip"]), np.array([(x, 2e-4, -z) for z in depths])) for x in (0.02, -0.02)
    )
    return 1e3 * depths[np.isfinite(world.cast_rays(starts, ends))].max()


def test_an_exchange_changes_the_shape_and_the_actuators_but_not_the_arm(world):
    arm, tools = world["PSM1"], world["psm1/tools"]
    arm.jaw.close().wait()
    world.step(100)
    pose, reaches = arm.measured_cp(), {}
    for name in (*tools.tools[1:], tools.tools[0]):
        tools.exchange()
        for each in ("cautery", "suction", "blade"):
            world[f"psm1/{each}"].actuate()
        world.step(20)
        working = [each for each in ("cautery", "suction", "blade", "applier") if world[f"psm1/{each}"].is_actuated]
        reaches[tools.tool] = reach_of(world), *working
        assert tools.tool == name and world["PSM1"] is arm and np.abs(arm.measured_cp() - pose).max() < 1e-5
    assert reaches == {
        "needle_driver": (pytest.approx(10.2, abs=0.4),),
        "grasper": (pytest.approx(20, abs=0.4),),
        "scissors": (pytest.approx(13.7, abs=0.4), "blade"),
        "clip_applier": (pytest.approx(14, abs=0.4), "applier"),
        "hook": (pytest.approx(16.6, abs=0.4), "cautery"),
        "suction": (pytest.approx(17, abs=0.4), "suction"),
    }


def test_a_tool_is_not_exchanged_while_it_grips_nor_for_one_that_is_unknown(world, model_file):
    tools, place = world["psm1/tools"], moved(frame_of(world["psm1/tip"]), np.array((0, 0, -0.008)))
    world.load(model_file({"bead": box((0.001,) * 3, mass=0, at=place)}))
    world["PSM1"].jaw.close().wait()
    for _ in ("as it is", "with new solvers"):
        with pytest.raises(CommandError, match=r"'needle_driver' presses on '/ambf/env/bead'\. Let go"):
            tools.exchange("hook")
        world.snapshot()
    with pytest.raises(NameLookupError, match="Did you mean 'scissors'"):
        tools.exchange("sissors")
    with pytest.raises(CommandError, match=r"no tool 1\.5\. Give 0 for 'needle_driver', 1 for"):
        tools.command("tool", 1.5)
    world["PSM1"].jaw.open(0.6).wait()
    tools.exchange(4)
    assert tools.tool == "hook"


def test_a_tool_is_not_exchanged_while_it_is_in_tissue_or_its_actuator_holds_something(world, model_file):
    tools, place = world["psm1/tools"], moved(frame_of(world["psm1/tip"]), np.array((0, 0, -0.01)))
    lump = world.load(model_file({}, soft_bodies={"lump": tissue((0.01,) * 3, place)}))
    with pytest.raises(CommandError, match="presses on '/ambf/env/lump'"):
        tools.exchange()
    world.remove(lump)
    grasp = attached("Constraint", "/ambf/env/psm1/tip")
    world.load(model_file({"bead": box((0.001,) * 3, at=place - (0, 0, 0.1))}, actuators={"grasp": grasp}))
    world["grasp"].actuate("bead")
    world.step(5)
    with pytest.raises(CommandError, match="presses on '/ambf/env/bead'"):
        tools.exchange()


@pytest.mark.parametrize(
    ("keys", "problem"),
    [({"clips": []}, "at least one body"), ({"gap": 2}, "under the 'aperture'"), ({"closed": 0.2}, "under a third")],
)
def test_an_applier_that_could_never_close_a_tube_says_why(build, caplog, keys, problem):
    bodies, joints, actuators = instruments()
    joints["hinge"]["joint limits"] = {"low": 0, "high": 0.5}
    try:
        build(bodies, joints, actuators={"applier": actuators["applier"] | keys}).step(1)
        said = caplog.text
    except DescriptionError as error:
        said = str(error)
    assert problem in said


@pytest.mark.parametrize(
    ("tools", "problem"),
    [
        ([], "at least one tool"),
        ([{"name": "a"}, {"name": "a"}], "that of an earlier tool"),
        ([{"name": "a", "parts": [{"body": "tip", "like": "tip"}]}], "the first tool is the arm as the file has it"),
        ([{"name": "a", "actuators": ["knife"]}], "not among this file's actuators"),
    ],
)
def test_a_wrong_list_of_tools_is_refused(build, tools, problem):
    with pytest.raises(DescriptionError, match=problem):
        build({"tip": body(0)}, actuators={"tools": attached("Tool changer", "tip", tools=tools)})


def test_snapshots_and_resets_bring_back_the_tool_with_its_variations(world, tmp_path):
    tools, first = world["psm1/tools"], world.snapshot()
    world.vary("psm1/jaw_1", friction=2)
    tools.exchange("scissors")
    world.vary("psm1/jaw_1", mass=2)
    assert world["psm1/jaw_1"].part.spec.friction == pytest.approx(2 * 0.3)
    world.snapshot().save(tmp_path / "scissors.snapshot")
    world.step(30)
    with World.from_snapshot(tmp_path / "scissors.snapshot") as copy:
        copy.step(30)
        assert fingerprint(copy) == fingerprint(world) and reach_of(copy) == reach_of(world) > 12
        copy.reset()
        assert copy["psm1/tools"].tool == "needle_driver" and reach_of(copy) < 11
    world.restore(first)
    assert tools.tool == "needle_driver" and reach_of(world) < 11 and world["psm1/jaw_1"].part.spec.friction == 1.5


def test_a_recording_replays_an_exchange_and_draws_each_tool_in_its_time(world, tmp_path):
    with world.record(bag := tmp_path / "exchange.bag"):
        world.step(30)
        world["psm1/tools"].exchange("hook")
        world.step(30)
    with Replay(bag) as replay:
        assert replay.run().is_same and replay.world["psm1/tools"].tool == "hook"
    with own_world(bag) as shown:
        scenes = [each.render_scene for each in sights_in_recording(shown, bag, 0.06)]
    tips = (node.spec for scene in scenes for node in scene.nodes if node.name.endswith("psm1/tip"))
    assert [each.appearance.geometry.path.stem for each in tips] == ["psm_tip", "psm_hook_tip"]


def test_a_devices_buttons_exchange_the_tool_and_work_the_hook(world, wire_up, hardware):
    world["psm1/tools"].exchange("clip_applier")
    hand, rig = (
        hardware.hands[0],
        wire_up(world, shipped("Geomagic Touch", button_mapping={"next tool": 0, "cautery": 1})),
    )
    tape, states = Tape(world), []
    for button, is_held in ((0, False), (0, True), (0, False), (1, True), (1, False)):
        hand.hold(button, is_held)
        rig.run(0.03)
        states.append((world["psm1/tools"].tool, world["psm1/cautery"].is_actuated))
    assert states == [("clip_applier", False), ("hook", False), ("hook", False), ("hook", True), ("hook", False)]
    assert tape.first_difference() is None


def test_a_clients_handles_outlast_an_exchange(start):
    client = start("-a", "psm_all_tools", "--lock-step").client()
    world, tools, hook, jaw = client.get_world_handle(), *map(client.get_obj_handle, ("tools", "cautery", "psm1/jaw_1"))
    arm, before = client.get_arm("PSM1"), jaw.get_pos().z
    tools.command("tool", tools.get_labels("tool").index("hook"))
    world.step(1)
    hook.actuate()
    world.step(1)
    assert list(tools.read("tool")) == [0, 0, 0, 0, 1, 0] and hook.is_actuated() and hook.read("burnt_area") == 0
    assert list(client.get_obj_handle("applier").read("clips")) == [8, 0]
    arm.servo_jr([0, 0, 0.01, 0, 0, 0])
    world.step(200)
    assert jaw.get_pos().z < before - 0.005


def test_ros_exchanges_the_tool_and_switches_the_hook(on_ros):
    source = """
import rospy
from ambf_msgs.msg import ActuatorCmd, ActuatorState
from std_msgs.msg import Float64MultiArray
rospy.init_node("surgeon")
tool = rospy.Publisher("/ambf/env/psm1/tools/Command/tool", Float64MultiArray, queue_size=1)
pedal = rospy.Publisher("/ambf/env/psm1/cautery/Command", ActuatorCmd, queue_size=1)
read = lambda name, kind=Float64MultiArray: rospy.wait_for_message("/ambf/env/psm1/" + name, kind, 60)
while not read("tools/tool").data[4]:
    tool.publish(data=[4])
while not read("cautery/State", ActuatorState).actuated:
    pedal.publish(actuate=True)
print([read("tools/tool").layout.dim[0].label.split()[4], list(read("applier/clips").data)])
"""
    assert ros.output_of(on_ros("-a", "psm_all_tools"), source) == ["hook", [8, 0]]
