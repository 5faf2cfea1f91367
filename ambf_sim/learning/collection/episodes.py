"""Running one episode, and keeping all that is needed to repeat it."""

from __future__ import annotations

import hashlib
import importlib
import pkgutil
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from ambf_sim.errors import CommandError, NameLookupError, listing, quote, suggestion
from ambf_sim.learning.environment import TaskEnv, require_options
from ambf_sim.learning.random_streams import stream
from ambf_sim.learning.task import checked_kind

Policy = Callable[[Any], Any]
Episode = dict[str, Any]


class Job(NamedTuple):
    """All that a worker needs. `policy` is "expert", "random", "module:function" or a function."""

    spec: EnvSpec
    policy: str | Policy
    seed: int

    def seed_of(self, index: int) -> int:
        return int(stream(self.seed, f"episode {index}").integers(2**63))


def _registered(name: str) -> str:
    if not isinstance(name, str):
        raise CommandError(f"give the task by the name that it is registered under, not {reprlib.repr(name)}.")
    module, _, own = name.rpartition(":")
    try:
        if module:
            importlib.import_module(module)
    except (ImportError, TypeError) as error:
        advice = " Write the module's name, without .py." * module.endswith(".py")
        raise CommandError(f"{quote(module)} cannot be imported: {error}.{advice}") from None
    if own not in gymnasium.registry:
        ours = [key for key, spec in gymnasium.registry.items() if spec.entry_point == "ambf_sim.learning:TaskEnv"]
        advice = "For your own, write MODULE:NAME, where MODULE registers it. To replay, give that as --task"
        raise NameLookupError(
            f"there is no task {quote(own)}.{suggestion(own, ours)} Known: {listing(ours)}. {advice}."
        )
    return name


def make(name: str | EnvSpec, options: Mapping[str, Any]) -> TaskEnv:
    """As `gymnasium.make`, with errors of our kind."""
    spec = name if isinstance(name, EnvSpec) else gymnasium.spec(_registered(name).rpartition(":")[2])
    if "task" in spec.kwargs:
        require_options(checked_kind(spec.kwargs["task"]), options)
    env = gymnasium.make(name, **options).unwrapped
    if not isinstance(env, TaskEnv):
        env.close()
        raise CommandError(f"{name} is not a task of ambf_sim.learning.")
    return env


def policy_for(env: TaskEnv, policy: str | Policy, seed: int) -> Policy:
    if policy == "expert":
        return lambda observation: env.expert_action()
    if policy == "random":
        random = stream(seed, "random policy")
        space: Any = env.action_space
        return lambda observation: random.uniform(space.low, space.high)
    try:
        found = pkgutil.resolve_name(policy) if isinstance(policy, str) and ":" in policy else policy
    except (ImportError, AttributeError, ValueError) as error:
        raise CommandError(f"the policy {reprlib.repr(policy)} cannot be imported: {error}.") from None
    if not callable(found):
        raise CommandError(f"the policy must be 'expert', 'random' or MODULE:FUNCTION, not {reprlib.repr(policy)}.")
    function: Policy = found
    return function


def fingerprint(env: TaskEnv) -> str:
    """Of every body's and node's place and velocity."""
    world = env.world
    arrays = [np.array([world.scene.stage.body(each.part) for each in world.bodies.values()])]
    arrays += [half for each in world.soft_bodies.values() for half in (each.positions, each.velocities)]
    return hashlib.sha256(b"".join(each.astype("<f8").tobytes() for each in arrays)).hexdigest()


def _stacked(items: list[Any]) -> Any:
    return (
        {key: np.array([each[key] for each in items]) for key in items[0]}
        if isinstance(items[0], dict)
        else np.array(items)
    )


def run_episode(env: TaskEnv, seed: int, policy: Policy, on_reset: Callable[[], None] = lambda: None) -> Episode:
    """There is one more observation and info than there are actions."""
    observation, info = env.reset(seed=seed)
    on_reset()
    observations, infos, steps, is_over = [env.last_observation], [info], [], False
    while not is_over:
        action = env.checked_action(policy(observation)).astype(np.float32)
        observation, reward, is_terminated, is_truncated, info = env.step(action)
        observations.append(env.last_observation)
        infos.append(info)
        steps.append({"actions": action, "rewards": reward, "terminations": is_terminated, "truncations": is_truncated})
        is_over = is_terminated or is_truncated
    columns = {"observations": _stacked(observations), "infos": _stacked(infos), **_stacked(steps)}
    return {"seed": seed, "drawn": env.drawn, "fingerprint": fingerprint(env), **columns}
