"""HTML and Markdown: the text that a browser shows, with each word's place in the source."""
