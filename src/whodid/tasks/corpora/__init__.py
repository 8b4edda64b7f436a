"""Building training corpora from their public sources."""
