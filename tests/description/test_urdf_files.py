"""URDF files as people have them: their paths, meshes and mistakes, and `ambf convert`."""

import os
import sys

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image
from scipy.spatial.transform import Rotation

from ambf_sim import AmbfError, World
from ambf_sim.description.adf.model import read_model
from ambf_sim.description.urdf.reader import read_urdf, translate_urdf
from ambf_sim.geometry.meshes import load_mesh
from ambf_sim.geometry.surfaces import load_surfaces
from processes import run
from urdf import by_name, convert, inertial, joint, link, loaded, origin, part, write

CUBE = trimesh.creation.box()
ARM = (link("base"), link("arm", inertial()), joint("elbow", "revolute", "base", "arm", origin((0, 0, 0.5))))


@pytest.fixture(autouse=True)
def no_ros(monkeypatch):
    for name in ("ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH"):
        monkeypatch.delenv(name, raising=False)


def cube_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(CUBE.export(file_type="stl"))
    return path


def mesh(address, scale="1 1 1"):
    return f'<mesh filename="{address}" scale="{scale}"/>'


def colored(rgba, name="paint"):
    return f'<material name="{name}"><color rgba="{rgba}"/></material>'


@pytest.mark.parametrize(
    ("address", "place", "package_xml", "variable"),
    [
        ("../meshes/a.stl", "ws/src/own/meshes/a.stl", "", ""),
        ("meshes\\A.STL", "ws/src/own/meshes/a.stl", "", ""),
        ("file://{root}/else%20where/a.stl", "else where/a.stl", "", ""),
        ("package://own/meshes/a.stl", "ws/src/own/meshes/a.stl", "", ""),
        ("package://parts/meshes/a.stl", "ws/src/own/meshes/a.stl", "", ""),
        ("package://parts/a.stl", "ws/src/parts/a.stl", "", ""),
        ("package://parts/a.stl", "ws/a.stl", "ws", ""),
        ("package://parts/a.stl", "ws/src/vendor/v2/a.stl", "ws/src/vendor/v2", ""),
        ("package://parts/a.stl", "far/parts/a.stl", "", "ROS_PACKAGE_PATH"),
        ("package://parts/a.stl", "far/deep/v2/a.stl", "far/deep/v2", "ROS_PACKAGE_PATH"),
        ("package://parts/a.stl", "far/share/parts/a.stl", "", "AMENT_PREFIX_PATH"),
    ],
)
def test_meshes_are_found_without_ros(tmp_path, monkeypatch, address, place, package_xml, variable):
    expected = cube_at(tmp_path / place)
    if package_xml:
        (tmp_path / package_xml / "package.xml").write_text("<package>\n<name> parts </name></package>")
    if variable:
        monkeypatch.setenv(variable, os.pathsep.join((str(tmp_path / "none"), str(tmp_path / "far"))))
    visual = part("visual", mesh(address.format(root=tmp_path)))
    model = read_urdf(write(tmp_path / "ws/src/own/urdf/bot.urdf", link("thing", visual)))
    assert (model.warnings, model.objects[0].visual_parts[0].geometry.path.resolve()) == ((), expected)


def test_the_mesh_of_another_package_is_not_replaced_by_a_namesake(tmp_path):
    cube_at(tmp_path / "arm" / "meshes" / "base.stl")
    (tmp_path / "arm" / "package.xml").write_text("<package><name>arm</name></package>")
    path = write(tmp_path / "arm" / "a.urdf", link("a", part("visual", mesh("package://hand/meshes/base.stl"))))
    assert "package 'hand'" in translate_urdf(path).missing[0]


def test_convert_never_overwrites_the_meshes_that_it_reads(tmp_path):
    original = cube_at(tmp_path / "bot_meshes" / "a.stl").read_bytes()
    path = write(tmp_path / "bot.urdf", link("a", part("visual", mesh("bot_meshes/a.stl", "2 2 2"))))
    assert run("ambf", "convert", "--force", path, tmp_path).returncode == 0
    assert (tmp_path / "bot_meshes" / "a.stl").read_bytes() == original
    assert trimesh.load_mesh(tmp_path / "bot_meshes_adf" / "a.stl").extents == pytest.approx((2, 2, 2))


def test_what_adf_cannot_hold_is_not_converted(tmp_path):
    cube_at(tmp_path / "a.stl")
    ground = link("a", part("collision", mesh("a.stl")), part("collision", "<plane/>"))
    with pytest.raises(AmbfError, match="plane a link of its own"):
        convert(write(tmp_path / "ground.urdf", ground), tmp_path / "ground.yaml")
    loose = (link("c", inertial()), link("d", inertial()), joint("free", "floating", "base", "c"))
    follower = joint("far", "revolute", "c", "d", '<mimic joint="elbow"/>')
    with pytest.raises(AmbfError, match="floating joint lies between"):
        convert(write(tmp_path / "loose.urdf", *ARM, *loose, follower), tmp_path / "loose.yaml")


