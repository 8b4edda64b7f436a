"""Load a Hugging Face encoder and its tokenizer."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from whodid.core.errors import WhodidError
from whodid.learn.encoders.hub import TOKENIZER, Snapshot, first_sentence, snapshot
from whodid.learn.encoders.pieces import LONGEST_WINDOW, Splitter

_REMEDY = (
    "Give the name of a BERT-like text encoder on the Hugging Face Hub, such as "
    "FacebookAI/xlm-roberta-base, with a network connection, or a folder that holds one"
)
_SAMPLE = ("Words", "in", "running", "text", ",", "näitä", "слов", "这些", "3.5", "!")


@contextmanager
def _quiet() -> Iterator[None]:
    output: Any = transformers.logging
    verbosity, had_bars = output.get_verbosity(), output.is_progress_bar_enabled()
    output.set_verbosity(logging.ERROR)  # This hides warnings about unused heads and layers.
    if not sys.stderr.isatty():
        output.disable_progress_bar()
    try:
        yield
    finally:
        output.set_verbosity(verbosity)
        if had_bars:
            output.enable_progress_bar()


class Pretrained(NamedTuple):
    transformer: Any
    splitter: Splitter
    source: Snapshot
    has_own_tokenizer: bool  # which differs from the one in the source's folder


@_quiet()
def load_encoder(name: str, layers: int | None) -> Pretrained:
    """Load the encoder's lowest `layers` from safetensors, without running any of its code."""
    try:
        folder, _ = source = snapshot(name)
        local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(folder, **local)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder model")
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, add_prefix_space=True, **local
        )
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer's files are missing")
        encoder, report = transformers.AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
            **local,
        )
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its weights lack {min(missing)}")
        # RoBERTa keeps two positions for itself.
        window = min(getattr(config, "max_position_embeddings", 512) - 2, LONGEST_WINDOW)
        definition, unknown = (
            _as_in_running_text(tokenizer.backend_tokenizer),
            tokenizer.unk_token_id,
        )
        splitter = Splitter(definition, unknown or 0, window)
        if splitter.is_multilingual and (folder / TOKENIZER).is_file():
            # This tokenizer takes megabytes. If the published one gives the same pieces, a delta
            # can use that one and leave its copy out.
            published = Splitter((folder / TOKENIZER).read_text("utf-8"), unknown or 0, window)
            if all(map(np.array_equal, published.pieces(_SAMPLE), splitter.pieces(_SAMPLE))):
                return Pretrained(encoder, published, source, has_own_tokenizer=False)
        return Pretrained(encoder, splitter, source, has_own_tokenizer=True)
    except Exception as error:  # the Hub, the tokenizers and the weights' readers share no class
        reason = first_sentence(error)
        raise WhodidError(f"the encoder {name!r} cannot be loaded ({reason})", _REMEDY) from error


def _as_in_running_text(tokenizer: Tokenizer) -> str:
    """Return the tokenizer's definition, set to split a word as it would in running text.

    Words are split one by one, so each needs the space that would precede it.
    """
    definition = json.loads(tokenizer.to_str())
    alone, pair = (tokenizer.encode(text, add_special_tokens=False).ids for text in ("a", "a a"))
    if pair != 2 * alone:
        steps = [definition["normalizer"], {"type": "Prepend", "prepend": " "}]
        definition["normalizer"] = {"type": "Sequence", "normalizers": [*filter(None, steps)]}
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
