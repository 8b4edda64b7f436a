"""Training speed beside two peers, on two threads, on a busy machine and on the first run.

    WHODID_DATA=FOLDER python benchmarks/speed.py [--pacaya JARS] [--release CHECKOUT] [PART...]

The parts are threads, busy, compiling, sklearn and pacaya. JARS is a folder with a built Pacaya and
its libraries. The peers run on one thread, and are timed in CPU seconds.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import pacaya
from common import WHODID, data_folder, measure

import whodid
from whodid.families.templates.scorer import TemplateScorer
from whodid.families.templates.selection import select_bigrams
from whodid.families.templates.training import OPTIMIZER, LabelledExamples, RoleTraining
from whodid.learn.adagrad import Optimizer
from whodid.learn.clusters import read_paths
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.weights import NEGLIGIBLE_GRADIENT, gradient_of
from whodid.roles import senses
from whodid.roles.decoder import RoleDecoder
from whodid.roles.feature_sets import FACTORS, load_set
from whodid.roles.layout import role_inventory
from whodid.runtime.threads import Workers, core_count

LAYERS = frozenset({"lemma", "pos", "morph", "clusters", "predicates"})
EPOCHS = 5
TURNS = 5
EXAMPLES = Path(__file__).parents[1] / "examples/train.jsonl"
# The largest gradient that is skipped, and the dropout. Pacaya has neither.
SHORTCUTS = {
    "as it comes": (NEGLIGIBLE_GRADIENT, OPTIMIZER.dropout),
    "every gradient": (0.0, OPTIMIZER.dropout),
    "every gradient, no dropout": (0.0, 0.0),
}


class Sample:
    """The first 1,000 sentences of EWT train, with the templates that IG_C selects on them."""

    def __init__(self, data):
        self.train, self.dev, self.test = (
            data / f"en/{n}.conllu" for n in ("train", "dev", "test")
        )
        self.clusters = data / "raw/en.wcluster-c100.paths.gz"
        self.sentences = list(islice(whodid.read(self.train), 1000))
        self.lexicon = Lexicon.of(self.sentences, read_paths(self.clusters))
        self.templates = select_bigrams(
            *load_set("coarse", LAYERS), self.sentences, self.lexicon, LAYERS
        )


def joint_optimizer(sample, sentences, templates, workers, **settings):
    featurizer = Featurizer(
        {factor: templates[factor] for factor in FACTORS}, sample.lexicon, LAYERS
    )
    decoder, training = RoleDecoder(role_inventory(sentences)), RoleTraining()
    examples = LabelledExamples(featurizer, sentences, decoder)
    scorer = TemplateScorer(featurizer, examples.prior(len(decoder.roles) + 1))
    problem = examples.problem(scorer, training.miss_cost)
    return Optimizer(problem, replace(training.optimizer, **settings), workers)


def timed(clock, work, *arguments, **options):
    start = clock()
    work(*arguments, **options)
    return clock() - start


def second_epoch(sample, workers, **settings):
    """CPU seconds, with an epoch of the sense model, since Pacaya's epoch includes senses."""
    sense = Featurizer({"sense": sample.templates["sense"]}, sample.lexicon, LAYERS)
    for_senses = timed(time.process_time, senses.train_senses, sample.sentences, sense, 0, workers)
    optimizer = joint_optimizer(
        sample,
        sample.sentences,
        sample.templates,
        workers,
        batch_size=pacaya.BATCH_SIZE,
        **settings,
    )
    optimizer.run_epoch("")
    return timed(time.process_time, optimizer.run_epoch, "") + for_senses / senses.SETTINGS.epochs


@contextmanager
def skipping_gradients_under(least):
    gradient = partial(gradient_of, least=least)
    with (
        patch("whodid.families.templates.training.gradient_of", gradient),
        patch("whodid.learn.maxent.gradient_of", gradient),
    ):
        yield