def test_a_missing_package_is_reported_once_with_where_it_was_sought_and_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", "/opt/nowhere")
    visuals = [part("visual", mesh(f"package://lost/{name}.stl")) for name in "ab"]
    (warning,) = read_urdf(write(tmp_path / "bot.urdf", link("thing", *visuals))).warnings
    for words in ("bot.urdf:2: link 'thing'", "and 1 more", f"in {tmp_path} ", "/opt/nowhere", "to ROS_PACKAGE_PATH"):
        assert words in warning


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</joint>", "", r"urdf:5: invalid XML: mismatched tag. The <joint> of line 4"),
        ('"revolute"', '"revolut"', r"urdf:4: joint 'elbow'.*Did you mean 'revolute'"),
        ('parent link="base"', 'parent link="bas"', r"urdf:4:.*no link is called 'bas'. Did you mean 'base'"),
        ("<parent ", "<parnet ", "needs a <parent>. Is <parnet> misspelt"),
        ('"0 0 0.5"', '"0 0 0,5"', "Write decimals with a point"),
        ('"0 0 0.5"', '"0 nan 0"', "needs 3 numbers for 'xyz'"),
        ('"0 0 0.5"', '"0 0"', "needs 3 numbers for 'xyz'"),
        ('value="1.0"', 'value="-1"', r"urdf:3: link 'arm': <mass> needs a number from 0"),
        ('axis xyz="0 0 1"', 'axis xyz="0 0 0"', "cannot be 0 0 0"),
        ('name="arm"', 'name="base"', "line 2 has a link called 'base' too"),
        ("</robot>", link("spare") + "</robot>", "no joint connects the links 'base', 'spare'"),
        ("</robot>", joint("again", "fixed", "base", "arm") + "</robot>", "already the child of 'elbow'"),
        ("</robot>", joint("back", "fixed", "arm", "base") + "</robot>", "go round in a circle"),
        ("</joint>", '<mimic joint="elbo"/></joint>', "Did you mean 'elbow'"),
        ("</joint>", '<mimic joint="elbow"/></joint>', "mimic in a circle"),
        ("</joint>", "\x1b</joint>", "urdf:4: invalid XML: remove the control character"),
        ("robot", "html", "not URDF"),
        ('"0 0 0.5"', '"0 0 ${height}"', r"Run `xacro \S+bot.urdf > \S+bot_expanded.urdf`"),
        ("</robot>", '<xacro:include filename="x"/></robot>', "urdf:5: this is xacro"),
        ("<robot ", '<!DOCTYPE robot [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><robot ', "are not expanded"),
        ("<robot ", '<!DOCTYPE robot SYSTEM "robot.dtd"><robot ', "are not expanded"),
        pytest.param("</robot>", "<a>" * 100, "nested deeper", id="deep"),
        pytest.param("</robot>", "<link/>" * 20_001 + "</robot>", "the limit is 20,000", id="many"),
        pytest.param("</robot>", " " * 2**24 + "</robot>", "the limit is 16 MiB", id="large"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    path = write(tmp_path / "bot.urdf", *ARM)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(AmbfError, match=message):
        read_urdf(path)


@pytest.mark.parametrize("slip", ["0 0 0.5 0", "0 0 0.5."])
def test_slips_that_pybullet_passes_over_get_a_warning(tmp_path, slip):
    model = read_urdf(write(tmp_path / "bot.urdf", *ARM[:2], ARM[2].replace("0 0 0.5", slip)))
    assert model.objects[1].location.position == (0, 0, 0.5)
    assert ["is taken as '0 0 0.5'" in text for text in model.warnings] == [True]


def test_a_misspelt_element_gets_a_warning(tmp_path):
    path = write(tmp_path / "bot.urdf", *ARM[:2], ARM[2].replace("<origin", "<orign"))
    assert ["'orign', ignored. Did you mean 'origin'?" in text for text in read_urdf(path).warnings] == [True]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f'<?xml version="1.0" encoding="utf-16"?>{text}'.encode("utf-16"),
        lambda text: f'\n <!-- a -- b -->\n<?xml version="1.0"?>\n{text}\0'.encode(),
        lambda text: f'<?xml version="1.0" encoding="UTF-8"?>{text}'.encode("utf-16"),  # as PowerShell's > leaves it
        lambda text: f"<!-- 90° -->{text}".encode("cp1252"),
        lambda text: text.replace("0 0 0.5", "\t0,  0,\n+5E-1 ").encode(),
        lambda text: text.replace("joint", "Joint").replace("revolute", "REVOLUTE").replace("xyz", "XYZ").encode(),
    ],
)
def test_untidy_files_read_the_same(tmp_path, change):
    clean, untidy = write(tmp_path / "bot.urdf", *ARM), tmp_path / "BOT.URDF"
    untidy.write_bytes(change(clean.read_text()))
    assert translate_urdf(untidy).keys == translate_urdf(clean).keys
    with loaded(untidy) as world:
        assert world["base"].joint_names == ["elbow"]


