"""JSON Lines, ours and other tools'."""
