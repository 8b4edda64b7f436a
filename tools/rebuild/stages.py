"""Every stage of `make models`, with its settings.

A stage is a name, the function that does its work, the stages whose results it needs, and settings.
"""

from rebuild import multilingual, packaging, students, teachers
from rebuild.corpora import DATA, prepare_corpora
from rebuild.fitting import Plan
from rebuild.foreign import prepare_foreign
from rebuild.labelling import label_shards
from rebuild.lexicon import prepare_lexicon
from rebuild.linking import build_table
from rebuild.names import add_names
from rebuild.negation import NEGATIONS, prepare_negations
from rebuild.packaging import GOLD_CREDIT
from rebuild.projection import project_roles
from rebuild.prototypes import add_prototypes
from rebuild.running import Stage
from rebuild.scoring import score_english, score_multilingual
from rebuild.students import Shape
from rebuild.text import WRITTEN, prepare_text, prepare_written
from rebuild.variants import Shares
from rebuild.written_names import PASSAGES
from whodid.families.encoder.widths import Widths

LARGE_ENCODER, BASE_ENCODER = "FacebookAI/roberta-large", "FacebookAI/roberta-base"
LICENCE = "under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/)"
SMALL_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
LESSONS_CREDIT = (
    "Also trained on the trees and entity types of GUM (Zeldes, 2017; CC BY 4.0), and on "
    "model-labelled text, whose sources the manual's page on the models lists."
)
STUDENT_CREDIT = (
    f"{GOLD_CREDIT} {LESSONS_CREDIT} Fine-tuned from {SMALL_ENCODER} (Wang et al., 2022), which is "
    "under the MIT licence."
)
# Running text shows the common senses, and the other two sets show every sense alike.
SENSE_WEIGHTS = {"ewt": 0.3, "masc": 0.3, "examples": 0.2, "written": 0.2}
NAMES = {
    "encoder": SMALL_ENCODER,
    "raw_words": {"news": 130_000, "encyclopedia": 70_000, "incidents": 50_000}
    | {"manuals": 45_000, "science": 40_000, "finance": 35_000, "legal": 30_000},
    "finder_epochs": 7,
    "linkers": 4,
    # The first round reads widely, and the second dwells on the corpora with real pronouns.
    "rounds": [
        (4, 2e-3, {"gum": 1, "written": 1, "rewritten": 1, "litbank": 0.6, "gap": 1, "raw": 2}),
        (2, 1e-3, {"gum": 2, "written": 2, "rewritten": 1, "litbank": 0.2, "gap": 0.5, "raw": 0.3}),
    ],
}
# GUM's dev split is too small to choose the first, so a network was trained without a quarter of
# the train split, and scored on both. The second is from dev alone.
NAME_THRESHOLDS = {"english": 0.57, "english-fast": 0.62}


def on_gold(name: str, batches: str, **settings: object) -> Stage:
    return Stage(name, teachers.train_on_gold, "corpora", "lexicon", batches, **settings)


def with_prototypes(name: str, trained: str) -> Stage:
    needs = trained, "corpora", "written"
    return Stage(name, add_prototypes, *needs, most_examples=12, dev_weights=SENSE_WEIGHTS)


def student(name: str, shape: Shape, plan: Plan) -> Stage:
    settings = {"encoder": SMALL_ENCODER, "shape": shape, "plan": plan}
    return Stage(name, students.distil, "corpora", "lexicon", "small-batches", **settings)


def taught_further(name: str, batches: str, trained: str, encoder: str, plan: Plan) -> Stage:
    needs = "corpora", "lexicon", batches, trained
    return Stage(name, students.teach_further, *needs, encoder=encoder, plan=plan)


def lesson_batches(name: str, **settings: object) -> Stage:
    return Stage(name, students.prepare_lesson_batches, "lexicon", "lessons", **settings)


