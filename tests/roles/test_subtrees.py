from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats import read
from whodid.metrics import score
from whodid.roles.subtrees import heads_to_spans, spans_to_heads


def parsed(text, predicate, roles):
    """Words are `form/tag/head/relation`; heads, the predicate and arguments are named by form."""
    words, tags, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
    arguments = tuple(Argument(role, head=words.index(word)) for word, role in roles.items())
    return Sentence(
        words,
        tags=tags,
        heads=tuple(words.index(head) if head else None for head in heads),
        relations=relations,
        frames=(Frame(Predicate(words.index(predicate)), arguments),),
    )


def pieces(sentence, **options):
    return [(a.role, a.text) for a in heads_to_spans(sentence, **options).frames[0].arguments]


RELATIVE = (
    "in/ADP/book/case the/DET/book/det book/NOUN//root Ada/PROPN/read/nsubj "
    "read/VERB/book/acl:relcl ./PUNCT/book/punct"
)
INTERRUPTED = (
    "Ice/NOUN/melts/nsubj ,/PUNCT/said/punct Ada/PROPN/said/nsubj said/VERB/melts/parataxis "
    ";/PUNCT/said/punct melts/VERB//root"
)


@pytest.mark.parametrize(
    "text, predicate, roles, expected",
    [
        (RELATIVE, "read", {"book": "ARG1", "Ada": "ARG0"}, ["the book", "Ada"]),
        (
            "But/CCONJ/pilot/cc she/PRON/pilot/nsubj is/AUX/pilot/cop a/DET/pilot/det "
            "pilot/NOUN//root and/CCONJ/poet/cc poet/NOUN/pilot/conj ,/PUNCT/rows/punct "
            "he/PRON/rows/nsubj rows/VERB/pilot/conj ./PUNCT/pilot/punct",
            "is",
            {"she": "ARG1", "pilot": "ARG2"},
            ["she", "a pilot and poet"],
        ),
        (
            "the/DET/price/det rising/VERB/price/amod oil/NOUN/price/compound price/NOUN//root "
            "of/ADP/May/case May/PROPN/price/nmod",
            "rising",
            {"price": "ARG1"},
            ["oil price"],
        ),
        (
            "Let/VERB//root me/PRON/Let/obj see/VERB/Let/xcomp it/PRON/see/obj",
            "Let",
            {"me": "ARG1"},
            ["me see it"],
        ),
        (
            "Ask/VERB//root me/PRON/Ask/obj to/PART/stay/mark stay/VERB/Ask/xcomp",
            "Ask",
            {"me": "ARG2"},
            ["me"],
        ),
        (
            "to/PART/take/mark take/VERB//root a/DET/walk/det walk/NOUN/take/obj",
            "take",
            {"walk": "ARGM-PRR"},
            ["walk"],
        ),
        (
            "Go/VERB//root ,/PUNCT/can/punct (/PUNCT/can/punct if/SCONJ/can/mark "
            "can/AUX/Go/advcl )/PUNCT/can/punct ./PUNCT/can/punct",
            "Go",
            {"can": "ARGM-ADV"},
            ["( if can )"],
        ),
        (
            "cost/NOUN//root that/PRON/rises/nsubj Ada/PROPN/said/nsubj said/VERB/cost/acl:relcl "
            "rises/VERB/said/ccomp",
            "said",
            {"rises": "ARG1"},
            ["rises"],
        ),
    ],
    ids=["relative", "copula", "participle", "small", "control", "light", "brackets", "fronted"],
)
def test_phrases_in_ud_trees(text, predicate, roles, expected):
    assert pieces(parsed(text, predicate, roles)) == list(
        zip(roles.values(), expected, strict=True)
    )


def test_plain_rule_cuts_only_the_branch_to_the_predicate():
    sentence = parsed(RELATIVE, "read", {"book": "ARG1"})
    assert pieces(sentence, plain=True) == [("ARG1", "in the book"), ("C-ARG1", ".")]


def test_unlabelled_trees_use_tags_if_there_are_any():
    sentence = replace(parsed(RELATIVE, "read", {"book": "ARG1"}), relations=None)
    assert pieces(sentence) == [("ARG1", "the book")]
    assert pieces(replace(sentence, tags=None)) == [("ARG1", "in the book")]


def test_an_interrupted_argument_has_pieces_that_keep_its_probability():
    sentence = parsed(INTERRUPTED, "said", {})
    frame = Frame(Predicate(3), (Argument("ARG1", head=5, probability=0.75),))
    assert heads_to_spans(replace(sentence, frames=(frame,))).frames[0].arguments == (
        Argument("ARG1", head=5, span=(0, 1), probability=0.75),
        Argument("C-ARG1", span=(5, 6), probability=0.75),
    )


def test_given_spans_and_self_arguments_stay_as_they_are():
    arguments = (Argument("A0", head=1), Argument("A1", head=2), Argument("A2", span=(3, 4)))
    sentence = Sentence(
        ("a", "b", "c", "d"), heads=(1, None, 1, 2), frames=(Frame(Predicate(1), arguments),)
    )
    assert pieces(sentence) == [("A0", "b"), ("A1", "c"), ("A2", "d")]


