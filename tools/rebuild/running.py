"""Running stages in order, skipping those that are up to date and resuming those that were killed.

Each stage has a folder. Its fingerprint covers its settings, the files that it reads and the
fingerprints of the stages that it needs. It does not cover the code: after changing that, delete
the stage's folder.
"""

import hashlib
import logging
import multiprocessing
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from whodid.runtime.resuming import digest_of_files
from whodid.runtime.threads import core_count

MODEL = "model"  # a stage that makes a model saves it under this name in its folder
_STARTED, _DONE = "started.txt", "done.txt"  # each holds the fingerprint
_shared: list[Callable[[Any], None]] = []  # in a forked process, the work that it is to do


class Stage:
    """One call of `work`, with its own folder, then the folders of `needs`, then the settings."""

    def __init__(
        self,
        name: str,
        work: Callable[..., None],
        *needs: str,
        reads: Iterable[Path] = (),
        **settings: Any,
    ) -> None:
        self.name, self.work, self.needs = name, work, needs
        self.reads, self.settings = tuple(reads), settings


def in_parallel(work: Callable[[Any], None], items: Sequence[Any]) -> None:
    """Call `work` on each item, on every core. The processes are forked, to share what it holds."""
    context, cores = multiprocessing.get_context("fork"), min(core_count(None), len(items)) or 1
    with ProcessPoolExecutor(cores, context, _shared.append, (work,)) as pool:
        list(pool.map(_do_shared_work, items))


def _do_shared_work(item: Any) -> None:
    _shared[-1](item)


def _take(folder: Path, *, model: Path) -> None:
    shutil.copytree(model, folder / MODEL, dirs_exist_ok=True)


@dataclass(frozen=True)
class _Job:
    stage: Stage
    work_folder: Path
    fingerprint: str

    def has(self, stamp: str) -> bool:
        file = self.work_folder / self.stage.name / stamp
        return file.is_file() and file.read_text() == self.fingerprint

    def run(self) -> None:
        name, folder = self.stage.name, self.work_folder / self.stage.name
        logging.basicConfig(
            level=logging.INFO, format=f"%(asctime)s {name}: %(message)s", datefmt="%X"
        )
        self.work_folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.work_folder / f"{name}.lock"):  # another run may be at this stage
            if self.has(_DONE):
                return
            if not self.has(_STARTED):  # whatever the folder holds was made with other settings
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                (folder / _STARTED).write_text(self.fingerprint)
            logging.info("Started.")
            needed = [self.work_folder / need for need in self.stage.needs]
            try:
                self.stage.work(folder, *needed, **self.stage.settings)
            except Exception:  # it is raised again only when the other running stages have ended
                logging.exception("Failed.")
                raise
            (folder / _DONE).write_text(self.fingerprint)
            logging.info("Done.")


class Build:
    """The stages, of which each comes after those that it needs, and a folder for their results."""

    def __init__(
        self, stages: Sequence[Stage], work_folder: Path, taken: Mapping[str, Path]
    ) -> None:
        self._jobs: dict[str, _Job] = {}
        for stage in stages:
            if model := taken.get(stage.name):
                stage = Stage(stage.name, _take, reads=[model], model=model)
            before = [self._jobs[need].fingerprint for need in stage.needs]
            inputs = stage.work.__name__, stage.settings, digest_of_files(stage.reads), before
            fingerprint = hashlib.sha256(repr(inputs).encode()).hexdigest()
            self._jobs[stage.name] = _Job(stage, work_folder, fingerprint)

    def is_done(self, name: str) -> bool:
        return self._jobs[name].has(_DONE)

    def _to_do(self, names: Iterable[str]) -> set[str]:
        waiting = {name for name in names if not self.is_done(name)}
        return waiting.union(*(self._to_do(self._jobs[name].stage.needs) for name in waiting))

    def run(self, names: Iterable[str], at_once: int) -> None:
        """Bring these stages up to date. Each runs in a new process, which frees its memory."""
        unfinished = self._to_do(names)
        running: dict[Future[None], str] = {}
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(at_once, context, max_tasks_per_child=1) as pool:
            while unfinished:
                for name, job in self._jobs.items():
                    is_ready = name in unfinished and unfinished.isdisjoint(job.stage.needs)
                    if is_ready and name not in running.values() and len(running) < at_once:
                        running[pool.submit(job.run)] = name
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    unfinished.remove(running.pop(future))
