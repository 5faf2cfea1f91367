"""Plays a device's own ROS node, on rospy or rclpy: `ros_node.py KIND UNIT PREFIX [OPTION=VALUE ...]`.

Each keeps its last force for ever, as the real ones do, and has their topics, units and axes. The MTM follows
sawIntuitiveResearchKit, `saw` follows sawSensablePhantom, and the topics of both follow cisst-ros.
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
from std_msgs.msg import Bool, String  # noqa: E402

from ambf_client.messages import message_class  # noqa: E402

kind, number, prefix, *options = sys.argv[1:]
options = dict(each.split("=") for each in options)
unit = Desk.at(os.environ["STAND_IN_DESK"]).units[int(number)]
# Rows are the vendor's axes, in the operator's: towards, right, up.
HD = np.array(((0, 1, 0), (0, 0, 1), (1, 0, 0)))
RIGHT_AWAY_UP = np.array(((0, 1, 0), (-1, 0, 0), (0, 0, 1)))
LEFT_UP_AWAY = np.array(((0, -1, 0), (0, 0, 1), (-1, 0, 0)))
# Base frames by the start of their names. The first is that of the dVRK's stock files, for the right arm.
BASE_FRAMES = {
    "HRSV": (np.array(((-1, 0, 0), (0, 0.866025404, 0.5), (0, 0.5, -0.866025404))), (-0.18, 0.4, 0.475)),
    "Cart": (np.array(((0, 0.6, 0.8), (1, 0, 0), (0, 0.8, -0.6))), (1.5, -0.3, 0.9)),
}
SWITCHED_OFF, BASE_INVALID, HOMING = 1, 2, 3  # an MTM's faults

if IS_ROS2:
    rclpy.init()
    node = rclpy.create_node(f"stand_in_{number}")
    now = lambda: node.get_clock().now().to_msg()  # noqa: E731
    subscribe = lambda topic, kind, take: node.create_subscription(kind, topic, take, 1)  # noqa: E731
else:
    rospy.init_node(f"stand_in_{number}", anonymous=True)
    now = rospy.Time.now
    subscribe = lambda topic, kind, take: rospy.Subscriber(topic, kind, take, queue_size=1)  # noqa: E731


def publisher(topic, kind, latch=False):
    if not IS_ROS2:
        return rospy.Publisher(topic, kind, queue_size=10, tcp_nodelay=True, latch=latch).publish
    durability = rclpy.qos.DurabilityPolicy["TRANSIENT_LOCAL" if latch else "VOLATILE"]
    return node.create_publisher(kind, topic, rclpy.qos.QoSProfile(depth=10, durability=durability)).publish


def latched_on_dds(topic, kind):
    """For crtk_msgs, which the rclpy peer lacks."""
    from ambf_client.topics.dds_node import DdsNode

    return DdsNode().publisher(topic, kind, 10, True).publish


def stamped(message, frame, is_valid=True):
    message.header.frame_id = frame
    if is_valid:
        message.header.stamp = now()
    return message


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


class Mtm:
    """Buttons 0, 1 and 4 are the pinch, and the clutch and camera pedals. At a viewer, the hand's axes are the view's.

    Options: `frame` and `console` are names from the console's file. `gravity=none` leaves out the compensation file.
    With `late=state` or `late=pedals`, those topics are found only once the unit's `calibration` is set.
    """

    def __init__(self):
        self.version = version = kind.partition(" ")[2] or "2.4"
        self.is_old, self.settings, self.state = version == "1.7", set(), None
        self.pose_kind = TransformStamped if version == "2.0" else PoseStamped
        names = ("measured_cp", "local/measured_cp", "gripper/measured_js", "gripper/closed", "body/servo_cf")
        names += ("use_gravity_compensation", "body/set_cf_orientation_absolute")
        if self.is_old:
            names = ("position_cartesian_current", "position_cartesian_local_current", "state_gripper_current")
            names += ("gripper_closed_event", "set_wrench_body")
            names += ("set_gravity_compensation", "set_wrench_body_orientation_absolute")
        pose, local, grip, pinch, wrench, gravity, absolute = (f"{prefix}/{name}" for name in names)
        self.own_frame = f"{prefix.rpartition('/')[2]}_base"
        self.frame = options.get("frame", self.own_frame)
        self.base, self.origin = BASE_FRAMES.get(self.frame[:4], (np.eye(3), (0, 0, 0)))
        self.axes = self.base.T @ LEFT_UP_AWAY if self.frame.startswith("HRSV") else RIGHT_AWAY_UP
        self.rest = np.array((0.181025 if "MTML" in prefix else -0.181025, -0.0163, -0.262))
        self.has_model = options.get("gravity") != "none"
        self.warn = publisher(f"{prefix}/warning", String, latch=True)
        subscribe(gravity, Bool, self.use_gravity_compensation)
        subscribe(absolute, Bool, lambda message: message.data and self.settings.add("absolute"))
        subscribe(wrench, Wrench if self.is_old else WrenchStamped, self.push)
        self.pose, self.local = publisher(pose, self.pose_kind), publisher(local, self.pose_kind)
        self.grip, self.pinch = publisher(grip, JointState), publisher(pinch, Bool, latch=True)
        self.efforts = version >= "2.3" and publisher(f"{prefix}/gravity_compensation/setpoint_js", JointState)
        self.pedals = self.announce = None

    def use_gravity_compensation(self, message):
        if message.data and self.has_model:
            self.settings.add("gravity")
        elif message.data and self.version == "2.4":
            self.warn(String(data="MTM: use_gravity_compensation(true) since gravity compensation is not loaded"))

    def push(self, message):
        unit.misuses += len(self.settings) < 2  # the arm would drop, or be pushed along its tip's axes
        exert(self.base @ self.axes, (message if self.is_old else message.wrench).force)

    def advertise_pedals(self):
        home = {"1.7": "dvrk/footpedals", "2.0": "footpedals"}.get(self.version, options.get("console", "console"))
        names = {1: "clutch", 4: "camera"} if number == "0" or "console" in options else {}
        self.pedals = {bit: publisher(f"/{home}/{name}", Joy, latch=True) for bit, name in names.items()}

    def advertise_state(self):
        if self.is_old:
            say = publisher(f"{prefix}/current_state", String, latch=True)
            self.announce = lambda fault: say(String(data="UNINITIALIZED" if fault else "READY"))
        else:
            state, topic = message_class("crtk_msgs/OperatingState"), f"{prefix}/operating_state"
            say = latched_on_dds(topic, state) if IS_ROS2 else publisher(topic, state, latch=True)
            self.announce = lambda fault: say(
                state(state="FAULT" if fault == SWITCHED_OFF else "ENABLED", is_homed=True, is_busy=fault == HOMING)
            )

    def __call__(self, position, rotation, changed):
        if self.pedals is None and (unit.calibration or options.get("late") != "pedals"):
            self.advertise_pedals()
        if self.announce is None and (unit.calibration or options.get("late") != "state"):
            self.advertise_state()
        fault = unit.fault
        if self.announce and fault != self.state:
            self.announce(fault)
            self.state = fault
        position, rotation = self.rest + self.axes @ position, self.axes @ rotation @ ((0, 0, -1), (0, 1, 0), (1, 0, 0))
        is_valid = fault not in (SWITCHED_OFF, BASE_INVALID)
        local = posed(self.pose_kind, position, rotation)
        pose = posed(self.pose_kind, self.base @ position + self.origin, self.base @ rotation)
        local, pose = stamped(local, self.own_frame, fault != SWITCHED_OFF), stamped(pose, self.frame, is_valid)
        if is_valid or self.version == "2.4":  # earlier ones send nothing
            self.local(local)
            self.pose(pose)
        self.grip(JointState(position=[unit.grip_angle]))
        if self.efforts:
            self.efforts(JointState(effort=[0.0, 0.4 * ("gravity" in self.settings), *[0.0] * 5]))
        if 0 in changed:
            self.pinch(Bool(data=changed[0]))
        for bit in changed.keys() & (self.pedals or {}).keys():
            for value in (1,) if changed[bit] else (0, 2):
                self.pedals[bit](Joy(buttons=[value]))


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
    names = ("button1", "button2") if kind == "saw 2022" else ("front", "back")
    buttons = [publisher(f"{prefix}/{name}", Joy, latch=True) for name in names]

    def publish(position, rotation, changed):
        pose(stamped(posed(PoseStamped, HD @ position, HD @ rotation @ HD.T), "base", not unit.fault))
        for bit, is_held in changed.items():
            buttons[bit](Joy(buttons=[int(is_held)]))

    return publish


publish, before = {"mtm": Mtm, "saw": saw}.get(kind.split()[0], geomagic)(), 0
if IS_ROS2:
    threading.Thread(target=rclpy.spin, args=(node,), daemon=True).start()
while True:
    buttons, started = unit.buttons, time.monotonic()
    if unit.is_plugged:
        changed = {bit: bool(buttons >> bit & 1) for bit in range(8) if (buttons ^ before) >> bit & 1}
        publish(np.array(unit.position), np.reshape(unit.rotation, (3, 3)), changed)
        before = buttons
    time.sleep(max(started + 0.01 - time.monotonic(), 0))
