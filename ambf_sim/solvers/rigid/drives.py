"""A joint's drive, wherever its mechanism is."""

from __future__ import annotations

from ambf_sim.model.mechanisms import JointPart
from ambf_sim.solvers.rigid.dispatch.changes import Changes
from ambf_sim.solvers.rigid.placement import Placement

Command = tuple[float, float, float, float, float, float, float]  # as a `DriveRow`
_LIMP: Command = (0.0,) * 7
_SUDDEN = 0.5  # m/s or rad/s, by which the wanted velocity changes at once
_SPRING_RATE = 25.0  # 1/s, at which a spring is taken to close on its target


class Drive:
    """Its command is kept in the arrays, and given to Bullet while the mechanism is there."""

    def __init__(self, placement: Placement, joint: JointPart) -> None:
        layout = placement.layout
        self._placement, self._joint, self._in_bullet = placement, joint, placement.engine.drives[joint]
        self._link = layout.axis_of[joint]
        self.mechanism, self.dof = layout.owners[self._link], int(layout.link_table["dof"][self._link])
        self._commands, self._top_rate = placement.arrays.drives, 1 / layout.timestep
        self.command = self._given = _LIMP
        self._jolts, self._efforts = Changes(_SUDDEN), Changes(0.0)
        self._damping: float | None = None

    def state(self) -> tuple[float, float]:
        """The position, never wrapped, and the velocity."""
        if self.mechanism in self._placement.in_bullet:
            return self._in_bullet.state()
        arrays = self._placement.arrays
        return arrays.positions.item(self._link, 0), arrays.velocities.item(self._link, 0)

    def _set(self, command: Command) -> None:
        before, placement = self.command, self._placement
        if command == before:
            return
        self._commands[self.dof] = self.command = command
        effort, target, rate, velocity, max_effort, _, _ = command
        jolt = abs((rate or _SPRING_RATE) * (target - before[1]) + velocity - before[3])
        is_sudden = self._jolts.is_sudden(jolt, placement.steps) or max_effort != before[4]
        if effort != before[0]:
            is_sudden |= self._efforts.is_sudden(abs(effort - before[0]), placement.steps)
        if is_sudden or self.mechanism not in placement.stirred:
            placement.stir(self.mechanism, is_sudden=is_sudden)
        if self.mechanism in placement.in_bullet:
            placement.for_bullet.append(self._give_to_bullet)

    def _give_to_bullet(self) -> None:
        if self._given is not self.command and self.mechanism in self._placement.in_bullet:
            effort, target, rate, velocity, max_effort, stiffness, damping = self._given = self.command
            if max_effort:
                self._in_bullet.approach(target, rate, velocity, max_effort)
            elif damping:
                self._in_bullet.pull(target, stiffness, damping, effort)
            else:
                self._in_bullet.push(effort)

    def follow_mechanism(self) -> None:
        """Into Bullet, or out of it."""
        if self.mechanism in self._placement.in_bullet:
            self._give_to_bullet()
        else:
            self._placement.arrays.dofs[self.dof]["exerted"] = self._in_bullet.motor_effort()

    def push(self, effort: float) -> None:
        """A constant effort. Zero leaves the joint limp."""
        self._set((effort, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))

    def spin(self, velocity: float, max_effort: float) -> None:
        self._set((0.0, 0.0, 0.0, velocity, max_effort, 0.0, 0.0))

    def approach(self, target: float, rate: float, velocity: float, max_effort: float) -> None:
        """Move at `velocity` + `rate` times the error."""
        self._set((0.0, target, min(rate, self._top_rate), velocity, max_effort, 0.0, 0.0))

    def pull(self, target: float, stiffness: float, damping: float, effort: float) -> None:
        """A spring and damper to `target`, and a constant effort. The gains must not change."""
        if self._damping is None:
            joint = self._joint
            self._damping = joint.stable_damping(joint.freedoms[0], stiffness, damping, 1 / self._top_rate)
        self._set((effort, target, 0.0, 0.0, 0.0, stiffness, self._damping))

    def motor_effort(self) -> float:
        """On the child in the last step, whatever the command."""
        if self.mechanism in self._placement.in_bullet:
            return self._in_bullet.motor_effort()
        return float(self._placement.arrays.dofs["exerted"][self.dof])

    def commanded_effort(self) -> float:
        """What `push` or `pull` exerted on the child in the last step."""
        return 0.0 if self.command[4] else self.motor_effort()
