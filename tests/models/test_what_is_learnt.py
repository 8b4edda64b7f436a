"""Nothing in the training data is dropped, and nothing is made up without a mark."""

from dataclasses import replace

import pytest
import toy
import toy_phrases

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.formats.unchecked import as_unchecked

FRAME_FILE = """<frameset><predicate lemma="chase"><roleset id="chase.01" name="follow">
<aliases><alias pos="v">chase</alias></aliases>
<roles><role n="0" f="PAG" descr="follower"/><role n="2" f="GOL" descr="gainer"/></roles>
</roleset></predicate></frameset>"""


def trained(sentences, **settings):
    return whodid.train(sentences, **{"syntax": "none", "epochs": 4, "threads": 1} | settings)


def reloaded(model, folder):
    model.save(folder / "model")
    return whodid.load(folder / "model")


def with_second_role(sentence):
    def doubled(frame):
        more = [replace(a, role="ARG2") for a in frame.arguments if a.role == "ARG0"]
        return replace(frame, arguments=(*frame.arguments, *more))

    return replace(sentence, frames=tuple(map(doubled, sentence.frames)))


def corpus_for(syntax, size, seed=0):
    return (toy_phrases if syntax == "constituents" else toy).corpus(size, seed)


@pytest.fixture
def frame_files(tmp_path):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "chase.xml").write_text(FRAME_FILE)
    return tmp_path / "frames"


@pytest.mark.parametrize("syntax", ["none", "gold", "constituents"])
def test_two_roles_on_one_word_are_both_learnt(syntax, tmp_path, frame_files):
    train, test = (list(map(with_second_role, corpus_for(syntax, n, n))) for n in (60, 20))
    model = reloaded(trained(train, syntax=syntax, frames=frame_files), tmp_path)
    found = list(model.label(test, threads=1))
    assert whodid.score(test, found, match="span").arguments.f1 > 95
    described = {(a.role, a.description) for s in found for f in s.frames for a in f.arguments}
    assert {("ARG0", "follower"), ("ARG2", "gainer")} <= described


def test_a_worksheet_lists_the_roles_of_a_joint_label(tmp_path):
    model = trained(map(with_second_role, toy.corpus(20)), use="none")
    whodid.write(whodid.suggest("the owl chased the goat .", model=model), tmp_path / "a.sheet")
    (line,) = (x for x in (tmp_path / "a.sheet").read_text().splitlines() if x.startswith("roles:"))
    assert sorted(line.split()[1:]) == ["ARG0", "ARG1", "ARG2", "ARGM-LOC"]


def switching(thing, place, senses):
    """With the particle before or after the thing, or with a preposition in its place."""
    words = {
        "before": f"Ada switched off the {thing}",
        "after": f"Ada switched the {thing} off",
        "none": f"Ada moved the {thing} off shelves",
    }[place].split()
    sense = ("move.01" if place == "none" else "switch_off.02") if senses else None
    particles = () if place == "none" else (words.index("off"),)
    head = words.index(thing)
    arguments = (
        Argument("ARG0", head=0, span=(0, 1)),
        Argument("ARG1", head=head, span=(head - 1, head + 1)),
    )
    frame = Frame(Predicate(1, sense=sense, particles=particles), arguments)
    return Sentence(words, frames=(frame,))


@pytest.mark.parametrize("senses", [True, False])
def test_particles_are_learnt_and_stay_out_of_spans(senses, tmp_path):
    places = ("before", "after", "none")
    train = [switching(thing, place, senses) for thing in toy.NOUNS for place in places]
    test = [switching("kettle", place, senses) for place in places]
    found = list(reloaded(trained(train), tmp_path).label(test))
    assert [s.frames[0].predicate.particles for s in found] == [(2,), (4,), ()]
    assert whodid.score(test, found, match="span").arguments.f1 == 100


def test_one_sentence_teaches_its_particle():
    sentence = switching("fan", "after", senses=True)
    (found,) = trained([sentence]).label([sentence.words])
    assert found.frames[0].predicate.particles == (4,)


