"""Every name, keyword, default, member and flag that a release has documented keeps working."""

import dataclasses
import inspect
import re
from dataclasses import make_dataclass
from operator import attrgetter

import pytest
import toy
import typer.main

import whodid
from whodid.cli import app
from whodid.roles.recipe import Recipe

CALLS = """
    label(sentences, *, predicates=None, verbs_only=False, spans='auto', threads=None)
    Model.label(sentences, *, predicates=None, verbs_only=False, spans='auto', threads=None)
    Model.explain(sentence, *, predicate=None, argument=None, against=None, predicates=None)
    Model.save(path)
    Model.marginals(sentence)
    load(path)
    download(name)
    Sentence(words, *, lemmas=None, tags=None, morphology=None, heads=None, relations=None,
        phrases=None, entities=None, frames=None, partial=False, document=None, text=None,
        start=None, offsets=None, extra=None, place=None)
    Frame(predicate, arguments=(), *, partial=False, no_role=())
    Predicate(index, *, sense=None, lemma=None, particles=(), text='', start=None, end=None)
    Argument(role, *, head=None, span=None, probability=None, description=None, text='', start=None,
        end=None)
    read(path, format=None, *, predicted_columns=False, treebank=None)
    write(sentences, path, format=None, *, layout=None)
    train(sentences, *, dev=None, syntax=None, use=None, clusters=None, raw_text=None,
        features=None, select=None, voice=None, prune=False, em=None, classifier=None,
        inference=None, without=None, head_rules=None, predicted_columns=False, encoder=None,
        encoder_layers=None, from_model=None, checkpoints=None, frames=None, unique_roles=None,
        epochs=None, l2=None, dropout=None, miss_cost=None, seed=0, threads=None, scheduler=None,
        workers=None)
    cluster(*sources, clusters=1000, min_count=2, exchange_passes=1, threads=None, scheduler=None,
        workers=None)
    write_paths(words, path)
    suggest(sentences, *, model=None, count=25, labelled=(), predicates=None, ignore_roles=False,
        max_words=50, sample=10000, seed=0, threads=None)
    score(gold, system, *, match=None, rules='conll09', charge_invented=None, verbs_only=False,
        role_map=None)
    Scores.interval(measure='arguments', *, samples=10000, seed=0)
    Scores.compare(baseline, measure='arguments', *, samples=10000, seed=0)
    Scores.to_dict(*, beta=None)
    Explanation.describe(top=8)
    project(source, target, *, model=None, alignments=None, encoder=None, save_alignments=None,
        min_link=None, min_probability=0.7, verbs_only=False, format=None, split=None,
        words_only=False, threads=None)
    align(source, target, *, model=None, alignments=None, encoder=None, save_alignments=None,
        min_link=None, format=None, split=None, threads=None)
    Alignment.to_dict()
    events(sentences, *, model=None, min_probability=0.0, links=False)
    events_frame(sentences)
    ask(source, question, *, model=None, threads=None)
    triples(sentences, *, model=None, min_probability=0.0)
    Predictor.predict(sentence)
    Predictor.predict_tokenized(tokenized_sentence)
    Predictor.predict_batch_json(inputs)
    show(sentences, *, limit=100)
    to_records(sentences)
    to_allennlp(sentence)
    label_bag(bag, model=None, *, predicates=None, verbs_only=False, spans='auto')
"""
MEMBERS = """
    Model: requires predicted_columns
    Sentence: layers
    Scores: arguments with_senses unlabelled unlabelled_with_predicates predicates
        predicates_with_particles propositions senses exact_sentences roles mapped_roles syntax
        sentences unannotated invented
    Explanation: predicate text span head role probability runners_up overrulings factors
        link_probability notes
    Marginals: roles predicates role arc
    Alignment: similarity
    WhodidError: cause remedy place
"""
FLAGS = """
    label: --text --model -m --output -o --to --predicates --verbs-only --spans --from
        --predicted-columns --gold-columns --treebank --threads --on-error --rejects --restart
        --scheduler --workers
    events: --text --model -m --output -o --to --min-probability --triples --links --predicates
        --verbs-only --frames --any-language --from --text-column --id-column --predicted-columns
        --gold-columns --treebank --threads --on-error --rejects --restart --scheduler --workers
    ask: --output -o --to --limit --model -m
    train: --output -o --dev --syntax --use --clusters --raw-text --frames --features --select
        --voice --prune --em --classifier --inference --without --head-rules --encoder
        --encoder-layers --from-model --checkpoints --unique-roles --repeat-roles --epochs --l2
        --dropout --miss-cost --seed --from --predicted-columns --treebank --dev-treebank --threads
        --on-error --rejects --restart --scheduler --workers
    score: --json --from --match --rules --charge-invented --ignore-invented --verbs-only --role-map
        --roles --beta --intervals --baseline --seed --threads
    convert: --output -o --to --layout --head-rules --from --predicted-columns --treebank --threads
        --on-error --rejects
    check: --json --from --predicted-columns --treebank --threads
    cluster: --output -o --clusters --min-count --exchange-passes --threads --scheduler --workers
    folds: --output -o --folds --from --treebank
    explain: --text --model -m --sentence --predicate --argument --against --top --json --predicates
        --from --predicted-columns --gold-columns --treebank
    project: --output -o --model -m --min-probability --verbs-only --from --split --words-only
        --alignments --encoder --min-link --save-alignments --threads
    align: --output -o --to --json --model -m --english --from --split --alignments --encoder
        --min-link --save-alignments --threads
    suggest: --model -m --output -o --to --count -n --labelled --predicates --ignore-roles --split
        --max-words --sample --seed --from --threads
    reproduce: --output -o --data --only --threads --scheduler --workers
    corpus ewt: --output -o
    corpus masc: --output -o
    corpus examples: --output -o
    corpus unlabelled: --output -o --without
    serve: --model -m --frames --host --port --threads
    annotate: --model -m --annotator --host --port --from --text-column --id-column
    agree: --json --from
    models: --json
    download:
"""
READING_FLAGS = {"--encoding", "--hidden", "--abbreviations", "--sheet", "--tier"}
UNRELEASED_FLAGS = {
    "label": {"--any-language", "--frames", "--text-column", "--id-column"},
    "events": {"--date-column", "--split-lists", "--keep-column"},
    "convert": {"--text-column", "--id-column", "--original"},
    "check": {"--text-column", "--id-column"},
    "train": {"--low-rank", "--language"},
    "cluster": {"--from"},
    "score": {"--errors", "--page"},
    "serve": {"--events", "--browser", "--no-browser"},
    "annotate": {"--browser", "--no-browser"},
    "corpus ewt": {"--happened"},
}


