"""Plays a device's own ROS node, on rospy or rclpy: `ros_node.py KIND UNIT PREFIX`.

Each keeps its last force for ever, as the real ones do, and has their topics, units and axes.
"""

import os
import sys
import threading
import time

import numpy as np
from desk import Desk

IS_ROS2 = os.environ.get("ROS_VERSION") == "2"
if IS_ROS2:
    import rclpy
else:
    from ambf_client.ros_environment import has_ros1

    assert has_ros1()
    import rospy

from geometry_msgs.msg import PoseStamped, TransformStamped, Wrench, WrenchStamped  # noqa: E402
from sensor_msgs.msg import JointState, Joy  # noqa: E402
from std_msgs.msg import Bool  # noqa: E402

from ambf_client.messages import message_class  # noqa: E402

kind, number, prefix = sys.argv[1:]
unit = Desk.at(os.environ["STAND_IN_DESK"]).units[int(number)]
# Rows are the vendor's axes, in the operator's: towards, right, up.
HD = np.array(((0, 1, 0), (0, 0, 1), (1, 0, 0)))
RIGHT_AWAY_UP = np.array(((0, 1, 0), (-1, 0, 0), (0, 0, 1)))

if IS_ROS2:
    rclpy.init()
    node = rclpy.create_node(f"stand_in_{number}")
    publisher = lambda topic, kind: node.create_publisher(kind, topic, 10).publish  # noqa: E731
    subscribe = lambda topic, kind, take: node.create_subscription(kind, topic, take, 1)  # noqa: E731
else:
    rospy.init_node(f"stand_in_{number}", anonymous=True)
    publisher = lambda topic, kind: rospy.Publisher(topic, kind, queue_size=10, tcp_nodelay=True).publish  # noqa: E731
    subscribe = lambda topic, kind, take: rospy.Subscriber(topic, kind, take, queue_size=1)  # noqa: E731


def posed(kind, position, rotation):
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation
    sums = ((xx - yy - zz, 0, 0, 0), (xy + yx, yy - xx - zz, 0, 0), (xz + zx, yz + zy, zz - xx - yy, 0))
    quaternion = np.linalg.eigh((*sums, (zy - yz, xz - zx, yx - xy, xx + yy + zz)))[1][:, -1]
    message = kind()
    is_pose = kind is PoseStamped
    place = message.pose.position if is_pose else message.transform.translation
    turn = message.pose.orientation if is_pose else message.transform.rotation
    (place.x, place.y, place.z), (turn.x, turn.y, turn.z, turn.w) = position.tolist(), quaternion.tolist()
    return message


def exert(axes, force):
    unit.exert((axes.T @ (force.x, force.y, force.z)).tolist())


def mtm():
    """Buttons 0, 1 and 4 are the pinch, and the clutch and camera pedals. A fault switches the arm off."""
    is_old, pose_kind, settings = kind == "mtm 1.7", TransformStamped if kind == "mtm 2.0" else PoseStamped, set()
    names = ("measured_cp", "gripper/measured_js", "gripper/closed", "body/servo_cf")
    names += ("use_gravity_compensation", "body/set_cf_orientation_absolute")
    if is_old:
        names = ("position_cartesian_current", "state_gripper_current", "gripper_closed_event", "set_wrench_body")
        names += ("set_gravity_compensation", "set_wrench_body_orientation_absolute")
    pose, grip, pinch, wrench, *switches = (f"{prefix}/{name}" for name in names)
    for name in switches:
        subscribe(name, Bool, lambda message, name=name: message.data and settings.add(name))

    def push(message):
        unit.misuses += len(settings) < 2  # the arm would drop, or be pushed along its tip's axes
        exert(RIGHT_AWAY_UP, (message if is_old else message.wrench).force)

    subscribe(wrench, Wrench if is_old else WrenchStamped, push)
    pose, grip, pinch = publisher(pose, pose_kind), publisher(grip, JointState), publisher(pinch, Bool)
    home = "/dvrk/footpedals" if is_old else "/footpedals" if kind == "mtm 2.0" else "/console"
    pedals = {bit: publisher(f"{home}/{name}", Joy) for bit, name in ((1, "clutch"), (4, "camera")) if number == "0"}
    state = message_class("crtk_msgs/OperatingState") if kind == "mtm" and not IS_ROS2 else None
    announce = state and publisher(f"{prefix}/operating_state", state)
    rest = np.array((0.181025 if prefix.endswith("L") else -0.181025, -0.0163, -0.262))

    def publish(position, rotation, changed):
        pose(
            posed(
                pose_kind,
                rest + RIGHT_AWAY_UP @ position,
                RIGHT_AWAY_UP @ rotation @ ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
            )
        )
        grip(JointState(position=[unit.grip_angle]))
        if announce:
            announce(state(state="FAULT" if unit.fault else "ENABLED", is_homed=True))
        if 0 in changed:
            pinch(Bool(data=changed[0]))
        for bit in changed.keys() & pedals.keys():
            for value in (1,) if changed[bit] else (0, 2):
                pedals[bit](Joy(buttons=[value]))

    return publish


def geomagic():
    is_omni = kind == "omni"
    event = message_class("omni_msgs/OmniButtonEvent" if is_omni else "geomagic_control/DeviceButtonEvent")
    feedback = message_class("omni_msgs/OmniFeedback" if is_omni else "geomagic_control/DeviceFeedback")

    def push(message):
        unit.misuses += not is_omni and list(message.lock) != [False] * 3
        exert(RIGHT_AWAY_UP if is_omni else HD, message.force)

    subscribe(f"{prefix}/force_feedback", feedback, push)
    pose, button = publisher(f"{prefix}/pose", PoseStamped), publisher(f"{prefix}/button", event)

    def publish(position, rotation, changed):
        turn = HD @ rotation @ HD.T
        omni = RIGHT_AWAY_UP @ position, turn @ RIGHT_AWAY_UP
        pose(posed(PoseStamped, *(omni if is_omni else (1000 * HD @ position, turn))))
        if changed:
            button(event(grey_button=unit.buttons & 1, white_button=unit.buttons >> 1 & 1))

    return publish


def saw():
    subscribe(f"{prefix}/servo_cf", WrenchStamped, lambda message: exert(HD, message.wrench.force))
    pose = publisher(f"{prefix}/measured_cp", PoseStamped)
    buttons = [publisher(f"{prefix}/button{bit + 1}", Joy) for bit in range(2)]

    def publish(position, rotation, changed):
        pose(posed(PoseStamped, HD @ position, HD @ rotation @ HD.T))
        for bit, is_held in changed.items():
            buttons[bit](Joy(buttons=[int(is_held)]))

    return publish


publish, before = {"mtm": mtm, "saw": saw}.get(kind.split()[0], geomagic)(), 0
if IS_ROS2:
    threading.Thread(target=rclpy.spin, args=(node,), daemon=True).start()
while True:
    buttons, started = unit.buttons, time.monotonic()
    if unit.is_plugged:
        changed = {bit: bool(buttons >> bit & 1) for bit in range(8) if (buttons ^ before) >> bit & 1}
        publish(np.array(unit.position), np.reshape(unit.rotation, (3, 3)), changed)
        before = buttons
    time.sleep(max(started + 0.01 - time.monotonic(), 0))
