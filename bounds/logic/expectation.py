"""What follows at once from the axioms: integrability, independence, linearity, monotonicity."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from bounds.logic.lemmas import Lemma, lemma
from bounds.logic.linear import Combination, combination, linear_in
from bounds.logic.matching import named, parts
from bounds.logic.proof import Proof, Reason, tactic
from bounds.logic.routine import by_algebra
from bounds.logic.sums import sum_exceeds_term, unfolding
from bounds.logic.trusted import axioms, conditioning, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.linearity import linear_form, linearize
from bounds.logic.trusted.notation import (
    Abs,
    Greatest,
    Max,
    P,
    Sum,
    each,
    indicator,
    integers,
    randoms,
)
from bounds.logic.trusted.syntax import (
    L1,
    E,
    Entry,
    ForAll,
    Indep,
    Known,
    implies,
    is_fixed,
    unused,
)
from bounds.terms import (
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    children,
    conjuncts,
    equal,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused

(Y,) = randoms("Y", arity=1)
(B,) = randoms("B", arity=1, sort=Sort.BOOL)
j, k, low, high = integers("j k low high")

# What must be shown, and how the goal then follows by modus ponens.
_Way = tuple[Term, Callable[[Theorem], list[Theorem]]]


def by_form(proof: Proof, goal: Term, cited: Sequence[Theorem]) -> Theorem | None:
    """Integrability, independence or measurability, from the form of the terms and their parts."""
    assert isinstance(goal, Apply)
    if proof.is_pursuing(goal):
        return None
    ways: dict[str, Callable[..., Iterator[_Way]]]
    ways = {"L1": _integrability, "Indep": _independence, "Known": _measurability}
    with proof.pursuing(goal):
        for needed, conclude in ways[goal.head](proof, cited, *goal.args):
            if met := proof.attempt(needed, cited):
                return kernel.detach(goal, [met, *conclude(met)])
    return None


def squeezed(low: Term, middle: Term, high: Term, *facts: Theorem) -> Theorem:
    """The `sandwich` axiom, for three terms that the facts put in order at every outcome."""
    return axioms.sandwich(by_algebra((low <= middle) & (middle <= high), facts, (), effort=0))


def _integrability(proof: Proof, cited: Sequence[Theorem], Y: Term) -> Iterator[_Way]:
    def between(low: Term, high: Term, *facts: Theorem, needs: Term = TRUE) -> _Way:
        return needs & L1(high) & L1(low), lambda met: [squeezed(low, Y, high, met, *facts)]

    if is_fixed(Y):
        yield TRUE, lambda _: [axioms.constant(Y)]
    if (found := combination(Y, is_fixed)).terms != ((ONE, Y),):
        yield all_of(L1(atom) for _, atom in found.terms), lambda _: _combined(found, Y)
    match Y:
        case Apply("abs", (inner,)):
            yield L1(inner), lambda _: [axioms.absolute(inner)]
        case Apply("ite", (_, Number(1), Number(0))):
            yield between(ZERO, ONE)
        case Apply("ite", (_, *values)) | Apply("min" | "max", (*values,)):
            size = sum(map(Abs, values[1:]), Abs(values[0]))
            yield between(-size, size)
        case Apply("*", (left, right)):
            for event, other in (left, right), (right, left):
                match event:
                    case Apply("ite", (_, Number(1), Number(0))):
                        yield between(-Abs(other), Abs(other))
            yield Indep(left, right) & L1(left) & L1(right), lambda _: [axioms.product(left, right)]
        case Binder() if all(map(is_fixed, Y.limits)):
            start, end = Y.limits
            rule = expected_sum if Y.head == "sum" else greatest_is_integrable
            terms = each(Y.index, start, end, L1(Y.body))
            if proof.given != rule.given:  # The lemma cannot help with its own proof.
                yield (
                    terms & (TRUE if Y.head == "sum" else end >= start),
                    partial(_over, rule, Y, proof),
                )
    for fact in (*cited, *proof.known):
        for formula in conjuncts(fact.conclusion):
            match formula:
                case Apply("=", (other, same)) if same == Y:
                    yield between(other, other, fact)
                case Apply("=", (same, other)) if same == Y:
                    yield between(other, other, fact)
                case Apply("<=", (same, other)) | Apply(">=", (other, same)) if same == Y:
                    yield between(ZERO, other, fact, needs=Y >= 0)


def _over(rule: Lemma, fold: Binder, proof: Proof, *by: Reason) -> list[Theorem]:
    return [rule(Y=fold.at, low=fold.limits[0], high=fold.limits[1]).apply(proof, by)]


def _combined(found: Combination, total: Term) -> list[Theorem]:
    """The instances of the axioms that build the total from its atoms."""
    built = found.constant
    steps = [axioms.constant(built)]
    for coefficient, atom in found.terms:
        steps.append(axioms.linear(ONE, built, coefficient, atom))
        built = ONE * built + coefficient * atom
    return [*steps, squeezed(built, total, built)]


def _independence(proof: Proof, cited: Sequence[Theorem], Y: Term, Z: Term) -> Iterator[_Way]:
    with suppress(Refused):  # Unless all their randomness is in sources.
        blocks = axioms.blocks(Y, Z)
        yield children(blocks.conclusion)[0], lambda _: [blocks]
    hole = unused(Symbol("x", Sort.REAL), symbols(Y) | symbols(Z))

    def functions(term: Term) -> Iterator[tuple[Entry, Term]]:
        for inner in parts(term):
            if not is_fixed(inner) and is_fixed(body := named(term, {inner: hole})):
                yield Entry((hole,), body), inner

    for f, y in functions(Y):
        for g, z in functions(Z):
            if proof.recall(Indep(y, z), proof.in_sight(cited), cited):
                yield Indep(y, z), partial(lambda image, _: [image], axioms.image(f, y, g, z))


def _measurability(proof: Proof, cited: Sequence[Theorem], W: Term, G: Term) -> Iterator[_Way]:
    parts_known = conditioning.measurable(W, G)
    if (needed := children(parts_known.conclusion)[0]) != Known(W, G):
        yield needed, lambda _: [parts_known]
    match W:
        case Apply("Given", (inner, coarser)):
            own = conditioning.tower(ONE, inner, coarser)
            yield Known(coarser, G), lambda _: [own, conditioning.transitive(W, coarser, G)]


def _expanded(proof: Proof, found: Combination, total: Term, by: Sequence[Reason]) -> Theorem:
    """`E(total)` as the same combination of the expectations of its atoms."""
    integrable = [proof.show(L1(atom), by) for _, atom in found.terms]
    result = L1(total) & equal(E(total), found.mapped(E).term)
    return by_algebra(result, [*integrable, *_combined(found, total)], (), proof.effort)


def _expectations(goal: Term) -> list[Term]:
    return [part.args[0] for part in parts(goal) if is_a(part, "E")]


@tactic("linearity of E")
def linearity(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Takes each `E` in the goal through sums, finite sums and fixed multiples."""
    for variable in _expectations(goal):
        found = combination(variable, is_fixed)
        atoms = [atom for _, atom in found.terms]
        if atoms != [variable] and proof.attempt(all_of(map(L1, atoms)), by):
            yield _expanded(proof, found, variable, by)
        for atom in atoms:
            if isinstance(atom, Binder) and atom.head == "sum":
                yield from _over(expected_sum, atom, proof, *by)


