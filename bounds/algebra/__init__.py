"""Decides real inequalities."""
