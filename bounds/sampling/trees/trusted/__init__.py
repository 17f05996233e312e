"""What accepts a tree as a counterexample or a witness. The searches beside it only suggest."""
