"""Events as a knowledge graph's edges."""

from collections.abc import Iterator

from whodid.core.sentence import Sentence
from whodid.roles.rolesets import Rolesets
from whodid.tasks.events.columns import Row, cells_of, probability_of
from whodid.tasks.events.merging import Event

TRIPLE_COLUMNS = {
    **dict.fromkeys(("document", "sentence", "subject", "relation", "object", "sense"), "string"),
    **dict.fromkeys(("happened", "probability"), "float64"),
}
_SUBJECTS = ("agent", "patient")
_NO_OBJECT = ("ARGM-NEG", "ARGM-MOD", "ARGM-DIS", "ARGM-ADV", "ARGM-ADJ")


def triples_of(event: Event, sentence: Sentence, rolesets: Rolesets) -> Iterator[Row]:
    """An edge asserts its event, so one that the text denies or leaves open gives none."""
    word, cells = event.predicate, cells_of(event, sentence, rolesets)
    if event.having("ARGM-NEG") or (word.happened is not None and word.happened < 0.5):
        return
    subject = next((cell for name in _SUBJECTS for cell in cells if cell.column == name), None)
    if subject is None:
        return
    particles = [sentence.words[at].lower() for at in word.particles]
    verb = " ".join(["be", word.text] if event.is_state else [word.lemma or word.text, *particles])
    edges: list[tuple[str, str | None]] = [("be", word.text)] if event.is_state else []
    for cell in cells:
        if cell is not subject and cell.participant.role not in _NO_OBJECT:
            if cell.preposition:
                edges.append((f"{verb} {cell.preposition}", cell.text))
            elif not cell.participant.role.startswith("ARGM"):
                edges.append((verb, cell.text))
    for relation, thing in edges or [(verb, None)]:
        yield {
            "document": sentence.document,
            "sentence": sentence.text or " ".join(sentence.words),
            "subject": subject.text,
            "relation": relation,
            "object": thing,
            "sense": word.sense,
            "happened": word.happened,
            "probability": probability_of(event),
        }
