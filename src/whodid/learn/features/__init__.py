"""Feature templates: their language, their hashing, and choosing among them."""
