"""Raw text in languages other than English."""

import pytest
from formats.test_text import assert_placed, texts
from hypothesis import given
from hypothesis import strategies as st

from whodid.models.inputs import sentences_of
from whodid.text.sentences import split_text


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


@pytest.mark.parametrize(
    "split",
    [
        "我|昨天|在|北京|买|了|𠮷|书|。\n他|很|高兴|！",
        "猫|が|ネズミ|を|追いかけました|。\n私|は|本|を|読んだ|。",
        "แมว|กิน|ปลา",
        "iPhone|卖|了",
    ],
)
def test_a_script_without_spaces_is_split_with_exact_offsets(split, load):
    text = split.replace("|", "").replace("\n", "")
    for sentences in list(sentences_of(text)), load("a.txt", text):
        assert "\n".join("|".join(s.words) for s in sentences) == split
        assert_placed(sentences, text)


def test_words_that_someone_has_split_stay_whole():
    (sentence,) = split_text("孩子们 跑 了 马拉松 。")
    assert sentence.words == ("孩子们", "跑", "了", "马拉松", "。")
