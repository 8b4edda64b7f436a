"""Raw text in languages other than English."""

import pytest
from formats.test_text import assert_placed, texts
from hypothesis import given
from hypothesis import strategies as st

import whodid
from whodid.formats.text.sentences import split_text
from whodid.models.inputs import sentences_of

UNSPLIT = ["我们昨天买了一本书。", "私は学生です。", "ผมชอบกินข้าว แต่เขาไม่ชอบ", "ខ្ញុំចូលចិត្តអានសៀវភៅ"]


@pytest.mark.parametrize(
    "marked",
    [
        "EU:n jäsen osti 3,5 kg linja-autoja esim. Turusta 5. toukokuuta|.",
        "Hän myi 5 %:n osuuden Nord Stream -yhtiöstä kulta- ja hopeakaivoksille|.",
        "Sie ist am 3. Mai z. B. im Haus|, „|sagt|“ er|.",
        "L'|homme dont il parle n'|est pas là|.",
        "¿|Quién compró 1.200,50 kilos en el siglo V a. C. aquí|?",
        "Кто-то пришёл в 1995 г. в «|Москву|»|.",
        "डॉ. शर्मा ने किताब पढ़ी|।",
        "ذهب الولد|، وقرأ ٣٫٥ كتبًا|؟",
        'צה"ל קנה ג׳יפ|.',
        "나는 밥을 먹었다|.",
        "我 买 了 书 。",
        "ฉัน กิน ข้าว",
        "Katso https://example.org/a-b|, hän sanoi|:)",
    ],
)
def test_words(marked):
    (sentence,) = sentences_of(marked.replace("|", ""))
    assert list(sentence.words) == marked.replace("|", " ").split()


@pytest.mark.parametrize(
    "marked",
    [
        "Hän osti sen. |”Tule tänne.” |Hän täytti 30. |Se oli siinä.",
        "Er sagte: „Geh.“ |Sie ging nicht. |»Nein.« |Das ist der 2. Fall.",
        "Он сказал: «Привет!» |А. С. Пушкин ушёл.",
        "वह घर गया। |क्या तुम आओगे? |हाँ।",
        "هل أنت هنا؟ |نعم. |ذهب.",
        "Πού είσαι; |Εδώ είμαι.",
        "我 来 了 。 |他 走 了 ！",
    ],
)
def test_sentences(marked):
    assert texts(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    "text",
    [
        "Great café, well-priced",
        "Jörg Müller met well-known Björk",
        "Tolstoy's well-known Война sold",
        "El Niño hit well-known La Paz",
        "The well-known sign said 北京 and nothing else",
    ],
)
def test_foreign_names_and_loans_leave_text_english(text):
    assert "well" in next(sentences_of(text)).words


def test_a_paragraph_that_does_not_tell_follows_the_last():
    text = "x-y\n\nHän lähti.\n\nx-y\n\nThe owl left.\n\nx-y".replace("x-y", "ab-cd")
    assert [len(sentence.words) for sentence in split_text(text)][::2] == [3, 1, 3]


@given(st.text("aäl1 .,:%'-„“»«।؟я\n\u0301"))
def test_words_are_exact_and_nothing_is_lost(text):
    text = "hän lähti " + text
    sentences = list(split_text(text))
    assert_placed(sentences, text)
    assert "".join(word for s in sentences for word in s.words) == "".join(text.split())


@pytest.mark.parametrize("text", UNSPLIT)
def test_a_script_without_spaces_asks_for_split_words(text, load):
    for attempt in (lambda: list(sentences_of(text)), lambda: load("a.txt", text)):
        with pytest.raises(whodid.WhodidError, match="word segmenter"):
            attempt()


def test_one_such_text_among_others_only_warns(load, caplog):
    assert len(list(sentences_of(["Owls hunt.", *UNSPLIT]))) == 5
    assert len(load("a.txt", "Owls hunt.\n\n" * 60 + UNSPLIT[0])) == 61
    first, second = caplog.messages
    assert first.startswith("text 1:")
    assert "121" in second
