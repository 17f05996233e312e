"""Probabilities and moments of terms that read a whole sequence of independent draws."""
