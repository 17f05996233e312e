"""The operations on vectors and matrices. All those of one claim have the same dimension."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bounds.terms import TRUE, Sort, Term, call

VECTOR, MATRIX, REAL = Sort.VECTOR, Sort.MATRIX, Sort.REAL


@dataclass(frozen=True)
class Operation:
    usage: str
    sorts: Mapping[tuple[Sort, ...], Sort]  # Of the result, for each choice of the arguments'.
    latex: str  # With #1, #2 for the arguments.
    domain: Callable[..., Term] = lambda *_: TRUE


_NORM = r"\lVert #1\rVert"
OPERATIONS = {
    "dot": Operation("dot(x, y)", {(VECTOR, VECTOR): REAL}, r"\langle #1, #2\rangle"),
    "norm": Operation("norm(x) or norm(A)", {(VECTOR,): REAL, (MATRIX,): REAL}, _NORM),
    "norm_1": Operation("norm(x, 1)", {(VECTOR,): REAL}, _NORM + "_1"),
    "norm_inf": Operation("norm(x, inf)", {(VECTOR,): REAL}, _NORM + r"_\infty"),
    "norm_by": Operation(
        "norm(x, V)",
        {(VECTOR, MATRIX): REAL},
        _NORM + "_{#2}",
        lambda x, V: call("dot", x, V * x) >= 0,
    ),
    "dim": Operation("dim(x)", {(VECTOR,): Sort.INT, (MATRIX,): Sort.INT}, r"\dim(#1)"),
    "outer": Operation("outer(x, y)", {(VECTOR, VECTOR): MATRIX}, r"#1 #2^\top"),
    "transpose": Operation("transpose(A)", {(MATRIX,): MATRIX}, r"#1^\top"),
    "inverse": Operation(
        "inverse(A)", {(MATRIX,): MATRIX}, "#1^{-1}", lambda A: call("!=", call("det", A), 0)
    ),
    "det": Operation("det(A)", {(MATRIX,): REAL}, r"\det(#1)"),
    "trace": Operation("trace(A)", {(MATRIX,): REAL}, r"\operatorname{tr}(#1)"),
    "identity": Operation("identity()", {(): MATRIX}, "I"),
}
