"""FLEx's interlinear texts."""

import pytest

import whodid

TEXT = """<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text><item type="title">Goats</item><paragraphs><paragraph>
<phrases><phrase begin-time-offset="1000" end-time-offset="4000" speaker="A">
  <item type="txt">tamok akeli.</item><words>
  <word><item type="txt">tamok</item><morphemes>
    <morph><item type="txt">tamo</item><item type="msa">n</item>
      <item type="gls" lang="en">goat</item><item type="gls" lang="es">cabra</item></morph>
    <morph><item type="txt">-k</item><item type="gls" lang="en">PL</item></morph></morphemes></word>
  <word><item type="txt">akeli</item><item type="gls" lang="en">climbed</item><morphemes>
    <morph><item type="txt">a-</item><item type="gls" lang="en">PFV</item></morph>
    <morph><item type="txt">keli</item></morph></morphemes><item type="pos">v</item></word>
  </words>
  <item type="gls" lang="en">Goats climbed.</item><item type="gls" lang="es">Subieron.</item>
</phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""


@pytest.mark.parametrize("name", ["a.flextext", "a.xml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_phrase_has_its_glosses_translations_and_times(name, encoding, tmp_path):
    (path := tmp_path / name).write_text(TEXT, encoding)
    (sentence,) = whodid.read(path)
    assert (sentence.words, sentence.text) == (("tamok", "akeli"), "tamok akeli.")
    assert (sentence.document, sentence.tags) == ("Goats", ("n", "v"))
    assert sentence.extra == {
        "morphemes": ["tamo-k", "a-keli"],
        "glosses": ["goat-PL", "climbed (PFV-?)"],
        "glosses:es": ["cabra-?", ""],
        "translation": "Goats climbed.",
        "translation:es": "Subieron.",
        "speaker": "A",
        "begin_ms": 1000,
        "end_ms": 4000,
    }
    assert sentence.morphology[0] == "Gloss=goat|Gloss=PL|Morph=tamo|Morph=k"
    assert sentence.morphology[1] == "Gloss=climbed|Gloss=PFV|Morph=a|Morph=keli"
