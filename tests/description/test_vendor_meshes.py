"""Meshes and their paths as vendors ship them, and what is said when one cannot be used."""

import json
import unicodedata
from urllib.parse import quote

import numpy as np
import pytest
import trimesh
from PIL import Image

from adf import body, box, joint, named
from ambf_sim import DescriptionError, World
from ambf_sim.geometry.meshes import MeshError, load_mesh
from ambf_sim.geometry.surfaces import load_surfaces
from ambf_sim.render.materials import read_library
from processes import run

CUBE = trimesh.creation.box((0.2, 0.2, 0.2))
CORNER = '<input semantic="VERTEX" source="#corners" offset="0"/>'
FACES = f'<triangles count="2">{CORNER}<p>0 1 2 0 2 3</p></triangles>'
EDGE = f'<lines count="1">{CORNER}<p>0 4</p></lines>'


def collada(*meshes):
    """Each has the corners of a unit square, and a point far above it."""
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    points = f"""<source id="xyz"><float_array id="all" count="15">0 0 0 1 0 0 1 1 0 0 1 0 0 0 9</float_array>
        <technique_common><accessor source="#all" count="5" stride="3">{axes}</accessor></technique_common></source>
        <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>"""
    shapes = "".join(f'<geometry id="m{n}"><mesh>{points}{mesh}</mesh></geometry>' for n, mesh in enumerate(meshes))
    nodes = "".join(f'<node><instance_geometry url="#m{n}"/></node>' for n in range(len(meshes)))
    return f"""<COLLADA version="1.4.1"><library_geometries>{shapes}</library_geometries>
        <library_visual_scenes><visual_scene id="all_nodes">{nodes}</visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#all_nodes"/></scene></COLLADA>""".encode()


def polylist(counts, corners, inputs=CORNER):
    return f'<polylist count="{len(counts.split())}">{inputs}<vcount>{counts}</vcount><p>{corners}</p></polylist>'


def glb_with_strays():
    square = trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (1, 0, -1), (0, 0, -1)], [(0, 1, 2), (0, 2, 3)])
    strays = trimesh.load_path([(0, 0, 0), (0, 9, 0)]), trimesh.PointCloud([(9, 9, 9)])
    return trimesh.Scene([square, *strays]).export(file_type="glb")


NORMAL = '<input semantic="NORMAL" source="#xyz" offset="1"/>'
LOOSE = {
    "edge.dae": lambda: collada(EDGE + FACES + EDGE),
    "no edges.dae": lambda: collada('<lines count="0"/>' + FACES + EDGE),
    "strip.dae": lambda: collada(FACES + f'<linestrips count="1">{CORNER}<p>0 4 1</p></linestrips>'),
    "wire object.dae": lambda: collada(EDGE, FACES),
    "polylist.dae": lambda: collada(polylist("2 4 1", "0 4 4 4 0 4 1 4 2 4 3 4 4 4", CORNER + NORMAL)),
    "wire polylist.dae": lambda: collada(polylist("2", "0 4") + FACES),
    "polygons.dae": lambda: collada(f'<polygons count="2">{CORNER}<p>0 4</p><p>0 1 2 3</p></polygons>'),
    "edge.obj": lambda: b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 9\nl 1 5\nf 1 2 3 4\np 5\nf 4 5\n",
    "edge.glb": glb_with_strays,
}


@pytest.mark.parametrize("name", LOOSE)
def test_loose_lines_and_points_are_left_out(tmp_path, name):
    (tmp_path / name).write_bytes(LOOSE[name]())
    mesh, (surface,) = load_mesh(tmp_path / name), load_surfaces(tmp_path / name)
    for triangles in (mesh.vertices[mesh.faces], surface.vertices[surface.indices, :3].reshape(-1, 3, 3)):
        assert trimesh.triangles.cross(triangles).tolist() == [[0, 0, 1]] * 2


def link(mesh, role="collision", inertial=""):
    geometry = f'<{role}><geometry><mesh filename="{mesh}"/></geometry></{role}>'
    return f'<robot name="r"><link name="part">{inertial}{geometry}</link></robot>'


def top_of(path):
    with World() as world:
        world.load(path)
        return 1 - world.cast_rays([(0.01, -0.02, 1)], [(0.01, -0.02, -1)])[0]


@pytest.fixture
def post():
    """In glTF's axes: 0.5 m high, and reaching 0.2 m to the front."""
    return trimesh.creation.box(bounds=((0, 0, 0), (0.1, 0.5, 0.2)))


