"""The claim language: how claims are read, what they say, and where they are defined."""
