"""Reading and writing corpora, a sentence at a time. docs/formats.md describes each format."""

from whodid.formats.corpus import Corpus, open_corpus, output_format, read, write
from whodid.formats.registry import FORMATS

__all__ = ["FORMATS", "Corpus", "open_corpus", "output_format", "read", "write"]
