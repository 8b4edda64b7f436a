"""A short vector for each common word and first name, for the names network.

An encoder that is taught roles forgets much of what a word is, such as the sex of a first name,
and takes whatever acts for a person. These vectors come from the embeddings that it began with.
"""

from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from rebuild.written_names import kinds_of_nouns
from whodid.core.arrays import Floats
from whodid.tasks.names.mentions import KINDS

# A row has the embeddings' main directions, then a score for each of `_KINDS`, then one for sex.
WIDTH, STEPS_A_UNIT = 48, 32  # a unit is a standard deviation
_KINDS = [KINDS.index(kind) for kind in ("person", "organization", "place", "event")]
_RIDGE = 0.5  # the penalty, as a share of the mean of the diagonal
_FEMALE = "she her woman girl mother daughter sister mrs mary anna susan sarah maria elizabeth"
_MALE = "he his man boy father son brother mr john david peter james carlos thomas"


class WordTable(NamedTuple):
    words: list[str]  # in lower case
    rows: NDArray[np.int8]  # one for each word, after a row of zeros for any other word


def word_table(encoder: str) -> WordTable:
    tokenizer = Tokenizer.from_file(hf_hub_download(encoder, "tokenizer.json"))
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "numpy") as weights:
        embeddings = weights.get_tensor("embeddings.word_embeddings.weight").astype(np.float32)

    def embedded(words: list[str]) -> Floats:
        split = (tokenizer.encode(word, add_special_tokens=False).ids for word in words)
        return np.array([embeddings[pieces].mean(0) for pieces in split])

    common = {word for word in tokenizer.get_vocab() if word.isascii() and word.isalpha()}
    words = sorted(common | kinds_of_nouns().keys())
    vectors = embedded(words)
    vectors -= vectors.mean(0)
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    main = vectors @ directions[:, len(_KINDS) + 1 - WIDTH :]
    sex = vectors @ (embedded(_FEMALE.split()).mean(0) - embedded(_MALE.split()).mean(0))
    short = np.column_stack(
        [main / main.std(0), 3 * _kinds_of(words, vectors, common), sex / sex.std()]
    )
    steps = np.round(STEPS_A_UNIT * short).clip(-127, 127)
    return WordTable(words, np.pad(steps, ((1, 0), (0, 0))).astype(np.int8))


def _kinds_of(words: list[str], vectors: Floats, common: set[str]) -> Floats:
    """A listed noun has its listed kinds, and a ridge regression guesses those of other words."""
    nouns = kinds_of_nouns()
    listed = [row for row, word in enumerate(words) if word in nouns]
    whole = [row for row in listed if words[row] in common]
    known = np.zeros((len(words), len(_KINDS)), np.float32)
    known[listed] = [nouns[words[row]][_KINDS] for row in listed]
    products = vectors[whole].T @ vectors[whole]
    products += _RIDGE * products.diagonal().mean() * np.eye(len(products), dtype=np.float32)
    guessed = vectors @ np.linalg.solve(products, vectors[whole].T @ known[whole])
    guessed[listed] = known[listed]
    return guessed.clip(0, 1)
