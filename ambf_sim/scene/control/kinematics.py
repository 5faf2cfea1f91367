"""Forward, differential and inverse kinematics of a loaded mechanism."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError, listing, quote
from ambf_sim.kinematics.linkage import Linkage, Mark
from ambf_sim.kinematics.solver import RESTARTS, Solution, checked_place, checked_positions, nearest
from ambf_sim.model.compiler.link_frames import Values
from ambf_sim.model.compiler.placement import assembled
from ambf_sim.model.compiler.plan import Link
from ambf_sim.model.mechanisms import Mechanism
from ambf_sim.poses import IDENTITY, Array, Numbers
from ambf_sim.scene.bodies.joint import Joint
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import Roster
from ambf_sim.scene.stepping.stage import Stage

__all__ = ["Kinematics"]


class Kinematics:
    """A frame on `tip`, seen from `base` or the world. Only `set_joint_positions` touches the simulation.

    Passive joints of loops follow. All others, and a base that floats, stay as the simulation has them.
    """

    def __init__(
        self,
        stage: Stage,
        roster: Roster,
        tip: RigidBody,
        base: RigidBody | None,
        joints: Sequence[Joint] | None,
        offsets: tuple[Array, Array] = (IDENTITY, IDENTITY),
    ) -> None:
        """`offsets` are in the base and in the tip."""
        self._stage, self._roster = stage, roster
        self._tip, self._base, self._offsets = tip, base, offsets
        self._mechanism: Mechanism | None = None
        self._joints = list(joints or ())
        self._follow()
        if joints is None:
            self._joints = self._usual_joints()
            self._mechanism = None
            self._follow()

    def _follow(self) -> None:
        """A load or a removal may have compiled the mechanism anew."""
        self._tip.require_in_world()
        mechanisms, part = self._roster.contents.mechanisms, self._tip.part
        if self._mechanism in mechanisms:
            return
        mechanism = next(each for each in mechanisms if part in each.bodies)
        carriers = [link for link in mechanism.plan.links if link.body is not None and not link.is_twin]
        self._homes = {mechanism.bodies[link.body or 0]: link for link in carriers}
        base = self._homes.get(self._base.part) if self._base else None
        self._linkage = Linkage(mechanism.plan, base, self._homes[part], self._present(mechanism))
        self._axes = {
            mechanism.joints[link.edge]: link
            for link in self._linkage.moving
            if link.edge is not None and link.freedom is not None and mechanism.joints[link.edge].spec.has_position
        }
        self._links = self._chosen_links(mechanism)
        chosen = list(self._links.values())
        others = [link for link in self._motors(mechanism) if link not in chosen]
        self._held = self._linkage.independent(chosen + others, self._present(mechanism))[len(chosen) :]
        self._mechanism = mechanism

    def _chosen_links(self, mechanism: Mechanism) -> dict[int, Link]:
        """By index among the joints. A locked joint has none."""
        for joint in self._joints:
            joint.require_in_world()
            if joint.part not in self._axes and joint.limits[0] != joint.limits[1]:
                raise CommandError(f"{quote(joint.name)} is not a joint of one axis that moves {self._between()}.")
        links = {at: self._axes[joint.part] for at, joint in enumerate(self._joints) if joint.part in self._axes}
        free = self._linkage.independent(list(dict.fromkeys(links.values())), self._present(mechanism))
        if len(free) < len(links):
            names = listing(joint.name for joint in self._joints)
            raise CommandError(f"only {len(free)} of the joints {names} can move independently. Leave out the rest.")
        return links

    def _between(self) -> str:
        return f"{quote(self._tip.name)} in {quote(self._base.name) if self._base else 'the world'}"

    def _motors(self, mechanism: Mechanism) -> dict[Link, Joint]:
        joints = [each for each in self._roster.objects if isinstance(each, Joint) and each.part in self._axes]
        shown = {self._axes[joint.part]: joint for joint in joints if not joint.passive}
        followers = {each.follower for each in mechanism.plan.couplings if each.leader in shown}
        return {link: joint for link, joint in shown.items() if link not in followers}

    def _usual_joints(self) -> list[Joint]:
        assert self._mechanism
        motors = self._motors(self._mechanism)
        if not motors:
            raise CommandError(f"no joint that is not passive moves {self._between()}.")
        if not (free := self._linkage.independent(list(motors), self._present(self._mechanism))):
            names = listing(joint.name for joint in motors.values())
            raise CommandError(f"the loops lock {names}: always, or as this is a dead centre. Try from another pose.")
        return [motors[link] for link in free]

    def _present(self, mechanism: Mechanism) -> Values:
        stage, plan = self._stage, mechanism.plan
        if mechanism not in stage.memo:
            poses, drives = [stage.inertial_pose(body) for body in mechanism.bodies], stage.coupler.drives
            rows = stage.coupler.joint_rows
            positions = {
                edge: float(stage.joints()[rows[joint], 0])
                for edge, joint in enumerate(mechanism.joints)
                if joint in drives
            }
            stage.memo[mechanism] = assembled(plan.links, plan.welds, plan.edges, poses, positions)
        values: Values = stage.memo[mechanism]
        return values

    def _mark(self, body: RigidBody | None, offset: Array) -> Mark:
        if body is None:
            return Mark(None, offset)
        link, frame = self._homes.get(body.part), body.part.origin @ offset
        return Mark(link, (link.body_frame if link else self._stage.inertial_pose(body.part)) @ frame)

    def _start_here(self) -> None:
        self._follow()
        assert self._mechanism
        self._values = self._present(self._mechanism)
        self._marks = self._mark(self._base, self._offsets[0]), self._mark(self._tip, self._offsets[1])

    def _evaluate(self, positions: Array) -> tuple[Array, Array] | None:
        """It goes on from where the last call ended."""
        goals = {link: float(positions[at]) for at, link in self._links.items()}
        goals |= {link: float(self._values[link]) for link in self._held}
        if (values := self._linkage.moved(self._values, goals)) is None:
            return None
        self._values, jacobian = values, np.zeros((6, len(self._joints)))
        pose, columns = self._linkage.evaluate(values, list(goals), *self._marks)
        jacobian[:, list(self._links)] = columns[:, : len(self._links)]
        return pose, jacobian

    def _evaluate_afresh(self, positions: Array) -> tuple[Array, Array] | None:
        self._start_here()
        return self._evaluate(positions)

    def pose_and_jacobian(self, positions: Numbers | None) -> tuple[Array, Array]:
        wanted = self._checked(positions)
        if (found := self._evaluate_afresh(wanted)) is None:
            raise CommandError(
                f"the loops cannot stay closed, within their limits, on the way to {wanted.round(4).tolist()}."
            )
        return found

    def _checked(self, positions: Numbers | None) -> Array:
        return self.joint_positions if positions is None else checked_positions(positions, len(self._joints))

    @property
    def joint_names(self) -> list[str]:
        return [joint.scene_entry.spec.name for joint in self._joints]

    @property
    def joint_positions(self) -> Array:
        """As the simulation has them now."""
        return np.array([joint.position for joint in self._joints])

    @property
    def limits(self) -> Array:
        """A row of low and high for each joint."""
        return np.array([joint.limits for joint in self._joints]).reshape(-1, 2)

    def forward(self, positions: Numbers | None = None) -> Array:
        """A 4 x 4 transform."""
        return self.pose_and_jacobian(positions)[0]

    def jacobian(self, positions: Numbers | None = None) -> Array:
        """The frame's linear velocity over its angular velocity, in the base's axes, for a unit rate of each joint."""
        return self.pose_and_jacobian(positions)[1]

    def inverse(self, target: Any, start: Numbers | None = None) -> Solution:
        """For a 4 x 4 transform, or a position alone. Out of reach, it gives the nearest pose within the limits."""
        return self.inverse_within(checked_place(target), self._checked(start), self.limits, RESTARTS)

    def inverse_within(self, target: Array, start: Array, limits: Array, restarts: int) -> Solution:
        """As `inverse`, for values that are checked already, within other limits and with so many other starts."""
        self._start_here()
        afresh = self._evaluate_afresh if self._linkage.has_loops else None
        return nearest(self._evaluate, start, limits, target, restarts, afresh)

    def set_joint_positions(self, positions: Numbers) -> None:
        """Give targets to the joints' controllers."""
        for joint, position in zip(self._joints, checked_positions(positions, len(self._joints)), strict=True):
            joint.command("position", float(position))
