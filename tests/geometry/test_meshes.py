"""Mesh files, convex pieces and their cache."""

import base64
import os
import signal
import struct
import subprocess
import zlib

import numpy as np
import psutil
import pytest
import trimesh
from scipy.spatial import ConvexHull

from adf import body, named
from ambf_sim import DescriptionError
from ambf_sim.geometry import workers
from ambf_sim.geometry.decomposition import decompose
from ambf_sim.geometry.meshes import MeshError, load_mesh
from ambf_sim.geometry.splitting import split_mesh
from processes import BIN, wait_until

BRICK = trimesh.creation.box((0.1, 0.2, 0.4), trimesh.transformations.translation_matrix((1, 2, 3)))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AMBF_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def as_3ds(mesh):
    def chunk(kind, payload):
        return struct.pack("<HI", kind, 6 + len(payload)) + payload

    vertices = struct.pack("<H", len(mesh.vertices)) + mesh.vertices.astype("<f4").tobytes()
    faces = struct.pack("<H", len(mesh.faces)) + np.pad(mesh.faces, ((0, 0), (0, 1))).astype("<u2").tobytes()
    triangles = chunk(0x4100, chunk(0x4110, vertices) + chunk(0x4120, faces))
    return chunk(0x4D4D, chunk(0x0002, struct.pack("<I", 3)) + chunk(0x3D3D, chunk(0x4000, b"brick\0" + triangles)))


def as_textured_obj(mesh):
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices] + ["vt 0 0", "vt 1 0", "vt 0 1"]
    return "\n".join(lines + [f"f {a}/1 {b}/2 {c}/3" for a, b, c in mesh.faces + 1]).encode()


FORMATS = {
    "brick.STL": lambda: BRICK.export(file_type="stl"),
    "solid header.stl": lambda: b"solid" + BRICK.export(file_type="stl")[5:],
    "padded.stl": lambda: BRICK.export(file_type="stl") + b"\0\0",
    "text.stl": lambda: BRICK.export(file_type="stl_ascii").encode(),
    "brick.OBJ": lambda: BRICK.export(file_type="obj").encode(),
    "textured.obj": lambda: as_textured_obj(BRICK),
    "windows.obj": lambda: (
        ("mtllib gone.mtl\n" + BRICK.export(file_type="obj"))
        .replace("\n", "\r\n")
        .replace(" ", "\t")
        .encode("utf-8-sig")
    ),
    "brück.ply": lambda: BRICK.export(file_type="ply"),
    "brick.glb": lambda: trimesh.Trimesh(BRICK.vertices[:, [0, 2, 1]] * (1, 1, -1), BRICK.faces).export(
        file_type="glb"
    ),
    "brick.3DS": lambda: as_3ds(BRICK),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_body(build, tmp_path, cache, name):
    (tmp_path / name).write_bytes(FORMATS[name]())
    world = build(
        {"brick": body(12.0, inertia=None, mesh=name.swapcase(), collision_margin=0, collision_mesh_type="hull")}
    )
    mesh = load_mesh(tmp_path / name)
    assert (len(mesh.vertices), len(mesh.faces)) == (8, 12)
    assert [mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)] == pytest.approx(BRICK.bounds, abs=1e-6)
    x, y, z = (np.array((0.1, 0.2, 0.4)) + 0.08) ** 2  # AMBF pads a hull's bounding box
    assert named(world, "brick").inertia == pytest.approx([y + z, x + z, x + y], rel=1e-5)


