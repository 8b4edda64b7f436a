"""Why the plain DMV attaches so badly: one change at a time, on sentences of up to ten words.

    WHODID_DATA=FOLDER python benchmarks/dmv_causes.py

It trains on EWT train and is scored on EWT dev, over gold universal tags, without punctuation.
"""

from dataclasses import replace

import numpy as np
from common import data_folder

import whodid
from whodid.experiments.runs import chained
from whodid.families.templates.syntax.dmv import Grammar
from whodid.families.templates.syntax.word_classes import WordClasses
from whodid.inference.valence import Rules, expected_counts, pack, zero_rules

LONGEST, ITERATIONS = 10, 30


def without_punctuation(sentence):
    kept = [word for word, tag in enumerate(sentence.tags) if tag != "PUNCT"]
    heads = [kept.index(h) if (h := sentence.heads[word]) in kept else None for word in kept]
    words, tags, relations = (
        [layer[word] for word in kept]
        for layer in (sentence.words, sentence.tags, sentence.relations)
    )
    return whodid.Sentence(words, tags=tags, heads=heads, relations=relations)


def with_function_heads(sentence):
    """Prepositions, auxiliaries, copulas and complementizers head, as in the Penn conversions."""
    heads = list(sentence.heads)
    for content in range(len(heads)):
        top = content
        for word in reversed(range(content)):
            relation = sentence.relations[word].partition(":")[0]
            if heads[word] == content and relation in ("aux", "cop", "case", "mark"):
                heads[word], heads[top], top = heads[top], word, word
            elif heads[word] == content and top != content:
                heads[word] = top
    return replace(sentence, heads=heads)


class Experiment:
    def __init__(self, train, dev):
        self.classes, self.dev = WordClasses.choose(train, "tags", None), dev
        self.function_headed = list(map(with_function_heads, dev))

    def counts(self, rules, sentences, arcs, soft):
        batch = pack(list(map(self.classes.of, sentences)), list(map(arcs, sentences)))
        return expected_counts(rules, batch, soft=soft)

    def start(self, sentences, arcs):
        return self.counts(zero_rules(len(self.classes)), sentences, arcs, True)[1]

    def trained(self, counts, sentences, *, soft, smoothing=1.0, iterations=ITERATIONS):
        rng = np.random.default_rng(0)
        arcs = [1e-6 * rng.random((len(s.words) + 1,) * 2) for s in sentences]
        batch = pack(list(map(self.classes.of, sentences)), arcs)
        for _ in range(iterations):
            counts = expected_counts(rules_of(counts, smoothing), batch, soft=soft)[1]
        return counts

    def report(self, name, counts, smoothing=1.0):
        rules = rules_of(counts, smoothing)
        parsed = Grammar(self.classes, rules, 0.0).annotate(self.dev)
        likelihood = self.counts(rules, self.dev, free, True)[0].sum()
        self.row(name, parsed, f"{likelihood / sum(len(s.words) for s in self.dev):.3f}")

    def row(self, name, parsed, likelihood=""):
        scores = [uas(gold, parsed) for gold in (self.dev, self.function_headed)]
        print(f"| {name} | {scores[0]:.1f} | {scores[1]:.1f} | {likelihood} |", flush=True)


def rules_of(counts, smoothing):
    tables = [table + smoothing for table in counts]
    return Rules(*(np.log(table / table.sum(-1, keepdims=True)) for table in tables))


def free(sentence):
    return np.zeros((len(sentence.words) + 1,) * 2)


def harmonic(sentence):
    places = np.arange(len(sentence.words) + 1)
    arcs = -np.log(np.maximum(abs(places[:, None] - places), 1))
    arcs[0] = 0
    return arcs


def gold_arcs(sentence):
    arcs = free(sentence) - 30
    heads = [0 if head is None else head + 1 for head in sentence.heads]
    arcs[heads, np.arange(1, len(arcs))] = 0
    return arcs


def uas(gold, parsed):
    pairs = (zip(a.heads, b.heads, strict=True) for a, b in zip(gold, parsed, strict=True))
    return 100 * np.mean([one == other for head_pairs in pairs for one, other in head_pairs])


def main():
    def short(split):
        given = whodid.read(data_folder() / f"en/{split}.conllu")
        pairs = ((s, without_punctuation(s)) for s in given)
        return zip(*(pair for pair in pairs if 1 < len(pair[1].words) <= LONGEST), strict=True)

    (punctuated, train), (_, dev) = short("train"), short("dev")
    run = Experiment(punctuated, dev)
    uniform = zero_rules(len(run.classes))
    near, gold = run.start(train, harmonic), run.start(train, gold_arcs)
    print("| Grammar | UAS | UAS, function words as heads | Log likelihood a word |")
    print("|---|---|---|---|")
    run.row("Attach to the next word", [chained(s, 1) for s in dev])
    run.row("Attach to the previous word", [chained(s, -1) for s in dev])
    run.report("Plain: Viterbi EM from uniform rules", run.trained(uniform, punctuated, soft=False))
    run.report("Trained without punctuation", run.trained(uniform, train, soft=False))
    run.report("And smoothed by 0.1", run.trained(uniform, train, soft=False, smoothing=0.1), 0.1)
    run.report("Or from the harmonic initializer", run.trained(near, train, soft=False))
    run.report("Or that, with soft EM", run.trained(near, train, soft=True))
    counts = uniform
    for length in range(2, LONGEST + 1):
        shorter = [sentence for sentence in train if len(sentence.words) <= length]
        counts = run.trained(counts, shorter, soft=True, iterations=10)
    run.report("Or soft EM on longer and longer sentences", counts)
    run.report("Counted from the gold trees", gold)
    run.report("Those, then Viterbi EM", run.trained(gold, train, soft=False))
    run.report("Those, then soft EM", run.trained(gold, train, soft=True, iterations=100))


if __name__ == "__main__":
    main()
