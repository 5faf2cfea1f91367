"""A load's files are gathered, the originals are deleted, and the copies must give the same world."""

import os
import shutil
import threading

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image

import urdf
from adf import CORPUS, body, state_of
from ambf_sim import DescriptionError, World, library
from ambf_sim.description.adf.launch import read_launch
from ambf_sim.description.adf.model import read_model
from ambf_sim.description.sources import Sources, gathering, unpacked, unpacking
from ambf_sim.geometry.surfaces import load_surfaces
from ambf_sim.render.materials import read_library
from ambf_sim.scene.loading.changes import import_model
from pictures import camera, shaders

SQUARE = "mtllib {}\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nusemtl skin\nf 1/1 2/2 3/2 4/1\n"


def gathered_from(path):
    with gathering() as gathered:
        spec = import_model(path, {})
    return gathered.sources(spec)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, tuple):
        Image.new("RGB", (4, 4), content).save(path)
    elif isinstance(content, trimesh.Trimesh):
        content.export(path)
    else:
        path.write_text(yaml.safe_dump(content) if isinstance(content, dict) else content)
    return path


def cube(side=0.2):
    return trimesh.creation.box((side,) * 3)


def model(**lists):
    blocks = {name: {"name": name} | block for listed in lists.values() for name, block in listed.items()}
    return {key: list(listed) for key, listed in lists.items()} | blocks


def meshed(mesh, mass=0, **keys):
    return {"mass": mass, "mesh": str(mesh), "location": {"position": {"x": 0, "y": 0, "z": 0.5}}} | keys


def base_names(sources):
    return sorted(name.rpartition("/")[2] for name in sources.files)


def outcome(path, tmp_path, eye=(1.5, 1.2, 1.4), target=(0, 0, 0.3)):
    with World(hulls=True) as world:
        world.load(path)
        world.load(put(tmp_path / "eye.yaml", model(cameras={"onlooker": camera(eye, target)})))
        world.step(50)
        return state_of(world), world["onlooker"].capture(size=(160, 120)).color


def assert_survives(original, name, tmp_path, **view):
    """`original` is a folder, which is deleted."""
    state, picture = outcome(original / name, tmp_path, **view)
    sources = gathered_from(original / name)
    shutil.rmtree(original)
    with unpacked(sources, tmp_path / "opened") as path:
        assert gathered_from(path) == sources
    state_now, picture_now = outcome(path, tmp_path, **view)
    np.testing.assert_equal(state_now, state)
    assert np.array_equal(picture_now, picture)
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 3
    return sources


@pytest.mark.usefixtures("opengl")
class TestTheSameWorld:
    def test_the_library(self, tmp_path):
        shutil.copytree(library.ROOT / "adf", tmp_path / "adf")
        name = library.models()["surgery"].relative_to(library.ROOT / "adf")
        assert_survives(tmp_path / "adf", name, tmp_path)

    def test_a_robot_with_packages_and_textures(self, tmp_path):
        shutil.copytree(urdf.PANDA.parent, tmp_path / "panda")
        sources = assert_survives(tmp_path / "panda", "panda.urdf", tmp_path)
        assert "colors.png" in base_names(sources)
        assert str(tmp_path) not in repr(sources._replace(files=list(sources.files)))

    def test_the_challenges_arm(self, tmp_path, corpus):
        shutil.copytree(CORPUS / "src", tmp_path / "src")
        name = os.path.relpath(read_launch(tmp_path / "src" / "launch.yaml").menu[10], tmp_path / "src")
        assert_survives(tmp_path / "src", name, tmp_path, eye=(0.5, 1, 1.2), target=(0, 0.3, 0.8))

    def test_an_importer_of_another_package(self, tmp_path, corpus):
        pytest.importorskip("ambf_musculoskeletal")
        shutil.copytree(CORPUS / "opensim", tmp_path / "opensim")
        name = next((tmp_path / "opensim").rglob("arm26.osim")).relative_to(tmp_path / "opensim")
        sources = assert_survives(tmp_path / "opensim", name, tmp_path)
        assert any(each.endswith(".vtp") for each in sources.files)

    def test_every_kind_of_file_and_no_other(self, tmp_path):
        home = tmp_path / "lab"
        put(home / "Meshes" / "Square.OBJ", SQUARE.format("paint.mtl"))
        put(home / "Meshes" / "paint.mtl", f"newmtl skin\nmap_Kd {put(home / 'far' / 'skin.png', (0, 200, 0))}\n")
        for name, data in trimesh.Scene(cube()).export(file_type="gltf", merge_buffers=True).items():
            (home / "Meshes" / name).write_bytes(data)
        for number in range(4):
            put(home / "scan" / f"slice{number}.png", (200, 200, 200))
        put(home / "cube.stl", cube()), put(home / "lut.png", (0, 0, 255)), put(home / "heights.csv", "0,0\n0,0.1\n")
        put(home / "diary.txt", "private"), put(home / "scan" / "patient.txt", "private")
        bodies = {
            "folded": meshed("meshes\\square.obj"),
            "foreign": meshed("C:\\Users\\ann\\lab\\Meshes\\model.gltf", 1),
            "absolute": meshed(home / "cube.stl", 1, location={"position": {"x": 0.5, "y": 0, "z": 1}}),
            "ground": body(0) | {"height map": {"file": "heights.csv", "cell size": 2}},
        }
        volumes = {"scan": {"images": {"path": "SCAN", "prefix": "slice", "count": 2}, "color lut": "lut.png"}}
        cameras = {"labels": camera((1, 1, 1), **shaders(home / "flat"))}
        put(home / "all.yaml", model(bodies=bodies, volumes=volumes, cameras=cameras))
        assert base_names(assert_survives(home, "all.yaml", tmp_path)) == [
            *("Square.OBJ", "all.yaml", "cube.stl", "flat.fs", "flat.vs", "gltf_buffer.bin", "heights.csv", "lut.png"),
            *("model.gltf", "paint.mtl", "skin.png", "slice0.png", "slice1.png", "slice2.png"),
        ]


