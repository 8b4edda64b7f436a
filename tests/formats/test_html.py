from itertools import pairwise

import pytest
from framed import CLERK, HEADS_ONLY, HEBREW, MARKUP, filled_with

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats import write
from whodid.formats.base import Output
from whodid.formats.html.page import write_html
from whodid.integrations import show


@pytest.fixture
def opened(browser, tmp_path):
    """Open sentences as a page, which must ask for nothing else and log no error."""
    events = []

    def open_page(*sentences, **options):
        write(sentences, tmp_path / "page.html")
        page = browser.new_page(**options)
        page.on("request", lambda r: r.is_navigation_request() or events.append(r.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    assert events == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def lefts(page, selector):
    return [element.bounding_box()["x"] for element in page.locator(selector).all()]


def test_the_page_shows_frames_and_trees(opened):
    page = opened(CLERK)
    assert texts(page, ".sense") == ["hand_over.02", "wait.01"]
    spans = ["The clerk", "handed", "Ann's parcel", "over", "to a courier who waited", "waited"]
    assert texts(page, ".words") == spans
    assert texts(page, "u") == ["clerk", "parcel", "courier"]
    assert texts(page, ".caption")[:3] == ["ARG0 giver 0.99", "V", "ARG1 thing given 0.90"]
    assert page.locator("svg").is_visible()
    assert page.locator("path").count() == len(CLERK.words)
    boxes = [word.bounding_box() for word in page.locator("text.word").all()]
    assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))


def test_heads_alone_nested_spans_and_no_frames(opened):
    arguments = Argument("outer", span=(0, 3)), Argument("inner", span=(0, 1))
    nested = Sentence(("a", "b", "c"), frames=(Frame(Predicate(1), arguments),))
    page = opened(HEADS_ONLY, nested, Sentence(("Mugs",), frames=()), Sentence(()))
    assert texts(page, ".words") == ["Owls", "hunt", "night", "a b c", "a", "b"]
    assert (texts(page, ".gap"), texts(page, ".note")) == (["at"], ["No frames"])


def test_right_to_left_text_runs_from_the_right(opened):
    page = opened(HEBREW)
    for selector in (".piece", "text.word"):
        places = lefts(page, selector)
        assert len(places) >= 3
        assert places == sorted(places, reverse=True)


def test_markup_stays_text(opened):
    page = opened(filled_with(MARKUP))
    assert page.locator("script, img").count() == 0
    for selector in ("h2", ".sense", ".role", ".description", ".gap", "u", ".word", "text.small"):
        assert MARKUP in texts(page, selector)


def test_the_page_follows_the_colour_scheme(opened):
    script = "element => getComputedStyle(element).color"
    colours = [
        opened(CLERK, color_scheme=scheme).locator(".text").evaluate(script)
        for scheme in ("light", "dark")
    ]
    assert colours == ["rgb(0, 0, 0)", "rgb(255, 255, 255)"]


def test_a_phone_need_not_scroll_sideways(opened):
    page = opened(CLERK, filled_with("x" * 200), viewport={"width": 360, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_keeps_its_own_styles(browser):
    page = browser.new_page()
    host = '<body style="color: rgb(200, 210, 220)"><p id="own" class="text piece red">x</p>'
    script = "e => ['color', 'fontSize', 'padding'].map(name => getComputedStyle(e)[name])"
    page.set_content(host)
    before = page.locator("#own").evaluate(script)
    page.set_content(host + show(CLERK)._repr_html_())
    assert page.locator("#own").evaluate(script) == before
    assert page.locator(".whodid .text").evaluate(script)[0] == "rgb(200, 210, 220)"


def test_the_writer_streams():
    sentences = iter([CLERK, HEADS_ONLY])
    assert any("courier" in text for text in write_html(sentences, Output("page", "html")))
    assert list(sentences) == [HEADS_ONLY]


def test_markup_and_controls_never_reach_the_file(written):
    page = written([filled_with(MARKUP + "\0\x1b\ud800")], "html")
    assert "&lt;script&gt;" in page
    assert not any(raw in page for raw in ("<script", "<img", "\0", "\x1b"))
