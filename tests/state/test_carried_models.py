"""A snapshot opens by itself, whatever has become of the files that its world was loaded from."""

import shutil

import numpy as np
import pytest
import trimesh

from adf import ROOT, attached, body, box, rays, state_of, write_model
from ambf_sim import CommandError, Snapshot, World, library


def goes_on_alike(world, path):
    world.snapshot().save(path)
    with World.from_snapshot(path) as opened:
        assert (opened.models, list(opened.bodies), opened.time) == (world.models, list(world.bodies), world.time)
        for each in (world, opened):
            each.step(100)
        assert np.array_equal(state_of(opened), state_of(world))
        opened.snapshot().save(path)
        world.snapshot()
    with World.from_snapshot(path) as again:
        for each in (world, again):
            each.step(20)
        return np.array_equal(state_of(again), state_of(world))


def test_it_opens_after_its_files_have_changed_and_gone(tmp_path):
    (folder := tmp_path / "lab").mkdir()
    trimesh.creation.box((0.1, 0.2, 0.3)).export(folder / "crate.stl")
    model = write_model(folder / "m.yaml", {"crate": body(at=(0, 0, 0.16), rpy=(0.1, 0, 0), mesh="crate.stl")})
    with World(timestep=0.002, namespace="/lab") as world:
        world.load_launch(library.LAUNCH_FILE)
        world.load(model, scale=2.0)
        trimesh.creation.box((1, 1, 1)).export(folder / "crate.stl")
        world.load(model)
        shutil.rmtree(folder)
        world.step(30)
        assert goes_on_alike(world, tmp_path / "saved")


def test_it_repeats_removals_and_changes_to_the_scene_graph(model_file, tmp_path):
    bodies = {"cart": box(at=(0, 0, 1)), "flag": body(0, (1, 0, 1)), "spare": box(at=(2, 0, 0)), "post": body(0)}
    model = model_file(bodies, sensors={"eye": attached("Proximity", "post", range=5, array=rays((0, 0, 1)))})
    with World() as world:
        first, _ = world.load(model), world.load(model)
        world.remove(first)
        world.node("flag1").reparent("cart1")
        world.node("eye1").reparent("cart1")
        world.node("spare1").remove()
        world.vary("cart1", mass=3)
        assert goes_on_alike(world, tmp_path / "saved")
        with World.from_snapshot(tmp_path / "saved") as opened:
            assert [each.object.name for each in opened.node("cart1").children] == ["/ambf/env/flag1", "/ambf/env/eye1"]
            assert opened["cart1"].mass == 3 and "spare" not in opened


@pytest.mark.parametrize("model", ["suturing", "suction", "car", "human_arm"])
def test_the_librarys_scenes_open_by_themselves(model, tmp_path):
    with World() as world:
        world.load(model)
        world.step(20)
        assert goes_on_alike(world, tmp_path / "saved")


def test_models_that_have_come_and_gone_are_not_carried(model_file, tmp_path):
    with World() as world:
        world.load(model_file({"crate": box()}))
        world.snapshot().save(tmp_path / "before")
        for _ in range(3):
            names = [world.load("arm"), world.load("car")]
            for name in names:
                world.remove(name)
        world.snapshot().save(tmp_path / "after")
    assert (tmp_path / "after").stat().st_size == pytest.approx((tmp_path / "before").stat().st_size, abs=50)


def test_opening_it_runs_no_plugin_file(model_file, tmp_path):
    init = f"def init(self, *_): open({str(tmp_path / 'ran')!r}, 'w').close()"
    (tmp_path / "p.py").write_text(f"from ambf_sim.extend import Plugin\nclass P(Plugin):\n {init}")
    with World(allow_plugins=True) as world:
        world.load(model_file({"crate": box()}, plugins=[{"name": "P", "filename": str(tmp_path / "p.py")}]))
        world.snapshot().save(tmp_path / "saved")
    (tmp_path / "ran").unlink()
    with World.from_snapshot(tmp_path / "saved") as opened:
        assert "crate" in opened and not (tmp_path / "ran").exists()


def test_a_snapshot_of_version_2_says_that_it_has_no_models():
    with pytest.raises(CommandError, match="carries no models"):
        World.from_snapshot(Snapshot.load(ROOT / "tests" / "stored" / "slab_version2.snapshot"))