def test_a_collada_file_keeps_its_picture(tmp_path):
    image = put(tmp_path / "lab" / "pictures" / "wood grain.png", (9, 99, 199))
    text = "<COLLADA><library_images><image><init_from>../pictures/wood%20grain.png</init_from></image>"
    put(tmp_path / "lab" / "meshes" / "plank.dae", text + "</library_images></COLLADA>")
    sources = gathered_from(put(tmp_path / "lab" / "a.yaml", model(bodies={"a": meshed("meshes/plank.dae")})))
    assert sources.files["lab/pictures/wood grain.png"] == image.read_bytes()


def test_this_machines_files_are_never_used(tmp_path):
    """What was missing appears, and what was there changes."""
    there, late = put(tmp_path / "else" / "there.obj", SQUARE.format("own.mtl")), tmp_path / "else" / "late.stl"
    put(tmp_path / "else" / "own.mtl", f"newmtl skin\nmap_Kd {tmp_path / 'late.png'}\n")
    sources = gathered_from(put(tmp_path / "lab" / "a.yaml", model(bodies={"a": meshed(there), "b": meshed(late)})))
    put(there, cube(5)), put(late, cube()), put(tmp_path / "late.png", (1, 2, 3))
    with unpacked(sources, tmp_path / "opened") as path:
        first, second = (each.appearance.geometry for each in read_model(path).objects)
    assert second is None
    assert load_surfaces(first.path)[0].vertices[:, :3].max() == 1
    assert read_library(first.path)["skin"].texture is None


def test_packages_and_variables_are_as_they_were(tmp_path, monkeypatch):
    for side, folder in ((0.2, "old"), (5, "new")):
        put(tmp_path / folder / "parts" / "cube.stl", cube(side))
    put(tmp_path / "new" / "parts" / "late.stl", cube())
    visuals = (urdf.part("visual", f'<mesh filename="package://parts/{name}.stl"/>') for name in ("cube", "late"))
    robot = urdf.write(tmp_path / "lab" / "a.urdf", urdf.link("$(optenv SIDE none)_$(optenv TOOL bare)", *visuals))
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "old")), monkeypatch.setenv("SIDE", "left")
    sources = gathered_from(robot)
    for name, value in {"ROS_PACKAGE_PATH": str(tmp_path / "new"), "SIDE": "right", "TOOL": "hook"}.items():
        monkeypatch.setenv(name, value)
    with unpacked(sources, tmp_path / "opened") as path:
        (link,) = import_model(path, {}).objects
    (part,) = link.visual_parts
    assert link.name == "left_bare"
    assert trimesh.load(part.geometry.path).extents == pytest.approx([0.2] * 3)


