"""What the renderer draws, and `ambf render`."""

import av
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from adf import DESCRIPTIONS, ROOT, body
from ambf_sim import World
from ambf_sim.description.specs.shapes import Primitive
from ambf_sim.geometry.surfaces import primitive_triangles, surface_of
from ambf_sim.render.materials import read_library
from ambf_sim.render.recorded import sights_in_bag
from pictures import ball, camera, centre_of, floor, model_with, paint, xyz
from processes import run

pytestmark = pytest.mark.usefixtures("opengl")

CARD = (
    "mtllib card.mtl\nv 0 -1 -1\nv 0 1 -1\nv 0 1 1\nv 0 -1 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "usemtl my paint\nf 1/1 2/2 3/3 4/4\n"
)
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
FRONT = camera((3, 0, 0))


@pytest.fixture
def shoot(model_file):
    def picture(bodies, eye=FRONT, **lists):
        with World() as world:
            world.load(model_with(model_file, bodies, cameras={"eye": eye}, **lists))
            return world["eye"].capture()

    return picture


def hue(pixel):
    return tuple((pixel > 0.6 * pixel.max()).tolist())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("art.png", "/home/someone/my models/art.png").encode(),
        lambda text: text.replace("art.png", "C:\\Users\\x\\ART.PNG").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("map_Kd ", "\tMAP_KD\t-s 1 1 1 -clamp on ").encode("utf-16"),
    ],
)
def test_a_texture_is_found_and_is_the_right_way_up(shoot, tmp_path, caplog, save):
    (tmp_path / "card.obj").write_text(CARD)
    (tmp_path / "card.mtl").write_bytes(save("newmtl my paint\nKd 0.8 0.8 0.8\nmap_Kd art.png\n"))
    Image.fromarray(QUARTERS.repeat(32, 0).repeat(32, 1)).save(tmp_path / "art.png")
    color = shoot({"card": body(0, mesh="card.obj")}).color
    assert [hue(color[row, column]) for row in (140, 340) for column in (220, 420)] == [
        *map(hue, QUARTERS.reshape(4, 3))
    ]
    assert not caplog.text


@pytest.mark.parametrize("damage", [None, b"not a picture"])
def test_a_missing_or_damaged_texture_or_shader_warns_once_and_the_plain_material_is_drawn(
    shoot, tmp_path, caplog, damage
):
    (tmp_path / "card.obj").write_text(CARD)
    (tmp_path / "card.mtl").write_text("newmtl my paint\nKd 0 0.8 0\nmap_Kd art.png\n")
    if damage:
        (tmp_path / "art.png").write_bytes(damage)
    card = body(0, mesh="card.obj", shaders={"path": ".", "vertex": "gone.vs", "fragment": "gone.fs"})
    assert hue(shoot({"one": card, "two": card}).color[240, 320]) == (False, True, False)
    assert (caplog.text.count("art.png"), caplog.text.count("GLSL")) == (1, 1)


@given(
    st.lists(
        st.lists(
            st.sampled_from(["newmtl", "Kd", "d", "Ns", "map_Kd", "-s", "1", "nan", "1e999", "#", "\0", "/", ".."])
        )
    )
)
def test_any_material_library_gives_finite_materials(tmp_path, lines):
    (tmp_path / "card.obj").write_text(CARD)
    (tmp_path / "card.mtl").write_text("newmtl first\n" + "\n".join(map(" ".join, lines)))
    materials = [finish.material for finish in read_library(tmp_path / "card.obj").values()]
    assert materials
    assert all(np.isfinite([*each.diffuse, each.opacity, each.shininess]).all() for each in materials)


def test_colours_inside_a_mesh_file_are_drawn(shoot, tmp_path):
    mesh = trimesh.creation.box()
    mesh.visual.vertex_colors = (0, 0, 255, 255)
    mesh.export(tmp_path / "scan.ply")
    assert hue(shoot({"scan": body(0, mesh="scan.ply")}).color[240, 320]) == (False, False, True)


def test_normals_are_smooth_around_a_cylinder_and_sharp_at_its_rims():
    surface = surface_of(primitive_triangles(Primitive(kind="cylinder", radius=1.0, height=2.0), 24))
    positions, normals = surface.vertices[:, :3], surface.vertices[:, 3:6]
    is_cap = np.abs(normals[:, 2]) > 0.5
    assert normals[is_cap] == pytest.approx(positions[is_cap] * (0, 0, 1), abs=2e-3)
    assert normals[~is_cap] == pytest.approx(positions[~is_cap] * (1, 1, 0), abs=2e-3)
    assert surface.is_closed


@pytest.mark.parametrize("faces", [lambda faces: faces[:, ::-1], lambda faces: faces[1:]])
def test_an_open_or_inside_out_mesh_shows_its_near_side(shoot, tmp_path, faces):
    box = trimesh.creation.box()
    trimesh.Trimesh(box.vertices, faces(box.faces), process=False).export(tmp_path / "box.stl")
    assert shoot({"box": body(0, mesh="box.stl")}).depth[240, 320] == pytest.approx(2.5)


