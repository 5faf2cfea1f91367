"""What joints bear."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np

from ambf_sim.model.mechanisms import JointPart
from ambf_sim.poses import Array
from ambf_sim.state.schema import Field

_Wrench = Annotated[Array, Field((6,), "N and N m")]


class Reaction(NamedTuple):
    """The force, and the torque about `pivot`, on a joint's parent, in world axes. AMBF omits commanded efforts."""

    pivot: Annotated[Array, Field((3,), "m")]
    child_frame: Annotated[Array, Field((4, 4), "m")]
    whole: _Wrench
    uncommanded: _Wrench


class JointLoads(NamedTuple):
    """Those of the last step. Solvers that have not stepped yet cannot tell."""

    reactions: Mapping[JointPart, Reaction]
    efforts: Mapping[JointPart, float]


NO_LOADS = JointLoads({}, {})


def reaction_of(joint: JointPart, about_origin: Array, ends: tuple[Array, Array], commanded: float | None) -> Reaction:
    """`ends` are the inertial frames of its parent and child, and `commanded` the effort of any drive."""
    frame = ends[0] @ joint.frames[0]
    force, torque = about_origin[:3], about_origin[3:] - np.cross(frame[:3, 3], about_origin[:3])
    whole = np.concatenate((force, torque))
    if commanded is not None:
        freedom = joint.freedoms[0]
        (force if freedom.motion == "slide" else torque)[:] += commanded * frame[:3, freedom.index]
    return Reaction(frame[:3, 3], ends[1] @ joint.child.origin, whole, np.concatenate((force, torque)))
