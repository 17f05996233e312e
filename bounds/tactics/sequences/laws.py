"""Small facts about real numbers, each proved once for any x, y, z and w, when first needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product

from bounds.language.sorts import small_power
from bounds.logic.lemmas import Proved
from bounds.logic.matching import Bindings
from bounds.logic.routine import by_algebra
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import exp, log, reals, sqrt, unequal
from bounds.logic.trusted.ring import expansion, normal, written
from bounds.logic.trusted.solvers import is_closed_form
from bounds.logic.trusted.syntax import implies, substitute
from bounds.tactics.sequences.knowledge import Deduction
from bounds.tactics.sequences.polynomials import Excess, excess, outer_parts
from bounds.terms import EULER, ONE, Apply, Term, all_of, cached, call, equal, is_a, symbols
from bounds.vocabulary.functions import FUNCTIONS

x, y, z, w = VARIABLES = reals("x y z w")

PRODUCT = implies((x >= 0) & (y >= 0), x * y >= 0)
POSITIVE = implies((x > 0) & (y > 0), x * y > 0)
NULL_PRODUCT = implies(equal(y, 0), equal(x * y, 0))
CANCEL = all_of(implies((x > 0) & call(by, x * y, 0), call(by, y, 0)) for by in (">=", ">", "<="))

_QUOTIENT = implies(unequal(x, 0), equal(x * y / x, y))
_ROOT = implies(x >= 0, (sqrt(x) >= 0) & equal(sqrt(x) ** 2, x))
OF_ONE = {
    "sqrt": [_ROOT],
    "exp": [exp(x) >= 1 + x, implies(x <= 0, exp(x) <= 1)],
    "log": [
        implies(x > 0, log(x) <= x - 1),
        implies(x >= 1, log(x) >= 0),
        implies(x > 1, log(x) > 0),
    ],
}
_OF_TWO = {
    "exp": implies(x <= y, exp(x) <= exp(y)),
    "log": implies((x > 0) & (x <= y), log(x) <= log(y)),
}
_INVERSES = [
    implies((x > 0) & (x <= exp(y)), log(x) <= y),
    implies(exp(y) <= x, y <= log(x)),
    implies((x > 0) & (log(x) <= y), x <= exp(y)),
    implies((x > 0) & (y <= log(x)), exp(y) <= x),
]
_LOGARITHM_ADDS = implies((x > 0) & (y > 0) & equal(z, x * y), equal(log(z), log(x) + log(y)))
_EXPONENT_ADDS = equal(exp(x + y), exp(x) * exp(y))
_POWER = [implies(x > 0, x**y > 0), implies((x >= 0) & (y >= 0), x**y >= 0)]
_POWER_ADDS = implies((x > 0) | ((x >= 0) & (y >= 0) & (z >= 0)), equal(x ** (y + z), x**y * x**z))
_NEXT_POWER = implies((x > 0) | ((x >= 0) & (y >= 0)), equal(x ** (y + 1), x * x**y))
_EULER = (EULER * 1000 > 2718) & (EULER * 1000 < 2719)
MOST_OF_A_KIND = 4


@cache
def _proved(law: Term) -> Theorem:
    return by_algebra(law, [], [], effort=1.0)


def applied(law: Term, *values: Term) -> Deduction:
    """The law with these values for x, y, z and w in turn."""
    chosen: Bindings = {v: t for v, t in zip(VARIABLES, values, strict=False) if v in symbols(law)}
    return instantiated(law, chosen)


def instantiated(law: Term, chosen: Bindings) -> Deduction:
    return Deduction(
        substitute(law, chosen), lambda: Proved(kernel.instantiate(_proved(law), chosen))
    )


def multiple(factor: Term, fact: Excess, sign: Deduction) -> list[Deduction]:
    """What it takes to multiply a fact by a factor. Only an inequality needs its sign."""
    if fact.relation == "=":
        return [applied(NULL_PRODUCT, factor, fact.term)]
    return [applied(PRODUCT, factor, fact.term), sign]


@cached
def cancellations(formula: Term) -> tuple[Deduction, ...]:
    """For each of its monomials that is divided by some of its own factors."""
    found = []
    for factors in expansion(said.term) if (said := excess(formula)) else ():
        for atom, _ in factors:
            if is_a(atom, "/") and len(expansion(atom.args[1])) == 1:
                below = Counter(dict(next(iter(expansion(atom.args[1])))))
                if below <= (above := Counter(dict(factors))):
                    left = frozenset((above - below - Counter([atom])).items())
                    found.append(applied(_QUOTIENT, atom.args[1], written({left: Fraction(1)})))
    return tuple(found)


def about_functions(formulas: Sequence[Term]) -> Iterator[Deduction]:
    """What z3 should be told of the roots, logarithms and powers in them."""
    parts = dict.fromkeys(part for formula in formulas for part in outer_parts(formula))
    found = [part for part in parts if isinstance(part, Apply)]
    arguments = {head: [part.args[0] for part in found if part.head == head] for head in OF_ONE}
    for head, laws in OF_ONE.items():
        yield from (applied(law, argument) for argument in arguments[head] for law in laws)
        if head in _OF_TWO:
            pairs = permutations(arguments[head][:MOST_OF_A_KIND], 2)
            yield from (applied(_OF_TWO[head], *pair) for pair in pairs)
    logs, exponents = (arguments[head][:MOST_OF_A_KIND] for head in ("log", "exp"))
    yield from (applied(law, *pair) for pair in product(logs, exponents) for law in _INVERSES)
    for a, b in combinations(logs, 2):
        yield from (applied(_LOGARITHM_ADDS, a, b, c) for c in logs if c not in (a, b))
    for a, b in combinations_with_replacement(arguments["exp"], 2):
        if exp(normal(a + b)) in parts:
            yield applied(_EXPONENT_ADDS, a, b).normal
    powers = [part.args for part in found if part.head == "^" and is_transcendental(part)]
    for base, exponent in powers:
        yield from (applied(law, base, exponent) for law in _POWER)
        if base ** normal(exponent + ONE) in parts:
            yield applied(_NEXT_POWER, base, exponent)
    for (base, a), (other, b) in combinations(powers, 2):
        if base == other and base ** normal(a + b) in parts:
            yield applied(_POWER_ADDS, base, a, b).normal
    if EULER in parts:
        yield applied(_EULER)


def is_transcendental(term: Term) -> bool:
    """Whether z3 lacks the whole meaning of its outermost operation."""
    match term:
        case Apply("^", (_, exponent)):
            return small_power(exponent) is None
        case Apply(head) if head in FUNCTIONS:
            return not is_a(term, "abs", "min", "max", "sqrt")
    return is_a(term, "e", "pi", "converges") or is_closed_form(term)
