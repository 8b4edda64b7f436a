import pytest

from whodid import Argument, Frame, Predicate, Sentence, WhodidError, score
from whodid.core.spelling import standard_role
from whodid.metrics.role_maps import read_role_map


def corpus(*roles):
    frames = (Frame(Predicate(1), (Argument(role, head=0),)) for role in roles)
    return [Sentence(("Owls", "hoot"), frames=(frame,)) for frame in frames]


@pytest.mark.parametrize(
    "spellings",
    [
        "ARG0 A0 Arg0 PBArg_0 arg0-agt",
        "ARGM-TMP AM-TMP ArgM-TMP Argm-TMP PBArgM_tmp argM-tmp",
        "ARGM-PRP AM-PNC PBArgM_pnc argM-fin",
        "R-ARGM-LOC R-AM-LOC",
        "C-ARG1-DSP C-A1-DSP",
        "ARGA AA",
        *("Agent", "ADV", "V", "Arm", "argL-null"),
    ],
)
def test_spellings(spellings):
    assert {standard_role(role) for role in spellings.split()} == {spellings.split()[0]}


def test_two_spellings_are_matched_and_the_report_says_so():
    scores = score(corpus("PBArg_2", "PBArg_0", "PBArgM_tmp"), corpus("A1", "A0", "AM-TMP"))
    correct = {role: counts.correct for role, counts in scores.roles.items()}
    assert correct == {"ARG0": 1, "ARG1": 0, "ARG2": 0, "ARGM-TMP": 1}
    assert "built-in mapping" in str(scores) and "|roles:respelled" in str(scores)
    assert scores.to_dict()["method"]["respelled"]


@pytest.mark.parametrize("roles", [("arg1-pat", "arg1-tem"), ("ARGM-PNC", "ARGM-PRP")])
def test_one_spelling_is_scored_literally(roles):
    scores = score(corpus(*roles), corpus(*reversed(roles)))
    assert scores.arguments.correct == 0 and tuple(scores.roles) == roles
    assert "respelled" not in str(scores)


def test_a_mapping_applies_once_to_both_sides_before_respelling():
    mapping = {"Agent": "ARG0", "ARG0": "never", "A3": "A2"}
    scores = score(corpus("A0", "R-A0", "A3"), corpus("Agent", "R-Agent", "A2"), role_map=mapping)
    assert scores.arguments.f1 == 100
    assert scores.to_dict()["mapped_roles"] == {"A3": "A2", "Agent": "ARG0"}
    assert "'Agent' as 'ARG0'" in str(scores) and "|role-map:" in str(scores.method)


def test_swapped_columns_give_the_same_score():
    gold, system = corpus("A0", "R-A0", "A1"), corpus("Agent", "R-Agent", "Agent")
    for mapping in {"Agent": "ARG0"}, {"ARG0": "Agent"}:
        assert score(gold, system, role_map=mapping).arguments.correct == 2


def test_systems_in_different_spellings_can_be_compared():
    gold = corpus("A0", "A1")
    assert score(gold, corpus("ARG0", "ARG1")).compare(score(gold, gold)).difference == 0


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# ours\r\nAgent   A0\r\n\r\nTime AM-TMP # when",
        '"Agent","A0",\n"Time","AM-TMP",\n,,\n',
        "Agent;A0\nTime\tAM-TMP\n",
        '// ours\n{"Agent": "A0",\n "Time": "AM-TMP"}',
        "Our roles\t\n\t\nAgent\tA0\nTime\tAM-TMP\n",
        'Roles,,\nNew name,Notes,Old name\nA0,"who, or what",Agent\nAM-TMP,,Time\n',
        "from to\nAgent A0\nTime -> AM-TMP\n",
    ],
)
def test_mapping_files_as_people_save_them(text, tmp_path):
    (tmp_path / "map").write_bytes(text.encode())
    assert read_role_map(tmp_path / "map") == {"Agent": "A0", "Time": "AM-TMP"}


@pytest.mark.parametrize(
    "text, message",
    [
        ("A B\nC\n", "map:2: 'C' is not a pair"),
        ("A B\nA C\n", "map:2: A is renamed both B and C"),
        ('{"A": 1}', "has 'A': 1"),
        ('{"A":\n', "map:1: this is not JSON"),
        ("\n", "is empty"),
    ],
)
def test_bad_mapping_files(text, message, tmp_path):
    (tmp_path / "map").write_text(text)
    with pytest.raises(WhodidError, match=message):
        score(corpus("A"), corpus("A"), role_map=tmp_path / "map")
