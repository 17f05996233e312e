"""Exact values, Monte Carlo and bandit simulation."""
