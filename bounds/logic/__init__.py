"""The kernel, the axioms of probability, and the tactics built on them."""
