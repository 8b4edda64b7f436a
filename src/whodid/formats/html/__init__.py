"""Drawing frames as a web page."""
