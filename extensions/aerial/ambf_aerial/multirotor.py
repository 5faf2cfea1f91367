"""The actuator type `multirotor`."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ambf_aerial import guidance, parameters, proximity
from ambf_aerial.controller import Controller, Mass, Motion
from ambf_aerial.guidance import Reference
from ambf_aerial.rotors import Allocation, Rotors
from ambf_aerial.vectors import Array, length, levelled, rotation_from
from ambf_sim import CommandError
from ambf_sim.extend import CustomActuator, Port
from ambf_sim.kinematics import quaternion_of

_JUMP = 0.005  # m or rad
_WEIGHING = 0.05  # s between two looks at where the arm has put the centre of mass
_WRENCH = ("fx", "fy", "fz", "mx", "my", "mz")
_EFFECTS = ("ground_wrench", "wall_wrench", "drag_wrench", "wind_wrench")
_BY_ROTOR = ("commanded_thrusts", "thrusts", "tilts", "saturated", "rate_limited", "ground_distances", "wall_distances")
_POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
_log = logging.getLogger("ambf_sim.aerial")


class Multirotor(CustomActuator):
    """Its newest held command counts. With none, it flies to its goal and stays there."""

    parameters = parameters.PARAMETERS
    is_always_on = True
    can_be_scaled = False
    _has_warned = False

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        parameters.check(settings)

    @property
    def inputs(self) -> dict[str, Port]:
        ports = {"pose": Port(7, is_held=False), "trajectory": Port(16), "wrench": Port(6)}
        count = len(self.settings["rotors"])
        return ports | ({"thrusts": Port(count)} if count else {})

    @property
    def outputs(self) -> dict[str, Port]:
        wrenches = dict.fromkeys(("desired_wrench", "wrench", *_EFFECTS), Port(_WRENCH))
        return wrenches | dict.fromkeys(_BY_ROTOR, Port(len(self.settings["rotors"]))) | {"goal": Port(_POSE)}

    def prepare(self) -> None:
        settings, self._bodies = self.settings, self.body.mechanism
        self._rotors = Rotors(settings) if settings["rotors"] else None
        self._controller = Controller(settings, self.world.timestep)
        # Rotors that push sideways without leaning saturate early.
        is_weak = settings["actuation"] == "full" and settings["enable saturation"]
        self._most_acceleration = settings["max acceleration"] or (0.8 if is_weak else 2.5) * self._controller.pace**2
        self._cast = partial(self.world.cast_rays, ignoring=self._bodies)
        named = {index: each["tilt joint"] for index, each in enumerate(settings["rotors"]) if each["tilt joint"]}
        self._tilt_joints = {index: self.find(name) for index, name in named.items()}
        self._tilts = self.world.joint_set(self._tilt_joints.values()) if named else None
        if self._rotors and self._rotors.lacking_freedoms and not self._has_warned:
            self._has_warned = True
            _log.warning(
                "the rotors of %s reach %d fewer freedoms than 'actuation: %s' steers. Check their axes and spins.",
                *(self.name, self._rotors.lacking_freedoms, settings["actuation"]),
            )

    def reset(self) -> None:
        self._is_flying = self.settings["hover"]
        self._goal: tuple[Array, Array] | None = None
        self._reference: Reference | None = None
        self._mass: Mass | None = None
        self._integrals, self._steps = np.zeros((2, 3)), 0
        self._speeds: Array | None = None
        self._last: dict[str, Any] = {}
        self._seen: Array | None = None  # its frame before the last step

    def save(self) -> Any:
        records = [each and list(each) for each in (self._goal, self._reference, self._mass)]
        return [self._is_flying, *records, self._integrals, self._steps, self._speeds, self._last, self._seen]

    def restore(self, saved: Any) -> None:
        self._is_flying, goal, reference, mass, self._integrals, self._steps, self._speeds, *rest = saved
        self._last, self._seen = rest
        self._goal, self._reference = goal and tuple(goal), reference and Reference(*reference)
        self._mass = mass and Mass(*mass)

    def receive(self, name: str, values: Array) -> None:
        for held in self.commands:
            raise CommandError(f"{self.name} holds a {held}, so it takes no goal. First: command({held!r}, None)")
        goal = values[:3], rotation_from(values[3:])
        self._notice_a_move(self.frame)
        self._goal, self._is_flying = goal, True

    def release(self) -> None:
        """It stops, and hovers."""
        super().release()
        self._goal = None

    def _was_moved(self, frame: Array) -> bool:
        """Put somewhere by hand, farther than its speed can have taken it."""
        if self._seen is None:
            return False
        change = np.abs(frame - self._seen).max()
        if change < _JUMP:
            return False
        _, velocity, spin = self.motion()
        return bool(change > _JUMP + 2 * (length(velocity) + 2 * length(spin)) * self.world.timestep)

    def _notice_a_move(self, frame: Array) -> None:
        if self._was_moved(frame):
            self._goal = self._reference = self._seen = None

    def report(self, name: str) -> Any:
        if name == "goal":
            frame = self.frame
            position, rotation = (
                self._goal if self._goal and not self._was_moved(frame) else (frame[:3, 3], frame[:3, :3])
            )
            return (*position, *quaternion_of(rotation))
        size = len(self.settings["rotors"]) if name in _BY_ROTOR else 6
        return self._last.get(name, [self.settings["max raycast distance"] * name.endswith("distances")] * size)

    def act(self) -> None:
        frame, velocity, spin = self.motion()
        self._notice_a_move(frame)
        self._seen, self._is_flying = frame, self._is_flying or bool(self.commands)
        now = Motion(frame[:3, 3], frame[:3, :3], velocity, spin)
        name, values = next(reversed(list(self.commands.items())), ("", np.zeros(6)))
        if name in ("wrench", "thrusts") or not self._is_flying:
            self._goal = self._reference = None
            self._integrals = np.zeros((2, 3))
        else:
            name, values = "steered", self._steer(now, frame, values if name else None)
        wrench = self._realise(self._rotors, now, name, values) if self._rotors else values
        self._last |= {"wrench": wrench} | ({} if name == "thrusts" else {"desired_wrench": values})
        force, torque = (wrench.reshape(2, 3) @ now.rotation.T).tolist()
        self.push(self.body, force, torque, now.position.tolist())

    def _steer(self, now: Motion, frame: Array, trajectory: Array | None) -> Array:
        timestep, controller = self.world.timestep, self._controller
        if self._mass is None or self._steps % max(round(_WEIGHING / timestep), 1) == 0:
            self._mass = Mass.of(self._bodies, frame)
        self._steps += 1
        if trajectory is not None:
            try:
                rotation = rotation_from(trajectory[3:7])
            except CommandError:  # as in a message whose orientation was never filled in
                rotation = np.eye(3)
            self._goal = trajectory[:3], rotation
            self._reference = Reference._make((*self._goal, *trajectory[7:].reshape(3, 3), np.zeros(3)))
        else:
            self._goal = self._goal or (now.position, levelled(now.rotation))
            attitude = levelled(now.rotation) if controller.is_under else now.rotation
            before = self._reference or Reference.moving(now.position, attitude, now.velocity, np.zeros(3))
            goal = self._goal[0], levelled(self._goal[1]) if controller.is_under else self._goal[1]
            limits = (self.settings["max speed"], self._most_acceleration), controller.turning
            self._reference = guidance.advanced(before, *goal, controller.approach_rate, limits, timestep)
        wrench, integrals = controller.wrench(now, self._reference, self._mass, self.world.gravity, self._integrals)
        wrench, is_whole = self._rotors.affordable(wrench) if self._rotors else (wrench, True)
        if not is_whole:  # or else they would wind up
            integrals[1, 2] = self._integrals[1, 2]
            integrals[0, :2] = integrals[0, :2] if controller.is_under else self._integrals[0, :2]
        self._integrals = integrals
        return wrench

    def _allocate(self, rotors: Rotors, name: str, values: Array) -> Allocation:
        tilts = np.array(self._last.get("tilts", np.zeros(len(rotors.positions))))
        if self._tilts:
            tilts[list(self._tilt_joints)] = self._tilts.read()[0]
        if name == "thrusts":
            return rotors.given(values, tilts)
        allocation = rotors.allocate(values, tilts)
        for index, joint in self._tilt_joints.items():
            joint.set_position(allocation.tilts[index])
        if name == "steered" and self._speeds is not None:
            thrusts = self._last["thrusts"]
            return allocation._replace(thrusts=thrusts + self._controller.overdrive * (allocation.thrusts - thrusts))
        return allocation

    def _realise(self, rotors: Rotors, now: Motion, name: str, values: Array) -> Array:
        """Allocation, saturation, lag, ground, wall, drag and wind, in that order."""
        settings, rotation, (commanded, tilts, axes) = self.settings, now.rotation, self._allocate(rotors, name, values)
        thrusts, self._speeds, saturated, rate_limited = rotors.respond(commanded, self._speeds, self.world.timestep)
        vectors, last = (
            axes * thrusts[:, None],
            dict(zip(_BY_ROTOR, (commanded, thrusts, tilts, saturated, rate_limited), strict=False)),
        )
        if name == "thrusts":
            last["desired_wrench"] = rotors.wrench_of(axes * commanded[:, None])
        wrench = rotors.wrench_of(vectors)
        if settings["enable ground effect"] or settings["enable wall effect"]:
            around = proximity.look_around(
                settings, self._cast, now.position, rotors.positions @ rotation.T, axes @ rotation.T
            )
            last["ground_distances"], last["wall_distances"] = around.ground, around.wall
        if settings["enable ground effect"]:
            added = vectors * (proximity.ground_gains(settings, around.ground) - 1)[:, None]
            vectors, last["ground_wrench"] = vectors + added, rotors.wrench_of(added)
        if settings["enable wall effect"]:
            last["wall_wrench"] = rotors.wrench_of(
                proximity.wall_forces(settings, around, vectors @ rotation.T) @ rotation
            )
        if settings["enable drag"]:
            last["drag_wrench"] = np.array(
                (*(-(now.velocity @ rotation) * settings["drag coefficients"]).tolist(), 0, 0, 0)
            )
        if settings["enable wind"]:
            last["wind_wrench"] = np.array((*(settings["wind force"] @ rotation).tolist(), 0, 0, 0))
        self._last = last
        return sum((last[each] for each in _EFFECTS if each in last), wrench)
