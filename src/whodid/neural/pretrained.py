"""Loading a Hugging Face encoder and its tokenizer."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from whodid.core.errors import WhodidError
from whodid.neural.pieces import LONGEST_WINDOW, Splitter

_REMEDY = (
    "Give the name of a BERT-like text encoder on the Hugging Face Hub, such as "
    "FacebookAI/xlm-roberta-base, with a network connection, or a folder that holds one"
)


@contextmanager
def _quiet() -> Iterator[None]:
    output: Any = transformers.logging
    verbosity, had_bars = output.get_verbosity(), output.is_progress_bar_enabled()
    output.set_verbosity(logging.ERROR)  # unused heads and layers are no news
    if not sys.stderr.isatty():
        output.disable_progress_bar()
    try:
        yield
    finally:
        output.set_verbosity(verbosity)
        if had_bars:
            output.enable_progress_bar()


@_quiet()
def load_encoder(name: str, layers: int | None) -> tuple[Any, Splitter]:
    """The encoder's lowest `layers`, from safetensors, without running any code of its own."""
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder model")
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, trust_remote_code=False
        )
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("its tokenizer's files are missing")
        encoder, report = transformers.AutoModel.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its weights lack {min(missing)}")
        # RoBERTa keeps two positions for itself.
        window = min(getattr(config, "max_position_embeddings", 512) - 2, LONGEST_WINDOW)
        definition = tokenizer.backend_tokenizer.to_str()
        return encoder, Splitter(definition, tokenizer.unk_token_id or 0, window)
    except Exception as error:  # the Hub, the tokenizers and the weights' readers share no class
        reason = " ".join(str(error).split()).split(". ")[0].rstrip(".")
        raise WhodidError(f"the encoder {name!r} cannot be loaded ({reason})", _REMEDY) from error
