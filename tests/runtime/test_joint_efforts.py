"""A motor's effort, as clients and bags get it."""

import pytest

from adf import G, body, joint
from bags import messages_of


def test_state_and_bags_have_the_effort_that_holds_a_weight(start, model_file, tmp_path):
    slides = {name: joint("prismatic", "post", name, axis=(0, 0, 1), brake=True) for name in ("light", "heavy")}
    slides["heavy"] |= {"enable feedback": True}  # AMBF's reading, which is on the parent
    bodies = {"post": body(0), "light": body(1), "heavy": body(3)}
    simulator = start("--lock-step", "-a", model_file(bodies, {f"{name}_slide": each for name, each in slides.items()}))
    client, recorder = simulator.client(), simulator.tool("record", tmp_path / "run.bag", "--duration", "0.05")
    assert recorder.stderr.readline().startswith("Recording")
    client.get_world_handle().step(100)
    recorder.communicate(timeout=120)
    _, last = messages_of(tmp_path / "run.bag")["/ambf/env/post/State"][-1]
    for efforts in (client.get_obj_handle("post").get_all_joint_effort(), last.joint_efforts):
        assert list(efforts) == pytest.approx([G, -3 * G], rel=1e-4)