def dev_f1(sample, dropout):
    """Argument-head F1 on EWT dev, after as many epochs as Pacaya's F1 was measured with."""
    options = {"features": "coarse", "clusters": sample.clusters, "epochs": EPOCHS, "threads": 1}
    model = whodid.train(sample.sentences, dropout=dropout, **options)
    gold = list(whodid.read(sample.dev))
    return whodid.score(gold, model.label(gold, spans="none", threads=1)).arguments.f1


def beside_pacaya(sample, folder, jars):
    """Each side's second epoch counts. Ours is the median of turns taken during Pacaya's."""
    seconds, workers = {name: [] for name in SHORTCUTS}, Workers(1)

    def turn():
        for name, (least, dropout) in SHORTCUTS.items():
            with skipping_gradients_under(least):
                seconds[name].append(second_epoch(sample, workers, dropout=dropout))

    second_epoch(sample, workers)  # loads the kernels
    if jars:
        theirs = pacaya_epoch(sample, folder, jars, turn)
        print(f"IG_C joint epoch, 1,000 sentences: Pacaya {theirs:.1f} s")
    else:
        print("IG_C joint epoch, 1,000 sentences. Pacaya is skipped: give --pacaya.")
        for _ in range(TURNS):
            turn()
    for name, (least, dropout) in SHORTCUTS.items():
        with skipping_gradients_under(least):
            ours, f1 = median(seconds[name]), dev_f1(sample, dropout)
        ratio = f", {theirs / ours:.0f} times as fast" if jars else ""
        print(f"whodid, {name}: {ours:.3f} s{ratio}, F1 {f1:.1f} on dev")


def pacaya_epoch(sample, folder, jars, turn):
    whodid.write(sample.sentences, folder / "gold.conll09")
    rows = [line.split("\t") for line in (folder / "gold.conll09").read_text().splitlines()]
    for row in filter(any, rows):
        row[3:12:2] = row[2:12:2]  # Pacaya wants the predicted columns filled too
    (folder / "train.conll09").write_text("".join("\t".join(row) + "\n" for row in rows))
    (folder / "paths").write_bytes(gzip.decompress(sample.clusters.read_bytes()))
    return pacaya.epoch_seconds(jars, folder / "train.conll09", folder / "paths", turn)


def beside_sklearn(sample, folder):
    """Ours is the median of turns taken during the peer's run."""
    import sklearn_peer

    templates = folder / "templates.txt"
    templates.write_text("".join(template.text + "\n" for template in sample.templates["role"]))
    options = ["--syntax", "none", "--features", templates, "--clusters", sample.clusters]
    options += ["--dev", sample.dev, "--epochs", EPOCHS, "--threads", 1, "-o", folder / "ours"]
    options += ["--dropout", 0, "--l2", 1]  # the best on dev, as the peer's L2 is
    turns = []

    def turn():
        turns.append(measure([*WHODID, "train", sample.train, *options]))

    files = [sample.train, sample.dev, templates, sample.clusters]
    peer = [sys.executable, sklearn_peer.__file__, *files, EPOCHS, folder / "theirs.npz"]
    theirs = measure(peer, turn)
    ours, seconds = tuple(map(median, zip(*turns, strict=True))), sorted(cpu for cpu, _ in turns)
    print(f"whodid's {len(turns)} turns took {seconds[0]:.1f} to {seconds[-1]:.1f} s")
    gold = list(whodid.read(sample.test))
    outputs = (
        whodid.load(folder / "ours").label(gold),
        sklearn_peer.label(folder / "theirs.npz", sample.train, templates, sample.clusters, gold),
    )
    for name, (seconds, memory), output in zip(
        ("whodid", "scikit-learn"), (ours, theirs), outputs, strict=True
    ):
        f1 = whodid.score(gold, output).arguments.f1
        print(f"No syntax, file to model: {name} {seconds:.1f} s, {memory:.0f} MB, F1 {f1:.1f}")
    print(f"{theirs[0] / ours[0]:.1f} times", flush=True)


