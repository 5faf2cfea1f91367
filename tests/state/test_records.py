"""Records as plain data and as bytes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambf_sim.poses import Pose
from ambf_sim.state import codec
from ambf_sim.state.records import MisfitError, plain, typed
from ambf_sim.state.schema import Field
from ambf_sim.state.updates import UpdateReader, UpdateWriter


@dataclass(frozen=True)
class Net:
    rest: Annotated[np.ndarray, Field(("knots", 3), "m")]
    ropes: Annotated[np.ndarray, Field(("ropes", 2), dtype=np.int64, rows_of="knots")]


class Catch(NamedTuple):
    net: Annotated[Net, Field(changes="rarely")]
    positions: Annotated[np.ndarray, Field(("knots", 3), "m")]
    mode: Literal["cast", "hauled"]
    fish: Mapping[str, tuple[float, ...]]
    boat: Pose | None = None


class Reordered(NamedTuple):
    """As a later release might have it."""

    fish: Mapping[str, tuple[float, ...]]
    mode: Literal["cast", "hauled", "lost"]
    boat: Pose | None
    positions: Annotated[np.ndarray, Field(("knots", 3), "m")]
    net: Net
    depth: float = 7.0


def catch(knots=4, seed=0, **fish):
    random = np.random.default_rng(seed)
    net = Net(random.normal(size=(knots, 3)), random.integers(knots or 1, size=(2 * knots, 2)))
    return Catch(net, random.normal(size=(knots, 3)), "cast", fish, Pose((1.0, 2.0, 3.0)))


def through_bytes(value):
    return codec.unpack(codec.pack(plain(value)))


@given(
    st.integers(0, 50), st.integers(0, 99), st.dictionaries(st.text(), st.lists(st.floats(allow_nan=False)).map(tuple))
)
def test_fields_are_found_by_name_and_keep_every_bit_whatever_their_class_and_order(knots, seed, fish):
    saved = catch(knots, seed)._replace(fish=fish)
    later = typed(Reordered, through_bytes(saved))
    assert (later.fish, later.mode, later.boat, later.depth) == (fish, "cast", saved.boat, 7.0)
    for own, other in ((later.positions, saved.positions), (later.net.ropes, saved.net.ropes)):
        assert (own.shape, own.tobytes()) == (other.shape, other.tobytes())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"positions": np.zeros((5, 3))}, "numbers of positions do not fit"),
        ({"positions": np.zeros((4, 3), np.float32)}, "float32"),
        ({"positions": np.zeros(4)}, "do not fit"),
        ({"net": {"rest": np.zeros((4, 3)), "ropes": np.array([[0, 4]])}}, "ropes names knots that do not exist"),
        ({"net": {"rest": np.zeros((4, 3)), "ropes": np.array([[-1, 0]])}}, "do not exist"),
        ({"net": {"rest": np.zeros((4, 3))}}, "ropes is missing"),
        ({"mode": "sunk"}, "mode cannot be 'sunk'"),
        ({"fish": {"cod": ("heavy",)}}, "fish cannot be 'heavy'"),
        ({"boat": Pose((1.0, 2.0))}, "position cannot be"),
        ({"sail": 1}, "no field 'sail'"),
    ],
)
def test_data_that_is_not_as_declared_is_refused_with_the_fields_name(change, cause):
    with pytest.raises(MisfitError, match=cause):
        typed(Catch, through_bytes(catch()) | change)


def test_a_field_that_changes_rarely_is_sent_only_when_it_is_new():
    writer, reader, first, cut = UpdateWriter(), UpdateReader(Catch), catch(), catch(6)
    updates = [writer.update(each) for each in (first, first._replace(positions=first.positions + 1), cut)]
    assert ["net" in each for each in updates] == [True, False, True]
    one, two, three = (reader.take(through_bytes(each)) for each in updates)
    assert two.net is one.net and np.array_equal(two.positions, first.positions + 1) and len(three.net.rest) == 6
    with pytest.raises(MisfitError, match="positions"):
        reader.take(through_bytes(updates[1]))


def test_equal_files_are_stored_once():
    mesh = np.random.default_rng(0).bytes(100_000)
    packed = codec.pack({"a": mesh, "b": bytes(bytearray(mesh))})
    assert len(packed) < 101_000 and codec.unpack(packed) == {"a": mesh, "b": mesh}
