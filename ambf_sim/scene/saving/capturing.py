"""Between a running world and a snapshot."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ambf_sim.errors import CommandError
from ambf_sim.scene.loading.contents import key_of
from ambf_sim.scene.objects import Roster, SceneObject, checked_state
from ambf_sim.scene.saving.fit import mounts_of
from ambf_sim.scene.saving.snapshots import Models, Snapshot
from ambf_sim.scene.stepping.joint_loads import JointLoads
from ambf_sim.scene.stepping.stage import Stage
from ambf_sim.scene.variations import Variations, checked_trait
from ambf_sim.state.records import MisfitError, plain, typed
from ambf_sim.state.schema import is_record


def _by_key(parts: Mapping[Any, Any]) -> dict[str, Any]:
    return {entry.key: part for entry, part in parts.items()}


def capture(stage: Stage, roster: Roster, variations: Variations) -> Snapshot:
    contents, (reactions, efforts) = roster.contents, stage.loads()
    joints = _by_key(contents.joints)
    return Snapshot(
        steps=stage.steps,
        timestep=stage.timestep,
        gravity=stage.gravity,
        noise_key=stage.noise_key,
        objects={key: each.save_state() for key, each in roster.by_key.items()},
        members=tuple(stage.state().values()),
        rigid_solver=plain(stage.session.save(_by_key(contents.bodies))),
        structure=tuple(member.structure for member in contents.members),
        traits=contents.traits,
        mounts=mounts_of(contents),
        reactions={key: reactions[part] for key, part in joints.items() if part in reactions},
        efforts={key: efforts[part] for key, part in joints.items() if part in efforts},
        variations={key_of(entry): each for entry, each in variations.by_entry.items() if entry in roster.by_entry},
        models=Models(contents.prefix, contents.takes_hulls, contents.history),
    )


def _require_sane(snapshot: Snapshot) -> None:
    if snapshot.steps < 0 or snapshot.noise_key < 0 or not all(map(math.isfinite, snapshot.gravity)):
        raise MisfitError("its time, seed or gravity is impossible")
    if not (isinstance(snapshot.plugins, Mapping) and all(np.shape(key) == (3,) for key in snapshot.plugins)):
        raise MisfitError("its plugins' states have no names")
    for variation in snapshot.variations.values():
        for trait, value in variation._asdict().items():
            checked_trait(trait, value)


def _object_state(each: SceneObject, saved: Any) -> Any:
    return typed(each.state_record, {} if saved is None else saved) if each.state_record else None


def checked(snapshot: Snapshot, roster: Roster) -> Snapshot:
    """With the records that its plain data stands for, if it has come from a file."""
    if snapshot.members and is_record(type(snapshot.members[0])):  # it has not, and each episode's reset comes here
        return snapshot
    try:
        _require_sane(snapshot)
        members = zip(roster.contents.members, snapshot.members, strict=True)
        objects = {key: _object_state(each, snapshot.objects[key]) for key, each in roster.by_key.items()}
        return replace(snapshot, objects=objects, members=tuple(checked_state(*each) for each in members))
    except (ValueError, LookupError) as error:
        raise CommandError(f"the snapshot is damaged: {str(error).rstrip('.')}.") from error


def apply(snapshot: Snapshot, stage: Stage, roster: Roster, variations: Variations) -> None:
    """It has been `checked`."""
    contents, joints = roster.contents, _by_key(roster.contents.joints)
    loads = JointLoads(
        {joints[key]: reaction for key, reaction in snapshot.reactions.items()},
        {joints[key]: effort for key, effort in snapshot.efforts.items()},
    )
    varied = {roster.by_key[key].scene_entry: each for key, each in snapshot.variations.items()}
    states = dict(zip(contents.members, snapshot.members, strict=True))
    for key, each in roster.by_key.items():
        if not each.is_restored_last:
            each.restore_state(snapshot.objects[key])
    stage.session.restore(snapshot.rigid_solver, _by_key(contents.bodies))
    stage.steps, stage.gravity, stage.noise_key = snapshot.steps, snapshot.gravity, snapshot.noise_key
    stage.set_state(states, loads)
    variations.set(varied)
    for key, each in roster.by_key.items():
        if each.is_restored_last:
            each.restore_state(snapshot.objects[key])
    stage.set_state(states, loads)  # again, in case one of those has built the solvers