def test_gltf_stands_upright_in_collisions_pictures_soft_bodies_and_conversions(post, model_file, tmp_path):
    upright = pytest.approx(np.array(((0, -0.2, 0), (0.1, 0, 0.5))), abs=1e-6)
    post.export(tmp_path / "post.glb")
    (tmp_path / "post.urdf").write_text(link("post.glb"))
    assert run("ambf", "convert", "post.urdf", cwd=tmp_path).returncode == 0
    for path in (tmp_path / "post.urdf", tmp_path / "post.yaml", model_file({"post": body(0, mesh="post.glb")})):
        assert top_of(path) == pytest.approx(0.5, abs=0.002)
    drawn = load_surfaces(tmp_path / "post.glb")[0].vertices[:, :3]
    assert np.array((drawn.min(axis=0), drawn.max(axis=0))) == upright
    with World() as world:
        world.load(model_file({}, soft_bodies={"post": {"mass": 1, "mesh": "post.glb", "config": {}}}))
        assert np.array((world["post"].positions.min(axis=0), world["post"].positions.max(axis=0))) == upright


def test_a_gltf_buffer_is_found_by_its_encoded_name_and_read_again_when_it_changes(post, tmp_path):
    files, path = post.export(file_type="gltf", merge_buffers=True), tmp_path / "post.gltf"
    header = json.loads(files.pop("model.gltf"))
    header["buffers"][0]["uri"] = quote(unicodedata.normalize("NFD", "große Säule.bin"))
    path.write_text(json.dumps(header))
    with pytest.raises(MeshError, match=r"its buffer 'große .* is not in"):
        load_mesh(path)
    for height in (0.5, 0.75):
        data = next(iter(files.values())).replace(np.float32(0.5).tobytes(), np.float32(height).tobytes())
        (tmp_path / "große Säule.bin").write_bytes(data)
        assert load_mesh(path).vertices[:, 2].max() == height


def test_a_compressed_gltf_is_refused_and_not_read_as_a_point(post, tmp_path):
    header = json.loads(post.export(file_type="gltf", embed_buffers=True)["model.gltf"])
    for accessor in header["accessors"]:
        del accessor["bufferView"]
    (tmp_path / "post.gltf").write_text(json.dumps(header | {"extensionsRequired": ["KHR_draco_mesh_compression"]}))
    with pytest.raises(MeshError, match="without Draco"):
        load_mesh(tmp_path / "post.gltf")


@pytest.mark.parametrize(("on_disk", "written"), [("NFC", "NFD"), ("NFD", "NFC")])
@pytest.mark.parametrize(
    "folder",
    ["../Modèles", "/home/someone/arm/Modèles", "C:\\Users\\someone\\arm\\Modèles", "\\\\server\\arm\\Modèles"],
)
def test_files_are_found_in_either_unicode_form_and_from_another_machines_folder(tmp_path, folder, on_disk, written):
    def here(name):
        path = tmp_path / unicodedata.normalize(on_disk, name)
        path.parent.mkdir(exist_ok=True)
        return path

    def save(name, text):
        here(name).write_text(unicodedata.normalize(written, text))
        return here(name)

    CUBE.export(here("Modèles/Würfel.stl"))
    Image.new("RGB", (1, 1)).save(here("Modèles/Äderung.png"))
    paths = "".join(f"{side} resolution path: '{folder}'\n" for side in ("high", "low"))
    model = save("adf/cubé.yaml", paths + "bodies: [cube]\ncube: {mass: 0, mesh: Würfel.stl}")
    assert top_of(model) == pytest.approx(0.1, abs=0.002)
    for scheme in ("", "file://"):
        assert top_of(save("urdf/cube.urdf", link(f"{scheme}{folder}/Würfel.stl"))) == pytest.approx(0.1, abs=0.002)
    save("Modèles/Häute.mtl", f"newmtl skin\nmap_Kd {folder}/Äderung.png")
    library = read_library(save("obj/card.obj", f"mtllib {folder}/Häute.mtl"))
    assert library["skin"].texture.samefile(here("Modèles/Äderung.png"))
    save("world.yaml", "gravity: {x: 0, y: 0, z: -1}")
    with World() as world:
        world.load_launch(
            save("launch.yaml", "world config: D:/lab/world.yaml\nmultibody configs: [adf/cubé.yaml]"), [0]
        )
        assert list(world.bodies) == ["/cube"]


