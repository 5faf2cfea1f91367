"""ADF's collision rules as Bullet's bit masks, with a list of pairs for what the bits cannot say."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.model.partition import Partition

_RAY_BIT = 1  # Bullet's rays have this bit, and miss whatever lacks it in its mask
_OWN_BITS = 29
_SHARED_BIT = 2 << _OWN_BITS


class _Kind(NamedTuple):
    """All that decides what a body collides with, apart from its own joints."""

    groups: frozenset[int]
    is_static: bool
    family: object
    cluster: BodyPart | None

    def collides(self, other: _Kind) -> bool:
        return not (
            (self.groups and other.groups and self.groups.isdisjoint(other.groups))
            or (self.is_static and other.is_static)
            or (self.family is not None and self.family == other.family)
            or (self.cluster is not None and self.cluster is other.cluster)
        )


class Filters(NamedTuple):
    """Two bodies collide when each one's bit is in the other's mask, unless they are an excluded pair."""

    bits_and_masks: dict[BodyPart, tuple[int, int]]
    excluded: list[tuple[BodyPart, BodyPart]]


def collision_filters(bodies: Sequence[BodyPart], joints: Sequence[JointPart]) -> Filters:
    solid = [body for body in bodies if body.solid]
    welded: Partition[BodyPart] = Partition()  # contact within a rigid cluster could move nothing
    for joint in joints:
        if all(freedom.is_locked for freedom in joint.spec.freedoms):
            welded.join(joint.parent, joint.child)
    families = Counter(body.family for body in solid)
    clusters = Counter(welded.find(body) for body in solid)
    members = defaultdict(list)
    for body in solid:
        family = body.family if families[body.family] > 1 else None
        cluster = welded.find(body) if clusters[welded.find(body)] > 1 else None
        members[_Kind(body.spec.groups, body.spec.mass == 0, family, cluster)].append(body)

    kinds = sorted(members, key=lambda kind: -len(members[kind]))
    bits = {kind: 2 << number for number, kind in enumerate(kinds[:_OWN_BITS])}
    filters = Filters({}, [(joint.parent, joint.child) for joint in joints if joint.spec.ignores_collision])
    for kind in kinds:
        mask = _RAY_BIT + _SHARED_BIT + sum(bit for other, bit in bits.items() if kind.collides(other))
        filters.bits_and_masks.update(dict.fromkeys(members[kind], (bits.get(kind, _SHARED_BIT), mask)))
    for first, second in itertools.combinations_with_replacement(kinds[_OWN_BITS:], 2):
        if not first.collides(second):
            filters.excluded.extend(itertools.product(members[first], members[second]))
    return filters
