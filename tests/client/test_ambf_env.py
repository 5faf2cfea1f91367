"""AMBF's environment, against a running simulator."""

import time

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from adf import body, joint, xyz
from ambf_client import ClientError
from ambf_comm import AmbfEnv

pytestmark = pytest.mark.filterwarnings("ignore:.*(A Box observation space|For Box action spaces|not having a spec)")


@pytest.fixture
def env(start, model_file, monkeypatch):
    gains = {"linear": {"P": 400, "D": 4}, "angular": {"P": 4, "D": 0.04}}
    bodies = {"Torus": body(controller=gains), "Finger": body(0.01), "PegBase": body(0, (1, 0, 0))}
    model = model_file(bodies, {"grip": joint("revolute", "Torus", "Finger")}, gravity=xyz((0, 0, 0)))
    monkeypatch.setenv("AMBF_ENDPOINT", str(start("-a", model).endpoint))
    with AmbfEnv() as made:
        yield made


def test_it_passes_gymnasiums_checks_and_repeats_however_slow_the_agent_is(env):
    env.make("Torus")
    check_env(env, skip_render_check=True)
    env.skip_sim_steps(20)
    runs = []
    for pause in (0, 0.03):
        env.reset()
        runs.append([time.sleep(pause) or env.step([0.5, 0, 0, 0, 0, 0, 0])[:2] for _ in range(10)])
    states, rewards = map(np.array, zip(*runs[0], strict=True))
    assert np.array_equal(states, [state for state, _ in runs[1]])
    assert (states[:, 6:] == (1, 0, 0, 0, 0, 0, 20)).all() and states[-1, 0] > 0.3
    assert rewards[1:] == pytest.approx(-np.diff(np.abs(1 - states[:, 0])) - 4 * 0.5**2, abs=1e-6)


def test_bad_use_is_refused_with_its_cause(env):
    with pytest.raises(ClientError, match=r"Call make\(name\)"):
        env.reset()
    with pytest.raises(ClientError, match=r"'Donut' is not the name of one body.*Torus"):
        env.make("Donut")
    env.make("Torus")
    for action in ([0] * 6, [np.nan] * 7, "up"):
        with pytest.raises(ClientError, match="7 finite numbers"):
            env.step(action)
