"""Train the ready multilingual model, as docs/multilingual-card.md describes.

    WHODID_DATA=FOLDER python tools/multilingual.py WORK_FOLDER

It needs the `encoder` extra and `whodid download english-large`, and writes WORK_FOLDER/model.
Run again, it goes on where it stopped.
"""

import argparse
import gzip
import json
import logging
import os
import random
from dataclasses import replace
from pathlib import Path

import torch

import whodid
from whodid.families.encoder.blueprint import inherit_scorer
from whodid.families.encoder.checkpoints import NetworkCheckpoint
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.exporting.export import export
from whodid.families.encoder.fitting import Fitting, plan
from whodid.families.encoder.network import Network, PairScorer, WordEncoder
from whodid.families.encoder.senses import with_lemmas
from whodid.families.encoder.tuning import calibrated
from whodid.families.encoder.word_order import in_many_orders
from whodid.learn.encoders.hub import Base
from whodid.learn.encoders.pretrained import load_encoder
from whodid.tasks.corpora.factuality import happened_of

ENCODER, LAYERS, RANK = "FacebookAI/xlm-roberta-base", 10, 32
LANGUAGES = ("de", "es", "zh")  # never Finnish, which stands for the languages not taught
EXAMPLES = 4000  # of the frame files' 20,904, which teach one frame for a whole sentence's work
EPOCHS = 2
# Half of the F1 to be expected abroad, where the model is less sure than in English.
THRESHOLD = 0.3


def ewt(data, split):
    """Its heads, spans and ratings of what happened lie in three files."""
    with gzip.open(data / f"extra/happened/happened-{split}.jsonl.gz") as lines:
        rated = {
            (tuple(line["words"]), event["index"]): happened_of(event["happened"])
            for line in map(json.loads, lines)
            for event in line["events"]
        }

    def joined(words, frame, spanned):
        arguments = [
            replace(own, head=next(heads, None))
            for own in spanned.arguments
            for heads in [(a.head for a in frame.arguments if a.head in range(*own.span))]
        ]
        happened = rated.get((words, frame.predicate.index))
        predicate = replace(frame.predicate, particles=spanned.predicate.particles)
        return whodid.Frame(replace(predicate, happened=happened), tuple(arguments))

    files = (whodid.read(data / f"en/{split}.{suffix}") for suffix in ("conllu", "gold_conll"))
    for own, other in zip(*files, strict=True):
        pairs = zip(own.frames, other.frames, strict=True)
        yield replace(own, frames=tuple(joined(own.words, *pair) for pair in pairs))


def projected(data, folder, language, teacher):
    """A parallel treebank, with the roles that the teacher gives to its English side."""
    english, file = folder / "en.jsonl", folder / f"{language}.jsonl"
    if not english.exists():
        words = [s.words for s in whodid.read(data / "parallel/en_pud.conllu")]
        whodid.write(teacher.label(words, any_language=True), english)
    if not file.exists():
        target = data / f"parallel/{language}_pud.conllu"
        whodid.write(whodid.project(english, target, encoder=ENCODER), file)
    return list(whodid.read(file))


def corpus(data, folder, teacher):
    masc, examples = (
        with_lemmas(
            list(whodid.read(data / f"extra/{name}/{name}-train.jsonl.gz")),
            teacher.stages[0].network.senses,
        )
        for name in ("masc", "examples")
    )
    english = [*ewt(data, "train"), *masc, *random.Random(0).sample(examples, EXAMPLES)]
    foreign = [s for language in LANGUAGES for s in projected(data, folder, language, teacher)]
    return [*in_many_orders(english, 0), *foreign]


def trained(sentences, teacher, checkpoint):
    transformer, splitter, source, _ = load_encoder(ENCODER, LAYERS)
    transformer.set_attn_implementation("eager")
    senses = replace(teacher.network.senses, meets_others=True)
    vocabulary = Vocabulary.learn(sentences, splitter, senses, teacher.decoder)
    examples = list(vocabulary.examples(sentences))
    torch.manual_seed(0)
    words = WordEncoder(transformer, RANK)
    pairs = PairScorer(words.width, vocabulary.decoder.roles, senses, latent_tree=False)
    network = Network(words, pairs, len(vocabulary.tags), len(vocabulary.relations))
    inherit_scorer(network, vocabulary, teacher)
    fitting = Fitting(network, vocabulary, plan(examples, EPOCHS, is_fresh=True), seed=0)
    fitting.fit(examples, [], NetworkCheckpoint(checkpoint, source.name))
    credit = (
        f"The multilingual model of whodid, {teacher.credit.split(', ', 1)[1].split(' A low')[0]} "
        "Also trained on the German, Spanish and Chinese Parallel Universal Dependencies treebanks "
        "(CC BY-SA 3.0), with model-labelled roles. A low-rank delta over "
        f"{source.name} (Conneau et al., 2020), which is under the MIT licence."
    )
    return replace(
        teacher,
        network=export(network, vocabulary, Base.of(source, with_tokenizer=True), examples),
        decoder=replace(vocabulary.decoder, threshold=THRESHOLD),
        credit=credit,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder, data = parser.parse_args().folder, Path(os.environ["WHODID_DATA"]) / "data"
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folder.mkdir(parents=True, exist_ok=True)
    teacher = whodid.load("english-large").with_frames(data / "en/propbank-frames.tar.gz")
    sentences = corpus(data, folder, teacher)
    labeller = trained(sentences, teacher.stages[0], folder / "checkpoint.safetensors")
    labeller = calibrated(labeller, list(ewt(data, "dev")))
    whodid.Model([labeller], about={"language": "mul", "syntax": "none"}).save(folder / "model")


if __name__ == "__main__":
    main()
