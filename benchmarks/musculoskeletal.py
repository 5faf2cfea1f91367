"""OpenSim's models: their speed beside OpenSim's own, and what more muscles cost."""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ambf_sim import World
from report import Figure
from scenes import simulator

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from osim import MODELS

# Locked coordinates, and the excitations in turn. The walker hangs from its pelvis.
_MOTIONS = {
    "arm26": ((), (0.1, 0.1, 0.1, 0.15, 0.15, 0.15)),
    "gait10dof18musc": (("pelvis_tilt", "pelvis_tx", "pelvis_ty", "lumbar_extension"), (0.05, 0.02, 0.04)),
}
_COUNTS = (18, 54, 108)


def _ours(path: Path, locked, excitations, repeats: int = 5) -> tuple[float, np.ndarray]:
    """The CPU time of one second, and the coordinates then."""
    with World() as world:
        world.load(path, locked=list(locked))
        muscles, rounds = world["muscles"], []
        muscles.set_excitations(np.resize(excitations, len(muscles.muscle_names)))
        for _ in range(repeats):
            world.reset()
            muscles.set_activations([0.05] * len(muscles.muscle_names))
            start = time.process_time()
            world.step(1000)
            rounds.append(time.process_time() - start)
        return float(np.median(rounds)), muscles.read("coordinates")


def _theirs(path: Path, locked, excitations) -> tuple[float, np.ndarray]:
    """With its default integrator and accuracy."""
    import opensim

    opensim.Logger.setLevelString("error")
    opensim.Logger.removeFileSink()
    model, controller = opensim.Model(str(path)), opensim.PrescribedController()
    for name in locked:
        model.getCoordinateSet().get(name).set_locked(True)
    for muscle, excitation in zip(model.getMuscles(), np.resize(excitations, 100).tolist(), strict=False):
        controller.addActuator(muscle)
        controller.prescribeControlForActuator(muscle.getName(), opensim.Constant(excitation))
    model.addController(controller)
    rounds = []
    for _ in range(3):
        state = model.initSystem()
        for muscle in model.getMuscles():
            muscle.setActivation(state, 0.05)
        model.equilibrateMuscles(state)
        manager = opensim.Manager(model)
        manager.setWriteToStorage(False)
        manager.initialize(state)
        start = time.process_time()
        state = manager.integrate(1.0)
        rounds.append(time.process_time() - start)
    return float(np.median(rounds)), np.array([each.getValue(state) for each in model.getCoordinateSet()])


def opensim_speed() -> Iterator[Figure]:
    for name, motion in _MOTIONS.items():
        (ours, end), (theirs, their_end) = (run(MODELS / f"{name}.osim", *motion) for run in (_ours, _theirs))
        yield Figure(f"{name} at 1 ms", 1 / ours, "times real time", least=1)
        yield Figure("OpenSim on the same motion", 1 / theirs, "times real time")
        yield Figure("The greatest difference after 1 s", np.abs(end - their_end).max(), "rad")
        with simulator(MODELS / f"{name}.osim") as (client, _):
            muscles, world, rate = client.get_obj_handle("muscles"), client.get_world_handle(), client.create_rate(100)
            steps, began = world.get_sim_step(), time.monotonic()
            while (elapsed := time.monotonic() - began) < 5:
                muscles.command("excitations", np.full(len(muscles.read("forces")), 0.05 + 0.04 * np.sin(elapsed)))
                rate.sleep()
            speed = (world.get_sim_step() - steps) / elapsed
        yield Figure("In a simulator, with a client at 100 Hz", speed, "steps per s", least=990)


def _with_copies(name: str, count: int, folder: Path) -> Path:
    """Its muscles over and over, each weakened so that the motion stays alike."""
    text = (MODELS / f"{name}.osim").read_text()
    found = list(re.finditer(r"(?s)<(\w+Muscle) name=.*?</\1>", text))

    def weakened(match: re.Match[str]) -> str:
        return f"<max_isometric_force>{float(match[1]) * len(found) / count}"

    copies = (found[at % len(found)][0].replace('name="', f'name="{at}_', 1) for at in range(count))
    forces = re.sub(r"<max_isometric_force>([^<]+)", weakened, "".join(copies))
    (path := folder / f"{name}_{count}.osim").write_text(text[: found[0].start()] + forces + text[found[-1].end() :])
    return path


def muscle_scaling() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for name, motion in _MOTIONS.items():
            paths = [_with_copies(name, count, Path(folder)) for count in _COUNTS]
            rounds = 1e3 * np.array([[_ours(path, *motion, 1)[0] for path in paths] for _ in range(15)])
            for count, cost in zip(_COUNTS, np.median(rounds, axis=0), strict=True):
                yield Figure(f"{name} with {count} muscles", cost, "us a step")
            first, last = (np.diff(rounds) / np.diff(_COUNTS)).T
            ratio = np.median(last / first)
            yield Figure("A muscle's cost among the last 54, over that among the 36 before", ratio, "times", most=1.3)
