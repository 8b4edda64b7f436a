"""How well and how fast `whodid ask` answers (docs/questions.md).

python benchmarks/questions.py qasrl               # QA-SRL's questions, each asked of its sentence
python benchmarks/questions.py collection          # questions.tsv, over 224 documents
python benchmarks/questions.py collection --peer   # also BM25 with a reader (the encoder extra)
python benchmarks/questions.py million             # the time of a question over a million events

The documents and their store are kept in --work, so a second run labels nothing. The questions and
their answers in questions.tsv are model-written. Only the 50 named dev are for tuning. Those named
test were written with them, before the matching was built. Those named fresh were written after
it was finished, about sentences that were drawn at random.
"""

import argparse
import csv
import gzip
import re
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from common import WHODID, data_folder

import whodid
from whodid.tasks.store.database import changing, event_columns, quoted

READER = "distilbert/distilbert-base-cased-distilled-squad"
PASSAGES_READ, WORDS_A_PASSAGE = 5, 100
LONGEST_ANSWER = 25  # words; a longer one only points to the place
FACTBOOK_LINES = range(8685, 9240, 10)  # of genres/encyclopedia.txt.gz
SETS = ("dev", "test", "fresh")
QUESTIONS = list(
    csv.DictReader(
        Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines(), delimiter="\t"
    )
)
ASKED = [question["question"] for question in QUESTIONS]
# These have the most candidates, and are only timed.
BROAD_QUESTIONS = (
    *("Who said something?", "What did he do?", "Who is the president?", "Did people have time?"),
    *("What happened in 2019?", "Who said something before 2020?", "What did people make?"),
)


