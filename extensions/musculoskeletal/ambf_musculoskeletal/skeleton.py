"""The joints as a tree of links with one axis each, which both the world and the kernels are given.

For each free coordinate, one link that is linear in it is its master. Any other that it moves follows through a gear.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ambf_musculoskeletal.curves import Array, polynomial
from ambf_musculoskeletal.model import Axis, Body, Coordinate, Joint, Model
from ambf_musculoskeletal.reading.joints import inverted
from ambf_sim import DescriptionError
from ambf_sim.kinematics import rotation_about


def moved_by(axis: Axis, amount: float) -> Array:
    frame = np.eye(4)
    if axis.is_turn:
        frame[:3, :3] = rotation_about(axis.direction, amount)
    else:
        frame[:3, 3] = axis.direction * amount
    return frame


@dataclass(eq=False)
class Link:
    """Its frame is its parent's, times `before`, the motion, and `after`. One without a body is hidden."""

    parent: Link | None = None
    joint: Joint | None = None
    axis: Axis | None = None
    before: Array = field(default_factory=lambda: np.eye(4))
    after: Array = field(default_factory=lambda: np.eye(4))
    body: Body | None = None
    is_dial: bool = False

    def start(self) -> tuple[float, float]:
        """Its first position, and how that changes with its root coordinate."""
        if not (self.axis and self.axis.coordinate):
            return 0.0, 0.0
        value, rate = self.axis.coordinate.start()
        position, slope = self.axis.curve(value)
        return position, slope * rate


def _simplified(axis: Axis) -> tuple[Array, Axis | None]:
    """A fixed offset, and what then moves. A straight one rises through zero, so it reads as its coordinate."""
    line = axis.curve.line
    if not (axis.coordinate and axis.coordinate.root) or (line and not line[1]):
        return moved_by(axis, axis.curve(axis.coordinate.start()[0] if axis.coordinate else 0.0)[0]), None
    if not line:
        return np.eye(4), axis
    return moved_by(axis, line[0]), axis._replace(
        direction=axis.direction * np.sign(line[1]), curve=polynomial(0, abs(line[1]))
    )


def _chain(joint: Joint, parent: Link, *, is_reversed: bool) -> list[Link]:
    near, far = (joint.child, joint.parent) if is_reversed else (joint.parent, joint.child)
    links, offset = list[Link](), near.offset
    for fixed, axis in map(_simplified, inverted(joint.axes) if is_reversed else joint.axes):
        offset = offset @ fixed
        if axis:
            links.append(Link(links[-1] if links else parent, joint, axis, offset))
            offset = np.eye(4)
    links = links or [Link(parent, joint)]
    links[-1].after, links[-1].body = offset @ np.linalg.inv(far.offset), far.body
    return links


class Skeleton:
    """Parents come first, from the ground."""

    def __init__(self, model: Model, path: Path) -> None:
        self.homes = {model.bodies[0]: Link(body=model.bodies[0])}
        self.links = [*self.homes.values(), *self._grow(model, path)]
        self.masters: dict[Coordinate, Link] = {}
        for coordinate in (each for each in model.coordinates.values() if each.root is each):
            driven = [
                link
                for link in self.links
                if link.axis and link.axis.coordinate and link.axis.coordinate.root is coordinate
            ]
            straight = (
                link for link in driven if link.axis and link.axis.coordinate is coordinate and link.axis.curve.line
            )
            if not driven:  # as if it were not there
                coordinate.is_locked = True
            else:
                self.masters[coordinate] = next(straight, None) or self._dial(coordinate, driven[0])

    def _grow(self, model: Model, path: Path) -> Iterator[Link]:
        waiting = list(model.joints)
        while joint := next(
            (each for each in waiting if {each.parent.body, each.child.body} & self.homes.keys()), None
        ):
            waiting.remove(joint)
            is_reversed = joint.child.body in self.homes
            if is_reversed and joint.parent.body in self.homes:
                problem = "closes a loop. Only a PointConstraint may."
                raise DescriptionError(f"{path}:{joint.line}: the joint {joint.name!r} {problem}")
            links = _chain(
                joint, self.homes[(joint.child if is_reversed else joint.parent).body], is_reversed=is_reversed
            )
            self.homes[(joint.parent if is_reversed else joint.child).body] = links[-1]
            yield from links
        for body in (each for each in model.bodies if each not in self.homes):
            raise DescriptionError(
                f"{path}:{body.line}: no joint ties {body.name!r} to the ground. Give it a FreeJoint."
            )

    def _dial(self, coordinate: Coordinate, beside: Link) -> Link:
        """A master that carries nothing, for a coordinate in which no axis is linear."""
        axis = Axis(True, np.array((0.0, 0.0, 1.0)), polynomial(0, 1), coordinate)
        self.links.append(Link(self.links[0], beside.joint, axis, is_dial=True))
        return self.links[-1]

    @property
    def moving(self) -> list[Link]:
        """The masters, and then the followers."""
        masters = list(self.masters.values())
        return masters + [link for link in self.links if link.axis and link not in masters]

    def first_frames(self) -> dict[Link, Array]:
        frames: dict[Link, Array] = {}
        for link in self.links:
            motion = moved_by(link.axis, link.start()[0]) if link.axis else np.eye(4)
            frames[link] = (frames[link.parent] if link.parent else np.eye(4)) @ link.before @ motion @ link.after
        return frames
