"""Penn Treebank brackets: `(S (NP-SBJ (NNS Owls)) (VP (VBP hunt)))`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from operator import itemgetter
from sys import intern
from typing import NamedTuple

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.phrases import EMPTY, TOP, Phrase, WellFormed, children
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Lines, Output, Reader, Record, too_many_lines
from whodid.formats.columns.phrase_column import WRAPPERS, Node, finished, split_label, too_deep
from whodid.formats.losses import LAYERS, lost_columns, lost_details, lost_layers

NO_TAG = "_"
NOT_A_TREE = ("#", "<", "*x*")  # comments, the Chinese Treebank's markup, copyright notices

# Not \s, since parsers keep a word with spaces together by no-break ones.
_tokens = re.compile(r"[()]|[^() \t\r\n]+").finditer
ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ESCAPES |= {r"\/": "/", r"\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))
_UNFIT = re.compile(r"[\s\0]|\A\Z")
_BALANCE = "Balance the tree's brackets, and write those in words as -LRB- and -RRB-"
_TAG_WORDS = "Write each word with its tag, as in (NP (DT the) (NN owl)), and balance the brackets"


class Parse(NamedTuple):
    """A tree as it is spelled in its file. A parser that fails prints one without leaves."""

    leaves: list[str]
    tags: list[str]
    lines: list[int]  # This is the line number of each leaf.
    phrases: WellFormed
    place: Place


def escaped(text: str) -> str:
    return _UNFIT.sub("_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def unescaped(leaf: str) -> str:
    return _ESCAPE.sub(lambda match: ESCAPES[match[0]], leaf)


class _Stretch(NamedTuple):
    """The lines of one tree, or of several that share a line."""

    text: str
    place: Place
    ends_when: str


def parses(lines: Lines, file: str) -> Iterator[Parse]:
    """Yield a file's trees, however they are spread over lines."""
    return (parse for stretch in _stretches(lines, file) for parse in _parses(*stretch))


def _stretches(lines: Lines, file: str) -> Iterator[_Stretch]:
    # A closed tree waits for a line that is indented no further than its own first. So a bracket
    # too many is reported as that, and not as a tree that lacks its last words.
    tree_lines: list[str] = []
    first = margin = depth = 0
    for number, line in lines:
        text = line.lstrip()
        indent = len(line) - len(text)
        if not text or (depth <= 0 and text.startswith(NOT_A_TREE)):
            if tree_lines:
                tree_lines.append("")
            continue
        may_begin = tree_lines and text[0] == "(" and indent <= margin
        if may_begin and (depth <= 0 or _begins_tree([x[0] for x in islice(_tokens(text), 2)])):
            yield _Stretch(
                "\n".join(tree_lines), Place(file, first), f"the next begins, on line {number}"
            )
            tree_lines = []
        if not tree_lines:
            first, margin, depth = number, indent, 0
        elif number - first >= limits.LONGEST_RECORD:
            raise too_many_lines(Place(file, first))
        tree_lines.append(line.rstrip().replace("\n", " "))
        depth += line.count("(") - line.count(")")
    if tree_lines:
        yield _Stretch("\n".join(tree_lines), Place(file, first), "the input ends")


def _parses(text: str, place: Place, ends_when: str) -> list[Parse]:
    closed: list[Parse] = []
    tree: _OpenTree | None = None
    for number, line in enumerate(text.split("\n"), place.line or 1):
        for token in map(itemgetter(0), _tokens(line.strip())):
            if tree is None:
                if token != "(":
                    raise _stray(token, closed, Place(place.file, number))
                tree = _OpenTree(Place(place.file, number))
            if tree.take(token, number):
                closed.append(tree.parse())
                tree = None
    if tree:
        raise tree.unclosed(ends_when)
    return closed


def _begins_tree(tokens: list[str]) -> bool:
    return len(tokens) > 1 and tokens[0] == "(" and (tokens[1] in WRAPPERS or tokens[1] == "(")


def _stray(token: str, closed: list[Parse], place: Place) -> WhodidError:
    if token == ")":
        tree = f", in the tree that begins on line {closed[0].place.line}" if closed else ""
        return WhodidError(f"a ) closes a bracket that is not open{tree}", _BALANCE, place)
    return WhodidError(
        f"{token[:40]!r} stands outside any tree",
        "Give only Penn trees, such as (S (NP (NNS Owls)) (VP (VBP hunt))), with balanced brackets",
        place,
    )


