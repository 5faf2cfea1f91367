"""The add-on, installed from its zip in a real Blender: a model comes back as it was, but for what is edited."""

import hashlib
import shutil

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import ARM, CORPUS, MODELS, ROOT, body, frame_of, joint, named
from ambf_sim import World
from ambf_sim.description.adf.model import read_model
from blender import BlenderError
from exported import keys_in, matrix_in, mesh_in, simulated, values_in

PSM1 = CORPUS / "src" / "ADF" / "PSMs" / "LND_400006_SIMPLE" / "psm1.yaml"


def test_the_zip_installs_where_none_of_our_packages_are_and_can_be_switched_off_and_on(blender):
    assert blender("return had_our_packages") is False
    assert blender("bpy.ops.preferences.addon_disable(module=ADDON); return hasattr(bpy.types.Object, 'ambf')") is False
    blender("bpy.ops.preferences.addon_enable(module=ADDON)")
    blender.load(ARM)


@pytest.mark.parametrize(
    "path",
    [
        *(MODELS / "robots" / f"blender-{name}.yaml" for name in ("psm", "kuka")),
        *(MODELS / "puzzles" / "puzzle1.yaml", PSM1, MODELS / "sb" / "cloth.yaml"),
        *(ROOT / "adf" / name for name in ("soft/cloth.yaml", "robots/psm.yaml", "car.yaml", "tweezers.yaml")),
        ROOT / "adf" / "soft" / "wound.yaml",
        ROOT / "adf" / "robots" / "psm_all_tools.yaml",
    ],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_model_comes_back_and_simulates_exactly_as_before(request, blender, out, path):
    if CORPUS in path.parents:
        request.getfixturevalue("corpus")
    blender.load(path)
    blender.export(out)
    (names, before), (new_names, after) = simulated(path), simulated(out)
    assert names == new_names
    assert np.array_equal(before, after)
    if path.parent.name != "sb":  # its duplicate keys mean something else to PyYAML
        assert keys_in(out) == keys_in(path)


def test_unknown_keys_and_every_digit_survive_a_blend_file_and_an_edit(blender, tmp_path, out):
    (tmp_path / "shaders").mkdir()
    (source := tmp_path / "odd.yaml").write_text("""# About it.
bodies: [A, '007']
spare: &spare 0.30000000000000004
shaders: {path: shaders/, vertex: a.vs, fragment: a.fs}
A:
  name: 'no'
  Mass: 0.12345678901234567
  location: {position: {x: 1000.0000001, y: 1e-3, z: *spare}, orientation: {r: 0.1, p: 1.5707963, y: 7}}
  friction: {static: 0.5, ours: [1, {deep: true}]}
  plugins: [{name: p, filename: libp.so, gain: 0x10}]
'007': {name: '007', mass: 1.50}
switched off: {name: off, mass: 2}
""")
    blender.load(source)
    blender(
        "bpy.ops.wm.save_mainfile(filepath=path); bpy.ops.wm.open_mainfile(filepath=path)", path=tmp_path / "a.blend"
    )
    blender("part('no').ambf.body.friction_static = 0.7; part('no').location.y = 0.1; part('007').ambf.body.mass = 1.5")
    blender.export(out)
    expected = keys_in(source)
    expected["A"]["friction"]["static"], expected["A"]["location"]["position"]["y"] = "0.7", "0.1"
    expected["shaders"]["path"] = "../shaders/"
    assert keys_in(out) == expected
    assert out.read_text().startswith("# About it.\n")
    assert [values_in(out)[key]["name"] for key in values_in(out)["bodies"]] == ["no", "007"]
    assert len(read_model(out).warnings) == len(read_model(source).warnings)


@pytest.mark.parametrize(
    "kind", ["revolute", "prismatic", "torsion spring", "linear spring", "fixed", "p2p", "cone twist", "six dof spring"]
)
def test_a_joint_holds_its_bodies_where_they_were_put_and_moves_as_it_is_drawn(blender, out, kind):
    script = """
        make("body", "post", size=0.1, location=(0.1, 0.2, 1), rotation=(0.3, -0.2, 2)).ambf.body.mass = 0
        make("body", "bob", size=0.1, location=(0.5, 0.1, 1.2), rotation=(-1, np.pi / 2, 0.4))
        joint = add("joint", "bob", "post", at=(0.3, 0.1, 1.1), turn=(0.5, 1.1, -0.7))
        joint.ambf.joint.type = "six dof"
        joint.ambf.joint.joint_limits_linear_low = -1, -1, -1
        joint.ambf.joint.type = kind
    """
    blender(script, kind=kind)
    blender.export(out)
    post, bob, drawn = (matrix_in(blender, name) for name in ("post", "bob", "post-bob"))
    spec = read_model(out).objects[-1]
    assert spec.type == kind
    for carrier, frame in zip((post, bob), spec.frames(1, 1), strict=True):
        columns = (0 if kind == "prismatic" else 2, 3) if spec.has_position else (0, 1, 2, 3)
        columns = (3,) if kind in ("fixed", "p2p") else columns
        assert (carrier @ frame)[:, columns] == pytest.approx(
            drawn[:, (2, 3) if spec.has_position else columns], abs=5e-6
        )
    with World(gravity=(0, 0, 0)) as world:
        world.load(out)
        world.step(20)
        assert frame_of(named(world, "bob")) == pytest.approx(bob, abs=1e-5)
        assert world.joints["/ambf/env/post-bob"].position == pytest.approx(0, abs=1e-5)


def test_moving_a_body_or_a_joint_and_changing_a_mass_change_only_their_keys(blender, model_file, out):
    bodies = {
        "post": body(0, (0, 0, 1)),
        "bob": body(1, (0.5, 0, 1)),
        "tilted": body(1, (0, 0, 0.5), (0, 0.4, 0), scale=2),
    }
    joints = {
        "swing": joint("revolute", "post", "bob", on_child=(-0.5, 0, 0), mimic={"joint": "lean"}),
        "lean": joint("revolute", "post", "tilted", at=(0, 0, -0.5)),
    }
    blender.load(source := model_file(bodies, joints))
    blender("part('bob').location.x = 0.7; part('lean').location.y = 0.2; part('bob').ambf.body.mass = 0.3")
    blender.export(out)
    expected = values_in(source)
    expected["bob"]["location"]["position"]["x"], expected["bob"]["mass"] = 0.7, 0.3
    expected["swing"]["child pivot"]["x"] = -0.7
    expected["lean"]["parent pivot"]["y"], expected["lean"]["child pivot"]["y"] = 0.2, 0.1
    assert values_in(out) == expected


def test_moving_a_whole_robot_leaves_its_joints_alone(blender, out):
    blender.load(source := ROOT / "adf" / "robots" / "psm.yaml")
    before = matrix_in(blender, "tip")
    blender("""
        handle = bpy.data.objects.new("handle", None)
        handle.location, handle.rotation_euler = (1, 2, 0), (0, 0, 1)
        for each in bpy.data.objects:
            if each.ambf.kind == "body":
                each.parent = handle
    """)
    blender.export(out)
    assert all(keys_in(out)[name] == keys_in(source)[name] for name in keys_in(source)["joints"])
    with World() as world:
        world.load(out)
        expected = Rotation.from_rotvec((0, 0, 1)).apply(before[:3, 3]) + np.array((1, 2, 0))
        assert world["psm1/tip"].position == pytest.approx(expected, abs=1e-5)


def test_renaming_copying_and_deleting_keep_references_whole(blender, model_file, out):
    bodies = {"post": body(0), "bob": body(), "spare": body()}
    blender.load(model_file(bodies, {"swing": joint("revolute", "post", "bob")}))
    blender("""
        part("bob").name = "1e3"
        select("post")
        bpy.ops.object.duplicate()
        part("swing").ambf.parent_name = "post.001"
        select("spare")
        bpy.ops.object.delete()
    """)
    blender.export(out)
    with World() as world:
        world.load(out)
        assert {name.rpartition("/")[2]: each.joint_names for name, each in world.bodies.items()} == {
            "post": [],
            "1e3": [],
            "post.001": ["swing"],
        }
    assert "spare" not in values_in(out)
    refused = "select('swing'); part('swing').ambf.child_name = 'swing'; return ' '.join(draw_panels())"
    assert "'swing' cannot be the child" in blender(refused)
    blender("select('1e3'); ambf.release()")
    with pytest.raises(BlenderError, match=r"'swing' has no child. Choose a body"):
        blender.export(out, overwrite=True)


def test_an_edited_mesh_is_written_and_the_others_are_copied(blender, model_file, tmp_path, out):
    for name in ("high", "low"):
        (tmp_path / name).mkdir()
        trimesh.creation.icosphere(3 if name == "high" else 1).export(tmp_path / name / "ball.stl")
    bodies = {name: body(0, mesh="ball.stl", scale=0.5) for name in ("kept", "edited")}
    blender.load(model_file(bodies, high_resolution_path="high", low_resolution_path="low"))
    blender("""
        select("edited")
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.transform.resize(value=(1, 1, 3))
    """)
    assert any("'edited' was edited, but still collides as" in each for each in blender.export(out))
    assert mesh_in(out, "high", "edited").extents == pytest.approx((2, 2, 6))
    for name in ("high", "low"):
        copy = out.parent / "model_meshes" / f"{name}_res" / "ball.stl"
        assert copy.read_bytes() == (tmp_path / name / "ball.stl").read_bytes()
        shutil.rmtree(tmp_path / name)
    assert any("is gone or has changed" in each for each in blender.export(out, overwrite=True))
    assert [len(mesh_in(out, name, "kept").faces) for name in ("high", "low")] == [1280, 80]
    assert mesh_in(out, "low", "kept").extents == pytest.approx((2, 2, 2))


@pytest.mark.parametrize("extension", ["obj", "ply", "glb"])
def test_mesh_files_have_the_simulators_axes(blender, model_file, tmp_path, extension):
    trimesh.creation.box(bounds=((0, 1, 2), (1, 3, 5))).export(tmp_path / f"brick.{extension}")
    blender.load(model_file({"brick": body(0, mesh=f"brick.{extension}")}))
    points = np.array(blender("return seen('brick')"))
    bounds = ((0, -5, 1), (1, -2, 3)) if extension == "glb" else ((0, 1, 2), (1, 3, 5))
    assert np.array((points.min(axis=0), points.max(axis=0))) == pytest.approx(np.array(bounds), abs=1e-6)


def test_a_gltf_mesh_that_was_saved_unturned_is_exported_as_it_is_seen(blender, model_file, tmp_path, out):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / "brick.glb")
    blender.load(model_file({"brick": body(0, mesh="brick.glb")}))
    digest = hashlib.sha256((tmp_path / "brick.glb").read_bytes()).hexdigest()
    source = """
        import json
        settings = bpy.data.objects["brick"].ambf
        notes = json.loads(settings.notes)
        notes["source"]["sha256"] = digest
        settings.notes = json.dumps(notes)
    """
    blender(source, digest=digest)
    assert any("gets Blender's copy" in each for each in blender.export(out))
    assert mesh_in(out, "high", "brick").extents == pytest.approx((1, 3, 2))
