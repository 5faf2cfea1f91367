"""Listening to a world's journal, and repeating it in another world."""

from collections import Counter, defaultdict

import numpy as np

from ambf_sim import World
from ambf_sim.state import codec
from ambf_sim.state.journal import NOTE
from ambf_sim.state.records import plain


def fingerprint(world):
    """The bytes of all that moves. Reading them changes nothing."""
    scene = world.scene
    shown = [plain(each.shown_state()) for each in scene.roster.objects if each.has_shown_state]
    mounts = [getattr(each, "local_pose", None) for each in scene.roster.objects]
    return codec.pack((np.array(scene.stage.bodies()), np.array(scene.stage.joints()), shown, mounts))


class Tape:
    """From now on, it keeps a world's events, and how things were after each step."""

    def __init__(self, world):
        self._world, self._journal = world, world.scene.journal
        self.start, self._first_step = world.snapshot(), self._journal.steps
        self.events, self.fingerprints = [], []
        self._journal.listeners.append(self)

    def take_event(self, event):
        self.events.append(event)

    def take_step(self):
        self.fingerprints.append(fingerprint(self._world))

    def commands(self, source=None):
        return Counter(each.command for each in self.events if source in (None, each.source))

    def first_difference(self, leaving_out=None):
        """The step at which a new world that is given only the events goes another way. None if it never does."""
        assert not [each for each in self.events if each.target == NOTE and each.command == "unrecorded"]
        due = defaultdict(list)
        for event in (each for each in self.events if each.command != leaving_out):
            due[event.step - self._first_step].append(event)
        with World.from_snapshot(self.start, starts_plugins=False) as world:
            for step, expected in enumerate(self.fingerprints):
                for event in due[step]:
                    world.scene.repeat(event)
                world.step()
                if fingerprint(world) != expected:
                    return step
        return None
