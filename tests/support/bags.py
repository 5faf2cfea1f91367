"""Writing and reading bags with other people's code, for the tests to compare with."""

import numpy as np
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags import rosbag1
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START = 1_600_000_000 * 10**9


def messages_of(path):
    """Lists of (seconds since the start, message), by topic."""
    if path.suffix == ".mcap":
        with path.open("rb") as file:
            reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
            found = [(each[1].topic, each[2].log_time, each[3]) for each in reader.iter_decoded_messages()]
    else:
        with AnyReader([path]) as reader:
            found = [
                (each.topic, time, reader.deserialize(data, each.msgtype)) for each, time, data in reader.messages()
            ]
    topics = {}
    for topic, time, message in found:
        topics.setdefault(topic, []).append(((time - found[0][1]) / 1e9, message))
    return topics


def _filled(store, name, given):
    values = {}
    for field, (kind, detail) in store.fielddefs[name][1]:
        value = given.get(field)
        if kind.name == "NAME":
            values[field] = _filled(store, detail, value or {})
        elif kind.name == "SEQUENCE":
            item = detail[0][1][0]
            values[field] = list(value or []) if item == "string" else np.array(value or [], item)
        else:
            values[field] = value or ("" if detail[0] == "string" else 0)
    return store.types[name](**values)


def write_bag(path, name, definition, messages, writer_class=rosbag1.Writer, **options):
    """`messages` are (topic, seconds, fields as nested dicts), all of one type."""
    is_ros1 = writer_class is rosbag1.Writer
    store, name = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.LATEST), name.replace("/", "/msg/")
    store.register(get_types_from_msg(definition, name))
    serialise, connections = store.serialize_ros1 if is_ros1 else store.serialize_cdr, {}
    with writer_class(path, **options) as writer:
        for topic, seconds, fields in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=store)
            writer.write(
                connections[topic], START + round(seconds * 1e9), serialise(_filled(store, name, fields), name)
            )
    return path
