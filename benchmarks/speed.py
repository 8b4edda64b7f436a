"""Training speed beside two peers, and on two threads beside one.

    WHODID_DATA=FOLDER python benchmarks/speed.py [--pacaya JARS] [pacaya] [sklearn] [threads]

JARS is a folder with a built Pacaya and its libraries. The peers run on one thread, and are timed
in CPU seconds. Run it twice after an install, since the first run compiles.
"""

import argparse
import gzip
import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median

import pacaya
from common import WHODID, data_folder, measure

import whodid
from whodid.families.templates.scorer import TemplateScorer
from whodid.families.templates.selection import select_bigrams
from whodid.families.templates.training import LabelledExamples, RoleTraining
from whodid.learn.adagrad import Optimizer
from whodid.learn.clusters import read_paths
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.roles import senses
from whodid.roles.decoder import RoleDecoder
from whodid.roles.feature_sets import FACTORS, load_set
from whodid.roles.layout import role_inventory
from whodid.runtime.threads import Workers

LAYERS = frozenset({"lemma", "pos", "morph", "clusters", "predicates"})
EPOCHS = 5
TURNS = 5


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


def beside_pacaya(sample, folder, jars):
    """Each side's second epoch counts. Ours is the median of turns taken during Pacaya's."""
    turns, workers = [], Workers(1)

    def turn():
        turns.append((second_epoch(sample, workers), second_epoch(sample, workers, dropout=0.0)))

    turn()  # loads the kernels
    turns.clear()
    theirs = pacaya_epoch(sample, folder, jars, turn) if jars else turn()
    ours, undropped = map(median, zip(*turns, strict=True))
    print(
        f"IG_C joint epoch, 1,000 sentences: whodid {ours:.2f} s, {undropped:.2f} s with no dropout"
    )
    if theirs is None:
        print("Pacaya skipped: give --pacaya.")
    else:
        print(f"Pacaya {theirs:.1f} s: {theirs / ours:.0f} times, or {theirs / undropped:.0f}")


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
    ours, seconds = tuple(map(median, zip(*turns, strict=True))), sorted(own for own, _ in turns)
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
    whodid.train(sentences[:50], epochs=1)  # loads the kernels
    templates = load_set("default", LAYERS)[0]
    with Workers(1) as alone, Workers(2) as together:
        both = [joint_optimizer(sample, sentences, templates, own) for own in (alone, together)]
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["threads", "sklearn", "pacaya"])
    parser.add_argument("--pacaya", type=Path, metavar="JARS")
    options = parser.parse_args()
    sample = Sample(data_folder())
    parts = {
        "threads": two_threads,
        "sklearn": beside_sklearn,
        "pacaya": lambda *both: beside_pacaya(*both, options.pacaya),
    }
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            parts[part](sample, Path(folder))


if __name__ == "__main__":
    main()
