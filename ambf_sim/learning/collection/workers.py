"""Running a job's episodes in other processes: on this machine, or on a Ray cluster."""

from __future__ import annotations

import contextlib
import itertools
import logging
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from typing import Any

from ambf_sim.errors import AmbfError, CommandError
from ambf_sim.learning.collection.episodes import Episode, Job, make, policy_for, run_episode
from ambf_sim.learning.environment import TaskEnv

Finished = Generator[tuple[int, Episode], None, None]

_MOST_DEATHS = 3  # in a row, with no episode finished
_AHEAD = 2  # episodes in hand for each worker
_log = logging.getLogger(__name__)
_environments: dict[str, TaskEnv] = {}


def run_numbered(env: TaskEnv, job: Job, index: int) -> tuple[int, Episode]:
    seed = job.seed_of(index)
    return index, run_episode(env, seed, policy_for(env, job.policy, seed))


def _work(job: Job, index: int) -> tuple[int, Episode]:
    """A worker keeps its last environment, which is slow to make."""
    if (key := repr(job.spec)) not in _environments:
        while _environments:
            _environments.popitem()[1].close()
        _environments[key] = make(job.spec, {})
    return run_numbered(_environments[key], job, index)


def _serve_parent() -> None:
    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _in_pool(job: Job, indices: Sequence[int], processes: int) -> Finished:
    # Spawned, since OpenGL does not survive a fork.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _serve_parent)
    waiting, running = iter(indices), set[Future[tuple[int, Episode]]]()
    try:
        while True:
            more = itertools.islice(waiting, _AHEAD * processes - len(running))
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # which a new worker inherits
            try:
                running |= {pool.submit(_work, job, index) for index in more}
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (each.result() for each in done)
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)


def on_processes(job: Job, indices: Sequence[int], processes: int) -> Finished:
    try:
        pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise CommandError(
            f"for several processes, define the task and policy at a module's top level ({error})."
        ) from None
    left, deaths = dict.fromkeys(indices), 0
    while left:
        try:
            with contextlib.closing(_in_pool(job, list(left), min(processes, len(left)))) as finished:
                for index, episode in finished:
                    del left[index]
                    deaths = 0
                    yield index, episode
        except BrokenExecutor:
            if (deaths := deaths + 1) == _MOST_DEATHS:
                advice = "A script must call collect under `if __name__ == '__main__':`; or else memory has run out"
                raise AmbfError(f"the worker processes keep dying. {advice}.") from None
            _log.warning("a worker has died, and its episode is run again.")


def _connected_ray(stack: contextlib.ExitStack, address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise AmbfError("a Ray cluster needs Ray: pip install 'ambf-sim[ray]'") from None
    if not ray.is_initialized():
        if address in ("", "local"):  # Ray would start a cluster that listens on every interface
            raise CommandError("give the address of a Ray cluster that is running. Without one, use processes.")
        try:
            ray.init(address, logging_level=logging.ERROR)
        except (ConnectionError, ValueError, RuntimeError, OSError) as error:
            raise AmbfError(f"no Ray cluster answers at {address!r}: {error}") from None
        stack.callback(ray.shutdown)
    return ray


def on_ray(job: Job, indices: Sequence[int], address: str) -> Finished:
    with contextlib.ExitStack() as stack:
        ray = _connected_ray(stack, address)
        work = ray.remote(num_cpus=1, max_retries=_MOST_DEATHS)(_work)
        waiting, running = iter(indices), list[Any]()
        stack.callback(lambda: [ray.cancel(each) for each in running])
        while True:
            room = _AHEAD * max(int(ray.cluster_resources().get("CPU", 0)), 1) - len(running)
            running += [work.remote(job, index) for index in itertools.islice(waiting, max(room, 0))]
            if not running:
                return
            done, running = ray.wait(running, timeout=1.0)
            try:
                yield from ray.get(done)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", None)
                if isinstance(cause, AmbfError):
                    raise cause from None
                advice = "Every node needs this release, and the modules of the task and policy"
                raise AmbfError(f"an episode has failed on the Ray cluster. {advice}. {error}") from None
