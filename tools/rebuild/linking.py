"""Learn which roles of each roleset stand as its subject and its object, and write the table.

The evidence is EWT's gold trees, the examples of the frame files, MASC, and sentences from the
genres that a model labels. The table holds only role numbers, and none of the text.
"""

import gzip
import re
from collections import Counter, defaultdict
from itertools import chain, pairwise
from pathlib import Path

import whodid
from rebuild.corpora import DATA
from rebuild.running import MODEL
from whodid.families.encoder.inflection import regular_forms
from whodid.tasks.events.cells import cell_of
from whodid.tasks.events.clauses import clause_of
from whodid.tasks.events.linking import (
    FILE,
    NO_OBJECT_FUNCTIONS,
    Linking,
    default_linking,
    role_numbers,
)
from whodid.tasks.events.merging import events_of
from whodid.tasks.events.participles import participles
from whodid.tasks.events.wording import Wording
from whodid.text.sentences import split_text

HEADER = """\
# Which roles of a roleset stand as its verb's subject and object. `make models` writes this.
# Learnt from PropBank's annotation of the English Web Treebank and MASC, the examples of PropBank's
# frame files, UD English-EWT, and model-labelled text. Under CC BY-SA 4.0.
# A roleset that is not listed has its lowest role as the subject and the next as the object.
# roleset, its roles, subjects with an object, objects, subjects without an object
"""
SUBJECT, OBJECT, INTRANSITIVE, COMPLEMENT = "subject", "object", "intransitive", "complement"
TREE_WEIGHT, GOLD_WEIGHT, LABELLED_WEIGHT = 2.0, 1.0, 0.5
LEAST_WEIGHT, LEAST_SHARE = 1.0, 0.02  # for a role to be listed in a place
ENOUGH_USES = 15  # a verb with this many gold uses needs no more evidence
SENTENCES_A_VERB, LONGEST_SENTENCE = 10, 200  # the latter in characters
USUAL_SHARE = 0.5  # of a verb's uses, that an amount must have to be its object: "cost", not "rise"
ALONE_SHARE = 0.12  # of its uses as an object, for a role to be an intransitive subject too
COPULAS = {"be.01", "become.01"}  # which the treebank does not tag as verbs, or seldom
STARTS_NOUN_PHRASE = re.compile(
    r"(?:an?|the|this|these|those|some|any|all|no|my|your|his|her|its|our|their|it|him|them|me|us"
    r"|you|one|two|three|\$|\d.*)"
)


def build_table(folder: Path, labeller: Path) -> None:
    """Gather the evidence, learn each roleset's linking, and write the package's table."""
    model = whodid.load(labeller / MODEL)
    rolesets = model.rolesets
    evidence = defaultdict(Counter)
    add(evidence, uses_in_trees(whodid.read(DATA / "en/train.conllu")), TREE_WEIGHT)
    for path in [*sorted(DATA.glob("extra/examples/*")), *DATA.glob("extra/masc/*train*")]:
        add(evidence, uses_in_word_order(whodid.read(path), rolesets), GOLD_WEIGHT)
    wanted = sentences_with_rare_verbs(DATA / "genres", evidence, rolesets)
    labelled = model.label(wanted, any_language=True, threads=1)
    add(evidence, uses_in_word_order(labelled, rolesets), LABELLED_WEIGHT)

    lines = []
    for roleset in sorted(rolesets):
        linking = learnt_linking(roleset, evidence[roleset.id])
        if linking != default_linking(roleset):
            places = ("".join(role[3:] for role in roles) for roles in linking)
            lines.append("\t".join([roleset.id, role_numbers(roleset), *places]) + "\n")
    FILE.write_text(HEADER + "".join(lines), encoding="utf-8")


def add(evidence, uses, weight):
    for sense, place, role in uses:
        evidence[sense][place, role] += weight


def uses_in_trees(sentences):
    """Yield a sense, a place and a role for each argument that a gold tree gives such a place."""
    for sentence in sentences:
        for frame in sentence.frames or ():
            verb, sense = frame.predicate.index, frame.predicate.sense
            if sentence.tags[verb] != "VERB" and not sentence.tags[verb].startswith("VB"):
                continue
            roles = {
                sentence.relations[argument.head]: argument.role.removeprefix("R-")
                for argument in frame.arguments
                if sentence.heads[argument.head] == verb and argument.role[-1] in "0123456A"
                if not argument.role.startswith("C-")
            }
            places = dict.fromkeys(("obj", "iobj", "ccomp", "nsubj:pass"), OBJECT)
            has_object = not places.keys().isdisjoint(roles)
            places |= {"obl:agent": SUBJECT, "xcomp": COMPLEMENT}
            if has_object or "xcomp" not in roles:
                places["nsubj"] = places["csubj"] = SUBJECT if has_object else INTRANSITIVE
            yield from ((sense, places[name], roles[name]) for name in roles if name in places)