def test_a_shadow_falls_where_the_light_puts_it_and_follows_a_commanded_light(model_file):
    lamp = {"location": xyz((0, 1, 2)), "direction": xyz((0, 0, -1)), "cutoff angle": 1.3, "shadow quality": 5}
    eye = camera((0, 0, 4), up=xyz((-1, 0, 0)), **{"orthographic view width": 4})
    with World() as world:
        bodies = {"floor": floor(), "ball": ball(0.1, (0, 0, 1))}
        world.load(model_with(model_file, bodies, cameras={"eye": eye}, lights={"lamp": lamp}))
        before = world["eye"].capture().color[..., 1].astype(int)
        world["lamp"].set_pose((0, -1, 2))
        after = world["eye"].capture().color[..., 1].astype(int)
        plain = world["eye"].capture(effects=False).color[..., 1].astype(int)
    assert plain[240, 480] > after[240, 480] + 15
    assert plain[100, 200] == pytest.approx(after[100, 200], abs=3)
    for picture, y in ((before, -1), (after, 1)):
        around = picture[200:280, 320 + 160 * y - 60 : 320 + 160 * y + 60]
        assert centre_of(around < np.median(around) - 15) == pytest.approx((60, 40), abs=3)


def test_glass_blends_and_edges_are_smoothed(shoot):
    solid = shoot({"ball": ball(0.5, (0, 0, 0))})
    behind = shoot({"ball": ball(0.5, (0, 0, 0)), "glass": ball(0.1, (1, 0, 0), **paint(0, 0, 1, 0.3))}).color[240, 320]
    assert 0.4 < behind[0] / solid.color[240, 320, 0] < 0.65 and behind[2] > 60
    assert ((solid.color[..., 1] > 70) & (solid.color[..., 1] < 150)).sum() > 300


def test_the_sky_box_has_its_faces_in_place(tmp_path, model_file):
    faces = {
        "right": (1, 0, 0),
        "left": (-1, 0, 0),
        "top": (0, 0, 1),
        "bottom": (0, 0, -1),
        "front": (0, 1, 0),
        "back": (0, -1, 0),
    }
    for shade, name in enumerate(faces):
        Image.new("RGB", (8, 8), (40 * shade,) * 3).save(tmp_path / f"{name}.png")
    (tmp_path / "world.yaml").write_text(f"skybox: {{path: ., {', '.join(f'{name}: {name}.png' for name in faces)}}}")
    (tmp_path / "launch.yaml").write_text("world config: world.yaml")
    with World() as world:
        world.load_launch(tmp_path / "launch.yaml")
        world.load(model_with(model_file, {}, cameras={name: camera((0, 0, 0), to) for name, to in faces.items()}))
        assert [world[name].capture().color[240, 320, 0] for name in faces] == [0, 40, 80, 120, 160, 200]


def test_a_volume_is_drawn_at_its_iso_surface(shoot, tmp_path, caplog):
    z, y, x = (np.mgrid[:48, :48, :48] + 0.5) / 48 - 0.5
    density = np.clip(0.5 + 8 * (0.2 - np.sqrt((x - 0.1) ** 2 + (y - 0.2) ** 2 + (z + 0.15) ** 2)), 0, 1)
    for number, layer in enumerate(density):
        Image.fromarray((255 * layer[::-1]).round().astype(np.uint8)).save(tmp_path / f"slice{number:03}.png")
    images = {"path": ".", "prefix": "slice", "format": "png", "count": 48}
    picture = shoot({}, volumes={"scan": {"images": images, "scale": 2}, "gone": {"images": images | {"prefix": "x"}}})
    surface = picture.points[picture.segmentation > 0] + (3, 0, 0)
    assert len(surface) > 10_000
    assert np.linalg.norm(surface - (0.2, 0.4, -0.3), axis=1) == pytest.approx(0.4, abs=0.005)
    assert "no picture such as 'x0.png'" in caplog.text


def test_points_take_the_look_and_the_parent_of_their_adf_block(model_file):
    cloud = {"parent": "cart", "point size": 20} | paint(0, 0, 1)
    with World() as world:
        world.load(
            model_with(model_file, {"cart": body(0, (0, 0.5, 0))}, cameras={"eye": FRONT}, point_clouds={"scan": cloud})
        )
        world.show_points("scan", [(0, 0, 0.25), (np.nan, 0, 0)])
        picture = world["eye"].capture()
        world.show_points("scan", [])
        assert world["eye"].capture().color[..., 0].min() > 100
    dot = picture.color[..., 0] < 100
    assert centre_of(dot) == pytest.approx((picture.intrinsics @ (0.5 / 3, -0.25 / 3, 1))[:2], abs=1)
    assert dot.sum() == pytest.approx(np.pi * 10**2, rel=0.1)


