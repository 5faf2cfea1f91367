"""An arm holds 4 kg with its elbow at a right angle. After three seconds, an exoskeleton starts to help.

Run it with a file's name to get a plot.
"""

import math
import sys
from pathlib import Path

import numpy as np

from ambf_sim import OutputFile, World

FLEXORS = ("biceps", "brachialis")
ASSISTANCE = 10.0  # N m


def hold(world, seconds=7.0):
    """Rows of time, the motor's torque, the elbow's angle and each flexor's force."""
    world.load("human_arm", locked=["shoulder_flexion"])
    world.load(Path(__file__).with_name("exoskeleton.yaml"))
    arm, exoskeleton = world["human_arm/muscles"], world["exoskeleton/upper"]
    arm.set_coordinates({"elbow_flexion": math.pi / 2})
    arm.set_activations(dict.fromkeys(FLEXORS, effort := 0.25))
    elbow, rows = arm.coordinate_names.index("elbow_flexion"), []
    flexors = [arm.muscle_names.index(name) for name in FLEXORS]
    while world.time < seconds:
        torque = ASSISTANCE * np.clip(world.time - 3, 0, 1)
        exoskeleton.set_joint_efforts({"motor": torque})
        # A reflex stands in for the wearer: it excites the flexors until the elbow is back.
        angle, speed = arm.read("coordinates")[elbow], arm.read("speeds")[elbow]
        effort += 0.01 * 4 * (math.pi / 2 - angle)
        arm.set_excitations(dict.fromkeys(FLEXORS, effort + 1.5 * (math.pi / 2 - angle) - 0.15 * speed))
        world.step(10)
        rows.append((world.time, torque, angle, *arm.read("forces")[flexors]))
    return np.array(rows)


def plot(rows, output):
    from matplotlib.figure import Figure

    figure = Figure((7, 5), layout="constrained")
    forces, torques, angles = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    forces.plot(rows[:, 0], rows[:, 3:], label=FLEXORS)
    forces.set(ylabel="Muscle force, N", ylim=0)
    forces.legend()
    torques.plot(rows[:, 0], rows[:, 1], "k")
    torques.set(ylabel="Motor, N m")
    angles.plot(rows[:, 0], np.degrees(rows[:, 2]), "k")
    angles.set(ylabel="Elbow, °", xlabel="Time, s", ylim=(80, 100))
    with output.open() as file:
        figure.savefig(file, format=output.path.suffix[1:] or "png")


if __name__ == "__main__":
    output = OutputFile(sys.argv[1], force="--force" in sys.argv[2:]) if len(sys.argv) > 1 else None
    with World() as world:
        rows = hold(world)
    print(f"The flexors pull with {rows[295, 3:].sum():.0f} N alone, and {rows[-1, 3:].sum():.0f} N with help.")
    if output:
        plot(rows, output)
