"""The stages that rebuild the ready models. `stages.py` declares them; `make models` runs them."""
