"""Proves that a law belongs to a class. It shares nothing with the search that suggests the law."""

from __future__ import annotations

from fractions import Fraction
from math import factorial, prod

from flint import fmpq, fmpq_poly

from bounds.algebra.points import confirm
from bounds.numerics.rigorous import ball, value
from bounds.terms import Apply, Term, as_term, call, conjuncts, equal
from bounds.vocabulary.laws import LAWS, items, validity

FARTHEST_ATOM = 8  # In sigmas. The series below needs about 3*reach^2 terms.


def belongs(law: Apply, law_class: Apply) -> bool:
    """True only if the law is certainly of the class. Both have closed parameters."""
    if law.head == "+":
        match law.args, law_class:
            case (shift, Apply("*", (scale, Apply() as base))), Apply(
                "FiniteVariance", (mu, sigma)
            ):
                return belongs(base, call("FiniteVariance", (mu - shift) / scale, sigma / scale))
        return False
    facts, demands = LAWS[law.head], LAWS[law_class.head]
    needed = [*conjuncts(validity(law))]
    if facts.moments_below:
        order = 2 if demands.variance else 1
        needed.append(as_term(facts.moments_below(*law.args)) > order)
    for field, relation in (("mean", "="), ("variance", "="), ("low", ">="), ("high", "<=")):
        if demand := getattr(demands, field):
            if not (fact := getattr(facts, field)):
                return False
            needed.append(call(relation, fact(*law.args), demand(*law_class.args)))
    if not all(map(_certain, needed)):
        return False
    return law_class.head != "SubGaussian" or _is_subgaussian(law, *law_class.args)


def _certain(formula: Term) -> bool:
    return confirm(formula, {})


def _is_subgaussian(law: Apply, mu: Term, sigma: Term) -> bool:
    facts = LAWS[law.head]
    if law.head == "Normal":
        return _certain(law.args[1] <= sigma)
    if not (facts.low and facts.high):
        return False
    width = as_term(facts.high(*law.args)) - facts.low(*law.args)
    if _certain(width <= 2 * sigma):  # Hoeffding's lemma.
        return True
    match [items(part) for part in law.args] if law.head == "Discrete" else None:
        case [(_, _), (p, q)]:  # Kearns and Saul's inequality. Hoeffding's covers p = q.
            return _certain(width**2 * (q - p) / (2 * call("log", q / p)) <= sigma**2)
        case [(_, middle, _), (p, _, q)] if _certain(equal(middle, mu) & equal(p, q)):
            # The mean is mu, so the ends are symmetric. The mgf grows with their chance and reach.
            return _has_small_mgf(_at_least(width / (2 * sigma)), _at_least(p + q))
    return False


def _at_least(term: Term) -> Fraction:
    if isinstance(number := value(term), Fraction):
        return number
    mantissa, exponent = map(int, ball(number).upper().man_exp())
    return Fraction(mantissa * Fraction(2) ** exponent)


def _has_small_mgf(reach: Fraction, ends: Fraction) -> bool:
    """Whether 1 - ends + ends*cosh(reach*t) <= exp(t^2/2) for every real t.

    The difference is a series in u = t^2, whose coefficient of u^k has the sign of
    1*3*...*(2k - 1) - ends*reach^(2k). Once that is positive and 2k + 1 >= reach^2, it stays so.
    The series is then above each longer truncation, a polynomial that must have no positive root.
    """
    if reach > FARTHEST_ATOM:
        return False
    length = 3 * int(reach**2) + 12
    excess = [prod(range(1, 2 * k, 2)) - ends * reach ** (2 * k) for k in range(1, length + 1)]
    if min(excess) >= 0:
        return True
    if excess[0] <= 0 or excess[-1] <= 0:
        return False
    series = [fmpq(*x.as_integer_ratio()) / factorial(2 * k) for k, x in enumerate(excess, 1)]
    roots = fmpq_poly(series).complex_roots()
    return all(root.real < 0 or not root.imag.contains(0) for root, _ in roots)
