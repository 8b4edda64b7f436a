"""Parallel text: linking words, projecting frames across the links, and matching frames."""
