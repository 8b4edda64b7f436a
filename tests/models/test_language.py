"""A model of English refuses other languages, and nothing else."""

import json

import pytest
from commands import run

import whodid
from whodid.models.english import english
from whodid.models.inputs import sentences_of
from whodid.models.language import judged
from whodid.models.model import Model
from whodid.tasks.jobs import sources
from whodid.tasks.jobs.labelling import Labelling, labelling_job

SPANISH = "Mi vecina vende flores en el mercado todos los domingos."
ENGLISH = "The miller sold his flour at the market."


def refused(items):
    return [refusal is not None for _, refusal in judged(sentences_of(items))]


@pytest.mark.parametrize(
    "text",
    [
        SPANISH,
        SPANISH.upper(),
        "Ma voisine vend des fleurs au marché tous les dimanches.",
        "Meine Nachbarin verkauft jeden Sonntag Blumen auf dem Markt.",
        "Naapurini myy kukkia torilla joka sunnuntai.",
        "A minha vizinha vende flores no mercado todos os domingos.",
        "La mia vicina vende fiori al mercato ogni domenica.",
        "Mijn buurvrouw verkoopt elke zondag bloemen op de markt.",
        "Moja sąsiadka sprzedaje kwiaty na targu w każdą niedzielę.",
        "Komşum her pazar günü pazarda çiçek satıyor.",
        "Tetangga saya menjual bunga di pasar setiap hari Minggu.",
        "Моя соседка продаёт цветы на рынке.",
        "我 的 邻居 在 市场 卖 花 。",
        "تبيع جارتي الزهور في السوق.",
    ],
)
def test_other_languages_are_refused(text):
    assert refused(text) == refused([text.split()]) == [True]


@pytest.mark.parametrize(
    "text",
    [
        "Pieter van der Berg met Inés de la Peña.",
        "Jörg Müller, Björk Guðmundsdóttir, Wojciech Szczęsny",
        "Лев Толстой wrote it.",
        f'She said, "{SPANISH}"',
        f"The sign on the door said: {SPANISH}",
        "for idx, tok in enumerate(toks): buf.append(tok.strip())",
        "git rebase origin main && npm ci",
        "mfcr:kapitola rdfs:subPropertyOf obeu-dimension:budget .",
        "Hasta luego!",
        "Hens peck oats.",
        "Owls hunt mice and " * 40,
        "i dont knwo waht hapened yesterdya",
        "Imatinib inhibits tyrosine kinase phosphorylation in myeloid blasts.",
        "Add cumin, turmeric, cardamom, fenugreek, asafoetida.",
        " ".join(f"zq{a}{b}" for a in "aeiou" for b in "kxjv")
        + " and the manager signed the form.",
    ],
)
def test_names_quotations_code_short_lines_and_typos_are_english(text):
    assert not any(refused(text))


def test_a_sentence_is_judged_with_its_document():
    assert refused(f"{ENGLISH} {SPANISH} {ENGLISH}") == [False] * 3
    assert refused(f"{ENGLISH} “{SPANISH}”") == [False] * 2
    assert refused([ENGLISH, SPANISH, ENGLISH]) == [False, True, False]
    assert refused(f"{SPANISH} Sí. {SPANISH}") == [True] * 3
    assert refused(f"{ENGLISH} " * 20 + f"{SPANISH} " * 20) == [False] * 20 + [True] * 20


def test_an_odd_cell_does_not_have_its_table_refused():
    cells = ["Yes", "12", "No", "4.5"] * 3
    assert not any(refused("\n\n".join([*cells, SPANISH, *cells])))


@pytest.mark.parametrize("given", [SPANISH, [SPANISH.split()], whodid.Sentence(SPANISH.split())])
def test_the_bundled_model_refuses_unless_told_to_label(given):
    with pytest.raises(whodid.WhodidError, match=r"not English.*whodid download multilingual"):
        list(whodid.label(given))
    (sentence,) = whodid.label(given, any_language=True, threads=1)
    assert sentence.frames is not None


