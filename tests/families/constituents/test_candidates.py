"""Pruning, and the properties of what it keeps."""

from dataclasses import replace

import numpy as np
import pytest
from toy_phrases import parsed

import whodid
from whodid import WhodidError
from whodid.families.constituents.features import PhraseFeatures, history
from whodid.families.constituents.templates import (
    GROUPS,
    PROPERTIES,
    kept_templates,
    read_templates,
)
from whodid.families.constituents.training import UNKNOWN, gold_labels, role_inventory
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.verbs import Verbs
from whodid.learn.features.voice import Voice
from whodid.roles.head_rules import head_rules

DROVE = (
    "(S (NP-SBJ (PRP He)) (VP (VBD drove) (NP (DT the) (NN car))"
    " (PP (IN over) (NP (DT the) (NN cliff)))) (. .))"
)
WALK = "(S (NP (PRP We)) (VP (VBD took) (NP (DT a) (NN walk)) (ADVP (RB today))))"


def features(prune=True, support=True):
    verbs = Verbs(Voice.read(), {"took": "take"}, {"drove": "c1"}, {"drove": "0 1"})
    lexicon = Lexicon.of([], {})
    return PhraseFeatures(
        read_templates(None), head_rules("english"), verbs, lexicon, prune, support
    )


def described(sentence, frame=0, **switches):
    """Each candidate's text, with its properties."""
    candidates, columns = features(**switches).described([sentence])
    return {
        " ".join(sentence.words[slice(*candidates.spans[row])]): {
            name: column.values[column.rows[row]] for name, column in columns.items()
        }
        for row in candidates.rows_of(np.array([frame]))
    }


def test_pruning_keeps_sisters_and_the_children_of_a_pp():
    kept = ["He", "the car", "over the cliff", "over", "the cliff"]
    assert list(described(parsed(DROVE, 1))) == kept
    assert set(described(parsed(DROVE, 1), prune=False)) == {*kept, "the", "car", "cliff"}


def test_pruning_skips_what_is_coordinated_with_the_predicate():
    text = "(S (NP (PRP She)) (VP (VP (VBD sang)) (CC and) (VP (VBD left) (NP (NN town)))))"
    assert list(described(parsed(text, 1))) == ["She", "and"]
    assert list(described(parsed(text, 3))) == ["She", "and", "town"]
    assert "left town" in described(parsed(text.replace("(CC and)", "(RB then)"), 1))


def test_a_nominal_predicate_shares_its_supporting_verbs_candidates():
    text = "(NP (NP (DT the) (NN walk)) (SBAR (S (NP (PRP we)) (VP (VBD took) (ADVP (RB today))))))"
    sentence = parsed(text, 1, 3)
    assert {"we", "took", "today"} <= set(described(sentence))
    assert not {"we", "took", "today"} & set(described(sentence, support=False))
    assert "walk" in described(parsed(WALK, 1, 3))
    of_noun, of_verb = (described(parsed(WALK, 1, 3), frame)["We"] for frame in (1, 0))
    assert (of_noun["support"], of_noun["support_path"]) == ("take", "V↑VP↑S↓NP")
    assert of_noun["support_link"] == of_verb["support_link"] == "V↑VP↓NP↓NN"
    assert (of_verb["supported"], of_verb["support"]) == ("walk", None)


def test_the_properties_of_the_tutorials_example():
    sentence = replace(parsed(DROVE, 1), entities=["O"] * 6 + ["B-LOC", "O"])
    found = described(sentence)
    expected = {
        "He": {
            "path": "VBD↑VP↑S↓NP",
            "governing_category": "S",
            "position": "before",
            "function": "SBJ",
            "voice": "active",
            "verb_cluster": "c1",
            "argument_set": "0 1",
            "entity": None,
        },
        "the car": {
            "type": "NP",
            "path": "VBD↑VP↓NP",
            "governing_category": "VP",
            "subcategorization": "VP→VBD NP PP",
            "marked_frame": "_ [NP]",
            "head": "car",
            "order": "0",
        },
        "over the cliff": {
            "head": "over",
            "content": "cliff",
            "keyword": "cliff",
            "keyword_left": "the",
            "keyword_shape": "x/NN",
            "last_production": "NP→DT NN",
            "entity": "LOC",
            "first": "over",
            "last": "cliff",
            "marked_frame": "_ NP [PP]",
            "order": "1",
            "type_order": "0",
            "distance": "≤2",
        },
    }
    for text, wanted in expected.items():
        assert {name: found[text][name] for name in wanted} == wanted


def test_paths_are_compressed():
    text = (
        "(S (NP (PRP It)) (VP (VBD wanted) (NP (PRP us))"
        " (S (VP (TO to) (VP (VB be) (VP (VBN seen)))))))"
    )
    found = described(parsed(text, 5))["It"]
    assert found["path"] == "VBN↑VP↑VP↑VP↑S↑VP↑S↓NP"
    assert found["short_path"] == "V↑VP↑S↑VP↑S↓NP"
    assert found["clause_path"] == "V↑S↑S↓NP"
    assert (found["barriers"], found["governor"], found["voice"]) == ("VP:NP", "wanted", "passive")


def test_earlier_roles_are_those_that_have_ended():
    candidates = features().candidates([parsed(DROVE, 1)])
    found = history(candidates, np.array([1, 2, 3, 0, 0]), ["A0", "A1", "AM-DIR"])
    assert list(found["previous_role"].values) == ["-", "A0", "A1", "A1", "A1"]
    assert list(found["earlier_roles"].values) == ["-", "A0", "A0 A1", "A0 A1", "A0 A1"]


def test_an_argument_that_is_no_phrase_leaves_its_near_misses_without_a_role():
    sentence = parsed(DROVE, (1, {"A0": (0, 1), "A1": (2, 5)}))
    candidates = features().candidates([sentence])
    assert gold_labels([sentence], candidates, ["A0", "A1"]).tolist() == [1, 0, 0, 0, 0]
    partial = replace(sentence, frames=[replace(sentence.frames[0], partial=True)])
    assert gold_labels([partial], candidates, ["A0", "A1"]).tolist() == [1, 0, 0, 0, UNKNOWN]


def test_every_property_is_read_and_can_be_switched_off():
    templates = read_templates(None)
    assert {name for template in templates for name in template} == set(PROPERTIES)
    assert kept_templates(templates, GROUPS) == (("bias",),)
    assert ("position", "voice") in templates
    alone = kept_templates(templates, ["conjunctions"])
    assert sorted(alone) == sorted((name,) for name in PROPERTIES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("type\n\ntype + paht\n", r"own\.txt:3: 'paht' is not a property"),
        ("# type", "no templates"),
    ],
)
def test_a_faulty_template_file(tmp_path, text, message):
    (tmp_path / "own.txt").write_text(text)
    with pytest.raises(WhodidError, match=message):
        read_templates(tmp_path / "own.txt")


def test_pruning_keeps_nearly_every_argument_of_a_treebank(shared):
    sentences = list(whodid.read(shared / "data/en/dev.gold_conll"))[:300]
    roles = role_inventory(sentences)
    kept, every = (
        np.count_nonzero(gold_labels(sentences, featurizer.described(sentences)[0], roles))
        for featurizer in (features(), features(prune=False))
    )
    assert 0.985 * every <= kept <= every
