"""What the author of a kind is told about the slips that are easiest to make."""

import dataclasses
import importlib.util
import sys
from pathlib import Path

import pytest

from ambf_sim import AmbfError, DescriptionError, World, extend
from ambf_sim.kinds import KINDS
from ambf_sim.recording.opening import own_world
from ambf_sim.recording.replay import Replay
from ambf_sim.render.playback import sights_in_recording

MODEL = Path(__file__).with_name("hail_package") / "hail.yaml"


@pytest.fixture
def hail(monkeypatch):
    """The package's module. Kinds that a test registers end with it."""
    spec = importlib.util.spec_from_file_location("hail", MODEL.with_suffix(".py"))
    monkeypatch.setitem(sys.modules, "hail", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    monkeypatch.setattr(KINDS, "_kinds", dict(KINDS))
    return module


def record(hail, path, **pieces):
    extend.register_kind(dataclasses.replace(hail.HAIL, **pieces))
    with World() as world:
        world.load(MODEL)
        with world.record(path):
            world["storm"].throw(2, (0, 0, -1))
            world.step(60)
    return path


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class KindlessSpec(extend.ObjectSpec):
    pass


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (lambda hail, *given: extend.read_common(*given), "must give an ObjectSpec, not a dict"),
        (lambda hail, *given: KindlessSpec(**extend.read_common(*given)), 'needs `kind = "hail"`'),
        (lambda hail, *given: dataclasses.replace(hail.read(*given), cloud=given[0]["cloud"]), "Value in 'cloud'"),
    ],
)
def test_a_reader_that_gives_the_wrong_thing_is_named(hail, read, expected):
    extend.register_kind(dataclasses.replace(hail.HAIL, read=lambda *given: read(hail, *given)))
    with World() as world, pytest.raises(DescriptionError, match=rf"hail.yaml:\d+: .*kind 'hail' .*{expected}"):
        world.load(MODEL)


def test_a_replay_that_differs_points_to_the_missing_mark(hail, tmp_path):
    class Unmarked(extend.MatterObject):
        throw = hail.Hail.throw.__wrapped__

    with Replay(record(hail, tmp_path / "run.bag", create=Unmarked)) as replay:
        verdict = replay.run()
    assert not verdict.is_same and "the kind 'hail': by a method that lacks @command" in verdict.text


def test_a_drawing_that_fails_is_left_out_of_a_recording_with_one_warning(hail, tmp_path, caplog):
    path = record(hail, tmp_path / "run.bag", draw=lambda state: state.position)
    with own_world(path) as world:
        sights = list(sights_in_recording(world, path, 0.02))
    assert [sight.forms for sight in sights] == [{}] * 4
    (warning,) = caplog.messages
    assert "storm" in warning and "'position'" in warning and "left out" in warning


def test_a_recording_names_the_kind_that_is_not_installed(hail, tmp_path, monkeypatch):
    known = dict(KINDS)
    path = record(hail, tmp_path / "run.bag")
    monkeypatch.setattr(KINDS, "_kinds", known)
    with pytest.raises(AmbfError, match=r"unknown kind: 'hail'\. Install the package"):
        Replay(path)
