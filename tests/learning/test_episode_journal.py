"""All that an environment does to its world is in the journal, and replays bit for bit without it."""

import gymnasium
import pytest

from journals import Tape


def tape_of(task, steps, **options):
    """Two episodes, of which the second starts from what the first has left."""
    with gymnasium.make(f"ambf_sim.learning:ambf/{task}-v0", **options) as env:
        tape = Tape(env.world)
        for seed in (1, 2):
            env.reset(seed=seed)
            for _ in range(steps):
                env.step(env.expert_action())
    return tape


@pytest.mark.parametrize(
    ("task", "steps", "options", "needed"),
    [
        ("NeedlePick", 5, {}, "aim tool"),
        ("CameraTrack", 3, {}, "jump"),
        ("TissueRetract", 25, {}, "hold"),
        ("Irrigation", 2, {}, "relief"),
        ("PressButton", 10, {"vehicle": "ua_quad", "effects": {"enable_drag": True}}, "input"),
    ],
)
def test_episodes_replay_from_the_journal_alone(task, steps, options, needed):
    tape = tape_of(task, steps, events=True, **options)
    assert tape.first_difference() is None
    assert tape.first_difference(leaving_out=needed) is not None


def test_a_reset_that_loads_the_models_at_another_scale_replays():
    tape = tape_of("NeedleReach", 2, events=[{"target": "needle", "scale": [0.8, 1.2], "mass": [0.5, 2]}])
    assert tape.commands()["clear"] == 2
    assert tape.first_difference() is None


def test_a_vehicle_that_is_measured_and_released_during_a_recording_replays():
    events = [{"target": "button", "scale": [0.5, 1]}]
    with gymnasium.make("ambf_sim.learning:ambf/PressButton-v0", vehicle="omni_hexa", events=events) as env:
        tape = Tape(env.world)
        env.reset(seed=1)
        for _ in range(40):
            env.step(env.expert_action())
        env.world["rotors"].release()
        env.world.step(10)
    assert tape.commands()["measure"] == 1
    assert tape.first_difference() is None
    assert tape.first_difference(leaving_out="release inputs") is not None
