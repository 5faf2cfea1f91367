"""Builds the add-on as a Blender extension: `python blender_addon/build.py FOLDER`."""

from __future__ import annotations

import base64
import hashlib
import io
import sys
import zipfile
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

import yaml

import ambf_sim
from ambf_sim.outputs import save_files

__all__ = ["build"]

_ADDON = Path(__file__).resolve().parent / "ambf_blender"
_LICENSE = _ADDON.parents[1] / "LICENSE"
_CARRIED = (
    *(
        "__init__.py",
        "errors.py",
        "kinds.py",
        "outputs.py",
        "parameters.py",
        "poses.py",
        "registry.py",
        "description/**/*.py",
    ),
    *("geometry/__init__.py", "geometry/primitives.py"),
)
_MANIFEST = """\
schema_version = "1.0.0"
id = "ambf_blender"
version = "{version}"
name = "AMBF"
tagline = "Import, edit, preview and export ADF models"
maintainer = "The ambf-sim contributors"
type = "add-on"
tags = ["Import-Export", "Physics"]
blender_version_min = "4.5.0"
license = ["SPDX:BSD-3-Clause"]
wheels = {wheels}

[permissions]
files = "Read and write ADF files and their meshes"
"""


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Without dates, so the same sources give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _contents(paths: Iterable[Path], root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _record(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def _wheel(name: str, version: str, files: dict[str, bytes], terms: bytes) -> dict[str, bytes]:
    """Of Python sources only, so that one zip serves every system."""
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/LICENSE": terms,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = ("".join(map(_record, files, files.values())) + f"{info}/RECORD,,\n").encode()
    return {f"wheels/{name}-{version}-py3-none-any.whl": _zipped(files)}


def build(folder: Path) -> Path:
    package, yaml_package, version = Path(ambf_sim.__file__).parent, Path(yaml.__file__).parent, ambf_sim.__version__
    carried = _contents((path for pattern in _CARRIED for path in package.glob(pattern)), package.parent)
    yaml_sources = _contents(yaml_package.glob("*.py"), yaml_package.parent)
    yaml_terms = next(path.read_binary() for path in metadata.files("PyYAML") or () if path.name == "LICENSE")
    wheels = _wheel("ambf_description", version, carried, _LICENSE.read_bytes())
    wheels |= _wheel("pyyaml", yaml.__version__, yaml_sources, yaml_terms)
    manifest = _MANIFEST.format(version=version, wheels=[f"./{name}" for name in wheels])
    files = _contents(_ADDON.rglob("*.py"), _ADDON) | wheels
    files |= {"blender_manifest.toml": manifest.encode(), "LICENSE": _LICENSE.read_bytes()}
    target = folder / f"ambf_blender-{version}.zip"
    save_files({target: _zipped(files)}, overwrite=True)
    return target


if __name__ == "__main__":
    print(build(Path(*sys.argv[1:])))
