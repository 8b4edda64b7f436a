"""Reading and writing JSON Lines, in whodid's format and in those of other tools."""
