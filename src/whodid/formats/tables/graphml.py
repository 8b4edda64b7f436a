"""Triples as a directed graph in GraphML, for Gephi, NetworkX and Cytoscape."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape, quoteattr

from whodid.formats.base import Output
from whodid.formats.tables.rows import Rows, as_text

_TYPES = {"string": "string", "int64": "long", "float64": "double"}
_ENDS = ("subject", "object")
_RESERVED = ("id", "key", "label", "weight")  # Gephi or NetworkX give these a meaning of their own
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="edgelabel" for="edge" attr.name="label" attr.type="string"/>
"""


def as_graphml(rows: Rows, columns: Mapping[str, str], out: Output) -> Iterator[str]:
    """Yield a graph with a node for each distinct text, and an edge for each triple.

    An edge is labelled with its relation, and has the row's other columns as attributes.
    """
    keys = {name: f"e{number}" for number, name in enumerate(columns) if name not in _ENDS}
    yield _OPENING
    for name, key in keys.items():
        title = quoteattr(_legal(f"input_{name}" if name.lower() in _RESERVED else name))
        kind = _TYPES[columns[name]]
        yield f'<key id="{key}" for="edge" attr.name={title} attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    written: set[bytes] = set()  # digests take less memory than whole clauses would
    for number, row in enumerate(rows):
        ends = [_legal(row[end]) for end in _ENDS if row[end] is not None]
        for text in ends:
            if (digest := hashlib.blake2b(text.encode(), digest_size=12).digest()) not in written:
                written.add(digest)
                yield f"<node id={quoteattr(text)}>{_data('label', text)}</node>\n"
        if len(ends) == 1:
            out.drop("the relations of triples that have no object")
            continue
        source, target = map(quoteattr, ends)
        data = "".join(_data(key, row[name]) for name, key in keys.items() if row[name] is not None)
        label = _data("edgelabel", row["relation"])
        yield f'<edge id="t{number}" source={source} target={target}>{label}{data}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _data(key: str, value: object) -> str:
    return f'<data key="{key}">{escape(_legal(as_text(value)))}</data>'


def _legal(text: str) -> str:
    """Replace the characters that XML cannot hold in any spelling."""
    return _NOT_XML.sub("\ufffd", text)