def projected_round(
    name: str, sentences: str, trained: str, english_copies: dict[str, float], plan: Plan
) -> list[Stage]:
    """Return the stages that project roles to `sentences`, and go on from `trained` with them."""
    lessons, batches = f"{name}-lessons", f"{name}-batches"
    return [
        Stage(lessons, project_roles, sentences, "lessons"),
        Stage(
            batches,
            multilingual.prepare_projected_batches,
            *("lexicon", "lessons", lessons, "negations"),
            encoder=MULTILINGUAL_ENCODER,
            pieces=768,
            english_copies=english_copies,
            negation_copies=2,
            parts=4,
        ),
        taught_further(f"{name}-round", batches, trained, MULTILINGUAL_ENCODER, plan),
    ]


def finishing(name: str, trained: str, credit: str) -> list[Stage]:
    """Return the stages that make the ready English model `name` from a trained one."""
    calibrated, scored, named = f"calibrate-{name}", f"score-{name}", f"names-{name}"
    stages = [
        Stage(calibrated, packaging.calibrate, trained, "corpora", credit=credit),
        Stage(scored, score_english, calibrated, "corpora"),
    ]
    # The large model borrows the names of `english`, which adds little to its time.
    if name != "english-large":
        sources = [DATA / "coref", DATA / "genres", PASSAGES]
        settings = NAMES | {"threshold": NAME_THRESHOLDS[name]}
        stages += [Stage(named, add_names, calibrated, reads=sources, **settings)]
    finished = calibrated if name == "english-large" else named
    package = Stage(f"package-{name}", packaging.package_english, finished, scored, ready_name=name)
    return [*stages, package]


PREPARING = [
    Stage("corpora", prepare_corpora, reads=[DATA / "en", DATA / "extra", DATA / "coref"]),
    Stage("written", prepare_written, "corpora", reads=[WRITTEN], one_in_dev=12),
    Stage(
        "lexicon",
        prepare_lexicon,
        *("corpora", "written"),
        encoders=[LARGE_ENCODER, BASE_ENCODER, SMALL_ENCODER, MULTILINGUAL_ENCODER],
    ),
    Stage(
        "text",
        prepare_text,
        *("corpora", "lexicon"),
        reads=[DATA / "genres", DATA / "raw/en.txt.gz", DATA / "ntrex"],
        mined_a_sense=20,
    ),
    Stage(
        "foreign", prepare_foreign, reads=[DATA / "treebanks", DATA / "parallel", DATA / "ntrex"]
    ),
]

TEACHING = [
    Stage(
        "gold-batches",
        teachers.prepare_gold_batches,
        "lexicon",
        encoder=LARGE_ENCODER,  # which splits words as the base encoder does
        pieces=2048,
        parts=36,
        every={
            "ewt-train": 6,
            "masc-train": 6,
            "written-train": 12,
            "examples-train": 18,  # they are long, and teach one frame each
            "gum-train": 36,
        },
    ),
    on_gold(
        "teacher",
        "gold-batches",
        encoder=LARGE_ENCODER,
        layers=22,
        low_rank=32,
        plan=Plan(4000, pace=1.0),
        context_layers=(9, 13),
    ),
    on_gold(
        "teacher-whole",
        "gold-batches",
        encoder=LARGE_ENCODER,
        layers=22,
        low_rank=None,
        plan=Plan(4000, pace=1.0, checks=4, seed=1),
        context_layers=(9, 13),
    ),
    on_gold(
        "teacher-base",
        "gold-batches",
        encoder=BASE_ENCODER,
        layers=12,
        low_rank=32,
        plan=Plan(4000, pace=1.0, seed=2),
        context_layers=(8, 11),
    ),
    with_prototypes("prototypes", "teacher"),
    with_prototypes("prototypes-whole", "teacher-whole"),
    Stage(
        "compare-teachers",
        teachers.compare_teachers,
        *("corpora", "teacher", "teacher-whole", "teacher-base"),
    ),
    Stage(
        "lessons",
        label_shards,
        *("text", "prototypes", "prototypes-whole"),
        variants=Shares(questions=1.0, lists=0.08, insertions=0.15),
    ),
]

