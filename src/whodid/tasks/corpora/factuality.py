"""Whether the English Web Treebank's events happened, as rated by crowd workers.

The ratings are Universal Decompositional Semantics' (White et al., 2020), in the decomp package.
"""

import json
import re
import zlib
from collections import defaultdict
from statistics import mean
from typing import Any
from zipfile import BadZipFile, ZipFile

from whodid.core.errors import Place, WhodidError
from whodid.runtime.guard import note_read
from whodid.runtime.paths import FilePath

_RATINGS = "decomp/data/2.0/raw/sentence/annotations/factuality.json"
_GRAPHS = "decomp/data/2.0/normalized/sentence/uds-ewt-sentences-{}-normalized.json"
# Only the words are wanted, and the graphs around them are over 200 MB of JSON.
_TOKEN = re.compile(rb'"form": ("(?:[^"\\]|\\.)*"), .*?"id": "([\w-]+)-syntax-\d+"')


def read_factuality(wheel: FilePath, split: str) -> dict[tuple[str, ...], dict[int, float]]:
    """Map each sentence's words to the probability that each rated word's event happened.

    The ratings refer to an old release of the treebank, so its sentence ids cannot be used.
    """
    note_read(wheel)
    try:
        with ZipFile(wheel) as archive:
            ratings = json.loads(archive.read(_RATINGS))["data"]
            graphs = archive.read(_GRAPHS.format(split))
    except (OSError, BadZipFile, KeyError, zlib.error) as error:
        unreadable = f"cannot be read ({error.strerror})" if isinstance(error, OSError) else None
        raise WhodidError(
            unreadable or "this is not the whole wheel of decomp 0.3.2",
            "Download it again from PyPI",
            Place(str(wheel)),
        ) from None
    words: defaultdict[str, list[str]] = defaultdict(list)
    for form, sentence in _TOKEN.findall(graphs):
        words[sentence.decode()].append(json.loads(form))
    return {
        tuple(forms): {
            int(node.rpartition("-")[2]) - 1: _probability(event["factuality"]["factual"])
            for node, event in ratings[sentence].items()
        }
        for sentence, forms in words.items()
        if sentence in ratings
    }


def _probability(rated: dict[str, Any]) -> float:
    """Turn ratings into a probability.

    Raters say yes or no, with a confidence from 0 to 4, which gives a score from -3 to 3.
    """
    score: float = mean(
        (0.75 if yes else -0.75) * rated["confidence"][rater]
        for rater, yes in rated["value"].items()
    )
    return happened_of(score)


def happened_of(score: float) -> float:
    return round(min(max(0.5 + score / 4, 0.0), 1.0), 3)
