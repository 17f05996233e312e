"""Closed forms. SymPy and floats suggest them, and the prover confirms every step."""

from bounds.closed_forms.constants import best
from bounds.closed_forms.minimising import minimize
from bounds.closed_forms.solving import solve

__all__ = ["best", "minimize", "solve"]
