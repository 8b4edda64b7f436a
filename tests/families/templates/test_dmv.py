import itertools
import logging
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from trees import is_projective_tree

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.families.templates.syntax import dmv
from whodid.families.templates.syntax.dmv import DEFAULT, PLAIN, Grammar, Induction, train_grammar
from whodid.families.templates.syntax.word_classes import WordClasses, _cut_hierarchy
from whodid.inference.valence import LEFT, RIGHT
from whodid.learn.features.lexicon import Lexicon
from whodid.runtime.storage import load_folder, save_folder

LEXICON = {"D": ["the", "a"], "N": ["cat", "dog", "hen"], "V": ["saw", "bit"], "P": ["."]}
PATHS = {"D": "00", "N": "01", "V": "10", "P": "11"}
CLUSTERS = {word: PATHS[tag] for tag, words in LEXICON.items() for word in words}
SOURCES = [{"use_tags": True}, {"clusters": CLUSTERS}, {}]


def frame(predicate, *heads):
    return Frame(Predicate(predicate), tuple(Argument("A", head=head) for head in heads))


def sentence(tags, *frames):
    return Sentence(tuple(tags.lower()), tags=tuple(tags), frames=frames)


@pytest.fixture
def corpus(rng):
    sentences = []
    for tags in rng.choice(["DNVDNP", "NVDNP", "DNVP", "DNVN", "NVNP"], 300):
        words = [str(rng.choice(LEXICON[tag])) for tag in tags]
        roles = frame(tags.index("V"), *(i for i, tag in enumerate(tags) if tag == "N"))
        sentences.append(Sentence(words, tags=tuple(tags), frames=(roles,)))
    return sentences


@pytest.fixture
def runs(monkeypatch):
    """The (objective, rules) of every iteration of every run of EM."""
    recorded, em = [], dmv._em

    def recording(*arguments):
        recorded.append(list(em(*arguments)))
        return recorded[-1]

    monkeypatch.setattr(dmv, "_em", recording)
    return recorded


def same_rules(first, second):
    return all(map(np.array_equal, first.rules, second.rules))


def attachments(sentences):
    """Which tag may head which, and on what side, after constrained training."""
    settings = replace(PLAIN, smoothing=1e-9, iterations=1)
    grammar = train_grammar(
        sentences, use_tags=True, constrained=True, soft=True, settings=settings
    )
    numbers = {t: n for s in sentences for t, n in zip(s.tags, grammar.classes.of(s), strict=True)}
    return {
        head + child
        for (head, h), (child, c) in itertools.permutations(numbers.items(), 2)
        for side in (LEFT, RIGHT)
        if grammar.rules.child[h, side, c] + grammar.rules.decision[h, side, 0, 1] > -10
    }


