"""Jobs in child processes."""

import os
import time
from pathlib import Path

import numpy as np
import psutil

from ambf_sim.geometry import workers


def obey(job):
    order = str(job["order"])
    print("chatter\n" * 20_000)
    if order == "raise":
        raise ValueError("no such shape")
    if order == "crash":
        os._exit(1)
    time.sleep(60 * (order == "hang"))
    return {"process": np.array(os.getpid()), "echo": job["bulk"]}


def results_of(orders, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0})
    jobs = [{"order": np.array(order), "bulk": np.full(100_000, number)} for number, order in enumerate(orders)]
    return dict(workers.run_all("test_workers:obey", jobs))


def test_a_worker_goes_on_to_the_next_job_and_one_that_fails_takes_only_its_own_with_it(monkeypatch):
    results = results_of(["work", "work", "raise", "crash", "work"], monkeypatch)
    assert [results[number]["echo"].mean() for number in (0, 1, 4)] == [0, 1, 4]
    assert results[0]["process"] == results[1]["process"] != results[4]["process"]
    assert str(results[2]) == "ValueError: no such shape"
    assert isinstance(results[3], workers.JobError)
    assert not psutil.pid_exists(int(results[4]["process"]))


def test_a_job_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(workers, "_LONGEST_JOB", 1)
    assert str(results_of(["hang"], monkeypatch)[0]) == "not finished after 1 s"
