"""A verifier for the inequalities of concentration of measure and bandit regret."""