@tactic("linearity of E")
def multiplied_out(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Puts the goal and what is cited in their linear form, which needs no integrability."""
    yield linearize(goal)
    for fact in map(proof.cite, (x for x in by if isinstance(x, Theorem))):
        yield in_linear_form(fact)


def in_linear_form(fact: Theorem) -> Theorem:
    return kernel.detach(linear_form(fact.conclusion), [fact, linearize(fact.conclusion)])


@tactic("independence")
def independence(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Factors each `E(Y*Z)` in the goal."""
    for variable in _expectations(goal):
        match variable:
            case Apply("*", (left, right)) if not (is_fixed(left) or is_fixed(right)):
                yield proof.show(all_of([Indep(left, right), L1(left), L1(right)]), by)
                yield axioms.product(left, right)


@tactic("at each outcome")
def pointwise(proof: Proof, goal: Term, by: Sequence[Reason]) -> Iterator[Theorem]:
    """Compares linear combinations of expectations by comparing what is under them.

    This is monotonicity, rewriting under `E`, inclusion of events, complements and unions.
    """
    if not is_a(goal, "<=", ">=", "="):
        return
    sides = [linear_in(side, lambda part: is_a(part, "E")) for side in goal.args]
    sides = [side.mapped(lambda atom: children(atom)[0]) for side in sides]
    left, right = (side.term for side in sides)
    order = proof.show(Apply(goal.head, (left, right)), by)
    smaller, larger = (right, left) if goal.head == ">=" else (left, right)
    facts = [order, *(reason for reason in by if isinstance(reason, Theorem))]
    yield (integrable := proof.show(L1(larger) & L1(smaller), facts))
    yield squeezed(smaller, smaller, larger, order)
    if goal.head == "=":
        yield squeezed(larger, larger, smaller, order)
    for side in sides:
        if side.terms != ((ONE, side.term),):
            yield _expanded(proof, side, side.term, [*facts, integrable])


def _total(body: Term, end: Term = high) -> Term:
    return Sum(body, j, low, end)


def _commutes(end: Term) -> Term:
    return L1(_total(Y(j), end)) & equal(E(_total(Y(j), end)), _total(E(Y(j)), end))


@lemma(given=[each(j, low, high, L1(Y(j)))], show=_commutes(high))
def expected_sum(proof: Proof) -> list[Reason]:
    with proof.assuming(k < low):
        proof.have(equal(_total(Y(j), k), 0), by=[unfolding])
        nothing = proof.have(equal(E(_total(Y(j), k)), 0), by=[pointwise])
        empty = proof.have(_commutes(k), by=[nothing, unfolding])
    empties = proof.have(ForAll(k, implies(k < low, _commutes(k))), by=[empty])
    claim = implies(k <= high, _commutes(k))
    with proof.assuming(k >= low - 1, claim, k + 1 <= high):
        proof.have(equal(_total(Y(j), k + 1), _total(Y(j), k) + Y(k + 1)), by=[unfolding])
        split = equal(E(_total(Y(j), k + 1)), E(_total(Y(j), k)) + E(Y(k + 1)))
        longer = proof.have(_commutes(k + 1), by=[proof.have(split, by=[pointwise]), unfolding])
    long = proof.induction(k, low - 1, claim, base=[empties], step=[longer])
    return [proof.have(_commutes(high), by=[empties, long])]


@lemma(given=[high >= low, each(j, low, high, L1(Y(j)))], show=L1(Greatest(Y(j), j, low, high)))
def greatest_is_integrable(proof: Proof) -> Theorem:
    def largest(end: Term) -> Term:
        return Greatest(Y(j), j, low, end)

    claim = implies(k <= high, L1(largest(k)))
    first = proof.have(equal(largest(low), Y(low)), by=[unfolding])
    with proof.assuming(k >= low, claim, k + 1 <= high):
        proof.have(equal(largest(k + 1), Max(largest(k), Y(k + 1))), by=[unfolding])
        longer = proof.have(L1(largest(k + 1)))
    return proof.induction(k, low, claim, base=[first], step=[longer])


@lemma(show=P(~each(j, low, high, B(j))) <= _total(P(~B(j))))
def union_bound(proof: Proof) -> Theorem:
    """Some event of a list fails with at most the sum of the probabilities that each does."""
    failures = _total(indicator(~B(j)))
    each_counts = sum_exceeds_term(f=lambda j: indicator(~B(j)), chosen=k)
    signs = proof.have(each(j, low, high, indicator(~B(j)) >= 0))
    counted = proof.have(implies(failures < 1, each(k, low, high, B(k))), by=[each_counts, signs])
    positive = proof.have(failures >= 0, by=[each_counts, signs])
    return (
        proof.chain(P(~each(j, low, high, B(j))))
        .le(E(failures), by=[pointwise, counted, positive])
        .eq(_total(P(~B(j))), by=[linearity])
        .qed()
    )
