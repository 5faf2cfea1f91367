"""Telling ROS 2 which node our topics belong to. AMBF's client looks for topics node by node."""

from __future__ import annotations

import struct
from typing import Any, Collection
from uuid import UUID

from cyclonedds import idl

TOPIC = "ros_discovery_info"
_ENCAPSULATION = b"\x00\x01\x00\x00"  # little-endian CDR
_GUID_SIZE, _OLD_GID_SIZE = 16, 24  # bytes; until Humble, a GUID is padded with zeros


def _struct(name: str, **members: Any) -> Any:
    return idl.make_idl_struct(name, f"rmw_dds_common::msg::dds_::{name}_", members)


def idl_type() -> Any:
    gid = _struct("Gid", data=idl.types.array[idl.types.uint8, _GUID_SIZE])
    name, gids = idl.types.bounded_str[256], idl.types.sequence[gid]
    node = _struct("NodeEntitiesInfo", node_namespace=name, node_name=name, reader_gid_seq=gids, writer_gid_seq=gids)
    return _struct("ParticipantEntitiesInfo", gid=gid, node_entities_info_seq=idl.types.sequence[node])


def gid_size_in(announcement: bytes) -> int:
    """A node that reads the other size may run out of memory, so we answer in the size that we have heard."""
    body = announcement[len(_ENCAPSULATION) :]
    is_padded = len(body) > _OLD_GID_SIZE and not any(body[_GUID_SIZE:_OLD_GID_SIZE])
    return _OLD_GID_SIZE if is_padded else _GUID_SIZE


def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return struct.pack("<I", len(data)) + data + bytes(-len(data) % 4)


def announcement(
    participant: UUID, node: str, readers: Collection[UUID], writers: Collection[UUID], gid_size: int
) -> bytes:
    """A ParticipantEntitiesInfo with one node."""

    def gid(guid: UUID) -> bytes:
        return guid.bytes.ljust(gid_size, b"\0")

    ends = (struct.pack("<I", len(guids)) + b"".join(map(gid, guids)) for guids in (readers, writers))
    return b"".join((_ENCAPSULATION, gid(participant), struct.pack("<I", 1), _string("/"), _string(node), *ends))
