"""Keeping other machines out, which neither Cyclone DDS nor rospy can be told to do."""

from __future__ import annotations

import contextlib
import ctypes
import os
import socket
import struct
import sys
from typing import Any, Iterator
from urllib.parse import urlsplit

_SO_ATTACH_FILTER = 26
_INTERFACE_INDEX = 0xFFFFF000 + 8  # SKF_AD_OFF + SKF_AD_IFINDEX
_LOOPBACK_INDEX = 1  # in every network namespace
_PROGRAM = (  # classic BPF, which needs no privilege: operation, jump if true, jump if false, operand
    (0x20, 0, 0, _INTERFACE_INDEX),  # load it
    (0x15, 0, 1, _LOOPBACK_INDEX),  # compare
    (0x06, 0, 0, 0xFFFFFFFF),  # keep the packet
    (0x06, 0, 0, 0),  # drop it
)


def _sockets() -> dict[str, int]:
    """This process's descriptors, by the kernel's name for their socket."""
    found = {}
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # it has been closed since
            if (name := os.readlink(f"/proc/self/fd/{descriptor}")).startswith("socket:"):
                found[name] = int(descriptor)
    return found


def _drop_foreign_datagrams(descriptor: int) -> None:
    with socket.socket(fileno=os.dup(descriptor)) as opened:
        if opened.type == socket.SOCK_DGRAM and opened.family in (socket.AF_INET, socket.AF_INET6):
            code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in _PROGRAM))
            program = struct.pack("HP", len(_PROGRAM), ctypes.addressof(code))
            opened.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)


@contextlib.contextmanager
def confining_udp(is_wanted: bool) -> Iterator[None]:
    """On Linux, the UDP sockets that are opened within the block receive only from this machine."""
    if not (is_wanted and sys.platform == "linux"):
        yield
        return
    before = _sockets()
    yield
    for name, descriptor in _sockets().items():
        if name not in before:
            _drop_foreign_datagrams(descriptor)


def _is_on_this_machine(uri: str) -> bool:
    """Only an address of its own is the source of the route to itself."""
    try:
        family, _, _, _, address = socket.getaddrinfo(urlsplit(uri).hostname, 1, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect(address)  # this sends nothing
            return str(address[0]).startswith("127.") or bool(probe.getsockname()[0] == address[0])
    except (OSError, ValueError):
        return False


def confine_rospy() -> None:
    """Before the node starts. It then listens on loopback, and connects to no publisher on another machine."""
    from rospy.impl.masterslave import ROSHandler

    os.environ["ROS_HOSTNAME"] = "127.0.0.1"
    connect = ROSHandler._connect_topic  # noqa: SLF001 - rospy has no hook for this

    def connect_if_local(handler: Any, topic: str, uri: str) -> Any:
        return connect(handler, topic, uri) if _is_on_this_machine(uri) else (0, "it is on another machine", 0)

    ROSHandler._connect_topic = connect_if_local  # noqa: SLF001 - rospy has no hook for this