def two_threads(sample, folder):
    """Wall-clock time of the default joint model on 4,000 sentences. It needs two idle cores."""
    sentences, dev = list(islice(whodid.read(sample.train), 4000)), list(whodid.read(sample.dev))
    whodid.train(sentences[:50], dev=dev[:200], epochs=1)  # loads the kernels and the modules
    templates = load_set("default", LAYERS)[0]
    with Workers(1) as alone, Workers(2) as together:
        both = [joint_optimizer(sample, sentences, templates, pool) for pool in (alone, together)]
        # In turns, so that a change in the machine's speed falls on both sides.
        turns = [[timed(time.perf_counter, o.run_epoch, "") for o in both] for _ in range(TURNS)]
    manifests = set()

    def whole(threads):
        start = time.perf_counter()
        model = whodid.train(
            sentences, dev=dev, clusters=sample.clusters, epochs=EPOCHS, threads=threads
        )
        seconds = time.perf_counter() - start
        model.save(folder / "model")
        manifests.add((folder / "model/manifest.json").read_text())
        return seconds

    wholes = [[whole(threads) for threads in (1, 2)] for _ in range(TURNS)]
    for name, times in {"An epoch": turns, "All of train()": wholes}.items():
        one, two = map(median, zip(*times, strict=True))
        ratios = sorted(alone / together for alone, together in times)
        print(
            f"{name}: one thread {one:.2f} s, two {two:.2f} s: {one / two:.2f} times "
            f"(a turn's from {ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
    print(f"The models' checksums are {'the same' if len(manifests) == 1 else 'DIFFERENT'}.")


def fit_encoder(sentences, threads):
    """Train up to the export, which would take most of the time of so short a training."""
    stop = patch("whodid.families.encoder.training.export", side_effect=InterruptedError)
    with stop, suppress(InterruptedError):
        whodid.train(sentences, from_model="english", epochs=1, threads=threads)


def busy_machine(sample, _):
    """Wall-clock time of the default threads beside one, while other processes hold cores."""
    sentences = [replace(s, heads=None, relations=None) for s in sample.sentences]
    trainings = {
        "Templates": partial(whodid.train, sentences, epochs=3),
        "Encoder": partial(fit_encoder, sentences[:60]),
    }
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(max(core_count(None) // 2, 1))]
    try:
        for name, train in trainings.items():
            train(threads=1)  # loads what it needs
            turns = [
                [timed(time.perf_counter, train, threads=n) for n in (1, None)] for _ in range(3)
            ]
            one, default = map(median, zip(*turns, strict=True))
            print(
                f"{name}: one thread {one:.1f} s, the default {default:.1f} s: "
                f"{one / default:.0%} of one thread's speed",
                flush=True,
            )
    finally:
        for spinner in spinners:
            spinner.kill()


def compiling(_, folder, release):
    """CPU seconds that the first training spends beyond a later one, with an empty cache."""

    def extra_seconds(name, *settings):
        command = ["env", f"NUMBA_CACHE_DIR={folder / name}", *settings, *WHODID, "train", EXAMPLES]
        first, later = (
            measure([*command, "--threads", 1, "-o", folder / f"{name}-{run}"])[0] for run in (1, 2)
        )
        print(f"{name}: first training {first:.1f} s, a later one {later:.1f} s", flush=True)
        return first - later

    ours = extra_seconds("whodid")
    print(f"Compiling takes {ours:.1f} s")
    if release:
        theirs = extra_seconds("release", f"PYTHONPATH={release / 'src'}")
        print(f"That is {ours / theirs:.0%} of the release's {theirs:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "parts", nargs="*", default=["threads", "busy", "compiling", "sklearn", "pacaya"]
    )
    parser.add_argument("--pacaya", type=Path, metavar="JARS")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="of an earlier whodid")
    options = parser.parse_args()
    sample = Sample(data_folder())
    parts = {
        "threads": two_threads,
        "busy": busy_machine,
        "compiling": lambda *both: compiling(*both, options.release),
        "sklearn": beside_sklearn,
        "pacaya": lambda *both: beside_pacaya(*both, options.pacaya),
    }
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            parts[part](sample, Path(folder))


if __name__ == "__main__":
    main()
