"""Each contact's force, kept from one step to the next in a hash table, for the next solve to start from."""

from __future__ import annotations

from typing import Any

from ambf_sim.solvers.kernels.compiling import helper, stage
from ambf_sim.solvers.kernels.records import Scene
from ambf_sim.solvers.kernels.vectors import dot, get, mul, put


@helper
def mixed(key: int, more: int) -> int:
    return key * 2_654_435_761 + more


@helper
def _slot(table: Any, status: Any, key: int) -> int:
    """That of the key, or the free one where it belongs."""
    at = mixed(key ^ (key >> 29), 0) >> 16 & status.mask
    while table[at].tick == status.tick and table[at].key != key:
        at = (at + 1) & status.mask
    return int(at)


@stage
def recall(scene: Scene) -> None:
    status, table = scene.status[0], scene.older
    for index in range(status.contacts if status.tick else 0):
        contact = scene.contacts[index]
        older = table[_slot(table, status, contact.key)]
        if older.tick == status.tick:
            contact.scale = older.scale
            put(contact.last, get(older.force))
            # A sheet has no inside to tell that something has just passed through it.
            if contact.thickness and contact.count == 4 and dot(get(older.normal), get(contact.normal)) < -0.5:
                put(contact.normal, mul(get(contact.normal), -1.0))
                contact.gap = -contact.gap - 2 * contact.thickness


@stage
def remember(scene: Scene) -> None:
    status, table = scene.status[0], scene.older
    status.tick, status.mask = status.tick + 1, 15
    while status.mask < 2 * status.contacts:
        status.mask = 2 * status.mask + 1
    for index in range(status.contacts):
        contact = scene.contacts[index]
        if contact.has_link or contact.thickness or dot(get(contact.last), get(contact.last)):
            older = table[_slot(table, status, contact.key)]
            older.tick, older.key, older.scale = status.tick, contact.key, contact.scale
            put(older.force, get(contact.last))
            put(older.normal, get(contact.normal))
