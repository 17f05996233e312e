"""Evaluates expectations of products by conditioning on the past, and sums of them by terms."""

from __future__ import annotations

from collections.abc import Callable

from bounds.language.domains import in_range
from bounds.logic.expectation import in_linear_form
from bounds.logic.linear import combination
from bounds.logic.matching import is_a
from bounds.logic.quantifiers import by_logic, for_all
from bounds.logic.sums import termwise
from bounds.logic.trusted import equality, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.linearity import linear_form, linearize
from bounds.logic.trusted.notation import Sum
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import L1, E, Given, Known, is_fixed
from bounds.proofs import expectations, increments, second_moments
from bounds.proofs.increments import Increment
from bounds.proofs.walks import Rounds
from bounds.tactics.dependence import cells, integrability, products
from bounds.tactics.dependence.ranges import Ceilings
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import added, neat, outermost, product
from bounds.terms import (
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    heads,
    is_infinite,
    replace,
)
from bounds.terms.errors import Refused

MOST_EVALUATIONS = 24
Rule = Callable[[ModelProof, Term], Theorem]  # Relates the mean of a variable to a simpler term.


def evaluations(proof: ModelProof, formula: Term, rule: Rule) -> list[Theorem]:
    """What the rule says of each mean in the formula's linear form, and of those it brings."""
    pending, found = _means(linear_form(formula)), []
    for term in pending:
        if len(found) < MOST_EVALUATIONS and (fact := proof.tried(_evaluated, proof, term, rule)):
            found.append(fact)
            if not is_a(fact.conclusion, "forall"):
                pending += [
                    x for x in _means(linear_form(children(fact.conclusion)[1])) if x not in pending
                ]
    return found


def _means(term: Term) -> list[Term]:
    if is_a(term, "converges"):
        return _means(children(term)[0])
    return outermost(
        term, lambda x: is_a(x, "E") or (is_a(x, "sum", "greatest", "least") and "E" in heads(x))
    )


def _evaluated(proof: ModelProof, term: Term, rule: Rule) -> Theorem:
    if not isinstance(term, Binder):
        return rule(proof, children(term)[0])
    index = proof.fresh(term.index.name, term)
    body, inside = normal(term.at(index)), all_of(in_range(term, index))

    def each_term() -> Theorem:
        found = {x: fact for x in _means(body) if (fact := proof.tried(_evaluated, proof, x, rule))}
        if not found or any(is_a(fact.conclusion, "forall") for fact in found.values()):
            raise Refused(f"nothing is known of {body}")
        value = replace(body, {x: children(fact.conclusion)[1] for x, fact in found.items()})
        value = _without_corners(proof, value)
        if all(is_a(fact.conclusion, "=") for fact in found.values()):
            return proof.algebra(equal(body, value), *found.values())
        return proof.first(
            lambda x: proof.algebra(x, *found.values()), (body <= value, body >= value)
        )

    each = for_all(proof, index, inside, each_term)
    if term.head != "sum" or any(map(is_infinite, term.limits)):
        return each
    relation = children(each.conclusion.body)[1]  # type: ignore[attr-defined]
    summed = relation.rebuilt(Sum(side, index, *term.limits) for side in relation.args)
    return proof.note(proof.show(summed, [termwise(each)]), "term by term")


def _without_corners(proof: ModelProof, term: Term) -> Term:
    """With the one value that each `min` or `max` evidently takes."""
    for corner in outermost(term, lambda x: is_a(x, "min", "max")):
        for value in children(corner):
            if proof.evident(equal(corner, value)):
                return _without_corners(proof, neat(replace(term, {corner: value})))
    return term


def conditioned(proof: ModelProof, variable: Term, *, exact: bool = False) -> Theorem:
    """The rule for a product of atoms."""
    if is_a(variable, "exp", "prod"):
        found = products.mean(proof, variable, exact=exact)
        return kernel.detach(conjuncts(found.conclusion)[-1], [found])
    return proof.any_of(
        lambda: proof.first(
            lambda x: _tower(proof, variable, x), outermost(variable, lambda x: is_a(x, "Given"))
        ),
        lambda: proof.first(
            lambda x: _by_moments(proof, variable, *x), cells.centred(proof, variable)
        ),
    )


def _tower(proof: ModelProof, variable: Term, mean: Term) -> Theorem:
    U, G = children(mean)
    factors = next(iter(expansion(variable)))
    if (power := dict(factors).get(mean)) is None:
        raise Refused(f"{mean} is not a factor")
    W = product((factors - {(mean, power)}) | ({(mean, power - 1)} if power > 1 else set()))
    if not proof.attempt(Known(W, G)):
        raise Refused(f"{W} is not known")
    same = expectations.known_factor(W=W, U=U, G=G).apply(proof)
    return proof.note(linearly(proof, equal(E(variable), E(W * U)), same), "tower rule")


