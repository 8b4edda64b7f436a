"""Parallel text: word links, frames carried across them, and frames matched by them."""
