"""The rospy node of the ROS benchmarks. It prints its figures as JSON."""

import json
import random
import sys
import threading
import time
from collections import Counter

import numpy as np

from ambf_msgs.msg import RigidBodyCmd, RigidBodyState

import rospy  # isort: skip - the messages put Debian's packages on the path

_SECONDS = 10.0


def load() -> dict[str, float]:
    """Commanding the PSM is what raises its topic to 1 kHz."""
    counts, newest = Counter[str](), {}

    def count(state: RigidBodyState, name: str) -> None:
        counts[name] += 1
        newest[name] = state

    names = ["psm/baselink", *(f"marker{number}" for number in range(20))]
    for name in names:
        rospy.Subscriber(f"/ambf/env/{name}/State", RigidBodyState, count, name, tcp_nodelay=True)
    publisher = rospy.Publisher("/ambf/env/psm/baselink/Command", RigidBodyCmd, queue_size=10, tcp_nodelay=True)

    def command_for(seconds: float) -> None:
        rate, end = rospy.Rate(100), time.monotonic() + seconds
        while time.monotonic() < end:
            wave = 0.1 + 0.1 * np.sin(np.pi * time.monotonic())
            publisher.publish(RigidBodyCmd(joint_cmds=[wave] * 7, joint_cmds_types=[1] * 7))
            rate.sleep()

    command_for(4.0)
    assert set(names) == newest.keys(), f"no State came from {set(names) - newest.keys()}"
    counts.clear()
    first, start = newest[names[0]], time.monotonic()
    command_for(_SECONDS)
    last, elapsed = newest[names[0]], time.monotonic() - start
    return {
        "steps": (last.sim_step - first.sim_step) / (last.header.stamp - first.header.stamp).to_sec(),
        "slow": min(counts[name] for name in names[1:]) / elapsed,
        "fast": counts[names[0]] / elapsed,
    }


def latency() -> dict[str, float]:
    command, shown, delays, pauses = RigidBodyCmd(cartesian_cmd_type=1), threading.Event(), [], random.Random(0)
    command.pose.orientation.w = 1

    def look(state: RigidBodyState) -> None:
        if abs(state.pose.position.x - command.pose.position.x) < 1e-6:
            shown.set()

    rospy.Subscriber("/ambf/env/base/State", RigidBodyState, look, tcp_nodelay=True)
    publisher = rospy.Publisher("/ambf/env/base/Command", RigidBodyCmd, queue_size=10, tcp_nodelay=True)
    command.pose.position.x = -1
    while not shown.wait(0.05):
        publisher.publish(command)
    for number in range(1, 1001):
        command.pose.position.x = number * 1e-4
        time.sleep(pauses.uniform(0.001, 0.005))
        shown.clear()
        start = time.perf_counter()
        publisher.publish(command)
        shown.wait()
        delays.append((time.perf_counter() - start) * 1e3)
    return {"median": float(np.median(delays)), "p99": float(np.percentile(delays, 99))}


if __name__ == "__main__":
    rospy.init_node("benchmark")
    print(json.dumps({"load": load, "latency": latency}[sys.argv[1]]()))
