"""`project`: label one side of parallel text, and carry its frames to the other."""

import logging
from collections.abc import Iterator

from whodid.core.sentence import Sentence
from whodid.models.english import english
from whodid.models.model import Model
from whodid.roles.layers import require_layers
from whodid.runtime.guard import one_run
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.crosslingual.linking import Linking, check_share
from whodid.tasks.crosslingual.links import Alignments
from whodid.tasks.crosslingual.parallel import Side
from whodid.tasks.crosslingual.projection import project_sentence

logger = logging.getLogger(__name__)


@one_run()
def project(
    source: Side,
    target: Side,
    *,
    model: Model | None = None,
    alignments: Alignments | None = None,
    encoder: str | None = None,
    save_alignments: FilePath | None = None,
    min_link: float | None = None,
    min_probability: float = 0.7,
    verbs_only: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    words_only: bool = False,
    threads: int | None = None,
) -> list[Sentence]:
    """Return the target's sentences, with partial frames projected from their translations.

    Args:
        source: a file's path, or sentences: `Sentence`s, lists of words, or a string for each.
        target: the same sentences in another language.
        model: labels the source. By default its own frames are used if it has any arguments,
            and else the bundled English model's.
        alignments: a Pharaoh file, or each pair's (source, target) word indices.
        encoder: computes alignments if none are given. By default, the multilingual model does.
        save_alignments: a Pharaoh file to write.
        min_link: the least confidence of a computed link. By default, 0.4.
        min_probability: the least probability of a source argument.
        verbs_only: find verbal predicates only in the source.
        format: the format of both files, if it cannot be detected from their names.
        encoding: the encoding of both files, as for `read`.
        split: how text becomes words: by whodid's `rules`, or at `spaces`.
        words_only: neither read nor keep the target's lemmas, tags and trees.
    """
    check_share("min_probability", min_probability)
    linking = Linking(alignments, encoder, min_link, save_alignments, threads, cautious=True)
    pairs = linking.pairs(source, target, format, split, encoding)
    labelled = _labelled([source for source, _ in pairs], model, verbs_only, threads)
    found, offered = [], 0
    for sentence, (_, bare), links in zip(labelled, pairs, linking.links(pairs), strict=True):
        offered += sum(len(frame.arguments) for frame in sentence.frames or ())
        bare = _words_of(bare) if words_only else bare
        found.append(project_sentence(sentence, bare, links, min_probability))
    frames = [frame for sentence in found for frame in sentence.frames or ()]
    logger.log(
        logging.INFO if frames else logging.WARNING,
        f"Projected {sum(len(frame.arguments) for frame in frames):,} of {offered:,} arguments, "
        f"in {len(frames):,} frames. Sentences left with none: "
        f"{sum(not sentence.frames for sentence in found):,} of {len(found):,}.",
    )
    return found


def _labelled(
    sentences: list[Sentence], model: Model | None, verbs_only: bool, threads: int | None
) -> Iterator[Sentence]:
    """Check the source now, and return an iterator that labels it if that is needed."""
    frames = [frame for sentence in sentences for frame in sentence.frames or ()]
    if frames and verbs_only:
        logger.warning("`verbs_only` has no effect on given predicates.")
    if model is None and any(frame.arguments for frame in frames):
        logger.info("Source frames: those in the input.")
        return iter(sentences)
    logger.info("Source frames: from the %s.", "model" if model else "bundled English model")
    model = model or english()
    require_layers(sentences, model.requires, "the model was trained to read")
    predicates = None if frames else "find"
    labelled = model.label(sentences, predicates=predicates, verbs_only=verbs_only, threads=threads)
    return iter(track(labelled, "Labelling", len(sentences)))


def _words_of(sentence: Sentence) -> Sentence:
    return Sentence(
        sentence.words,
        document=sentence.document,
        text=sentence.text,
        start=sentence.start,
        offsets=sentence.offsets,
        _shown=sentence._shown,
        extra=sentence.extra,
        place=sentence.place,
    )
