"""Between the device frame and the frame that an MTM's pose and wrench are both in, which its console chooses."""

from __future__ import annotations

import math

from ambf_sim.poses import ZERO, Pose, Vector
from ambf_sim.tuple_math import inverse, product, scaled, turn_between, turn_by, turned

_FROM_BASE = turn_by((0, 0, math.pi / 2))  # an arm's own x is to the right, its y away, and its z up
_FROM_VIEWER = (0.5, -0.5, -0.5, 0.5)  # a viewer's x is to the left, its y up in the picture, and its z into it
_TO_HANDLE = turn_by((0, math.pi / 2, 0))
_REST = (0.181025, -0.0163, -0.262)  # m, of the left hand in its arm's frame
_REST_AT_VIEWER = (0.0, 0.255, 0.694)  # m: the same under the dVRK's stock base frame
_SAME_MOMENT = 0.002  # s between the stamps of two poses
_NEW_BASE = 0.1  # rad: less is put down to the hand's motion between them


def _centred(frame: Pose, rest: Vector) -> Pose:
    return frame.times(Pose(scaled(rest, -1.0)))


class MtmFrames:
    """A frame called HRSV is that of the stereo viewer, whose picture the hand then follows, as on a da Vinci.

    For any other, the hand is taken in the arm's own axes. Where those are follows from its local pose.
    """

    def __init__(self, *, is_left: bool) -> None:
        self._from_base = _centred(Pose(ZERO, _FROM_BASE), (_REST[0] * (1 if is_left else -1), *_REST[1:]))
        self._to_device, self._name, self._is_measured = self._from_base, "", False
        self._last = self._local = Pose(), -math.inf

    def note_local(self, pose: Pose, stamp: float) -> None:
        self._local = pose, stamp or -math.inf

    def note(self, name: str, pose: Pose, stamp: float) -> bool:
        """Returns whether the frame has changed."""
        before, is_viewer = self._to_device, name.lstrip("/").upper().startswith("HRSV")
        if name != self._name:
            self._name, self._is_measured, self._last = name, False, (Pose(), -math.inf)
            self._to_device = _centred(Pose(ZERO, _FROM_VIEWER), _REST_AT_VIEWER) if is_viewer else self._from_base
        if not is_viewer:
            for each in (self._last, (pose, stamp)):  # the local pose comes before or after its twin
                self._measure(*each)
        self._last = pose, stamp
        return self._to_device != before

    def _measure(self, pose: Pose, stamp: float) -> None:
        local, local_stamp = self._local
        if abs(stamp - local_stamp) < _SAME_MOMENT and math.hypot(*pose.quaternion) * math.hypot(*local.quaternion):
            found = self._from_base.times(local).times(pose.inverse())
            change = math.hypot(*turn_between(self._to_device.quaternion, found.quaternion))
            if change > _NEW_BASE or (change >= 0 and not self._is_measured):  # which is false for a NaN
                self._to_device, self._is_measured = found, True

    def hand(self, pose: Pose) -> Pose:
        frame, is_a_turn = self._to_device, math.hypot(*pose.quaternion) > 0
        turn = product(frame.quaternion, pose.quaternion, _TO_HANDLE) if is_a_turn else pose.quaternion
        return Pose(frame.apply(pose.position), turn)

    def wrench_force(self, force: Vector) -> Vector:
        return turned(inverse(self._to_device.quaternion), force)
