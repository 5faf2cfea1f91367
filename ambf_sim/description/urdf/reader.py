"""URDF files. One is translated into an ADF document, which the ADF reader then gives its meaning."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ambf_sim.description import translation
from ambf_sim.description.adf import writing
from ambf_sim.description.adf.model import MAX_OBJECTS, ModelSpec
from ambf_sim.description.other_formats import OTHER_FORMATS
from ambf_sim.description.specs.common import Color
from ambf_sim.description.urdf.geometry import Geometries
from ambf_sim.description.urdf.inertia import STAND_IN_MASS, inertial_keys, mass_of
from ambf_sim.description.urdf.joints import UrdfJoint, read_joints
from ambf_sim.description.urdf.tags import Tag
from ambf_sim.description.xml_tree import Element, read_xml
from ambf_sim.errors import listing, quote, suggestion
from ambf_sim.poses import IDENTITY

__all__ = ["Translation", "read_urdf", "translate_urdf"]

_WORLD = "world"


@dataclass(frozen=True, kw_only=True)
class Translation:
    """A URDF as the keys of an ADF model.

    Attributes:
        lines: Where each block's link or joint is in the URDF.
        missing: Messages about the meshes and textures that were not found, and are left out.
        missing_collisions: By identifier, the error for a link that cannot do without its missing collision mesh.
    """

    path: Path
    keys: Mapping[str, Any]
    lines: Mapping[str, int]
    warnings: tuple[str, ...]
    missing: tuple[str, ...]
    missing_collisions: Mapping[str, str]

    def model(self) -> ModelSpec:
        keys = translation.Translation(keys=self.keys, lines=self.lines, warnings=(*self.missing, *self.warnings))
        return replace(translation.translated_model(keys, self.path), missing_collisions=self.missing_collisions)


def _robot(path: Path) -> Tag:
    robot = Tag(read_xml(path), path, {})
    if robot.element.tag in OTHER_FORMATS:
        raise robot.error(OTHER_FORMATS[robot.element.tag])
    elements = [robot.element]
    for element in elements:
        if element.tag.startswith("xacro:"):
            raise replace(robot, element=element).xacro_error()
        elements += element.children if element.tag != "gazebo" else ()
    if robot.element.tag != "robot":
        raise robot.error(f"this is not URDF: its root element is {quote(robot.element.tag)}, not 'robot'.")
    if (count := sum(child.tag in ("link", "joint") for child in robot.element.children)) > MAX_OBJECTS:
        raise robot.error(f"has {count:,} links and joints; the limit is {MAX_OBJECTS:,}.")
    robot.known("name", "link", "joint", "material").require("link")
    return robot


def _by_name(robot: Tag, kind: str) -> dict[str, Tag]:
    tags: dict[str, Tag] = {}
    public: dict[str, str] = {}
    for tag in robot.every(kind):
        name = re.sub(r"\s", " ", tag.text("name"))
        if name in tags:
            raise tag.error(f"line {tags[name].element.line} has a {kind} called {quote(name)} too. Rename one.")
        tags[name] = replace(tag, owner=f"{kind} {quote(name)}")
        if (first := public.setdefault(name.replace(" ", ""), name)) != name:
            tags[name].warn(f"names lose their spaces, so this one gets a number to tell it from {quote(first)}.")
    return tags


def _parent_joints(links: Mapping[str, Tag], joints: Sequence[UrdfJoint]) -> dict[str, UrdfJoint]:
    above: dict[str, UrdfJoint] = {}
    for joint in joints:
        for end, name in (("parent", joint.parent), ("child", joint.child)):
            if name not in links:
                raise joint.tag.child(end).error(f"no link is called {quote(name)}.{suggestion(name, links)}")
        if joint.child in above:
            problem = f"{quote(joint.child)} is already the child of {quote(above[joint.child].name)}."
            raise joint.tag.error(f"{problem} URDF has no loops: convert it without this joint, and add that in ADF.")
        above[joint.child] = joint
    return above


def _tree(robot: Tag, links: Mapping[str, Tag], joints: Sequence[UrdfJoint]) -> tuple[str, list[UrdfJoint]]:
    """The root link, and the joints in depth-first order."""
    above, below = _parent_joints(links, joints), defaultdict(list)
    for joint in joints:
        below[joint.parent].append(joint)
    roots = [name for name in links if name not in above]
    if len(roots) > 1:
        raise robot.error(f"no joint connects the links {listing(roots)}. Join them, with a floating joint if need be.")
    ordered, waiting = [], below[roots[0]][::-1] if roots else []
    while waiting:
        ordered.append(waiting.pop())
        waiting += reversed(below[ordered[-1].child])
    if len(ordered) < len(joints):
        reached = set(ordered)
        circle = [joint for joint in joints if joint not in reached]
        raise circle[0].tag.error(f"{listing(each.name for each in circle)} go round in a circle, and reach no root.")
    return roots[0], ordered


def _check_mimics(root: str, joints: Sequence[UrdfJoint]) -> None:
    bases = {root: root}
    for joint in joints:
        bases[joint.child] = joint.child if joint.type == "floating" else bases[joint.parent]
    for joint in joints:
        if joint.leader and bases[joint.child] != bases[joint.leader.child]:
            raise joint.tag.error(f"it cannot mimic {quote(joint.leader.name)}, as a floating joint lies between them.")


def _weightless(links: Mapping[str, Tag], root: str, joints: Sequence[UrdfJoint], is_fixed: bool) -> list[str]:
    """The first link of each branch that moves, but has no mass in it."""
    carried = {name: mass_of(tag) for name, tag in links.items()}
    for joint in reversed(joints):
        carried[joint.parent] += carried[joint.child] * (joint.type != "floating")
    moving = [root] * (not is_fixed) + [joint.child for joint in joints if not joint.is_locked]
    return [name for name in moving if not carried[name]]


def _surface(link: Tag) -> dict[str, Any]:
    """Nothing slows a link but what the file says. <contact> is pybullet's addition."""
    contact = link.child("contact")
    static, rolling, restitution = (
        contact.child(tag).number("value", usual, least=0)
        for tag, usual in (("lateral_friction", 0.5), ("rolling_friction", 0.0), ("restitution", 0.0))
    )
    return {"friction": {"static": static, "rolling": rolling}, "restitution": restitution}


