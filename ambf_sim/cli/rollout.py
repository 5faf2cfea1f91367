"""The commands `ambf rollout` and `ambf replay`."""

from __future__ import annotations

import argparse
import importlib.util
import logging
import os
import re
import sys
from pathlib import Path
from typing import Any

import yaml

from ambf_sim.cli import bags, flags
from ambf_sim.errors import AmbfError

_log = logging.getLogger("ambf_sim")


class _Loader(yaml.SafeLoader):
    """As YAML 1.2 does, it takes 1e-4 for a number."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]*\d\.?[eE][-+]?\d+$"), None)


def _option(text: str) -> tuple[str, Any]:
    key, is_given, value = text.partition("=")
    try:
        if is_given:
            return key.strip().replace("-", "_"), yaml.load(value, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"the value of {key} is not YAML: {error}") from None
    raise argparse.ArgumentTypeError(f"write KEY=VALUE, such as reward=dense, not {text!r}")


def _prepare(*names: str | None) -> None:
    if not importlib.util.find_spec("gymnasium"):
        raise AmbfError("this needs Gymnasium and Minari: pip install 'ambf-sim[learning]'")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if any(":" in name for name in names if name):
        sys.path.insert(0, os.getcwd())


def _rollout(options: argparse.Namespace) -> int:
    _prepare(options.task, options.policy)
    from ambf_sim.learning import collect
    from ambf_sim.learning.collection.datasets import Stored

    try:
        folder = collect(
            *(options.task, options.dataset, options.episodes),
            seed=options.seed,
            policy=options.policy,
            options=dict(options.set),
            processes=options.processes,
            ray=options.ray,
            devices=options.load_devices.split(",") if options.load_devices else (),
            devices_file=options.input_devices_file,
            progress=True,
        )
    except KeyboardInterrupt:
        _log.info("Interrupted. The finished episodes are kept, and the same command resumes.")
        raise
    stored = Stored(options.dataset)
    endings = [stored.episode(index)["terminations"] for index in range(stored.count)]
    print(
        f"{sum(each[-1] for each in endings)} of {stored.count} episodes succeeded, in {sum(map(len, endings))} steps."
    )
    print(f"The dataset {options.dataset} is in {folder}")
    return 0


def _replay(options: argparse.Namespace) -> int:
    path = Path(options.dataset)
    if path.is_file() or (path.suffix.lower() in (".bag", ".mcap") and not path.is_dir()):
        if options.episode or options.task or options.window:
            raise AmbfError("--episode, --task and --window are for datasets. To see a recording: ambf render --bag")
        return bags.replay(options, path)
    if options.plugins:
        raise AmbfError("--plugins is for recordings. For a dataset of a task of your own, use --task.")
    _prepare(options.task)
    from ambf_sim.learning import replay

    mode = "human" if options.window else None
    results = replay(options.dataset, options.episode, task=options.task, render_mode=mode, progress=True)
    print(f"{sum(results.values())} of {len(results)} episodes came out exactly as recorded.")
    if differing := [str(index) for index, is_same in results.items() if not is_same]:
        causes = "Another release, processor or version of the task's files can cause that"
        _log.error("these differ: %s. %s.", ", ".join(differing), causes)
    return int(bool(differing))


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("rollout", help="collect a learning task's episodes into a Minari dataset")
    parser.set_defaults(run=_rollout)
    add = parser.add_argument
    add("task", metavar="TASK", help="such as ambf/NeedlePick-v0; or MODULE:NAME for one that MODULE registers")
    add("dataset", metavar="DATASET", help="a new one's name, such as lab/pick-v0")
    add("-n", "--episodes", type=int, default=10, metavar="N", help="default: 10")
    add("--seed", type=int, default=0, help="default: 0")
    add("--policy", default="expert", help="expert, which is the default; random; or MODULE:FUNCTION")
    add("--set", type=_option, action="append", default=[], metavar="KEY=VALUE", help="an option of the environment")
    add("-j", "--processes", type=int, default=1, metavar="N", help="default: 1")
    add("--ray", metavar="ADDRESS", help="of a running Ray cluster: HOST:PORT, or auto")
    add("-i", "--load_devices", metavar="I,J", help="record from these input devices, one for each tool")
    add("--input_devices_file", type=Path, metavar="FILE", help="default: the bundled one")
    parser = commands.add_parser(
        "replay", help="simulate a recording or a dataset again, and check that all comes out the same"
    )
    parser.set_defaults(run=_replay)
    add = parser.add_argument
    add("dataset", metavar="BAG|DATASET", help="a .bag or .mcap file; or a dataset's name, or its folder")
    add(
        "--plugins", type=flags.words, action="extend", default=[], metavar="A,B", help="files with a recording's types"
    )
    add("--episode", type=int, action="append", metavar="I", help="only this one; may be repeated")
    add("--task", metavar="MODULE:NAME", help="for a task of your own")
    add("--window", action="store_true", help="watch it, in real time")
