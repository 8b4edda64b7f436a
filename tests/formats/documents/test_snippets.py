"""Markup inside a cell or a JSON string."""

import pytest

from whodid.formats.documents.web.snippets import snippet_passages
from whodid.runtime.omissions import Omissions


@pytest.mark.parametrize(
    ("cell", "seen"),
    [
        ("It sank.<br /><br />Bo swam &amp; won.", ["It sank.\n\nBo swam & won."]),
        ("<P>It\nsank.<P>Bo <B>swam</B>.", ["It sank.", "Bo swam."]),
        ("It sank.\n\nBo&#39;s <i>dog</i> swam.", ["It sank.\n\nBo's dog swam."]),
        ("<b>Return</b> List<String> to <bo@x.org>.", ["Return List<String> to <bo@x.org>."]),
        ("See <a href='?a=1&b=2'>R&D</a> at ?a=1&copy=2", ["See R&D at ?a=1&copy=2"]),
        ("<ul><li>One<li><s>Two</s></ul><script>go()</script>", ["One"]),
        ("Write &lt;br&gt; there.", ["Write <br> there."]),
    ],
)
def test_a_cell_reads_as_a_browser_shows_it(cell, seen):
    assert [passage.text for passage in snippet_passages(cell, Omissions())] == seen


@pytest.mark.parametrize(
    "cell",
    [
        "It takes a List<String>, a List<Object> or a Box<B>.",
        "It fails if a<b and c>d, or x < 3.",
        "Enter your <address> and the <title> of the book.",
        "AT&T and R&D; both rose <3",
    ],
)
def test_text_that_only_resembles_markup_is_left_alone(cell):
    assert snippet_passages(cell, Omissions()) is None


def test_offsets_count_within_the_cell():
    cell = "<p>List<String> <b>broke</b> the caf&eacute;.</p>"
    (passage,) = snippet_passages(cell, Omissions())
    (sentence,) = passage.sentences("a.csv")
    assert [cell[start:end] for start, end in sentence.offsets][-4:] == [
        *("broke", "the", "caf&eacute;", ".")
    ]
