"""Writes the generated part of `adf/`."""

from __future__ import annotations

from pathlib import Path

from ambf_sim.description.writing import save_files, to_text
from modelling.assembly import document
from modelling.catalogue import catalogue
from modelling.solids import mtl_text

LIBRARY = Path(__file__).resolve().parents[1] / "adf"


def generated() -> dict[Path, str]:
    files = {LIBRARY / "meshes" / "paints.mtl": mtl_text()}
    for name, (summary, models) in catalogue().items():
        files[LIBRARY / f"{name}.yaml"] = to_text(document(models), f"{summary}\nWritten by `python -m modelling`.")
        for mesh, text in (item for model in models for item in model.meshes.items()):
            if files.setdefault(LIBRARY / "meshes" / mesh, text) != text:
                raise ValueError(f"two different meshes are called {mesh}")
    return files


if __name__ == "__main__":
    save_files({path: text.encode() for path, text in generated().items()}, overwrite=True)
