"""Voice, verb clusters and the properties that read a word's family."""

import pytest

from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.formats.propbank import Alias, Role, Roleset
from whodid.learn.features.featurizer import Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.readable import Readable
from whodid.learn.features.templates import parse_template
from whodid.learn.features.verbs import UNKNOWN, Verbs
from whodid.learn.features.voice import Voice


def voice_of(text, voice=None):
    """Of the starred word in `word/TAG/morphology ...`."""
    rows = [[*token.lstrip("*").split("/"), "_"][:3] for token in text.split()]
    verb = next(k for k, token in enumerate(text.split()) if token.startswith("*"))
    return (voice or Voice.read()).of(*zip(*rows, strict=True))[verb]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("He/PRP *slammed/VBD it/PRP", "active"),
        ("It/PRP was/VBD not/RB *slammed/VBN", "passive"),
        ("It/PRP got/VBD *broken/VBN", "passive"),
        ("He/PRP has/VBZ never/RB *slammed/VBN it/PRP", "active"),
        ("Have/VBP you/PRP *eaten/VBN", "active"),
        ("She/PRP 's/VBZ *written/VBN a/DT book/NN", "active"),
        ("It/PRP 's/VBZ *written/VBN in/IN ink/NN", "passive"),
        ("a/DT book/NN *written/VBN by/IN her/PRP", "passive"),
        ("He/PRP was/VBD *running/VBG", "active"),
        ("It/PRON was/AUX *moved/VERB", "passive"),
        ("Talo/NOUN *myytiin/VERB/Tense=Past|Voice=Pass", "passive"),
        ("门/NN 被/LB 他/PN *关/VV 了/AS", "passive"),
        ("门/NOUN 被/VERB *关/VERB", "passive"),
        ("他/PN 被/SB 捕/VV ，/PU 我/PN *哭/VV", "active"),
    ],
)
def test_built_in_voice_patterns(text, expected):
    assert voice_of(text) == expected


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_a_user_extends_the_patterns(start, newline, tmp_path):
    lines = ["$be = bes", "", "passive: wurde !$stop... [/VVPP]  # German", "active: [gone]"]
    (tmp_path / "voice.txt").write_bytes((start + newline.join(lines)).encode())
    voice = Voice.restore(Voice.read(tmp_path / "voice.txt").store())
    for text, before, after in [
        ("Es/PPER wurde/VAFIN oft/ADV *gelesen/VVPP", "active", "passive"),
        ("It/PRON bes/AUX *moved/VERB", "active", "passive"),
        ("He/PRP is/VBZ *gone/VBN", "passive", "active"),
        ("It/PRP was/VBD *sold/VBN", "passive", "passive"),
    ]:
        assert (voice_of(text), voice_of(text, voice)) == (before, after)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("passive: $werden [/VVPP]", r"\$werden is not defined"),
        ("passive: was /VBN", r"one \[verb\]"),
        ("middle: [/VBN]", "is not 'active:' or 'passive:'"),
        ("$be is was", "is not a class"),
        ("passive: [*e*]", "does not describe a word"),
    ],
)
def test_a_bad_pattern_is_placed(line, cause, tmp_path):
    (tmp_path / "voice.txt").write_text(f"# mine\n{line}\n")
    with pytest.raises(WhodidError, match=rf"voice.txt:2: .*{cause}"):
        Voice.read(tmp_path / "voice.txt")


def test_verbs_that_share_arguments_share_a_cluster():
    def use(verb, role, noun):
        frame = Frame(Predicate(0, sense=f"{verb}.01"), (Argument(role, head=1),))
        return Sentence((verb + "s", noun), frames=(frame,))

    kinds = {"eat": ("ARG1", ["soup", "rice", "figs"]), "go": ("ARG4", ["home", "east", "out"])}
    sentences = [
        use(f"{stem}{k}", role, noun)
        for stem, (role, nouns) in kinds.items()
        for k in range(12)
        for noun in [*nouns, nouns[k % 3]]
    ]
    verbs = Verbs.restore(
        Verbs.of([*sentences, use("rare", "ARG1", "soup")], (), Voice([])).store()
    )
    eating, going = ({verbs.cluster(f"{stem}{k}") for k in range(12)} for stem in kinds)
    assert len(eating) == len(going) == 1
    assert len(eating | going | {UNKNOWN}) == 3
    assert {verbs.cluster("Eat3s")} == eating
    assert verbs.cluster("rare") == verbs.cluster("unseen") == UNKNOWN


SENTENCE = Sentence(
    ["Bread", "was", "sold", "to", "Ann", "Lee", "on", "Monday", "."],
    lemmas=["bread", "be", "sell", "to", "Ann", "Lee", "on", "Monday", "."],
    tags=["NOUN", "AUX", "VERB", "ADP", "PROPN", "PROPN", "ADP", "PROPN", "PUNCT"],
    morphology=["_", "_", "Voice=Pass", *"______"],
    heads=[2, 2, None, 4, 2, 4, 7, 2, 2],
    relations=["nsubj", "aux", "root", "case", "obl", "flat", "case", "obl", "punct"],
    entities=["O", "O", "O", "O", "B-PERSON", "I-PERSON", "O", "B-DATE", "O"],
)
SELLING = [
    Roleset(
        sense, "", (Alias(alias, "v"),), tuple(Role._make([n] * len(Role._fields)) for n in numbers)
    )
    for sense, alias, numbers in [("sell.01", "sell", "012M"), ("sell.02", "sell_out", "03")]
]


@pytest.mark.parametrize(
    "template, denied, word, value",
    [
        ("voice(p)", "", 0, "passive"),
        ("voice(p)", "morph", 0, "active"),
        ("subcategorization(p)", "", 0, "nsubj aux * obl obl"),
        ("subcategorization(p)", "label", 0, "NOUN AUX * PROPN PROPN"),
        ("slot(a)", "", 4, "nsubj aux * [obl] obl"),
        ("order(a)", "", 0, "-2"),
        ("like_order(a)", "", 0, "-1"),
        ("like_order(a)", "", 7, "+2"),
        ("entity(a)", "", 5, "PERSON"),
        ("argument_set(p)", "", 0, "0 1 2 3"),
        ("argument_set(p)", "lemma", 0, "?"),
        ("form(preposition(a))", "", 7, "on"),
        ("form(right_edge(a))", "", 4, "Lee"),
        ("form(right_edge(a))", "", 2, "Monday"),
        ("verb(path(p, a))", "", 3, "[yes no no]"),
        ("label.direction(arcs(a, p))", "", 3, "[case↑ obl↑]"),
        ("offset", "", 0, "2 before"),
        ("side", "", 4, "after"),
        ("kinship", "", 4, "child"),
        ("kinship", "", 3, "descendant"),
        ("binned_distance", "", 8, "5-9"),
        ("form(prev(a))", "", 0, "<start>"),
        ("form(head(p))", "", 0, "<root>"),
    ],
)
def test_what_a_template_reads(template, denied, word, value):
    lexicon = Lexicon({}, frozenset(), frozenset(), Verbs.of([], SELLING, Voice.read()))
    layers = (SENTENCE.layers | {"frames"}) - {denied}
    featurizer = Featurizer({"role": (parse_template(template),)}, lexicon, layers)
    ((text, _),) = Readable(featurizer, SENTENCE).features("role", 2, word)
    assert text == f"{template}={value}"


def test_an_empty_file_of_voice_patterns_is_refused(tmp_path):
    (tmp_path / "voice").write_text("# none yet\n")
    with pytest.raises(WhodidError, match="has no voice patterns"):
        Voice.read(tmp_path / "voice")