def _bodies(
    links: Mapping[str, Tag], root: str, joints: Sequence[UrdfJoint], geometries: Geometries, is_fixed: bool
) -> dict[str, dict[str, Any]]:
    poses = {root: IDENTITY}
    for joint in joints:
        poses[joint.child] = poses[joint.parent] @ joint.child_in_parent()
    weightless = dict.fromkeys(_weightless(links, root, joints, is_fixed))
    if weightless:
        problem = f"nothing gives a mass to {listing(weightless)}, so each gets {STAND_IN_MASS} kg. Add <inertial>."
        replace(links[next(iter(weightless))], owner="").warn(problem)
    bodies = {}
    for name, frame in poses.items():
        link = links[name].known("name", "inertial", "visual", "collision")
        geometry = geometries.keys_of(name, link)
        has_shape = "collision parts" in geometry
        keys: dict[str, Any] = {"name": name, "mass": 0, "location": writing.pose(frame)}
        if not (name == root and is_fixed):
            keys |= inertial_keys(link, has_shape=has_shape, needs_mass=name in weightless)
            keys["damping"] = {"linear": 0, "angular": 0}
        bodies[name] = keys | (_surface(link) if has_shape else {}) | geometry
    return bodies


def _is_fixed(root: str, links: Mapping[str, Tag], joints: Sequence[UrdfJoint]) -> bool:
    """A robot stands fixed. A thing without moving joints is a loose object, unless it is meant as scenery."""
    masses = [mass_of(links[root])] if links[root].find("inertial") else map(mass_of, links.values())
    return root == _WORLD or any(joint.type != "fixed" for joint in joints) or not any(masses)


def translate_urdf(path: Path, *, is_fixed: bool | None = None) -> Translation:
    """`is_fixed` says whether the root link is static. By default, the file decides."""
    robot = _robot(path)
    links, joints = _by_name(robot, "link"), read_joints(_by_name(robot, "joint"))
    if _WORLD not in links and (anchor := next((joint for joint in joints if joint.parent == _WORLD), None)):
        links[_WORLD] = replace(anchor.tag, element=Element("link", {}, anchor.tag.element.line))
    root, joints = _tree(robot, links, joints)
    _check_mimics(root, joints)
    geometries = Geometries(robot)
    bodies = _bodies(links, root, joints, geometries, _is_fixed(root, links, joints) if is_fixed is None else is_fixed)
    joints = [joint for joint in joints if joint.type != "floating"]
    folder = re.sub(r"\W+", "_", robot.text("name", path.stem), flags=re.ASCII).strip("_") or "robot"
    keys: dict[str, Any] = {
        "namespace": f"/ambf/env/{folder}/",
        "ignore inter-collision": True,
        "bodies": [f"BODY {name}" for name in bodies],
        "joints": [f"JOINT {joint.name}" for joint in joints],
    }
    keys |= {f"BODY {name}": block for name, block in bodies.items()}
    keys |= {f"JOINT {joint.name}": joint.keys() for joint in joints}
    lines = {f"BODY {name}": tag.element.line for name, tag in links.items()}
    lines |= {f"JOINT {joint.name}": joint.tag.element.line for joint in joints}
    return Translation(
        path=path,
        keys=keys,
        lines=lines,
        warnings=tuple(robot.warnings()),
        missing=tuple(geometries.missing()),
        missing_collisions={f"BODY {name}": text for name, text in geometries.missing_collisions.items()},
    )


def read_urdf(path: Path, colors: Mapping[str, Color] | None = None) -> ModelSpec:
    """`colors` is what every importer is given. URDF names its own."""
    return translate_urdf(path).model()