def entries(listing, separator):
    return dict(entry.split(separator, 1) for entry in re.split(r"\n    (?=\w)", listing)[1:])


def broken(function, released):
    """The released parameters that have gone, moved or changed, and any that are newly needed."""
    old = inspect.signature(eval(f"(lambda {released}: None)")).parameters
    new = {k: p for k, p in inspect.signature(function).parameters.items() if k != "self"}
    found = [k for k, p in new.items() if k not in old and p.default is p.empty]
    found = [k for k in found if new[k].kind != new[k].VAR_KEYWORD]
    for place, (name, was) in enumerate(old.items()):
        is_same = name in new and (new[name].kind, new[name].default) == (was.kind, was.default)
        if not is_same or (was.kind != was.KEYWORD_ONLY and list(new).index(name) != place):
            found.append(name)
    return found


def test_the_public_names_are_those_listed():
    listed = {name.split(".")[0] for name in entries(CALLS, "(") | entries(MEMBERS, ":")}
    assert set(whodid.__all__) == listed


@pytest.mark.parametrize("name", entries(CALLS, "("))
def test_a_released_call_is_still_taken(name):
    released = entries(CALLS, "(")[name].strip().removesuffix(")")
    assert broken(attrgetter(name)(whodid), released) == []


@pytest.mark.parametrize(
    "changed, names",
    [
        (lambda a, b, *, c=1, d=2: None, []),
        (lambda a, b, **others: None, ["c"]),
        (lambda b, a, *, c=1: None, ["a", "b"]),
        (lambda a, *, b, c=1: None, ["b"]),
        (lambda a, b, *, c=2: None, ["c"]),
        (lambda a, b, *, c=1, d: None, ["d"]),
    ],
)
def test_the_check_of_calls_notices_each_kind_of_break(changed, names):
    assert broken(changed, "a, b, *, c=1") == names


def test_train_hands_each_option_to_the_recipe():
    its_own = {"sentences", "dev", "predicted_columns", "checkpoints", "frames", "seed", "threads"}
    its_own |= {"language", "family", "others"}
    names = set(inspect.signature(whodid.train).parameters) - its_own
    given = {name: f"the {name}" for name in names} | {"from_model": "english"}

    def stop(recipe):
        raise StopIteration(vars(recipe))

    members = {"bases": (Recipe,), "namespace": {"__post_init__": stop}}
    family = make_dataclass("Spy", names, frozen=True, kw_only=True, **members)
    with pytest.raises(StopIteration) as caught:
        whodid.train([], family=family, **given)
    assert caught.value.value == given


def test_syntax_is_joint_by_default():
    assert whodid.train(toy.corpus(20), epochs=1).syntax == "joint"


def test_results_keep_their_members():
    gold = toy.corpus(20)
    model = whodid.train(gold, syntax="none", epochs=2)
    results = [
        model,
        gold[0],
        whodid.score(gold, gold),
        *model.explain(gold[0], argument=1),
        model.marginals(gold[0]),
        whodid.align(gold[:1], gold[:1], alignments=[[(1, 1)]]),
        whodid.WhodidError("cause", "remedy"),
    ]
    for result, (name, members) in zip(results, entries(MEMBERS, ":").items(), strict=True):
        assert type(result) is getattr(whodid, name)
        assert [member for member in members.split() if not hasattr(result, member)] == []


def test_commands_keep_their_flags():
    commands = dict(typer.main.get_command(app).commands)
    commands |= {
        f"corpus {name}": subcommand for name, subcommand in commands.pop("corpus").commands.items()
    }
    assert set(commands) == set(entries(FLAGS, ":"))
    for name, flags in entries(FLAGS, ":").items():
        known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        expected = set(flags.split()) | UNRELEASED_FLAGS.get(name, set())
        assert {flag for flag in known if flag.startswith("-")} - READING_FLAGS == expected, name


@pytest.mark.parametrize("kind", [whodid.Predicate, whodid.Argument])
def test_a_piece_keeps_every_field_when_it_is_placed_in_a_text(kind):
    piece = kind(**{field.name: object() for field in dataclasses.fields(kind)})
    expected = dataclasses.replace(piece, text="ran", start=3, end=6)
    placed = piece._at("ran", 3, 6)
    assert all(
        getattr(placed, f.name) == getattr(expected, f.name) for f in dataclasses.fields(kind)
    )