def qasrl() -> None:
    """An answer is right if it shares half its words with a gold one: both, over either."""

    def table(name: str) -> list[dict[str, str]]:
        with gzip.open(data_folder() / f"questions/{name}.csv.gz", "rt", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def overlap(first: str, second: str) -> float:
        one, other = (set(re.findall(r"\w+", text.lower())) for text in (first, second))
        return len(one & other) / max(len(one | other), 1)

    words = {row["qasrl_id"]: row["tokens"].split() for row in table("sentences")}
    labelled = dict(
        zip(words, whodid.label(words.values(), any_language=True, threads=1), strict=True)
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in table("questions"):
        if row["wh"] in ("who", "what", "when", "where", "why", "how"):
            found = whodid.ask(labelled[row["qasrl_id"]], row["question"], threads=1)
            golds = row["answer"].split("~!~")
            is_right = found and any(overlap(found[0]["answer"], gold) >= 0.5 for gold in golds)
            outcome = "right" if is_right else "wrong" if found else "no answer"
            counts[row["wh"]][outcome] += 1
    counts["the first four"] = sum(map(counts.get, ("who", "what", "when", "where")), Counter())
    for kind, outcomes in counts.items():
        shares = (f"{name} {n / outcomes.total():.1%}" for name, n in sorted(outcomes.items()))
        print(f"{kind}: {outcomes.total():,} questions, {', '.join(shares)}")


def documents() -> dict[str, str]:
    """Return GUM's documents as plain text, and paragraphs from the World Factbook."""
    parts: dict[str, list[str]] = {}
    for split in "train", "dev", "test":
        packed = (data_folder() / f"coref/gum-{split}.conllu.gz").read_bytes()
        for line in gzip.decompress(packed).decode().split("\n"):
            if line.startswith("# newdoc id = "):
                pieces = parts[line.removeprefix("# newdoc id = ")] = []
            elif line.split(" =")[0] == "# newpar":
                pieces.append("\n\n")
            elif line.startswith("# text = "):
                pieces.append(line.removeprefix("# text = ") + " ")
    packed = (data_folder() / "genres/encyclopedia.txt.gz").read_bytes()
    lines = gzip.decompress(packed).decode().split("\n")
    texts = {name: "".join(pieces).strip() for name, pieces in parts.items()}
    return texts | {f"factbook_{number}": lines[number - 1] for number in FACTBOOK_LINES}


def stored(work: Path) -> Path:
    (work / "documents").mkdir(parents=True, exist_ok=True)
    for name, text in documents().items():
        (work / f"documents/{name}.txt").write_text(text + "\n", "utf-8")
    command = ["events", "documents", "--any-language", "--threads", "1", "-o", "events.sqlite"]
    subprocess.run([*WHODID, *command], cwd=work, check=True)
    return work / "events.sqlite"


def is_right(answer: str, question: dict[str, str]) -> bool:
    """The answers "yes", "no" and "none" must be exact. Any other must hold one of the keys."""
    keys = question["answers"].split("|")
    if {"yes", "no", "none"}.intersection(keys):
        return answer in keys
    return len(answer.split()) <= LONGEST_ANSWER and any(k.lower() in answer.lower() for k in keys)


def timed(
    answer: Callable[[str], object], questions: list[str] = ASKED
) -> tuple[list, list[float]]:
    """Return each question's result, and its milliseconds of CPU time, with the models loaded."""
    answer("Who warmed up the model?")
    results, times = [], []
    for question in questions:
        start = time.process_time()
        results.append(answer(question))
        times.append(1000 * (time.process_time() - start))
    return results, times


def report(name: str, answers: list[str], times: list[float], shows_errors: list[str]) -> None:
    print(f"{name}: {statistics.mean(times):.1f} ms a question")
    for half in SETS:
        pairs = [(q, a) for q, a in zip(QUESTIONS, answers, strict=True) if q["half"] == half]
        asked = Counter(q["kind"] for q, _ in pairs)
        right = Counter(q["kind"] for q, answer in pairs if is_right(answer, q))
        kinds = ", ".join(f"{kind} {right[kind]}/{count}" for kind, count in asked.items())
        print(f"  {half}: {right.total()} of {asked.total()} right ({kinds})")
        for question, answer in pairs if half in shows_errors else ():
            if not is_right(answer, question):
                print(f"    {question['question']} {answer[:60]!r}, not {question['answers']!r}")


def first_answer(store: Path) -> Callable[[str], str]:
    return lambda question: next((row["answer"] for row in whodid.ask(store, question)), "none")


def peer() -> tuple[list[str], list[float]]:
    """Retrieve passages by BM25 and read them. The threshold for answering is tuned on dev.

    The reader only marks spans, so its answer to a yes-or-no question is taken to be "no" if the
    span's sentence has a negation, and "yes" otherwise.
    """
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(READER)
    reader = AutoModelForQuestionAnswering.from_pretrained(READER).eval()
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE passages USING fts5 (text, tokenize='porter unicode61')")
    for text in documents().values():
        passages = [""]
        for sentence in re.split(r"(?<=[.?!])\s+", text):
            passages += [""] if len(passages[-1].split()) >= WORDS_A_PASSAGE else []
            passages[-1] += " ".join(sentence.split()) + " "
        index.executemany("INSERT INTO passages VALUES (?)", zip(passages))

    def read(question: str, passage: str) -> tuple[float, str]:
        pieces = tokenizer(
            question, passage, truncation="only_second", max_length=384, return_offsets_mapping=True
        )
        with torch.inference_mode():
            scores = reader(input_ids=torch.tensor([pieces["input_ids"]]))
        outside = torch.tensor([part != 1 for part in pieces.sequence_ids()])
        spans = scores.start_logits[0, :, None] + scores.end_logits[0]
        allowed = torch.ones_like(spans).triu().tril(20).bool() & ~outside & ~outside[:, None]
        first, last = divmod(int(spans.masked_fill(~allowed, -1e4).argmax()), len(outside))
        start, end = pieces["offset_mapping"][first][0], pieces["offset_mapping"][last][1]
        answer = passage[start:end]
        if question.startswith(("Did ", "Was ")):
            sentence = passage[:start].rpartition(". ")[2] + passage[start:].partition(". ")[0]
            answer = "no" if re.search(r"\b(not|never|failed|refused)\b|n't", sentence) else "yes"
        return float(spans[first, last]), answer

    def best(question: str) -> tuple[float, str]:
        query = " OR ".join(map(quoted, re.findall(r"\w+", question)))
        found = index.execute(
            "SELECT text FROM passages(?) ORDER BY rank LIMIT ?", (query, PASSAGES_READ)
        )
        return max(read(question, passage) for (passage,) in found)

    results, times = timed(best)

    def answers(threshold: float) -> list[str]:
        return [answer if score >= threshold else "none" for score, answer in results]

    def right_on_dev(threshold: float) -> int:
        pairs = zip(answers(threshold), QUESTIONS, strict=True)
        return sum(is_right(*pair) for pair in pairs if pair[1]["half"] == "dev")

    return answers(max(sorted(score for score, _ in results), key=right_on_dev)), times


def million(store: Path) -> None:
    """Copy the collection until it has a million events, so every question has many candidates."""
    large = shutil.copy(store, store.with_name("million.sqlite"))
    with changing(large) as database:
        columns = ", ".join(map(quoted, event_columns(database)))
        events, sentences = database.execute(
            "SELECT max(event_id), max(sentence_id) FROM events"
        ).fetchone()
        for copy in range(1, 1_000_000 // events + 1):
            shift = {"e": copy * events, "s": copy * sentences, "events": events}
            database.execute(
                f"INSERT INTO events (event_id, sentence_id, {columns}) SELECT event_id + :e, "
                f"sentence_id + :s, {columns} FROM events WHERE event_id <= :events",
                shift,
            )
            database.execute(
                'INSERT INTO spans SELECT event_id + :e, number, part, start, "end", cell, role, '
                "preposition, name FROM spans WHERE event_id <= :events",
                shift,
            )
        database.execute("INSERT INTO search (search) VALUES ('rebuild')")
    with closing(sqlite3.connect(large)) as database:
        (count,) = database.execute("SELECT count(*) FROM events").fetchone()
    _, times = timed(first_answer(large), [*ASKED, *BROAD_QUESTIONS])
    print(f"{count:,} events in {large.stat().st_size / 1e6:,.0f} MB")
    print(f"Median {statistics.median(times):.0f} ms a question, and at most {max(times):.0f} ms")
    large.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["qasrl", "collection", "million"])
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--errors", nargs="*", default=[], choices=SETS)
    parser.add_argument("--work", type=Path, default=Path("build/questions"))
    options = parser.parse_args()
    if options.what == "qasrl":
        qasrl()
    elif options.what == "million":
        million(stored(options.work))
    else:
        report("whodid", *timed(first_answer(stored(options.work))), options.errors)
        if options.peer:
            report(f"BM25 and {READER}", *peer(), options.errors)


if __name__ == "__main__":
    main()
