"""Reads claim files, LaTeX formulas and documents."""
