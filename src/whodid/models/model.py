"""A trained model: labelling with it, and storing it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import takewhile
from typing import TYPE_CHECKING, cast

from whodid.core.arrays import Floats
from whodid.core.errors import WhodidError, one_of
from whodid.core.limits import check_lengths
from whodid.core.sentence import ALL_LAYERS, WORD_LAYERS, Frame, Predicate, Sentence, Span
from whodid.core.stored import Stored, checked_numbers
from whodid.families import STAGE_MODULES
from whodid.formats.columns.conll05 import has_targets
from whodid.formats.penn.brackets import ESCAPES
from whodid.learn.features.lexicon import Lexicon
from whodid.models.inputs import Input, only_sentence, sentences_of
from whodid.models.language import judged
from whodid.models.spans import SPANS, with_tree_spans
from whodid.roles.descriptions import Descriptions
from whodid.roles.joint_labels import JointLabels
from whodid.roles.layers import batches, require_layers, require_words
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import KINDS, RoleMarginals, RoleStage, Stage
from whodid.roles.status import with_readings
from whodid.runtime.garbage import collection_paused
from whodid.runtime.paths import FilePath
from whodid.runtime.storage import save_folder
from whodid.runtime.threads import in_threads, thread_count
from whodid.text.lists import behind_lead_in, with_frames_behind_lead_in
from whodid.text.typesetting import plain

if TYPE_CHECKING:
    from whodid.models.explanation import Explanation
    from whodid.models.marginals import Marginals


class Model:
    """What `train` and `load` return. Members that are not listed here are internal."""

    def __init__(
        self,
        stages: Sequence[Stage],
        lexicon: Lexicon | None = None,
        about: Stored | None = None,
    ) -> None:
        self.stages, self._lexicon, self._about = tuple(stages), lexicon, dict(about or {})
        reads: set[str] = set()
        provides: set[str] = set()
        for stage in stages:
            reads |= stage.requires - provides
            provides |= stage.provides
        self._reads = frozenset(reads & ALL_LAYERS.keys())
        self.provides = frozenset(provides)

    @property
    def requires(self) -> frozenset[str]:
        """Its input's layers, out of lemma, pos, morph, tree, label, phrases and entities."""
        return self._reads

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles that it can give."""
        joint = next((s for s in self.stages if isinstance(s, JointLabels)), JointLabels())
        labels = self._role_stage.role_names
        return tuple(dict.fromkeys(role for label in labels for role in joint.roles_of(label)))

    @property
    def predicted_columns(self) -> bool:
        """Whether it was trained on a shared task's predicted columns, and so expects those."""
        return bool(self._about.get("predicted_columns"))

    @property
    def syntax(self) -> str | None:
        """What it was trained with, as `train` names it."""
        syntax = self._about.get("syntax")
        return syntax if isinstance(syntax, str) else None

    @property
    def language(self) -> str | None:
        """The code of the language that it is for, such as `en`, or None if it does not say."""
        language = self._about.get("language")
        return language if isinstance(language, str) else None

    @property
    def row_calibration(self) -> tuple[float, ...] | None:
        # The weights that give a row of events its probability, if any were fitted to this model.
        weights = self._about.get("row_calibration")
        return None if weights is None else tuple(weights)

    def with_row_calibration(self, weights: Sequence[float] | None) -> "Model":
        about = self._about | {"row_calibration": weights and list(weights)}
        return Model(self.stages, self._lexicon, about)

    @property
    def names_network(self) -> Stored | None:
        # The network that finds names in its encoder's vectors, which only ready models have.
        return cast(Stored | None, self._about.get("names"))

    def with_names_network(self, network: Stored) -> "Model":
        return Model(self.stages, self._lexicon, self._about | {"names": network})

    def keeping_vectors(self) -> "Model":
        # The same model, whose sentences keep what a table of events would work out again: the
        # status of each frame, and their vectors if its names network can read them.
        keeps = {"keeps_vectors": self.names_network is not None, "keeps_readings": True}
        return Model(self.stages, self._lexicon, self._about | keeps)

    def vectors(self, sentences: Sequence[Sentence]) -> list[Floats]:
        # The vectors that labelling these sentences would give their words.
        return self._role_stage.vectors([self._visible(s, "find").words for s in sentences])

    def __repr__(self) -> str:
        language = f" for {self.language}" if self.language else ""
        stages = ", ".join(stage.kind for stage in self.stages)
        gives = ", ".join(sorted(self.provides))
        needs = ", ".join(sorted(self.requires)) or "words only"
        return f"<whodid.Model{language} ({stages}): reads {needs}; gives {gives}>"

    @property
    def is_trainable(self) -> bool:
        return bool(self.stages) and self.stages[0].is_trainable

    @property
    def rolesets(self) -> Rolesets:
        found = (stage.frame_files for stage in self.stages)
        return next(filter(None, found), Rolesets((), credit=""))

    def with_frames(self, frames: FilePath) -> "Model":
        """A model that also knows your rolesets, which replace any of the same id.

        `frames` is a table of them, a frame file, or a folder or a .tar.gz of frame files.
        """
        rolesets = self.rolesets.extended(Rolesets.read(frames))
        stages = [s if s.frame_files is None else s.with_frame_files(rolesets) for s in self.stages]
        if all(stage.frame_files is None for stage in stages):
            stages.append(Descriptions(rolesets))
        return Model(stages, self._lexicon, self._about)

    def label(
        self,
        sentences: Input,
        *,
        predicates: str | None = None,
        verbs_only: bool = False,
        spans: str = "auto",
        any_language: bool = False,
        abbreviations: Iterable[str] | None = None,
        threads: int | None = None,
    ) -> Iterator[Sentence]:
        """Stream new sentences with frames, in order. The input's senses and roles are not read.

        Args:
            sentences: a text, or an iterable of texts, of lists of words or of `Sentence`s. A
                mapping from ids to texts, such as `{"a1": "Help"}`, also gives each its
                `document`. So do (id, text) pairs, if they cannot be taken for two words.
            predicates: `given` keeps the input's, `find` ignores them. By default they are found
                only in a sentence whose `frames` is None.
            verbs_only: find verbal predicates only.
            spans: `auto` gives each argument one span if the model can; `tree` takes them from the
                model's tree, with continuations; `input-tree` from the input's; `none` gives none.
            any_language: label even what a model of English would refuse as not English.
            abbreviations: your own, such as `["Insp."]`, whose full stop ends no sentence.
        """
        work = self.batch_labeller(predicates, verbs_only, spans)
        count = thread_count(threads)

        def stream() -> Iterator[Sentence]:  # apart, so that a bad argument fails at the call
            given = sentences_of(sentences, abbreviations)
            waiting = batches(self.admitted(given, any_language=any_language))
            for batch in in_threads(work, waiting, count):
                yield from batch

        return stream()

    def batch_labeller(
        self, predicates: str | None, verbs_only: bool, spans: str
    ) -> Callable[[list[Sentence]], list[Sentence]]:
        # Checks the options, and gives the function that labels a batch of admitted sentences.
        one_of("predicates", predicates or "given", ("given", "find"))
        if one_of("spans", spans, SPANS) == "tree" and "tree" not in self._reads | self.provides:
            raise WhodidError(
                "this model has no tree to take spans from",
                "Use `spans='input-tree'` on a file with trees, or train with another `syntax`",
            )
        stages = [stage.only_verbs() if verbs_only else stage for stage in self.stages]
        return partial(self._label_batch, stages, predicates, spans)

    def refusals(
        self, sentences: Iterable[Sentence], *, any_language: bool = False
    ) -> Iterator[tuple[Sentence, WhodidError | None]]:
        # Each sentence, with any reason to refuse it that is plain before the work starts.
        is_choosy = self.language == "en" and not any_language
        for sentence, refusal in judged(sentences) if is_choosy else ((s, None) for s in sentences):
            try:
                check_lengths([sentence] if self._lexicon is not None else [])
            except WhodidError as error:
                refusal = error.with_traceback(None)
            yield sentence, refusal

    def admitted(
        self, sentences: Iterable[Sentence], *, any_language: bool = False
    ) -> Iterator[Sentence]:
        for sentence, refusal in self.refusals(sentences, any_language=any_language):
            if refusal:
                raise refusal
            yield sentence

    def explain(
        self,
        sentence: str | Sequence[str] | Sentence,
        *,
        predicate: int | str | None = None,
        argument: int | str | Span | None = None,
        against: str | None = None,
        predicates: str | None = None,
    ) -> "list[Explanation]":
        """Why `label` gives one sentence its roles. An encoder model cannot tell.

        Args:
            sentence: a text, a list of words or a `Sentence`.
            predicate: its index or its word. By default, every predicate.
            argument: a word's index, a span, or the words. By default, each that got a role or
                whose likeliest label is one.
            against: the role to weigh the outcome against, or `none`. By default, the runner-up.
            predicates: as for `label`.
        """
        from whodid.models import explain

        given = only_sentence(sentence)
        (labelled,) = self.label(given, predicates=predicates, spans="none", threads=1)
        (seen,) = self._before_roles([given], predicates)
        return explain.decisions(self._role_stage, seen, labelled, predicate, argument, against)

    def marginals(
        self, sentence: str | Sequence[str] | Sentence, *, predicates: str | None = None
    ) -> "Marginals":
        """The probabilities of one sentence's roles and arcs, before any is chosen.

        `sentence` is a text, a list of words or a `Sentence`, and `predicates` is as for `label`.
        """
        from whodid.models.marginals import marginals_of

        one_of("predicates", predicates or "given", ("given", "find"))
        (given,) = self.admitted([only_sentence(sentence)], any_language=True)
        require_layers([given], self._reads, "the model was trained to read")
        return marginals_of(self._role_stage, *self._before_roles([given], predicates))

    @property
    def _role_stage(self) -> RoleStage:
        for stage in self.stages:
            if isinstance(stage, RoleStage):
                return stage
        raise WhodidError("this model gives no roles", "Give one that 'whodid train' wrote")

    def _before_roles(self, given: Sequence[Sentence], predicates: str | None) -> list[Sentence]:
        """The sentences as the stage that gives roles sees them."""
        seen = [self._visible(sentence, predicates) for sentence in given]
        for stage in takewhile(lambda stage: not isinstance(stage, RoleStage), self.stages):
            seen = stage.annotate(seen)
        return seen

    def role_marginals(
        self, given: Sequence[Sentence], predicates: str | None
    ) -> list[list[RoleMarginals]]:
        return self._role_stage.marginals(self._before_roles(given, predicates))

    @collection_paused()
    def _label_batch(
        self, stages: list[Stage], predicates: str | None, spans: str, batch: list[Sentence]
    ) -> list[Sentence]:
        """Label a batch, reading each item of a list behind its lead-in if the model can."""
        has_layers = (
            bool(self._reads or self.provides & WORD_LAYERS.keys()) or spans == "input-tree"
        )
        read = batch if has_layers else [behind_lead_in(sentence)[0] for sentence in batch]
        return list(map(_as_given, batch, self._labelled(stages, predicates, spans, read)))

    def _labelled(
        self, stages: list[Stage], predicates: str | None, spans: str, batch: list[Sentence]
    ) -> list[Sentence]:
        require_words(batch)
        require_layers(batch, self._reads, "the model was trained to read")
        labelled = [self._visible(sentence, predicates) for sentence in batch if sentence.words]
        for stage in stages if labelled else ():
            labelled = stage.annotate(labelled)
        results = iter(labelled)
        return [
            self._merged(given, next(results), predicates, spans)
            if given.words
            else replace(given, frames=(), heads=() if "tree" in self.provides else given.heads)
            for given in batch
        ]

    def _visible(self, sentence: Sentence, predicates: str | None) -> Sentence:
        """Only what the model may read: its input layers, and where the predicates are."""
        frames = None
        if predicates == "given" or (predicates is None and sentence.frames is not None):
            frames = tuple(Frame(Predicate(f.predicate.index)) for f in sentence.frames or ())
        layers = {
            name: getattr(sentence, name) for k, name in ALL_LAYERS.items() if k in self._reads
        }
        words = sentence.words
        if self.language == "en":  # given words too, as its training text spelt them
            words = tuple([ESCAPES.get(word) or plain(word) or word for word in words])
        # No stage reads the text, but frames that are made in it need not be copied into it later.
        in_text = {name: getattr(sentence, name) for name in ("text", "start", "offsets", "_shown")}
        return Sentence(words, frames=frames, place=sentence.place, **in_text, **layers)

    def _merged(
        self, given: Sentence, found: Sentence, predicates: str | None, spans: str
    ) -> Sentence:
        """The input with what was predicted. Layers that the model never read pass through."""
        predicted = {
            name: getattr(found, name) for k, name in WORD_LAYERS.items() if k in self.provides
        }
        if "heads" in predicted:
            predicted.setdefault("relations", None)  # the old ones belong to another tree
        if self._about.get("keeps_vectors"):
            predicted["_vectors"] = found._vectors
        frames = with_tree_spans(found, given, spans)
        if given.frames and predicates != "find":
            frames = with_given_lemmas(frames, given, always=has_targets(given))
        frames, readings = with_readings(given.words, frames)
        predicted["_readings"] = readings if self._about.get("keeps_readings") else None
        is_partial = given.partial and predicates != "find"
        is_given = given.heads is not None and "heads" not in predicted
        return replace(given, frames=frames, partial=is_partial, given_tree=is_given, **predicted)

    def save(self, path: FilePath) -> None:
        """Write a folder. A model already there is replaced only once the new one is complete."""
        save_folder(path, self.stored())

    def stored(self) -> Stored:
        lexicon = self._lexicon and self._lexicon.store()
        stages = [{"kind": stage.kind, **stage.store()} for stage in self.stages]
        return {"about": self._about, "lexicon": lexicon, "stages": stages}

    def __reduce__(self) -> tuple[Callable[[Stored], "Model"], tuple[Stored]]:
        """So that it can be sent to another process."""
        return restored, (self.stored(),)


