"""Cameras with `preprocessing shaders`."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from adf import body
from ambf_client import CommandRefused
from ambf_sim import CommandError, World
from ambf_sim.description.specs.label_shaders import UnknownShader, labels_of
from fluids import BARE, water
from pictures import ball, camera, floor, model_with, paint, pixels_of, shaders, xyz

IN_PLACE = "void main() { gl_Position = ftransform(); }"
DIFFUSE, AMBIENT = "gl_FrontLightProduct[0].diffuse", "gl_FrontLightProduct[0].ambient"
FLAT = f"void main() {{ gl_FragColor = vec4({DIFFUSE}.rgb, 1.0); }}"
PASSING = f"""#version 120
attribute vec3 aPosition, aNormal;
varying vec4 paint;
varying float slope;
void main(void) {{
    vec4 seen = gl_ModelViewMatrix * vec4(aPosition, 1.0f);
    gl_TexCoord[0] = vec4(seen.xy, 0, 1);
    slope = dot(gl_NormalMatrix * aNormal, -seen.xyz);
    paint = {AMBIENT};
    gl_FrontColor = paint;
    gl_Position = gl_ProjectionMatrix * seen;
}}"""


@pytest.mark.parametrize(
    ("vertex", "main", "expected"),
    [
        (IN_PLACE, f"vec3 diffuse = {AMBIENT}.rgb; gl_FragColor = vec4(diffuse, 1.0);", ("ambient", 0.4)),
        (IN_PLACE, f"/* {AMBIENT} */ vec3\r\n\tlambda={DIFFUSE} . xyz;gl_FragColor=vec4(lambda,1);", ("diffuse", 0.7)),
        (IN_PLACE, f"vec4 a = {DIFFUSE}, b = {AMBIENT}; a = b; gl_FragData[0] = a; return;", ("ambient", 0.4)),
        (IN_PLACE, f"vec4 c = {DIFFUSE}; gl_FragColor = vec4(c.r, c[1], c.b, 1.); // if lit {{\n", ("diffuse", 0.7)),
        (IN_PLACE, "gl_FragColor.a = 1.0; gl_FragColor.rgb = vec3(gl_FrontMaterial.diffuse);", ("diffuse", 1)),
        (PASSING, "gl_FragColor = paint;", ("ambient", 0.4)),
        (PASSING, "gl_FragColor = gl_Color;", ("ambient", 0.4)),
    ],
)
def test_a_label_shader_is_known_by_what_it_computes(vertex, main, expected):
    unused = "varying vec4 paint; uniform sampler2D map; float half_of(float x) { if (x > 0.) { return x / 2.; } }"
    assert labels_of(vertex, f"{unused}\nvoid main ( void )\n{{ {main} }}") == expected


@pytest.mark.parametrize(
    ("vertex", "fragment"),
    [
        (IN_PLACE, FLAT.replace(".rgb", ".bgr")),
        (IN_PLACE, FLAT.replace(".rgb", ".rgb * slope")),
        (IN_PLACE, FLAT.replace("[0]", "[1]")),
        (IN_PLACE, FLAT.replace("1.0", "0.5")),
        (IN_PLACE, FLAT.replace("}", "gl_FragColor.g = 0.0; }")),
        (IN_PLACE, FLAT.replace("}", "gl_FragColor[channel] = 0.0; }")),
        (IN_PLACE, FLAT.replace("}", "gl_FragColor.rgb *= 0.5; }")),
        (IN_PLACE, FLAT.replace("}", "gl_FragDepth = 0.0; }")),
        (IN_PLACE, FLAT.replace("{", "{ if (slope < 0.0) discard;")),
        (IN_PLACE, "float dim() { gl_FragColor /= 2.0; return 1.0; }" + FLAT.replace("}", "float x = dim(); }")),
        (IN_PLACE, "#define diffuse specular\n" + FLAT),
        (IN_PLACE, f"// {FLAT}\nvoid main() {{ gl_FragColor = texture2D(map, uv); }}"),
        (IN_PLACE, ""),
        (IN_PLACE.replace("}", "gl_Position.x = -gl_Position.x; }"), FLAT),
        (PASSING.replace("gl_ProjectionMatrix * seen", "seen"), FLAT),
    ],
)
def test_any_other_shader_is_unknown(vertex, fragment):
    with pytest.raises(UnknownShader):
        labels_of(vertex, fragment)


@given(st.lists(st.sampled_from([*"{}();=.,*[]1 \0", "vec4", "vec3 ", "a", "rgb", "gl_FragColor", "main", "#"])))
def test_broken_text_is_unknown(words):
    with pytest.raises(UnknownShader):
        labels_of(IN_PLACE, "void main() {" + "".join(words))


@pytest.fixture
def shoot(opengl, model_file):
    def picture(bodies, keys, **lists):
        with World() as world:
            world.load(model_with(model_file, bodies, cameras={"eye": camera((2, 0, 0.5), **keys)}, **lists))
            return world["eye"].capture(size=(160, 120))

    return picture


def colors_of(picture, name):
    return np.unique(picture.color[pixels_of(picture, name)], axis=0).tolist()


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        (DIFFUSE, {"ball": [143, 36, 0], "glass": [0, 71, 143], "card": [95, 89, 92], "floor": [125] * 3}),
        (AMBIENT, {"ball": [41, 10, 0], "glass": [0, 20, 41], "card": [34, 32, 33], "floor": [31] * 3}),
    ],
)
def test_each_body_has_exactly_the_colour_that_ambfs_light_gives_it(shoot, tmp_path, caplog, color, expected):
    """The drilling simulator's own scripts look for (34, 32, 33), which is this card's material."""
    corners = "v 0 .3 0\nv 0 .6 0\nv 0 .6 .3\nvt 0 0\nvt 1 0\nvt 1 1\n"
    (tmp_path / "card.obj").write_text(f"mtllib card.mtl\n{corners}usemtl steel\nf 1/1 2/2 3/3\n")
    (tmp_path / "card.mtl").write_text("newmtl steel\nKa 0.627 0.627 0.627\nKd 0.5316 0.5012 0.5145\nmap_Kd art.png")
    Image.effect_noise((8, 8), 80).save(tmp_path / "art.png")
    bodies = {
        "ball": ball(0.2, (0, 0, 0.2), **paint(0.8, 0.2, 0)),
        "glass": ball(0.1, (0.5, -0.1, 0.3), **paint(0, 0.4, 0.8, 0.3)),
        "card": body(0, mesh="card.obj"),
        "floor": floor(),
    }
    picture = shoot(bodies, shaders(tmp_path / "flat", color))
    assert {name: colors_of(picture, name) for name in bodies} == {name: [each] for name, each in expected.items()}
    assert np.unique(picture.color[picture.segmentation == 0]).tolist() == [255]
    assert not caplog.text


def test_a_gltf_material_a_fluid_and_each_voxel_have_one_label(shoot, tmp_path):
    box = trimesh.creation.box((0.2, 0.2, 0.2))
    box.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=(0, 1, 0, 1.0))
    )
    box.export(tmp_path / "box.glb")
    for number in range(8):
        voxels = np.zeros((8, 8, 4), np.uint8)
        voxels[2:6, 2:4], voxels[2:6, 4:6] = (255, 249, 219, 255), (100, 0, 0, 255)
        Image.fromarray(voxels).save(tmp_path / f"slice{number}.png")
    scan = {"images": {"path": ".", "prefix": "slice", "count": 8}, "scale": 0.5}
    pool = water((0, -0.5, 0), (0.1, -0.4, 0.1), **BARE) | {"particle size": 0.02} | paint(0.8, 0, 0, 0.1)
    keys = shaders(tmp_path / "flat", "gl_FrontMaterial.diffuse")
    picture = shoot({"box": body(0, (0, 0.5, 0), mesh="box.glb")}, keys, volumes={"scan": scan}, fluids={"pool": pool})
    assert colors_of(picture, "box") == [[0, 255, 0]]
    assert colors_of(picture, "scan") == [[100, 0, 0], [255, 249, 219]]
    assert colors_of(picture, "pool") == [[204, 0, 0]]


def test_a_shader_folder_that_is_given_one_level_too_high_is_found(shoot, tmp_path):
    keys = shaders(tmp_path / "flat")
    keys["preprocessing shaders"]["path"] = "../flat"
    assert colors_of(shoot({"ball": ball(0.2, (0, 0, 0), **paint(0.8, 0.8, 0.8))}, keys), "ball") == [[143] * 3]


@pytest.mark.parametrize(("fragment", "reason"), [("flat.fs", "its colour is not just"), ("gone.fs", "no such file")])
def test_another_shader_gives_no_picture_and_names_its_camera(opengl, model_file, tmp_path, caplog, fragment, reason):
    keys = shaders(tmp_path / "normals", "vec4(normal, 1.0)")
    keys["preprocessing shaders"]["fragment"] = fragment
    with World() as world:
        world.load(model_with(model_file, {"ball": ball(0.5, (0, 0, 0))}, cameras={"odd": camera((2, 0, 0), **keys)}))
        assert "the camera 'odd' gives no picture" in caplog.text
        with pytest.raises(CommandError, match=f"/ambf/env/odd gives no picture.*{reason}"):
            world["odd"].capture()
        assert world["odd"].capture(color=False).depth.min() == pytest.approx(1.5, abs=0.002)


def test_a_client_gets_labels_for_both_eyes_or_the_refusal(opengl, start, model_file, tmp_path):
    cameras = {
        "flat": camera((2, 0, 0), stereo={"eye separation": 0.1}, **shaders(tmp_path / "flat")),
        "odd": camera((2, 0, 0), **shaders(tmp_path / "odd", "vec4(1.0)")),
    }
    wall = body(0, shape="box", geometry=xyz((0.1, 9, 9))) | paint(0.8, 0.2, 0)
    client = start("-a", model_with(model_file, {"wall": wall}, cameras=cameras)).client()
    color = client.get_obj_handle("flat").capture(eye="both", size=(64, 24)).color
    assert color.shape == (24, 64, 3) and (color[:12] == (143, 36, 0)).all()
    with pytest.raises(CommandRefused, match="odd gives no picture"):
        client.get_obj_handle("odd").capture()
