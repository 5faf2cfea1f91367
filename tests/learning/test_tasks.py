"""The bundled tasks. The benchmark runs 50 episodes of each."""

import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from adf import SUPPORT
from tasks import BUNDLED, EVERY_LAYER, episode, go_on, has_succeeded, make

pytestmark = pytest.mark.filterwarnings("ignore:.*A Box observation space m..imum value is -?infinity")


@pytest.mark.parametrize("name", BUNDLED)
def test_a_task_passes_gymnasiums_checks_and_needs_its_expert(name):
    with make(name) as env:
        check_env(env, skip_render_check=True, skip_close_check=True)
        rows = episode(env, 1)
        assert has_succeeded(rows) and rows[:, -3].tolist() == [0] * (len(rows) - 1) + [1]
        env.action_space.seed(1)
        assert not has_succeeded(episode(env, 1, len(rows), env.action_space.sample))
        assert np.array_equal(episode(env, 1, 5), rows[:5])
        assert not np.array_equal(episode(env, 2, 1), rows[:1])


MOMENTS = {
    "NeedlePick": lambda task: task.needle.position[2] > 0.003,
    "TissueRetract": lambda task: task.grasp.held,
    "ClothCut": lambda task: len(task.gauze.positions) > task._uncut + 3,
    "Irrigation": lambda task: task.achieved()[0] > 2,
}
GOING_ON = """
import sys, numpy, tasks
for name in sys.argv[2:]:
    with tasks.make(name, **tasks.EVERY_LAYER) as env:
        env.restore(f"{sys.argv[1]}/{name}.snapshot")
        numpy.save(f"{sys.argv[1]}/{name}.npy", numpy.vstack((tasks.go_on(env, 8), tasks.episode(env, None, 1))))
"""


def test_a_pinch_a_grasp_a_cut_and_a_jet_go_on_bit_for_bit_from_files_in_a_fresh_process(tmp_path):
    expected = {}
    for name, has_come in MOMENTS.items():
        with make(name, **EVERY_LAYER) as env:
            env.reset(seed=3)
            while not has_come(env.task):
                assert not any(env.step(env.expert_action())[2:4])
            env.snapshot().save(tmp_path / f"{name}.snapshot")
            expected[name] = np.vstack((go_on(env, 8), episode(env, None, 1)))
    subprocess.run([sys.executable, "-c", GOING_ON, tmp_path, *MOMENTS], cwd=SUPPORT, check=True)
    for name, rows in expected.items():
        assert len(rows) > 3 and np.array_equal(np.load(tmp_path / f"{name}.npy"), rows), name
