"""Raw text: its language, its sentences and its words."""
