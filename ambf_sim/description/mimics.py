"""Which joint each mimic joint of a model follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.joints import JointSpec, Mimic
from ambf_sim.errors import DescriptionError, listing, quote, suggestion

__all__ = ["Following", "resolve_mimics"]


class Following(NamedTuple):
    """position = ratio leader + offset. The leader follows no other joint."""

    leader: Entry
    ratio: float
    offset: float


def _named_leader(mimic: Mimic, joints: dict[str, Entry]) -> Entry:
    text, describe = mimic.joint.text, mimic.joint.origin.describe
    if text not in joints:
        raise DescriptionError(describe(f"no joint of this file is called {quote(text)}.{suggestion(text, joints)}"))
    spec = joints[text].spec
    if not (isinstance(spec, JointSpec) and spec.can_be_geared):
        raise DescriptionError(describe(f"{quote(text)} cannot be followed. It must turn or slide on one axis."))
    return joints[text]


def resolve_mimics(entries: Sequence[Entry]) -> dict[Entry, Following]:
    """For the joints among `entries` that have a `mimic`."""
    specs = {entry: entry.spec for entry in entries if isinstance(entry.spec, JointSpec)}
    joints = {spec.name: entry for entry, spec in specs.items()} | {s.identifier: e for e, s in specs.items()}
    resolved: dict[Entry, Following] = {}
    for entry in specs:
        chain: dict[Entry, Mimic] = {}
        while entry not in resolved and (mimic := specs[entry].mimic):
            if entry in chain:
                names = listing(each.spec.name for each in chain)
                raise DescriptionError(mimic.joint.origin.describe(f"{names} follow in a circle. One must lead."))
            chain[entry], entry = mimic, _named_leader(mimic, joints)
        leader, ratio, offset = resolved.get(entry, (entry, 1.0, 0.0))
        for follower, mimic in reversed(chain.items()):
            ratio, offset = mimic.multiplier * ratio, mimic.multiplier * offset + mimic.offset
            resolved[follower] = Following(leader, ratio, offset)
    return resolved