def test_only_the_signs_that_training_marked_are_predicates(tmp_path):
    def sentence(word):
        return Sentence(("x", word, "y"), frames=(Frame(Predicate(1), (Argument("A", head=0),)),))

    model = reloaded(trained(map(sentence, ("is", "meets", "beats", "="))), tmp_path)
    found = model.label([("x", word, "y") for word in ("joins", "=", ")", "``", "-RRB-")])
    assert [len(s.frames) for s in found] == [1, 1, 0, 0, 0]


@pytest.mark.parametrize(("size", "partial"), [(2, 1), (3, 1), (10, 1), (3, 3)])
def test_a_few_partial_sentences_make_no_flood_of_predicates(size, partial):
    def found(sentences, features="default"):
        model = trained(sentences, use="none", features=features)
        labelled = model.label(toy.corpus(20, 1), predicates="find")
        return sum(len(sentence.frames) for sentence in labelled)

    complete = toy.corpus(size)
    marked = [replace(s, partial=k < partial) for k, s in enumerate(complete)]
    assert abs(found(marked) - found(complete)) <= (3 if partial == 1 else 20)
    assert found(marked, "subword") <= 2 * 20


@pytest.mark.parametrize("syntax", ["none", "constituents"])
def test_a_sense_is_guessed_if_nothing_vouches_for_it(syntax, frame_files):
    def guesses(model):
        predicates = [frame.predicate for s in model.label(corpus) for frame in s.frames]
        return {p.lemma for p in predicates if p.guessed}, {p.lemma for p in predicates}

    corpus = [
        replace(sentence, lemmas=plain.lemmas)
        for sentence, plain in zip(corpus_for(syntax, 40), toy.corpus(40), strict=True)
    ]
    without = [s for s in corpus if "painted" not in s.words]
    assert guesses(trained(without, syntax=syntax))[0] == {"paint"}
    without = [s for s in corpus if "chased" not in s.words]
    guessed, every = guesses(trained(without, syntax=syntax, frames=frame_files))
    assert guessed == every - {"chase"} != every


@pytest.mark.parametrize(
    "settings", [{}, {"syntax": "supervised"}, {"syntax": "constituents"}, {"encoder": "absent"}]
)
def test_too_many_roles_are_refused_before_any_work(settings, tmp_path):
    corpus = corpus_for(settings.get("syntax"), 520)
    many = [toy.with_arguments([s], role=f"R{k}")[0] for k, s in enumerate(corpus)]
    with pytest.raises(whodid.WhodidError, match="520 different roles"):
        whodid.train(many, checkpoints=tmp_path / "kept", **settings)
    assert not (tmp_path / "kept").exists()


@pytest.mark.parametrize(("classifier", "roles"), [("pairwise", 128), ("crf", 511)])
def test_a_classifiers_own_limit_is_checked_first(classifier, roles, tmp_path):
    corpus = toy_phrases.corpus(roles)
    many = [toy.with_arguments([s], role=f"R{k}")[0] for k, s in enumerate(corpus)]
    with pytest.raises(whodid.WhodidError, match=f"{roles - 1} roles.*not {roles}"):
        whodid.train(many, syntax="constituents", classifier=classifier, checkpoints=tmp_path / "k")
    assert not (tmp_path / "k").exists()


def test_unchecked_suggestions_are_no_labels():
    checked = toy.corpus(4)
    guesses = [as_unchecked(sentence, ()) for sentence in checked]
    with pytest.raises(whodid.WhodidError, match="nothing to train on"):
        trained(guesses)
    for join in whodid.project, whodid.align:
        with pytest.raises(whodid.WhodidError, match="nobody has checked"):
            join([*checked[:3], guesses[3]], checked, alignments=[[(0, 0)]] * 4)


def test_a_sentence_that_is_not_labelled_yet_is_not_one_without_frames():
    corpus = toy.corpus(30)
    model, links = trained(corpus), [[(k, k) for k in range(len(s.words))] for s in corpus[:2]]
    mixed = [corpus[0], replace(corpus[1], frames=None)]
    assert whodid.project(mixed, corpus[:2], alignments=links, model=model)[1].frames
    pairs = whodid.align(mixed, corpus[:2], alignments=links, model=model).to_dict()["pairs"]
    assert [pair["similarity"] for pair in pairs] == [1, 1]
