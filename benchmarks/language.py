"""How often a model of English refuses English and other languages, and what the check costs.

    WHODID_DATA=... python benchmarks/language.py [dev|test]

Each sentence is given alone, as text, and then each document whole. A text counts as refused if any
of its sentences is. The check was tuned on the corpora of `dev`.
"""

import sys
import time
from itertools import groupby

from common import data_folder

import whodid
from whodid.models.inputs import sentences_of
from whodid.models.language import judged

CORPORA = {
    "dev": [
        *(f"en/{split}.conllu" for split in ("train", "dev")),
        *(f"extra/masc/masc-{split}.jsonl.gz" for split in ("train", "dev")),
        *("es/es_ancora-up-dev.conllu", "de/de-up-dev.conllu", "fi/fipb-ud-dev.conllu"),
    ],
    "test": [
        *("en/test.conllu", "extra/masc/masc-test.jsonl.gz"),
        *(f"parallel/{language}_pud.conllu" for language in ("en", "es", "de", "fi", "zh")),
    ],
}


def texts_of(path):
    """Each sentence's document and text: as written if the file has that, else its words."""
    sentences = list(whodid.read(path))
    lines = path.read_text(encoding="utf-8").splitlines() if path.suffix == ".conllu" else []
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    if len(texts) != len(sentences) or path.name.startswith("zh"):
        texts = [" ".join(sentence.words) for sentence in sentences]
    return [(sentence.document, text) for sentence, text in zip(sentences, texts, strict=True)]


def refused(texts):
    count = len({sentence.document for sentence, refusal in judged(sentences_of(texts)) if refusal})
    return f"{count:,} of {len(texts):,}"


def seconds(results):
    began = time.process_time()
    for _ in results:
        pass
    return time.process_time() - began


def main():
    split = sys.argv[1] if len(sys.argv) > 1 else "dev"
    sentences = [
        whodid.Sentence(s.words) for s in whodid.read(data_folder() / f"en/{split}.conllu")
    ]
    checking = seconds(judged(sentences))  # first, so that it pays for its word list
    labelling = seconds(whodid.label(sentences, any_language=True, threads=1))
    print(f"Checking EWT {split} takes {checking:.2f} CPU s, and labelling it {labelling:.1f}.")
    print(f"{'Refused':32} {'Sentences':>16} {'Documents':>12}")
    for name in CORPORA[split]:
        pairs = texts_of(data_folder() / name)
        groups = groupby(pairs, lambda pair: pair[0])
        documents = ["\n".join(text for _, text in group) for _, group in groups]
        print(f"{name:32} {refused([text for _, text in pairs]):>16} {refused(documents):>12}")


if __name__ == "__main__":
    main()
