"""Collecting episodes into a dataset, and replaying them."""

from __future__ import annotations

import contextlib
import itertools
import logging
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ambf_sim.errors import CommandError, listing
from ambf_sim.learning.collection import workers
from ambf_sim.learning.collection.datasets import Drafts, Stored, drafting, folder_of
from ambf_sim.learning.collection.episodes import Episode, Job, Policy, make, policy_for, run_episode
from ambf_sim.learning.environment import TaskEnv
from ambf_sim.scene import checks

__all__ = ["collect", "replay"]

_MOST_EPISODES, _MOST_PROCESSES = 10**7, 1024
_STEPS_COMPARED = 10
_log = logging.getLogger(__name__)


def _within(value: Any, most: int, what: str) -> int:
    if not 1 <= checks.count(value, what) <= most:
        raise CommandError(f"{what} must be from 1 to {most:,}, not {value}.")
    return int(value)


def _progress(*, is_shown: bool) -> Progress:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=Console(stderr=True), disable=not is_shown)


def _name_of(policy: str | Policy) -> str:
    named: Any = policy if hasattr(policy, "__qualname__") else type(policy)
    return policy if isinstance(policy, str) else f"{named.__module__}:{named.__qualname__}"


def _is_near(first: Any, second: Any) -> bool:
    """Another processor may have recorded the episode."""
    return np.shape(first) == np.shape(second) and np.allclose(first, second, 1e-4, 1e-6)


def _begins_alike(env: TaskEnv, episode: Episode) -> bool:
    """From its reset. A task with a rule of its own has no distance, and pictures depend on the graphics driver."""
    observations, rewards, _, _, infos = zip(*map(env.step, episode["actions"][:_STEPS_COMPARED]), strict=True)
    count, stored = len(infos), episode["observations"]
    if "distance" in episode["infos"]:
        return _is_near([each.get("distance", np.nan) for each in infos], episode["infos"]["distance"][1 : count + 1])
    if env.settings["observation"] == "image":
        return _is_near(rewards, episode["rewards"][:count])
    if isinstance(stored, Mapping):
        return all(_is_near(observations[-1].get(name, ()), rows[count]) for name, rows in stored.items())
    return _is_near(observations[-1], stored[count])


def _missing(drafts: Drafts, count: int, env: TaskEnv, policy: str | Policy | None) -> list[int]:
    """Refuses to drop finished episodes, or to add to them some of a task or policy that has since changed."""
    if (finished := drafts.finished()) and (episode := drafts.read(last := max(finished))):
        if last >= count:
            drafts.refuse(f"has episodes up to number {last}", f"ask for {last + 1} episodes or more")
        observation, _ = env.reset(seed=episode["seed"])
        if policy is not None:
            once, again = (env.checked_action(policy_for(env, policy, episode["seed"])(observation)) for _ in range(2))
            if np.array_equal(once, again) and not _is_near(once, episode["actions"][0]):
                drafts.refuse("was recorded with a policy that acts otherwise", "give that one")
        if not _begins_alike(env, episode):
            drafts.refuse("does not replay, so its task has changed", "undo that")
        _log.info("Resuming: %d episodes are finished.", len(finished))
    return [index for index in range(count) if index not in finished]


def collect(
    task: str,
    dataset: str,
    episodes: int,
    *,
    seed: int = 0,
    policy: str | Policy = "expert",
    options: Mapping[str, Any] | None = None,
    processes: int = 1,
    ray: str | None = None,
    devices: Sequence[str] = (),
    devices_file: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Path:
    """Record episodes into a new Minari dataset, and return its folder. After an interruption, it resumes.

    Args:
        task, options: As for `gymnasium.make`.
        policy: "expert", "random", or a function from observation to action, or its "module:name".
        ray: The address of a running cluster, in place of `processes`.
        devices: Input devices, one for each tool, in place of `policy`.
    """
    count, seed = _within(episodes, _MOST_EPISODES, "the number of episodes"), checks.count(seed, "the seed")
    processes, folder = _within(processes, _MOST_PROCESSES, "the number of processes"), folder_of(dataset)
    if isinstance(devices, str):
        raise CommandError(f"devices must be a list, such as [{devices!r}].")
    ways = [way for way, is_on in {"processes": processes > 1, "ray": ray, "devices": devices}.items() if is_on]
    if len(ways) > 1:
        raise CommandError(f"only one of {listing(ways)} can be used.")
    with contextlib.ExitStack() as stack:
        env = stack.enter_context(make(task, options or {}))
        settings = {key: value for key, value in env.settings.items() if key != "task"}
        assert env.spec
        env.spec.kwargs = {"task": env.spec.kwargs["task"], **settings}
        job = Job(env.spec, policy, seed)
        policy_for(env, policy, seed)
        source = f"devices {', '.join(map(str, devices))}" if devices else _name_of(policy)
        plan = {"task": env.spec.id, "options": settings, "seed": seed, "policy": source}
        drafts = stack.enter_context(drafting(dataset, plan))
        missing = _missing(drafts, count, env, None if devices else policy)
        if devices and missing:
            from ambf_sim.learning.collection.demonstrations import demonstrated

            finished = demonstrated(env, job, missing, devices, devices_file)
        elif ray is not None and missing:
            finished = workers.on_ray(job, missing, ray)
        elif processes > 1:
            finished = workers.on_processes(job, missing, processes)
        else:
            finished = (workers.run_numbered(env, job, index) for index in missing)
        with contextlib.closing(finished), _progress(is_shown=progress) as bars:
            bar = bars.add_task("Episodes", total=count, completed=count - len(missing))
            for index, episode in finished:
                drafts.add(index, episode)
                bars.advance(bar)
        drafts.publish(env, count)
    return folder


def _is_repeated(env: Any, stored: Episode) -> bool:
    actions = itertools.chain(stored["actions"], itertools.repeat(np.zeros(env.action_space.shape)))
    again = run_episode(env, stored["seed"], lambda observation: next(actions))
    return all(np.array_equal(again[key], stored[key]) for key in ("fingerprint", "rewards", "terminations"))


def replay(
    dataset: str | os.PathLike[str],
    episodes: Iterable[int] | None = None,
    *,
    task: str | None = None,
    render_mode: str | None = None,
    progress: bool = False,
) -> dict[int, bool]:
    """Run the stored actions again. Says, for each episode, whether its rewards and final state came out the same.

    `dataset` is its name or its folder. `task` is for one that is not yet registered, as
    "module:name": a dataset never has a module imported.
    """
    stored = Stored(dataset)
    if not isinstance(episodes, Iterable | None):
        raise CommandError(f"episodes must be a list, such as [{reprlib.repr(episodes)}].")
    indices = range(stored.count) if episodes is None else [checks.count(each, "an episode") for each in episodes]
    if max(indices, default=0) >= stored.count:
        raise CommandError(f"{dataset} has the episodes 0 to {stored.count - 1}, and no {max(indices)}.")
    env = make(task or stored.task.rpartition(":")[2], stored.options | {"render_mode": render_mode})
    with contextlib.closing(env), _progress(is_shown=progress) as bars:
        tracked = bars.track(indices, description="Episodes")
        return {index: _is_repeated(env, stored.episode(index)) for index in tracked}
