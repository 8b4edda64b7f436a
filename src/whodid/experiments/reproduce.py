"""Run the experiments whose results are not yet in the output folder."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from whodid.experiments.config import Study
from whodid.experiments.plan import Setting, settings_of
from whodid.experiments.runs import Result, Run, perform
from whodid.formats import read
from whodid.learn.clusters import ClusteredWord, cluster, read_paths, write_paths
from whodid.runtime.files import read_lines, write_text
from whodid.runtime.parallel import parallel_map
from whodid.runtime.paths import cannot_write
from whodid.runtime.resuming import digest_of_files

logger = logging.getLogger(__name__)

_RESULTS_VERSION = 2  # Raise this whenever a change to the code changes what a run gives.
# For each corpus and setting, a result for each seed.
Results = dict[tuple[str, Setting], list[Result]]


class _StudyFiles:
    """A study's result files. Their paths encode all their inputs, so no stale one is read."""

    def __init__(self, study: Study, folder: Path) -> None:
        self.study = study
        matters = study.predicted_columns, study.clusters, study.em, sorted(study.training.items())
        identity = repr(
            (digest_of_files(study.files), matters, _RESULTS_VERSION, version("whodid"))
        )
        digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
        self._folder = folder / "runs" / f"{study.name}-{digest}"
        self.clusters = self._folder / "clusters.paths"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._folder, error) from None

    def file(self, setting: Setting, seed: int) -> Path:
        features = setting.features and Path(setting.features).name
        syntax, use = setting.syntax.replace("/", "-"), setting.use.replace(",", "+")
        parts = [syntax, features or "trees", use, str(setting.size or "all")]
        parts += [*["verbs"] * setting.verbs_only, f"seed{seed}"]
        return self._folder / f"{'_'.join(parts)}.json.gz"

    def runs(self, seed: int, clusters: Mapping[str, str]) -> Iterator[Run]:
        groups: dict[Setting, list[Setting]] = {}
        for setting in settings_of(self.study):
            if not self.file(setting, seed).exists():
                groups.setdefault(setting.trees, []).append(setting)
        return (Run(self.study, seed, tuple(group), clusters) for group in groups.values())


def _clustered(study: Study) -> list[ClusteredWord]:
    """Cluster the words of the raw text, if there is any, and of the training set."""
    words = (sentence.words for sentence in read(study.train))
    return cluster(*filter(None, [study.raw_text]), words, clusters=study.clusters, threads=1)


def reproduce(studies: Sequence[Study], folder: Path, cores: int) -> Results:
    """Perform the runs that `folder` lacks, and return the results of all the runs."""
    study_files = {study.name: _StudyFiles(study, folder) for study in studies}
    lacking = [study for study in studies if not study_files[study.name].clusters.exists()]
    clustered = parallel_map(_clustered, lacking, cores, are_long=True)
    for study, words in zip(lacking, clustered, strict=True):
        write_paths(words, study_files[study.name].clusters)
        logger.info("%s: clustered %s words.", study.name, f"{len(words):,}")
    clusters = {name: read_paths(files.clusters) for name, files in study_files.items()}
    # The runs go seed by seed, so that an interrupted job still has complete tables.
    turns = sorted(
        (turn, at, seed) for at, s in enumerate(studies) for turn, seed in enumerate(s.seeds)
    )
    runs = [
        run
        for _, at, seed in turns
        for run in study_files[studies[at].name].runs(seed, clusters[studies[at].name])
    ]
    done = zip(runs, parallel_map(perform, runs, cores, are_long=True), strict=True)
    for number, (run, results) in enumerate(done, 1):
        for setting, result in zip(run.settings, results, strict=True):
            with write_text(file := study_files[run.study.name].file(setting, run.seed)) as stream:
                json.dump(result, stream)
        logger.info(
            "Run %d of %d: %s, %s.", number, len(runs), run.study.name, file.name.split(".")[0]
        )
    return {
        (study.name, setting): [
            _load(study_files[study.name].file(setting, s)) for s in study.seeds
        ]
        for study in studies
        for setting in settings_of(study)
    }


def _load(file: Path) -> Result:
    result: Result = json.loads("".join(line for _, line in read_lines(file)))
    return result
