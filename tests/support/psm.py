"""The Surgical Robotics Challenge's arms."""

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

MENU = [10, 11, 6, 7, 8, 9]
WRIST_AT_ZERO, WRIST_LENGTH, JAW_LENGTH = 0.0229, 0.009, 0.0087  # m; the last is to where the needle should lie
TOOL_AXES = Rotation.from_matrix([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])  # its jaws point along -y, and open along x
OPEN, CLOSED = 0.3, 0.0
AJAR = 0.26  # rad by which the first jaw is open at 0


def tool_in_base(joints):
    shaft = Rotation.from_euler("YXZ", np.negative(joints)[[0, 1, 3]])
    wrist = shaft * Rotation.from_euler("x", -joints[4])
    jaws = wrist * Rotation.from_euler("y", -joints[5])
    pieces = zip((shaft, wrist, jaws), (joints[2] - WRIST_AT_ZERO, WRIST_LENGTH, JAW_LENGTH), strict=True)
    return sum(turn.apply((0, 0, -length)) for turn, length in pieces), jaws * TOOL_AXES


class ScriptedArm:
    """In process. A pose is a position and a rotation."""

    _LAG = 0.1  # s, of the joints' controllers

    def __init__(self, world, name, workplace):
        self._base = world[f"{name}/baselink"]
        self._base.set_pose(self._base.position + 0.3 * (workplace - self._base.position))  # or it would not reach
        self._joints, self.jaws = np.array((0, 0, 0.1, 0, 0, 0)), OPEN

    def _solve(self, position, rotation):
        inward = Rotation.from_quat(self._base.quaternion).inv()
        position, rotation = inward.apply(position - self._base.position), inward * rotation

        def miss(joints):
            at, axes = tool_in_base(joints)
            return np.concatenate((100 * (at - position), (axes.inv() * rotation).as_rotvec()))

        return least_squares(miss, self._joints, method="lm", xtol=1e-5).x

    def aim(self, pose, within=None):
        """With `within`, in seconds, it keeps pace with a pose that moves."""
        before, self._joints = self._joints, self._solve(*pose)
        lead = (self._joints - before) * (self._LAG / within - 0.5) if within else 0
        self._base.set_joint_positions([*(self._joints + lead), self.jaws - AJAR, self.jaws])