def uses_in_word_order(sentences, rolesets):
    """Yield the same from sentences with no tree, where the order of words leaves no doubt."""
    for sentence in sentences:
        wording = Wording(sentence)
        for event in events_of(wording, rolesets):
            cells = [cell_of(participant, wording) for participant in event.participants]
            clause, sense = clause_of(event, cells, wording), event.sense
            if event.support or not may_be_verb(event.predicate.text.lower(), sense, rolesets):
                continue
            objects = [
                cell
                for cell in clause.objects[:2]
                if STARTS_NOUN_PHRASE.fullmatch(wording.words[cell.start]) or clause.is_finite
            ]
            if clause.voice == "passive":
                if clause.subject:
                    yield sense, OBJECT, clause.subject.role
                if clause.by_phrase and clause.subject:
                    yield sense, SUBJECT, clause.by_phrase.role
            elif clause.voice == "active":
                bare = [c for c in cells if c.participant.is_numbered and not c.preposition]
                yield from ((sense, OBJECT, cell.role) for cell in objects)
                if clause.subject and objects:
                    yield sense, SUBJECT, clause.subject.role
                elif clause.is_finite and bare == [clause.subject]:
                    yield sense, INTRANSITIVE, clause.subject.role


def may_be_verb(word, sense, rolesets):
    """Tell whether a word can be a verb of a roleset, as "bought" and "buy" can and "sale" not."""
    aliases = rolesets[sense].aliases if sense in rolesets else ()
    verbs = {text.split("_")[0] for text, pos in aliases if pos == "v"}
    others = {text + ending for text, pos in aliases if pos != "v" for ending in ("", "s")}
    return word not in others or any(word in (verb, *regular_forms(verb)) for verb in verbs)


def sentences_with_rare_verbs(folder, evidence, rolesets):
    """Yield a few short sentences for each verb that the gold frames seldom use."""
    uses = Counter()
    for roleset in rolesets:
        for alias in roleset.aliases:
            if alias.pos == "v" and alias.text.isalpha():
                uses[alias.text] += sum(evidence[roleset.id].values()) / 2
    rare = [verb for verb in uses if uses[verb] < ENOUGH_USES]
    verb_of = {form: verb for verb in rare for form in (*regular_forms(verb), *participles(verb))}
    taken = Counter()
    for path in sorted(folder.glob("*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as paragraphs:
            texts = chain.from_iterable(
                re.split(r"(?<=[a-z][.!?]) (?=[A-Z])", p) for p in paragraphs
            )
            for text in texts:
                words = re.findall(r"[\w$]+", text.lower()) if len(text) < LONGEST_SENTENCE else []
                verbs = {
                    verb_of[word]
                    for word, following in pairwise(words)
                    if word in verb_of and taken[verb_of[word]] < SENTENCES_A_VERB
                    if word.endswith("ed") or STARTS_NOUN_PHRASE.fullmatch(following)
                }
                if verbs:
                    taken.update(verbs)
                    yield from split_text(text.strip())


def learnt_linking(roleset, counts):
    """Return a roleset's linking. Its default counts as one use, so rare verbs keep it."""
    default = default_linking(roleset)
    functions = {f"ARG{role.number}": role.function for role in roleset.roles}
    counts = counts.copy()
    for place, roles in zip((SUBJECT, OBJECT, INTRANSITIVE), default, strict=True):
        counts.update({(place, role): LEAST_WEIGHT for role in roles})

    def ranked(place):
        weights = {role: counts[place, role] for role in functions}
        least = max(LEAST_WEIGHT, LEAST_SHARE * sum(weights.values()))
        return sorted((r for r in weights if weights[r] >= least), key=lambda r: (-weights[r], r))

    def is_object(role):
        if role in ("ARG0", "ARGA") or role == subjects[0]:
            return False
        if functions[role] not in NO_OBJECT_FUNCTIONS or role == "ARG1":
            return True
        if functions[role] != "EXT" and subjects[0] == "ARG0":
            return False
        uses = sum(
            weight for (place, _), weight in counts.items() if place in (SUBJECT, INTRANSITIVE)
        )
        is_usual = counts[OBJECT, role] > USUAL_SHARE * uses
        return is_usual and counts[COMPLEMENT, role] < counts[OBJECT, role] / 2

    # Whoever acts is preferred to an instrument, however seldom the verb names them.
    subjects = sorted(ranked(SUBJECT) or default.subjects, key=lambda r: (r != "ARGA", r != "ARG0"))
    if "ARG0" in functions and "ARG0" not in subjects:
        subjects.insert(0, "ARG0")
    objects = () if roleset.id in COPULAS else tuple(filter(is_object, ranked(OBJECT)))
    intransitive = [
        role
        for role in sorted(ranked(INTRANSITIVE))
        if role == subjects[0] or counts[INTRANSITIVE, role] > ALONE_SHARE * counts[OBJECT, role]
    ]
    return Linking(tuple(subjects), objects, tuple(intransitive))
