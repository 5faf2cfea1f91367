"""What is made in Blender, judged by the simulator and by trimesh."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import MODELS, ROOT, attached, body, box, ghost, joint, xyz
from ambf_sim import World
from ambf_sim.description.adf.model import read_model
from blender import BlenderError
from exported import keys_in, matrix_in, mesh_in, values_in


def test_a_new_mesh_gets_two_resolutions_its_scale_and_its_texture(blender, out):
    blender("""
        ball = make("body", "../a: b", "uv_sphere", segments=64, ring_count=32)
        ball.scale, ball.ambf.most_triangles = (-1, 2, 3), 300
        material, image = bpy.data.materials.new("skin"), bpy.data.images.new("skin", 4, 4)
        material.use_nodes = True
        texture = material.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
        ball.data.materials.append(material)
    """)
    assert blender.export(out) == [
        "'../a: b' has an unapplied scale. It is exported as seen. Use Object > Apply > Scale."
    ]
    high, low = (mesh_in(out, name, "BODY ../a: b") for name in ("high", "low"))
    assert (len(high.faces), len(low.faces)) == (3968, pytest.approx(300, abs=2))
    assert (high.volume, low.volume) == (pytest.approx(8 * np.pi, rel=0.01), pytest.approx(8 * np.pi, rel=0.06))
    assert high.visual.material.image.size == (4, 4)
    assert {path.parent.name for path in out.parent.rglob("*.obj")} == {"high_res", "low_res"}


def test_collision_shapes_are_exported_where_they_are_drawn(blender, out):
    blender("""
        make("body", "brick", size=0.2, location=(0, 0, 1), rotation=(0, 0, 1))
        first, second = add("shape", "brick"), add("shape", "brick")
        first.scale.x = 2
        second.ambf.shape.shape, second.ambf.shape.geometry_axis = "cone", "y"
        second.ambf.shape.geometry_height = 0.3
        second.location, second.name = (0, 0.4, 0), "tip"
    """)
    blender.export(out)
    first, second = read_model(out).objects[0].collision
    assert (first.kind, first.size) == ("box", (0.4, 0.2, 0.2))
    assert (second.kind, second.axis, second.height, second.offset.position) == ("cone", 1, 0.3, (0, 0.4, 0))
    apex = Rotation.from_rotvec((0, 0, 1)).apply((0, 0.55, 1))
    assert np.linalg.norm(blender("return seen('tip')") - apex, axis=1).min() < 1e-6


def test_sensors_actuators_ghosts_cameras_and_lights_are_where_they_are_drawn(blender, out):
    blender("""
        make("body", "wall", size=1, location=(2, 0, 0)).ambf.body.mass = 0
        make("body", "post", size=0.1, location=(0, 0, 0.2), rotation=(0.3, 0.2, 1)).ambf.body.mass = 0
        add("sensor", "post", at=(0.5, 0, 0), turn=(0, np.pi / 2, 0)).ambf.sensor.range = 2
        add("actuator", "post", at=(0, 0.3, 0)).ambf.actuator.type = "Blade"
        make("ghost", "zone", size=0.2, location=(0, 1, 0)).ambf.parent_name = "post"
        bpy.ops.object.camera_add(location=(1, 2, 3), rotation=(1, 0.2, 0.5))
        ambf.make(kind="camera")
        part("Camera").data.angle_y, part("Camera").ambf.parent_name = 0.9, "post"
        bpy.ops.object.light_add(type="SPOT", location=(0, 1, 2), rotation=(0.4, 0.1, 0))
        ambf.make(kind="light")
        part("Spot").data.spot_size = 1
    """)
    blender.export(out)
    drawn = {
        name: matrix_in(blender, name) for name in ("post", "post sensor", "post actuator", "zone", "Camera", "Spot")
    }
    values, carrier = values_in(out), drawn["post"]
    camera, light = values["CAMERA Camera"], values["LIGHT Spot"]
    eye, target, up = (np.array(list(camera[key].values())) for key in ("location", "look at", "up"))
    assert carrier @ (*eye, 1) == pytest.approx((1, 2, 3, 1), abs=1e-5)
    assert carrier @ (*(eye - target), 0) == pytest.approx(
        np.linalg.norm(eye - target) * drawn["Camera"][:, 2], abs=1e-5
    )
    assert carrier @ (*up, 0) == pytest.approx(drawn["Camera"][:, 1], abs=1e-5)
    assert light["direction"] == pytest.approx(xyz(-drawn["Spot"][:3, 2]), abs=1e-5)
    assert (camera["field view angle"], light["cutoff angle"]) == pytest.approx((0.9, 0.5))
    with World() as world:
        world.load(out)
        world.step()
        assert world["postsensor"].measurements == pytest.approx([0.5], abs=0.001)
    blender.start_afresh()
    blender.load(out)
    for name, matrix in drawn.items():
        columns = slice(2 if name == "Spot" else 0, 4)  # ADF gives a light a direction, but no roll
        assert matrix_in(blender, name)[:, columns] == pytest.approx(matrix[:, columns], abs=1e-5)


def test_a_file_can_refer_to_bodies_of_another(blender, model_file, out):
    blender.load(model_file({"post": body(0, (1, 0, 0))}, namespace="/first/"))
    blender.load(source := model_file({}, ghost_objects={"zone": ghost(at=(0, 1, 0), parent="first/post")}))
    assert matrix_in(blender, "zone")[:3, 3] == pytest.approx((1, 1, 0))
    blender.export(out, model=source.stem)
    assert keys_in(out) == keys_in(source)


def test_soft_bodies_are_made_of_a_sheet_a_solid_and_a_line(blender, out):
    blender("""
        sheet = make("soft_body", "sheet", "grid", size=0.1, x_subdivisions=4, y_subdivisions=4)
        sheet.vertex_groups.new(name="Fixed nodes").add([0, 4], 1, "REPLACE")
        make("soft_body", "pad", size=0.04, location=(1, 0, 0)).ambf.soft_body.tissue_element_size = 0.02
        add("anchor", "pad").location.z = 0.03
        bpy.ops.curve.primitive_nurbs_path_add(radius=0.05, location=(2, 0, 0))
        ambf.make(kind="soft_body")
    """)
    corners = np.array(blender("return seen('sheet')[[0, 4]]"))
    line = np.array(blender("return [each.co for each in part('NurbsPath').to_mesh().vertices]"))[[0, -1]] + (2, 0, 0)
    blender.export(out)
    with World() as world:
        world.load(out)
        sheet, pad, thread = world["sheet"], world["pad"], world["NurbsPath"]
        assert thread.positions[[0, -1]] == pytest.approx(line, abs=1e-6)
        world.step(100)
        assert sheet.positions[sheet.positions[:, 2] == 0] == pytest.approx(corners, abs=1e-7)
        assert pad.positions[:, 2].max() == pytest.approx(0.02)
        assert thread.positions[:, 2].max() < -0.03


def test_the_fixed_nodes_of_a_3ds_file_are_the_same_vertices_after_an_edit(blender, corpus, out):
    blender.load(source := MODELS / "sb" / "cloth.yaml")
    blender("part('cloth').vertex_groups['Fixed nodes'].add([7], 1, 'REPLACE')")
    drawn = np.array(blender("return seen('cloth')"))
    blender.export(out)
    assert values_in(out)["BODY Cloth"]["config"]["fixed nodes"] == [0, 7]
    for path in (source, out):
        with World() as world:
            world.load(path)
            assert world["cloth"].positions == pytest.approx(drawn, abs=1e-6)


def test_export_warns_by_name(blender, out):
    blender("""
        make("body", "sound")
        make("body", "weightless").ambf.body.mass = 0
        make("body", "stiff").ambf.body.inertia = 1, 0, 1
        make("body", "stretched").scale.z = 2
    """)
    warnings = sorted(" ".join(each.split()[:4]).rstrip(",") for each in blender.export(out))
    assert warnings == ["'stiff' has zero inertia", "'stretched' has an unapplied", "'weightless' has no mass"]


def test_export_warns_of_what_it_leaves_out(blender, model_file, out):
    blender.load(model_file({"brick": box()}))
    blender("""
        select("brick")
        bpy.ops.object.duplicate()
        part("brick shape").data.vertices[0].co.x -= 0.02
        bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection
        bpy.ops.mesh.primitive_cone_add()
        part("Cone").parent, bpy.context.scene.unit_settings.scale_length = part("brick"), 0.001
    """)
    warnings = "\n".join(blender.export(out))
    for each in ("'brick.001' lacks the collision", "mesh of 'brick shape'", "'Cone' is no part", "Scale is 0.001"):
        assert each in warnings


@pytest.mark.parametrize("kind", ["box", "cone", "plane"])
def test_a_shape_stays_where_it_is_when_its_transform_is_applied(blender, out, kind):
    script = """
        make("body", "brick").ambf.body.mass = 0
        shape = add("shape", "brick")
        shape.ambf.shape.shape = kind
        shape.location, shape.rotation_euler, shape.scale = (0.1, 0.2, 1), (0.3, 0.4, 0.5), (2, 2, 3)
    """
    blender(script, kind=kind)
    blender.export(out)
    drawn = np.array(blender("return seen('brick shape')"))
    (before,) = read_model(out).objects[0].collision
    for then in ("pass", "part('brick shape').ambf.shape.shape = kind"):
        blender(f"bpy.ops.object.transform_apply(); {then}", kind=kind)
        assert len(blender.export(out, overwrite=True)) == 1  # that it is static
        (after,) = read_model(out).objects[0].collision
        assert after.offset.matrix == pytest.approx(before.offset.matrix, abs=1e-5)
        assert (*after.size, after.radius, after.height) == pytest.approx(
            (*before.size, before.radius, before.height), rel=1e-5
        )
        assert blender("return seen('brick shape')") == pytest.approx(drawn, abs=1e-5)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_mirrored_cone_and_sensor_point_as_they_are_drawn(blender, out, axis):
    script = """
        brick = make("body", "brick")
        add("sensor", "brick")
        shape = add("shape", "brick").ambf.shape
        shape.shape, shape.geometry_axis, brick.scale.y = "cone", "xyz"[axis], -1
    """
    blender(script, axis=axis)
    blender.export(out)
    brick, sensor = read_model(out).objects
    assert (brick.location.matrix @ brick.collision[0].offset.matrix)[axis, axis] == pytest.approx(1)
    assert (brick.location.matrix @ sensor.location.matrix)[2, 2] == pytest.approx(1)


@pytest.mark.parametrize("hide", ["brick.hide_viewport", "bpy.context.view_layer.layer_collection.children[0].exclude"])
def test_a_hidden_body_keeps_its_modifiers(blender, out, hide):
    blender(f"brick = make('body', 'brick'); brick.modifiers.new('more', 'ARRAY'); {hide} = True")
    blender.export(out)
    assert mesh_in(out, "high", "BODY brick").extents == pytest.approx((4, 2, 2))
    assert blender("return bpy.data.objects.keys()") == ["brick"]


def test_the_files_of_visual_and_collision_parts_and_of_volumes_are_kept(blender, model_file, tmp_path, out):
    (tmp_path / "art").mkdir()
    trimesh.creation.box().export(tmp_path / "art" / "brick.stl")
    (tmp_path / "art" / "skin.png").write_bytes(b"skin")
    parts = {
        "visual parts": [{"mesh": "brick.stl", "texture": "skin.png"}],
        "collision parts": [{"mesh": "art\\brick.stl"}],
    }
    scan = {"name": "scan", "images": {"prefix": "slice"}}
    blender.load(model_file({"brick": {"mass": 1} | parts}, high_resolution_path="art", volumes=["scan"], scan=scan))
    assert not [each for each in blender.export(out) if "brick" in each]
    brick, volume = read_model(out).objects
    (visual,), (collision,) = brick.visual_parts, brick.collision_parts
    assert visual.texture.read_bytes() == b"skin"
    assert all(out.parent in path.parents for path in (visual.texture, visual.geometry.path, collision.geometry.path))
    assert volume.image_folder.resolve() == tmp_path.resolve()


def test_files_of_different_names_do_not_share_their_meshes(blender, tmp_path):
    blender("make('body', 'brick')")
    for name in ("手臂", "机器", "my arm", "my_arm"):
        blender.export(path := tmp_path / f"{name}.yaml")
        assert read_model(path).objects[0].collision.path.parents[1].name == f"{name}_meshes"


def test_a_model_inside_another_keeps_its_own_parts(blender, out):
    blender("""
        make("body", "outer")
        ambf.new_model()
        make("body", "inner")
        outer, inner = bpy.data.collections
        bpy.context.scene.collection.children.unlink(inner)
        outer.children.link(inner)
    """)
    for name in ("inner", "outer"):
        blender("select(name)", name=name)
        blender.export(out, overwrite=True)
        assert values_in(out)["bodies"] == [f"BODY {name}"]


def test_adding_a_part_leaves_edit_mode_and_an_empty_curve_is_a_body_without_a_mesh(blender, out):
    script = (
        "make('body', 'brick'); bpy.ops.object.editmode_toggle(); ambf.add(kind='sensor'); return part('brick').mode"
    )
    assert blender(script) == "OBJECT"
    blender("bpy.ops.curve.primitive_nurbs_path_add(); part('NurbsPath').data.splines.clear(); ambf.make(kind='body')")
    blender.export(out)
    assert "mesh" not in values_in(out)["BODY NurbsPath"]


def test_export_overwrites_only_when_asked_and_writes_all_or_nothing(blender, out):
    blender("make('body', 'brick')")
    mesh = out.parent / "model_meshes" / "low_res" / "brick.obj"
    mesh.parent.mkdir(parents=True)
    mesh.write_text("mine")
    with pytest.raises(BlenderError, match=r"would overwrite .*Tick Overwrite"):
        blender.export(out)
    blender("select('brick'); ambf.set_key(key='restitution', value='bouncy')")
    with pytest.raises(BlenderError, match=r"nothing was written: model.yaml.*'BODY brick', key 'restitution'"):
        blender.export(out, overwrite=True)
    assert [path.read_text() for path in out.parent.rglob("*") if path.is_file()] == ["mine"]
    blender("ambf.set_key(key='restitution', value='')")
    blender.export(out, overwrite=True)
    assert len(mesh_in(out, "low", "BODY brick").faces) == 12


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("ambf.import_adf(filepath='absent.yaml')", "no such file"),
        ("export('unwritten.yaml')", "the scene has no model"),
        ("ambf.make(kind='body')", "select a mesh"),
        ("make('body', 'one'); ambf.add(kind='joint')", "a joint needs two bodies"),
        ("make('body', 'flat').scale.z = 0; export('unwritten.yaml')", "'flat' has a scale of 0"),
        ("make('body', 'flat').scale.z = 0; ambf.add(kind='sensor')", "'flat' has a scale of 0"),
        ("make('body', 'one'); export('x' * 300)", "File name too long"),
        ("ambf.import_adf(filepath='arm.urdf')", "is a URDF.*ambf convert"),
        ("make('soft_body', 'a'); ambf.set_key(key='anchors', value='[{shape: box}]')", "Press Anchor"),
        ("make('body', 'one'); ambf.set_key(key='a', value='[1,')", "The value.*invalid YAML"),
        ("make('body', 'one'); ambf.set_key(key='location', value='1')", "follows from the scene"),
        ("make('soft_body', 'a').ambf.soft_body.material = 'thread'; export('unwritten.yaml')", "one open line"),
        ("make('body', 'new').ambf.format = 2; export('unwritten.yaml')", "'new' was saved in format 2.*update it"),
    ],
)
def test_bad_input_is_explained(blender, script, message):
    with pytest.raises(BlenderError, match=f"RuntimeError: Error: .*{message}"):
        blender(script)


def test_every_row_of_every_panel_is_drawn_and_writes_a_key_that_the_simulator_knows(blender, model_file, out):
    bodies, sheet = (
        {"a": box(), "b": body(shape="box", geometry=xyz((1, 1, 1)))},
        {"shape": "box", "geometry": xyz((1, 1, 0))},
    )
    source = model_file(
        bodies,
        {"hinge": joint("revolute", "a", "b")},
        soft_bodies={"soft": sheet | {"anchors": [sheet]}, "line": {"thread": {"radius": 0.001, "length": 1}}},
        sensors={"eye": attached("Proximity", "a"), "cell": {"type": "ForceTorque", "joint": "hinge"}},
        actuators={"hook": attached("Constraint", "a")},
        ghost_objects={"zone": ghost() | sheet},
        cameras=["view"],
        view={"name": "view"},
        lights=["lamp"],
        lamp={"name": "lamp"},
    )
    blender.load(source)
    script = """
        from ambf_sim.kinds import KINDS
        keys, storage, tables = (sys.modules[f"{ADDON}.{name}"] for name in ("keys", "storage", "tables"))
        unseen, unknown = {(kind, id(row)): row.name for kind, rows in tables.TABLES.items() for row in rows}, []

        def try_rows(holder):
            kind, original = holder.ambf.kind, holder.ambf.block
            view = getattr(holder.ambf, kind)
            for row in tables.TABLES[kind]:
                if (kind, id(row)) in unseen and row.when(storage.keys_of(holder)):
                    del unseen[kind, id(row)]
                    assert row.name in draw_panels()
                    before, value = holder.ambf.block, getattr(view, row.name)
                    is_switch = row.name.startswith("has_")
                    for choice in getattr(row, "choices", None) or [is_switch or value]:
                        holder.ambf.block = before
                        setattr(view, row.name, choice)
                        assert choice is value or getattr(view, row.name) == choice or choice == "mesh"
                        if kind in storage.LISTS:
                            values = storage.keys_of(holder)
                            references = addon.operators.models.references_of(holder, values)
                            block = keys.block_of(dict.fromkeys(references, "a") | values, holder.name)
                            KINDS.by_key()[storage.LISTS[kind]].resolve("read")(block, keys.NO_FOLDERS)
                            for each in block.document._blocks.values():
                                unknown.extend(key for key, _ in each.unknown_keys())
                        try_rows(holder)
            holder.ambf.block = original

        for name in ("b", "line", *bpy.data.objects.keys()):
            select(name)
            try_rows(part(name))
        try_rows(bpy.data.collections[0])
        return list(unseen.values()), unknown
    """
    assert blender(script) == [[], []]


def test_a_blend_file_of_format_1_still_exports(blender, out):
    blender(
        "bpy.ops.wm.open_mainfile(filepath=path)", path=ROOT / "tests" / "stored" / "blend_files" / "version1.blend"
    )
    blender.export(out)
    with World() as world:
        world.load(out)
        assert (world["/ambf/env/bob"].mass, world["/ambf/env/post"].joint_names) == (2, ["swing"])
        assert world["/ambf/env/bob"].position == pytest.approx((0.5, 0, 1))
