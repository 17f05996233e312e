"""The order of attempts on a claim."""
