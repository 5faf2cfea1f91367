"""Writes the generated part of `adf/`, and the models of the packages in `extensions/`."""

from __future__ import annotations

from pathlib import Path

from ambf_sim.description.adf.writing import to_text
from ambf_sim.outputs import save_files
from modelling import human_arm
from modelling.aerial_scenes import SCENES
from modelling.assembly import document
from modelling.catalogue import catalogue
from modelling.multirotors import vehicles
from modelling.solids import mtl_text

LIBRARY = Path(__file__).resolve().parents[1] / "adf"
_AERIAL = LIBRARY.parent / "extensions" / "aerial" / "ambf_aerial"
_HUMAN = LIBRARY.parent / "extensions" / "musculoskeletal" / "ambf_musculoskeletal" / "models"
_NOTICE = "Written by `python -m modelling`."


def generated() -> dict[Path, str]:
    files = {LIBRARY / "meshes" / "paints.mtl": mtl_text()}
    for name, (summary, models) in catalogue().items():
        files[LIBRARY / f"{name}.yaml"] = to_text(document(models), f"{summary}\n{_NOTICE}")
        for mesh, text in (item for model in models for item in model.meshes.items()):
            if files.setdefault(LIBRARY / "meshes" / mesh, text) != text:
                raise ValueError(f"two different meshes are called {mesh}")
    for name, (summary, vehicle) in vehicles().items():
        keys = {"ignore inter-collision": True} | document([vehicle])
        files[_AERIAL / "models" / f"{name}.yaml"] = to_text(keys, f"{summary}\n{_NOTICE}")
    for scene in SCENES:
        files[_AERIAL / "scenes" / f"{scene.__name__}.yaml"] = to_text(document([scene()]), _NOTICE)
    files[_HUMAN / "human_arm.osim"] = human_arm.model_text()
    return files | {_HUMAN / "Geometry" / name: text for name, text in human_arm.bones().items()}


if __name__ == "__main__":
    save_files({path: text.encode() for path, text in generated().items()}, overwrite=True)
