"""The Surgical Robotics Challenge's scene, driven with only the calls that its own scripts make."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from ambf_sim import World
from psm import CLOSED, MENU, OPEN, tool_in_base


def pose_of(handle):
    at = handle.get_pos()
    return np.array((at.x, at.y, at.z)), Rotation.from_euler("xyz", handle.get_rpy())


class Arm:
    def __init__(self, client, name):
        self.base, self.tool, self.actuator, *self.ghosts = (
            client.get_obj_handle(f"{name}/{part}")
            for part in ("baselink", "toolyawlink", "Actuator0", "left_finger_ghost", "right_finger_ghost")
        )
        assert client.get_obj_handle(f"{name}/tool_id")._name.endswith("400006")
        self.joints = np.array((0, 0, 0.1, 0, 0, 0))

    def approach(self, point):
        """As the scene places them, both arms are a few centimetres short of the needle."""
        origin, rpy = pose_of(self.base)[0], self.base.get_rpy()
        self.base.set_pos(*(origin + 0.25 * (point - origin)))
        self.base.set_rpy(*rpy)

    def aim(self, point, across):
        """The jaws point down at `point`, and close along `across`."""
        origin, turn = pose_of(self.base)
        across = np.array((*across[:2], 0)) / np.hypot(*across[:2])

        def miss(joints):
            at, axes = tool_in_base(joints)
            x, y, _ = (turn * axes).as_matrix().T
            return np.concatenate((100 * (origin + turn.apply(at) - point), np.cross(x, across), y - (0, 0, 1)))

        self.joints = least_squares(miss, self.joints).x
        for index, value in enumerate(self.joints):
            self.base.set_joint_pos(index, value)

    def jaws(self, angle):
        self.base.set_joint_pos(6, angle)
        self.base.set_joint_pos(7, angle)

    def sensed(self):
        names = self.ghosts[0].get_all_sensed_obj_names() + self.ghosts[1].get_all_sensed_obj_names()
        return [name for name in names if "Needle" in name]


def test_a_script_picks_up_the_needle_and_hands_it_over(start, corpus):
    client = start("--launch_file", corpus / "src" / "launch.yaml", "-l", ",".join(map(str, MENU))).client()
    world, needle, rate = client.get_world_handle(), client.get_obj_handle("Needle"), client.create_rate(50)
    first, second = Arm(client, "psm1"), Arm(client, "psm2")
    for name in ("CameraFrame", *(f"phantom/{hole}{number}" for hole in ("Entry", "Exit") for number in (1, 2, 3, 4))):
        assert client.get_obj_handle(name)

    def wait(seconds):
        end = world._state.sim_time + seconds
        while world._state.sim_time < end:
            rate.sleep()

    def reach(arm, angle, height):
        """For the point of the needle's arc at this angle."""
        origin, turn = pose_of(needle)
        outwards = turn.apply((np.cos(angle), np.sin(angle), 0))
        arm.aim(origin + 0.0097 * outwards + (0, 0, height), outwards)

    for arm in (first, second):
        arm.approach(pose_of(needle)[0])
        arm.jaws(OPEN)
    wait(0.02)
    reach(first, 1.1, 0.012)
    reach(second, 2.4, 0.04)
    wait(1.2)
    lying = pose_of(needle)[0]
    assert not first.sensed()
    reach(first, 1.1, 0.0004)
    wait(1.0)
    first.jaws(CLOSED)
    wait(0.4)
    assert set(first.sensed()) == {"/ambf/env/phantom/BODY Needle"}
    assert pose_of(needle)[0] == pytest.approx(lying, abs=5e-4)

    first.actuator.actuate(first.sensed()[0])
    reach(first, 1.1, 0.02)
    wait(1.0)
    lifted = pose_of(needle)[0]
    assert lifted - lying == pytest.approx([0, 0, 0.02], abs=1e-3)

    reach(second, 2.4, 0.0)
    wait(1.0)
    second.jaws(CLOSED)
    wait(0.4)
    second.actuator.actuate(second.sensed()[0])
    first.actuator.deactuate()
    first.jaws(OPEN)
    wait(0.3)
    reach(first, 1.1, 0.02)
    wait(0.4)
    assert not first.sensed()
    assert pose_of(needle)[0] == pytest.approx(lifted, abs=1e-3)

    second.actuator.deactuate()
    second.jaws(OPEN)
    wait(0.5)
    assert not second.sensed()
    assert pose_of(needle)[0][2] < lying[2] + 0.005


def test_the_needle_lies_still(corpus):
    """A tenth of a millimetre in a minute, scaled down. The benchmarks wait the whole minute."""
    with World() as world:
        world.load_launch(corpus / "src" / "launch.yaml", MENU)
        world.step(1000)
        settled = world["Needle"].position
        world.step(1000)
        assert np.linalg.norm(world["Needle"].position - settled) < 1e-4 / 60
