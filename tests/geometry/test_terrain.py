"""Height maps, against their own formulas, trimesh's rays and a camera's depth."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.interpolate import RegularGridInterpolator

from adf import G, attached, body, box, frame_of, named, rays, shaped, spaced, write_model, xyz
from ambf_sim import CommandError, DescriptionError, World
from processes import run

SLOPE = [[1 + 0.1 * i + 0.5 * j for i in range(5)] for j in range(3)]
HILLS = np.random.default_rng(0).uniform(-0.3, 0.3, (6, 9))


def terrain(at=(0, 0, 0), rpy=(0, 0, 0), **keys):
    return body(0, at, rpy, height_map={"cell size": 1} | spaced(keys))


def ray_heights(build, ground, places):
    array = [ray for x, y in places for ray in rays((0, 0, -1), offset=(x, y, 0))]
    sensors = {"eye": attached("Proximity", "mast", array=array, range=20)}
    world = build({"ground": ground, "mast": body(0, (0, 0, 10))}, sensors=sensors)
    return world, world["eye"].points[:, 2]


def test_query_and_ray_agree_with_the_formula(build):
    world, hit = ray_heights(build, terrain(heights=SLOPE), [(1, 0.5), (-1.5, -0.5)])
    assert [world.height_at(1, 0.5), world.height_at(-1.5, -0.5)] == pytest.approx([2.05, 1.3], abs=1e-12)
    assert hit == pytest.approx([2.05, 1.3], abs=1e-5)
    assert [world.height_at(-2, -1), world.height_at(2, 1)] == pytest.approx([1, 2.4])
    assert world.height_at(2.001, 0) is world.height_at(0, -1e9) is None
    with pytest.raises(CommandError, match="y must be a finite number"):
        world.height_at(0, np.nan)


@pytest.mark.parametrize("rpy", [(0, 0, 0), (0, 0, 0.7), (0.2, -0.3, 2), (np.pi, 0, 0)])
def test_query_and_ray_meet_the_same_triangles_however_it_lies(build, rpy):
    places = np.random.default_rng(1).uniform(-1, 1, (60, 2))
    ground = terrain((0.1, -0.2, 0.5), rpy, heights=HILLS.tolist(), cell_size={"x": 0.5, "y": 0.8})
    world, hit = ray_heights(build, ground, places)
    assert [world.height_at(x, y) for x, y in places] == pytest.approx(hit, abs=1e-5)


def test_origin_scales_and_a_later_move_place_it(model_file):
    ground = terrain(heights=SLOPE, origin=xyz((10, 20, 3)), height_scale=-2, cell_size=0.5) | {"scale": 2}
    with World() as world:
        world.load(model_file({"ground": ground}), scale=0.25)
        assert world.height_at((10 + 0.5 * 3) / 2, (20 + 0.5 * 2) / 2) == pytest.approx((3 - 2 * SLOPE[2][3]) / 2)
        world["ground"].set_pose((-5, -10, 1))
        assert world.height_at(0, 0) == pytest.approx(1.5)
        world.load(model_file({"mesa": terrain(heights=[[7, 7], [7, 7]])}))
        assert [world.height_at(0, 0), world.height_at(0.75, 0)] == pytest.approx([7, 1.2])


def test_a_ball_rolls_down_a_slope_as_on_a_plane_and_a_box_stays(build):
    tilt, radius = np.arctan(0.2), 0.05
    heights = [[-0.2 * 0.1 * (i - 20) for i in range(41)]] * 11
    lift = np.array([np.sin(tilt), 0, np.cos(tilt)]) * radius
    ball = shaped("sphere", {"radius": radius}, at=lift + np.array([0, 0.03, 0]), inertia=(0.4 * radius**2,) * 3)
    crate = box(at=lift + np.array([0, 0.3, 0]), rpy=(0, tilt, 0))
    world = build({"ground": terrain(heights=heights, cell_size=0.1), "ball": ball, "crate": crate})
    world.step(1000)
    x, y, z = named(world, "ball").position - lift
    assert np.hypot(x, z) == pytest.approx(5 / 7 * G * np.sin(tilt) / 2, rel=0.01)
    assert z == pytest.approx(world.height_at(x, y), abs=2e-4)
    assert abs(y - 0.03) < 0.001 * x  # each edge that it crosses nudges it
    assert named(world, "crate").position - lift == pytest.approx((0, 0.3, 0), abs=1e-3)


def png(pixels):
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def npy(array):
    np.save(data := io.BytesIO(), array)
    return data.getvalue()


LEVELS = np.array([[0, 51, 102], [153, 204, 255]], np.uint8)
FILES = {
    "grey.png": png(LEVELS[::-1]),
    "deep.PNG": png(LEVELS[::-1].astype(np.uint16) * 257),
    "colour.png": png(np.stack([LEVELS[::-1]] * 3, axis=2)),
    "array.npy": npy(np.asfortranarray(LEVELS / 255)),
    "plain.csv": b"0,0.2,0.4\n0.6,0.8,1\n",
    "windows.CSV": b'\xef\xbb\xbf"0", "0.2", "0.4",\r\n0.6,0.8,1,\r\n,,\r\n',
    "german.csv": b"0;0,2;0,4\r0,6;0,8;1",
    "wide.txt": "# heights\n0\t0.2\t0.4\n\n6e-1  0.8 1\n".encode("utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_map(build, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    world = build({"ground": terrain(file=name.swapcase(), origin=xyz((0, 0, 0)))})
    assert [[world.height_at(i, j) for i in range(3)] for j in range(2)] == pytest.approx(LEVELS / 255)


@pytest.mark.parametrize(
    ("keys", "content", "problem"),
    [
        ({"heights": [[1, 2, 3]]}, None, "at least 2 x 2 heights, not 3 x 1"),
        ({"heights": []}, None, "at least 2 x 2"),
        ({"heights": [[1, 2], [3]]}, None, r"heights\[1\]': has 1 heights, but the first row has 2"),
        ({"heights": [[1, 2], [3, np.nan]]}, None, r"heights\[1\]\[1\]': expected a finite number"),
        ({"heights": SLOPE, "cell_size": 0}, None, "above 0"),
        ({}, None, "either 'heights'"),
        ({"file": "modell0.yaml"}, None, "is not in .* Did you mean 'model0.yaml'"),
        ({"file": "a.npy"}, npy([[1, 2], [np.inf, 0]]), "row 2, column 1 is inf"),
        ({"file": "a.npy"}, npy([[1, 2], [-3e38, 0]]), "stands for no data"),
        ({"file": "a.npy"}, npy(np.zeros((2, 2, 2))), "two dimensions, not 3"),
        ({"file": "a.npy"}, npy(np.array([[None] * 2] * 2)), "not an array that numpy.save wrote"),
        ({"file": "a.csv"}, b"x,y\n1,2", "line 1 has 'x', which is not a number"),
        ({"file": "a.csv"}, b"1,2\n\n3", "line 3 has 1 heights"),
        ({"file": "a.png"}, png(np.zeros((600, 600), np.uint8)), "600 x 600 heights are past the limit of 300,000"),
        ({"file": "a.png"}, FILES["grey.png"][:45], "not a readable image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_map_is_refused_with_its_cause(build, tmp_path, keys, content, problem):
    if content:
        (tmp_path / keys["file"]).write_bytes(content)
    with pytest.raises(DescriptionError, match=rf"model0.yaml:\d+: 'ground'.*{problem}"):
        build({"ground": terrain(**keys)})


def test_it_is_static_and_the_only_shape_of_its_body(build):
    with pytest.raises(DescriptionError, match="only a static body"):
        build({"ground": terrain(heights=SLOPE) | {"mass": 1}})
    with pytest.raises(DescriptionError, match="a body of their own"):
        build({"ground": box(mass=0) | terrain(heights=SLOPE)})


@settings(max_examples=80)
@given(st.sampled_from(sorted(FILES)), st.integers(0, 200), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_loads_or_is_refused(tmp_path, name, place, junk):
    place %= len(FILES[name])
    (tmp_path / name).write_bytes(FILES[name][:place] + junk + FILES[name][place + 1 :])
    with World() as world:
        try:
            world.load(write_model(tmp_path / "model.yaml", {"ground": terrain(file=name)}))
        except DescriptionError:
            assert not world.bodies
        else:
            assert np.isfinite(world.height_at(0, 0))


def test_a_camera_sees_the_same_heights(opengl, build):
    eye = {"location": xyz((0, -0.01, 6)), "look at": xyz((0, 0, 0)), "up": xyz((0, 1, 0)), "field view angle": 0.5}
    world = build({"ground": terrain(heights=HILLS.tolist())}, cameras=["eye"], eye={"name": "eye"} | eye)
    seen = world["eye"].capture(size=(32, 24), effects=False).points.reshape(-1, 3)
    seen = seen @ frame_of(world["eye"])[:3, :3].T + world["eye"].position
    assert [world.height_at(x, y) for x, y, _ in seen] == pytest.approx(seen[:, 2], abs=2e-3)


def test_a_client_asks_for_heights_and_check_reads_the_file(start, model_file, tmp_path):
    np.save(tmp_path / "hills.npy", HILLS)
    path = model_file({"ground": terrain(file="hills.npy")})
    world = start("-a", path).client().get_world_handle()
    between = RegularGridInterpolator((np.arange(6) - 2.5, np.arange(9) - 4.0), HILLS)
    assert world.get_height_at(1.3, 0.5) == pytest.approx(between((0.5, 1.3)))
    assert world.get_height_at(100, 0) is None
    assert run("ambf", "check", "--strict", path).returncode == 0
    np.save(tmp_path / "hills.npy", HILLS * np.nan)
    assert "row 1, column 1 is nan" in "".join(vars(run("ambf", "check", path))[key] for key in ("stdout", "stderr"))


@pytest.mark.parametrize("line", ["#DIV/0!,1", "sep=,"])
def test_a_spreadsheets_stray_line_is_named(tmp_path, line):
    (tmp_path / "heights.csv").write_text(f"{line}\n0,1\n2,3\n")
    (tmp_path / "a.yaml").write_text(
        "bodies: [a]\na: {name: a, mass: 0, height map: {file: heights.csv, cell size: 1}}"
    )
    with World() as world, pytest.raises(DescriptionError, match=f"line 1 has '{line[:4]}"):
        world.load(tmp_path / "a.yaml")
