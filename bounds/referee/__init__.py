"""Checks the steps of a document under what its text assumes."""
