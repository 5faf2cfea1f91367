"""All soft bodies and long chains as the kernels' arrays, and their step."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ambf_sim.model.long_chains import STATE_COLUMNS, Chain, ChainState
from ambf_sim.model.mechanisms import BodyPart
from ambf_sim.model.soft_mesh import SoftMesh
from ambf_sim.model.soft_part import Pin, SoftPart, SoftState
from ambf_sim.poses import ZERO, Array, Pose
from ambf_sim.solvers.coupler import Coupler
from ambf_sim.solvers.kernels import records
from ambf_sim.solvers.kernels.loading import load_kernels
from ambf_sim.solvers.near_bodies import NearBodies, Regions
from ambf_sim.solvers.soft.assembly import Assembly, Member, States
from ambf_sim.solvers.soft.kernels.entries import FASTEST, advance
from ambf_sim.solvers.soft.links import thread_pin
from ambf_sim.solvers.soft.searching import Search

_SAFETY = 1.08  # on the fastest vibration, which power iteration approaches from below
_JOINT_ROWS = 10  # at most, for each joint
_NOTHING = np.zeros(0, np.int64), np.zeros((0, 13)), np.zeros((0, 6))


def _exercise() -> None:
    advance(Assembly({}, [], ZERO, 1.0).scene, *_NOTHING, 0.0)


def prepare() -> None:
    load_kernels(_exercise, "the soft-body solver")


class SoftSystem:
    """It is a function of its members' states, and starts without any memory of contacts.

    Attributes:
        ties: By whoever made them: pins on a soft body, or the record of a joint to a chain's link. See `retie`.
    """

    def __init__(self, states: States, coupler: Coupler) -> None:
        self._coupler, self._gravity, self.timestep = coupler, coupler.gravity, coupler.timestep
        self.ties: dict[object, tuple[Member, Sequence[Any]]] = {}
        self.guided: set[BodyPart] = set()
        self._lay_out(states)

    def rebuild(self, states: States) -> None:
        """With the same members, whose meshes may have been cut."""
        joints = self.scene.joints[: self._own_joints]
        self._lay_out(states)
        self.scene.joints[: self._own_joints] = joints

    def _lay_out(self, states: States) -> None:
        self._states = states
        assembly = Assembly(states, list(self._coupler.rigid.rigid_bodies), self._gravity, self.timestep)
        self.scene, self.places, self.proxy_of = assembly.scene, assembly.places, assembly.proxy_of
        self._own_joints, self.may_meet = len(self.scene.joints), self.scene.meets_rigid.copy()
        self._near_bodies = NearBodies(self._coupler, self.proxy_of)
        self._place_chain_ends()
        self._anchor()
        self._gauge()
        self.retie()

    def _chain_ends(self) -> set[BodyPart]:
        ends = (joint for member in self._states if isinstance(member, Chain) for joint in member.ends)
        return {body for joint in ends for body in (joint.parent, joint.child) if body in self.proxy_of}

    def _place_chain_ends(self) -> None:
        """Their joints can be read before the first step."""
        for body in self._chain_ends():
            motion, proxy = self._coupler.rigid.motion(body), self.scene.proxies[self.proxy_of[body]]
            proxy["quaternion"], proxy["twist"] = Pose.of(motion.frame @ body.frame).quaternion, motion[2:]

    def _anchor(self) -> None:
        """What an anchor holds stays held in both halves after a cut."""
        self._anchors: dict[object, tuple[Member, Sequence[Any]]] = {}
        for part, state in self._states.items():
            if isinstance(part, SoftPart):
                pins, first = [], self.places[part].nodes.start
                for pin in (pin for pin in part.pins if pin.holder in self.proxy_of):
                    for node in np.flatnonzero(state.mesh.sources == pin.nodes[0]).tolist():
                        is_in_place = math.dist(pin.point, state.positions[node]) < 1e-12
                        if pin.holder is None and pin.along == ZERO and is_in_place and part.kind != "thread":
                            self.scene.own_w[first + node] = self.scene.w[first + node] = 0.0
                        else:
                            pins.append(pin._replace(nodes=(node,)))
                self._anchors[part] = part, pins
                if not (part.spec.matter or part.spec.mass):
                    self.scene.own_w[self.places[part].nodes] = self.scene.w[self.places[part].nodes] = 0.0

    def _forces_at(self, positions: Array) -> Array:
        scene = self.scene
        scene.ahead[:], scene.force[:], scene.excess[:] = positions, 0.0, 0.0
        advance(scene, *_NOTHING, 0.0)
        forces: Array = scene.force.copy()
        return forces

    def _gauge(self) -> None:
        """The fastest vibration at rest, and how much stiffer the present shape is."""
        scene = self.scene
        if len(scene.elements):
            nudge, rate = 1e-6 * scene.bodies["edge"].min(), 0.0
            mode, at_rest = np.random.default_rng(0).normal(size=scene.rest.shape), self._forces_at(scene.rest)
            for _ in range(60):
                mode /= np.linalg.norm(mode) or 1.0
                mode = (at_rest - self._forces_at(scene.rest + nudge * mode)) * (scene.own_w[:, None] / nudge)
                rate = math.sqrt(np.linalg.norm(mode))
            scene.status["rest_rate"] = _SAFETY * rate * math.sqrt(1 + scene.bodies["viscosity"].max())
        self._forces_at(scene.x)
        scene.status["excess"] = (scene.excess * scene.own_w).max(initial=0.0)

    def retie(self) -> None:
        """Takes in a change of `ties`."""
        pins: list[Any] = []
        joints, self._tied = [self.scene.joints[: self._own_joints]], set()
        self._records: dict[object, tuple[str, slice]] = {}
        for owner, (member, ties) in (*self._anchors.items(), *self.ties.items()):
            place, has_pins = self.places[member], isinstance(member, SoftPart) and member.kind != "thread"
            first = len(pins) if has_pins else sum(map(len, joints))
            self._records[owner] = "pins" if has_pins else "joints", slice(first, first + len(ties))
            for tie in ties:
                self._tied.add(tie.holder)
                if has_pins:
                    pins.append(self._pin(tie, place.nodes.start))
                    continue
                joints.append(
                    tie.joint() if isinstance(member, Chain) else thread_pin(member, self.scene.links[place.links], tie)
                )
                joints[-1]["second"] += place.links.start
                joints[-1]["proxy"] = self.proxy_of[tie.holder]
                self._ignore(member, joints[-1][0])
        self._tied.update(self._chain_ends())
        all_pins = np.concatenate([self.scene.pins[:0], *pins], dtype=records.PIN)
        all_joints, rows = np.concatenate(joints, dtype=records.JOINT), self.scene.rows
        if len(rows) < 2 * _JOINT_ROWS * len(all_joints):
            rows = np.zeros(4 * _JOINT_ROWS * len(all_joints), records.ROW)
        self.scene = self.scene._replace(pins=all_pins, joints=all_joints, rows=rows)
        self._is_due = True

    def records_of(self, owner: object) -> Any:
        """Those of its ties, which may be changed in place."""
        name, rows = self._records[owner]
        return getattr(self.scene, name)[rows]

    def _pin(self, pin: Pin, first: int) -> Any:
        row, count = np.zeros(1, records.PIN), len(pin.nodes)
        row["nodes"][0, :count], row["weights"][0, :count], row["count"] = np.add(pin.nodes, first), pin.weights, count
        row["proxy"], row["point"], row["direction"] = self.proxy_of[pin.holder], pin.point, pin.along
        return row

    def _ignore(self, member: Member, joint: Any) -> None:
        """A thread may start inside the body that it is anchored to."""
        if (
            isinstance(member, SoftPart)
            and member.pins
            and any(self.proxy_of.get(pin.holder) == joint["proxy"] for pin in member.pins)
        ):
            place = self.places[member]
            first, last = self.scene.bodies[place.body]["features"]
            index = first + joint["second"] - place.links.start
            self.scene.features["ignores"][max(index - 1, first) : min(index + 2, last)] = joint["proxy"]

    def review(self, reading: Array) -> None:
        scene, bodies = self.scene, self.scene.bodies
        boxes, margins = scene.boxes[bodies["tree"] + 1], bodies["radius"] + bodies["drift"]
        regions = Regions(boxes, margins, bodies["speed"], scene.meets_rigid)
        self._near_bodies.review(scene.proxies, regions, reading, {*filter(None, self._tied), *self.guided})
        self._is_due = False

    def step(self) -> None:
        """Before the rigid solver's, which then moves the rigid bodies under this step's forces."""
        if self._is_due or self._near_bodies.is_stale:
            self.review(self._coupler.rigid.read_bodies())
        exchange = self._near_bodies.exchange
        exchange.read()
        if advance(self.scene, self._near_bodies.near, exchange.readings, exchange.impulses, self.timestep):
            self._grow()
        exchange.push()

    def _grow(self) -> None:
        scene = self.scene
        full = {name: getattr(scene, name) for name in ("contacts", "older", "rows", "matrix")}
        self.scene = scene._replace(
            **{name: np.concatenate((each, np.zeros_like(each)), dtype=each.dtype) for name, each in full.items()}
        )
        scene.status["overflow"] = 0

    def loads(self) -> Iterator[tuple[BodyPart, Array]]:
        return self._near_bodies.exchange.loads()

    def link_states(self, member: Member) -> Array:
        place = self.places[member]
        links = self.scene.links[place.links]
        state = np.zeros((len(links), STATE_COLUMNS))
        state[:, :3], state[:, 3:7], state[:, 7:13] = (
            links["centre"],
            links["quaternion"],
            links["twist"].reshape(-1, 6),
        )
        state[1:, 13:] = self.scene.joints["forces"][place.joints][: len(links) - 1, :3]
        return state

    def nodes(self, part: SoftPart, values: Array) -> Array:
        """A new array of a soft body's rows of `values`. A thread's segments share their ends."""
        own: Array = values[self.places[part].nodes]
        if part.kind != "thread":
            return own.copy()
        return np.concatenate((own[:1], (own[1:-1:2] + own[2::2]) / 2, own[-1:]))

    def mesh_of(self, part: SoftPart) -> SoftMesh:
        mesh: SoftMesh = self._states[part].mesh
        return mesh

    def state_of(self, part: SoftPart) -> SoftState:
        positions, velocities = self.nodes(part, self.scene.x), self.nodes(part, self.scene.v)
        if part.kind == "thread":
            return SoftState(self.mesh_of(part), positions, velocities, links=self.link_states(part))
        return SoftState(self.mesh_of(part), positions, velocities, lag=self.nodes(part, self.scene.lag))

    def states(self) -> Mapping[Member, Any]:
        return {each: self.any_state(each) for each in self._states}

    def any_state(self, member: Member) -> ChainState | SoftState:
        return ChainState(self.link_states(member)) if isinstance(member, Chain) else self.state_of(member)

    def search(self, member: Member) -> Search:
        scene = self.scene
        return Search(scene.boxes, scene.bodies[self.places[member].body], scene.features, scene.x)

    def diverged(self) -> Member | None:
        speeds = self.scene.bodies["speed"].tolist()
        return next((member for member, speed in zip(self._states, speeds, strict=True) if not speed < FASTEST), None)
