"""Encoders from the Hub and from folders, and rebuilding their networks."""

import json
import logging
import shutil
from pathlib import Path

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import whodid
from whodid.learn.encoders import hub
from whodid.models.ready import bundled
from whodid.runtime.storage import load_folder

REVISION = "0123456789" * 4


@pytest.fixture
def requests(encoder, tmp_path, monkeypatch):
    """A Hub on which every name is the tiny encoder, and what was asked of it."""
    asked = []

    def download(name, revision, **_):
        asked.append((name, revision))
        return shutil.copytree(encoder, tmp_path / (revision or REVISION), dirs_exist_ok=True)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    return asked


def test_an_aligner_that_the_manual_names_is_pinned(requests):
    named = "FacebookAI/xlm-roberta-base"
    whodid.project([whodid.Sentence(("owl",), frames=())], [["lamp"]], encoder=named)
    ((name, revision),) = requests
    assert name == named
    assert len(revision) == 40


@pytest.mark.parametrize("name", ["english-large", "multilingual"])
def test_a_ready_models_base_is_pinned(name):
    base = load_folder(bundled(name))["stages"][0]["network"]["weights"]["base"]
    assert hub.Base.restore(base).name in {"@".join(pair) for pair in hub.PINNED.items()}


def test_another_encoders_revision_is_recorded_and_can_be_asked_for(
    train, corpus, requests, caplog
):
    with caplog.at_level(logging.INFO, "whodid"):
        credit = train(corpus, encoder="some/encoder", epochs=1, layers=1).credit
    assert f"some/encoder@{REVISION}" in credit
    assert f"some/encoder@{REVISION}" in caplog.text
    hub.snapshot("some/encoder@v2")
    assert requests == [("some/encoder", None), ("some/encoder", "v2")]


def test_pickled_weights_are_refused_before_transformers_sees_them(
    train, corpus, encoder, tmp_path, monkeypatch
):
    folder = Path(shutil.copytree(encoder, tmp_path / REVISION))
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: folder)
    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", pytest.fail)
    with pytest.raises(whodid.WhodidError, match="no safetensors weights"):
        train(corpus, encoder="some/pickle")


@pytest.mark.parametrize("adds_space", [False, True])
def test_a_byte_level_tokenizer_splits_words_as_in_running_text(torch, adds_space):
    from whodid.learn.encoders.pieces import Splitter
    from whodid.learn.encoders.pretrained import _as_in_running_text

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    tokenizer.train_from_iterator(["a heron ate a frog"] * 3, trainers.BpeTrainer())
    splitter = Splitter(_as_in_running_text(tokenizer), 0, 30)
    pieces = map(tokenizer.id_to_token, splitter.pieces(["heron", "ate"]).ids)
    assert list(pieces) == ["Ġheron", "Ġate"]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (
            "modernbert",
            {
                "layer_types": ["sliding_attention", "full_attention"],
                "local_attention": 2,
                "rope_parameters": {
                    "sliding_attention": {"rope_type": "default", "rope_theta": 3.0},
                    "full_attention": {"rope_type": "default", "rope_theta": 5.0},
                },
            },
        ),
        (
            "deberta-v2",
            {
                "relative_attention": True,
                "pos_att_type": ["p2c", "c2p"],
                "position_buckets": 4,
                "share_att_key": True,
                "norm_rel_ebd": "layer_norm",
            },
        ),
    ],
)
def test_a_configuration_with_lists_and_tables_rebuilds_the_same_network(torch, kind, settings):
    import transformers

    from whodid.families.encoder.blueprint import shape_of

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 2, "vocab_size": 9, "pad_token_id": 0, "initializer_range": 0.5}
    config = transformers.AutoConfig.for_model(kind, **sizes, **settings)
    kept = json.loads(json.dumps(shape_of(config.to_dict())))
    first, second = (
        transformers.AutoModel.from_config(variant).eval()
        for variant in (config, transformers.AutoConfig.for_model(**kept))
    )
    second.load_state_dict(first.state_dict())
    ids = torch.arange(1, 9)[None]
    assert torch.equal(first(ids).last_hidden_state, second(ids).last_hidden_state)