def red_of(image):
    pixels = np.array(image.convert("RGB")).astype(int)
    return pixels[..., 0] > pixels[..., 2] + 60


@pytest.mark.parametrize("radius", [0.002, 30])
def test_ambf_render_frames_a_model_of_any_size_even_below_the_floor(model_file, tmp_path, radius):
    result = run(
        "ambf",
        "render",
        "-a",
        model_file({"ball": ball(radius, (7, -3, -50))}),
        "-o",
        "ball.PNG",
        "--size",
        "400x300",
        cwd=tmp_path,
    )
    assert result.returncode == 0 and "The floor goes down" in result.stderr
    red = red_of(Image.open(tmp_path / "ball.PNG"))
    assert centre_of(red) == pytest.approx((200, 150), abs=3)
    assert 0.7 < red.any(axis=1).mean() < 0.95


@pytest.mark.parametrize("name", ["fall.mp4", "fall.gif"])
def test_a_video_shows_free_fall(model_file, tmp_path, name):
    eye = camera((5, 0, 2), (0, 0, 2), **{"orthographic view width": 2})
    path = model_with(model_file, {"ball": ball(0.05, (0, 0, 2.9), 1)}, cameras={"eye": eye})
    flags = ["--camera", "eye", "--size", "200x200", "--duration", "0.5", "--fps", "10"]
    assert run("ambf", "render", "-a", path, *flags, "-o", tmp_path / name).returncode == 0
    with av.open(tmp_path / name) as video:
        drops = [centre_of(red_of(frame.to_image()))[1] / 100 - 0.1 for frame in video.decode()]
    assert drops == pytest.approx([9.81 / 2 * (tick / 10) ** 2 for tick in range(6)], abs=0.015)


def test_a_bag_gives_the_poses_and_passive_links_follow_their_joints(start, tmp_path):
    simulator, path = start("-l0", "--lock-step"), tmp_path / "run.bag"
    recorder = simulator.tool("record", path, "--duration=1", "--objects", "crank", "rocker")
    recorder.stderr.readline()
    client, expected = simulator.client(), []
    client.get_obj_handle("frame").set_joint_vel("crank", 4.0)
    client.get_world_handle().step(1000)
    assert recorder.wait(60) == 0
    with World() as running, World() as still:
        for world in (running, still):
            world.load_launch(ROOT / "launch" / "launch.yaml", [0])
        running["frame"].set_joint_velocities({"crank": 4.0})
        for _ in range(21):
            expected.append(running.scene.drawing.render_scene.world_poses(running.scene.drawing.local_poses()))
            running.step(50)
        assert np.array([each.poses for each in sights_in_bag(still, path, 0.05)]) == pytest.approx(
            np.array(expected), abs=2e-3
        )
    assert (
        run(
            "ambf", "render", "-l0", "--bag", path, "--size", "65x49", "--fps", "5", "-o", tmp_path / "run.mp4"
        ).returncode
        == 0
    )
    with av.open(tmp_path / "run.mp4") as video:
        assert len(list(video.decode())) == 6
    assert "no State of any loaded object" in run("ambf", "render", "--bag", path, "-o", tmp_path / "arm.png").stderr


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["-o", "a.txt"], "must end in"),
        (["-o", "a.png", "-a", "arm", "--camera", "wrist_camra"], "wrist_camera"),
        (["-o", "a.png", "--size", "99999x1"], "from 1 to 8192"),
        (["-o", "a.png", "--duration", "1"], "--time"),
        (["-o", "absent/a.png", "--size", "8x8"], "cannot write"),
    ],
)
def test_a_bad_request_to_render_is_one_line(tmp_path, flags, expected):
    result = run("ambf", "render", *flags, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert expected in result.stderr


def test_the_textured_pr2_and_the_suturing_scene_are_drawn_whole(corpus, model_file, caplog):
    with World(hulls=True) as world:
        world.load(DESCRIPTIONS / "multi-bodies" / "robots" / "blender-pr2-textured.yaml")
        base = world["base_link"].position
        world.load(
            model_with(
                model_file, {}, cameras={"lens": camera(base + np.array((2.5, 1, 1.3)), base + np.array((0, 0, 0.7)))}
            )
        )
        picture = world["lens"].capture()
        red, _, blue = picture.color[picture.segmentation > 0].astype(int).T
        assert (blue > red + 50).sum() > 100  # its materials are all white, and its head's texture is blue
    with World(hulls=True) as world:
        world.load_launch(corpus / "src" / "launch.yaml", [10, 6, 8])
        picture = world["cameraL"].capture()
        seen = {picture.names[each].rpartition("/")[2] for each in np.unique(picture.segmentation)}
        assert seen >= {"Phantom", "Needle", "Thread_010"}
    assert "texture" not in caplog.text
