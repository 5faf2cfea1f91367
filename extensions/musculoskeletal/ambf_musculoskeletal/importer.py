"""An `.osim` file as ADF: bodies and joints for the skeleton, and one actuator for all forces."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ambf_musculoskeletal.anatomy import Anatomy
from ambf_musculoskeletal.curves import Array
from ambf_musculoskeletal.model import Look, Model
from ambf_musculoskeletal.reading.document import read_model
from ambf_musculoskeletal.reading.tags import placement
from ambf_musculoskeletal.skeleton import Link, Skeleton
from ambf_sim import CommandError
from ambf_sim.extend import Importer, Parameter, Translation, suggestion

Keys = dict[str, Any]

_Z_UP = np.array(((1.0, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
_LEAST_MASS, _LEAST_INERTIA = 1e-9, 1e-12  # in ADF, 0 means static
_DIAL_INERTIA = 1e-4  # kg m^2: gears from a lighter one would not converge
_BONE = (0.93, 0.89, 0.8)  # in place of white, which our sky is too


def _xyz(values: Any, keys: str = "xyz") -> Keys:
    return dict(zip(keys, map(float, values), strict=True))


def _angles(frame: Array) -> Keys:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of gimbal lock, where any of the answers will do
        return _xyz(Rotation.from_matrix(frame[:3, :3]).as_euler("xyz"), "rpy")


def _pose(frame: Array) -> Keys:
    return {"position": _xyz(frame[:3, 3]), "orientation": _angles(frame)}


def _word(name: str) -> str:
    return re.sub(r"[\s/]", "_", name)


def _part(look: Look) -> Keys:
    shape = {"mesh": str(look.shape), "scale": _xyz(look.scale)} if isinstance(look.shape, Path) else look.shape
    color = (*_BONE, look.color[3]) if look.color[:3] == (1, 1, 1) else look.color
    return shape | {"offset": _pose(look.offset), "color rgba": _xyz(color, "rgba")}


class _Writer:
    def __init__(self, model: Model, skeleton: Skeleton, turn: Array) -> None:
        self._model, self._skeleton, self._turn = model, skeleton, turn
        self._namespace = f"/ambf/env/{_word(model.name)}/"
        self.blocks: dict[str, dict[str, Keys]] = {"bodies": {}, "joints": {}, "actuators": {}}
        self.lines: dict[str, int] = {}
        numbered = {link: number for number, link in enumerate(skeleton.links)}
        self.bodies = {link: f"BODY {link.body.name}" if link.body else f"LINK {numbered[link]}" for link in numbered}
        self._names = {link: coordinate.name for coordinate, link in skeleton.masters.items()}
        self.joints = {
            link: f"JOINT {self._names[link]}" if link in self._names else f"AXIS {numbered[link]}" for link in numbered
        }

    def _add(self, kind: str, identifier: str, line: int, folder: str, name: str, keys: Keys) -> None:
        self.blocks[kind][identifier] = {"name": _word(name), "namespace": self._namespace + folder} | keys
        self.lines[identifier] = line

    def _body(self, link: Link, frame: Array) -> None:
        keys: Keys = {"mass": 0, "location": _pose(self._turn @ frame), "solver": "bullet"}
        if link.parent:
            least = _DIAL_INERTIA if link.is_dial else _LEAST_INERTIA
            mass, centre, inertia = (
                (link.body.mass, link.body.centre, link.body.inertia) if link.body else (0, (0, 0, 0), np.zeros((3, 3)))
            )
            inertia = inertia + np.eye(3) * max(least - np.linalg.eigvalsh(inertia)[0], 0)
            moments = dict(
                zip(
                    ("ix", "iy", "iz", "ixy", "ixz", "iyz"),
                    inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)].tolist(),
                    strict=True,
                )
            )
            keys |= {
                "mass": max(mass, _LEAST_MASS),
                "inertia": moments,
                "inertial offset": _pose(placement(translation=centre)),
            }
            keys["damping"] = {"linear": 0, "angular": 0}
        if link.body:
            keys |= {"visual parts": [_part(each) for each in link.body.looks]} if link.body.looks else {}
            self._add("bodies", self.bodies[link], link.body.line, "bodyset/" * bool(link.parent), link.body.name, keys)
        else:
            self._add(
                "bodies",
                self.bodies[link],
                link.joint.line if link.joint else 0,
                "hidden/",
                self.bodies[link].lower(),
                keys | {"passive": True},
            )

    def _joint(self, link: Link) -> None:
        assert link.joint and link.parent
        direction, back = link.axis.direction if link.axis else np.array((0, 0, 1.0)), np.linalg.inv(link.after)
        keys: Keys = {
            "type": "fixed" if not link.axis else "revolute" if link.axis.is_turn else "prismatic",
            "parent": self.bodies[link.parent],
            "child": self.bodies[link],
            "parent pivot": _xyz(link.before[:3, 3]),
            "parent axis": _xyz(link.before[:3, :3] @ direction),
            "child pivot": _xyz(back[:3, 3]),
            "child axis": _xyz(back[:3, :3] @ direction),
            "child orientation": _angles(link.before @ link.after),
            "joint limits": {"low": -1e6, "high": 1e6},  # without any, a turn is reported within a half turn
            "passive": link not in self._names,
        }
        if link.axis and link.axis.coordinate and link.axis.coordinate.root and link not in self._names:
            master = self._skeleton.masters[link.axis.coordinate.root]
            (position, rate), (leading, pace) = link.start(), master.start()
            ratio = rate / pace or 1e-12
            keys["mimic"] = {"joint": self.joints[master], "multiplier": ratio, "offset": position - ratio * leading}
        name = self._names.get(link) or (self.joints[link].lower() if link.axis else link.joint.name)
        folder = f"jointset/{_word(link.joint.name)}/" if link.axis else "jointset/"
        self._add("joints", self.joints[link], link.joint.line, folder, name, keys)

    def write(self) -> Keys:
        frames, homes = self._skeleton.first_frames(), self._skeleton.homes
        for link in [*(homes[body] for body in self._model.bodies), *(each for each in frames if not each.body)]:
            self._body(link, frames[link])
        for link in self._skeleton.links[1:]:
            self._joint(link)
        for name, line, first, second in self._model.closures:
            keys = {
                "type": "p2p",
                "passive": True,
                "parent": self.bodies[homes[first.body]],
                "child": self.bodies[homes[second.body]],
            }
            pivots = {"parent pivot": _xyz(first.offset[:3, 3]), "child pivot": _xyz(second.offset[:3, 3])}
            self._add("joints", f"CONSTRAINT {name}", line, "constraintset/", name, keys | pivots)
        self._add(
            "actuators",
            "MUSCLES",
            0,
            "",
            "muscles",
            {"type": "muscles", "parent": self.bodies[self._skeleton.links[0]]},
        )
        header = {"namespace": self._namespace, "gravity": _xyz(self._turn[:3, :3] @ self._model.gravity)}
        lists = {kind: list(blocks) for kind, blocks in self.blocks.items()}
        return (
            header
            | lists
            | {identifier: keys for blocks in self.blocks.values() for identifier, keys in blocks.items()}
        )


class OpenSimImporter(Importer):
    parameters = {
        "z up": Parameter(True, "Turn it by 90 degrees about x, with its gravity."),
        "own gravity": Parameter(True, "The file's, or else the world's."),
        "locked": Parameter([], "Coordinates to hold at their default values."),
        "unlocked": Parameter([], "Coordinates to set free, although the file locks them."),
    }

    def translate(self, path: Path, settings: Mapping[str, Any]) -> Translation:
        model, notices = read_model(path)
        for key, name in ((own, each) for own in ("locked", "unlocked") for each in settings[own]):
            if name not in model.coordinates:
                raise CommandError(
                    f"{path} has no coordinate {name!r} to be {key}.{suggestion(name, model.coordinates)}"
                )
            model.coordinates[name].is_locked = key == "locked"
        for root in (each.root for each in model.coordinates.values() if each.is_locked):
            if root:  # it cannot move without what follows it
                root.is_locked = True
        skeleton = Skeleton(model, path)
        writer = _Writer(model, skeleton, _Z_UP if settings["z up"] else np.eye(4))
        keys = writer.write()
        if not settings["own gravity"]:
            del keys["gravity"]
        anatomy = Anatomy(model, skeleton, writer.bodies, writer.joints)
        return Translation(keys=keys, lines=writer.lines, warnings=notices, data={"MUSCLES": anatomy})
