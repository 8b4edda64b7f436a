"""Write the list of English words that tells English from other languages, commonest first.

    python tools/english_words.py DATA

DATA is the folder of public corpora (docs/data.md). Sentences on which the list is measured are
left out.
"""

import gzip
import sys
from collections import Counter
from pathlib import Path

import whodid
from whodid.text.vocabulary import FILE

CREDIT = (
    "# Counted in the English Web Treebank, MASC, OneStopEnglish, WikiText-2, Europarl, addresses "
    "of US presidents and Project Gutenberg. Under CC BY-SA 4.0."
)
CAPITALIZED = 0.25  # of an occurrence, since many names are words of other languages
LEAST = 2


def main():
    data = Path(sys.argv[1])
    measured = [*data.glob("en/*.conllu"), *data.glob("extra/masc/*.jsonl.gz")]
    left_out = {" ".join(sentence.words) for path in measured for sentence in whodid.read(path)}
    counts = Counter()
    with gzip.open(data / "raw/en.txt.gz", "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.strip() not in left_out:
                for word in line.split():
                    if word.isascii() and word.isalpha():
                        counts[word.lower()] += 1 if word.islower() else CAPITALIZED
    words = [word for word, count in counts.most_common() if count >= LEAST]
    FILE.write_text("\n".join([CREDIT, *words, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
