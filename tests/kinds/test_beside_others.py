"""Packages' kinds beside each other and the built-in ones, and what is said when a package makes a mistake."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np
import pytest

from adf import attached, box, rays, write_model
from ambf_sim import AmbfError, World, extend
from ambf_sim.kinds import KINDS
from journals import Tape
from soft import tissue


class Grains(NamedTuple):
    positions: Annotated[np.ndarray, extend.Field(("grains", 3), "m")]


class Still(extend.Solver):
    def __init__(self, states, coupler):
        self.states, self.coupler = dict(states), coupler

    def step(self):
        pass

    def state_of(self, member):
        return self.states[member]


def solver(base=Still, **methods):
    return type("Sandy", (base,), methods)


def kind(name="sand", height=1.0, **pieces):
    spec = dataclass(frozen=True, kw_only=True, eq=False)(type("Spec", (extend.ObjectSpec,), {"kind": name}))

    def parts(arrival):
        start = Grains(np.array([[0, 0, height]]))
        return {entry: extend.SimplePart(each, start) for entry, each in arrival.specs(spec).items()}

    def read(block, context):
        return spec(**extend.read_common(block, context))

    usual = extend.Kind(name=name, key=name, read=read, parts=parts, solver=Still, create=extend.MatterObject)
    return replace(usual, **pieces)


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Loads an object of each kind, and a crate with sensors, as a process would that knows only these kinds."""
    built_in = dict(KINDS._kinds)

    def into(world, *kinds, **more):
        monkeypatch.setattr(KINDS, "_kinds", dict(built_in))
        for each in kinds:
            extend.register_kind(each)
        sensors = {"skin": attached("contact", "crate"), "eye": attached("proximity", "crate", array=rays((0, 0, 1)))}
        path = write_model(tmp_path / "model.yaml", {"crate": box(at=(5, 0, 0))}, sensors=sensors, **more)
        blocks = (f"{each.key}: [my {each.key}]\nmy {each.key}: {{name: {each.key}}}\n" for each in kinds)
        path.write_text(path.read_text() + "".join(blocks))
        world.load(path)

    return into


@pytest.fixture
def world():
    with World(gravity=(0, 0, 0)) as world:
        yield world


def test_a_snapshot_opens_whatever_the_order_in_which_its_kinds_were_registered(load, world, tmp_path):
    sand, grit = kind("sand", 1.0), kind("grit", 2.0)
    load(world, sand, grit)
    world.snapshot().save(tmp_path / "saved")
    with World() as other:
        load(other, grit, sand)
        other.restore(tmp_path / "saved")
        assert [other[name].state.positions[0, 2] for name in ("sand", "grit")] == [1, 2]


def test_a_solver_may_derive_from_that_of_another_kind(load, world):
    derived = solver()
    load(world, kind("grit", solver=derived), kind("sand"))
    assert [type(world[name].solver) for name in ("grit", "sand")] == [derived, Still]


def test_a_solver_finds_the_rigid_bodies_while_it_is_made(load, world):
    class Looking(Still):
        def __init__(self, states, coupler):
            super().__init__(states, coupler)
            self.found = [(body.spec.name, coupler.motion(body).centre[0]) for body in coupler.body_rows]

    load(world, kind(solver=Looking))
    assert world["sand"].solver.found == [("crate", 5)]


def test_tissue_that_a_solver_s_ray_hits_takes_its_push(load, world):
    def press(self):
        hits = self.coupler.cast(np.array([[0.0, 0, 1]]), np.array([[0.0, 0, -1]]))
        self.coupler.push(hits.bodies[0], (0, 0, -0.01), at=hits.points[0])

    load(world, kind(solver=solver(step=press)), soft_bodies={"liver": tissue((0.04, 0.04, 0.04))})
    world.step(20)
    assert world["liver"].masses @ world["liver"].velocities[:, 2] == pytest.approx(-0.01 * world.time, rel=0.05)


def test_touches_given_as_arrays_are_saved(load, world, tmp_path):
    def touches(self, body, within):
        return {part: [extend.Touch(np.zeros(3), np.eye(3)[2], 0, np.ones(3))] for part in self.states}

    load(world, kind(solver=solver(touches=touches)))
    world.snapshot().save(tmp_path / "saved")
    world.restore(tmp_path / "saved")
    assert world["skin"].force.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("state", "cause"),
    [(Grains(np.zeros((1, 3), np.float32)), "Grains.*positions.*float32"), ((np.zeros((1, 3)),), "Sandy.state_of")],
)
def test_a_state_that_could_not_be_read_back_does_not_replace_a_good_file(load, world, tmp_path, state, cause):
    load(world, kind(solver=solver()))
    world.snapshot().save(tmp_path / "saved")
    world["sand"].solver.states[world["sand"].part] = state
    with pytest.raises(AmbfError, match=cause):
        world.snapshot().save(tmp_path / "saved")
    World.from_snapshot(tmp_path / "saved").close()


def test_a_state_that_a_script_sets_is_recorded(load, world):
    load(world, kind())
    tape = Tape(world)
    world["sand"].set_state(Grains(np.ones((2, 3))))
    world.step(2)
    assert tape.first_difference() is None


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ({"parts": lambda arrival: []}, "parts of the kind 'sand'"),
        ({"parts": lambda arrival: {}}, "no part for '/ambf/env/sand'"),
        ({"create": lambda entry, site: 3}, "create of the kind 'sand'"),
        ({"solver": None}, "solver of the kind 'sand' is missing"),
        ({"shown": "nowhere:Grains"}, "shown of the kind 'sand'"),
    ],
)
def test_a_wrong_piece_is_named_and_the_load_changes_nothing(load, world, pieces, cause):
    with pytest.raises(AmbfError, match=cause):
        load(world, kind(**pieces))
    world.step(20)
    assert not world.models and not world.bodies


@pytest.mark.parametrize(
    ("method", "answer"),
    [
        ("nearer_hits", None),
        ("touches", [1]),
        ("touches", {0: [extend.Touch((0, 0, 0), (0, 0, 1), 0, 1.0)]}),
        ("diverged", True),
    ],
)
def test_a_solver_s_wrong_answer_is_named(load, world, method, answer):
    load(world, kind(solver=solver(**{method: lambda *_: answer})))
    with pytest.raises(AmbfError, match=f"Sandy.{method} must return"):
        world.step(20)
        _ = world["skin"].contacts, world["eye"].measurements


def test_a_build_that_fails_is_tried_again(load, world):
    class Shy(extend.MatterObject):
        is_ready = False

        def on_build(self):
            if not self.is_ready:
                raise RuntimeError("not yet")

    load(world, kind(create=Shy))
    with pytest.raises(RuntimeError, match="not yet"):
        world.step()
    world["sand"].is_ready = True
    world.step(20)
    assert world.time == pytest.approx(0.02)


def test_a_snapshot_of_a_kind_that_is_not_installed_names_it(load, world):
    load(world, kind())
    saved = world.snapshot()
    del KINDS._kinds["sand"]
    with pytest.raises(AmbfError, match="unknown kind: 'sand'"):
        World.from_snapshot(saved)


def test_a_recording_warns_of_an_object_that_shows_another_record_than_it_declares(load, world, tmp_path, caplog):
    load(world, kind(shown=extend.Rods))
    with world.record(tmp_path / "run.bag"):
        world.step(20)
    assert "is Rods, but its object shows a Grains" in caplog.text
