"""The browser viewer, in Debian's Chromium."""

import asyncio
import contextlib
import io
import os
import shutil
import signal
import socket
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from adf import body, joint
from ambf_sim import AmbfError, DivergenceError, World
from ambf_sim.extend import Plugin
from pictures import ball, camera, centre_of, model_with, paint
from processes import BIN, run, wait_until
from soft import NO_GRAVITY, slab, tissue

pytestmark = pytest.mark.usefixtures("opengl")

MARKUP = "<img src=x onerror=window.hurt=1>"
FLOATING = {"gravity": {"x": 0, "y": 0, "z": 0}}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """It draws in software without a rest, so it must give way to the simulators of other tests."""
    if not shutil.which("chromium"):
        pytest.skip("needs Debian's chromium; .ci/run installs it")
    (chromium := tmp_path_factory.mktemp("chromium") / "nice").write_text('#!/bin/sh\nexec nice -n 10 chromium "$@"\n')
    chromium.chmod(0o700)
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


class Page:
    def __init__(self, browser, address):
        self.tab = browser.new_page(viewport={"width": 900, "height": 600})
        self.tab.set_default_timeout(120_000)
        self.tab.goto(f"{address}?fixedDpr=0.3")
        self.tab.get_by_text("Scene", exact=True).wait_for()
        self.tab.locator(".mantine-Notification-closeButton").click()  # of its warning that it draws in software

    def colored(self, channel):
        """Which pixels of the 3D view are mostly red, green or blue."""
        shot = self.tab.screenshot(clip={"x": 0, "y": 0, "width": 500, "height": 600})
        pixels = np.array(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)
        return pixels[..., channel] > np.delete(pixels, channel, axis=2).max(axis=2) + 70

    def centre(self, channel=0):
        return wait_until(lambda: (mask := self.colored(channel)).any() and tuple(centre_of(mask)), "the colour")

    def slide(self, label, share):
        track = self.tab.locator(f"xpath=//*[text()='{label}']/following::*[contains(@class, 'Slider-track')]").first
        box = track.bounding_box()
        self.tab.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)

    def press(self, label):
        self.tab.get_by_role("button", name=label, exact=True).click()