def test_a_head_is_the_shallowest_word_that_is_not_punctuation():
    arguments = tuple(Argument("A1", span=span) for span in [(0, 3), (0, 2), (3, 6), (5, 6)])
    sentence = replace(parsed(RELATIVE, "read", {}), frames=(Frame(Predicate(4), arguments),))
    assert [a.head for a in spans_to_heads(sentence).frames[0].arguments] == [2, 0, 4, 5]
    arguments = (Argument("A1", span=(1, 3)),)
    sentence = replace(parsed(INTERRUPTED, "said", {}), frames=(Frame(Predicate(3), arguments),))
    assert spans_to_heads(sentence).frames[0].arguments[0].head == 2


@pytest.mark.parametrize(
    "convert, argument",
    [(heads_to_spans, Argument("A0", head=0)), (spans_to_heads, Argument("A0", span=(0, 1)))],
)
def test_a_tree_is_needed_only_if_there_is_something_to_convert(convert, argument):
    assert convert(Sentence(("a", "b"))) == Sentence(("a", "b"))
    with pytest.raises(WhodidError, match="needs a dependency tree"):
        convert(Sentence(("a", "b"), frames=(Frame(Predicate(1), (argument,)),)))


@st.composite
def forests(draw):
    size = draw(st.integers(1, 9))
    order = draw(st.permutations(range(size)))
    heads = [None] * size
    for rank, word in enumerate(order):
        heads[word] = draw(st.sampled_from([*order[:rank], None]))

    def column(values):
        return st.lists(st.sampled_from(values.split()), min_size=size, max_size=size)

    word = st.integers(0, size - 1)
    roles = draw(st.dictionaries(word, st.sampled_from(["ARG0", "ARG1", "C-ARG1", "ARGM-PRR"])))
    frame = Frame(Predicate(draw(word)), tuple(Argument(r, head=h) for h, r in roles.items()))
    relations = column("root obj xcomp cop conj amod acl parataxis punct advmod case")
    return Sentence(
        draw(column('w w w , " ( )')),
        tags=draw(st.none() | column("VERB NOUN ADP AUX PUNCT")),
        heads=heads,
        relations=draw(st.none() | relations),
        frames=(frame,),
    )


@settings(max_examples=300)
@given(forests(), st.booleans())
def test_spans_hold_their_heads_and_never_overlap(sentence, plain):
    converted = heads_to_spans(sentence, plain=plain)
    (frame,) = converted.frames
    heads = {a.head for a in sentence.frames[0].arguments}
    covered = [word for a in frame.arguments for word in range(*a.span)]
    assert len(covered) == len(set(covered))
    assert heads <= set(covered)
    assert (frame.predicate.index in covered) == (frame.predicate.index in heads)
    assert score([sentence], [converted], match="head").arguments.perfect


@given(forests())
def test_plain_spans_are_the_words_whose_nearest_argument_is_the_head(sentence):
    (frame,) = sentence.frames
    heads = {a.head for a in frame.arguments} - {frame.predicate.index}

    def upwards(word):
        return [] if word is None else [word, *upwards(sentence.heads[word])]

    def owner(word):
        for step in upwards(word):
            if step in heads:
                return step
            if step in upwards(frame.predicate.index):
                return None

    found, head = {}, None
    for argument in heads_to_spans(sentence, plain=True).frames[0].arguments:
        head = head if argument.head is None else argument.head
        found |= dict.fromkeys(range(*argument.span), head) if head in heads else {}
    assert found == {w: owner(w) for w in range(len(sentence.words)) if owner(w) is not None}


def test_english_heads_and_spans_convert_into_each_other(shared):
    with_heads = list(read(shared / "data/en/dev.conllu"))
    with_spans = list(read(shared / "data/en/dev.gold_conll"))
    assert score(with_spans, map(heads_to_spans, with_heads), match="span").arguments.f1 > 98
    headed = (
        spans_to_heads(replace(tree, frames=spans.frames))
        for tree, spans in zip(with_heads, with_spans, strict=True)
    )
    assert score(with_heads, headed, match="head").arguments.f1 > 99.9


def test_the_pieces_of_one_argument_never_become_arguments_of_their_own():
    frame = Frame(Predicate(2), (Argument("ARG1", head=3),))
    sentence = Sentence(["Ice", "Ada", "said", "melts"], heads=[3, 2, 3, None], frames=[frame])
    spanned = heads_to_spans(sentence, plain=True)
    assert [a.role for a in spanned.frames[0].arguments] == ["ARG1", "C-ARG1"]
    assert [(a.role, a.head) for a in spans_to_heads(spanned).frames[0].arguments] == [("ARG1", 3)]


@pytest.mark.parametrize("role", ["ARG1", "A1", "PBArg_1", "arg1-pat"])
def test_every_spelling_of_a_role_gets_the_same_span(role):
    sentence = Sentence(
        ("They", "had", "us", "wait"),
        heads=(1, None, 1, 1),
        relations=("nsubj", "root", "obj", "xcomp"),
        frames=(Frame(Predicate(1), (Argument(role, head=2),)),),
    )
    assert heads_to_spans(sentence).frames[0].arguments[0].span == (2, 4)
