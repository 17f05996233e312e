"""The numeric side of each law: exact tails and moments, densities and samplers."""
