"""Structured files go to their reader or are refused by name, and prose never is."""

import gzip
import textwrap
import zipfile
from itertools import groupby

import pytest
from commands import run

import whodid
from whodid.formats.markup_signs import markup_format
from whodid.tasks.jobs.sources import files_of

LINE = "The ferry left the pier."
STRUCTURED = [
    ("CSV", f'key,remark\n7,"Late, it left."\n8,{LINE}\n'),
    ("CSV", f"Harbour log\n\nKey;Remark\n;\n7;{LINE}\n8;{LINE}\n"),
    ("CSV", f'"key","remark"\r\n"7","It left.\r\nIt came back."\r\n"8","{LINE}"\r\n'),
    ("CSV", f"id, text\n7, Late, it left.\n8, {LINE}\n"),
    ("CSV", f"7,{LINE}\n8,{LINE}\n"),
    ("CSV", f"key|remark\n7|{LINE}\n"),
    ("TSV", f'key\tremark\n7\t"Go, she said.\n8\t{LINE}\n'),
    ("TSV", f"7\t{LINE}\n8\t{LINE}\n"),
    ("TSV", f"{LINE}\tgood\n{LINE}\tbad\n"),
    ("JSON", f'[{{"body": "{LINE}"}}]'),
    ("JSON", f'{{\n  "body": "{LINE}"\n}}\n'),
    ("JSON", f'[\n "{LINE}",\n "{LINE}"\n]\n'),
    ("JSON", '[["Ferries", "leave"]]\n'),
    ("Markdown", "The ferry left [the pier](https://example.org/pier).\n"),
    ("Markdown", f"# Log\n\n{LINE}\n\n## Monday\n\n{LINE}\n"),
    ("Markdown", f"{LINE}\n\n```sh\nsail --now\n```\n"),
    ("Markdown", f"| Day | Event |\n|---|---|\n| 1 | {LINE} |\n"),
    ("Markdown", f"---\ntitle: Log\n---\n\n{LINE}\n"),
    ("HTML", f"<!doctype html>\n<title>Log</title>{LINE}\n"),
    ("HTML", f'<!-- saved -->\n<div class="log"><p>{LINE}</p></div>\n'),
    ("XML", f"<log>\n<entry>{LINE}</entry>\n</log>\n"),
    ("XML", f'\ufeff<?xml version="1.0"?>\n<s>{LINE}</s>\n'),
    ("ELAN", '<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT VERSION="2.8">\n'),
    ("FLEx", "<document>\n<interlinear-text/>\n</document>\n"),
    ("RTF", f"{{\\rtf1 {LINE}}}"),
    ("SRT", f"12\r\n00:01:00,500 --> 00:01:02,000\r\n{LINE}\r\n"),
    ("WebVTT", f"WEBVTT\n\n01:00.500 --> 01:02.000\n{LINE}\n"),
    ("Toolbox", f"\\ref log.1\n\\tx wela puri\n\\ft {LINE}\n"),
    ("brat", "T1\tVessel 4 9\tferry\nT2\tPlace 19 23\tpier\nR1\tFrom Arg1:T1 Arg2:T2\n"),
    ("LaTeX", f"% log\n\\documentclass[a4paper]{{article}}\n{LINE}\n"),
    ("LaTeX", f"{LINE}\n\\begin{{quote}}\n{LINE}\n\\end{{quote}}\n"),
    ("BibTeX", "@book{log,\n  title = {Ferries}\n}\n"),
    ("TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n'),
    ("CHAT", f"@UTF8\n@Begin\n*MOT:\t{LINE}\n"),
    ("YAML", f"- day: 1\n  event: {LINE}\n"),
    ("YAML", f"id: 1\ntext: {LINE}\n"),
    ("TOML or INI", f'[log]\nevent = "{LINE}"\n'),
    ("reStructuredText", f"{LINE}\n\n.. note::\n   {LINE}\n"),
]
PROSE = [
    "Late, it left.\nLater, it sank.\nThen, we swam.\nCold, we slept.\nDry, we woke.\n",
    "Dear Ines,\nThanks,\n",
    "It took 1,200 cars.\nIt took 3,400 vans.\n",
    "Ferries , boats\nleave , sink\n",
    "<b>Note</b> that it left.\n",
    "<s> it left </s>\n<s> it sank </s>\n<s> we swam </s>\n",
    "<unk> left the pier .\n",
    "<ines> did it leave?\n<olu> it did\n",
    f"# 1 rule\n\n{LINE}\n",
    "# The ferry left\n# the pier.\n#\n# It **never** came back.\n",
    "// The ferry left\n// the pier.\n",
    "#\tThe ferry left\n#\tthe pier.\n",
    "From: Ines\nTo: Olu, Bo\nSubject: ferry\n\n> Did it leave,\n> or not?\n\nIt did.\n",
    "sail:  leaves the pier when\n       the tide turns\nmoor:  ties up\n",
    "ines: did it leave?\nolu: it did\n",
    "Ines:\tDid it leave?\nOlu:\tIt did.\n",
    "Q\tDid it leave?\nA\tIt did.\n",
    "1.\tCast off.\n2.\tSail.\n",
    "•\tCast off\n•\tSail\n",
    "- cast off\n- sail\n",
    f"\t{LINE}\n\t{LINE}\n",
    f"[1] {LINE}\n",
    '["Go," she said.]\n',
    f"{{laughs}} {LINE}\n",
    "`` Go , '' she said , `` now . ''\n",
    f"---\n{LINE}\n---\n",
    "See [the log](log.html).\n" + f"{LINE}\n" * 30,
]


@pytest.mark.parametrize(("name", "text"), STRUCTURED)
def test_content_names_the_format(name, text, tmp_path):
    plain, packed = tmp_path / "log.txt", tmp_path / "log.gz"
    plain.write_bytes(text.encode())
    packed.write_bytes(gzip.compress(text.encode()))
    for path in (plain, packed):
        if name.lower() in whodid.formats.FORMATS:
            assert whodid.formats.open_corpus(path).format == name.lower()
        else:
            with pytest.raises(whodid.WhodidError, match=f"this is {name}, "):
                whodid.read(path)
        assert next(whodid.read(path, "text")).words


@pytest.mark.parametrize(
    ("file", "name"),
    [("a.srt.gz", "SRT"), ("a.TextGrid", "TextGrid")],
)
def test_the_ending_names_the_format(file, name, tmp_path):
    (tmp_path / file).write_bytes((gzip.compress if "gz" in file else bytes)(LINE.encode()))
    with pytest.raises(whodid.WhodidError, match=f"this is {name}, "):
        whodid.read(tmp_path / file)


def test_a_corpus_is_read_whatever_its_ending(tmp_path):
    (tmp_path / "log.json").write_text('{"words": ["Ferries", "leave"]}\n')
    assert next(whodid.read(tmp_path / "log.json")).words == ("Ferries", "leave")


@pytest.mark.parametrize(
    ("member", "content", "name"),
    [
        ("[Content_Types].xml", "<Types/>", "is a zip archive"),
        ("mimetype", "application/epub+zip", "is EPUB"),
        ("mimetype", "application/vnd.oasis.opendocument.presentation", "is OpenDocument"),
    ],
)
def test_archives_are_named(member, content, name, tmp_path):
    with zipfile.ZipFile(tmp_path / "log.txt", "w") as archive:
        archive.writestr(zipfile.ZipInfo(member), content)
    with pytest.raises(whodid.WhodidError, match=name):
        whodid.read(tmp_path / "log.txt")


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_read(text, tmp_path):
    (tmp_path / "log.txt").write_bytes(text.encode())
    assert whodid.formats.open_corpus(tmp_path / "log.txt").format == "text"


@pytest.mark.parametrize("command", ["label", "convert", "check", "cluster", "suggest"])
def test_commands_refuse_a_pipe(command):
    done = run(command, "-", input=dict(STRUCTURED)["SRT"], succeeds=False)
    assert "this is SRT" in done.stdout + done.stderr


def test_projection_and_clustering_take_it_only_as_text(tmp_path):
    (table := tmp_path / "log.txt").write_text(f"7\t{LINE}\n8\t{LINE}\n")
    with pytest.raises(whodid.WhodidError, match="this is TSV"):
        whodid.project(table, table, alignments=[[], []])
    assert "ferry" in {line.word for line in whodid.cluster(table, format="text", threads=1)}


def test_no_document_of_a_treebank_is_refused(shared):
    sentences = whodid.read(shared / "data" / "en" / "dev.conllu")
    documents = [
        [" ".join(s.words) for s in document]
        for _, document in groupby(sentences, lambda s: s.document)
    ]
    texts = [
        text
        for document in documents
        for text in ("\n".join(document), textwrap.fill(" ".join(document)))
    ]
    assert len(texts) > 500
    assert not any(map(markup_format, texts))


def test_a_folders_readme_is_no_part_of_its_corpus(tmp_path):
    (tmp_path / "README.md").write_text("# Herons\n\nSee the [map](map.html).\n")
    (tmp_path / "a.txt").write_text("Herons wade.\n")
    assert files_of([str(tmp_path)]) == [str(tmp_path / "a.txt")]
