"""Shows that an expectation exists, from the form of the variable and the moments of its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from bounds.language.sorts import small_power
from bounds.logic.matching import routes
from bounds.logic.trusted import axioms, equality, kernel
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs, Sum
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import L1, is_fixed
from bounds.proofs import expectations, increments, integrable
from bounds.proofs.increments import Increment
from bounds.proofs.integrable import Lp
from bounds.tactics.dependence import cells, products
from bounds.tactics.dependence.ranges import Ceilings, is_random
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import added, product, split
from bounds.terms import ONE, ZERO, Apply, Binder, Number, Term, children, is_a, symbols
from bounds.terms.errors import Refused

HIGHEST_MOMENT = 8
Way = Callable[[], Theorem]


def exists(proof: ModelProof, variable: Term) -> Theorem:
    if is_fixed(variable):
        return kernel.detach(L1(variable), [axioms.constant(variable)])
    base, p = _as_power(variable)
    degrees = (sum(q for x, q in factors if is_random(x)) for factors in expansion(variable))
    if max([p, *degrees]) > HIGHEST_MOMENT:
        raise Refused(f"the degree of {variable} is too high")
    found = proof.first(lambda way: way(), _ways(proof, variable, base, p))
    if found.conclusion != L1(variable):
        found = _same(L1(variable), found)
    proof.known.append(found)
    return found


def _as_power(term: Term) -> tuple[Term, int]:
    match term:
        case Apply("^", (base, exponent)) if p := small_power(exponent):
            inner, q = _as_power(base)
            return inner, p * q
    return term, 1


def _same(goal: Term, fact: Theorem) -> Theorem:
    return kernel.detach(goal, [fact, *map(equality.normalize, (goal, fact.conclusion))])


def _ways(proof: ModelProof, variable: Term, base: Term, p: int) -> Iterator[Way]:
    granted = [*_integrable(proof, variable)]
    for fact in granted:
        if normal(fact.conclusion) == normal(L1(variable)):
            yield partial(_same, L1(variable), fact)
    yield from _by_form(proof, base, p)
    if (size := Ceilings(proof).size(base)) is not None:
        yield lambda: _below(proof, base, p, size, ZERO)
    if cells.reads_a_sequence(proof, variable):
        for step, coefficients in cells.centred(proof, variable):
            yield partial(_of_polynomial, proof, variable, step, coefficients)
        yield lambda: products.exists(proof, variable)
    yield from _by_factors(proof, base, p)
    for fact in granted:
        yield partial(_from_larger, proof, base, p, fact)
    if granted:
        sizes = added([Abs(children(fact.conclusion)[0]) for fact in granted])
        yield lambda: _dominated(proof, variable, 1 + sizes, *granted)
    if normal(variable) != variable and (p > 1 or not is_a(base, "+", "-")):
        yield lambda: proof.show(L1(normal(variable)))


def _integrable(proof: ModelProof, variable: Term) -> Iterator[Theorem]:
    """What the claim itself grants to be integrable, of the same random variables."""
    random = {x for x in symbols(variable) if not is_fixed(x)} - proof.tables
    facts = [x for x in proof.assumed if is_a(routes(x.conclusion)[-1].end, "L1")]
    return proof.stated(variable, [x for x in facts if random & symbols(x.conclusion)])


def _below(proof: ModelProof, W: Term, p: int, U: Term, V: Term) -> Theorem:
    """`abs(W) <= abs(U) + abs(V)`."""
    moments = [proof.show(Lp(part, p)) for part in (U, V)]
    return integrable.below_a_sum(p)(W=W, U=U, V=V).apply(proof, moments)


def _dominated(proof: ModelProof, variable: Term, larger: Term, *facts: Theorem) -> Theorem:
    if (order := proof.evident(Abs(variable) <= larger)) is None:
        raise Refused(f"{larger} is not evidently larger")
    return expectations.dominated(U=variable, V=larger).apply(proof, [order, *facts])


def _by_form(proof: ModelProof, W: Term, p: int) -> Iterator[Way]:
    match W:
        case Apply("+" | "-" | "min" | "max", (U, V)) | Apply("ite", (_, U, V)):
            yield lambda: _below(proof, W, p, U, V)
        case Apply("min" | "max" as head, (U, *others)) if others:
            yield lambda: _below(proof, W, p, U, Apply(head, others))
        case Apply("neg" | "abs", (U,)):
            yield lambda: _below(proof, W, p, U, ZERO)
        case Apply("floor" | "ceil" | "sqrt", (U,)):
            yield lambda: _below(proof, W, p, U, ONE)
        case Apply("Given", (U, G)) if p <= 2:
            lemma = expectations.tower if p == 1 else integrable.conditional_square
            yield lambda: kernel.detach(Lp(W, p), [lemma(U=U, G=G).apply(proof)])
        case Binder(head="sum" | "greatest" | "least") if not is_series(W):
            yield lambda: _of_fold(proof, W, p)
        case Apply("at", (_, index)) if not is_fixed(index):
            yield lambda: _of_fold(proof, W, p)
        case Apply("*" | "/"):
            for U, V in _halves(W):
                if (size := Ceilings(proof).size(U)) is not None:
                    yield partial(_bounded_factor, proof, W, p, U, V, size)


def _bounded_factor(proof: ModelProof, W: Term, p: int, U: Term, V: Term, size: Term) -> Theorem:
    moment = proof.show(Lp(V, p))
    return integrable.bounded_factor(p)(W=W, U=U, V=V, c=size).apply(proof, [moment])


def _halves(W: Term) -> list[tuple[Term, Term]]:
    """As a product of two, a fixed factor first."""
    match W:
        case Apply("*", (U, V)):
            return sorted([(U, V), (V, U)], key=lambda pair: is_random(pair[0]))
        case Apply("/", (U, V)) if U != ONE:
            return _halves(U * (1 / V))
    return []


def _by_factors(proof: ModelProof, W: Term, p: int) -> Iterator[Way]:
    for U, V in _halves(W)[:1]:
        if is_random(U) and 2 * p <= HIGHEST_MOMENT:
            yield partial(integrable.product(p)(W=W, U=U, V=V).apply, proof)


def _of_fold(proof: ModelProof, W: Term, p: int) -> Theorem:
    """One with a random end, or an entry at a random index, is below the sum of all sizes."""
    if isinstance(W, Binder) and all(map(is_fixed, W.limits)):
        return integrable.fold(W.head, p)(Y=W.at, low=W.limits[0], n=W.limits[1]).apply(proof)
    index, ranges = proof.fresh("i", W), Ceilings(proof)
    first, last = W.limits if isinstance(W, Binder) else [children(W)[1]] * 2
    term = W.at(index) if isinstance(W, Binder) else Apply("at", (children(W)[0], index))
    low, high = ranges.high(-first), ranges.high(last)
    if low is None or high is None:
        raise Refused(f"the indices of {W} are not bounded")
    return _below(proof, W, p, Sum(Abs(term), index, normal(-low), high), ZERO)


def _from_larger(proof: ModelProof, W: Term, p: int, fact: Theorem) -> Theorem:
    """From a moment of `c*W + rest`, or a higher one."""
    (granted,) = children(fact.conclusion)
    inner, q = _as_power(granted)
    while is_a(inner, "abs"):
        inner = children(inner)[0]
    c = next((c for c, factors in split(inner, is_random) if product(factors) == normal(W)), None)
    if q < p or not isinstance(c, Number):
        raise Refused(f"{granted} is no multiple of {W}")
    known = _dominated(proof, children(Lp(inner, q))[0], Abs(granted), fact)
    if q > p:
        known = integrable.lower_moment(p, q)(U=inner).apply(proof, [known])
    proof.known.append(known)
    U, V = (x if c == ONE else x / c for x in (inner, normal(inner - c * W)))
    return _below(proof, W, p, U, V)


def _of_polynomial(
    proof: ModelProof, variable: Term, step: Increment, coefficients: dict[int, Term]
) -> Theorem:
    terms = [c * cells.deviation(step, q) if q else c for q, c in coefficients.items()]
    for q, weight in coefficients.items():
        proof.known.append(weighted_power(proof, step, weight, q) if q else proof.show(L1(weight)))
    total = terms[0]
    for term in terms[1:]:
        proof.known.append(_below(proof, total + term, 1, total, term))
        total += term
    return _same(L1(variable), proof.show(L1(total)))


def weighted_power(proof: ModelProof, step: Increment, weight: Term, order: int) -> Theorem:
    """`L1(weight*(cell - mean)^order)`, for a known weight."""
    term, size = weight * cells.deviation(step, order), step._replace(weight=Abs(weight))

    def by_moment(moment: increments.Moment | None, rest: Term) -> Theorem:
        if moment is None:
            raise Refused(f"{step.law} has no such moment")
        factor, bound = size.at(moment.factor), proof.show(L1(size.at(moment.value)))
        larger = kernel.detach(L1(factor), [size.frozen(proof, moment.lemma), bound])
        proof.known.append(larger)
        return _below(proof, term, 1, factor, rest)

    def by_range() -> Theorem:
        if (c := Ceilings(proof).size(cells.deviation(step, order))) is None:
            raise Refused(f"{step.cell} is not bounded")
        lemma = integrable.bounded_factor(1)
        return lemma(W=term, U=cells.deviation(step, order), V=weight, c=c).apply(proof)

    def by_excess() -> Theorem:
        excess = increments.excess(step.general_law) if order == 1 else None
        return by_moment(excess, size.at(excess.value) if excess else ZERO)

    even = increments.moment(step.general_law, order + order % 2, True)
    return proof.any_of(by_range, lambda: by_moment(even, weight if order % 2 else ZERO), by_excess)
