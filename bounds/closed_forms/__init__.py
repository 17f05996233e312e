"""Closed forms that SymPy finds and the prover confirms."""
