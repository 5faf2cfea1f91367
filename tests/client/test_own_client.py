"""A lab's own copy of AMBF's client, which takes the name `ambf_client`."""

import os
import subprocess
import sys
import textwrap

import pytest

IMPORTS = """
from ambf_msgs.msg import RigidBodyCmd, RigidBodyState
from ros_abstraction_layer import ral
from tf_function import quaternion_from_euler
from transformations import euler_from_quaternion
from watch_dog import WatchDog

class Client:
    owner = "the lab"
"""
LAYOUTS = {
    "2.0": {"ambf_client.py": IMPORTS},
    "3.0": {"ambf_client/__init__.py": "from .ambf_client import Client", "ambf_client/ambf_client.py": IMPORTS},
}


@pytest.fixture(params=LAYOUTS)
def lab(request, tmp_path):
    for name, text in LAYOUTS[request.param].items():
        (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lab" / name).write_text(text)
    return tmp_path / "lab"


def run_in(folder, source, environment=os.environ):
    (folder / "script.py").write_text(textwrap.dedent(source))
    command = [sys.executable, folder / "script.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("first", ["ambf_client", "ambf_msgs.msg", "ros_abstraction_layer"])
def test_it_keeps_its_name_whatever_is_imported_first(lab, first):
    result = run_in(lab, f"import {first}; from ambf_client import Client; print(Client.owner)")
    assert (result.stdout, result.stderr) == ("the lab\n", "")


def test_it_commands_a_simulator_that_also_has_it_first_on_the_path(lab, start):
    simulator = start(PYTHONPATH=str(lab))
    simulator.wait_for("Clients connect")
    source = """
    import time
    from ambf_client import Client
    from ambf_msgs.msg import RigidBodyCmd, RigidBodyState
    from ros_abstraction_layer import ral

    node, angles = ral("lab", "/ambf/env/arm/base"), [0.0]
    node.subscriber("State", RigidBodyState, lambda state: angles.append(state.joint_positions[0]))
    publisher = node.publisher("Command", RigidBodyCmd)
    while angles[-1] < 0.49:
        publisher.publish(RigidBodyCmd(joint_cmds=[0.5], joint_cmds_types=[1]))
        time.sleep(0.01)
    print(Client.owner)
    """
    result = run_in(lab, source, simulator.environment)
    assert (result.stdout, result.stderr) == ("the lab\n", "")


def test_a_world_in_the_same_process_names_the_copy_that_is_in_its_way(lab):
    error = run_in(lab, "import ambf_client, ambf_sim").stderr.splitlines()[-1]
    assert str(lab) in error and "Import ambf_sim first" in error
