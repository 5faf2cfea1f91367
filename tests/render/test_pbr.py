"""Physically based materials and headlights, against what their physics says."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from adf import body
from ambf_sim import DescriptionError, World
from pictures import ball, camera, model_with, paint, xyz

pytestmark = pytest.mark.usefixtures("opengl")

DARK = {"r": 0, "g": 0, "b": 0}
LAMP = {"distance": 1, "offset": xyz((0, 0, 0)), "bounce": DARK}
MATT = {"pbr material": {"roughness": 1}} | paint(0.5, 0.5, 0.5)


@pytest.fixture
def look(model_file):
    def capture(bodies, at=(1, 0, 0), **lamp):
        with World() as world:
            world.load(model_with(model_file, bodies, cameras={"eye": camera(at, headlight=LAMP | lamp)}))
            return world["eye"].capture(size=(160, 120)).color.astype(float)

    return capture


def wall(x=0.0, **keys):
    return body(0, (x - 0.05, 0, 0), shape="box", geometry=xyz((0.1, 9, 9))) | keys


def test_a_headlight_fades_with_the_square_of_the_distance_and_leaves_the_rest_black(look):
    near, far = (look({"wall": wall(1 - distance, **MATT)})[60, 80, 1] ** 2 for distance in (3, 6))
    assert near / far == pytest.approx(4, rel=0.08)
    assert not look({"ball": ball(0.1, (0, 0, 0))})[:20].any()


def test_a_headlights_shadow_falls_away_from_it(look):
    picture = look({"wall": wall(**MATT), "ball": ball(0.03, (0.5, 0, 0))}, offset=xyz((0, 0.2, 0)))
    shifted = round(0.2 * 60 / np.tan(0.35))
    assert picture[60, 80 - shifted].max() < 10 and picture[60, 80 + shifted].min() > 100


def test_a_metal_tints_its_highlight_and_a_rougher_one_spreads_it(look):
    def copper(metallic, roughness):
        keys = paint(0.8, 0.3, 0.1) | {"pbr material": {"metallic": metallic, "roughness": roughness}}
        return look({"ball": ball(0.3, (0, 0, 0), **keys)}, distance=0.3)

    polished, rough, plastic = copper(1, 0.25), copper(1, 0.7), copper(0, 0.25)
    assert rough[60, 80, 2] / rough[60, 80, 0] == pytest.approx(0.125, abs=0.03) and plastic[60, 80, 2] > 150
    assert polished[60, 80, 0] > rough[60, 80, 0] and polished[60, 120, 0] < rough[60, 120, 0] / 2


def test_wet_tissue_glints_and_its_vessels_are_redder(look):
    def tissue(**keys):
        return look({"wall": wall(**{"pbr material": {"preset": "tissue", "pattern size": 0.5} | keys})})

    assert (tissue()[..., 2] > 220).sum() > 20 and not (tissue(wetness=0)[..., 2] > 220).any()
    loss = tissue(wetness=0, vessels=0) - tissue(wetness=0, vessels=1)
    is_vessel = loss[..., 1] > 30
    assert 0.01 < is_vessel.mean() < 0.3 and (loss[is_vessel, 1] > loss[is_vessel, 0]).mean() > 0.95


def square(path, **material):
    """It faces +x, with u to the right and v up. glTF's y is the world's z."""
    corners, uv = [(0, -1, 1), (0, -1, -1), (0, 1, -1), (0, 1, 1)], [(0, 0), (1, 0), (1, 1), (0, 1)]
    visual = trimesh.visual.TextureVisuals(uv, trimesh.visual.material.PBRMaterial(**material))
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual, process=False).export(path)
    return {"square": body(0, mesh=path.name)}


@pytest.mark.parametrize("lean", [(0.5, 0), (0, 0.5)])
def test_a_gltf_normal_map_leans_the_surface_towards_a_light_or_away(look, tmp_path, lean):
    normal = np.array((*lean, 0.75**0.5))
    texture = Image.new("RGB", (4, 4), tuple(np.round(127.5 * (normal + 1)).astype(int)))
    mapped = square(
        tmp_path / "leaning.glb", normalTexture=texture, metallicFactor=0.0, baseColorFactor=[60, 60, 60, 255]
    )
    towards, away = (look(mapped, offset=xyz((0, *np.multiply(lean, side))))[60, 80, 1] ** 2 for side in (1, -1))
    assert towards / away == pytest.approx(
        np.cos(np.pi / 6 - np.arctan(0.5)) / np.cos(np.pi / 6 + np.arctan(0.5)), rel=0.06
    )


def test_a_gltf_texture_says_where_it_is_metal(look, tmp_path):
    texture = Image.fromarray(np.repeat([[(0, 60, 0), (0, 60, 255)]], 32, axis=1).astype(np.uint8))
    picture = look(square(tmp_path / "half.glb", metallicRoughnessTexture=texture))
    assert picture[60, 10, 1] > 3 * picture[60, 150, 1]  # off its highlight, a polished metal is dark


def test_the_users_texture_is_projected_onto_a_shape_at_its_size(look, tmp_path):
    Image.fromarray(np.repeat([[0, 255]], 32, axis=1).astype(np.uint8)).save(tmp_path / "stripes.png")
    row = look({"wall": wall(**{"pbr material": {"texture": "stripes.png", "pattern size": 0.2}})})[10, :, 1] > 100
    assert np.diff(np.flatnonzero(np.diff(row))[::2]).mean() == pytest.approx(0.2 * 60 / np.tan(0.35), abs=0.5)


@pytest.mark.parametrize(("given", "cause"), [("livr", "Did you mean 'liver'"), ({"roughness": 50}, "from 0 to 1")])
def test_a_wrong_material_is_refused_with_the_cause(look, given, cause):
    with pytest.raises(DescriptionError, match=cause):
        look({"wall": wall(**{"pbr material": given})})


def test_the_shadows_of_moving_tissue_add_nothing_to_the_cache(tmp_path, monkeypatch):
    with World() as world:
        world.load("cholecystectomy")
        world["default_camera"].capture(size=(64, 48))
        world.step(300)
        monkeypatch.setenv("AMBF_CACHE_DIR", str(tmp_path))
        picture = world["default_camera"].capture(size=(64, 48))
    assert not list(tmp_path.iterdir())
    seen = {picture.class_names[each] for each in np.unique(picture.classes)}
    assert {"liver", "gallbladder", "instrument", "bile duct", "hepatic artery"} < seen


def test_a_variations_colour_replaces_those_of_the_vertices(model_file, tmp_path):
    corners = "".join(f"v 0 {y} {z} 0 0 1\n" for y, z in ((-1, -1), (1, -1), (0, 1)))
    (tmp_path / "blue.obj").write_text(corners + "f 1 2 3\n")
    sheet = body(0, mesh=str(tmp_path / "blue.obj"), use_material=False)
    with World() as world:
        world.load(model_with(model_file, {"sheet": sheet}, cameras={"eye": camera((1, 0, 0))}))
        assert world["eye"].capture(size=(8, 8)).color[4, 4].argmax() == 2
        world.vary("sheet", color=(1, 0, 0))
        assert world["eye"].capture(size=(8, 8)).color[4, 4].argmax() == 0


def test_a_model_that_is_loaded_larger_looks_the_same(model_file):
    organ = body(0, shape="sphere", geometry={"radius": 0.03}, pbr_material="gallbladder")
    eye = camera((0.1, 0, 0), headlight=True, **{"clipping plane": {"near": 0.005, "far": 5}})
    pictures = []
    for scale in (1, 8):
        with World() as world:
            world.load(model_with(model_file, {"organ": organ}, cameras={"eye": eye}), scale=scale)
            pictures.append(world["eye"].capture(size=(160, 120)).color.astype(float))
    assert pictures[0].mean() > 30 and np.abs(pictures[0] - pictures[1]).mean() < 0.5
