"""The claim language: terms, and how they are read, printed and evaluated."""
