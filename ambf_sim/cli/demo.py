"""`ambf demo`: a real simulator process, and a client that has the bundled arm move a block."""

from __future__ import annotations

import math
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

from ambf_client import Client, ClientError
from ambf_sim import library
from ambf_sim.helpers import module_command

_SHOULDER_HEIGHT, _LINK_LENGTH, _HAND_LENGTH = 0.2, 0.3, 0.11  # m, as in adf/arm.yaml
_REACH, _GRASP_HEIGHT, _CARRY_HEIGHT, _TURN = 0.4, 0.025, 0.15, math.pi / 2
_OPEN, _CLOSED = 0.035, 0.0


def _arm_angles(turn: float, height: float) -> list[float]:
    """The four joint positions that hold the fingers at `height`, pointing down."""
    rise = height + _HAND_LENGTH - _SHOULDER_HEIGHT
    elbow = 2 * math.acos(math.hypot(_REACH, rise) / (2 * _LINK_LENGTH))
    shoulder = math.atan2(_REACH, rise) - elbow / 2
    return [turn, shoulder, elbow, math.pi - shoulder - elbow]


def _move_block(client: Client) -> bool:
    arm, block, world = client.get_obj_handle("arm/base"), client.get_obj_handle("block"), client.get_world_handle()
    print("Joints:", ", ".join(arm.get_joint_names()))

    def move(what: str, turn: float, height: float, fingers: float, seconds: float) -> None:
        start, began = arm.get_all_joint_pos(), world.get_sim_time()
        while (progress := (world.get_sim_time() - began) / seconds) < 1.3:
            blend = (1 - math.cos(math.pi * min(progress, 1.0))) / 2
            for index, goal in enumerate(_arm_angles(turn, height)):
                arm.set_joint_pos(index, start[index] + blend * (goal - start[index]))
            arm.set_joint_pos("left_finger", fingers)
            arm.set_joint_pos("right_finger", fingers)
            time.sleep(0.005)
        print(f"{world.get_sim_time():5.1f} s  {what:<8} block at {_place(block)}")

    move("reach", 0.0, _CARRY_HEIGHT, _OPEN, 1.0)
    move("lower", 0.0, _GRASP_HEIGHT, _OPEN, 0.6)
    move("grasp", 0.0, _GRASP_HEIGHT, _CLOSED, 0.3)
    move("lift", 0.0, _CARRY_HEIGHT, _CLOSED, 0.6)
    move("turn", _TURN, _CARRY_HEIGHT, _CLOSED, 1.0)
    move("lower", _TURN, _GRASP_HEIGHT, _CLOSED, 0.6)
    move("release", _TURN, _GRASP_HEIGHT, _OPEN, 0.3)
    move("retreat", _TURN, _CARRY_HEIGHT, _OPEN, 0.5)
    miss = math.hypot(block.get_pos().x - _REACH * math.cos(_TURN), block.get_pos().y - _REACH * math.sin(_TURN))
    print(f"The block is {miss * 1e3:.1f} mm from its goal.")
    return miss < 0.01


def _place(body: Any) -> str:
    position = body.get_pos()
    return "({:6.3f}, {:6.3f}, {:6.3f}) m".format(
        *(round(value, 3) + 0.0 for value in (position.x, position.y, position.z))
    )


def run_demo() -> int:
    with tempfile.TemporaryDirectory(prefix="ambf-") as folder:
        endpoint = os.path.join(folder, "demo.sock")
        flags = ("-g0", "--ros=off", "--launch_file", str(library.LAUNCH_FILE), "-l1")
        command = module_command("ambf_sim.cli.simulator", *flags)
        with subprocess.Popen([*command, "--duration=60"], env=os.environ | {"AMBF_ENDPOINT": endpoint}) as simulator:
            try:
                with Client("demo", max_discovery_attempts=30, transport="socket", endpoint=endpoint) as client:
                    return 0 if _move_block(client) else 1
            except ClientError as error:
                print(f"error: {error}", file=sys.stderr)
                return 1
            finally:
                simulator.terminate()