def test_the_nearest_match_of_a_moved_folder_counts_and_a_folder_of_this_machine_has_not_moved(model_file, tmp_path):
    for folder, scale in (("fine", 2), ("coarse", 3), (".", 4)):
        (tmp_path / folder).mkdir(exist_ok=True)
        CUBE.copy().apply_scale(scale).export(tmp_path / folder / "cube.stl")

    def top(folder):
        return top_of(model_file({"cube": body(0, mesh="cube.stl")}, low_resolution_path=folder))

    assert [top("/home/someone/coarse"), top("/home/someone/other")] == pytest.approx([0.3, 0.4], abs=0.002)
    assert not (top(str(tmp_path.parent)) > 0 or top("corase") > 0)


LOST = body(mesh="gone.stl")
HINGE = {"hinge": joint("revolute", "other", "lost")}


@pytest.mark.parametrize(
    ("bodies", "joints"),
    [
        ({"lost": LOST, "other": box()}, {}),
        ({"lost": body(collision_parts=[{"mesh": "gone.stl"}, {"shape": "sphere", "geometry": {"radius": 1}}])}, {}),
        ({"lost": LOST, "other": body()}, HINGE),
    ],
)
def test_a_body_that_would_fall_for_want_of_its_mesh_is_an_error(model_file, bodies, joints):
    with World() as world:
        with pytest.raises(DescriptionError, match=r"yaml:\d+: 'lost', key .*'gone.stl' is not in .* would fall"):
            world.load(model_file(bodies, joints))
        assert not world.bodies


@pytest.mark.parametrize(
    ("bodies", "joints"),
    [
        ({"lost": LOST | {"mass": 0}}, {}),
        ({"lost": box(mesh="gone.stl")}, {}),
        ({"lost": LOST, "other": body(0)}, HINGE),
        ({"lost": LOST, "other": box()}, HINGE),
        ({"lost": LOST}, {"hinge": joint("revolute", "earlier", "lost")}),
    ],
)
def test_a_body_that_is_held_or_only_lacks_its_looks_warns(build, model_file, caplog, bodies, joints):
    world = build({"earlier": body(0)})
    world.load(model_file(bodies, joints))
    assert named(world, "lost") and "'gone.stl' is not in" in caplog.text


def test_a_loose_urdf_object_needs_its_collision_mesh_only(tmp_path):
    path, mass = tmp_path / "part.urdf", '<inertial><mass value="1"/></inertial>'
    with World() as world:
        path.write_text(link("gone.stl", "collision", mass))
        with pytest.raises(DescriptionError, match=r"part.urdf:1: .*'gone.stl', so this link would fall"):
            world.load(path)
        path.write_text(link("gone.stl", "visual", mass))
        world.load(path)


def test_ambf_check_reads_what_is_only_drawn(model_file, tmp_path):
    (tmp_path / "cut.stl").write_bytes(CUBE.export(file_type="stl")[:200])
    (tmp_path / "cut.dae").write_bytes(collada(FACES)[:300])
    (tmp_path / "card.obj").write_text("mtllib card.mtl\n" + CUBE.export(file_type="obj"))
    (tmp_path / "card.mtl").write_text("newmtl skin\nmap_Kd gone.png")
    bodies = {"a": box(mesh="cut.stl"), "b": box(visual_parts=[{"mesh": "cut.dae"}]), "c": box(mesh="card.obj")}
    result = run("ambf", "check", "--strict", model_file({name: each | {"mass": 0} for name, each in bodies.items()}))
    assert (result.returncode, result.stderr.count("warning: ")) == (1, 3)
    assert all(words in result.stderr for words in ("cut short", "not a readable COLLADA", "'gone.png'"))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("arm.sdf", '<sdf version="1.7"><model name="arm"/></sdf>', "is an SDF file"),
        ("room.world", "<sdf><world/></sdf>", "is an SDF file"),
        ("arm.urdf", "<sdf><model/></sdf>", "is an SDF file"),
        ("arm.xml", '<mujoco model="arm"><worldbody/></mujoco>', "is an MJCF file"),
        ("arm.mjcf", "<mujoco", "is an MJCF file"),
        ("arm.xml", link("arm.stl"), "is a URDF file"),
    ],
)
def test_other_simulators_files_are_called_what_they_are(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    with World() as world, pytest.raises(DescriptionError, match=f"{name}.*{expected}"):
        world.load(tmp_path / name)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("cp1252", "\r\n")])
@pytest.mark.parametrize("kind", ["obj", "stl_ascii"])
def test_a_text_mesh_reads_the_same_however_it_was_saved(tmp_path, kind, encoding, newline):
    text = CUBE.export(file_type=kind).replace("solid ", "solid Würfel", 1).replace("# ", "# Würfel ")
    path = tmp_path / f"cube.{kind[:3]}"
    path.write_text(text, encoding, newline=newline)
    mesh = load_mesh(path)
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(0.008)
