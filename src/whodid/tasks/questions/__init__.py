"""Questions in plain English, answered by matching their frames against stored events."""