class _OpenTree:
    """A tree being read token by token.

    Only the token after a bracket's label shows whether the bracket is a word or a phrase.
    """

    def __init__(self, place: Place) -> None:
        self._place = place
        self._nodes: list[Node] = []
        self._leaves: list[str] = []
        self._tags: list[str] = []
        self._lines: list[int] = []
        self._lowest: int | None = None
        self._depth = 0
        self._undecided: list[str] | None = None  # what the latest bracket holds so far

    def take(self, token: str, line: int) -> bool:
        """Add a token, and return whether it ends the tree."""
        contents = self._undecided
        if token == "(":
            if contents is not None:
                self._open_phrase(contents, line)
            self._undecided = []
            return False
        if token != ")":
            if contents is None or len(contents) == 2:
                raise self._error(f"the word {token[:40]!r} has no tag", _TAG_WORDS, line)
            contents.append(token)
            return False
        if contents is not None:
            self._add_leaf(contents, line)
            self._undecided = None
        elif self._lowest is not None:
            node = self._nodes[self._lowest]
            node[2], self._lowest = len(self._leaves), node[3]
            self._depth -= 1
        return self._lowest is None

    def _open_phrase(self, contents: list[str], line: int) -> None:
        if len(contents) == 2:
            cause = (
                f"the bracket ({contents[0][:40]} {contents[1][:40]} is not closed after its word"
            )
            raise self._error(cause, _TAG_WORDS, line)
        if not contents and self._nodes:
            raise self._error("a bracket inside the tree has no label", _BALANCE, line)
        self._depth += 1
        if self._depth > limits.DEEPEST_TREE:
            raise too_deep(self._place)
        label, functions, coindex = split_label(contents[0] if contents else "")
        start = len(self._leaves)
        self._nodes.append([label, start, start, self._lowest, functions, coindex])
        self._lowest = len(self._nodes) - 1

    def _add_leaf(self, contents: list[str], line: int) -> None:
        if len(contents) < 2:
            labels = {*contents, *(node[0] for node in self._nodes)}
            if self._leaves or not labels <= WRAPPERS:
                cause = f"the bracket ({''.join(contents)[:40]}) holds no word"
                raise self._error(cause, _BALANCE, line)
        elif contents[0] == EMPTY:
            at = len(self._leaves)
            self._nodes.append([EMPTY, at, at, self._lowest, (), "", contents[1]])
        else:
            self._tags.append(intern(contents[0]))
            self._leaves.append(contents[1])
            self._lines.append(line)

    def parse(self) -> Parse:
        if self._leaves and self._nodes:
            phrases = finished(self._nodes, len(self._leaves))
        else:
            phrases = flat_tree(len(self._leaves))
        return Parse(self._leaves, self._tags, self._lines, phrases, self._place)

    def unclosed(self, before: str) -> WhodidError:
        return WhodidError(f"this tree is not closed when {before}", _BALANCE, self._place)

    def _error(self, cause: str, remedy: str, line: int) -> WhodidError:
        return WhodidError(cause, remedy, Place(self._place.file, line))


def flat_tree(length: int) -> WellFormed:
    return WellFormed([Phrase(TOP, 0, length, None)])


def bracketed(sentence: Sentence) -> str:
    """Return the sentence's tree in Penn brackets, on one line."""
    phrases = sentence.phrases
    if phrases is None:
        raise WhodidError(
            "this sentence has no constituent tree",
            "Use a file with a parse column, or give its trees with `treebank`",
            sentence.place,
        )
    tags = sentence.tags or (NO_TAG,) * len(sentence.words)
    below, pieces = children(phrases), []
    pending: list[int | None] = [0]  # None closes a phrase
    while pending:
        node = pending.pop()
        if node is None:
            pieces.append(")")
        elif (word := node - len(phrases)) >= 0:
            tag = NO_TAG if tags[word] == EMPTY else escaped(tags[word])
            pieces.append(f" ({tag} {escaped(sentence.words[word])})")
        elif (empty := phrases[node].empty) is not None:
            pieces.append(f" ({EMPTY} {escaped(empty)})")
        else:
            pieces.append(f" ({escaped(phrases[node].full_label)}")
            pending += [None, *reversed(below[node])]
    return "".join(pieces)[1:]


def open_ptb(file: Input) -> Reader:
    def records() -> Iterator[Record]:
        for text, place, ends_when in _stretches(file.raw(), file.name):
            yield Record(text, place, partial(_sentences, ends_when), text.count("(") // 2 + 1)

    return Reader(records, lambda: False)


def _sentences(ends_when: str, text: str, place: Place) -> list[Sentence]:
    return [
        Sentence(
            tuple(intern(unescaped(leaf)) for leaf in parse.leaves),
            tags=None if set(parse.tags) == {NO_TAG} else tuple(parse.tags),
            phrases=parse.phrases,
            place=parse.place,
        )
        for parse in _parses(text, place, ends_when)
    ]


def write_ptb(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    unsupported = [layer for layer in LAYERS if layer not in ("words", "tags", "phrases")]
    for sentence in sentences:
        if not sentence.words:
            out.drop("sentences without words")
            continue
        text = bracketed(sentence)
        out.drop(
            *([] if sentence.frames is None else ["frames"]),
            *lost_layers(sentence, unsupported),
            *lost_details(sentence, ()),
            *lost_columns(sentence),
        )
        if any(map(_UNFIT.search, sentence.words)):
            out.warn("'_' stands for white space in a word")
        yield text + "\n"
