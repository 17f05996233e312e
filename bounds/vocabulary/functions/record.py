"""What is known of a function. A field that is left out means "unknown"."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import acb, arb

from bounds.terms import TRUE, Operand, Term, all_of, call

Ball: TypeAlias = Any  # flint's `arb`
ComplexBall: TypeAlias = Any  # flint's `acb`


class Range(NamedTuple):
    """Constant bounds on every value, `strict` if neither is attained. None is no bound."""

    low: Operand | None = None
    high: Operand | None = None
    strict: bool = False


class MonotonePiece(NamedTuple):
    """From `low` to `high` inclusive, a function rises (`direction` 1) or falls (-1).

    So does its `ball`, at every point there at which that is finite. None is an infinite end.
    """

    direction: int
    low: Operand | None = None
    high: Operand | None = None
    strict: bool = True


INCREASING, DECREASING = (MonotonePiece(1),), (MonotonePiece(-1),)


class Reflection(NamedTuple):
    """`f(-x) = offset + sign*f(x)`. The prover keeps the argument on this `side` of 0."""

    sign: int
    offset: int = 0
    side: int = 1


class Recurrence(NamedTuple):
    """`f(x)` from values at `x - step`, and from values at `x + step`, if `f` is defined there."""

    step: Operand
    down: Callable[[Term], Term]
    up: Callable[[Term], Term]


@dataclass(frozen=True, kw_only=True)
class Function:
    """Every field speaks only of the points where `domain` holds."""

    parameters: tuple[str, ...] = ("x",)
    variadic: bool = False  # It takes any number of arguments.
    domain: Callable[..., Term]

    latex: str  # With #1, #2 for the arguments, or #* for all of them.
    commands: tuple[str, ...] = ()  # In LaTeX, each is applied to what follows it, like `\log`.
    # A name that stands for it before a bracket, unless the text gives that name another meaning.
    symbol: str | None = None
    # A pattern for the lower-case words by which a document gives `symbol` this meaning.
    named_by: str | None = None  # Empty if it needs none.
    sympy: str | Callable[..., Any]  # Its name there, or a function of the module and arguments.

    exact: Callable[..., Fraction | int | None]  # Of rationals. None if no rational is known.
    ball: Callable[..., Ball]  # It holds every value on the balls given, or is not finite.
    array: Callable[..., Any]
    uses_scipy: bool = False  # For `array`. It is slow to load.
    log_array: Callable[..., Any] | None = None  # Of a positive function that soon overflows.
    # Takes the keyword `analytic` of `acb.integral`, and is then not finite on a branch cut.
    complex_ball: Callable[..., ComplexBall] | None = None

    continuous: bool = False
    integer_valued: bool = False
    is_wave: bool = False  # It is a sine, up to a shift.
    # With one, it is analytic wherever the inequalities of its domain hold strictly.
    derivative: Callable[[Term], Term] | None = None
    range: Range = field(default_factory=Range)
    monotone: tuple[MonotonePiece, ...] = ()  # They need not cover the domain.
    inverse: Callable[[Term], list[Term]] | None = None  # Some arguments that may give a value.

    # The prover trusts these. A definition is in other functions, and holds on the whole domain.
    definition: Callable[..., Term] | None = None
    values: Mapping[Operand, Operand] = field(default_factory=dict)  # Those that `exact` lacks.
    reflection: Reflection | None = None
    recurrence: Recurrence | None = None
    # An approximation as the argument tends to infinity, and the order of its error.
    asymptote: Callable[[Term], tuple[Term, Term]] | None = None
    facts: Mapping[str, Callable[..., Term]] = field(default_factory=dict)  # Built with `fact`.

    @property
    def arity(self) -> int | None:
        return None if self.variadic else len(self.parameters)

    @property
    def is_positive(self) -> bool:
        low = self.range.low
        return isinstance(low, int | Fraction) and (low > 0 or (low == 0 and self.range.strict))


def fact(conclusion: Term, *conditions: Term) -> Term:
    """Wherever the conditions hold, the conclusion is defined and true."""
    return call("implies", all_of(conditions), conclusion)


def everywhere(*_: Term) -> Term:
    return TRUE


def only_at(point: int, value: Fraction | int) -> Callable[[Fraction], Fraction | int | None]:
    return lambda x: value if x == point else None


def scipy_special(name: str) -> Callable[..., Any]:
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def log_gamma(xs: Any) -> Any:
    """Without SciPy, which a proof should not have to load."""
    distinct, places = np.unique(xs, return_inverse=True)
    return np.array([math.lgamma(x) if 0 < x < 1e300 else math.nan for x in distinct])[places]


def meromorphic(name: str, **fields: Any) -> Function:
    """A function with no branch cut, which LaTeX, SymPy and Arb know by this name."""
    by_name: dict[str, Any] = {
        "latex": rf"\{name}(#1)",
        "commands": (rf"\{name}",),
        "sympy": name,
        "ball": getattr(arb, name),
        "complex_ball": lambda z, analytic: getattr(acb, name)(z),
    }
    return Function(continuous=True, **by_name | fields)
