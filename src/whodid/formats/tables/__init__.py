"""Writing frames and events as the rows of a table."""
