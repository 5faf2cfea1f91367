"""Locks by which each device is used by only one of a user's drivers."""

from __future__ import annotations

import fcntl
import hashlib
import os

from ambf_sim.runtime.transport.endpoint import private_folder


class Claims:
    """One driver's.

    Attributes:
        held: The descriptors of its own locks, by the identity of the device.
        reserved: Those that it shares with the drivers that came before it in its process, and will come after.
        allowed: The only identities that it may take, if there is such a limit.
    """

    def __init__(self, reserved: dict[str, int] | None = None, allowed: frozenset[str] | None = None) -> None:
        self.held: dict[str, int] = {}
        self.reserved, self.allowed = {} if reserved is None else reserved, allowed

    def take(self, identity: str) -> bool:
        if self.allowed is not None and identity not in self.allowed:
            return False
        if identity not in self.held and identity not in self.reserved:
            name = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:24]
            descriptor = os.open(private_folder() / f"device-{name}.lock", os.O_CREAT | os.O_RDWR, 0o600)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                os.close(descriptor)
                return False
            self.held[identity] = descriptor
        return True

    def reserve(self) -> None:
        """They pass to the driver's successors, or two devices that come back together could change hands."""
        self.reserved.update(self.held)
        self.held.clear()

    def give_up(self, *identities: str) -> None:
        for identity in self.held.keys() & identities:
            os.close(self.held.pop(identity))