NAN_STL = bytes(80) + struct.pack("<I12fH", 1, *[float("nan")] * 12, 0)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("cut.stl", BRICK.export(file_type="stl")[:300], "cut short"),
        ("nan.stl", NAN_STL, "not numbers"),
        ("pointer.stl", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("wrong.obj", b"v 0 0 0\nf 1 2 3\n", "not a readable OBJ"),
        ("junk.3ds", b"MM" + bytes(range(256)), "not a readable 3DS"),
        ("junk.ply", b"ply\n\xff\xfe", "not a readable PLY"),
        ("model.blend", b"BLENDER", "not a known mesh format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_mesh_is_named_with_its_body(build, tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DescriptionError, match=rf"yaml:\d+: 'thing', key 'mesh'.*{name}.*{expected}"):
        build({"thing": body(mesh=name)})


@pytest.mark.parametrize(
    "triangles", [[], [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]], [[[0, 0, 0]] * 3]], ids=["none", "flat", "point"]
)
@pytest.mark.parametrize("mass", [0, 1])
def test_a_mesh_without_volume_loads(build, tmp_path, triangles, mass):
    faces = b"".join(struct.pack("<12fH", 0, 0, 0, *np.ravel(corners), 0) for corners in triangles)
    (tmp_path / "thin.stl").write_bytes(bytes(80) + struct.pack("<I", len(triangles)) + faces)
    world = build({"thing": body(mass, inertia=None, mesh="thin.stl")})
    world.step(100)
    assert named(world, "thing").linear_velocity[2] == pytest.approx(-0.981 * mass)


def pieces_of(mesh):
    result = split_mesh({"vertices": np.array(mesh.vertices), "faces": np.array(mesh.faces)})
    return np.split(result["points"], np.cumsum(result["counts"])[:-1])


def depth_inside(pieces, points):
    planes = [ConvexHull(piece).equations for piece in pieces]
    return np.max([-(points @ each[:, :3].T + each[:, 3]).max(axis=1) for each in planes], axis=0)


@pytest.mark.parametrize("is_inside_out", [False, True])
def test_pieces_of_a_tilted_cup_cover_its_wall_and_leave_it_hollow(is_inside_out):
    cup = trimesh.creation.revolve([(0, 0), (0.1, 0), (0.1, 0.2), (0.09, 0.2), (0.09, 0.01), (0, 0.01)], sections=32)
    tilt = trimesh.transformations.euler_matrix(0.3, 0.5, 0.1)
    cup.apply_transform(tilt)
    if is_inside_out:
        cup.invert()
    pieces = pieces_of(cup)
    grid = np.mgrid[-0.1:0.1:21j, -0.1:0.1:21j, 0.02:0.2:10j].reshape(3, -1).T
    hollow = grid[np.hypot(grid[:, 0], grid[:, 1]) < 0.083] @ tilt[:3, :3].T
    assert depth_inside(pieces, hollow).max() < 0
    assert depth_inside(pieces, np.vstack((cup.vertices, cup.triangles_center))).min() > -0.001


def test_a_convex_mesh_stays_one_piece_and_a_peg_on_a_plate_is_two():
    assert len(pieces_of(trimesh.creation.icosphere(3))) == 1
    peg = trimesh.creation.revolve([(0, 0), (0.4, 0), (0.4, 0.03), (0.08, 0.03), (0.08, 0.6), (0, 0.6)], sections=24)
    pieces = pieces_of(peg)
    assert len(pieces) == 2
    assert sum(ConvexHull(piece).volume for piece in pieces) == pytest.approx(peg.volume, rel=1e-3)


def test_the_cache_spares_the_work_and_survives_damage(tmp_path, cache, monkeypatch):
    trimesh.creation.annulus(0.05, 0.1, 0.1, sections=6).export(tmp_path / "nut.stl")

    def pieces():
        return np.concatenate(*decompose([load_mesh(tmp_path / "nut.stl")]).values())

    first = pieces()
    with monkeypatch.context() as patch:
        patch.delattr(workers, "run_all")
        assert np.array_equal(pieces(), first)
    for entry in cache.rglob("*.npz"):
        entry.write_bytes(entry.read_bytes()[:100])
    assert np.array_equal(pieces(), first)


def test_an_unwritable_cache_only_warns(build, tmp_path, cache, caplog):
    cache.write_text("a file where the folder should be")
    BRICK.export(tmp_path / "brick.stl")
    assert list(build({"brick": body(mesh="brick.stl")}).bodies) == ["/ambf/env/brick"]
    assert caplog.text.count("AMBF_CACHE_DIR") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_first_load_leaves_no_worker_and_keeps_what_was_done(
    model_file, tmp_path, cache, socket_folder, number
):
    count = 2 * os.cpu_count() + 2
    for index in range(count):
        trimesh.creation.torus(0.1 + 0.01 * index, 0.03).export(tmp_path / f"ring{index}.stl")
    path = model_file({f"ring{index}": body(mesh=f"ring{index}.stl") for index in range(count)})
    environment = os.environ | {"AMBF_ENDPOINT": str(socket_folder / "sim.sock")}
    with subprocess.Popen(
        [BIN / "ambf_simulator", "-a", path], env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        wait_until(lambda: len(list(cache.rglob("*.npz"))) > count, "the first pieces", 120)
        children = wait_until(psutil.Process(process.pid).children, "a worker")
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert not any(child.is_running() for child in children)
    assert not list(socket_folder.iterdir())
    assert count < len(list(cache.rglob("*.npz"))) < 2 * count
    assert all(np.load(entry).files for entry in cache.rglob("*.npz"))


def polydata(layout, *, is_zipped):
    """A square as a polygon, and another above it as a strip."""
    points = np.array([(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], "<f4")
    arrays = points, *(np.array(each, "<i8") for each in ((0, 1, 2, 3), (4,), (4, 5, 7, 6), (4,)))
    encode, tags, appended = bytes if layout == "raw" else base64.b64encode, [], b""
    for array, name in zip(arrays, ("points", *("connectivity", "offsets") * 2), strict=True):
        data = zlib.compress(array.tobytes()) if is_zipped else array.tobytes()
        header = np.array((1, array.nbytes, array.nbytes, len(data)) if is_zipped else (len(data),), "<u4").tobytes()
        block = encode(header) + encode(data) if is_zipped or layout == "base64" else encode(header + data)
        text = {"ascii": " ".join(map(str, array.ravel())), "binary": block.decode("latin-1")}.get(layout)
        place = f'format="{layout}"' if text else f'format="appended" offset="{len(appended)}"'
        tags.append(f'<DataArray type="{array.dtype.name.title()}" Name="{name}" {place}>{text or ""}</DataArray>')
        appended += b"" if text else block
    piece = "<Points>{}</Points><Polys>{}{}</Polys><Strips>{}{}</Strips>".format(*tags)
    compressor = ' compressor="vtkZLibDataCompressor"' * is_zipped
    end = appended and f'<AppendedData encoding="{layout}">\n _'.encode() + appended + b"\n</AppendedData>"
    return f"<VTKFile{compressor}><PolyData><Piece>{piece}</Piece></PolyData>".encode() + end + b"</VTKFile>"


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("layout", ["ascii", "binary", "base64", "raw"])
def test_vtk_polydata_reads_in_each_encoding_and_damage_is_named(tmp_path, layout, is_zipped):
    (path := tmp_path / "bone.vtp").write_bytes(data := polydata(layout, is_zipped=is_zipped))
    mesh = load_mesh(path)
    first, second, third = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    assert np.cross(second - first, third - first).tolist() == [[0, 0, 1]] * 4 and len(mesh.vertices) == 8
    for damaged in (data[: len(data) // 2], b'<!DOCTYPE a [<!ENTITY b "c">]>' + data):
        path.write_bytes(damaged)
        with pytest.raises(MeshError, match="not a readable VTP file"):
            load_mesh(path)
