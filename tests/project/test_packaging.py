"""The built wheels, away from the checkout."""

import os
import shutil
import site
import subprocess
import sys

import pytest

from adf import ROOT
from processes import copy_checkout


@pytest.fixture
def installed(tmp_path):
    """Installs a project alone in a folder, and runs Python on that folder and the dependencies."""

    def install(project):
        source = copy_checkout(tmp_path / "source")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
        subprocess.run([*pip, "--target", tmp_path / "site", source / project], check=True, capture_output=True)
        shutil.rmtree(source)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])}
        # -S keeps the editable install of the checkout out.
        return lambda *arguments: subprocess.run(
            [sys.executable, "-S", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return install


def test_the_wheel_runs_the_demo_and_shadows_no_ros_package(installed, tmp_path):
    python = installed(".")
    assert "Keyboard         found" in python("-m", "ambf_sim.cli.main", "devices").stdout
    result = python("-m", "ambf_sim.cli.main", "demo")
    assert result.returncode == 0, result.stderr
    assert "from its goal" in result.stdout
    assert (tmp_path / "site" / "ambf_sim" / "render" / "shaders" / "common.glsl").is_file()
    assert sum(path.stat().st_size for path in (tmp_path / "site").rglob("*") if path.suffix != ".pyc") < 15e6
    assert not {"launch", "adf", "tests"} & set(os.listdir(tmp_path / "site"))


def test_the_client_installs_alone(installed, tmp_path):
    script = "import ambf_comm, ambf_msgs.msg as m, ros_abstraction_layer; print(m.RigidBodyCmd().TYPE_VELOCITY)"
    assert installed("python_client")("-c", script).stdout == "2\n"
    assert not (tmp_path / "site" / "ambf_sim").exists()


def test_every_package_is_in_the_wheel():
    listed = (ROOT / "pyproject.toml").read_text()
    packages = [".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "ambf_sim").rglob("__init__.py")]
    assert [name for name in packages if f'"{name}",' not in listed] == []
