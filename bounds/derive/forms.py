"""Closed forms. SymPy and floats suggest them, and the prover confirms every step."""

from bounds.derive.constants import best
from bounds.derive.minimising import minimize
from bounds.derive.solving import solve

__all__ = ["best", "minimize", "solve"]