def test_the_language_is_stored_and_a_model_without_one_refuses_nothing(tmp_path):
    assert english().language == "en"
    silent = Model(english().stages)
    assert silent.language is None
    assert len(list(silent.label(SPANISH, threads=1))) == 1
    Model([], about={"language": "en"}).save(tmp_path / "m")
    assert whodid.load(tmp_path / "m").language == "en"


def test_suggest_and_project_refuse_too():
    with pytest.raises(whodid.WhodidError, match="not English"):
        whodid.suggest([ENGLISH, SPANISH], count=1)
    with pytest.raises(whodid.WhodidError, match="not English"):
        whodid.project([SPANISH], [ENGLISH], alignments=[[(0, 0)]], split="rules")
    assert len(whodid.suggest(f"{ENGLISH} {SPANISH} We saw it there.", count=3, threads=1)) == 3


def test_spacy_judges_a_sentence_with_its_doc():
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("whodid")
    assert nlp(f"{ENGLISH} {SPANISH} {ENGLISH}")._.whodid
    with pytest.raises(whodid.WhodidError, match="not English"):
        list(nlp.pipe([ENGLISH, SPANISH, ENGLISH]))


def test_a_bag_refuses_too():
    bag = pytest.importorskip("dask.bag").from_sequence([SPANISH])
    with pytest.raises(whodid.WhodidError, match="not English"):
        whodid.label_bag(bag).compute(scheduler="sync")
    assert len(whodid.label_bag(bag, any_language=True).compute(scheduler="sync")) == 1


def test_a_mixed_corpus_keeps_its_english_records(tmp_path):
    lines = [json.dumps({"text": text}) for text in (ENGLISH, f"{SPANISH} Sí.", "Owls hunt.")]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    command = "label", "in.jsonl", "--threads", 1, "-o", "out.jsonl"
    assert (
        "in.jsonl:2: this model is for English"
        in run(*command, cwd=tmp_path, succeeds=False).stderr
    )
    assert not (tmp_path / "out.jsonl").exists()
    run(*command, "--on-error", "skip", cwd=tmp_path)
    assert [s.text for s in whodid.read(tmp_path / "out.jsonl")] == [ENGLISH, "Owls hunt."]
    reject = json.loads((tmp_path / "out.jsonl.rejects.jsonl").read_text())
    assert (reject["line"], reject["record"]) == (2, lines[1])
    run(*command, "--any-language", cwd=tmp_path)
    assert len(list(whodid.read(tmp_path / "out.jsonl"))) == 4


@pytest.mark.parametrize("words_a_shard", [1, 35, 2000])
@pytest.mark.parametrize("name", ["in.txt", "in.conllu"])
def test_shards_change_nothing(tmp_path, monkeypatch, rng, words_a_shard, name):
    path = tmp_path / name
    text = " ".join(rng.choice([ENGLISH, SPANISH, "Ok."], 120))
    path.write_text(text) if name == "in.txt" else whodid.write(sentences_of({"a": text}), path)
    expected = [s.words for s, refusal in judged(whodid.read(path)) if not refusal]
    assert 0 < sum("vecina" in words for words in expected) < text.count("vecina")
    monkeypatch.setattr(sources, "WORDS_A_SHARD", words_a_shard)
    step = Labelling(Model([], about={"language": "en"}), None, False, "none")
    with labelling_job(step, [str(path)], sources.Reading(), 1, str(tmp_path / "bad")) as job:
        assert [sentence.words for sentence in job.sentences()] == expected


def test_public_corpora(shared):
    def share(name):
        verdicts = refused(s.words for s in whodid.read(shared / "data" / name))
        return sum(verdicts) / len(verdicts)

    assert share("en/dev.conllu") < 0.001
    assert share("de/de-up-dev.conllu") > 0.85
    assert share("es/es_ancora-up-dev.conllu") > 0.95


@pytest.mark.parametrize("text", ["Tom fed ten fat pigs.", "Nora cut rope, Omar dug pits."])
def test_short_english_words_alone_are_english(text):
    assert next(whodid.label(text)).frames
