"""A teacher's lessons, the loss on them, and prototypes of senses."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.examples import Batch, Vocabulary
from whodid.families.encoder.widths import Widths


@pytest.fixture(scope="module")
def vocabulary(labeller, corpus):
    network = labeller.network
    return Vocabulary.learn(corpus, network.splitter, network.senses, labeller.decoder)


def spans(sentences):
    return [[(a.role, a.span) for f in s.frames for a in f.arguments] for s in sentences]


def test_a_lessons_best_labels_are_its_teachers(labeller, corpus):
    from rebuild.lessons import best_labels, lessons_of

    bare = [Sentence(sentence.words) for sentence in corpus[::5]]
    for teachers in [labeller], [labeller, labeller]:
        assert spans(map(best_labels, lessons_of(bare, teachers))) == spans(labeller.annotate(bare))


def test_gold_labels_outweigh_the_teacher_which_chooses_only_their_heads(labeller, corpus):
    from rebuild.lessons import lessons_of

    (frame,) = corpus[0].frames
    swapped = [Argument("ARG1", span=frame.arguments[0].span)]
    given = Sentence(corpus[0].words, frames=(Frame(frame.predicate, tuple(swapped)),))
    ((lesson_frame,),) = (lesson.frames for lesson in lessons_of([given], [labeller]))
    (found,) = lesson_frame.arguments
    assert (found.role, found.span, found.probability) == ("ARG1", swapped[0].span, 1.0)
    assert found.head in range(*found.span)


def test_the_encoder_gives_the_same_vectors_in_pytorch_as_in_its_graph(labeller, corpus):
    from rebuild.accelerator import TorchEncoder

    in_torch = replace(labeller.network, encoder=TorchEncoder(labeller))
    (one,), (other,) = (each.encode([corpus[0].words]) for each in (labeller.network, in_torch))
    assert np.corrcoef(one.vectors.ravel(), other.vectors.ravel())[0, 1] > 0.99


def test_a_sentence_whose_sense_the_teacher_rejects_is_no_lesson(labeller, corpus):
    from rebuild.lessons import lessons_of

    wrong = replace(corpus[0], frames=(Frame(Predicate(2, sense="push.03"), partial=True),))
    assert len(list(lessons_of([corpus[0], wrong], [labeller]))) == 1


def test_the_loss_on_a_lesson_is_the_mean_loss_on_the_labels_that_it_believes(
    torch, labeller, vocabulary
):
    from rebuild.distillation import SOME_ROLE, LessonBatch, examples_of, lesson_loss

    from whodid.families.encoder.objective import run, total_loss
    from whodid.families.encoder.training import new_network, starting_encoder

    network = new_network(starting_encoder(labeller), vocabulary, labeller).eval()
    words = ("The", "cook", "turned", "the", "lamp", "off", ".")
    verb = Predicate(2, sense="turn.01", lemma="turn")
    one, other = Argument("ARG0", head=1, span=(0, 2)), Argument("ARG1", head=4, span=(4, 5))

    def loss(arguments, extra=None):
        sentence = Sentence(words, frames=(Frame(verb, arguments),), extra=extra)
        if extra:
            examples = list(examples_of(vocabulary, [sentence]))
            batch, loss_of = LessonBatch.of(vocabulary.decoder.label_of, examples), lesson_loss
        else:
            batch, loss_of = Batch.of(list(vocabulary.examples([sentence]))), total_loss
        batch.targets.marks[:] = 0
        with torch.no_grad():
            return float(loss_of(network, run(network, batch), batch, np.random.default_rng(0)))

    beliefs = replace(one, probability=0.25), replace(other, probability=0.75)
    extra = {"marks": [[0, 0, 0]] * len(words), "senses": [[["turn.01", 0, 1.0]]]}
    assert loss((one,)) != approx(loss((other,)), rel=0.01)
    any_role = loss((replace(one, role=SOME_ROLE, probability=1.0),), extra)
    assert any_role == approx(loss((one,)), rel=0.01)  # the network is sure of that role
    assert any_role < loss((replace(one, role="ARG1"),)) - 1
    assert loss(beliefs, extra) == approx(0.25 * loss((one,)) + 0.75 * loss((other,)), rel=1e-3)


def test_a_prototype_changes_the_sense_and_the_roles_follow(labeller, vocabulary, corpus, tmp_path):
    from rebuild.prototypes import prototypes_of

    from whodid.families.encoder.exporting.export import export
    from whodid.families.encoder.prototypes import Prototypes
    from whodid.families.encoder.training import new_network, starting_encoder

    trained = new_network(starting_encoder(labeller), vocabulary, labeller)
    network = export(trained, vocabulary, prototypes=Prototypes.empty((1, 1), trained.words.width))
    phrasal = [sentence for sentence in corpus if sentence.frames and "off" in sentence.words]
    others = [sentence for sentence in corpus if sentence.words[2:3] == ("lifted",)]
    contexts = [found.contexts[2] for found in network.encode([s.words for s in phrasal + others])]
    # The prototypes contradict the network, which has learnt that these verbs are turn_off.02.
    senses = ["turn.01"] * len(phrasal) + ["turn_off.02"] * len(others)
    prototypes = replace(prototypes_of(senses, np.array(contexts), (1, 1)), weight=100.0)
    changed = replace(labeller, network=replace(network, prototypes=prototypes))
    whodid.Model([changed]).save(tmp_path / "model")

    (before,), (after,) = (
        model.label([phrasal[0].words])
        for model in (whodid.Model([labeller]), whodid.load(tmp_path / "model"))
    )
    assert [s.frames[0].predicate.sense for s in (before, after)] == ["turn_off.02", "turn.01"]
    unweighted = replace(changed, network=network)
    with_them, without = (each.marginals(phrasal[:1])[0][0][2] for each in (changed, unweighted))
    assert np.abs(np.log(with_them / without)).max() > 0.05


def test_a_model_keeps_its_own_widths_when_it_is_trained_further(
    torch, encoder, labeller, vocabulary, corpus, tmp_path
):
    from whodid.families.encoder.exporting.export import export
    from whodid.families.encoder.training import new_network, starting_encoder

    widths = Widths(pair=20, arc=12, sense=6, boundary=4)
    network = new_network(starting_encoder(encoder, 1), vocabulary, encoder, widths=widths)
    whodid.Model([replace(labeller, network=export(network, vocabulary))]).save(tmp_path / "narrow")
    further = whodid.train(corpus[:4], from_model=tmp_path / "narrow", epochs=1, threads=1)
    assert further.stages[0].network.widths == widths


def test_the_scorer_does_not_run_for_an_auxiliary(train, corpus, monkeypatch):
    auxiliary = Frame(Predicate(2, sense="be.03", lemma="be"))
    passives = [replace(s, frames=(auxiliary, *s.frames)) for s in corpus if "by" in s.words]
    labeller = train(passives * 3, epochs=10, layers=1)
    scored, score = [], type(labeller.network).score

    def noting(network, windows):
        scored.extend(predicates for _, predicates in windows)
        return score(network, windows)

    monkeypatch.setattr(type(labeller.network), "score", noting)
    (found,) = labeller.annotate([Sentence(passives[0].words)])
    assert [frame.predicate.sense for frame in found.frames] == ["be.03", "open.01"]
    assert scored == [[3]]
    assert [rows[0] for rows in labeller.marginals([found])[0]] == [2, 3]


def test_batches_that_are_made_ahead_come_back_whole_and_end_with_the_finish(
    vocabulary, corpus, tmp_path
):
    from rebuild.batches import FINISH, Course, gold_batch, write_batches

    short = Sentence(("Cooks", "pushed", "lamps"), frames=(Frame(Predicate(1)),))
    parts = {"main": lambda _: corpus, FINISH: lambda _: [short]}
    write_batches(tmp_path, parts, vocabulary, 64, Vocabulary.examples, gold_batch)
    batches = list(Course(tmp_path, 40, finishing_share=0.1, seed=0).batches_of(range(40)))
    assert [batch.layout.lengths.tolist() == [3] for batch in batches] == [False] * 36 + [True] * 4
    assert all(batch.inputs.ids.dtype == np.int64 for batch in batches)
    resumed = Course(tmp_path, 40, finishing_share=0.1, seed=0).batches_of(range(25, 40))
    assert all(
        np.array_equal(one.inputs.ids, other.inputs.ids)
        for one, other in zip(batches[25:], resumed, strict=True)
    )


def test_a_lone_predicate_needs_less_than_the_threshold(labeller, corpus):
    bare = [Sentence(corpus[0].words)]
    strict = replace(labeller, predicate_threshold=1.0)
    assert strict.annotate(bare)[0].frames == ()
    (found,) = replace(strict, lone_predicate_threshold=0.2).annotate(bare)
    assert [frame.predicate.index for frame in found.frames] == [2]


def test_a_threshold_from_few_sentences_stays_near_the_prior(labeller, corpus):
    from whodid.families.encoder.tuning import with_thresholds

    keen = replace(labeller, decoder=replace(labeller.decoder, threshold=0.5))
    few, many = (with_thresholds(keen, dev, None) for dev in (corpus[:3], corpus * 12))
    assert few.decoder.threshold < 0.25 < many.decoder.threshold


def test_each_auxiliary_keeps_its_own_sense_though_the_scorer_is_skipped():
    (found,) = whodid.label("The porters have been waiting, and they did not leave.")
    senses = {frame.predicate.text: frame.predicate.sense for frame in found.frames}
    assert [senses[word] for word in ("have", "been", "did")] == ["have.01", "be.03", "do.01"]
