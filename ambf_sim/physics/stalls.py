"""Giving a joint that pushes against a contact its full effort.

In each of its iterations, Bullet's solver lets a motor bring its joint up to speed and the contact stop it again. That
passes on only ten times the joint's momentum, which for a light link is far less than the motor has. So a drive that
falls short while its multibody touches something is asked for the difference as well, step after step.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping

from ambf_sim.physics.bullet import Bullet, pybullet
from ambf_sim.physics.drives import Drive
from ambf_sim.physics.parts import JointPart


class Stalls:
    """`boosts` outlives the engine, and is kept up to date."""

    def __init__(
        self, bullet: Bullet, drives: Mapping[JointPart, Drive], boosts: MutableMapping[JointPart, float]
    ) -> None:
        self._client, self._drives, self._boosts = bullet.id, drives, boosts
        self._by_tree: dict[int, list[JointPart]] = {}
        for joint, drive in drives.items():
            self._by_tree.setdefault(drive.address.body, []).append(joint)
        for joint in boosts.keys() - drives.keys():
            del boosts[joint]
        self._is_running = not boosts

    def __bool__(self) -> bool:
        return bool(self._boosts)

    def review(self) -> None:
        for number, joints in self._by_tree.items():
            active = [joint for joint in joints if self._drives[joint].can_stall]
            contacts = pybullet.getContactPoints(number, -1, -2, -2, self._client) if active else ()
            is_touching = any(contact[9] > 0 for contact in contacts)
            for joint in active if is_touching else ():
                if joint not in self._boosts and self._drives[joint].is_stalled():
                    self._boosts[joint] = 0.0

    def apply(self) -> None:
        """Before each step, after the controllers. A new engine goes on as the last one left off."""
        for joint, boost in list(self._boosts.items()):
            drive = self._drives[joint]
            self._boosts[joint] = drive.next_boost(boost) if self._is_running else boost
            drive.boost(self._boosts[joint])
            if self._is_running and not self._boosts[joint]:
                del self._boosts[joint]
        self._is_running = True
