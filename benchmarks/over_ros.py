"""Measurements of the ROS 1 bridge, and of recording."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from ambf_sim.recording.formats.reading import decoder, read_bag
from report import Figure
from scenes import simulator
from served import command_for

_NODE = Path(__file__).with_name("rospy_peer.py")


@contextlib.contextmanager
def _master() -> Iterator[dict[str, str]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "AMBF_ROS": "",
            "ROS_MASTER_URI": f"http://127.0.0.1:{port}",
            "ROS_IP": "127.0.0.1",
            "ROS_HOME": home,
        }
        command = ["rosmaster", "--core", "-p", str(port)]
        with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as master:
            try:
                yield variables
            finally:
                master.kill()


def _ask_node(job: str, variables: dict[str, str]) -> dict[str, float]:
    result: dict[str, float] = json.loads(
        subprocess.check_output([sys.executable, _NODE, job], env=os.environ | variables, timeout=120)
    )
    return result


def ros_topics() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, _master() as variables:
        path, names = Path(folder, "markers.yaml"), [f"marker{number}" for number in range(20)]
        path.write_text(
            json.dumps(
                {"namespace": "/ambf/env/", "bodies": names} | {name: {"name": name, "mass": 0} for name in names}
            )
        )
        flags = ["--ros=1", "--override_min_comm_freq=100", "-a", str(path)]
        with simulator("blender-psm", *flags, **variables):
            rates = _ask_node("load", variables)
    yield Figure("Paced rate with 20 topics at 100 Hz and one at 1 kHz", rates["steps"], "steps/s", least=990)
    yield Figure("The slowest of the 20, as received", rates["slow"], "Hz")
    yield Figure("The fast one, as received", rates["fast"], "Hz")


def ros_latency() -> Iterator[Figure]:
    with _master() as variables, simulator("blender-kuka", "--ros=1", **variables):
        delays = _ask_node("latency", variables)
    yield Figure("A rospy Command until State shows it, median", delays["median"], "ms", most=3)
    yield Figure("A rospy Command until State shows it, p99", delays["p99"], "ms")


def recording() -> Iterator[Figure]:
    for suffix in ("bag", "mcap"):
        with tempfile.TemporaryDirectory() as folder, simulator("blender-psm") as (client, process):
            path = Path(folder, f"psm.{suffix}")
            command = [sys.executable, "-m", "ambf_sim.cli.main", "record", str(path), "--duration=60"]
            with subprocess.Popen(command, env=process.environ(), stderr=subprocess.PIPE) as recorder:
                recorder.stderr.readline()
                meter, start = psutil.Process(recorder.pid), time.monotonic()
                meter.cpu_percent()
                command_for(client, "blender-psm", 59)
                share = meter.cpu_percent()
            elapsed = time.monotonic() - start
            entries = [entry for entry in read_bag(path) if entry.channel.topic.endswith("psm/baselink/State")]
            steps = np.array(
                [state.sim_step for state in map(decoder(entries[0].channel), (each.data for each in entries))]
            )
            size = path.stat().st_size / 1e6
        lost = 60_001 - len(set(steps)) + np.count_nonzero(np.diff(steps) != 1)
        yield Figure(f"Steps lost in 60 s of blender-psm, .{suffix}", float(lost), "steps", most=0)
        yield Figure("Paced rate meanwhile", 60_000 / elapsed, "steps/s", least=990)
        yield Figure("Recorder CPU", share, "% of a core")
        yield Figure("File size", size, "MB")
