"""The actuator that an OpenSim model gets: it applies all of the model's forces, and answers for the model."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ambf_musculoskeletal.anatomy import Anatomy
from ambf_musculoskeletal.curves import Array
from ambf_musculoskeletal.kernels import step
from ambf_musculoskeletal.model import Frame, Point
from ambf_musculoskeletal.motion import Motion
from ambf_sim import CommandError, NameLookupError, RigidBody
from ambf_sim.extend import CustomActuator, Port, suggestion

Values = Mapping[str, float] | Sequence[float] | Array

_FIBRE_ROWS = {"activations": step.ACTIVATION, "fiber_lengths": step.FIBRE, "forces": step.TENSION}


def _merged(present: Array, values: Values, names: Sequence[str], noun: str) -> Any:
    if not isinstance(values, Mapping):
        return values
    for name in (str(each) for each in values if each not in names):
        raise NameLookupError(f"the model has no {noun} {reprlib.repr(name)}.{suggestion(name, names)}")
    return [values.get(name, old) for name, old in zip(names, present.tolist(), strict=True)]


class Muscles(CustomActuator):
    """Positions are in the world. A dict by name changes only what it has; a list has a number for each."""

    is_always_on = True
    can_be_scaled = False
    _preferred: Sequence[str] = ()

    @property
    def _anatomy(self) -> Anatomy:
        if not isinstance(self.data, Anatomy):
            raise CommandError("an actuator of type 'muscles' comes only with an .osim file.")
        return self.data

    @property
    def coordinate_names(self) -> list[str]:
        return list(self._anatomy.model.coordinates)

    @property
    def muscle_names(self) -> list[str]:
        return list(self._anatomy.muscle_names)

    @property
    def marker_names(self) -> list[str]:
        return list(self._anatomy.model.markers)

    @property
    def hierarchy(self) -> dict[str, str]:
        """The type at each path, as a tree in the file's order. A container's is empty."""
        components = self._anatomy.model.hierarchy
        ranks = {path: rank for rank, path in enumerate(components)}

        def ancestry(path: str) -> list[int]:
            return [ranks[path[:at]] for at, letter in enumerate(f"{path}/") if letter == "/"]

        return {path: components[path].type for path in sorted(components, key=ancestry)}

    @property
    def inputs(self) -> dict[str, Port]:
        once = {"coordinates": self.coordinate_names, "speeds": self.coordinate_names, "activations": self.muscle_names}
        return {"excitations": Port(self.muscle_names)} | {name: Port(own, is_held=False) for name, own in once.items()}

    @property
    def outputs(self) -> dict[str, Port]:
        coordinates, muscles = self.coordinate_names, self.muscle_names
        return {
            **dict.fromkeys(("coordinates", "speeds"), Port(coordinates)),
            **dict.fromkeys(("lengths", *_FIBRE_ROWS), Port(muscles)),
            "moment_arms": Port(muscles, coordinates),
            "markers": Port(self.marker_names, "xyz"),
        }

    def set_coordinates(self, values: Values, speeds: Values | None = None) -> None:
        """At once, and at rest unless `speeds` are given. The fibres settle to the new pose."""
        names, rest = self.coordinate_names, np.zeros(len(self.coordinate_names))
        rates = None if speeds is None else _merged(rest, speeds, names, "coordinate")
        for name in values if isinstance(values, Mapping) else ():
            own = self._anatomy.model.coordinates.get(name)
            if own and own.is_locked and not own.coupling and values[name] != own.value:  # type: ignore[call-overload]
                raise CommandError(f"{name!r} is locked. Load the model with unlocked=[{name!r}].")
        if rates is not None and not (np.shape(rates) == rest.shape and np.isfinite(rates).all()):
            raise CommandError(f"the speeds must be {len(names)} finite numbers, not {reprlib.repr(speeds)}.")
        wanted = {
            "coordinates": (values, _merged(self.read("coordinates"), values, names, "coordinate")),
            "speeds": (speeds, rates),
        }
        for name, (given, numbers) in wanted.items():
            self._preferred = list(given) if isinstance(given, Mapping) else []
            try:
                self.command(name, numbers)
            finally:
                self._preferred = []

    def set_excitations(self, values: Values) -> None:
        """From 0 to 1. They are held."""
        held = self.commands.get("excitations", np.zeros(len(self._anatomy.muscle_names)))
        self.command("excitations", _merged(held, values, self._anatomy.muscle_names, "muscle"))

    def set_activations(self, values: Values) -> None:
        """At once. The fibres settle."""
        self.command("activations", _merged(self.read("activations"), values, self.muscle_names, "muscle"))

    def _place_of(self, path: str) -> Frame | Point:
        components = self._anatomy.model.hierarchy
        if (found := components.get(path.strip("/"))) is None:
            raise NameLookupError(f"the model has nothing at {reprlib.repr(path)}.{suggestion(path, components)}")
        if found.place is None:
            raise NameLookupError(f"{path!r} is a {found.type or 'container'}, which has no place of its own.")
        return found.place

    def frame_of(self, path: str) -> Array:
        """The 4 x 4 transform of a body, mesh, wrap object, path point or marker; or a joint's in its parent."""
        return self.frame @ self._now().frame_of(self._place_of(path))

    def body_of(self, path: str) -> RigidBody:
        """What that is fixed to."""
        place = self._place_of(path)
        body: RigidBody = self.find(self._anatomy.bodies[(place.frame if isinstance(place, Point) else place).body])
        return body

    def prepare(self) -> None:
        self._world_joints = [self.find(each) for each in self._anatomy.joints]
        self._joint_set = self.world.joint_set(self._world_joints) if self._world_joints else None
        self._is_loose = True  # a mechanism that is compiled anew has its followers on straight lines

    def reset(self) -> None:
        self._motion, self._is_new, self._is_loose = Motion(self._anatomy), True, False

    def save(self) -> Any:
        return [self._motion.fibres, self._is_new, self._is_loose]

    def restore(self, saved: Any) -> None:
        self._motion = Motion(self._anatomy)
        self._motion.fibres[:], self._is_new, self._is_loose = saved

    def _listen(self) -> Motion:
        """Takes in the world's state, and the excitations."""
        motion, anatomy, is_new, is_loose = self._motion, self._anatomy, self._is_new, self._is_loose
        self._is_new = self._is_loose = False
        if is_new:
            motion.set_speeds(np.array([each.speed for each in anatomy.model.coordinates.values()]))
            self._impose()
        if self._joint_set:
            paces, (positions, velocities) = anatomy.tables.paces, self._joint_set.read()
            motion.free, motion.speeds = positions[: len(paces)] / paces, velocities[: len(paces)] / paces
        motion.fibres[step.EXCITATION, : len(anatomy.muscle_names)] = self.commands.get("excitations", 0.0)
        if is_new:
            motion.update(settles=True)
        elif is_loose and len(anatomy.joints) > len(anatomy.free):
            self._impose()
        return motion

    def _now(self) -> Motion:
        (motion := self._listen()).update()
        return motion

    def _impose(self) -> None:
        """Gives the world the motion's coordinates. In a loop, the preferred ones have their way."""
        if not self._joint_set:
            return
        self._motion.update()
        names = [each.name for each in self._anatomy.free]
        first = [names.index(name) for name in self._preferred if name in names]
        order = first + [row for row in range(len(self._world_joints)) if row not in first]
        joints = self.world.joint_set([self._world_joints[row] for row in order]) if first else self._joint_set
        joints.place(self._motion.joints[step.POSITION, order], self._motion.joints[step.VELOCITY, order])

    def receive(self, name: str, values: Array) -> None:
        motion, anatomy = self._listen(), self._anatomy
        if name == "activations":
            motion.fibres[step.ACTIVATION, : len(values)] = values.clip(
                anatomy.tables.paths["least_activation"][: len(values)], 1
            )
        elif name == "speeds":
            motion.set_speeds(values)
        else:
            wanted = [(each, values[anatomy.numbers[each]]) for each in anatomy.free]
            motion.free = np.array(
                [np.clip(value, each.low, each.high) if each.is_clamped else value for each, value in wanted], float
            )
            motion.speeds = np.zeros(len(wanted))
        if name != "activations":
            self._impose()
        self._listen().update(settles=name != "speeds")

    def act(self) -> None:
        (motion := self._listen()).advance(self.world.timestep)
        if self._joint_set:
            self._joint_set.push(motion.joints[step.EFFORT])
            if len(self._world_joints) > len(motion.free):
                self._joint_set.set_gears(motion.joints[step.MULTIPLIER], motion.joints[step.OFFSET])

    def report(self, name: str) -> Any:
        motion, count = self._now(), len(self._anatomy.muscle_names)
        if name == "markers":
            frame = self.frame
            return motion.markers() @ frame[:3, :3].T + frame[:3, 3]
        if name == "moment_arms":
            return motion.moment_arms(count)
        if name in ("coordinates", "speeds"):
            return motion.coordinates if name == "coordinates" else motion.all_speeds()
        return (motion.pose.lengths if name == "lengths" else motion.fibres[_FIBRE_ROWS[name]])[:count]

    def draw(self) -> tuple[Any, Any, Any, Any]:
        return self._now().rods()
