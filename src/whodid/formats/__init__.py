"""Reading and writing corpora, a sentence at a time. docs/formats.md describes each format."""

from whodid.formats.corpus import FORMATS, Corpus, open_corpus, output_format, read, write

__all__ = ["FORMATS", "Corpus", "open_corpus", "output_format", "read", "write"]
