"""The values of terms: exact, in balls, in intervals and in floats."""
