"""No layer may add to the Python that runs in a step."""

import sys

import pytest

from ambf_sim import World


@pytest.mark.parametrize(("steps", "calls"), [(201, ["stepSimulation"]), (3001, [])], ids=["settling", "asleep"])
def test_a_psm_that_holds_a_pose_costs_eleven_python_calls_and_at_most_one_of_bullet_s(steps, calls):
    with World() as world:
        world.load("psm")
        world["/PSM1"].servo_jp([0.05] * 6)
        world.step(steps)
        python, bullet = [], []

        def count(frame, event, called):
            if event == "call":
                python.append(frame.f_code.co_name)
            elif event == "c_call" and called.__module__ == "pybullet":
                bullet.append(called.__name__)

        before = sys.getprofile()
        sys.setprofile(count)
        try:
            world.step()
        finally:
            sys.setprofile(before)
    assert len(python) <= 11 and bullet == calls, python