def test_a_launch_file_keeps_its_world_colours_and_sky_but_not_its_menu(tmp_path):
    faces = dict.fromkeys(("right", "left", "top", "bottom", "front", "back"), "sky.png")
    put(tmp_path / "lab" / "sky" / "sky.png", (1, 2, 3)), put(tmp_path / "lab" / "unused.yaml", "bodies: []")
    put(tmp_path / "lab" / "world.yaml", {"skybox": {"path": "sky"} | faces})
    put(tmp_path / "lab" / "colors.yaml", {"rust": dict.fromkeys("rgba", 51)})
    keys = {"world config": "world.yaml", "color config": "colors.yaml", "multibody configs": ["unused.yaml"]}
    with gathering() as gathered:
        launch = read_launch(put(tmp_path / "lab" / "launch.yaml", keys))
    sources = gathered.sources(launch)
    shutil.rmtree(tmp_path / "lab")
    assert base_names(sources) == ["colors.yaml", "launch.yaml", "sky.png", "world.yaml"]
    with unpacked(sources, tmp_path / "opened") as path:
        launch = read_launch(path)
    assert launch.colors == {"rust": (0.2,) * 4}
    assert Image.open(launch.world.skybox[5]).getpixel((0, 0)) == (1, 2, 3)


def test_the_floor_is_still_the_floor(tmp_path):
    with unpacked(gathered_from(library.FLOOR_FILE), tmp_path) as path:
        assert library.is_floor(path)
    assert not library.is_floor(shutil.copy(path, tmp_path / "floor.yaml"))


def test_a_plugins_file_is_neither_kept_nor_found(tmp_path):
    put(tmp_path / "lab" / "mine.py", "")
    keys = {"plugins": [{"name": "mine", "filename": "mine.py"}]}
    sources = gathered_from(put(tmp_path / "lab" / "a.yaml", keys))
    assert base_names(sources) == ["a.yaml"]
    with unpacked(sources._replace(files={**sources.files, "lab/mine.py": b""}), tmp_path / "opened") as path:
        (plugin,) = read_model(path).extras.plugins
    assert plugin.file.name == "mine.py"
    assert not plugin.file.exists()


def test_threads_gather_apart_and_share_equal_bytes(tmp_path):
    meeting, results = threading.Barrier(2), {}

    def load(name):
        put(tmp_path / name / f"{name}.stl", cube())
        path = put(tmp_path / name / f"{name}.yaml", model(bodies={name: meshed(f"{name}.stl")}))
        with gathering() as gathered:
            meeting.wait(20)
            spec = read_model(path)
            meeting.wait(20)
        results[name] = gathered, spec

    threads = [threading.Thread(target=load, args=(name,)) for name in "ab"]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    first, second = (results[name][0].sources(results[name][1]) for name in "ab")
    assert (base_names(first), base_names(second)) == (["a.stl", "a.yaml"], ["b.stl", "b.yaml"])
    assert first.files["a/a.stl"] is second.files["b/b.stl"]


def test_past_the_limit_the_sources_say_so(tmp_path):
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(unpacking.MAX_BYTES + 2**20)
    sources = gathered_from(put(tmp_path / "a.yaml", model(bodies={"a": meshed("huge.stl")})))
    assert not sources.files
    with pytest.raises(DescriptionError, match="513 MiB, which is past the limit of 512"), unpacked(sources, tmp_path):
        pass


@pytest.mark.parametrize("name", ["../out", "a/../../out", "/out", "a//b", "", ".", "a\0", "a.yaml/b", "x" * 300])
def test_a_bad_name_is_refused_and_nothing_is_left(tmp_path, name):
    sources = Sources("a.yaml", {"a.yaml": b"", name: b""})
    with pytest.raises(DescriptionError), unpacked(sources, tmp_path / "in"):
        pass
    assert [path.name for path in tmp_path.rglob("*")] in ([], ["in"])


def test_an_answer_cannot_lead_outside(tmp_path):
    sources = Sources("a.yaml", {"a.yaml": b""}, answers=(("a.yaml", "path", "", "b.stl", "../../b.stl"),))
    with pytest.raises(DescriptionError, match="not a path inside"), unpacked(sources, tmp_path):
        pass
