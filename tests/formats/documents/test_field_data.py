"""ELAN and FLEx files."""

import pytest

import whodid


def tier(name, kind, parent, *notes):
    """A note is (id, value, parent's id) or (id, value, first slot, last slot)."""
    marks = [
        f'<REF_ANNOTATION ANNOTATION_ID="{own}" ANNOTATION_REF="{at[0]}">'
        f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></REF_ANNOTATION>"
        if len(at) == 1
        else f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="{own}" TIME_SLOT_REF1="t{at[0]}" '
        f'TIME_SLOT_REF2="t{at[1]}"><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION>"
        for own, value, *at in notes
    ]
    above = f' PARENT_REF="{parent}"' if parent else ""
    body = "".join(f"<ANNOTATION>{mark}</ANNOTATION>" for mark in marks)
    return f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}"{above}>{body}</TIER>'


def elan(*tiers):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{k}" TIME_VALUE="{k}00"/>' for k in range(5))
    kinds = {"same": "Symbolic_Association", "part": "Symbolic_Subdivision", "in": "Included_In"}
    types = [
        f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{k}" CONSTRAINTS="{v}"/>' for k, v in kinds.items()
    ]
    parts = f"<TIME_ORDER>{slots}</TIME_ORDER>", *tiers, *types
    return f"<ANNOTATION_DOCUMENT>{''.join(parts)}</ANNOTATION_DOCUMENT>"


GLOSSING = (
    tier("mb@A", "part", "wd@A", ("m1", "tamo", "w1"), ("m2", "-k", "w1"), ("m3", "keli", "w2")),
    tier("ge@A", "same", "mb@A", ("g1", "goat", "m1"), ("g2", "-PL", "m2"), ("g3", "climb", "m3")),
    tier("ft@A", "same", "ref@A", ("f1", "Goats climb.", "r1")),
    tier("tx@A", "same", "ref@A", ("x1", "tamok keli.", "r1")),
    tier("ref@A", "top", None, ("r1", "story.001", 1, 3)),
    tier("notes", "top", None, ("n1", "A dog barks here.", 0, 1)),
)
FILES = {
    "a.eaf": elan(
        *GLOSSING, tier("wd@A", "part", "tx@A", ("w1", "tamok", "x1"), ("w2", "keli", "x1"))
    ),
    "b.eaf": elan(
        *GLOSSING, tier("wd@A", "in", "ref@A", ("w1", "tamok", 1, 2), ("w2", "keli", 2, 3))
    ),
    "c.flextext": """<document><interlinear-text><paragraphs><paragraph><phrases><phrase>
        <item type="txt">tamok keli.</item><words><word><item type="txt">tamok</item><morphemes>
        <morph><item type="txt">tamo</item><item type="gls">goat</item></morph>
        <morph><item type="txt">-k</item><item type="gls">PL</item></morph></morphemes></word>
        <word><item type="txt">keli</item><item type="gls">climb</item></word></words>
        <item type="gls">Goats climb.</item></phrase></phrases></paragraph></paragraphs>
        </interlinear-text></document>""",
}


@pytest.mark.parametrize("name", FILES)
def test_words_come_with_their_glosses_and_translation(name, tmp_path):
    (path := tmp_path / name).write_text(FILES[name])
    (sentence,) = whodid.read(path)
    assert (sentence.words, sentence.text) == (("tamok", "keli"), "tamok keli.")
    assert sentence.extra["glosses"] == ["goat-PL", "climb"]
    assert sentence.extra["morphemes"][0] == "tamo-k"
    assert sentence.extra["translation"] == "Goats climb."
    assert sentence.morphology[0] == "Gloss=goat|Gloss=PL|Morph=tamo|Morph=k"


def test_speakers_take_turns_and_a_tier_can_be_named(tmp_path):
    tiers = (
        tier("A", "top", None, ("a", "Who. Me?", 2, 3)),
        tier("B", "top", None, ("b", "Go!", 0, 1)),
    )
    (path := tmp_path / "a.eaf").write_text(elan(*tiers))
    assert [s.text for s in whodid.read(path)] == ["Go!", "Who. Me?"]
    assert [s.text for s in whodid.read(path, text_column="b")] == ["Go!"]
    with pytest.raises(whodid.WhodidError, match=r"no tier 'C'. Choose from 'A', 'B'"):
        list(whodid.read(path, text_column="C"))


@pytest.mark.parametrize(
    ("text", "message"), [(elan(), "no utterances"), ("<a>\n<b", "eaf:2: its XML")]
)
def test_a_file_with_nothing_to_read_says_so(text, message, tmp_path):
    (tmp_path / "a.eaf").write_text(text)
    with pytest.raises(whodid.WhodidError, match=message):
        list(whodid.read(tmp_path / "a.eaf"))
