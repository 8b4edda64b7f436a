"""Reading and writing corpora, a sentence at a time. docs/formats.md describes each format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whodid.formats.corpus import Corpus, open_corpus, output_format, read, write
    from whodid.formats.registry import FORMATS

__all__ = ["FORMATS", "Corpus", "open_corpus", "output_format", "read", "write"]


def __getattr__(name: str) -> Any:
    """Import the readers on first use, since labelling a text needs none of them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("whodid.formats.corpus"), name)
