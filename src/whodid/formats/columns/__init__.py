"""Formats with a row for each word: the CoNLL family, and BIO tags."""
