"""Bandit play: exact values, simulation, and intervals for the regret."""
