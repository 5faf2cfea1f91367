"""A whole model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ambf_musculoskeletal.model import Body, Closure, Frame, Model, Obstacle
from ambf_musculoskeletal.reading import looks
from ambf_musculoskeletal.reading.forces import read_force
from ambf_musculoskeletal.reading.frames import Scope, read_body, require_names
from ambf_musculoskeletal.reading.functions import read_function
from ambf_musculoskeletal.reading.joints import coordinates_in, read_joint
from ambf_musculoskeletal.reading.paths import read_obstacle
from ambf_musculoskeletal.reading.tags import File, Tag

_MOST = {"bodyset": 100, "jointset": 100, "forceset": 500, "constraintset": 100, "markerset": 2000}
_MOST_COORDINATES = 110
_MISSED = {
    "contactgeometryset": "nothing touches it",
    "controllerset": "it excites nothing. Set the excitations yourself",
    "probeset": "it measures nothing",
    "componentset": "it is missing from the simulation",
}


def _set_for(tag: Tag) -> str:
    """Of a component that lies in none."""
    endings = {"body": "bodyset", "joint": "jointset", "constraint": "constraintset", "marker": "markerset"}
    endings |= dict.fromkeys(("muscle", "force", "spring", "actuator"), "forceset") | {"offsetframe": ""}
    return next((name for ending, name in endings.items() if tag.kind.endswith(ending)), "componentset")


def _sets(file: File) -> dict[str, list[Tag]]:
    sets = defaultdict(list, {name: list(file.model.members(name)) for name in (*_MOST, *_MISSED)})
    loose = sets.pop("componentset")
    for tag in (each for each in (file.model, *file.model.descendants()) if each.kind != "components"):
        loose += tag.members("components") if any(each.kind == "components" for each in tag.children) else ()
    for tag in loose:
        sets[_set_for(tag)].append(tag)
    if file.is_old:
        sets["jointset"] = [joint for body in sets["bodyset"] for joint in body.members("Joint")[:1]]
    for name, most in _MOST.items():
        if len(sets[name]) > most:
            raise sets[name][most].error(f"takes the {name} past the limit of {most:,} members.")
        require_names(sets[name], f"member of the {name}")
    for tag, consequence in ((tag, text) for name, text in _MISSED.items() for tag in sets[name]):
        tag.leave_out(consequence)
    return sets


def _bodies(file: File, tags: list[Tag]) -> dict[Tag, Body]:
    """The ground comes first."""
    old = next((each for each in tags if each.name.lower() == "ground"), None)
    ground = (
        old or next((each for each in file.model.children if each.kind == "ground"), None) or file.stand_in("Ground")
    )
    ground.name = ground.name or "ground"
    return {ground: Body(ground.name, ground.line)} | {each: read_body(each) for each in tags if each is not old}


def _furnish(scope: Scope, places: Mapping[Body, str], holders: list[Tag]) -> dict[str, Obstacle | None]:
    """Reads what is fixed to bodies and frames. Returns the wrap objects."""
    missing: list[Tag] = []
    obstacles: dict[str, Obstacle | None] = {}
    for holder in holders:
        frame = scope.frame_of(holder)
        for tag, look in looks.read_looks(holder, frame, missing):
            name = tag.name or tag.require("geometry_file", "mesh_file").text.replace("\\", "/").rpartition("/")[2]
            scope.model.list_under(
                f"{places[frame.body]}/meshes/{name}", tag.type, Frame(frame.body, look.offset) if look else frame
            )
            frame.body.looks += [look] if look else []
        for tag in holder.members("WrapObjectSet"):
            obstacle = read_obstacle(tag, frame)
            obstacles.setdefault(tag.name, obstacle)
            scope.model.list_under(
                f"{places[frame.body]}/wrapobjectset/{tag.name}", tag.type, obstacle.frame if obstacle else frame
            )
    looks.warn_of(missing)
    return obstacles


def _couple(tag: Tag, scope: Scope) -> None:
    names = tag.require("independent_coordinate_names")
    if names.text not in scope.model.coordinates and len(names.text.split()) > 1:
        tag.warn("a coupler of several independent coordinates is not supported, so its dependent one moves freely.")
        return
    leader, follower = scope.coordinate(names), scope.coordinate(tag.require("dependent_coordinate_name"))
    above = leader
    while above is not follower and above.coupling:
        above = above.coupling[0]
    if above is follower or follower.coupling:
        raise tag.error(f"{follower.name!r} would follow {'two coordinates' if follower.coupling else 'itself'}.")
    curve = read_function(tag.require("coupled_coordinates_function"))
    follower.coupling = leader, curve.times(tag.number("scale_factor", 1.0))


def _constraint(tag: Tag, scope: Scope) -> None:
    if tag.kind == "coordinatecouplerconstraint":
        _couple(tag, scope)
    elif tag.kind == "pointconstraint":
        first, second = (scope.frame(tag, f"socket_body_{n}", f"body_{n}", f"location_body_{n}") for n in (1, 2))
        if first.body is second.body:
            raise tag.error(f"both of its points are on {first.body.name!r}.")
        scope.model.closures.append(Closure(tag.name, tag.line, first, second))
    else:
        tag.leave_out("what it would hold moves freely")


def _joints(file: File, tags: list[Tag], scope: Scope, places: Mapping[Body, str]) -> None:
    require_names(coordinates := [each for tag in tags for each in coordinates_in(tag)], "coordinate")
    if len(coordinates) > _MOST_COORDINATES:
        raise coordinates[-1].error(
            f"the model has {len(coordinates):,} coordinates; the limit is {_MOST_COORDINATES}."
        )
    for tag in tags:
        holder = scope.frame_of(tag.parent.parent) if file.is_old and tag.parent and tag.parent.parent else None
        scope.model.joints.append(joint := read_joint(tag, scope, holder))
        scope.model.list_under(
            f"{places[holder.body]}/joint" if holder else f"jointset/{tag.name}", tag.type, joint.parent
        )


def read_model(path: Path) -> tuple[Model, list[str]]:
    """And warnings."""
    file = File(path)
    sets = _sets(file)
    bodies = _bodies(file, sets["bodyset"])
    model = Model(
        file.model.name.removesuffix(".osim") or path.stem,
        file.model.numbers("gravity", (0, -9.80665, 0)),
        list(bodies.values()),
    )
    scope = Scope(file, model, bodies)
    places = {body: f"bodyset/{body.name}" if tag.kind != "ground" else "ground" for tag, body in bodies.items()}
    for tag, body in bodies.items():
        model.list_under(places[body], tag.type, Frame(body, np.eye(4)))
    obstacles, warned = _furnish(scope, places, [*bodies, *scope.offsets]), set[str]()
    _joints(file, sets["jointset"], scope, places)
    for tag in sets["forceset"]:
        read_force(tag, f"forceset/{tag.name}", scope, obstacles, warned)
    for tag in sets["constraintset"]:
        model.list_under(f"constraintset/{tag.name}", tag.type)
        if tag.is_on:
            _constraint(tag, scope)
    for tag in sets["markerset"]:
        model.markers[tag.name] = scope.frame(tag, "socket_parent_frame", "body", "location")
        model.list_under(f"markerset/{tag.name}", tag.type, model.markers[tag.name])
    return model, file.warnings
