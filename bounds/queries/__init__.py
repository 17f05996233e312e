"""The requests that ask for a value or a formula, not a verdict."""
