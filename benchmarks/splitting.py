"""Word and sentence splitting against the English Web Treebank, beside installed peers.

    WHODID_DATA=... python benchmarks/splitting.py [dev|test|languages]

A document's `# text` lines are joined by spaces, so that no layout gives a boundary away. A word
or a sentence is right when both of its ends are. Peers: pip install spacy syntok nltk

`languages` measures the last 500 sentences of parallel treebanks, against their written tokens.
"""

import subprocess
import sys
import textwrap
import time
from importlib.util import find_spec
from itertools import groupby

from common import data_folder

import whodid
from whodid.text.sentences import split_text


def documents(path):
    """For each document, its sentences as (text, words)."""
    lines = path.read_text(encoding="utf-8").splitlines()
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    pairs = zip(texts, whodid.read(path), strict=True)
    for _, group in groupby(pairs, lambda pair: pair[1].document):
        yield [(text, sentence.words) for text, sentence in group]


def written_documents(path):
    """The same, with a contraction such as "zum" as one word. The rules saw the first 500."""
    found = {}
    for block in path.read_text(encoding="utf-8").strip().split("\n\n")[500:]:
        lines = block.splitlines()
        notes = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
        words, covered = [], 0
        for number, word, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            if "." not in number and (last := int(number.split("-")[-1])) > covered:
                words.append(word)
                covered = last
        found.setdefault(notes["sent_id"][:6], []).append((notes["text"], words))
    return list(found.values())


def spans(sentences):
    """Words and sentences as stretches of the characters that are not white space."""
    words, wholes, reached = set(), set(), 0
    for sentence in sentences:
        first = reached
        for word in sentence:
            if length := len("".join(word.split())):
                words.add((reached, reached + length))
                reached += length
        if reached > first:
            wholes.add((first, reached))
    return words, wholes


def measure(split, corpus, lay_out):
    texts = [lay_out([text for text, _ in document]) for document in corpus]
    began = time.process_time()
    results = [split(text) for text in texts]
    seconds = time.process_time() - began
    right, total = [0, 0], [0, 0]
    for document, result in zip(corpus, results, strict=True):
        pairs = zip(spans(words for _, words in document), spans(result), strict=True)
        for level, (gold, found) in enumerate(pairs):
            right[level] += 2 * len(gold & found)
            total[level] += len(gold) + len(found)
    count = sum(len(words) for document in corpus for _, words in document)
    return 100 * right[0] / total[0], 100 * right[1] / total[1], count / seconds


def ours():
    return lambda text: [sentence.words for sentence in split_text(text)]


def spacy_rules(language="en"):
    import spacy

    nlp = spacy.blank(language)
    nlp.add_pipe("sentencizer")
    return lambda text: [[token.text for token in sentence] for sentence in nlp(text).sents]


def syntok_rules():
    """It counts a hyphen as spacing, which is made a word here."""
    from syntok.segmenter import analyze

    return lambda text: [
        [piece for token in sentence for piece in (token.spacing, token.value)]
        for paragraph in analyze(text)
        for sentence in paragraph
    ]


def nltk_rules():
    """Punkt is untrained, since its English parameters are a download."""
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()
    return lambda text: [
        [sentence[start:end] for start, end in words.span_tokenize(sentence)]
        for sentence in sentences.tokenize(text)
    ]


def import_seconds(module):
    code = f"import time; t = time.process_time(); import {module}; print(time.process_time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def languages():
    for language in ("fi", "de", "es"):
        corpus = written_documents(data_folder() / f"parallel/{language}_pud.conllu")
        splitters = {"whodid": ours()}
        if find_spec("spacy"):
            splitters["spacy"] = spacy_rules(language)
        for name, split in splitters.items():
            words, sentences, _ = measure(split, corpus, " ".join)
            print(f"{language} {name:7} word F1 {words:.1f}, sentence F1 {sentences:.1f}")


def main():
    split = sys.argv[1] if len(sys.argv) > 1 else "dev"
    if split == "languages":
        return languages()
    corpus = list(documents(data_folder() / f"en/{split}.conllu"))
    row = "{:34} {:8.1f} {:12.1f} {:12,.0f}"
    print(f"{'':34} {'Word F1':>8} {'Sentence F1':>12} {'Words/CPU s':>12} {'Import s':>9}")
    for module, make in [
        ("whodid.text.sentences", ours),
        ("spacy", spacy_rules),
        ("syntok.segmenter", syntok_rules),
        ("nltk.tokenize", nltk_rules),
    ]:
        name = module.partition(".")[0]
        if find_spec(name):
            figures = measure(make(), corpus, " ".join)
            print(row.format(name, *figures), f"{import_seconds(module):9.2f}")
    for name, lay_out in [
        ("wrapped at 72", lambda texts: wrapped(" ".join(texts))),
        ("a sentence a line", "\n".join),
    ]:
        print(row.format(f"whodid, {name}", *measure(ours(), corpus, lay_out)))


def wrapped(text):
    return textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False)


if __name__ == "__main__":
    main()
