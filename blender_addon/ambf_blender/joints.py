"""A joint is an empty on its parent body: it stands at the pivot, and its z is the axis."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ambf_sim.description.adf.fields import Value
from ambf_sim.description.adf.writing import joint_geometry, xyz
from ambf_sim.description.specs.joints import align, read_joint
from ambf_sim.errors import AmbfError, quote
from ambf_sim.poses import IDENTITY, ZERO, Array, Z, invert, rotation_vector, transform

from . import frames
from .keys import NO_FOLDERS, Keys, block_of, drop, get, put, put_all, read
from .storage import Object, keys_of, note, notes_of

_SEVERAL_AXES = ("cone twist", "six dof", "six dof spring")
_AT_ORIGIN = {"parent pivot": xyz(ZERO), "parent axis": xyz(Z), "child pivot": xyz(ZERO), "child axis": xyz(Z)}


def scale_of(body: Object | None) -> float:
    return read(keys_of(body), "scale", Value.positive, 1.0) if body else 1.0


def _written_frames(joint: Object, keys: Keys, parent: Object | None, child: Object | None) -> tuple[Array, Array]:
    spec = read_joint(block_of(keys, joint.name), NO_FOLDERS)
    return replace(spec, type="revolute").frames(scale_of(parent), scale_of(child))  # a slider's own axis is x


def place_joint(joint: Object, parent: Object | None, child: Object | None) -> None:
    in_parent, in_child = _written_frames(joint, keys_of(joint), parent, child)
    frames.place(joint, parent, in_parent if parent or not child else frames.frame_of(child) @ in_child)
    if parent and child:
        note(joint, displacement=(invert(frames.frame_of(joint)) @ frames.frame_of(child) @ in_child).tolist())


def _write_axes(keys: Keys, in_parent: Array, in_child: Array) -> None:
    turn = transform(np.round(in_parent[:3, :3] @ in_child[:3, :3].T, 6))
    geometry = joint_geometry(turn, ZERO, np.round(in_parent[:3, 2], 6))
    drop(keys, "offset", "child offset", "joint offset")
    put_all(keys, {key: value for key, value in geometry.items() if "pivot" not in key})
    axis = np.array(list(geometry["parent axis"].values()))
    twist = round(float(rotation_vector(in_parent[:3, :3] @ align(Z, axis).T) @ axis), 6)
    if twist and read(keys, "type", Value.text, "").lower() in _SEVERAL_AXES:
        put(keys, "joint offset", twist)


def write_joint(joint: Object, keys: Keys, parent: Object | None, child: Object | None) -> None:
    """Whatever has moved, the joint stays at the position that it had at import; a new one is at zero."""
    if parent and parent == child:
        raise AmbfError(f"{quote(joint.name)} has {quote(parent.name)} as both parent and child. Choose another.")
    for key, value in _AT_ORIGIN.items():
        if get(keys, key) is None:
            put(keys, key, value)
    was_in_parent, was_in_child = _written_frames(joint, keys, parent, child)
    frame, parent_frame, child_frame = map(frames.frame_of, (joint, parent, child))
    displacement = np.array(notes_of(joint).get("displacement") or IDENTITY)
    in_parent = invert(parent_frame) @ frame if parent else was_in_parent
    in_child = invert(child_frame) @ frame @ displacement if child else was_in_child
    slack = frames.slack_of(frame, parent_frame, child_frame)
    for end, now, before, body in (
        ("parent", in_parent, was_in_parent, parent),
        ("child", in_child, was_in_child, child),
    ):
        scale = scale_of(body)
        frames.update_point(keys, f"{end} pivot", now[:3, 3] / scale, before[:3, 3] / scale, slack / scale)
    if frames.is_turned(in_parent, was_in_parent) or frames.is_turned(in_child, was_in_child):
        _write_axes(keys, in_parent, in_child)
