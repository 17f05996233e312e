"""The kernel, the axioms of probability, and what proofs are written with."""
