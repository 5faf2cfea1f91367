"""ROS_LOCALHOST_ONLY, between two network namespaces of the test's own that a veth pair joins."""

import contextlib
import os
import subprocess
import sys
import textwrap

import pytest

import ros
from adf import body
from processes import Simulator, wait_until

HERE, THERE = "192.0.2.1", "192.0.2.2"
SETTINGS = [{"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}]
COMMANDER = """
    import sys, time
    from ambf_msgs.msg import RigidBodyCmd
    from ros_abstraction_layer import ral

    publisher = ral(sys.argv[1]).publisher(f"/ambf/env/{sys.argv[1]}/Command", RigidBodyCmd)
    command = RigidBodyCmd(cartesian_cmd_type=RigidBodyCmd.TYPE_POSITION)
    command.pose.position.z, command.pose.orientation.w = 5.0, 1.0
    print(flush=True)
    while True:
        publisher.publish(command)
        time.sleep(0.02)
"""


def cyclone_at(address):
    return f"""<CycloneDDS><Domain>
      <General><Interfaces><NetworkInterface address="{address}"/></Interfaces>
      <AllowMulticast>false</AllowMulticast></General>
      <Discovery><ParticipantIndex>auto</ParticipantIndex>
      <Peers><Peer address="{HERE}"/><Peer address="{THERE}"/></Peers></Discovery>
    </Domain></CycloneDDS>"""


class Machine:
    """A network namespace, which lasts as long as a process that sleeps in it."""

    def __init__(self, stack, *entry):
        self._stack = stack
        holder = self._start([*entry, "sh", "-c", "ip link set lo up && echo up && exec sleep 600"], os.environ)
        if not holder.stdout.readline():
            pytest.skip("needs network namespaces, with unshare, nsenter and ip; .ci/run installs them")
        self.pid = holder.pid
        self.entry = ["nsenter", "--target", str(self.pid), "--user", "--net", "--preserve-credentials"]

    def _start(self, command, environment):
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def start(self, *command, **environment):
        return self._start([*self.entry, *map(str, command)], os.environ | environment)

    def python(self, source, *arguments, **environment):
        return self.start(sys.executable, "-c", textwrap.dedent(source), *arguments, **environment)

    def configure(self, script):
        subprocess.run([*self.entry, "sh", "-ec", script], check=True)


@pytest.fixture
def machines():
    with contextlib.ExitStack() as stack:
        here = Machine(stack, "unshare", "--map-root-user", "--net")
        there = Machine(stack, *here.entry, "unshare", "--net")
        here.configure(f"ip link add name cable type veth peer name cable netns {there.pid}")
        for machine, address in ((here, HERE), (there, THERE)):
            machine.configure(f"ip address add {address}/24 dev cable; ip link set cable up")
        yield here, there


@pytest.fixture
def simulate(machines, model_file, socket_folder):
    with contextlib.ExitStack() as stack:

        def launch(**environment):
            flags = "-a", model_file({"foreign": body(0), "local": body(0)})
            simulator = Simulator(socket_folder / "0.sock", flags, environment, launcher=machines[0].entry)
            stack.callback(simulator.close)
            return simulator

        yield launch


def environments(version, machines, home):
    """For the simulator's machine and for the other one."""
    if version == 2:
        return [{"AMBF_ROS": "", "ROS_VERSION": "2", "CYCLONEDDS_URI": cyclone_at(each)} for each in (HERE, THERE)]
    ros.require_ros1()
    shared = {"AMBF_ROS": "", "ROS_MASTER_URI": f"http://{HERE}:11311", "ROS_HOME": str(home)}
    machines[0].start("/usr/bin/rosmaster", "--core", **shared, ROS_IP=HERE)
    probe = f"import socket, sys; sys.exit(socket.socket().connect_ex(('{HERE}', 11311)))"
    wait_until(lambda: machines[1].python(probe).wait() == 0, "the master")
    return [shared | {"ROS_IP": each} for each in (HERE, THERE)]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("setting", [{}, *SETTINGS], ids=["unset", "only", "range"])
def test_another_machine_commands_only_without_the_setting(machines, simulate, tmp_path, version, setting):
    near, far = environments(version, machines, tmp_path)
    machines[1].python(COMMANDER, "foreign", **far).stdout.readline()
    client = simulate(**near, **setting).client()
    foreign, local = (client.get_obj_handle(name) for name in ("foreign", "local"))
    if not setting:
        wait_until(lambda: foreign.get_pos().z == 5, "the other machine's command", 90)
        return
    wait_until(lambda: client.get_world_handle().get_sim_step() > 2000, patience=90)
    machines[0].python(COMMANDER, "local", **near, **setting)
    wait_until(lambda: local.get_pos().z == 5, "this machine's command, which began later", 90)
    assert foreign.get_pos().z == 0


@pytest.mark.parametrize("setting", [{}, SETTINGS[0]], ids=["unset", "only"])
def test_no_datagram_of_another_machine_reaches_cyclones_ports(machines, setting):
    """It binds them on every address, and a sender that needs no answer could otherwise command."""
    listener = """
    import time
    from ambf_client.topics.dds_node import DdsNode
    DdsNode()
    print(flush=True)
    time.sleep(600)
    """
    configuration = {} if setting else {"CYCLONEDDS_URI": cyclone_at(HERE)}
    process = machines[0].python(listener, AMBF_ROS="", **setting, **configuration)
    process.stdout.readline()
    sender = f"""
    import socket
    for port in (7410, 7411):
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"hello", ("{HERE}", port))
    """

    def dropped():
        with open(f"/proc/{process.pid}/net/udp") as table:
            return sum(int(row.split()[-1]) for row in list(table)[1:])

    assert machines[1].python(sender).wait() == 0
    if setting:
        wait_until(lambda: dropped() == 2, "the kernel's count of dropped datagrams")
    assert dropped() == 2 * bool(setting)
