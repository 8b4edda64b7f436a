"""A short vector for each common word and first name, for the names network.

An encoder that is taught roles forgets much of what a word is, such as the sex of a first name.
These vectors are the main directions of the embeddings that it began with.
"""

from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

WIDTH, STEPS_A_UNIT = 48, 32  # a unit is a standard deviation
_FEMALE = "she her woman girl mother daughter sister mrs mary anna susan sarah maria elizabeth"
_MALE = "he his man boy father son brother mr john david peter james carlos thomas"


class WordTable(NamedTuple):
    words: list[str]  # in lower case
    rows: NDArray[np.int8]  # one for each word, after a row of zeros for any other word


def word_table(encoder: str) -> WordTable:
    ids = Tokenizer.from_file(hf_hub_download(encoder, "tokenizer.json")).get_vocab()
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "numpy") as weights:
        embeddings = weights.get_tensor("embeddings.word_embeddings.weight").astype(np.float32)
    words = sorted(word for word in ids if word.isascii() and word.isalpha())
    vectors = embeddings[[ids[word] for word in words]]
    vectors -= vectors.mean(0)
    female, male = (embeddings[[ids[w] for w in side.split()]].mean(0) for side in (_FEMALE, _MALE))
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    short = vectors @ np.column_stack([directions[:, 1 - WIDTH :], female - male])
    steps = np.round(STEPS_A_UNIT * short / short.std(0)).clip(-127, 127)
    return WordTable(words, np.pad(steps, ((1, 0), (0, 0))).astype(np.int8))
