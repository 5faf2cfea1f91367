"""The rules for removing a gallbladder."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ambf_sim.scene.actuators.surgical.cautery import Cautery
from ambf_sim.scene.actuators.surgical.clip_applier import ClipApplier
from ambf_sim.scene.actuators.surgical.perfusion import Perfusion
from ambf_sim.scene.bodies.soft_body import SoftBody
from ambf_sim.scene.world import World
from ambf_sim.scoring.exercise import Exercise, Figure, opened_area

_LIMITS = {  # of the figures, in their units
    "blood lost": 1.0,
    "bile lost": 0.1,
    "liver torn": 50.0,
    "liver burnt": 200.0,
}
_STAYING, _LEAVING = 2, 1  # clips on the patient's side of a cut, and on the gallbladder's


class GallbladderRemoval(Exercise):
    """A tube lies along its own x, from the end that stays in the patient. A scene may have no tubes."""

    title = "Gallbladder removal"
    needs = ("patient/gallbladder", "patient/liver")

    def __init__(self, world: World) -> None:
        self.gallbladder: SoftBody = world["patient/gallbladder"]
        self.liver: SoftBody = world["patient/liver"]
        tubes = (name for name in ("duct", "artery") if f"patient/{name}" in world)
        self.tubes: dict[str, SoftBody] = {name: world[f"patient/{name}"] for name in tubes}
        super().__init__(world)

    @classmethod
    def is_in(cls, world: World) -> bool:
        return super().is_in(world) and bool(getattr(world["patient/gallbladder"], "layers", ()))

    def reset(self) -> None:
        super().reset()
        self.memory |= {"severed": dict.fromkeys(self.tubes, 0), "faults": {}}

    def clips_on(self, name: str) -> list[float]:
        """How far along that tube each clip is that closes all of it, in m."""
        tube, appliers = self.tubes[name], self.world.scene.roster.of_type(ClipApplier)
        crimps = (crimp for each in appliers for crimp in each.crimps if crimp.tissue == tube.name)
        mesh, whole = tube.mesh, np.ptp(tube.part.mesh.rest[:, 1:], axis=0)
        held = (mesh.rest[each.nodes] for each in crimps)
        return sorted(float(each[:, 0].mean()) for each in held if (np.ptp(each[:, 1:], axis=0) > 0.9 * whole).all())

    def is_divided(self, name: str) -> bool:
        mesh = self.tubes[name].mesh
        return bool(
            len(mesh.severed) and mesh.pieces[mesh.rest[:, 0].argmin()] != mesh.pieces[mesh.rest[:, 0].argmax()]
        )

    def freed(self) -> float:
        """The share of the gallbladder's bed that has been parted."""
        return 1 - self.gallbladder.layers[0].attached

    def follow_props(self) -> None:
        """A cut is judged as it is made, so clips that come later do not make up for it."""
        for name, tube in self.tubes.items():
            if len((mesh := tube.mesh).severed) != self.memory["severed"][name]:
                self.memory["severed"][name], clips = len(mesh.severed), np.array(self.clips_on(name))
                places = mesh.rest[mesh.cut_faces(tube.part.mesh, mesh.severed), 0].mean(axis=1)
                staying, leaving = (clips < places.min(initial=np.inf)).sum(), (clips > places.max(initial=0)).sum()
                if len(places) and (staying < _STAYING or leaving < _LEAVING):
                    fault = (
                        f"The {name} was cut with {staying} of {_STAYING} clips on the side that stays, "
                        f"and {leaving} of {_LEAVING} on the gallbladder's."
                    )
                    self.memory["faults"].setdefault(name, fault if len(clips) else f"The {name} was cut unclipped.")

    def is_done(self) -> bool:
        return all(map(self.is_divided, self.tubes)) and self.freed() == 1

    def _damage(self) -> dict[str, Figure]:
        roster = self.world.scene.roster
        losses = [(each.fluid.name.rpartition("/")[2], each.volume) for each in roster.of_type(Perfusion)]
        lost = {name: sum(volume for fluid, volume in losses if fluid == name) for name in ("blood", "bile")}
        return {
            **{f"{name} lost": Figure(1e6 * volume, "ml") for name, volume in lost.items()},
            "liver torn": Figure(1e6 * opened_area(self.liver), "mm²"),
            "liver burnt": Figure(1e6 * sum(each.burnt_area(self.liver) for each in roster.of_type(Cautery)), "mm²"),
        }

    def figures(self) -> Mapping[str, Figure]:
        clips = sum(len(self.clips_on(name)) for name in self.tubes)
        return {**super().figures(), "clips": Figure(clips), "freed": Figure(100 * self.freed(), "%"), **self._damage()}

    def harm(self) -> list[str]:
        """Those of the failures that no further work can undo."""
        excesses = [
            f"{name.capitalize()}: {value:.3g} {unit}, where {_LIMITS[name]:g} is allowed."
            for name, (value, unit) in self._damage().items()
            if value > _LIMITS[name]
        ]
        is_opened = len(self.gallbladder.mesh.severed) > 0
        return [*self.memory["faults"].values(), *["The gallbladder was opened."] * is_opened, *excesses]

    def failures(self) -> list[str]:
        whole = [f"The {name} has not been divided." for name in self.tubes if not self.is_divided(name)]
        return [*self.harm(), *whole, *["The gallbladder is still joined to the liver."] * (self.freed() < 1)]