def _as_given(given: Sentence, labelled: Sentence) -> Sentence:
    """An item of a list, with its part of the frames that it has behind its lead-in."""
    if given.with_lead_in is None:
        return labelled
    if labelled.with_lead_in is None:
        frames, readings = labelled.frames or (), labelled._readings
    else:  # it was labelled alone
        given, (whole, _) = labelled, behind_lead_in(labelled)
        frames, readings = with_readings(whole.words, whole.frames or ())[0], None
    item = replace(given, _vectors=labelled._vectors, _readings=readings)
    return with_frames_behind_lead_in(item, frames)


def with_given_lemmas(
    frames: Sequence[Frame], given: Sentence, *, always: bool
) -> tuple[Frame, ...]:
    """Where the model gave none, or `always` for CoNLL-2005, whose scorer pairs frames by them."""
    lemmas = {frame.predicate.index: frame.predicate.lemma for frame in given.frames or ()}
    return tuple(
        replace(frame, predicate=replace(frame.predicate, lemma=lemma))
        if (lemma := lemmas.get(frame.predicate.index)) and (always or not frame.predicate.lemma)
        else frame
        for frame in frames
    )


def restored(stored: Stored) -> Model:
    lexicon = Lexicon.restore(stored["lexicon"]) if stored.get("lexicon") else None
    stages = [stage_class(s["kind"]).restore(s, cast(Lexicon, lexicon)) for s in stored["stages"]]
    model = Model(stages, lexicon, stored.get("about"))
    if model.row_calibration is not None and len(checked_numbers(model.row_calibration)) != 4:
        raise ValueError("the calibration of rows needs four weights")
    return model


def stage_class(name: str) -> type[Stage]:
    """Return the class of a kind of stage. It is imported only now, since some load Numba."""
    if name in STAGE_MODULES:
        import_module(f"whodid.{STAGE_MODULES[name]}")
    if name not in KINDS:
        raise WhodidError(f"the model has a stage of the unknown kind {name!r}", "Upgrade whodid")
    return KINDS[name]
