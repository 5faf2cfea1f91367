"""An engine that also has soft bodies, long chains or fluids."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ambf_sim.model.long_chains import Chain
from ambf_sim.model.mechanisms import BodyPart, Mechanism, Part
from ambf_sim.poses import Array, Pose, Vector
from ambf_sim.solvers.bullet.bodies import Motion
from ambf_sim.solvers.bullet.contacts import Touch
from ambf_sim.solvers.bullet.feedback import Load
from ambf_sim.solvers.bullet.forces import Hand
from ambf_sim.solvers.bullet.rays import Hits
from ambf_sim.solvers.bullet.soft_bodies import BulletSoft
from ambf_sim.solvers.bullet.solver import Aids, Engine
from ambf_sim.solvers.bullet.ties import Pulling, Welding
from ambf_sim.solvers.fluid.fluid_part import FluidPart
from ambf_sim.solvers.soft import holding, searching, solver
from ambf_sim.solvers.soft.chain_bodies import ChainBodies
from ambf_sim.solvers.soft.cutting import Stroke, cut
from ambf_sim.solvers.soft.sensing import Sensing
from ambf_sim.solvers.soft.soft_part import SoftPart, SoftState
from ambf_sim.solvers.soft.solver import Solver
from ambf_sim.solvers.soft.suturing import Stitches

if TYPE_CHECKING:
    from ambf_sim.solvers.bullet.connection import Bullet
    from ambf_sim.solvers.fluid.solver import FluidSolver


class DeformableEngine(Engine):
    """The chains' links and joints follow Bullet's in each reading."""

    def __init__(self, bullet: Bullet, gravity: Vector, state: Mapping[Any, Any], aids: Aids) -> None:
        in_bullet = [each for each in state if isinstance(each, SoftPart) and each.spec.uses_bullet]
        rigid = {each: value for each, value in state.items() if isinstance(each, Mechanism)}
        super().__init__(bullet, gravity, rigid, aids, has_soft_bodies=bool(in_bullet))
        self._members = list(state)
        self._in_bullet = {each: self._give_to_bullet(each) for each in in_bullet}
        if any(not np.array_equal(state[each].positions, each.initial.positions) for each in in_bullet):
            self._spend_step(rigid)  # Bullet takes a soft body's lengths at rest from where it is in its first step
        for each, soft in self._in_bullet.items():
            soft.place(state[each].positions, state[each].velocities.mean(axis=0))
        fluids = {each: value for each, value in state.items() if isinstance(each, FluidPart)}
        others = {*rigid, *self._in_bullet, *fluids}
        own = {each: value for each, value in state.items() if each not in others}
        self.solver = Solver(self, own, gravity)
        self.stitches = Stitches(self.solver)
        self._chains = ChainBodies(self.solver, [each for each in own if isinstance(each, Chain)])
        self._sensing = Sensing(self.solver, self.bodies)
        self.body_rows = {body: row for row, body in enumerate((*self.body_rows, *self._chains.bodies))}
        self.joint_rows = {joint: row for row, joint in enumerate((*self.joint_rows, *self._chains.joints))}
        self.drives = {**self.drives, **self._chains.drives}
        self.fluids: FluidSolver | None = None
        if fluids:
            from ambf_sim.solvers.fluid.solver import FluidSolver

            self.fluids = FluidSolver(self, self.solver, fluids, gravity)
            self._beside.append(self.fluids.step)
        self._beside += [self.solver.step] if own else []

    @classmethod
    def prepare(cls, members: Iterable[Any]) -> None:
        solver.prepare()
        searching.prepare()
        if any(isinstance(each, FluidPart) for each in members):
            from ambf_sim.solvers.fluid.solver import prepare

            prepare()

    def _give_to_bullet(self, part: SoftPart) -> BulletSoft:
        fixed = [pin.nodes[0] for pin in part.pins]
        soft = BulletSoft(self.bullet, part.initial.positions, part.mesh.cells, part.spec.mass, part.radius, fixed)
        self.bodies.met[soft.number, -1] = part
        return soft

    def step(self, count: int, controllers: Any, markers: Any) -> None:
        super().step(count, controllers, [*markers, *(each.mark for each in self._in_bullet.values())])

    def review(self, bodies: Array) -> None:
        super().review(bodies)
        if self.solver.places:
            self.solver.review(bodies)
        if self.fluids:
            self.fluids.review(bodies)

    def read_bodies(self) -> Array:
        rigid = super().read_bodies()
        return np.concatenate((rigid, self._chains.body_rows())) if self._chains.bodies else rigid

    def read_joints(self) -> Array:
        rigid = super().read_joints()
        return np.concatenate((rigid, self._chains.joint_rows())) if self._chains.joints else rigid

    def read_efforts(self) -> Array:
        rigid = super().read_efforts()
        return np.concatenate((rigid, self._chains.efforts())) if self._chains.joints else rigid

    def state_of(self, part: SoftPart) -> SoftState:
        if part in self._in_bullet:
            return SoftState(part.mesh, *self._in_bullet[part].motion())
        return self.solver.state_of(part)

    def coordinates(self) -> dict[Any, Any]:
        known = {**super().coordinates(), **self.solver.states()}
        known |= {part: self.fluids.state_of(part) for part in self.fluids.parts} if self.fluids else {}
        return {each: known[each] if each in known else self.state_of(each) for each in self._members}

    def motion(self, body: BodyPart) -> Motion:
        return self._chains.motion(body) if body in self._chains.bodies else super().motion(body)

    def grip(self, body: BodyPart) -> Hand:
        return self._chains.hand(body) if body in self._chains.bodies else super().grip(body)

    def cast(self, starts: Array, ends: Array, mask: int = -1) -> Hits:
        return self._sensing.nearer(super().cast(starts, ends, mask))

    def surface(self, part: Part, points: Array) -> tuple[Motion, float]:
        return self._sensing.surface(part, points) if isinstance(part, SoftPart) else super().surface(part, points)

    def push_at(self, part: Part, centre: Array, points: Array, forces: Array) -> None:
        if isinstance(part, SoftPart):
            self._sensing.push_at(part, points, forces)
        elif isinstance(part, BodyPart) and part in self._chains.bodies:
            self._chains.hand(part).push(forces.sum(axis=0), np.cross(points - centre, forces).sum(axis=0))
        else:
            super().push_at(part, centre, points, forces)

    def touches(self, body: BodyPart, within: float) -> dict[Part, list[Touch]]:
        return super().touches(body, within) | self._sensing.touches(body, within)

    def contact_forces(self) -> list[list[float]]:
        return super().contact_forces() + self._sensing.contact_forces()

    def weld(self, held: BodyPart, holder: BodyPart, pose: Pose) -> Welding:
        if held in self._chains.bodies:
            return holding.LinkWeld(self.solver, self._chains.chain_of[held], held, holder, pose)
        return super().weld(held, holder, pose)

    def pull(self, part: Part, point: Array, target: Array) -> Pulling:
        """For a soft body, `point` is in the world."""
        if isinstance(part, SoftPart):
            return holding.SoftPull(self.solver, part, point, target)
        if isinstance(part, BodyPart) and part in self._chains.bodies:
            return holding.LinkPull(self.solver, self._chains.chain_of[part], part, point, target)
        return super().pull(part, point, target)

    def cut(self, stroke: Stroke, sides: dict[SoftPart, Any]) -> None:
        """`sides` is the blade's memory, and starts empty."""
        changed: dict[Any, SoftState] = {}
        for part in self.solver.places:
            if isinstance(part, SoftPart) and len(part.mesh.cells):
                own = sides.setdefault(part, np.zeros(len(part.mesh.cells), np.int8))
                if state := cut(part, self.solver.state_of(part), stroke, own):
                    changed[part] = state
        if changed:
            self.stitches.take_stock()
            self.solver.rebuild({**self.solver.states(), **changed})
            self.stitches.lay_out()

    def blown_up(self) -> Part | None:
        member = self.solver.diverged()
        return member.bodies[0] if isinstance(member, Chain) else member

    def _loads(self) -> Iterable[Load]:
        return (*super()._loads(), *self.solver.loads(), *(self.fluids.loads() if self.fluids else ()))
