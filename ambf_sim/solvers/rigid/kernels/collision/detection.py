"""The contacts of all links that are in the kernel. Each starts from the force of the one that it replaces."""

from __future__ import annotations

import math

from ambf_sim.solvers.kernels.compiling import helper, outer_stage, stage
from ambf_sim.solvers.kernels.records import Boxes
from ambf_sim.solvers.kernels.tables import Ints
from ambf_sim.solvers.kernels.vectors import NIL, add, dot, get, put, sub
from ambf_sim.solvers.rigid.kernels.collision.pairs import box_around, find_patches, link_frame, slop_of
from ambf_sim.solvers.rigid.kernels.collision.patches import GAP, NORMAL, SLOTS, is_needed
from ambf_sim.solvers.rigid.kernels.groups import new_group
from ambf_sim.solvers.rigid.kernels.records import (
    ASLEEP,
    CONTACTS_FULL,
    GROUPS_FULL,
    IN_BULLET,
    IN_KERNEL,
    NONE,
    STATIC,
    Colliders,
    LinkRow,
    Links,
    MechanismRow,
    Mechanisms,
    Workspace,
)


@stage
def bound_links(mechanism: MechanismRow, links: Links, bounds: Boxes) -> None:
    for index in range(mechanism.links[0], mechanism.links[1]):
        link = links[index]
        low, high = box_around(link_frame(link), get(link.middle), get(link.half), link.reach)
        put(bounds[index], low if link.piece_count else (math.inf, math.inf, math.inf))
        put(bounds[index, 3:], high)


@helper
def _collide(links: Links, first: int, second: int, exceptions: Ints) -> bool:
    key, low, high = min(first, second) * len(links) + max(first, second), 0, len(exceptions)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if exceptions[middle] < key else (low, middle)
    by_masks = (links[first].bit & links[second].mask != 0) and (links[second].bit & links[first].mask != 0)
    return by_masks != (low < len(exceptions) and exceptions[low] == key) and links[first].bit * links[second].bit != 0


@stage
def _carry_forces(first: LinkRow, groups: tuple[int, int], work: Workspace) -> None:
    """Each old force goes to the nearest new point that faces the same way, so that none is lost."""
    contacts, cached = work.contacts, first.first_cached
    while cached != NONE:
        old, cached = work.cached_groups[cached], work.cached_groups[cached].next_cached
        if old.second != work.groups[groups[0]].second:
            continue
        for index in range(old.contacts[0], old.contacts[1]):
            before, least, heir, group = work.cached_contacts[index], math.inf, NONE, NONE
            for number in range(groups[0], groups[1]):
                for own in range(work.groups[number].contacts[0], work.groups[number].contacts[1]):
                    offset = sub(get(contacts[own].point), get(before.point))
                    distance = dot(offset, offset) + 1e4 * max(contacts[own].gap, 0.0) ** 2
                    if distance < least and dot(get(contacts[own].normal), get(before.normal)) > 0.9:
                        least, heir, group = distance, own, number
            if heir != NONE:
                put(contacts[heir].force, add(get(contacts[heir].force), get(before.force)))
                if index == old.contacts[0]:
                    put(work.groups[group].torque, get(old.torque))


@outer_stage
def _add_contacts(links: Links, first: int, second: int, step: float, colliders: Colliders, work: Workspace) -> bool:
    """Returns whether there are any."""
    status, own, other = work.status[0], links[first], links[second]
    count, part = find_patches(links, own, other, step, colliders, work.scratch, work.patches)
    if status.contacts + count * SLOTS > len(work.contacts) or status.groups + count > len(work.groups):
        status.full = GROUPS_FULL if status.groups + count > len(work.groups) else CONTACTS_FULL
        return False
    if other.last_dof != NONE:
        status.until_impact = min(status.until_impact, part)
    for patch in work.patches[:count]:
        group = new_group(work.groups, status, first, second, get(patch[0]))
        group.contacts[0] = status.contacts
        for slot in range(SLOTS):
            if is_needed(patch, slot, 2 * slop_of(own, other)):
                contact = work.contacts[status.contacts]
                contact.first, contact.second, contact.gap = first, second, patch[slot, GAP]
                put(contact.point, get(patch[slot]))
                put(contact.normal, get(patch[slot, NORMAL:]))
                put(contact.force, NIL)
                status.contacts += 1
        group.contacts[1] = status.contacts
    if count:
        _carry_forces(own, (status.groups - count, status.groups), work)
    return count > 0


@helper
def _is_carried(mechanisms: Mechanisms, link: LinkRow) -> bool:
    return link.motion != STATIC and mechanisms[link.mechanism].place == IN_KERNEL


@outer_stage
def detect(mechanisms: Mechanisms, links: Links, step: float, colliders: Colliders, work: Workspace) -> int:
    """Returns a sleeping mechanism that is touched, at which it has stopped; or else NONE."""
    bounds, status = work.bounds, work.status[0]
    status.contacts, status.groups, status.until_impact = 0, 0, 1.0
    for first in range(len(links)):
        if not (links[first].piece_count and _is_carried(mechanisms, links[first])):
            continue
        low, high = get(bounds[first]), get(bounds[first, 3:])
        for second in range(len(links)):
            box = bounds[second]
            is_apart = (box[0] > high[0]) | (box[1] > high[1]) | (box[2] > high[2])
            if is_apart | (box[3] < low[0]) | (box[4] < low[1]) | (box[5] < low[2]):
                continue
            other = links[second]
            place, is_static = mechanisms[other.mechanism].place, other.motion == STATIC
            if not is_static and (place == IN_BULLET or (place == IN_KERNEL and second <= first)):
                continue
            if not _collide(links, first, second, colliders.exceptions):
                continue
            # Points lie on the first, and the smaller body's turning depends more on where they are.
            is_swapped = not is_static and (other.radius, second) < (links[first].radius, first)
            pair = (second, first) if is_swapped else (first, second)
            if _add_contacts(links, pair[0], pair[1], step, colliders, work) and place == ASLEEP and not is_static:
                return other.mechanism
    return NONE
