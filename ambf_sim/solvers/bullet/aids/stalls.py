"""Giving a joint that pushes against a contact its full effort.

In each of its iterations, Bullet's solver lets a motor bring its joint up to speed and the contact stop it again. That
passes on only ten times the joint's momentum, which for a light link is far less than the motor has. So a drive that
falls short while its multibody touches something is asked for the difference as well, step after step, for as
long as the contacts bear it.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping

from ambf_sim.model.mechanisms import JointPart
from ambf_sim.solvers.bullet.connection import Bullet, pybullet
from ambf_sim.solvers.bullet.drives import Drive

_DEEPEST = 5e-5  # m
_EASING = 0.95  # of a boost, in a step


class Stalls:
    """`boosts` outlives the solver, and is kept up to date."""

    def __init__(
        self, bullet: Bullet, drives: Mapping[JointPart, Drive], boosts: MutableMapping[JointPart, float]
    ) -> None:
        self._client, self._drives, self._boosts = bullet.id, drives, boosts
        self._by_tree: dict[int, list[JointPart]] = {}
        for joint, drive in drives.items():
            self._by_tree.setdefault(drive.address.body, []).append(joint)
        for joint in boosts.keys() - drives.keys():
            del boosts[joint]
        self._has_last_step = not boosts

    def __bool__(self) -> bool:
        return bool(self._boosts)

    def _depth(self, number: int) -> float | None:
        """Of the multibody's deepest contact that bears any force."""
        contacts = pybullet.getContactPoints(number, -1, -2, -2, self._client)
        return max((-each[8] for each in contacts if each[9] > 0), default=None)

    def review(self) -> None:
        for number, joints in self._by_tree.items():
            active = [joint for joint in joints if self._drives[joint].can_stall and joint not in self._boosts]
            if active and self._depth(number) is not None:
                self._boosts.update((joint, 0.0) for joint in active if self._drives[joint].is_stalled())

    def apply(self) -> None:
        """Before each step, after the controllers. A new solver goes on as the last one left off."""
        depths = {number: self._depth(number) for number in {self._drives[each].address.body for each in self._boosts}}
        for joint, boost in list(self._boosts.items()):
            drive = self._drives[joint]
            if self._has_last_step:
                wanted, is_giving_way = drive.next_boost(boost), (depths[drive.address.body] or 0.0) > _DEEPEST
                self._boosts[joint] = boost = min(wanted, boost * _EASING, key=abs) if is_giving_way else wanted
            drive.boost(boost)
            if self._has_last_step and not boost:
                del self._boosts[joint]
        self._has_last_step = True
