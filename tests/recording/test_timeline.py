"""Any moment of a recording can be shown, and simulated on from."""

import contextlib

import numpy as np
import pytest

from adf import attached, body, pose
from ambf_sim import AmbfError, World
from ambf_sim.recording import spool
from ambf_sim.recording.opening import own_world
from ambf_sim.recording.replay import Replay
from ambf_sim.recording.timeline import Timeline
from processes import run
from soft import slab, tissue


@pytest.fixture(params=[".bag", ".mcap"])
def eventful(request, model_file, tmp_path):
    """A recording with a cut, a load, a removal and clouds; and what was to be seen every 10 ms."""
    pad = tissue((0.04, 0.02, 0.01), anchors=[slab(0, -0.02)], element_size=0.005)
    knife = body(0) | {"location": pose((0.006, 0, 0), (0, 0, np.pi / 2))}
    edge = attached("Blade", "knife", length=0.05, width=0.03)
    happenings = {
        3: lambda: world.show_points("trail", np.eye(3)),
        5: lambda: world["edge"].actuate(),
        8: lambda: world.load("arm"),
        9: lambda: world["arm/base"].set_joint_positions({"waist": 1.0}),
        12: lambda: world.show_points("trail", np.ones((5, 3))),
        17: lambda: world.remove(world.models[-1]),
    }
    with World() as world:
        world.load(model_file({"knife": knife}, soft_bodies={"pad": pad}, actuators={"edge": edge}))
        seen, waists = [], []
        with world.record(path := tmp_path / f"run{request.param}"):
            for sample in range(21):
                world.step(10 * bool(sample))
                seen.append(world.scene.drawing.sight())
                waists.append(world["arm/base"].joint_positions[0] if "arm/base" in world else None)
                happenings.get(sample, lambda: None)()
    return path, seen, waists


@contextlib.contextmanager
def timeline_of(path):
    with own_world(path) as world, contextlib.closing(Timeline(world, path)) as timeline:
        yield timeline


def test_seeking_in_any_order_shows_what_was_there(eventful, monkeypatch):
    path, seen, waists = eventful
    monkeypatch.setattr(spool, "_IN_MEMORY", 1000)
    with timeline_of(path) as timeline:
        timeline.read_on(0.0)
        assert (len(timeline), timeline.is_read) == (1, False)
        timeline.read_on()
        assert timeline.duration == pytest.approx(0.2) and timeline.is_read
        for sample in np.random.default_rng(0).integers(21, size=60):
            sight, true = timeline.sight_at(0.01 * sample + 0.004), seen[sample]
            assert [node.name for node in sight.render_scene.nodes] == [node.name for node in true.render_scene.nodes]
            assert np.array_equal(sight.poses, true.poses)
            assert [each.points.tolist() for each in sight.clouds] == [each.points.tolist() for each in true.clouds]
            (form,), (true_form,) = sight.forms.values(), true.forms.values()
            assert np.array_equal(form.mesh.cells, true_form.mesh.cells)
            assert form.positions == pytest.approx(true_form.positions, abs=1e-6)
        first, last = (next(iter(timeline.sight_at(at).forms.values())) for at in (0.0, 0.2))
        assert len(last.positions) > len(first.positions)
        assert next(iter(timeline.sight_at(0.19).forms.values())).mesh is last.mesh
        assert timeline.joint_positions("/ambf/env/arm/base", 0.15)[0] == pytest.approx(waists[15], rel=1e-6)
        assert timeline.joint_positions("/ambf/env/arm/base", 0.02) == ()


def test_a_replay_stops_at_the_moment_that_is_shown(eventful):
    path, seen, _ = eventful
    for sample in (0, 8, 13, 20):
        with Replay(path) as replay:
            replay.run_to(0.01 * sample)
            sight = replay.world.scene.drawing.sight()
        assert np.array_equal(sight.poses, seen[sample].poses)
        assert np.array_equal(*(next(iter(each.forms.values())).positions for each in (sight, seen[sample])))
    with Replay(path) as replay, pytest.raises(AmbfError, match=r"ends at 0\.200 s, before 0\.210 s"):
        replay.run_to(0.21)


def test_the_last_sample_of_a_truncated_bag_can_be_reached(build, tmp_path):
    world = build({"ball": body(1, (0, 0, 5))})
    with world.record(path := tmp_path / "fall.bag"):
        world.step(300)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with timeline_of(path) as timeline, Replay(path) as replay:
        timeline.read_on()
        replay.run_to(timeline.duration)
        assert 0.1 < timeline.duration < 0.3
        assert np.array_equal(replay.world.scene.drawing.sight().poses, timeline.sight_at(1.0).poses)


def test_a_simulator_goes_on_from_a_recording_as_the_run_did(build, start, tmp_path):
    world = build({"ball": body(1, (0, 0, 5))})
    with world.record(path := tmp_path / "fall.bag"):
        world.step(300)
    simulator = start(f"--start-from={path}", "--start-at=0.1", "--lock-step")
    client = simulator.client()
    client.get_world_handle().step(200)
    assert client.get_obj_handle("ball").get_pos().z == world["ball"].position[2]
    assert "needs a recording" in run("ambf_simulator", "-g0", "--start-at=1").stderr
