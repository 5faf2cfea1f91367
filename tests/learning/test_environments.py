"""What every task gets: forms of observation and reward, noise, events, snapshots, pictures and errors."""

import copy

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env

from adf import attached
from ambf_sim import AmbfError, CommandError, World
from ambf_sim.learning import Task, TaskEnv
from processes import wait_until
from tasks import EVERY_LAYER, EXAMPLES, TRAY, episode, go_on, has_succeeded, make
from tray import Tray

pytestmark = pytest.mark.filterwarnings("ignore:.*A Box observation space m..imum value is -?infinity")

STILL = np.zeros(2)


def test_the_example_is_short_and_its_expert_succeeds():
    assert len((EXAMPLES / "tray.py").read_text().splitlines()) <= 40
    with make() as env:
        assert all(has_succeeded(episode(env, seed)) for seed in range(3))


@pytest.mark.parametrize(
    "options",
    [
        {"reward": "dense", **EVERY_LAYER},
        {"goal_conditioned": True},
        {"observation": "image", "goal_conditioned": True},
    ],
    ids=["layers", "goals", "images"],
)
def test_each_form_passes_gymnasiums_checks(opengl, options):
    with make(render_mode="rgb_array", **options) as env:
        env.metadata["render_modes"] = ["rgb_array"]  # the window has its own test
        check_env(env)


@pytest.mark.parametrize("reward", ["sparse", "dense"])
def test_rewards_follow_from_the_goals_alone_in_the_goal_conditioned_form(reward):
    with make(goal_conditioned=True, reward=reward) as env:
        rows = episode(env, 0)
        achieved, desired = rows[:, :4], rows[:, 4:8]
        distances = np.linalg.norm((achieved - desired) / (0.005, 0.005, 0.02, 0.02), axis=1)
        assert rows[:, -3] == pytest.approx(-distances if reward == "dense" else (distances <= 1) * 1.0)
        assert np.array_equal(env.compute_reward(achieved, desired, [{}] * len(rows)), rows[:, -3])


def test_an_episode_is_cut_off_at_its_limit():
    with make(max_steps=3) as env:
        assert episode(env, 0)[:, -2:].tolist() == [[0, 0], [0, 0], [0, 1]]


def test_an_image_shows_the_ball_where_it_is_and_in_the_colour_drawn(opengl):
    events = [{"target": "ball", "color": [[0, 0, 1], [0, 0, 1]]}]
    with make(observation="image", image_size=(160, 120), events=events) as env:
        for seed in range(3):
            image = env.reset(seed=seed)[0].astype(int)
            columns = np.nonzero(image[..., 2] > image[..., 1] + 80)[1]
            eye = np.array((0.3, 0, 0.45))
            depth = (eye - env.task.ball.position) @ eye / np.linalg.norm(eye)
            assert image.shape == (120, 160, 3)
            assert columns.mean() == pytest.approx(79.5 + 60 / np.tan(0.35) * env.task.ball.position[1] / depth, abs=1)


def test_the_window_shows_the_episode_and_leaves_it_as_it_is(opengl, screen, monkeypatch):
    with make() as env:
        expected = episode(env, 0, 10)
    with make(render_mode="human") as env:
        with pytest.raises(AmbfError, match=r"no display.*rgb_array"):
            env.reset()
        monkeypatch.setenv("DISPLAY", screen.environment["DISPLAY"])
        env.reset(seed=0)
        window = screen.window()

        def ball():
            env.render()
            return np.argwhere(window.red())

        before = wait_until(lambda: len(spot := ball()) > 100 and [spot.mean(axis=0)], "the ball")[0]
        assert np.array_equal(go_on(env, 10), expected)
        go_on(env)
        wait_until(lambda: np.linalg.norm(ball().mean(axis=0) - before) > 20, "its motion")
    wait_until(lambda: not screen.windows(), "the window's end")


def test_every_layer_is_off_by_default():
    with make() as env:
        env.reset(seed=0)
        assert [env.settings[key] for key in EVERY_LAYER] == [False, False, []] and env.drawn == {}


