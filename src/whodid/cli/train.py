"""The `whodid train` command, which learns a model from labelled sentences."""

import gc
import logging
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import typer

from whodid.cli.options import (
    LONG_RUNS,
    Encoding,
    From,
    LocalWorkers,
    OnError,
    PredictedColumns,
    Rejects,
    Restart,
    Scheduler,
    Threads,
    Treebank,
    files_argument,
)
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.runtime.paths import display_name


def _option(panel: str, metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


_READS, _TEMPLATES, _ENCODER, _TUNING = "What it reads", "Templates", "Encoder", "Tuning"
_PHRASES = "With --syntax constituents"


def train(
    files: Annotated[
        list[str] | None, files_argument("Sentences with roles, in files or folders")
    ] = None,
    *,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="MODEL", help="The folder to write.")
    ],
    dev: Annotated[
        str | None,
        _option(_TUNING, "FILE", "Sentences to stop and tune on. Default: a slice of FILE."),
    ] = None,
    syntax: Annotated[
        str | None,
        _option(
            _READS,
            "KIND",
            "joint: a latent tree, summed out; none; gold: the input's trees; "
            "supervised: train a tagger and parser too; dmv or dmv+c: induce a grammar; "
            "constituents: label the phrases of the input's constituent trees. "
            "Default: joint, or that of a ready model given to --from-model.",
        ),
    ] = None,
    use: Annotated[
        str | None,
        _option(
            _READS,
            "LAYERS",
            "The input layers that the model may read: a comma list out of lemma,pos,morph, "
            "or none. Default: those that FILE has.",
        ),
    ] = None,
    clusters: Annotated[
        str | None, _option(_READS, "PATHS", "Brown clusters, as 'whodid cluster' writes them.")
    ] = None,
    raw_text: Annotated[
        str | None,
        _option(_READS, "FILE", "Tokenized text to make clusters from, one sentence per line."),
    ] = None,
    frames: Annotated[
        str | None,
        _option(
            _READS, "PATH", "Rolesets, as frame files or a table. They add to a ready model's."
        ),
    ] = None,
    features: Annotated[
        str | None,
        _option(
            _TEMPLATES,
            "NAME|FILE",
            "default, subword, tutorial, coarse (IG_C), bjorkelund (IG_B), bjorkelund-de, -en, -es "
            "or -zh, zhao-ca, or a file of your own templates. Bare or glossed words get subword.",
        ),
    ] = None,
    select: Annotated[
        str | None,
        _option(
            _TEMPLATES,
            "HOW",
            "Add 32 bigrams by information gain: authors, factors or none. "
            "Default: authors for coarse and bjorkelund, else none.",
        ),
    ] = None,
    voice: Annotated[
        str | None,
        _option(
            _TEMPLATES, "FILE", "Patterns of the passive, beside those for English and Chinese."
        ),
    ] = None,
    prune: Annotated[
        bool,
        typer.Option(
            "--prune",
            help="Consider only the words that the dependency tree makes likely arguments.",
            rich_help_panel=_TEMPLATES,
        ),
    ] = False,
    em: Annotated[
        str | None,
        _option(
            _TEMPLATES,
            "KIND",
            "How dmv and dmv+c learn: viterbi, soft, or plain (the paper's Viterbi EM, with no "
            "biases). Default: viterbi over tags, else soft.",
        ),
    ] = None,
    classifier: Annotated[
        str | None,
        _option(
            _PHRASES,
            "LIST",
            "A learner: rrm (default), maxent, svm, crf, subset-tree or partial-tree. After a "
            "comma, one-against-all or pairwise, and one-stage or two-stage.",
        ),
    ] = None,
    inference: Annotated[
        str | None,
        _option(_PHRASES, "KIND", "How labels are chosen: none, beam (default), ilp or rerank."),
    ] = None,
    without: Annotated[
        str | None,
        _option(
            _PHRASES,
            "LIST",
            "Techniques to switch off, such as pruning,path,voice,overlap. "
            "A wrong name lists them all.",
        ),
    ] = None,
    head_rules: Annotated[
        str | None,
        _option(
            _PHRASES,
            "NAME|FILE",
            "The head rules: english, chinese or a file. Default: those that fit the labels.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        _option(_ENCODER, "NAME|DIR", "Score with this Hugging Face encoder, not with templates."),
    ] = None,
    encoder_layers: Annotated[
        int | None, _option(_ENCODER, "N", "Keep only the encoder's lowest N layers, for speed.")
    ] = None,
    low_rank: Annotated[
        int | None,
        _option(
            _ENCODER, "N", "Train only a delta of this rank, such as 16: a small file to share."
        ),
    ] = None,
    language: Annotated[
        str | None,
        _option(_READS, "CODE", "The sentences' language. A model for 'en' refuses other ones."),
    ] = None,
    from_model: Annotated[
        str | None,
        _option(
            _ENCODER,
            "MODEL",
            "Continue training this encoder model, or a ready one such as english.",
        ),
    ] = None,
    checkpoints: Annotated[
        str | None,
        _option(
            LONG_RUNS, "DIR", "Keep checkpoints here, and not in MODEL.resume until it is done."
        ),
    ] = None,
    unique_roles: Annotated[
        bool | None,
        typer.Option(
            "--unique-roles/--repeat-roles",
            help="Whether a frame gets each core role at most once. Default: what tunes better.",
            rich_help_panel=_TUNING,
            show_default=False,
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        _option(_TUNING, "N", "Make at most this many passes over the training sentences."),
    ] = None,
    l2: Annotated[
        float | None,
        _option(
            _TEMPLATES, "X", "The weight of the L2 penalty. Default: 0.1; on constituents, 0.3."
        ),
    ] = None,
    dropout: Annotated[
        float | None,
        _option(_TEMPLATES, "X", "The share of features hidden in a step. Default: 0.3."),
    ] = None,
    miss_cost: Annotated[
        float | None,
        _option(
            _TEMPLATES,
            "X",
            "The margin against missing a role; 0 is plain likelihood. "
            "Default: 1, or 2 with the subword features.",
        ),
    ] = None,
    seed: Annotated[int, _option(_TUNING, "N", "The seed of every random choice. Default: 0.")] = 0,
    source_format: From = None,
    encoding: Encoding = None,
    predicted_columns: PredictedColumns = False,
    treebank: Treebank = None,
    dev_treebank: Annotated[
        str | None, typer.Option(metavar="PATH", help="The constituent trees of the --dev file.")
    ] = None,
    threads: Threads = None,
    on_error: OnError = "stop",
    rejects: Rejects = None,
    restart: Restart = False,
    scheduler: Scheduler = None,
    workers: LocalWorkers = None,
) -> None:
    """Train a model on sentences with roles. No treebank is needed.

    An interrupted run resumes when you give the same command again.
    """
    from whodid.models import training
    from whodid.runtime.resuming import kept_beside
    from whodid.tasks.jobs.rejects import rejecting, rejects_path
    from whodid.tasks.jobs.sources import Reading, files_of

    if dev is None and dev_treebank is not None:
        logging.getLogger(__name__).warning("--dev-treebank has no effect without --dev.")
    _check_outputs(output, checkpoints, restart=restart)
    if syntax != "encoder" and encoder is None and from_model is None:  # tensors must not wait
        # Without this, up to a fifth of the time goes to searching for cycles.
        gc.set_threshold(100_000)
    rejects = rejects_path(on_error, rejects, output)
    files = files_of(files or ["-"], output, rejects, format=source_format)
    dev_files = [] if dev is None else files_of([dev], output, rejects)
    reading = partial(Reading, source_format, predicted_columns, encoding=encoding)
    with kept_beside(output, restart=restart) as progress, rejecting(rejects) as reject:
        model = training.train(
            _read(files, reading(treebank), reject),
            dev=None if dev is None else _read(dev_files, reading(dev_treebank), reject),
            syntax=syntax,
            use=use,
            clusters=clusters,
            raw_text=raw_text,
            features=features,
            select=select,
            voice=voice,
            prune=prune,
            em=em,
            classifier=classifier,
            inference=inference,
            without=without,
            head_rules=head_rules,
            predicted_columns=predicted_columns,
            encoder=encoder,
            encoder_layers=encoder_layers,
            low_rank=low_rank,
            from_model=from_model,
            language=language,
            checkpoints=checkpoints or progress.folder,
            frames=frames,
            unique_roles=unique_roles,
            epochs=epochs,
            l2=l2,
            dropout=dropout,
            miss_cost=miss_cost,
            seed=seed,
            threads=threads,
            scheduler=scheduler,
            workers=workers,
        )
        model.save(output)
    reads = ", ".join(["words", *sorted(model.requires)])
    logging.getLogger(__name__).info("Saved %s. It reads: %s.", output, reads)


def _check_outputs(output: str, checkpoints: str | None, *, restart: bool) -> None:
    from whodid.runtime.resuming import reserve_progress
    from whodid.runtime.storage import check_replaceable

    if restart and checkpoints is not None:
        raise WhodidError("--restart does not go with --checkpoints", "Delete that folder instead")
    check_replaceable(output)
    if checkpoints is not None:
        reserve_progress(checkpoints)


def _read(files: list[str], reading: Any, reject: Any) -> Iterator[Sentence]:
    from whodid.tasks.jobs.stream import good_sentences

    for path in files:
        if not (sentences := list(good_sentences(path, reading, reject))):
            raise WhodidError(
                "has no sentences, so no predicates to learn from",
                "Give a file with predicates and their roles",
                Place(display_name(path)),
            )
        yield from sentences
