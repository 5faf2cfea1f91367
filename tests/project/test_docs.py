"""The examples and links in the README and docs/."""

import re
import subprocess
import sys

import pytest
from PIL import Image

from adf import ROOT
from ambf_sim import World
from processes import run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    found = [
        (page, code) for page in PAGES for code in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
    ]
    return pytest.mark.parametrize("code", [code for _, code in found], ids=[page.stem for page, _ in found])


@examples("python")
def test_python_example_runs(request, start, tmp_path, monkeypatch, code):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    if "capture(" in code or ".render(" in code:
        request.getfixturevalue("opengl")
    flags = ("-a", "surgery") if "get_arm" in code else ()
    environment = start(*flags).environment if "ambf_client" in code or "ambf_msgs" in code else None
    folder = tmp_path if ".record(" in code or ".write_text(" in code else ROOT
    result = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "ERROR" not in result.stdout


@examples("yaml")
def test_model_example_loads_without_a_warning_and_moves(start, tmp_path, caplog, code):
    (tmp_path / "example.yaml").write_text(code)
    if code.startswith("input devices"):
        simulator = start("--input_devices_file", tmp_path / "example.yaml", "-n1", "-a", "four_bar")
        assert simulator.client().get_obj_handle("simulated_device").get_pos().z == pytest.approx(0.15, abs=0.01)
        assert "warning: " not in simulator.log
        return
    with World() as world:
        world.load(tmp_path / "example.yaml")
        world.step(100)
        moving = [each.velocity for each in world.joints.values()]
        assert any(moving + [each.velocities.any() for each in {**world.soft_bodies, **world.fluids}.values()])
    assert not caplog.text


@examples("yml")
def test_model_example_that_stands_still_loads_without_a_warning(tmp_path, caplog, code):
    if "Altimeter" in code:  # it needs its package, and test_plugins runs it
        assert code in (ROOT / "examples" / "altimeter" / "drop.yaml").read_text()
        return
    Image.linear_gradient("L").resize((16, 16)).save(tmp_path / "hills.png")
    (tmp_path / "example.yaml").write_text(code)
    with World() as world:
        world.load(tmp_path / "example.yaml")
        assert re.search(r"name: (\w+)", code)[1] in world
    assert not caplog.text


@examples("console")
def test_console_example_prints_what_it_shows(code):
    command, _, output = code.partition("\n")
    assert run(*command.split()[1:], cwd=ROOT).stdout == output


def test_the_render_commands_run(opengl, tmp_path):
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("viewer.md", "ground-truth.md"))
    lines = re.findall(r"(?m)^ambf render .*", pages)
    assert [run(*line.split(), cwd=tmp_path).returncode for line in lines] == [0] * 5
    assert len(list(tmp_path.iterdir())) == 5


def test_the_bag_commands_run(start, opengl, tmp_path):
    environment = start().environment
    for line in re.search(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "bags.md").read_text())[1].splitlines():
        assert run(*line.split(), cwd=tmp_path, **environment).returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"run.bag", "run.png", "run.csv", "moment.png"}


def test_the_rollout_commands_run(tmp_path):
    for line in re.search(r"(?ms)^```sh\n(.*?)^```", (ROOT / "docs" / "datasets.md").read_text())[1].splitlines():
        assert "2 of 2 episodes" in run(*line.split(), MINARI_DATASETS_PATH=str(tmp_path)).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        text = (page.parent / target if target else page).read_text(errors="replace")
        headings = re.findall(r"(?m)^#+ (.*)", text)
        assert not heading or heading in [text.lower().replace(" ", "-").replace("'", "") for text in headings]