def test_observation_noise_has_its_spread_and_a_bias_for_each_episode_and_changes_no_physics():
    with make(observation_noise={"std": 0.01, "bias": 0.1}) as noisy, make() as plain:
        errors = np.array([(episode(noisy, seed, 20) - episode(plain, seed, 20))[:15] for seed in range(12)])
        assert noisy.settings["observation_noise"] == {"std": 0.01, "bias": 0.1}
    assert not errors[..., -3:].any()
    assert np.sqrt(errors[..., :-3].var(axis=1, ddof=1).mean()) == pytest.approx(0.01, rel=0.05)
    assert errors[..., :-3].mean(axis=1).std() == pytest.approx(0.1, rel=0.15)


def test_action_noise_has_its_spread():
    with make(action_noise={"std": [0.05, 0]}, max_steps=300) as env:
        env.reset(seed=0)
        strides = np.diff([env.step(STILL) and env.task.tilt.target for _ in range(300)], axis=0) / 0.03
    assert strides.std(axis=0) == pytest.approx((0.05, 0), rel=0.12)


def test_one_layer_does_not_change_what_another_draws():
    def drawn(**layers):
        with make(**layers) as env:
            error = env.reset(seed=5)[0][-4:] - env.task.goal
            env.step(STILL)
            return {"goal": env.task.goal.tolist(), "action_noise": env.task.tilt.target} | {
                "observation_noise": error.tolist(),
                "events": env.drawn.get("reset ball mass"),
            }

    together = drawn(**EVERY_LAYER)
    for name, wanted in EVERY_LAYER.items():
        alone = drawn(**{name: wanted})
        assert (alone[name], alone["goal"]) == (together[name], together["goal"])
        assert np.any(alone[name])
    assert drawn(events=[{"target": "ball", "friction": [0.5, 1], "mass": [0.5, 2]}])["events"] == together["events"]


def test_reset_events_are_drawn_anew_from_the_files_values_and_startup_events_once():
    events = [
        {"target": "ball", "mass": [2, 3]},
        {"target": "env/ball", "mass": [2, 2], "when": "startup"},
        {"target": "tray", "scale": [1.0, 1.5]},
        {"target": "post", "shift": [0, 0, 0.1], "with": ["ball"], "when": "startup"},
    ]
    seen = []
    with make(events=events, startup_seed=4) as env:
        for seed in (0, 1, 2, 0):
            env.reset(seed=seed)
            mass, scale, _, (*_, height) = (env.drawn[each] for each in sorted(env.drawn))
            assert 2 <= mass <= 3 and env.task.ball.mass == pytest.approx(0.03 * 2 * mass)
            assert env.task.ball.position[2] == pytest.approx(height + 0.02 * scale, abs=1e-4)
            seen.append((mass, scale, height))
    assert [len(set(each)) for each in zip(*seen, strict=True)] == [3, 3, 1] and seen[0] == seen[-1]


def test_a_snapshot_brings_back_the_episode_its_scale_and_every_stream(tmp_path):
    layers = EVERY_LAYER | {"events": [*Tray.events, {"target": "tray", "scale": [1, 1.5]}]}
    with make(**layers) as env, make(**layers) as other:
        seen = episode(env, 0, 10)[-1, :-3]
        env.snapshot().save(tmp_path / "saved")
        expected = np.vstack((go_on(env), episode(env, None, 5)))
        for each in (env, other):
            assert np.array_equal(each.restore(tmp_path / "saved"), seen)
            assert np.array_equal(np.vstack((go_on(each), episode(each, None, 5))), expected)


def test_a_snapshot_of_another_environment_or_scene_is_refused_and_changes_nothing():
    class Shifted(Tray):
        models = (*Tray.models, "four_bar")

    Shifted.__name__, events = "Tray", [{"target": "tray", "scale": [1, 1.5]}]
    with make(events=events) as env, make() as plain, TaskEnv(Shifted, events=events) as shifted, World() as world:
        expected = episode(env, 0, 10)
        plain.reset(seed=0), shifted.reset(seed=1), episode(env, 0, 5)
        for source, cause in ((plain, "differs in 'events'"), (shifted, "four_bar"), (world, "no episode")):
            with pytest.raises(CommandError, match=cause):
                env.restore(source.snapshot())
        assert np.array_equal(go_on(env, 5), expected[5:])