def test_names_stay_text_and_out_of_paths(tmp_path):
    names = ["007", "no", "null", "a: b #c", "../../up", "Up", "up", "*ü'", "[x]", "1e3", "w" * 300]
    elements = [link("base")]
    for n, name in enumerate(names):
        visual = part("visual", '<sphere radius="1"/>', origin((n + 1, 0, 0)))
        elements += link(name, inertial(), visual), joint(name, "revolute", "base", name)
    target = convert(write(tmp_path / "bot.urdf", *elements), tmp_path / "out" / "a: b.yaml")
    assert [yaml.safe_load(target.read_text())[f"BODY {name}"]["name"] for name in names] == names
    files = [path for path in tmp_path.rglob("*.stl") if path.parent == target.with_name("a: b_meshes")]
    assert len({path.name.lower() for path in files}) == len(names)
    with loaded(target) as world:
        assert world["base"].joint_names == [name.replace(" ", "") for name in names]


@pytest.fixture
def compound(tmp_path):
    """A stretched, mirrored and turned red mesh beside a blue box; and the bounds of the two."""
    cube_at(tmp_path / "cube.stl")
    stretched = (mesh("cube.stl", "0.2 -0.4 0.6"), origin((0.3, 0, 0.5), (0.3, 0.2, 0.1)))
    box = ('<box size="0.2 0.2 0.2"/>', origin((-0.5, 0, 0.5)))
    visuals = part("visual", *stretched, '<material name="red"/>'), part("visual", *box, colored("0 0 1 1"))
    thing = link("thing", inertial(), *visuals, part("collision", *stretched), part("collision", *box))
    corners = Rotation.from_euler("xyz", (0.3, 0.2, 0.1)).apply(CUBE.vertices * (0.2, 0.4, 0.6)) + np.array(
        (0.3, 0, 0.5)
    )
    points = np.concatenate((corners, CUBE.vertices * 0.2 + (-0.5, 0, 0.5)))
    return write(tmp_path / "bot.urdf", thing, colored("1 0 0 1", "red")), np.array((points.min(0), points.max(0)))


def test_several_collisions_lie_where_the_file_says_directly_and_converted(tmp_path, compound):
    source, bounds = compound
    for path in (source, convert(source, tmp_path / "bot.yaml")):
        with loaded(path) as world:
            solid = world["thing"].part.solid
            assert solid.bounds == pytest.approx(bounds, abs=solid.margin + 1e-6)
    for name in ("thing.obj", "thing_collision.stl"):
        merged = trimesh.load_mesh(tmp_path / "bot_meshes" / name)
        assert merged.bounds == pytest.approx(bounds, abs=1e-6)
        assert merged.volume == pytest.approx(0.2 * 0.4 * 0.6 + 0.2**3, rel=1e-5)


def test_several_visuals_are_drawn_in_their_colours_directly_and_converted(opengl, tmp_path, compound):
    masks = []
    for path in (compound[0], convert(compound[0], tmp_path / "bot.yaml")):
        result = run("ambf", "render", "-a", path, "-o", tmp_path / "bot.png", "--size", "120x90", "--azimuth", "90")
        assert (result.returncode, result.stderr) == (0, "")
        red, green, blue = np.array(Image.open(tmp_path / "bot.png").convert("RGB"), float).transpose(2, 0, 1)
        masks.append(np.array((red > green + 60, blue > green + 60)))
    red, blue = (np.nonzero(mask)[1] for mask in masks[0])
    assert len(red) > len(blue) > 50 and red.max() < blue.min()
    assert np.mean(masks[0] != masks[1]) < 0.002


