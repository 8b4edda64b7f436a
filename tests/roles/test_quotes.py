import pytest

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.roles.quotes import with_whole_quotes
from whodid.text.sentences import split_text


@pytest.mark.parametrize(
    ("text", "found", "balanced"),
    [
        ("We dubbed her “Wren.”", "“Wren", "Wren"),
        ('We saw it as "a fine mess."', 'as "a fine mess', 'as "a fine mess."'),
        ("We liked (the old) boats.", "the old) boats", "(the old) boats"),
        ("We left (twice) today.", "twice)", "twice"),
        ("We read “Ivy” aloud.", "“Ivy”", "“Ivy”"),
        ("We fed the hens' and ducks' young.", "the hens'", "the hens'"),
        ("(We left late) today.", "late) today", "late) today"),  # the partner is past the verb
    ],
)
def test_marks_come_in_pairs(text, found, balanced):
    (sentence,) = split_text(text)
    start, end = text.index(found), text.index(found) + len(found)
    inside = [k for k, (first, _) in enumerate(sentence.offsets) if start <= first < end]
    verb = Predicate(sentence.words.index("We") + 1)
    frame = Frame(verb, (Argument("ARG1", span=(inside[0], inside[-1] + 1)),))
    first, last = with_whole_quotes((frame,), sentence)[0].arguments[0].span
    assert text[sentence.offsets[first][0] : sentence.offsets[last - 1][1]] == balanced


def test_text_gets_whole_quotations_and_given_words_keep_the_treebanks_spans():
    (sentence,) = whodid.label('The judge called the plan a "costly mistake."')
    assert sentence.frames[0].arguments[-1].text == 'a "costly mistake."'
    (given,) = whodid.label(Sentence(sentence.words))
    assert given.frames[0].arguments[-1].text == 'a " costly mistake'
