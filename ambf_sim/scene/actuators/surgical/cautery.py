"""An electrode that burns, seals and parts what it touches."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ambf_sim.model.soft_mesh import Indices
from ambf_sim.parameters import Parameter, SettingError
from ambf_sim.poses import Array, cross
from ambf_sim.scene import checks
from ambf_sim.scene.actuators.ports import Port
from ambf_sim.scene.actuators.surgical.tissue_actuator import INTERVAL, Occluder
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.render_scene import SMOKE_LIFE, Burns, Rods, Smoke
from ambf_sim.solvers.soft.cutting.strokes import Memory, Stroke, count_of

__all__ = ["Cautery"]

_SPACING = 1.5  # radii between two spots, at which they add up to the area of a line or a patch of them
_SUNK = 0.5  # of an edge: how deep under a surface a tool may be, in a dent that is too fine for the mesh
_KERF = 0.3  # of an edge: how far past the heat a cut reaches, as it can only run between elements
_PUFF_INTERVAL = 0.16  # s


class Burn(NamedTuple):
    """The spots on one tissue. Each is a point of the surface, by three of the cells' corners, which follow cuts.

    Attributes:
        doses: For how long each has been heated, in s.
        sealed: The nodes that nothing flows through.
        places: Where each is drawn, in the mesh at rest. A cut slides corners through the tissue, but not these.
    """

    corners: Indices = np.zeros((0, 3), np.int64)
    weights: Array = np.zeros((0, 3))
    doses: Array = np.zeros(0)
    sealed: Indices = np.zeros(0, np.int64)
    places: Array = np.zeros((0, 3))

    def triangles(self, tissue: SoftBody) -> Array:
        system = tissue.solver.system
        triangles: Array = system.arrays.positions[system.cells_of(tissue.part).ravel()[self.corners]]
        return triangles

    def points(self, tissue: SoftBody) -> Array:
        points: Array = np.einsum("ij,ijk->ik", self.weights, self.triangles(tissue))
        return points


class Cautery(Occluder):
    """While it is on, it heats what is within `radius` of its origin. It cuts in its x-z plane."""

    parameters = MappingProxyType(
        {
            "radius": Parameter(0.002, "How far its heat reaches.", above=0, most=0.1, unit="m"),
            "sealing time": Parameter(0.05, "In which a spot is burnt and sealed.", least=0, unit="s"),
            "cutting time": Parameter(0.5, "After which a spot parts.", least=0, unit="s", is_adjustable=True),
            "always on": Parameter(False, "It needs no command."),
        }
    )
    outputs = MappingProxyType({"burnt_area": Port(1)})

    @classmethod
    def check(cls, settings: Mapping[str, Any]) -> None:
        if settings["cutting time"] < settings["sealing time"]:
            raise SettingError(
                f"must be at least the 'sealing time' of {settings['sealing time']:g} s.", "cutting time"
            )

    def reset(self) -> None:
        self.is_always_on, self._ticks = self.settings["always on"], 0
        self._burns: dict[str, Burn] = {}
        self._memories: dict[str, Memory] = {}
        self._puffs = np.zeros((0, 4))  # rows of place and time
        self._shown: dict[str, Burns] | None = None

    def prepare(self) -> None:
        present, self._shown = self._tissues(), None
        self._burns = {name: each for name, each in self._burns.items() if name in present}
        self._memories = {name: each for name, each in self._memories.items() if name in present}

    def resume(self) -> None:
        for tissue in list(self._tissues().values())[:1]:
            tissue.solver.expect_cuts()

    def burnt_area(self, tissue: SoftBody | str | None = None) -> float:
        """On one tissue or on all, in m^2."""
        names = self._burns if tissue is None else [checks.refer(tissue, [*self._tissues().values()], "a tissue").name]
        spots = sum(int(self._is_burnt(self._burns.get(name, Burn())).sum()) for name in names)
        return float(spots * math.pi * self.settings["radius"] ** 2)

    def report(self, name: str) -> float:
        return self.burnt_area()

    def closed_nodes(self, tissue: SoftBody) -> Indices:
        return self._burns.get(tissue.name, Burn()).sealed

    def _is_burnt(self, burn: Burn) -> Any:
        return burn.doses >= self.settings["sealing time"] - 1e-9

    @property
    def _time(self) -> float:
        return self._stage.steps * self._stage.timestep

    def _live_puffs(self) -> Array:
        puffs: Array = self._puffs[self._time < self._puffs[:, 3] + SMOKE_LIFE]
        return puffs

    def _puff(self, point: Array) -> None:
        if not len(self._puffs) or self._time >= self._puffs[-1, 3] + _PUFF_INTERVAL - 1e-9:
            self._puffs = np.vstack((self._live_puffs(), (*point, self._time)))

    def look(self) -> None:
        frame, tissues, memories, self._memories = self.frame, list(self._tissues().values()), self._memories, {}
        for tissue in tissues[:1]:
            cuts, whole = tissue.solver.expect_cuts(), tissue.solver.system.arrays
            cuts.part_layers(frame[:3, 3], self.settings["radius"])
            if tissue.solver.system.arrays is not whole:
                self._puff(frame[:3, 3])
        for tissue in tissues:
            if (touch := self._touch(tissue, frame[:3, 3])) and self._heat(tissue, *touch):
                self._cut(tissue, frame, memories.get(tissue.name) or Memory.of(count_of(tissue.part)))
            elif touch and tissue.name in memories:
                self._memories[tissue.name] = memories[tissue.name]

    def _touch(self, tissue: SoftBody, point: Array) -> tuple[Indices, Array] | None:
        """The solver's nodes of the nearest triangle and their weights, if that is within reach."""
        system = tissue.solver.system
        (nodes,), (weights,) = system.search(tissue.part).nearest(point[None])
        a, b, c = triangle = system.arrays.positions[nodes]
        distance = math.hypot(*(way := point - weights @ triangle))
        is_sunk = distance < _SUNK * tissue.part.mesh.edge_length and way @ cross(b - a, c - a) < 0
        return (nodes, weights) if is_sunk or distance <= self.settings["radius"] else None

    def _heat(self, tissue: SoftBody, nodes: Indices, weights: Array) -> bool:
        """Says whether that spot has had enough to part."""
        system, radius, burn = tissue.solver.system, self.settings["radius"], self._burns.get(tissue.name, Burn())
        triangle = system.arrays.positions[nodes]
        distances = np.append(np.linalg.norm(burn.points(tissue) - weights @ triangle, axis=1), _SPACING * radius)
        if (spot := int(distances.argmin())) == len(burn.doses):
            is_corner = system.cells_of(tissue.part)[:, None] == nodes[:, None]
            cell = int(is_corner.any(axis=2).all(axis=1).argmax())
            corners = np.vstack((burn.corners, 4 * cell + is_corner[cell].argmax(axis=1)))
            mesh, doses = system.mesh_of(tissue.part), np.append(burn.doses, 0.0)
            places = np.vstack((burn.places, weights @ (mesh.rest + mesh.trim)[mesh.corners[corners[-1]]]))
            burn = Burn(corners, np.vstack((burn.weights, weights)), doses, burn.sealed, places)
        burn.doses[spot] += INTERVAL * self._stage.timestep
        self._burns[tissue.name], self._shown = burn, None
        if self._is_burnt(burn)[spot]:
            self._puff(weights @ triangle)
            own = system.arrays.positions[system.places[tissue.part].nodes]
            is_heated = np.linalg.norm(own - weights @ triangle, axis=1) <= radius
            is_heated |= (np.linalg.norm(own[:, None] - triangle, axis=2) <= radius / 2).any(axis=1)  # on both lips
            self._seal(tissue, np.flatnonzero(is_heated))
        return bool(burn.doses[spot] >= self.settings["cutting time"] - 1e-9)

    def _seal(self, tissue: SoftBody, nodes: Indices) -> None:
        burn = self._burns[tissue.name]
        self._burns[tissue.name] = burn._replace(sealed=np.union1d(burn.sealed, nodes))

    def _cut(self, tissue: SoftBody, frame: Array, memory: Memory) -> None:
        """Heat makes this cut, so its faces are sealed."""
        part, system, self._memories[tissue.name] = tissue.part, tissue.solver.system, memory
        before, half = system.mesh_of(part), self.settings["radius"] + _KERF * part.mesh.edge_length
        tissue.solver.expect_cuts().cut_one(part, Stroke(frame, (half, half)), memory)
        if (after := system.mesh_of(part)) is not before:
            self._seal(tissue, after.cut_faces(part.mesh, np.setdiff1d(after.severed, before.severed)).ravel())

    @property
    def has_shown_state(self) -> bool:
        return True

    def _burns_shown(self) -> dict[str, Burns] | None:
        radius, cutting_time, shown = self.settings["radius"], self.settings["cutting time"] + 1e-9, {}
        for name, burn in self._burns.items():
            if (is_burnt := self._is_burnt(burn)).any():
                charring = np.tanh(burn.doses[is_burnt] / cutting_time)
                shown[name] = Burns(burn.places[is_burnt], charring, radius, burn.sealed)
        return shown or None

    def shown_state(self) -> Rods:
        """Its burns stay one object until they change, so that they are sent and painted once."""
        self._shown = self._shown or self._burns_shown()
        puffs = self._live_puffs()
        smoke = Smoke(puffs[:, :3], puffs[:, 3], self._time, self.settings["radius"]) if len(puffs) else None
        return super().shown_state()._replace(burns=self._shown, smoke=smoke)

    def save(self) -> dict[str, Any]:
        burns = {name: each._asdict() for name, each in self._burns.items()}
        cuts = {name: [*each] for name, each in self._memories.items()}
        return {"ticks": self._ticks, "burns": burns, "cuts": cuts, "puffs": self._puffs}

    def restore(self, saved: Any) -> None:
        self._ticks, tissues = int(saved["ticks"]), self._tissues()
        self._burns = {name: Burn(**{key: np.array(own[key]) for key in own}) for name, own in saved["burns"].items()}
        for name, burn in self._burns.items():
            if len(burn.places) != len(burn.doses):  # an older snapshot has none
                mesh = tissues[name].part.mesh
                places = np.einsum("ij,ijk->ik", burn.weights, mesh.rest[mesh.corners[burn.corners]])
                self._burns[name] = burn._replace(places=places)
        self._puffs, self._shown = np.array(saved.get("puffs", ()), float).reshape(-1, 4), None
        self._memories = {}
        for name, (sides, fresh) in saved["cuts"].items():  # compiled code trusts these
            shape = (count_of(tissues[name].part),)
            sides, fresh = np.sign(sides).astype(np.int8), np.array(fresh, np.uint8)
            self._memories[name] = Memory(sides.reshape(shape), fresh.reshape(shape))