def test_a_bad_action_is_refused_and_changes_nothing():
    with make(action_noise=True) as env:
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(STILL)
        expected = episode(env, 0, 3)
        env.reset(seed=0)
        for action, cause in (
            ([np.nan, 0], r"finite, not \[nan, 0.0\]"),
            ([0, np.inf], "finite"),
            ([[0, 0]], r"shape \(2,\), not \(1, 2\)"),
            (None, "shape"),
            ("left", "numbers, not 'left'"),
        ):
            with pytest.raises(CommandError, match=cause):
                env.step(action)
        assert np.array_equal(go_on(env, 3), expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reward": "shaped"}, "'sparse', 'dense'"),
        ({"image_size": (84, 10**6)}, "up to 4096"),
        ({"max_steps": 0}, "max_steps"),
        ({"action_noise": 0.1}, "False, True or like"),
        ({"action_noise": {"std": [1, 2, 3]}}, "a list of 2"),
        ({"observation_noise": {"bias": np.nan}}, "bias of observation_noise"),
        ({"events": [{"target": "bal", "mas": [1, 2]}]}, "Did you mean 'mass'"),
        ({"events": [{"target": "bull", "mass": [1, 2]}]}, "ball"),
        ({"events": [{"target": "ball", "mass": [2, 1]}]}, "lowest first"),
        ({"events": [{"target": "ball", "mass": [0, 1]}]}, "from 0.001"),
        ({"events": [{"target": "ball", "zoom": [1, 2]}]}, "has no zoom"),
        ({"events": [{"target": "ball", "scale": [1, 2]}]}, "whole models.*'tray'"),
        ({"events": [{"target": "roll", "shift": [1, 1, 1]}]}, "roll cannot be moved"),
        ({"events": [{"target": "ball", "mass": [1, 2], "with": ["tray"]}]}, "no 'shift'"),
        ({"events": [{"target": "ball", "mass": [1, 2]}] * 2}, "Keep one"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(AmbfError, match=cause):
        make(**options)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"models": "tray.yaml"}, r"models must be a list, such as \['tray.yaml'\]"),
        ({"period": 0.0125}, "whole number"),
        ({"tolerance": 0}, "above 0"),
        ({"achieved": lambda self: None}, "achieved must give a flat list"),
        ({"observe": lambda self: [self.ball.position, self.ball.quaternion]}, "observe must give a flat list"),
    ],
)
def test_a_mistake_in_a_task_is_named(members, cause):
    with pytest.raises(CommandError, match=cause):
        TaskEnv(type("Mine", (Tray,), members))


def test_controls_go_on_from_where_a_task_has_put_the_robot():
    class Tilted(Tray):
        def arrange(self, random):
            self.world["post"].set_joint_positions({"roll": 0.05})
            self.world.step(300)

    with TaskEnv(Tilted) as env:
        assert episode(env, 0, 3, lambda: STILL)[:, 0] == pytest.approx(0.05, abs=1e-3)


def test_a_sensors_noise_follows_the_episodes_seed_and_is_part_of_a_snapshot(model_file):
    class Sensing(Tray):
        models = (*Tray.models, model_file({}, sensors={"gyro": attached("IMU", "post", noise={"acceleration": 1})}))

        def observe(self):
            return self.world["gyro"].acceleration

    with TaskEnv(Sensing) as env:
        first, second, again = (episode(env, seed, 1)[0, 4:7] for seed in (0, 1, 0))
        assert np.array_equal(first, again) and (first != second).all()
        saved, expected = env.snapshot(), go_on(env, 1)
        env.reset(seed=1), env.restore(saved)
        assert np.array_equal(go_on(env, 1), expected)


def test_a_copy_which_would_share_the_physics_is_refused():
    with make() as env, pytest.raises(TypeError, match="restore a snapshot"):
        copy.deepcopy(env)


def test_a_task_is_told_what_it_lacks():
    with pytest.raises(NotImplementedError, match="Task needs a method `prepare`"):
        TaskEnv(Task)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments_give_what_single_ones_do(mode):
    with make() as env:
        expected = [episode(env, seed, 4, lambda: [0.5, -1])[-1, :-3] for seed in (7, 8)]
    many = gymnasium.make_vec(TRAY, 2, mode, vector_kwargs={"context": "spawn"} if mode == "async" else {})
    many.reset(seed=7)
    observations = [many.step(np.array([[0.5, -1]] * 2))[0] for _ in range(4)]
    many.close()
    assert np.array_equal(observations[-1], expected)


def test_resets_do_not_grow_memory():
    with make(events=True) as env:
        sizes = []
        for _ in range(2):
            for _ in range(200):
                episode(env, None, 1)
            sizes.append(psutil.Process().memory_info().rss)
    assert sizes[1] - sizes[0] < 1e6
