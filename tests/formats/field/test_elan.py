"""Finding each ELAN tier's job, in the layouts that fieldworkers use."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
from commands import run
from eaf import STORY, Eaf, glossed

import whodid

TEXTS = "Ngaju kalapi tamoni.", "Wati ŋarrunma kuyuni."
WORDS = "Ngaju kalapi tamoni|Wati ŋarrunma kuyuni"
MORPHEMES = "ngaju|kala -pi|tamo -ni|wati|ŋarru -n =ma|kuyu -ni"
GLOSSES = "1SG|see|PST|goat|ACC|man|eat|PRS|Q|meat|ACC"
ENGLISH = "I saw the goat.", "Does the man eat meat?"
TRANSLATIONS = "|".join(ENGLISH)


@pytest.fixture
def read(tmp_path):
    return lambda eaf, **options: list(whodid.read(eaf.save(tmp_path / "a.eaf"), **options))


def interlinear(eaf, text, words, morphemes, glosses):
    eaf.part(words, text, WORDS).part(morphemes, words, MORPHEMES)
    return eaf.same(glosses, morphemes, GLOSSES)


def named(text, words, morphemes, glosses, translation):
    eaf = Eaf().top(text, *TEXTS).same("Translation notes", text, "ask the speaker|check this one")
    return interlinear(eaf, text, words, morphemes, glosses).same(translation, text, TRANSLATIONS)


def spoken():
    return Eaf().top("tx", *TEXTS).same("ft", "tx", TRANSLATIONS)


def toolbox():
    eaf = Eaf().top("ref", "story.001", "story.002").same("ft", "ref", TRANSLATIONS)
    return interlinear(eaf, "ref", "tx", "mb", "ge")


def from_flex():
    eaf = Eaf().top("interlinear-text-title-en", ("A tale of two meals", 0, 9000))
    eaf.timed("A_paragraph", "interlinear-text-title-en", ";").timed(
        phrases := "A_phrase-segnum-en", "A_paragraph", "1|2"
    )
    eaf.same("A_phrase-gls-en", phrases, TRANSLATIONS)
    return interlinear(eaf, phrases, "A_word-txt-nt", "A_morph-txt-nt", "A_morph-gls-en")


def on_top_tiers():
    times = [(at * 800 + at // 3 * 600, at * 800 + at // 3 * 600 + 700) for at in range(6)]
    words = [
        (word, *time) for word, time in zip(WORDS.replace("|", " ").split(), times, strict=True)
    ]
    eaf = Eaf().top("x", *words).part("y", "x", MORPHEMES).same("z", "y", GLOSSES)
    return eaf.top("Translation", (ENGLISH[0], 40, 2400), (ENGLISH[1], 3300, 5900)).top("q", *TEXTS)


LAYOUTS = {
    "Spanish": named("Transcripción", "Palabras", "Morfemas", "Glosa", "Traducción"),
    "languages": named("Warlpiri", "Words", "Morphemes", "Gloss", "English"),
    "no hints": named("aa", "bb", "cc", "dd", "ee"),
    "Toolbox": toolbox(),
    "FLEx": from_flex(),
    "top tiers": on_top_tiers(),
    "lines": spoken()
    .same("gloss", "tx", "1SG see-PST goat-ACC|man\teat-PRS-Q\tmeat-ACC")
    .same("mb", "tx", "ngaju kala-pi tamo-ni|wati ŋarru-n=ma kuyu-ni"),
    "no words": spoken()
    .part("mb", "tx", "ngaju kala -pi tamo -ni|wati ŋarru -n =ma kuyu -ni")
    .part("ge", "mb", GLOSSES),
    "backwards": spoken()
    .part("wd", "tx", WORDS, backwards=True)
    .part("mb", "wd", MORPHEMES, backwards=True)
    .same("ge", "mb", GLOSSES),
    "unaligned slots": spoken()
    .timed("wd", "tx", WORDS)
    .timed("mb", "wd", MORPHEMES)
    .same("ge", "mb", GLOSSES),
    "translation on top": interlinear(
        Eaf().top("Free translation", *ENGLISH).same("tx", "Free translation", "|".join(TEXTS)),
        *("tx", "wd", "mb", "ge"),
    ),
    "two tiers of words": interlinear(spoken().timed("timed", "tx", WORDS), "tx", "wd", "mb", "ge"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_words_glosses_and_translation(layout, read):
    first, second = read(LAYOUTS[layout])
    assert second.words[:3] == ("Wati", "ŋarrunma", "kuyuni")
    assert second.text.rstrip(".") == "Wati ŋarrunma kuyuni"
    assert second.extra["morphemes"][:3] == ["wati", "ŋarru-n=ma", "kuyu-ni"]
    assert second.extra["glosses"][:3] == ["man", "eat-PRS-Q", "meat-ACC"]
    assert (first.extra["translation"], second.extra["translation"]) == ENGLISH
    assert first.morphology[1] == "Gloss=see|Gloss=PST|Morph=kala|Morph=pi"
    assert not [key for key in first.extra if ":" in key]


@pytest.mark.parametrize(
    "parts",
    ["Russian|Russian", "point;hold|wave;rest", "Ngaju kalapi;tamoni|Wati ŋarrunma;kuyuni x"],
)
def test_a_tier_that_does_not_spell_the_utterance_word_by_word_is_not_its_words(parts, read):
    for eaf in (
        Eaf().top("aa", *TEXTS),
        Eaf().top("ref", "1", "2").same("aa", "ref", "|".join(TEXTS)),
    ):
        sentence, _ = read(eaf.part("bb", "aa", parts))
        assert sentence.words == ("Ngaju", "kalapi", "tamoni", ".")
        assert "translation" not in sentence.extra


def test_a_word_takes_the_tag_of_its_stem_and_a_second_language_is_kept(read):
    eaf = interlinear(spoken().same("Español", "tx", "Vi la cabra.|¿Come?"), "tx", "wd", "mb", "ge")
    eaf.same("ps", "mb", "pro|v|sfx|n|sfx|n|v|sfx|cl|n|sfx")
    sentence, _ = read(eaf.same("gn", "mb", GLOSSES.replace("goat", "cabra")))
    assert sentence.tags == ("pro", "v", "n")
    assert (sentence.extra["translation"], sentence.extra["translation:Español"]) == (
        ENGLISH[0],
        "Vi la cabra.",
    )
    assert (sentence.extra["glosses"][2], sentence.extra["glosses:gn"][2]) == (
        "goat-ACC",
        "cabra-ACC",
    )


def test_nothing_is_lost_from_a_text_that_is_only_partly_analysed(read):
    eaf = spoken().part("wd", "tx", "kalapi|").same("ge", "wd", "saw")
    first, second = read(eaf)
    assert first.words == ("Ngaju", "kalapi", "tamoni", ".")
    assert (first.extra["glosses"], second.words[0]) == (["", "saw", "", ""], "Wati")
    first, _ = read(spoken().same("gloss", "tx", "1SG see-PST|man eat-PRS meat-ACC"))
    assert first.extra["line:gloss"] == "1SG see-PST"


def test_all_speech_is_read_in_order_of_time_and_nothing_else(read):
    eaf = Eaf().top("AB", ("I fixed the door.", 0, 2000), ("Then I left.", 6000, 8000))
    eaf.top("FT", ("I sold the car.", 1500, 3000)).top("NT", ("yeah", 500, 700), ("mm", 6500, 6800))
    eaf.top("Ge", ("I paid the bill.", 9000, 9900), ("%ignore%", 9900, 9999))
    eaf.top("Episodes", ("Opening", 0, 4000), ("Ending", 5000, 9000))
    eaf.top("notes", ("A dog barks here.", 4000, 5000))
    assert [(s.extra["speaker"], s.text) for s in read(eaf)] == [
        ("AB", "I fixed the door."),
        ("NT", "yeah"),
        ("FT", "I sold the car."),
        ("AB", "Then I left."),
        ("NT", "mm"),
        ("Ge", "I paid the bill."),
    ]


def test_a_top_tier_with_the_same_times_is_the_translation_whatever_its_name(read):
    found = read(Eaf().top("second", *ENGLISH).top("first", *TEXTS))
    assert [(s.text, s.extra["translation"]) for s in found] == list(
        zip(TEXTS, ENGLISH, strict=True)
    )


def test_the_user_can_give_tiers_their_jobs(read):
    eaf = (
        glossed(*STORY[:1]).top("tx@B", ("Yuwayi.", 5000, 6000)).same("nt@A", "ref@A", "So I hear.")
    )
    assert [s.text for s in read(eaf)] == ["Ngaju kalapi tamoni.", "Yuwayi."]
    (sentence,) = read(eaf, text_column="TX@a", tier={"translation": "nt", "skip": ["ge"]})
    assert sentence.extra == {
        "translation": "So I hear.",
        "speaker": "A",
        "begin_ms": 0,
        "end_ms": 2500,
    }
    assert read(eaf, tier="text=ft")[0].words == ("I", "saw", "the", "goat", ".")
    assert read(toolbox(), text_column="tx")[0].extra["glosses"] == ["1SG", "see-PST", "goat-ACC"]
    with pytest.raises(whodid.WhodidError, match=r"no tier 'C'. Choose from 'ref@A', 'tx@A'"):
        read(eaf, tier={"words": "C"})
    with pytest.raises(whodid.WhodidError, match="The jobs are text, words"):
        read(eaf, tier={"gloss": "ge"})


def test_a_command_says_which_tier_was_taken_for_what(tmp_path):
    path = glossed(*STORY).same("nt@A", "ref@A", "Unsure.||").save(tmp_path / "a.xml")
    result = run("convert", path, "--tier", "translation=nt")
    assert json.loads(result.stdout.splitlines()[0])["translation"] == "Unsure."
    lines = [" ".join(line.split()) for line in result.stderr.splitlines()]
    assert {"words: mot@A", "translation: nt@A", "left out: ref@A, ft@A"} <= set(lines)


def test_a_translation_of_nothing_is_counted(read, caplog):
    read(Eaf().top("tx", TEXTS[0], "").same("ft", "tx", TRANSLATIONS))
    assert "translation tier ft that belong to no transcribed utterance (1)" in caplog.text


def test_events_say_who_spoke_and_when(tmp_path):
    path = Eaf().top("tx", ("I fixed the door.", 500, 2000), speaker="Ana").save(tmp_path / "a.eaf")
    (row,) = whodid.events(path)
    assert (row["speaker"], row["begin_ms"], row["end_ms"]) == ("Ana", 500, 2000)
    (row,) = csv.DictReader(io.StringIO(run("events", path, "--to", "csv").stdout))
    assert (row["speaker"], row["begin_ms"]) == ("Ana", "500")
    run("events", path, "-o", tmp_path / "a.sqlite")
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as store:
        assert store.execute("SELECT speaker, end_ms FROM events").fetchall() == [("Ana", 2000)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (str(Eaf()), "no utterances"),
        ("<a>\n<b", "eaf:2: its XML"),
        ("<a/>", "not an ELAN file"),
        (str(Eaf().top("a")).replace('TIER_ID="a"', 'TIER_ID="a" PARENT_REF="a"'), "on itself"),
    ],
)
def test_a_file_with_nothing_to_read_says_so(text, message, tmp_path):
    (tmp_path / "a.eaf").write_text(text, "utf-8")
    with pytest.raises(whodid.WhodidError, match=message):
        list(whodid.read(tmp_path / "a.eaf"))
