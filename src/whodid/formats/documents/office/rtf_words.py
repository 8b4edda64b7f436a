"""The RTF control words that affect the text."""

from whodid.formats.documents.left_out import COMMENTS, EMBEDDED, FORMULAS

# ruff: noqa: SIM905

SIGNS = {
    "\\": "\\",
    "{": "{",
    "}": "}",
    "~": " ",
    "_": "-",
    "bullet": "•",
    "emdash": "\u2014",
    "endash": "\u2013",
    "emspace": " ",
    "enspace": " ",
    "qmspace": " ",
    "tab": " ",
    "line": "\n",
    "page": "\n",
    "column": "\n",
    "lquote": "\u2018",
    "rquote": "\u2019",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwj": "\u200d",
    "zwnj": "\u200c",
}
PARAGRAPH_ENDS = frozenset({"par", "\n", "\r", "sect", "cell", "nestcell", "row", "nestrow"})

# Groups that hold no text of the document, or a second copy of it for older programs.
SKIPPED = frozenset(
    "colortbl filetbl info listoverridetable listtable listtext nonesttables nonshppict "
    "pict pntext pntxta pntxtb revtbl shprslt sp stylesheet tc xe".split()
)
COUNTED = {"annotation": COMMENTS, "object": EMBEDDED, "mmath": FORMULAS}
# A group that opens with \* is skipped, unless it is one of these.
UNDERSTOOD = frozenset("do fldinst footnote pn shpinst ud".split()) | COUNTED.keys()
BOXES = frozenset({"shptxt", "dptxbxtext"})
MARGINS = frozenset("header headerf headerl headerr footer footerf footerl footerr".split())

DOCUMENT_ENCODINGS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
FONT_ENCODINGS = {
    0: "cp1252",
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
    254: "cp437",
    255: "cp850",
}
