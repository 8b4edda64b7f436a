"""The model family that labels the phrases of a constituent tree, as in Wu's tutorial."""
