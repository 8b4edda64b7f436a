"""Linear models over hashed features, and how they are trained."""
