"""The `date` column."""

import csv
from datetime import date
from pathlib import Path

import pytest
from commands import call
from hypothesis import given
from hypothesis import strategies as st

import whodid
from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.tasks.events.calendar import iso_date, whole_date

THURSDAY = date(2019, 3, 14)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("in 2019", "2019"),
        ("In the year 1066", "1066"),
        ("in the spring of 2019", "2019"),
        ("at the end of 2019", "2019"),
        ("in mid-2019", "2019"),
        ("in Q3 2019", "2019"),
        ("in 1990, when he was ten", "1990"),
        ("in early March 2019", "2019-03"),
        ("in Sept. of 2019", "2019-09"),
        ("on 14 March 2019", "2019-03-14"),
        ("on the 4th of March, 2019", "2019-03-04"),
        ("on Thursday, March 14, 2019, at 3:30 p.m. EST", "2019-03-14"),
        ("at about 10 am on the morning of May 1, 2019", "2019-05-01"),
        ("2019-03-04", "2019-03-04"),
        ("on 14/03/2019", "2019-03-14"),
        ("on 3/14/2019", "2019-03-14"),
        ("on 04.03.2019", "2019-03-04"),
        ("on 14-Mar-2019", "2019-03-14"),
    ],
)
def test_a_date_is_given_as_far_as_the_text_gives_it(phrase, expected):
    assert iso_date(phrase) == iso_date(phrase, THURSDAY, "past") == expected


@pytest.mark.parametrize(
    "phrase",
    [
        *("on 03/04/2019", "on 30 February 2019", "since 2019", "before March 2019", "by Friday"),
        *("from 2017 to 2019", "in 2018 and 2019", "in 2018-19", "in the 1990s", "in 1500 BC"),
        *("at 1400", "for 2000 years", "every Monday", "on Mondays", "the next morning", "then"),
        *("in two weeks", "next Friday", "two days before 14 March 2019", "the last week", ""),
        *("in the last year", "during the next month", "about two years ago", "at 3 pm"),
    ],
)
def test_what_is_ambiguous_or_no_single_date_stays_empty(phrase):
    assert iso_date(phrase, THURSDAY, "past") is None


@pytest.mark.parametrize(
    ("phrase", "tense", "expected"),
    [
        ("yesterday afternoon", None, "2019-03-13"),
        ("last night", None, "2019-03-13"),
        ("this morning", None, "2019-03-14"),
        ("the day after tomorrow", None, "2019-03-16"),
        ("last Tuesday", None, "2019-03-12"),
        ("last Thursday", None, "2019-03-07"),
        ("next Tuesday", None, "2019-03-19"),
        ("on Tuesday of last week", None, "2019-03-05"),
        ("on Friday", "past", "2019-03-08"),
        ("on Friday night", "future", "2019-03-15"),
        ("on Friday", None, None),
        ("three days ago", None, "2019-03-11"),
        ("4 months ago", None, "2018-11"),
        ("last week", None, "2019-03"),
        ("earlier this month", None, "2019-03"),
        ("late last year", None, "2018"),
        ("last June", None, "2018-06"),
        ("in February last year", None, "2018-02"),
        ("in June", "past", "2018-06"),
        ("on June 5", "future", "2019-06-05"),
        ("in June", None, None),
    ],
)
def test_a_relative_date_needs_the_date_of_its_document(phrase, tense, expected):
    assert iso_date(phrase, THURSDAY, tense) == expected
    assert iso_date(phrase, None, tense) is None


@pytest.mark.parametrize(
    "written",
    [
        *("2019-03-14", "2019-03-14T23:30:00-08:00", "Thu, 14 Mar 2019 00:10:00 +0900"),
        *("14/03/2019", "3/14/19", "14.03.2019", "March 14, 2019", "14-Mar-19", "20190314"),
    ],
)
def test_a_document_s_date_is_read_as_people_write_it(written):
    assert whole_date(written) == THURSDAY


@pytest.mark.parametrize("written", ["03/04/2019", "March 2019", "14 March", "2019", "n/a"])
def test_a_document_s_date_must_be_one_day(written):
    assert whole_date(written) is None


PIECES = "last next ago 999 years 0 31 March Tuesday week year of 2019 99/99/2019 . pm ٣".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(PIECES), max_size=4), st.dates())
def test_no_phrase_fails(words, written_on):
    whole_date(" ".join(words))
    found = iso_date(" ".join(words), written_on, "past")
    assert found is None or date.fromisoformat((found + "-01-01")[:10])


def dated(text, *, verb, lemma, extra):
    """The date of a sentence whose last two words are the time."""
    words = tuple(text.split())
    roles = Argument("ARG1", span=(0, 1)), Argument("ARGM-TMP", span=(len(words) - 2, len(words)))
    frame = Frame(Predicate(words.index(verb), lemma=lemma, happened=0.9), roles)
    (row,) = whodid.events(Sentence(words, frames=(frame,), extra=extra))
    return row["date"]


def test_the_verb_s_tense_chooses_the_week():
    mail = {"date": "2019-03-14T09:00:00+01:00", "subject": "Pumps"}
    assert dated("It broke on Monday", verb="broke", lemma="break", extra=mail) == "2019-03-11"
    assert dated("It opens on Monday", verb="opens", lemma="open", extra=mail) is None
    assert dated("It is closed on Monday", verb="closed", lemma="close", extra=mail) is None
    assert dated("It broke on Monday", verb="broke", lemma="break", extra=None) is None


def test_the_command_takes_a_column_of_dates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = "The pump failed last Tuesday."
    Path("a.csv").write_text(f"Filed,text\n2019-03-14,{report}\n03/04/2019,{report}\n,{report}\n")

    def dates(*options):
        call("events", "a.csv", "-o", "b.csv", "--threads", 1, *options)
        return [row["date"] for row in csv.DictReader(Path("b.csv").read_text().splitlines())]

    assert dates("--date-column", "filed") == ["2019-03-12", "", ""]
    assert dates() == ["", "", ""]
    with pytest.raises(WhodidError, match=r"no column 'day'.*'Filed'"):
        dates("--date-column", "day")


def test_a_mail_is_dated_by_its_header(tmp_path):
    header = "From: ann@example.org\nDate: Thu, 14 Mar 2019 23:30:00 -0800\n"
    (tmp_path / "a.eml").write_text(f"{header}\nThe pump failed yesterday.\n")
    assert [row["date"] for row in whodid.events(whodid.read(tmp_path / "a.eml"))] == ["2019-03-13"]
