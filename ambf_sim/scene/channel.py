"""A channel, through which robots say and hear."""

from __future__ import annotations

import hashlib
import heapq
import logging
import math
import reprlib
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from ambf_client import Message
from ambf_sim.description.layout import Entry
from ambf_sim.description.specs.channels import PARAMETERS, ChannelSpec
from ambf_sim.errors import CommandError
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.rigid_body import RigidBody
from ambf_sim.scene.objects import SceneObject, Site
from ambf_sim.scene.variables import Variables
from ambf_sim.state.journal import command

__all__ = ["Channel"]

_MOST_UNHEARD = 20_000  # for each listener
_log = logging.getLogger(__name__)


class Delivery(NamedTuple):
    """In the order in which they are heard, which does not depend on who spoke first within a step."""

    due: int
    said: int
    speaker: str
    serial: int
    text: str


class ChannelState(NamedTuple):
    """`spoken` has for each speaker how many messages it has said, and the step of the last."""

    settings: Mapping[str, Any]
    inboxes: Mapping[str, tuple[Delivery, ...]]
    spoken: Mapping[str, tuple[int, int]]


class Channel(SceneObject):
    """Speakers and listeners are bodies. Without noise, each message arrives once, in order, after the next step."""

    state_record = ChannelState

    def __init__(self, entry: Entry, site: Site) -> None:
        super().__init__(entry, site)
        assert isinstance(entry.spec, ChannelSpec)
        self._settings = dict(entry.spec.settings)
        self._inboxes: dict[str, list[Delivery]] = {}
        self._spoken: dict[str, tuple[int, int]] = {}  # how many, and the step of the last
        self._to_warn: set[str] = set()

    @property
    def _bodies(self) -> Mapping[str, RigidBody]:
        return self._roster.of_kind("rigid body")

    def _body(self, wanted: RigidBody | str) -> RigidBody:
        if isinstance(wanted, str):
            return checks.look_up(wanted, self._bodies, "a body")
        if isinstance(wanted, RigidBody) and self._bodies.get(wanted.name) is wanted:
            return wanted
        raise CommandError(f"only a body of this world can use {self.name}, not {reprlib.repr(wanted)}.")

    @command("join")
    def join(self, listener: RigidBody | str) -> None:
        """Keep what others say from now on, until it is heard."""
        self._inboxes.setdefault(self._body(listener).name, [])

    def check_text(self, text: Any) -> None:
        if not isinstance(text, str):
            raise CommandError(f"a message must be text, not {reprlib.repr(text)}.")
        if (size := len(text.encode(errors="surrogatepass"))) > (most := self._settings["size limit"]):
            raise CommandError(f"a message of {size:,} bytes is past the 'size limit' of {most:,} of {self.name}.")

    def _chances(self, speaker: str, serial: int, listener: str) -> tuple[float, float]:
        """From 0 to 1. They depend on no other channel, speaker or listener."""
        key = repr((self._settings["seed"], self._stage.noise_key, self.name, speaker, serial, listener))
        digest = hashlib.blake2b(key.encode(), digest_size=12).digest()
        return int.from_bytes(digest[:6], "little") / 2**48, int.from_bytes(digest[6:], "little") / 2**48

    @command("say")
    def say(self, speaker: RigidBody | str, text: str) -> bool:
        """False if the rate limit has dropped it."""
        self.check_text(text)
        body, stage, settings, bodies = (
            self._body(speaker),
            self._stage,
            self._settings,
            self._bodies,
        )
        serial, last = self._spoken.get(body.name, (0, 0))
        if serial and (stage.steps - last) * stage.timestep < 1 / settings["rate limit"] - 1e-9:
            return False
        self._spoken[body.name] = serial + 1, stage.steps
        self._inboxes = {name: inbox for name, inbox in self._inboxes.items() if name in bodies}
        for name in self._inboxes.keys() - {body.name}:
            if settings["range"] < math.inf and math.dist(body.position, bodies[name].position) > settings["range"]:
                continue
            luck, lag = self._chances(body.name, serial, name) if settings["loss"] or settings["jitter"] else (1, 0)
            if luck >= settings["loss"]:
                due = stage.steps + 1 + round((settings["delay"] + lag * settings["jitter"]) / stage.timestep)
                self._post(name, Delivery(due, stage.steps, body.name, serial, text))
        return True

    def _post(self, listener: str, delivery: Delivery) -> None:
        heapq.heappush(inbox := self._inboxes[listener], delivery)
        if len(inbox) > _MOST_UNHEARD:
            heapq.heappop(inbox)
            if listener in self._to_warn:
                self._to_warn.remove(listener)
                _log.warning("%s has %d unheard messages on %s, so the oldest go.", listener, _MOST_UNHEARD, self.name)

    @command("hear")
    def hear(self, listener: RigidBody | str, most: int | None = None) -> list[Message]:
        """What has arrived since the last call. The first call joins."""
        name, steps, heard = self._body(listener).name, self._stage.steps, list[Message]()
        inbox, room = self._inboxes.setdefault(name, []), math.inf if most is None else checks.count(most, "most")
        self._to_warn.add(name)
        while inbox and inbox[0].due <= steps and len(heard) < room:
            delivery = heapq.heappop(inbox)
            heard.append(Message(delivery.said * self._stage.timestep, delivery.speaker, delivery.text))
        return heard

    def define_variables(self, variables: Variables) -> None:
        for key, parameter in PARAMETERS.items():
            name = f"channels.{checks.dotted(self.name)}.{key.replace(' ', '_')}"
            if name not in variables:
                variables.define(name, parameter, partial(self._settings.get, key), partial(self._adjust, key))

    @command("adjust")
    def _adjust(self, key: str, value: Any) -> None:
        self._settings[key] = value

    def save_state(self) -> ChannelState:
        inboxes = {name: tuple(inbox) for name, inbox in self._inboxes.items()}
        return ChannelState(dict(self._settings), inboxes, dict(self._spoken))

    def restore_state(self, saved: ChannelState) -> None:
        self._settings.update(saved.settings)
        self._inboxes = {name: list(inbox) for name, inbox in saved.inboxes.items()}
        self._spoken = dict(saved.spoken)

    def reset_state(self) -> None:
        self._inboxes, self._spoken = {name: [] for name in self._inboxes}, {}
