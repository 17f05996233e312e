"""Finds the proof of a claim about probabilities or moments. None of it is trusted."""
