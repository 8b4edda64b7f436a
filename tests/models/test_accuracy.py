"""Floors on the English Web Treebank's dev set, each a few points under what was measured."""

from dataclasses import replace
from functools import cache
from itertools import islice

import pytest

import whodid


@cache
def sample(file, step):
    """From all through the file, which is ordered by genre."""
    return [s for s in islice(whodid.read(file), 0, None, step) if len(s.words) <= 30]


def scores(model, shared, ending, match):
    dev = sample(shared / f"data/en/dev.{ending}", 5)
    return whodid.score(dev, model.label(dev, threads=1), match=match)


@pytest.mark.parametrize(
    "options, floor",
    [
        ({"syntax": "none"}, 61),
        ({"syntax": "joint"}, 61.5),
        ({"syntax": "gold"}, 71),
        ({"syntax": "supervised", "use": "none"}, 52.5),
        ({"syntax": "dmv+c"}, 60.5),
    ],
    ids=lambda value: value["syntax"] if isinstance(value, dict) else "",
)
def test_templates(shared, options, floor):
    model = whodid.train(sample(shared / "data/en/train.conllu", 30), threads=1, **options)
    assert scores(model, shared, "conllu", "head").arguments.f1 > floor


def test_constituents(shared):
    train = sample(shared / "data/en/train.gold_conll", 30)
    model = whodid.train(train, syntax="constituents", threads=1)
    assert scores(model, shared, "gold_conll", "span").arguments.f1 > 72.5


def test_an_encoder_that_starts_from_random_weights(shared, tmp_path):
    for package in ("onnx", "torch"):
        pytest.importorskip(package, reason="needs the encoder extra")
    transformers = pytest.importorskip("transformers", reason="needs the encoder extra")
    train = sample(shared / "data/en/train.conllu", 30)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += sorted({word.lower() for sentence in train for word in sentence.words})
    vocabulary = {piece: k for k, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(tmp_path)
    model = whodid.train(
        train, dev=train[::4], encoder=tmp_path, syntax="none", epochs=4, threads=1
    )
    assert scores(model, shared, "conllu", "head").arguments.f1 > 27


def test_the_bundled_model(shared):
    heads = scores(whodid, shared, "conllu", "head")
    spans = scores(whodid, shared, "gold_conll", "span")
    dev = sample(shared / "data/en/dev.conllu", 5)
    found = whodid.score(dev, whodid.label([replace(s, frames=None) for s in dev], threads=1))
    assert heads.arguments.f1 > 84.5
    assert heads.senses.f1 > 93
    assert spans.arguments.f1 > 82.5
    assert found.predicates.f1 > 95
    assert found.arguments.f1 > 82.5
