"""Exploring a store of events: what the page of `whodid serve` filters and shows."""
