import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from framed import CLERK

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.models.model import Model

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
Doc, DocBin, Span = spacy.tokens.Doc, spacy.tokens.DocBin, spacy.tokens.Span

OWLS = [("hunt", "hunt.01", [("ARG0", "owls"), ("ARG1", "mice")])]


def corpus():
    frame = Frame(
        Predicate(1, sense="hunt.01"), (Argument("ARG0", head=0), Argument("ARG1", head=2))
    )
    animals = ("owls", "mice", "cats", "bats", "Owls", "Cats")
    return [Sentence((a, "hunt", b, "."), frames=(frame,)) for a in animals for b in animals]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("spacy") / "model"
    whodid.train(corpus(), syntax="none", threads=1).save(path)
    return path


def pipeline(model=None, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("whodid", config={"model": model and str(model), **config})
    return nlp


@pytest.fixture
def calls(monkeypatch):
    """Stand in for the bundled model: record its input, and know the clerk's frames."""
    seen = []

    class English(Model):
        def label(self, sentences, **options):
            sentences = list(sentences)
            seen.append(([" ".join(s.words) for s in sentences], options))
            return (CLERK if s.words == CLERK.words else s for s in sentences)

    monkeypatch.setattr("whodid.models.english.english", lambda: English([]))
    return seen


def summary(doc):
    return [
        (frame.predicate.text, frame.sense, [(a.role, a.head.text) for a in frame.arguments])
        for frame in doc._.whodid
    ]


def test_spans_skip_white_space_tokens(calls):
    doc = pipeline()(" Hello.\n\n" + CLERK.text + "\n")
    assert [(span.label_, span.text) for span in doc.spans["whodid"]] == [
        *(("V", "handed"), ("C-V", "over"), ("ARG0", "The clerk"), ("ARG1", "Ann's  parcel")),
        *(("ARG2", "to a\ncourier who waited"), ("V", "waited")),
    ]
    for span in doc.spans["whodid"]:
        assert (doc[int(span.id_)].text, span.kb_id_) in [
            ("handed", "hand_over.02"),
            ("waited", "wait.01"),
        ]
    frame = doc._.whodid[0]
    assert (frame.lemma, [token.text for token in frame.particles]) == ("hand", ["over"])
    last = frame.arguments[-1]
    assert (last.head.text, last.probability, last.description) == ("courier", 0.75, "recipient")


def test_given_tokens_and_sentences_are_kept(calls):
    nlp = pipeline(verbs_only=True)
    words = ["A", "12-year-old", "co-op", "sells", "New York", "bagels"]
    nlp(Doc(nlp.vocab, words=words, sent_starts=[1, -1, -1, -1, 1, -1]))
    assert calls == [(["A 12-year-old co-op sells", "New York bagels"], {"verbs_only": True})]


def test_pipe_batches_and_keeps_blank_docs(calls):
    texts = ["", "Go. Stop.", " \n ", CLERK.text, "Mugs"]
    docs = list(pipeline().pipe(texts, batch_size=4))
    assert [(doc.text, len(doc._.whodid)) for doc in docs] == [
        (text, 2 * (text == CLERK.text)) for text in texts
    ]
    assert [len(sentences) for sentences, _ in calls] == [3, 1]


def test_an_endless_sentence_is_labelled_in_parts(calls, caplog):
    nlp = pipeline()
    nlp(Doc(nlp.vocab, words=["owl"] * 1002, sent_starts=[1] + [-1] * 1001))
    assert [len(sentence.split()) for sentence in calls[0][0]] == [1000, 2]
    assert "in parts" in caplog.text


@pytest.mark.parametrize("store_user_data", [False, True])
def test_frames_survive_docbin(calls, store_user_data):
    doc = pipeline()(CLERK.text)
    data = DocBin(docs=[doc], store_user_data=store_user_data).to_bytes()
    (loaded,) = DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert len(loaded._.whodid) == 2
    assert repr(loaded._.whodid) == repr(doc._.whodid)
    assert [span.id_ for span in loaded.spans["whodid"]] == [s.id_ for s in doc.spans["whodid"]]


@pytest.mark.parametrize("underscore", [None, ["whodid"]])
def test_frames_survive_json(calls, underscore):
    doc = pipeline()(CLERK.text)
    data = json.loads(json.dumps(doc.to_json(underscore)))
    loaded = Doc(spacy.blank("en").vocab).from_json(data, validate=True)
    assert loaded._.whodid == doc._.whodid == data.get("_", {"whodid": doc._.whodid})["whodid"]
    last = loaded._.whodid[0].arguments[-1]
    assert (last.head.text, last.probability, last.description) == ("courier", 0.75, "recipient")


def test_frames_survive_merging(model):
    docs = list(pipeline(model).pipe(["owls hunt mice.", "owls hunt mice."]))
    merged = Doc.from_docs(docs)
    assert summary(merged) == OWLS * 2
    assert merged._.whodid[1].arguments[1].head.i == 6


def test_a_doc_with_its_details_in_attrs_is_read():
    doc = spacy.blank("en")("owls hunt")
    spans = [Span(doc, 1, 2, "V", kb_id="hunt.01"), Span(doc, 0, 1, "ARG0", kb_id="hunt.01")]
    details = [{"lemma": "hunt"}, {"head": 0, "probability": 0.5, "description": None}]
    doc.spans["whodid"] = spacy.tokens.SpanGroup(doc, spans=spans, attrs={"details": details})
    assert summary(doc) == [("hunt", "hunt.01", [("ARG0", "owls")])]
    (bare,) = Doc(doc.vocab).from_json(doc.to_json())._.whodid
    assert (bare.sense, bare.arguments[0].span.text) == ("hunt.01", "owls")


def test_a_guessed_sense_is_marked(model):
    doc = pipeline(model)("owls hunt mice. owls punt mice.")
    for each in doc, Doc(doc.vocab).from_json(doc.to_json()):
        found = [(frame.sense, frame.guessed) for frame in each._.whodid]
        assert found == [("hunt.01", False), ("punt.01", True)]


def test_a_model_travels_into_a_pipeline_with_the_default_component(calls, model, tmp_path):
    nlp = pipeline().from_bytes(pipeline(model).to_bytes())
    nlp.to_disk(tmp_path / "nlp")
    for each in nlp, pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path / "nlp"):
        assert summary(each("owls hunt mice.")) == OWLS
    assert not calls

    pipeline().to_disk(tmp_path / "nlp")
    for each in spacy.load(tmp_path / "nlp"), nlp.from_bytes(pipeline().to_bytes()):
        assert len(each(CLERK.text)._.whodid) == 2
    assert len(calls) == 2


