"""The functions of the claim language, each described once."""

from bounds.vocabulary.functions import (
    counting,
    divergence,
    exponential,
    gamma,
    gaussian,
    hyperbolic,
    piecewise,
    trigonometric,
)
from bounds.vocabulary.functions.exponential import rational_root
from bounds.vocabulary.functions.record import INCREASING, Ball, Function, MonotonePiece, Range

__all__ = ["FUNCTIONS", "RISING", "Ball", "Function", "MonotonePiece", "Range", "rational_root"]

FUNCTIONS: dict[str, Function] = {
    **exponential.FUNCTIONS,
    **piecewise.FUNCTIONS,
    **hyperbolic.FUNCTIONS,
    **gaussian.FUNCTIONS,
    **counting.FUNCTIONS,
    **trigonometric.FUNCTIONS,
    **gamma.FUNCTIONS,
    **divergence.FUNCTIONS,
}
RISING = {head for head, function in FUNCTIONS.items() if function.monotone == INCREASING}
