"""Simulated values of probabilities and expectations, with valid intervals."""
