"""Reading whole recordings."""

import pytest

from ambf_sim.recording.replay import Replay
from bags import messages_of

FORMATS = pytest.mark.parametrize("name", ["run.bag", "run.mcap"])


OWN = "/ambf/env/World/Recording"


def verdict_of(path):
    with Replay(path) as replay:
        return replay.run()


def events_in(path):
    return [message for _, message in messages_of(path)[f"{OWN}/Events"]]