def test_changed_spans_are_not_misread(calls):
    doc = pipeline()(CLERK.text)
    del doc.spans["whodid"][1]
    with pytest.raises(whodid.WhodidError, match="changed or merged"):
        summary(doc)


def test_a_trained_model_labels_and_pickles(model):
    nlp = pipeline(model)
    assert summary(nlp("owls  hunt mice. owls hunt\nmice.")) == OWLS * 2
    assert summary(pickle.loads(pickle.dumps(nlp))("owls hunt mice.")) == OWLS


def test_a_saved_pipeline_carries_its_model_to_a_new_process(model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    pipeline(tmp_path / "model").to_disk(tmp_path / "nlp")
    shutil.rmtree(tmp_path / "model")
    code = "import spacy, sys; doc = spacy.load(sys.argv[1])('owls hunt mice.')"
    code += "; print(*doc.spans['whodid'])"
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "nlp"], text=True)
    assert output.split() == ["hunt", "owls", "mice"]


def test_a_saved_pipeline_finds_the_bundled_model(calls, tmp_path):
    pipeline(verbs_only=True).to_disk(tmp_path / "nlp")
    assert len(spacy.load(tmp_path / "nlp")(CLERK.text)._.whodid) == 2
    assert calls[0][1] == {"verbs_only": True}


def test_a_model_that_reads_tags_is_refused(tmp_path):
    tagged = [replace(sentence, tags=("N", "V", "N", ".")) for sentence in corpus()]
    whodid.train(tagged, syntax="none", threads=1).save(tmp_path / "model")
    with pytest.raises(whodid.WhodidError, match="reads pos"):
        pipeline(tmp_path / "model")("owls hunt mice.")
