"""Episodes in a Minari dataset, and in a folder of drafts until all of them are there."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from ambf_sim import __version__
from ambf_sim.errors import AmbfError, CommandError, DescriptionError, NameLookupError, listing, quote, suggestion
from ambf_sim.learning.collection.episodes import Episode
from ambf_sim.learning.environment import TaskEnv
from ambf_sim.state.archives import Format

VERSION = 1  # of what we add to Minari's metadata
_PLAN, _EPISODE = Format("ambf rollout plan", 1), Format("ambf episode", 1)
_NAME = re.compile(r"([-\w]{2,50}/){0,3}[-\w]{1,60}-v\d{1,9}", re.ASCII)
_COLUMNS = ("observations", "actions", "rewards", "terminations", "truncations", "infos")


def _minari() -> Any:
    try:
        import h5py  # noqa: F401
        import minari
    except ImportError as error:
        advice = "On Python 3.11 or later, run: pip install 'ambf-sim[learning]'"
        raise AmbfError(f"datasets need Minari and h5py ({error}). {advice}") from None
    return minari


def folder_of(name: str) -> Path:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise CommandError(
            f"{quote(str(name))} is no dataset's name. Use letters, digits, - and _, and end with a version, as in "
            "'lab/needle-pick-v0'. MINARI_DATASETS_PATH says which folder datasets are in."
        )
    try:
        return Path(_minari().storage.get_dataset_path(name))
    except OSError as error:
        raise AmbfError(f"cannot use {error.filename}: {error.strerror}. Set MINARI_DATASETS_PATH.") from None


class Drafts:
    """Each finished episode is a file of its own, so an interruption loses only those in progress."""

    def __init__(self, name: str, folder: Path, plan: Mapping[str, Any]) -> None:
        self._name, self._folder, self._plan = name, folder, plan
        if any(folder.glob("*.episode")) and (earlier := _PLAN.load(folder / "plan")) != plan:
            differing = [key for key in plan if plan[key] != earlier.get(key)]
            self.refuse(f"differs in {listing(differing)}: it has {earlier.get(differing[0])}", "give the same")
        _PLAN.save(folder / "plan", plan, force=True)

    def _path(self, index: int) -> Path:
        return self._folder / f"{index}.episode"

    def read(self, index: int) -> Episode | None:
        """One that a power cut has damaged counts as missing."""
        try:
            return dict(_EPISODE.load(self._path(index)))
        except DescriptionError:
            return None

    def finished(self) -> set[int]:
        indices = (int(path.stem) for path in self._folder.glob("*.episode") if path.stem.isdecimal())
        return {index for index in indices if self.read(index)}

    def refuse(self, problem: str, remedy: str) -> NoReturn:
        raise CommandError(
            f"an unfinished {quote(self._name)} {problem}. To resume, {remedy}. To discard it, delete {self._folder}"
        )

    def add(self, index: int, episode: Episode) -> None:
        _EPISODE.save(self._path(index), episode, force=True)

    def publish(self, env: TaskEnv, count: int) -> None:
        minari, staged, final = _minari(), self._folder / "dataset", folder_of(self._name)
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        storage = minari.dataset.minari_storage.MinariStorage.new(
            staged / "data", env.observation_space, env.action_space, env.spec, jpeg_encoding=False
        )
        for index in range(count):
            episode = _EPISODE.load(self._path(index))
            columns = {key: episode[key] for key in _COLUMNS}
            storage.update_episodes([minari.data_collector.EpisodeBuffer(index, episode["seed"], **columns)])
            own = {"ambf_fingerprint": episode["fingerprint"], "ambf_drawn": json.dumps(episode["drawn"])}
            storage.update_episode_metadata([own], [index])
        names = {"dataset_id": self._name, "minari_version": minari.__version__, "algorithm_name": self._plan["policy"]}
        storage.update_metadata(names | {"ambf": {"version": VERSION, "release": __version__, **self._plan}})
        namespace = self._name.rpartition("/")[0]
        if namespace and namespace not in minari.namespace.list_local_namespaces():
            minari.namespace.create_namespace(namespace)
        for path in filter(Path.is_file, staged.rglob("*")):  # on the disk, before the episodes' own files go
            with path.open("rb") as file:
                os.fsync(file.fileno())
        staged.rename(final)
        shutil.rmtree(self._folder)


@contextlib.contextmanager
def drafting(name: str, plan: Mapping[str, Any]) -> Iterator[Drafts]:
    if os.path.lexists(final := folder_of(name)):
        raise CommandError(f"the dataset {quote(name)} exists, in {final}. Give another name or version, or delete it.")
    for outer in (each for each in final.parents[: name.count("/")] if (each / "data" / "metadata.json").exists()):
        raise CommandError(f"{quote(name)} would lie inside the dataset in {outer}. Give another name.")
    folder = final.parents[name.count("/")] / ".unfinished" / name.replace("/", ".")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "lock", "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CommandError(f"another process is collecting {quote(name)}.") from None
            yield Drafts(name, folder, plan)
    except OSError as error:
        raise AmbfError(f"cannot finish {quote(name)}: {error}. Mend that and run this again, to resume.") from error


def _found(dataset: Any) -> Path:
    """By its name, or else by the path of its folder."""
    places = [folder_of(dataset)] if isinstance(dataset, str) and _NAME.fullmatch(dataset) else []
    places += [Path(dataset)] if isinstance(dataset, str | os.PathLike) else []
    for folder in (each for each in places if os.path.isdir(each / "data")):
        return folder.absolute()
    known = list(_minari().list_local_datasets())
    hint = (
        suggestion(str(dataset), known) or " Give its folder, or its name; MINARI_DATASETS_PATH says where those are."
    )
    raise NameLookupError(f"there is no dataset in {places[0] if places else dataset}.{hint} Known: {listing(known)}.")


class Stored:
    """Opening one makes no environment, so it runs no code that the dataset names."""

    def __init__(self, dataset: str | os.PathLike[str]) -> None:
        minari, self._folder = _minari(), _found(dataset)
        with self._reading():
            storage = minari.dataset.minari_storage.MinariStorage
            metadata = storage.read_raw_metadata(self._folder / "data")
            if not metadata.keys() >= {"ambf", "observation_space", "action_space"}:
                raise DescriptionError(f"{self._folder}: ambf rollout did not record this, so it cannot be replayed.")
            if metadata["ambf"]["version"] > VERSION:
                raise DescriptionError(f"{self._folder}: a later release wrote it. Run: pip install --upgrade ambf-sim")
            self.task, self.options = str(metadata["ambf"]["task"]), dict(metadata["ambf"]["options"])
            self._storage = storage.read(self._folder / "data")
            self.count = int(self._storage.total_episodes)

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError) as error:
            raise DescriptionError(f"{self._folder}: the dataset is damaged ({error}).") from None

    def episode(self, index: int) -> Episode:
        with self._reading():
            (columns,), (own,) = self._storage.get_episodes([index]), self._storage.get_episode_metadata([index])
            return {**columns, "seed": own["seed"], "fingerprint": own["ambf_fingerprint"]}