def linearly(proof: ModelProof, goal: Term, *facts: Theorem) -> Theorem:
    """By algebra, once each E has gone through sums, and has its value if a fact gives that."""
    steps, known, left = [linearize(goal)], [*map(in_linear_form, facts)], linear_form(goal)
    if shown := proof.evident(left, *known):
        return kernel.detach(goal, [shown, *steps])
    values = {
        children(x.conclusion)[0]: x
        for x in known
        if is_a(x.conclusion, "=") and is_fixed(x.conclusion)
    }
    while mean := [x for x in _means(left) if x in values]:
        equation = values.pop(mean[0])
        steps.append(equality.rewrite(left, [equation]))
        left = replace(left, {mean[0]: children(equation.conclusion)[1]})
    return kernel.detach(
        goal, [proof.algebra(left, *(known if "E" in heads(left) else ())), *steps]
    )


def _by_moments(
    proof: ModelProof, variable: Term, step: Increment, weights: dict[int, Term]
) -> Theorem:
    facts, value, heads = [], [weights.get(0, ZERO)], set()
    for order, weight in weights.items():
        if order:
            fact, mean, head = _moment(proof, step, weight, order)
            facts.append(fact)
            value.append(mean)
            heads.add(head)
    head = min(heads - {"="}, default="=")
    result = call(head, E(variable), linear_form(E(added(value))))
    return proof.note(
        linearly(proof, result, *facts), f"the moments of {step.law.head} given the past"
    )


def _moment(
    proof: ModelProof, step: Increment, weight: Term, order: int
) -> tuple[Theorem, Term, str]:
    """A fact on a weighted power of the deviation, what stands for that, and the relation."""
    moment, sign = increments.moment(step.general_law, order, False), 1
    if moment is None:
        sign = Ceilings(proof).sign(weight)
        moment = (
            increments.moment(step.general_law, order, True) if sign and order % 2 == 0 else None
        )
    if moment is None:
        raise Refused(f"the moment of order {order} of {step.law} is not known")
    step = step._replace(weight=weight if sign > 0 else -weight)
    F, g = step.at(moment.factor), step.at(moment.value)
    exists = integrability.weighted_power(proof, step, step.weight, order)
    given = [step.frozen(proof, moment.lemma), exists]
    if len(conjuncts(moment.lemma.show)) == 2:
        return (
            expectations.equal_given(U=F, g=g, G=step.past).apply(
                proof, [kernel.detach(equal(Given(F, step.past), g), given), exists]
            ),
            g,
            "=",
        )
    below = by_logic(Given(F, step.past) <= g, *given)
    fact = expectations.bounded_given(U=F, g=g, G=step.past).apply(proof, [below, exists])
    return fact, sign * g, "<=" if sign > 0 else ">="


def difference(proof: ModelProof, step: Increment) -> Theorem:
    """The increment has a variance, and given the past its mean is 0."""
    if (moment := increments.moment(step.general_law, 1, False)) is None:
        raise Refused(f"{step.law} has no mean")
    facts = [
        proof.show(L1(step.term**2)),
        proof.show(L1(step.term)),
        step.frozen(proof, moment.lemma),
    ]
    return by_logic(second_moments.difference(step.term, step.past), *facts)


def diagonal(proof: ModelProof, variable: Term) -> Theorem:
    """Of a product of two sums whose terms are uncorrelated."""
    match variable:
        case Apply("^", (left as right, Number(2))) | Apply("*", (left, right)):
            t = proof.fresh("t", variable)
            (Y, limits), (Z, same) = (summand(side, t) for side in (left, right))
            if limits == same:
                rounds = Rounds(t, *limits)
                tables = {"Y": rounds.table(Y - E(Y)), "Z": rounds.table(Z - E(Z))}
                lemma = expectations.orthogonal_terms(low=limits[0], n=limits[1], **tables)
                return proof.note(lemma.apply(proof), "uncorrelated terms")
    raise Refused(f"{variable} is not a product of sums")


def summand(term: Term, index: Symbol) -> tuple[Term, tuple[Term, ...]]:
    terms = combination(children(term)[0] if is_a(term, "abs") else term, is_fixed).terms
    sums = [(c, x) for c, x in terms if isinstance(x, Binder) and x.head == "sum"]
    if (
        len(sums) < len(terms)
        or len({x.limits for _, x in sums}) != 1
        or not all(map(is_fixed, sums[0][1].limits))
    ):
        raise Refused(f"{term} is not one sum")
    return added([neat(c / sums[0][0]) * x.at(index) for c, x in sums]), sums[0][1].limits