def test_a_converted_file_keeps_to_what_ambf_requires(tmp_path):
    cube_at(tmp_path / "cube.stl")
    skewed = inertial(tensor=(0.01, 0.02, 0.025), at=(0.1, 0, 0), rpy=(0, 0, 0.5))
    source = write(
        tmp_path / "bot.urdf",
        link("base", part("visual", mesh("cube.stl"))),
        link("arm", skewed, part("collision", '<sphere radius="0.1"/>')),
        ARM[2],
    )
    text = convert(source, tmp_path / "bot.yaml").read_text()
    model = yaml.safe_load(text)
    base, arm, elbow = (model[key] for key in model["bodies"] + model["joints"])
    assert "parts" not in text and str(tmp_path) not in text and max(map(len, text.splitlines())) <= 120
    assert len((tmp_path / model["high resolution path"] / base["mesh"]).read_bytes()) == 84 + 50 * 12
    assert (base["collision mesh"], arm["mesh"]) == ("", "")
    assert arm["collision offset"]["position"] == {"x": 0, "y": 0, "z": 0}
    assert "orientation" not in arm["inertial offset"]
    assert elbow.keys() >= {"type", "parent", "child", "parent pivot", "child pivot", "parent axis", "child axis"}


def test_a_urdf_texture_is_converted_with_its_mesh(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n")
    Image.new("RGB", (4, 4), (0, 200, 0)).save(tmp_path / "green.bmp")
    visual = part("visual", mesh("a.obj"), '<material name="m"><texture filename="green.bmp"/></material>')
    convert(write(tmp_path / "bot.urdf", link("thing", visual)), tmp_path / "bot.yaml")
    painted = trimesh.load_mesh(tmp_path / "bot_meshes" / "thing.obj").visual
    assert painted.material.image.getpixel((0, 0))[:3] == (0, 200, 0)
    assert painted.uv.tolist() == [[0, 0], [1, 0], [0, 1]]


COLLADA = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.001"/><up_axis>{up}</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong><diffuse><color>1 0.5 0 1</color></diffuse>
</phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">0 0 0 100 0 0 0 200 300
</float_array><technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles material="s" count="1">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><translate>0 0 1000</translate><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common></bind_material>
</instance_geometry></node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
</COLLADA>"""


@pytest.mark.parametrize("up", ["Y_UP", "Z_UP"])
def test_collada_keeps_its_unit_nodes_and_colour_but_not_its_up_axis(tmp_path, up):
    (path := tmp_path / "a.DAE").write_text(COLLADA.format(up=up))
    assert load_mesh(path).vertices == pytest.approx(np.array([(0, 0, 1), (0, 0.2, 1.3), (0.1, 0, 1)]), abs=1e-6)
    assert load_surfaces(path)[0].vertices[0, 8:].tolist() == [1, 0.5, 0]


def test_convert_overwrites_only_when_asked(tmp_path):
    write(tmp_path / "bot.urdf", link("base", inertial(3)), *ARM[1:])
    (tmp_path / "bot.yaml").write_text("mine")
    refused = run("ambf", "convert", "bot.urdf", cwd=tmp_path)
    assert (refused.returncode, (tmp_path / "bot.yaml").read_text()) == (1, "mine") and "--force" in refused.stderr
    assert run("ambf", "convert", "bot.urdf", "--force", "--base", "free", cwd=tmp_path).stdout == "Wrote bot.yaml\n"
    assert read_model(tmp_path / "bot.yaml").objects[0].mass == 3


@pytest.mark.parametrize(("name", "message"), [("absent.stl", "--skip-missing"), ("cut.stl", "cut short")])
def test_a_conversion_that_fails_writes_nothing(tmp_path, name, message):
    (tmp_path / "cut.stl").write_bytes(cube_at(tmp_path / "good.stl").read_bytes()[:200])
    links = link("base", part("visual", mesh("good.stl"))), link("arm", inertial(), part("visual", mesh(name)))
    result = run("ambf", "convert", write(tmp_path / "bot.urdf", *links, ARM[2]), tmp_path / "out" / "bot.yaml")
    assert result.returncode == 1 and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_launch_file_and_check_take_a_urdf(tmp_path):
    write(tmp_path / "bot.urdf", *ARM)
    (tmp_path / "world.yaml").write_text("gravity: {x: 0, y: 0, z: -1}")
    (tmp_path / "launch.yaml").write_text("world config: world.yaml\nmultibody configs: [bot.urdf]")
    with World() as world:
        world.load_launch(tmp_path / "launch.yaml", [0, 0])
        assert list(by_name(world.bodies)) == ["base", "arm", "base1", "arm1"]
    assert "0  elbow  revolute, -2 to 2" in run("ambf", "check", "--strict", tmp_path / "bot.urdf").stdout


def test_a_chain_deeper_than_pythons_stack_is_read(tmp_path):
    count = sys.getrecursionlimit() + 10
    links = (link(f"l{n}") for n in range(count + 1))
    path = write(tmp_path / "bot.urdf", *links, *(joint(f"j{n}", "fixed", f"l{n}", f"l{n + 1}") for n in range(count)))
    assert len(translate_urdf(path).keys["joints"]) == count
