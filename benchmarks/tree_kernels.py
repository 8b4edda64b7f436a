"""Tree kernels beside linear models, on the English Web Treebank.

    python benchmarks/tree_kernels.py curve [SENTENCES...]
    python benchmarks/tree_kernels.py whole [CLASSIFIER...]

`curve` gives each model's mean over samples that share no sentence, and the range of the
subset-tree SVM's lead over the default. `whole` runs `whodid train` on all of the training file.
Trees are gold, predicates are given, and senses are predicted. Scores are span F1 on dev.
"""

import argparse
import sys
import tempfile
import time

import numpy as np
from common import WHODID, data_folder, measure
from constituents import as_the_labeller_sees, features_for, training_sentences, with_senses

import whodid
from whodid.families.constituents.method import KERNELS, Method
from whodid.families.constituents.training import train_labeller
from whodid.runtime.threads import Workers

SIZES = (100, 300, 1000, 3000)
MOST_SAMPLES, SENTENCES_TO_SAMPLE = 5, 3000
MODELS = {
    "Default": Method.of(),
    "Maxent, two stages": Method.of("maxent,two-stage"),  # it identifies as the SVMs do
    "Subset trees": Method.of("subset-tree"),
    "Partial trees": Method.of("partial-tree"),
    "Flat kernel alone": Method.of("subset-tree", without="tree-kernel"),
    "Subset trees alone": Method.of("subset-tree", without="flat-kernel"),
}


def scores(train, gold):
    stages, train = with_senses(train)
    dev, features = as_the_labeller_sees(gold, stages), features_for(train, Method())
    known, asked = features.candidates(train), features.candidates(dev)
    for method in MODELS.values():
        labeller = train_labeller(train, features, method, Workers(1), known)
        candidates, found, _ = labeller.scored(asked)
        system = labeller.with_frames(dev, candidates, found, labeller.labels(candidates, found))
        yield whodid.score(gold, system).arguments.f1


def curve(sizes, gold):
    shuffled = training_sentences(sys.maxsize)
    print("| Sentences | Samples |", " | ".join(MODELS), "| Lead |")
    print("|---" * (len(MODELS) + 3) + "|")
    for size in sizes:
        count = min(max(SENTENCES_TO_SAMPLE // size, 1), MOST_SAMPLES)
        samples = (shuffled[k * size : (k + 1) * size] for k in range(count))
        table = np.array([list(scores(sample, gold)) for sample in samples])
        f1 = dict(zip(MODELS, table.T, strict=True))
        lead = f1["Subset trees"] - f1["Default"]
        leads = " to ".join(f"{end:+.1f}" for end in sorted({lead.min(), lead.max()}))
        means = (f"{by_seed.mean():.1f}" for by_seed in f1.values())
        print("|", " | ".join([f"{size:,}", str(count), *means, leads]), "|", flush=True)


def whole(classifiers, gold):
    print("| Classifier | F1 | Training, CPU s | Peak MB | Labelling, CPU s |\n" + "|---" * 5 + "|")
    for classifier in classifiers:
        options = {"syntax": "constituents", "classifier": classifier, "threads": 1}
        list(whodid.train(gold[:50], **options).label(gold[:5]))  # compiles the kernels if need be
        with tempfile.TemporaryDirectory() as folder:
            flags = [f"--{name}={value}" for name, value in options.items()]
            train = data_folder() / "en/train.gold_conll"
            seconds, megabytes = measure([*WHODID, "train", train, *flags, "-o", f"{folder}/m"])
            model, start = whodid.load(f"{folder}/m"), time.process_time()
            system = list(model.label(gold, threads=1))
        labelling, f1 = time.process_time() - start, whodid.score(gold, system).arguments.f1
        cells = f"{f1:.2f} | {seconds:.0f} | {megabytes:,.0f} | {labelling:.1f}"
        print(f"| `{classifier}` | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for run, kind, default in ((curve, int, SIZES), (whole, str, (Method().learner, *KERNELS))):
        command = commands.add_parser(run.__name__)
        command.add_argument("rows", nargs="*", type=kind, default=default)
        command.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options.rows, list(whodid.read(data_folder() / "en/dev.gold_conll")))


if __name__ == "__main__":
    main()