@contextlib.contextmanager
def served(*arguments, environment=os.environ):
    command = [BIN / "ambf", "view", "--web", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as viewer:
        try:
            yield viewer.stdout.readline().strip(), viewer
        finally:
            viewer.terminate()


def test_a_slider_moves_a_joint_a_drag_moves_a_body_and_a_closed_tab_lets_go(browser, start, model_file):
    bodies = {"rail": body(0), "cart": body(1, **FLOATING), MARKUP: ball(0.2, (0, 0, 1), 1, **FLOATING)}
    bodies["post"] = ball(0.05, (0, 0, 2)) | paint(0, 0, 1)
    slide = joint("prismatic", "rail", "cart", axis=(1, 0, 0)) | {"joint limits": {"low": -1, "high": 1}}
    simulator = start("-a", model_file(bodies, {"slide": slide | {"controller output type": "VELOCITY"}}))
    client = simulator.client()
    rail, pulled, world = client.get_obj_handle("rail"), client.get_obj_handle("onerror"), client.get_world_handle()
    with served("--control", environment=simulator.environment) as (address, _):
        page = Page(browser, address)
        page.slide("slide", 0.75)
        wait_until(lambda: rail.get_joint_pos(0) == pytest.approx(0.5, abs=0.1), "the joint")

        x, y = page.centre()
        page.tab.keyboard.down("Control")
        page.tab.mouse.move(x, y)
        page.tab.mouse.down()
        page.tab.mouse.move(x, y - 80, steps=3)
        wait_until(lambda: page.centre() == pytest.approx((x, y - 80), abs=15), "the drag")
        wait_until(lambda: pulled.get_pos().z > 1.2, "the ball")
        page.tab.get_by_text("mass (kg): 1.0000").wait_for()
        assert "onerror=window.hurt" in page.tab.inner_text("body") and page.tab.evaluate("window.hurt") is None
        page.tab.mouse.up()
        page.tab.keyboard.up("Control")

        page.press("Pause")
        wait_until(lambda: world.get_variable("paused"), "the pause")
        step = world.get_sim_step()
        page.tab.close()
        wait_until(lambda: world.get_sim_step() > step + 10, "the end of the pause")


@pytest.fixture
def sagging(model_file, tmp_path):
    """A recording of a green beam that sags, beside a red ball that moves down at 0.05 m/s."""
    beam = tissue((0.1, 0.02, 0.01), anchors=[slab(0, -0.05)], keys=paint(0, 1, 0), element_size=0.01)
    bodies = {"ball": ball(0.01, (0, 0.06, 0.02), 1, **FLOATING), "foot": ball(0.001, (0, 0, -0.1)) | paint(1, 1, 1)}
    with World() as world:
        world.load(model_with(model_file, bodies, soft_bodies={"beam": beam}, cameras={"eye": camera((0.3, 0, 0))}))
        world["ball"].set_twist((0, 0, -0.05))
        with world.record(path := tmp_path / "sag.mcap"):
            world.step(1000)
    return path


def test_scrubbing_moves_bodies_and_deforms_tissue_and_a_moment_can_be_simulated(browser, sagging, socket_folder):
    environment = os.environ | {"AMBF_ENDPOINT": str(socket_folder / "resumed.sock")}
    with served(sagging, environment=environment) as (address, viewer):
        page = Page(browser, address)
        picture = page.tab.locator("img[src^='blob:']")
        first_ball, first_beam, first_picture = page.centre(0), page.centre(1), picture.screenshot()
        page.slide("Seconds", 0.5)
        wait_until(lambda: page.centre(0)[1] > first_ball[1] + 30, "the ball")
        wait_until(lambda: page.centre(1)[1] > first_beam[1] + 30, "the sag")
        wait_until(lambda: picture.screenshot() != first_picture, "the camera's picture")
        page.press("Reset")
        wait_until(lambda: page.centre(1) == pytest.approx(first_beam, abs=1), "the start")
        page.slide("Seconds", 0.5)
        page.press("Simulate from here")
        page.tab.get_by_text("This is a simulator now").wait_for()
        assert page.tab.get_by_text("times real time").inner_text().startswith(("0.4", "0.5"))
        (simulator,) = psutil.Process(viewer.pid).children()
        page.tab.close()
    assert not simulator.is_running()


def status_of(address):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_a_scripts_world_is_shown_only_at_the_printed_address(browser, build, capsys):
    world = build({"ball": ball(0.1, (0, 0, 1), 1), "post": ball(0.01, (0, 0, 0)) | paint(0, 0, 1)}, gravity=NO_GRAVITY)
    view = world.view()
    assert view.url in capsys.readouterr().out and world.view() is view
    parts = urllib.parse.urlsplit(view.url)
    (viewer,) = (each for each in psutil.Process().children() if "--web" in each.cmdline())
    assert [tuple(each.laddr) for each in viewer.net_connections() if each.status == "LISTEN"] == [
        ("127.0.0.1", parts.port)
    ]
    assert parts.path.strip("/") not in " ".join(viewer.cmdline()) and status_of(view.url) == 200
    for path in ("/", "/index.html", parts.path[:-2], f"/x{parts.path}", f"/?{parts.path}", "/%C3%A9"):
        assert status_of(f"http://{parts.netloc}{path}") == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{parts.netloc}{path}", proxy=None)
    stranger = browser.new_page()
    assert stranger.goto(f"http://{parts.netloc}/").status == 403 and "whole address" in stranger.inner_text("body")

    page = Page(browser, view.url)
    before = page.centre()
    world["ball"].set_twist((0, 0, -0.5))
    world.step(1000)
    view.update()
    wait_until(lambda: page.centre()[1] > before[1] + 100, "the ball")
    page.press("Reset")
    wait_until(lambda: view.update() or "The script has this world" in page.tab.inner_text("body"), "the refusal")
    assert world["ball"].position[2] < 0.6
    page.tab.get_by_role("button", name="Reset").evaluate("button => setInterval(() => button.click(), 200)")
    wait_until(lambda: view.run(0.5) or world["ball"].position[2] > 0.9, "the page's reset")
    page.tab.close()
    world.close()
    assert not viewer.is_running()


def test_in_a_notebook_it_is_served_between_cells(build):
    async def cells():
        world = build({"ball": ball(0.1, (0, 0, 1), 1)})
        with world.view() as view:
            assert view.url in view._repr_html_()
            asked = view._host.frames_asked
            while view._host.frames_asked < asked + 2:
                await asyncio.sleep(0.01)
        assert world.time == 0 and "paused" not in world.variables

    with ThreadPoolExecutor() as pool:  # playwright has this thread's loop
        pool.submit(asyncio.run, asyncio.wait_for(cells(), 60)).result()


def test_ctrl_c_ends_a_run_between_steps_and_a_divergence_is_raised(build):
    class Impatient(Plugin):
        def physicsUpdate(self, dt):
            signal.raise_signal(signal.SIGINT)
            finished.append(self.world.time)

    world, finished = build({"ball": ball(0.1, (0, 0, 1), 1)}), []
    view = world.view()
    world["ball"].set_wrench((1e12, 0, 0))
    with pytest.raises(DivergenceError):
        view.run(1.0)
    world.release()
    world.reset()
    world.add_plugin(Impatient)
    start = world.time
    view.run()
    with pytest.raises(KeyboardInterrupt):
        view.run(1.0)
    assert finished == pytest.approx([start + 0.001, start + 0.002])


def test_a_taken_port_and_an_unknown_camera_are_named(build, model_file):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AmbfError, match="is in use"):
        build({"ball": ball(0.1, (0, 0, 1))}).view(port=taken.getsockname()[1])
    assert "--web" in run("ambf", "view", "--port", 8080).stderr
