"""The families of models. None imports another."""