MULTILINGUAL = [
    Stage(
        "first-batches",
        multilingual.prepare_first_batches,
        *("lexicon", "foreign"),
        encoder=MULTILINGUAL_ENCODER,
        pieces=2048,
        parts=16,
    ),
    on_gold(
        "first-round",
        "first-batches",
        encoder=MULTILINGUAL_ENCODER,
        layers=10,
        low_rank=48,
        plan=Plan(3200, pace=1.0),
        context_layers=(7, 8),
    ),
    Stage("linked", multilingual.link_words, "foreign", "first-round"),
    Stage("negations", prepare_negations, "corpora", reads=[NEGATIONS]),
    *projected_round(
        "second",
        "linked",
        "first-round",
        {"ewt": 0.4, "masc": 0.5, "written": 0.3},
        Plan(2000, pace=0.8, checks=2),
    ),
    Stage(
        "proposed", multilingual.propose_roles, "linked", "lessons", "second-round", one_in_news=8
    ),
    *projected_round(
        "third",
        "proposed",
        "second-round",
        {"ewt": 1, "masc": 1, "examples": 0.2, "written": 0.6, "text": 0.04},
        Plan(8000, pace=0.7, checks=4),
    ),
    Stage(
        "calibrate-multilingual",
        packaging.calibrate_multilingual,
        *("third-round", "second-lessons"),
        thresholds=(0.4, 0.4),  # under a half, since it is less sure in an untaught language
        credit=f"The multilingual model of whodid, {LICENCE}. {GOLD_CREDIT} {LESSONS_CREDIT} Also "
        "trained on Universal Dependencies treebanks (CC BY-SA 3.0 and 4.0) and on NTREX-128 "
        "(Federmann et al., 2022; CC BY-SA 4.0), with model-labelled roles. A low-rank delta over "
        f"{MULTILINGUAL_ENCODER} (Conneau et al., 2020), which is under the MIT licence.",
    ),
    Stage("score-multilingual", score_multilingual, "calibrate-multilingual"),
    Stage(
        "package-multilingual",
        packaging.package_multilingual,
        *("calibrate-multilingual", "score-multilingual"),
    ),
]

ENGLISH = [
    lesson_batches(
        "small-batches",
        encoder=SMALL_ENCODER,
        pieces=6144,
        copies={"text": 1, "ewt": 2, "masc": 2, "examples": 2, "written": 3, "gum": 2},
        finishing_copies={
            "ewt": 2,
            "masc": 2,
            "examples": 1,
            "written": 2,
            "gum": 0.5,
            "text": 0.05,
        },
    ),
    student(
        "english",
        Shape(layers=8, inner_width=1024, widths=Widths(pair=128, arc=64)),
        Plan(7200, pace=2.2, finishing_share=0.07),
    ),
    *finishing("english", "english", f"The English model of whodid, {LICENCE}. {STUDENT_CREDIT}"),
    student(
        "english-fast",
        Shape(layers=3, inner_width=768, widths=Widths(pair=96, arc=48, boundary=24)),
        Plan(7680, pace=2.2, finishing_share=0.07),
    ),
    *finishing(
        "english-fast",
        "english-fast",
        f"The fast English model of whodid, {LICENCE}. {STUDENT_CREDIT}",
    ),
    Stage("linking", build_table, "calibrate-english", reads=[DATA / "genres"]),
    lesson_batches(
        "large-batches",
        encoder=LARGE_ENCODER,
        pieces=4096,
        copies={"text": 0.8, "ewt": 2, "masc": 2, "examples": 1, "written": 1},
        finishing_copies={},
    ),
    taught_further(
        "english-large", "large-batches", "teacher", LARGE_ENCODER, Plan(4096, pace=1.0)
    ),
    with_prototypes("prototypes-large", "english-large"),
    *finishing(
        "english-large",
        "prototypes-large",
        f"The large English model of whodid, {LICENCE}. {GOLD_CREDIT} {LESSONS_CREDIT} A low-rank "
        f"delta over {LARGE_ENCODER} (Liu et al., 2019), which is under the MIT licence.",
    ),
]

STAGES = [*PREPARING, *TEACHING, *ENGLISH, *MULTILINGUAL]
