"""Constituent trees in Penn brackets."""
