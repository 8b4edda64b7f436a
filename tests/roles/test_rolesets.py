import pytest

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.propbank import Alias, Role, Roleset
from whodid.roles.rolesets import Entry, Rolesets
from whodid.runtime.storage import as_files, from_files


@pytest.fixture(params=["built", "restored"])
def rolesets(request):
    roles = Role("0", "PAG", "giver"), Role("1", "PPT", "thing given")
    aliases = Alias("give", "v"), Alias("gift", "n"), Alias("gift", "v"), Alias("make_gift", "l")
    built = Rolesets(
        [
            Roleset("give_up.02", "quit", (Alias("give_up", "v"),), ()),
            Roleset("give.01", "transfer", aliases, roles),
        ]
    )
    stored = from_files(as_files(built.store()), "")
    assert "CC BY-SA 4.0" in stored["credit"]
    return built if request.param == "built" else Rolesets.restore(stored)


def test_senses_by_lemma_and_alias(rolesets):
    assert rolesets.senses("Give") == ("give.01", "give_up.02")
    assert rolesets.senses("give_up") == rolesets.senses("give up") == ("give_up.02",)
    assert rolesets.senses("gift") == ("give.01",)
    assert rolesets.senses("make") == rolesets.senses("") == ()


def test_entries_have_particles_and_parts_of_speech(rolesets):
    assert rolesets.entries("give")[1] == Entry("give_up.02", ("up",), "v")
    assert rolesets.entries("gift") == (Entry("give.01", (), "nv"),)


@pytest.mark.parametrize(
    ("sense", "role", "expected"),
    [
        ("give.01", "ARG0", "giver"),
        ("give.01", "A1", "thing given"),
        ("give.01", "PBArg_1", "thing given"),
        ("give.01", "R-ARG0", "giver (reference)"),
        ("give.01", "C-ARG1-DSP", "thing given (continued)"),
        ("give.01", "ARG4", None),
        ("give.01", "eater", None),
        ("give.99", "ARG0", "agent"),
        ("give.99", "ARGM-TMP", "time"),
        (None, "AM-NEG", "negation"),
    ],
)
def test_describe(rolesets, sense, role, expected):
    frame = Frame(Predicate(1, sense=sense), (Argument(role, head=0),))
    described = rolesets.describe(Sentence(("we", "give"), frames=(frame,)))
    assert described.frames[0].arguments == (Argument(role, head=0, description=expected),)


def test_an_unannotated_sentence_stays_so(rolesets):
    assert rolesets.describe(Sentence(("we",))).frames is None


def test_an_older_model_lists_its_rolesets(rolesets):
    stored = from_files(as_files({"credit": "", "rolesets": list(rolesets)}), "")
    assert list(Rolesets.restore(stored)) == list(rolesets)


@pytest.mark.parametrize("text", [b"[", b"7", b'["a.01", 7, [], []]', b'["a.01", "", [["a"]], []]'])
def test_a_damaged_roleset_is_reported_when_it_is_first_read(text):
    stored = Rolesets(()).store() | {"by_id": {"keys": ["a.01"], "values": text}}
    with pytest.raises(WhodidError, match="damaged"):
        Rolesets.restore(stored).roles("a.01")
