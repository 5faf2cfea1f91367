"""From the hand's motion to the reference: the pose that the end-effector is drawn to."""

from __future__ import annotations

import math

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.messages import State
from ambf_sim.poses import NO_TURN, ZERO, Pose, Quaternion, Vector
from ambf_sim.tuple_math import conjugated, inverse, minus, plus, product, scaled, turn_between, turn_by, turned

_GLIDE = 1.0  # s in which the reference comes to a goal that the hand did not lead it to
_SMOOTHING = 0.01  # s, of the reference's velocity
_LONGEST_STRIDE, _FASTEST_HAND = 0.05, 3.0  # m and m/s: anything more is a glitch
_AT_REST = 1e-12  # m/s or rad/s: without it, a still hand's velocity would fade through new values for seconds


def _smoothed(rate: Vector, change: Vector, span: float) -> Vector:
    rate = plus(scaled(rate, _SMOOTHING / span), change, 1 / span)
    return rate if math.hypot(*rate) > _AT_REST else ZERO


class Coupling:
    """The hand's motion is summed step by step, so nothing jumps when the view, the mode or the clutch changes.

    Attributes:
        epoch: That of the state which the reference started from.
        camera: All the motion made with the camera button held.
    """

    def __init__(self, spec: DeviceSpec) -> None:
        self._scaling, self._offset = spec.scaling, spec.orientation_offset
        self.epoch = 0
        self.reference = self._goal = self.camera = Pose()
        self.velocity = self.spin = ZERO
        self._shortfall: tuple[Vector, Vector] = (ZERO, ZERO)
        self._gliding = 0.0
        self._hand: Pose | None = None
        self._is_absolute = False
        self._camera_start: tuple[Quaternion, Quaternion] | None = None

    def let_go(self) -> None:
        """The hand's motion until the next `follow` does not count."""
        self._hand = self._camera_start = None
        self.velocity = self.spin = ZERO

    def _glide_to(self, goal: Pose) -> None:
        position, quaternion = self.reference
        self._shortfall = minus(position, goal.position), turn_between(goal.quaternion, quaternion)
        self._goal, self._gliding = goal, 1.0

    def follow(self, hand: Pose, state: State, seconds: float, *, is_clutched: bool, moves_camera: bool) -> None:
        if self._hand and math.dist(hand.position, self._hand.position) > _LONGEST_STRIDE + _FASTEST_HAND * seconds:
            self.let_go()
        if state.epoch != self.epoch:
            self.let_go()
            self.epoch, self.reference = state.epoch, state.effector
            self._glide_to(state.home if state.is_homing else state.effector)
        before, (position, quaternion) = self._hand or hand, self._goal
        shift = minus(hand.position, before.position)
        if not (is_clutched or moves_camera):
            position = plus(position, turned(state.view, shift), self._scaling)
            turn = conjugated(state.view, product(hand.quaternion, inverse(before.quaternion)))
            quaternion = product(turn, quaternion)
        if state.is_absolute:
            quaternion = product(state.home.quaternion, conjugated(self._offset, hand.quaternion))
        self._goal = Pose(position, quaternion)
        if state.is_absolute and not (self._is_absolute and self._hand):
            self._glide_to(self._goal)
        self._move_camera(hand, shift, is_held=moves_camera)
        self._hand, self._is_absolute = hand, state.is_absolute
        self._advance(seconds)

    def _move_camera(self, hand: Pose, shift: Vector, *, is_held: bool) -> None:
        """Turns count from the press, so a hand that comes back by another way leaves no roll."""
        self._camera_start = (self._camera_start or (hand.quaternion, self.camera.quaternion)) if is_held else None
        if self._camera_start:
            pressed, so_far = self._camera_start
            self.camera = Pose(plus(self.camera.position, shift), product(so_far, hand.quaternion, inverse(pressed)))

    def _advance(self, seconds: float) -> None:
        before, reference = self.reference, self._goal
        if self._gliding:
            self._gliding = max(self._gliding - seconds / _GLIDE, 0.0)
            left = self._gliding**2 * (3 - 2 * self._gliding)
            turn = turn_by(self._shortfall[1], left) if left else NO_TURN
            reference = Pose(plus(reference.position, self._shortfall[0], left), product(turn, reference.quaternion))
        self.reference, span = reference, _SMOOTHING + seconds
        shift, turning = minus(reference.position, before.position), turn_between(before[1], reference[1])
        self.velocity, self.spin = _smoothed(self.velocity, shift, span), _smoothed(self.spin, turning, span)

    def error(self, state: State) -> tuple[Vector, Vector]:
        """The shift and the turn from the reference to the end-effector, in the view's axes."""
        to_view, (position, quaternion) = inverse(state.view), self.reference
        shift, turn = minus(state.effector.position, position), turn_between(quaternion, state.effector.quaternion)
        return turned(to_view, shift), turned(to_view, turn)
