"""What is done with models: over large files, across languages, and to choose sentences."""
