"""Tissue, fluid and every other shown record, as a recording has them at one time."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from ambf_client.topics.names import names_by_base
from ambf_sim.kinds import KINDS
from ambf_sim.recording.formats import message_types
from ambf_sim.recording.formats.base import Entry
from ambf_sim.scene.drawing import Drawing, form_of
from ambf_sim.scene.objects import SceneObject
from ambf_sim.scene.plugins.user_code import FAILURES, describe_failure
from ambf_sim.scene.render_scene import AnyForm, Forms
from ambf_sim.state import leaves
from ambf_sim.state.updates import ADDED, AFTER, UpdateReader

_log = logging.getLogger(__name__)


def _as_one(news: Mapping[str, list[Entry]]) -> dict[str, Any]:
    """The newest value of each field; and all that a growing one has gained since it last began anew."""
    decoded = {path: list(map(message_types.decode_value, entries)) for path, entries in news.items()}
    values = {path: each[-1] for path, each in decoded.items()}
    for name in (path.removesuffix(AFTER) for path in decoded if path.endswith(AFTER)):
        counts = decoded[name + AFTER]
        first = max((number for number, count in enumerate(counts) if not count), default=0)
        values[name + AFTER], values[name + ADDED] = counts[first], np.concatenate(decoded[name + ADDED][first:])
    return values


def formed_objects(drawing: Drawing) -> dict[str, SceneObject]:
    """Those that are drawn from their shown records, by their topics."""
    nodes = zip(drawing.render_scene.nodes, drawing.objects, strict=True)
    objects = {node.name: each for node, each in nodes if node.has_form}
    return {base: objects[name] for base, name in names_by_base(objects).items()}


class ShownReader:
    """Of one object. As in a running world, it has no `form` while its drawing fails, and warns once."""

    def __init__(self, each: SceneObject) -> None:
        self._name, self.number, self._kind = each.name, each.node_number, KINDS[each.scene_entry.spec.kind]
        self._record = self._kind.resolve("shown") or type(each.shown_state())
        self._reader: UpdateReader[Any] = UpdateReader(self._record)
        self.form: AnyForm | None = None
        self._has_failed = False

    def take(self, values: Mapping[str, Any]) -> None:
        """Those that are new, by their paths. Raises one of `codec.DAMAGE`."""
        shown = self._reader.take(leaves.joined(self._record, values))
        try:
            self.form = form_of(self._kind, shown)
        except FAILURES as error:
            if not self._has_failed:
                _log.warning("drawing %s %s. It is left out.", self._name, describe_failure(error))
            self.form, self._has_failed = None, True


class ShownRecords:
    """Of a bag that is read from front to back. Only the messages that are asked for are decoded."""

    def __init__(self) -> None:
        self._news: defaultdict[str, dict[str, list[Entry]]] = defaultdict(dict)  # by object's topic and field
        self._readers: dict[SceneObject, ShownReader] = {}

    def take(self, entry: Entry) -> None:
        """Of any topic."""
        base, is_shown, path = entry.channel.topic.rpartition(message_types.SHOWN)
        if is_shown and not entry.channel.type.startswith("ambf_msgs/"):
            if path.endswith((ADDED, AFTER)):
                self._news[base].setdefault(path, []).append(entry)
            else:
                self._news[base][path] = [entry]

    def forms(self, drawing: Drawing) -> Forms:
        """Of those objects that the recording has. Raises one of `codec.DAMAGE`."""
        for base, each in formed_objects(drawing).items():
            if news := self._news.pop(base, None):
                (self._readers.get(each) or self._readers.setdefault(each, ShownReader(each))).take(_as_one(news))
        return {reader.number: reader.form for reader in self._readers.values() if reader.form}
