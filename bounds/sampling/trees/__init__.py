"""Finite probability spaces and trees, on which a random claim is a deterministic one."""
