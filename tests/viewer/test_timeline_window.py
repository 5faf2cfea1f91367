"""A recording in the real window, under Xvfb."""

import os
import subprocess

import pytest

from ambf_client import Client
from ambf_sim import World
from pictures import ball, camera, centre_of, model_with
from processes import BIN, wait_until

pytestmark = pytest.mark.usefixtures("opengl")

PIXELS = 225 / 0.365 / 2  # for a metre, at the camera's 2 m
BAR = 450 - 19  # how far down the timeline is


def test_a_recording_is_scrubbed_played_and_simulated_on(screen, model_file, tmp_path, socket_folder):
    """A ball moves to the right at 0.5 m/s, for 2 s."""
    bodies = {"ball": ball(0.05, (0, -0.5, 1), 1, damping={"linear": 0})}
    with World(gravity=(0, 0, 0)) as world:
        world.load(model_with(model_file, bodies, cameras={"eye": camera((2, 0, 1), (0, 0, 1))}))
        world["ball"].set_twist((0, 0.5, 0))
        with world.record(path := tmp_path / "run.bag", state_rate=10):
            world.step(2000)
    environment = os.environ | screen.environment | {"AMBF_ENDPOINT": str(endpoint := socket_folder / "on.sock")}
    with subprocess.Popen([BIN / "ambf", "view", path], env=environment) as viewer:
        try:
            window = screen.window()

            def seconds():
                return 1 + (centre_of(window.red())[0] - 560) / PIXELS / 0.5

            assert seconds() == pytest.approx(0, abs=0.03)
            window.key("space")
            wait_until(lambda: seconds() == pytest.approx(2, abs=0.03), "playing to the end")
            window.key("Home")
            wait_until(lambda: seconds() == pytest.approx(0, abs=0.03), "the start")
            window.drag((400, BAR), (480, BAR))
            wait_until(lambda: 0.7 < seconds() < 1.3, "the scrub")
            shown = seconds()
            window.key("Return")
            with Client("test", 120, endpoint=endpoint) as client:
                assert client.get_obj_handle("ball").get_pos().y == pytest.approx(0.5 * shown - 0.5, abs=0.01)
                wait_until(lambda: window.key("ctrl+p") or seconds() > shown + 0.1, "the simulation")
            window.key("q")
            assert viewer.wait(30) == 0 and not endpoint.exists()
        finally:
            viewer.terminate()
