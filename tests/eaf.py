"""Writing small ELAN files, with one line for each tier."""

from itertools import count
from xml.sax.saxutils import escape, quoteattr

STEREOTYPES = {
    "same": "Symbolic_Association",
    "part": "Symbolic_Subdivision",
    "timed": "Time_Subdivision",
    "inside": "Included_In",
}


class Eaf:
    """In a tier's values, "|" separates the parents, and a space or ";" the parts of one parent."""

    def __init__(self):
        self.slots, self.tiers, self.ids, self.numbers = [], [], {}, count(1)

    def top(self, name, *timed, speaker=None):
        """Each annotation is (value, begin, end), or a value that gets the next three seconds."""
        marks = []
        for at, given in enumerate(timed):
            value, *times = (given, 3000 * at, 3000 * at + 2500) if type(given) is str else given
            marks.append(self._aligned(value, *map(self._slot, times)))
        return self._add(name, "top", None, marks, speaker)

    def same(self, name, parent, values):
        return self._symbolic(name, "same", parent, [[value] for value in values.split("|")])

    def part(self, name, parent, values, *, backwards=False):
        return self._symbolic(name, "part", parent, _parts(values), backwards)

    def timed(self, name, parent, values, kind="timed"):
        """The parts share time slots with their parent and each other, and those have no times."""
        marks = []
        for (_, first, last), parts in zip(self.ids[parent], _parts(values), strict=True):
            slots = [first, *(self._slot(None) for _ in parts[1:]), last]
            marks += map(self._aligned, parts, slots, slots[1:])
        return self._add(name, kind, parent, marks)

    def _slot(self, time):
        value = "" if time is None else f' TIME_VALUE="{time}"'
        self.slots.append(f'<TIME_SLOT TIME_SLOT_ID="ts{len(self.slots)}"{value}/>')
        return f"ts{len(self.slots) - 1}"

    def _aligned(self, value, first, last):
        key, slots = f"a{next(self.numbers)}", f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
        return (key, first, last), _mark("ALIGNABLE", key, slots, value)

    def _symbolic(self, name, kind, parent, groups, backwards=False):
        marks = []
        for (above, *_), values in zip(self.ids[parent], groups, strict=True):
            previous = ""
            for value in filter(None, values):
                key = f"a{next(self.numbers)}"
                marks.append(
                    ((key,), _mark("REF", key, f'ANNOTATION_REF="{above}"{previous}', value))
                )
                previous = f' PREVIOUS_ANNOTATION="{key}"'
        return self._add(name, kind, parent, marks, backwards=backwards)

    def _add(self, name, kind, parent, marks, speaker=None, *, backwards=False):
        self.ids[name] = [key for key, _ in marks]
        given = {"TIER_ID": name, "PARENT_REF": parent, "PARTICIPANT": speaker}
        attributes = "".join(f" {k}={quoteattr(value)}" for k, value in given.items() if value)
        body = "\n".join(mark for _, mark in marks[:: -1 if backwards else 1])
        self.tiers.append(f'<TIER LINGUISTIC_TYPE_REF="lt{kind}"{attributes}>\n{body}\n</TIER>')
        return self

    def __str__(self):
        types = [
            f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="lt{kind}" CONSTRAINTS="{name}"/>'
            for kind, name in STEREOTYPES.items()
        ]
        lines = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            "<ANNOTATION_DOCUMENT AUTHOR='' DATE='2024-01-01T00:00:00Z' VERSION='3.0'",
            '  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" FORMAT="3.0"',
            '  xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">',
            '<HEADER TIME_UNITS="milliseconds"/> <!-- é -->',
            *("<TIME_ORDER>", *self.slots, "</TIME_ORDER>"),
            *self.tiers,
            *types,
            '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="lttop"/>',
            '<LOCALE LANGUAGE_CODE="en"/>',
            *(f'<CONSTRAINT DESCRIPTION="" STEREOTYPE="{x}"/>' for x in STEREOTYPES.values()),
            "</ANNOTATION_DOCUMENT>",
        ]
        return "\n".join(lines) + "\n"

    def save(self, path):
        path.write_text(str(self), "utf-8")
        return path


def _parts(values):
    return [group.split(";" if ";" in values else None) for group in values.split("|")]


def _mark(kind, key, attributes, value):
    return (
        f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="{key}" {attributes}><ANNOTATION_VALUE>'
        f"{escape(value)}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>"
    )


def glossed(*utterances, speaker="A", start=0):
    """Each utterance is (text, its words' glosses, translation). They start every three seconds."""
    texts, glosses, translations = ("|".join(column) for column in zip(*utterances, strict=True))
    times = [start + 3000 * at for at in range(len(utterances))]
    numbers = [(f"story.{at:03}", time, time + 2500) for at, time in enumerate(times)]
    return (
        Eaf()
        .top("ref@A", *numbers, speaker=speaker)
        .same("tx@A", "ref@A", texts)
        .part("mot@A", "tx@A", texts.replace(".", ""))
        .same("ge@A", "mot@A", glosses.replace(" ", "|"))
        .same("ft@A", "ref@A", translations)
    )


STORY = [
    ("Ngaju kalapi tamoni.", "1SG see-PST goat-ACC", "I saw the goat."),
    ("Wati ŋarrunma kuyuni.", "man eat-PRS meat-ACC", "The man eats meat & fish."),
    ("Kurdu Yuendumu yanpi.", "child Yuendumu go-PST", "The child went to Yuendumu."),
]
