"""What may be known of a law or a class. Proofs trust these facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from bounds.terms import TRUE, Apply, Number, Operand, Term, as_term, call, is_a

Fact: TypeAlias = Callable[..., Operand]
SciPyDistribution: TypeAlias = Any  # A family of `scipy.stats`, or a frozen member of one.


class SymPyLaw(NamedTuple):
    """The same law in `sympy.stats`."""

    name: str
    parameters: Callable[..., Sequence[Any]] = lambda *same: same  # Ours to its, and back.


@dataclass(frozen=True)
class Law:
    """Each fact is a function of the parameters, after any argument of its own.

    A field that is None or False means "unknown".
    """

    parameters: tuple[str, ...]
    valid: Callable[..., Term | None]
    is_class: bool = False  # It stands for every law with these facts.

    low: Fact | None = None  # The ends of the support.
    high: Fact | None = None
    integer_valued: bool = False
    mean: Fact | None = None
    variance: Fact | None = None
    variance_bound: Fact | None = None  # Of a class: the variance is at most this.
    variance_proxy: Fact | None = None  # A v with E(exp(t*(X - mean))) <= exp(v*t^2/2).
    # Of a class: a v and a b such that the same holds wherever abs(t) < 1/b.
    subexponential: Callable[..., tuple[Term, Term]] | None = None
    all_moments: bool = False  # Every moment exists,
    moments_below: Fact | None = None  # or just those below this order.
    raw_moment: Callable[..., Term] | None = None  # E(X^k), for a Python int k >= 0.
    absolute_moment: Callable[..., Term] | None = None  # E(abs(X - x)).
    # For each parameter, 1 if every quantile rises with it, -1 if every one falls, or else None.
    rises_with: tuple[int | None, ...] | None = None
    mgf: Fact | None = None  # E(exp(t*X)),
    mgf_domain: Callable[..., Term] | None = None  # wherever t meets this condition.
    cdf: Fact | None = None  # P(X <= x). The law has no atoms unless it is `integer_valued`.
    mass: Callable[..., Term] | None = None  # P(X = k) for a Python int k, on the natural numbers.
    outcomes: Callable[..., Iterable[tuple[Operand, Operand]]] | None = None  # (value, probability)

    # A plainer law with a shift and a positive scale, such that X is shift + scale*that.
    standard: Callable[..., tuple[Apply, Operand, Operand]] | None = None
    with_moments: Callable[[Term, Term], Apply] | None = None  # At a given mean and deviation.
    members: Callable[..., list[Apply]] | None = None  # Of a class, wherever they are valid.
    replaceable: bool = False  # A user may register a law under its name, as nothing builds on it.
    distribution: SciPyDistribution | None = None  # Of a user's law.

    spellings: tuple[str, ...] = ()  # In LaTeX, in lower case, besides its own name.
    from_latex: Callable[..., tuple[Term, ...]] | None = None  # If papers use other parameters.
    sympy: SymPyLaw | None = None
    latex: str | None = None  # With #1, #2 for the parameters. Without it, the name is set upright.
    words: Callable[..., Term] | None = None  # Of a class: the phrase that follows "X is".

    def __post_init__(self) -> None:
        if self.mgf and not self.mgf_domain:
            raise TypeError("a moment generating function needs its domain")
        has_moments = self.mean or self.variance or self.raw_moment
        if has_moments and not (self.is_class or self.all_moments or self.moments_below):
            raise TypeError("a law with moments must say which of them exist")


def always(*_: Term) -> Term:
    return TRUE


def deviation(variance: Term) -> Term:
    """Its root. A variance written as a square is taken to be that of a positive number."""
    match variance:
        case Apply("^", (scale, Number(2))):
            return scale
    return variance if variance == Number(1) else call("sqrt", variance)


def items(sequence: Term) -> tuple[Term, ...]:
    """The members of a `list` term."""
    if not is_a(sequence, "list"):
        raise TypeError(f"{sequence} is not a list")
    return sequence.args


def added(terms: Sequence[Term]) -> Term:
    """Their sum, as a tree that is not deep."""
    if len(terms) < 2:
        return terms[0] if terms else Number(0)
    half = (len(terms) + 1) // 2 if len(terms) > 8 else len(terms) - 1
    return added(terms[:half]) + added(terms[half:])


def multiplied(factors: Iterable[Operand]) -> Term:
    return reduce(Term.__mul__, [as_term(factor) for factor in factors] or [Number(1)])