@pytest.mark.parametrize("settings", [DEFAULT, replace(PLAIN, smoothing=2.0)])
@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("soft", [False, True])
def test_the_objective_never_falls(soft, constrained, settings, rng, runs):
    noise = [
        sentence("".join(rng.choice(list("ABCDE.!"), n)), frame(0, n - 1), frame(n // 2, 1))
        for n in rng.integers(2, 10, 40)
    ]
    settings = replace(settings, tolerance=-1.0, restarts=2)
    train_grammar(noise, use_tags=True, constrained=constrained, soft=soft, settings=settings)
    for run in runs:
        objectives = [objective for objective, _ in run]
        assert len(objectives) == 21 and objectives[-1] > objectives[1]
        assert np.diff(objectives).min() > -1e-8


@pytest.mark.parametrize("source", SOURCES)
def test_em_is_viterbi_over_tags_and_otherwise_soft(corpus, source):
    chosen = train_grammar(corpus, soft="use_tags" not in source, **source)
    assert same_rules(train_grammar(corpus, **source), chosen)


def test_the_restart_with_the_best_objective_is_kept(corpus, runs):
    grammar = train_grammar(corpus, soft=False)
    finals = [run[-1][0] for run in runs]
    assert len({round(final) for final in finals}) > 1
    assert grammar.rules.root is runs[np.argmax(finals)][-1][1].root


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("soft", [False, True])
def test_roles_teach_that_verbs_head_nouns(corpus, source, soft):
    grammar = train_grammar(corpus, constrained=True, soft=soft, **source)
    bare = Sentence(["the", "hen", "bit", "a", "cat", "."], tags=tuple("DNVDNP"))
    heads = grammar.annotate([bare])[0].heads
    assert heads[1] == heads[4] == 2 and 5 not in heads
    assert grammar.requires == ({"pos"} if source.get("use_tags") else set())


def test_a_head_is_any_semantic_parent_and_self_loops_do_not_count():
    found = attachments([sentence("ABCD", frame(0, 0, 1), frame(2, 1))])
    assert {arc for arc in found if arc[1] == "B"} == {"AB", "CB"}
    assert "CA" in found


def test_a_span_of_one_word_is_a_head():
    roles = Frame(Predicate(0), (Argument("A", span=(1, 2)), Argument("B", span=(2, 4))))
    found = attachments([sentence("ABCD", roles)])
    assert "CB" not in found and {"AB", "BC", "BD"} <= found


def test_a_sentence_with_no_fitting_tree_is_parsed_freely(caplog):
    caplog.set_level(logging.INFO)
    cycle, fitting = sentence("ABC", frame(0, 1), frame(1, 0)), sentence("XY", frame(0, 1))
    found = attachments([cycle, fitting])
    assert {"AB", "BA", "CA", "CB", "XY"} <= found and "YX" not in found
    assert "1 of 2 sentences" in caplog.text


def test_only_what_the_setting_allows_is_read(corpus):
    chained = [replace(s, heads=(None, *range(len(s.words) - 1)), relations=s.tags) for s in corpus]
    bare = [Sentence(s.words) for s in corpus]
    grammar = train_grammar(chained, clusters=CLUSTERS)
    assert same_rules(grammar, train_grammar(bare, clusters=CLUSTERS))
    parsed = grammar.annotate(chained)
    assert [s.heads for s in parsed] == [s.heads for s in grammar.annotate(bare)]
    assert parsed[0].relations is None and parsed[0].frames == corpus[0].frames


@pytest.mark.parametrize("soft", [False, True])
def test_threads_do_not_change_the_result(corpus, soft):
    one, four = (train_grammar(corpus, soft=soft, seed=3, threads=n) for n in (1, 4))
    assert same_rules(one, four)


def test_long_sentences_are_left_out_unless_they_are_the_majority():
    short, long = sentence("AB"), sentence("BAAB")

    def trained(sentences, longest):
        settings = replace(PLAIN, longest=longest)
        return train_grammar(sentences, use_tags=True, settings=settings)

    assert same_rules(trained([short, short, long], 3), trained([short, short], 9))
    assert same_rules(trained([short, long, long], 3), trained([short, long, long], 9))


@pytest.mark.parametrize("source", SOURCES)
def test_unseen_classes_and_any_length_get_a_tree(corpus, source):
    grammar = train_grammar(corpus, **source)
    empty, *parsed = grammar.annotate([sentence(tags) for tags in ("", "X", "XNY?VZ", "QN" * 20)])
    assert empty.heads == ()
    assert all(is_projective_tree(each.heads) for each in parsed)


@pytest.mark.parametrize("source", SOURCES)
def test_store_and_restore(corpus, source, tmp_path):
    grammar = train_grammar(corpus, **source)
    save_folder(tmp_path / "model", grammar.store())
    lexicon = Lexicon.of(corpus, source.get("clusters", {}))
    restored = Grammar.restore(load_folder(tmp_path / "model"), lexicon)
    assert restored.annotate(corpus) == grammar.annotate(corpus)


@pytest.mark.parametrize(
    "damage",
    [
        {"names": ["D", "N", "V", "P", "X"]},
        {"names": [1, 2, 3, 4]},
        {"child": np.zeros((6, 2, 5))},
        {"decision": np.zeros((6, 2, 2))},
        {"root": np.full(6, np.nan)},
        {"distance_cost": "inf"},
        {"source": "lemmas"},
        {"source": "clusters"},
    ],
)
def test_a_damaged_grammar_is_refused(corpus, damage):
    stored = train_grammar(corpus[:9], use_tags=True).store()
    with pytest.raises(ValueError, match="the grammar"):
        Grammar.restore(stored | damage, None)


def test_mistakes_are_named(corpus):
    untagged = [Sentence(["a", "b"])]
    grammar = train_grammar(corpus[:9], use_tags=True)
    for cause, mistake in {
        "no sentences": lambda: train_grammar([]),
        "layer 'pos'": lambda: train_grammar(untagged, use_tags=True),
        "layer 'pos', which": lambda: grammar.annotate(untagged),
        "use `syntax='dmv'`": lambda: train_grammar(untagged, constrained=True),
        "1,001 words": lambda: grammar.annotate([sentence("N" * 1001)]),
    }.items():
        with pytest.raises(WhodidError, match=cause):
            mistake()
    with pytest.raises(ValueError, match="positive"):
        Induction(smoothing=0)


def test_the_hierarchy_is_cut_where_it_is_heaviest():
    counts = Counter({"00": 1, "01": 1, "100": 5, "101": 5, "11": 20})
    assert _cut_hierarchy(counts, 3) == ["0", "10", "11"]
    assert _cut_hierarchy(counts, 99) == sorted(counts)


def test_words_take_their_prefix_then_their_lower_case():
    classes = WordClasses("clusters", ["0", "10"], {"a": "00", "b": "011", "c": "10", "d": "11"})
    assert classes.of(Sentence(list("abBcdz!"))).tolist() == [2, 2, 2, 3, 0, 0, 1]
