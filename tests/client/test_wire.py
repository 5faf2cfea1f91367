"""Messages of JSON with attached bytes."""

import json
import struct

import numpy as np
import pytest

from ambf_client import wire


def carried(message):
    return wire.unpack_json(*wire.take(bytearray(wire.pack_json(message))))


def attached(text, data=b""):
    text = json.dumps(text).encode()
    return struct.pack("<I", len(text)) + text + data


@pytest.mark.parametrize(
    "array",
    [
        np.arange(12.0).reshape(4, 3),
        np.arange(12, dtype=np.int16).reshape(4, 3).T,
        np.arange(10, dtype=">f4")[::3],
        np.array([True, False, True]),
        np.zeros((0, 2, 3)),
        np.array(np.nan),
    ],
)
def test_an_array_arrives_as_it_was_sent_and_ready_for_use(array):
    text = {"array": "<f8", "shape": [1], "start": 0}
    message = carried({"raw": b"\0\xff\n", "deep": [{"array": array}], "text": text, "count": np.int64(3)})
    found = message.pop("deep")[0]["array"]
    assert message == {"raw": b"\0\xff\n", "text": text, "count": 3}
    np.testing.assert_array_equal(found, array, strict=True)
    assert found.flags.aligned and found.flags.writeable


def test_an_array_travels_as_its_own_bytes():
    numbers = np.random.default_rng(0).random(1000)
    data = wire.pack_json({"numbers": numbers})
    assert data.endswith(struct.pack("<1000d", *numbers)) and len(data) < 8100


def test_only_arrays_of_numbers_can_be_sent():
    for value in (np.array([print]), np.array(["text"]), print):
        with pytest.raises(TypeError, match="cannot hold"):
            wire.pack_json({"value": value})


ONE = {"array": "<f8", "shape": [1], "start": 0}


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff\xff\xff\xff{",
        attached([]),
        attached({"a": {"\0array": 3}}),
        attached({"a": {"\0bytes": ONE}, "b": {"\0bytes": ONE}}, bytes(8)),
        *(
            attached({"a": {"\0array": ONE | change}}, bytes(8))
            for change in ({"array": "O"}, {"shape": [-1]}, {"shape": [2]}, {"shape": [10**30]}, {"start": -8})
        ),
    ],
)
def test_a_damaged_message_is_refused(payload):
    with pytest.raises(ValueError):
        wire.unpack_json(wire.ATTACHED, payload)
