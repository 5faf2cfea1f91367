"""Train Stable-Baselines3 on NeedleReach, and plot its success. Needs: pip install stable-baselines3 matplotlib"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env

from ambf_sim import OutputFile

TASK = "ambf_sim.learning:ambf/NeedleReach-v0"  # Gymnasium imports what stands before the colon
TRIALS, ROUND = 50, 1000  # episodes in each test, and steps of training between tests


def make():
    """Networks learn best from numbers near 1, and these are in metres."""
    env = gymnasium.make(TASK, reward="dense")
    scales = np.array([20, 20, 20, 1, 1, 100, 100, 100, 20, 20, 20, 20, 20, 20])
    env = gymnasium.wrappers.TransformObservation(env, lambda each: each * scales, env.observation_space)
    return gymnasium.wrappers.TransformReward(env, lambda reward: reward / 10)


def success_rate(model, env):
    successes = 0
    for seed in range(10_000, 10_000 + TRIALS):
        (observation, info), is_over = env.reset(seed=seed), False
        while not is_over:
            observation, _, is_terminated, is_truncated, info = env.step(
                model.predict(observation, deterministic=True)[0]
            )
            is_over = is_terminated or is_truncated
        successes += info["is_success"]
    return successes / TRIALS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", help="default: training.png")
    parser.add_argument("--force", action="store_true", help="replace any file of that name")
    options, start, curve = parser.parse_args(), time.monotonic(), []
    plot = OutputFile(options.plot or "training.png", force=options.force, is_named=bool(options.plot))
    torch.set_num_threads(1)
    network = {"net_arch": [64, 64]}
    model = SAC("MlpPolicy", make_vec_env(make), 2e-3, gamma=0.9, policy_kwargs=network, seed=options.seed)
    with make() as tested:
        while not curve or (curve[-1][1] < 0.9 and curve[-1][0] < 10):
            model.learn(ROUND, reset_num_timesteps=False)
            rate = success_rate(model, tested)
            curve.append(((time.monotonic() - start) / 60, rate))
            print(f"{curve[-1][0]:.1f} min, {model.num_timesteps} steps: {rate:.0%}", flush=True)
    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(*np.transpose(curve) * [[1], [100]], marker="o")
    axes.set(xlabel="Minutes, tests included", ylabel=f"Success in {TRIALS} episodes, %", xlim=0, ylim=(-3, 103))
    axes.grid(alpha=0.3)
    with plot.open() as file:
        figure.savefig(file, format=plot.path.suffix[1:] or "png", dpi=110)


if __name__ == "__main__":
    main()
