"""Proves that a law belongs to a class. It shares nothing with the search that suggests the law."""

from __future__ import annotations

from fractions import Fraction
from math import factorial, prod

from flint import fmpq, fmpq_poly

from bounds.algebra.refutation.points import confirm
from bounds.numerics.rigorous import ball, value
from bounds.terms import FALSE, ONE, ZERO, Apply, Term, as_term, call, conjuncts, equal
from bounds.vocabulary.laws import LAWS, validity

FARTHEST_ATOM = 8  # In sigmas. The series below needs about 3*reach^2 terms.
_RELATIONS = {"mean": "=", "variance": "=", "low": ">=", "high": "<="}  # Of a law's to its class's.
# A class whose record says anything else gets no members.
_UNDERSTOOD = {
    *_RELATIONS, "variance_proxy", "parameters", "valid", "is_class", "members", "words", "latex",
    "spellings", "variance_bound", "subexponential",
}  # fmt: skip


def belongs(law: Apply, law_class: Apply) -> bool:
    """True only if the law is certainly of the class. Both have closed parameters."""
    demands = LAWS[law_class.head]
    if {name for name, fact in vars(demands).items() if fact} - _UNDERSTOOD:
        return False
    base, shift, scale = affine_parts(law) or (law, ZERO, ONE)
    facts = LAWS[base.head]
    needed = [*conjuncts(validity(base, unknown=FALSE)), scale > 0]
    if facts.moments_below:
        order = 2 if demands.variance or demands.variance_bound else 1
        needed.append(as_term(facts.moments_below(*base.args)) > order)
    for field, relation in _RELATIONS.items():
        if demand := getattr(demands, field):
            if not (fact := getattr(facts, field)):
                return False
            own = as_term(fact(*base.args))
            if base is not law:
                own = scale**2 * own if field == "variance" else shift + scale * own
            needed.append(call(relation, own, demand(*law_class.args)))
    if demands.variance_bound:
        if not facts.variance:
            return False
        needed.append(
            scale**2 * facts.variance(*base.args) <= demands.variance_bound(*law_class.args)
        )
    if not all(map(_certain, needed)):
        return False
    if demands.subexponential:
        return base is law and _is_subexponential(law, *demands.subexponential(*law_class.args))
    proxy = demands.variance_proxy
    return not proxy or (base is law and _is_subgaussian(law, as_term(proxy(*law_class.args))))


def affine_parts(law: Apply) -> tuple[Apply, Term, Term] | None:
    """The named law, the shift and the scale of `shift + scale*law`."""
    match law:
        case Apply("+", (shift, Apply("*", (scale, Apply() as base)))):
            return base, shift, scale
    return None


def _certain(formula: Term) -> bool:
    return confirm(formula, {})


def _is_subgaussian(law: Apply, proxy: Term) -> bool:
    facts = LAWS[law.head]
    if facts.variance_proxy:
        return _certain(proxy >= facts.variance_proxy(*law.args))
    if not (facts.low and facts.high and facts.mean):
        return False
    width = as_term(facts.high(*law.args)) - facts.low(*law.args)
    if _certain(width**2 <= 4 * proxy):  # Hoeffding's lemma.
        return True
    mu, sigma = facts.mean(*law.args), call("sqrt", proxy)
    outcomes = facts.outcomes(*law.args) if facts.outcomes else []
    match [(as_term(x), as_term(p)) for x, p in outcomes]:
        case [(_, p), (_, q)]:  # Kearns and Saul's inequality. Hoeffding's covers p = q.
            return _certain(width**2 * (q - p) / (2 * call("log", q / p)) <= proxy)
        case [(x, p), (y, _), (z, q)] if _certain(equal(y, mu) & equal(p, q) & equal(y - x, z - y)):
            # The ends are symmetric about the mean. The mgf grows with their mass and reach.
            return _has_small_mgf(_at_least(width / (2 * sigma)), _at_least(p + q))
    return False


def _is_subexponential(law: Apply, proxy: Term, scale: Term) -> bool:
    """If not subgaussian, then by Bennett's bound on the mgf, which is worst at 1/scale."""
    facts = LAWS[law.head]
    if _is_subgaussian(law, proxy):
        return True
    if not (facts.low and facts.high and facts.mean and facts.variance):
        return False
    mu = as_term(facts.mean(*law.args))
    u = call("max", facts.high(*law.args) - mu, mu - facts.low(*law.args)) / scale
    return _certain(2 * (call("exp", u) - 1 - u) * facts.variance(*law.args) <= proxy * u**2)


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
