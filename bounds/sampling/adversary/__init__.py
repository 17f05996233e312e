"""Searches parameters and classes of laws for the setting that is worst for a claim."""
