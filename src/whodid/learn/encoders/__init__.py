"""Pretrained encoders: finding them, loading them, and splitting words for them."""
