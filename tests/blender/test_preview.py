"""The add-on's preview, which runs a simulator."""

import os
import sys

import psutil
import pytest

from adf import ARM, G
from blender import BlenderError


def test_a_soft_body_that_is_duplicated_in_the_preview_is_put_back_too(blender):
    script = """
        sheet = make("soft_body", "sheet", "plane")
        addon.session.display.show_surface(sheet, None, np.eye(3), [[0, 1, 2]])
        bpy.ops.object.duplicate()
        ambf.stop_preview()
        return [(each.display_type, each.hide_render) for each in bpy.data.objects]
    """
    assert blender(script) == [["TEXTURED", False]] * 2


def test_the_preview_drops_a_body_and_leaves_no_trace(blender, tmp_path, out):
    blender("""
        make("body", "ball", size=0.1, location=(0, 0, 1)).ambf.body.damping_linear = 0
        part("ball").ambf.body.collision_mesh_type = "CONVEX_HULL"
    """)
    blender.export(before := tmp_path / "model.yaml")
    time, height = blender("ambf.start_preview(); return play(0.2), seen('ball')[:, 2].mean()")
    assert height == pytest.approx(1 - G * time * (time + 0.001) / 2, abs=1e-5)
    assert "Restart" in blender("return draw_panels()")
    blender.export(out)
    assert out.read_text() == before.read_text()
    landed = "bpy.context.scene.ambf.has_floor = True; await_restart(); play(0.8); return seen('ball')[:, 2].mean()"
    assert blender(landed) == pytest.approx(0.05, abs=0.003)
    blender("bpy.ops.wm.save_as_mainfile(filepath=path, copy=True); play(0.9)", path=tmp_path / "saved.blend")
    process = psutil.Process(blender("return addon.session.current()._process._child.pid"))
    traces = "return seen('ball')[:, 2].mean(), bpy.data.objects.keys(), len(part('ball').constraints)"
    assert blender(f"ambf.stop_preview(); {traces}") == [pytest.approx(1), ["ball"], 0]
    assert not process.is_running()
    assert blender(f"bpy.ops.wm.open_mainfile(filepath=path); {traces}", path=tmp_path / "saved.blend")[1:] == [
        ["ball"],
        0,
    ]


def test_in_the_preview_a_stiffer_cloth_sags_less_and_a_joint_is_driven(blender):
    blender.load(ARM)
    soft, stiff, elbow = blender("""
        sheet = make("soft_body", "sheet", "grid", size=0.2, x_subdivisions=6, y_subdivisions=6, location=(2, 0, 0))
        sheet.vertex_groups.new(name="Fixed nodes").add([*range(7), *range(42, 49)], 1, "REPLACE")
        sheet.ambf.soft_body.cloth_youngs_modulus, sheet.ambf.soft_body.cloth_drag = 10000, 30
        part("elbow").ambf.is_driven, part("elbow").ambf.goal = True, 0.6
        ambf.start_preview()
        play(0.5)
        soft = -seen("sheet (preview)")[:, 2].min()
        sheet.ambf.soft_body.cloth_youngs_modulus = 80000
        await_restart()
        play(1.5)
        stiff = -seen("sheet (preview)")[:, 2].min()
        turn = part("elbow").parent.matrix_world.inverted() @ part("elbow").ambf.target.matrix_world
        ambf.stop_preview()
        assert sheet.display_type == "TEXTURED" and not seen("sheet")[:, 2].any()
        return soft, stiff, turn.to_quaternion().angle
    """)
    assert soft / stiff == pytest.approx(2, rel=0.15)  # a taut membrane sags as the cube root of load over stiffness
    assert elbow == pytest.approx(0.6, abs=0.02)


def test_the_preview_waits_for_a_mistake_to_be_mended_and_says_when_the_simulator_dies(blender):
    script = """
        make("body", "ball").ambf.body.has_collision_mesh = False
        ambf.start_preview()
        ambf.set_key(key="mass", value="heavy")
        play_until(lambda: any("key 'mass'" in each for each in addon.session.messages.preview))
        part("ball").ambf.body.mass = 1
        play(0.01)
        addon.session.current()._process._child.kill()
        while addon.session.tick():
            time.sleep(0.01)
        return addon.session.messages.preview[0], len(bpy.data.objects)
    """
    message, count = blender(script)
    assert (message.startswith("the simulator ended"), count) == (True, 1)


def test_the_preview_finds_the_simulator_on_the_path_or_names_the_fix(blender, tmp_path):
    script = """
        make("body", "ball")
        saved = dict(os.environ)
        os.environ.update(PATH=path, AMBF_PYTHON="")
        try:
            ambf.start_preview()
            ambf.stop_preview()
        finally:
            os.environ.update(saved)
    """
    with pytest.raises(BlenderError, match=r"needs a Python that has ambf-sim.*pip install.*Preferences"):
        blender(script, path=os.path.dirname(blender("return sys.executable")))
    (tmp_path / "ambf_simulator").symlink_to(os.path.join(os.path.dirname(sys.executable), "ambf_simulator"))
    blender(script, path=tmp_path)
