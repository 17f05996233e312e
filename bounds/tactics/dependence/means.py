"""Evaluates expectations of products by conditioning on the past, and sums of them by terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bounds.language.domains import in_range
from bounds.logic.expectation import in_linear_form
from bounds.logic.linear import combination
from bounds.logic.quantifiers import by_logic, for_all
from bounds.logic.sums import termwise
from bounds.logic.trusted import equality, kernel
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.linearity import linear_form, linearize
from bounds.logic.trusted.notation import P, indicator
from bounds.logic.trusted.ring import expansion, normal
from bounds.logic.trusted.syntax import L1, E, Given, Known, is_fixed, substitute
from bounds.numerics.simplify import size
from bounds.proofs import expectations, increments, second_moments
from bounds.proofs.increments import Increment
from bounds.proofs.walks import Rounds
from bounds.tactics.dependence import cells, integrability, products, shapes
from bounds.tactics.dependence.ranges import Ceilings
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import added, outermost, product, reduced
from bounds.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    children,
    conjuncts,
    equal,
    heads,
    is_a,
    replace,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS

MOST_EVALUATIONS = 24
Rule = Callable[[ModelProof, Term], Theorem]  # Relates the mean of a variable to a simpler term.


def evaluations(proof: ModelProof, formula: Term, rule: Rule) -> list[Theorem]:
    """What the rule says of each mean in the formula's linear form, and of those it brings."""
    pending, found = _means(linear_form(formula)), list[Theorem]()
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
        term,
        lambda x: is_a(x, "E") or (is_a(x, "sum", "prod", "greatest", "least") and "E" in heads(x)),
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
    if term.head not in ("sum", "prod") or is_series(term):
        return each
    relation = children(children(each.conclusion)[0])[1]
    assert isinstance(relation, Apply)
    joined = relation.rebuilt(Binder(term.head, (x, index, *term.limits)) for x in relation.args)
    shown = (
        proof.show(joined, [termwise(each)]) if term.head == "sum" else proof.algebra(joined, each)
    )
    return proof.note(shown, "term by term")


def _without_corners(proof: ModelProof, term: Term) -> Term:
    """With the one value that each `min` or `max` evidently takes."""
    for corner in outermost(term, lambda x: is_a(x, "min", "max")):
        for value in children(corner):
            if proof.evident(equal(corner, value)):
                return _without_corners(proof, reduced(replace(term, {corner: value})))
    return term


def conditioned(proof: ModelProof, variable: Term, *, exact: bool = False) -> Theorem:
    """The rule for a product of atoms."""

    def of_product() -> Theorem:
        found = products.mean(proof, variable, exact=exact)
        return kernel.detach(conjuncts(found.conclusion)[-1], [found])

    def ways() -> Iterator[Callable[[], Theorem]]:
        if "/" in heads(variable) and size(plain := normal(reduced(variable))) < size(variable):
            yield partial(_as, proof, variable, plain)
        if is_a(variable, "exp", "prod"):
            yield of_product
        for mean in outermost(variable, lambda x: is_a(x, "Given")):
            yield partial(_tower, proof, variable, mean)
        for given in _conditional_givens(proof, variable):
            yield partial(_by_given_mean, proof, variable, given)
        for step, weights in cells.centred(proof, variable):
            yield partial(_by_moments, proof, variable, step, weights)
        for cell in cells.cells(proof, variable):
            yield partial(_on_two_points, proof, variable, cell)
        if (event := shapes.event_of(variable)) is not None and cells.reads_a_sequence(
            proof, event
        ):
            yield partial(_by_distribution, proof, event)
            yield partial(_of_independent, proof, event)

    return proof.first(lambda way: way(), ways())


def _as(proof: ModelProof, variable: Term, same: Term) -> Theorem:
    means = expected(proof, equal(variable, same))
    return linearly(proof, equal(E(variable), linear_form(E(same))), means)


def _on_two_points(proof: ModelProof, variable: Term, cell: Term) -> Theorem:
    """Any function of a term that is 0 or 1 is linear in it."""
    if shapes.powers(variable, cell) or not proof.evident(equal(cell, 0) | equal(cell, 1)):
        raise Refused(f"{cell} has other values")
    no, yes = (shapes.in_place(variable, cell, x) for x in (ZERO, ONE))
    no, yes = (next((x for x in (ZERO, ONE) if proof.evident(equal(y, x))), y) for y in (no, yes))
    return _as(proof, variable, no + (yes - no) * cell)


def _by_distribution(proof: ModelProof, event: Term) -> Theorem:
    """Of one independent term of a named law, on a half-line."""
    for cell in filter(cells.is_independent, cells.cells(proof, event)):
        law, slack = cells.increment(proof, cell).law, shapes.gap(event)
        if (cdf := LAWS[law.head].cdf) and slack is not None and (own := shapes.line(slack, cell)):
            below = cell <= (x := reduced(-own[1] / own[0]))
            if not (fact := proof.recall(equal(P(below), cdf(x, *law.args)), proof.assumed, ())):
                continue
            for value in (indicator(below), 1 - indicator(below)):
                if proof.evident(equal(indicator(event), value)):
                    result = replace(
                        linear_form(E(value)), {linear_form(P(below)): as_term(cdf(x, *law.args))}
                    )
                    return linearly(
                        proof,
                        equal(P(event), result),
                        fact,
                        expected(proof, equal(indicator(event), value)),
                    )
    raise Refused(f"the probability of {event} is not known")


def _of_independent(proof: ModelProof, event: Term) -> Theorem:
    """That each of some independent events holds, or not."""
    match event:
        case Apply("not", (Binder() as always,)):
            each = _of_independent(proof, always)
            value = 1 - children(each.conclusion)[1]
            return linearly(
                proof,
                equal(P(event), value),
                each,
                expected(proof, equal(indicator(event), 1 - indicator(always))),
            )
        case Binder(body=Apply("implies", (Apply("and", (start, end)), body))):
            lemma = expectations.all_of_independent(
                B=lambda j: substitute(body, {event.index: j}),
                low=children(start)[1],
                n=children(end)[1],
            )
            return proof.note(lemma.apply(proof), "independence")
    raise Refused(f"{event} joins no independent events")


def bounded(proof: ModelProof, variable: Term, *, sign: int) -> Theorem:
    """As `conditioned`, or else by the variable's range: from above if the sign is 1."""
    if found := proof.tried(conditioned, proof, variable):
        return found
    if (end := Ceilings(proof).high(sign * variable)) is None:
        raise Refused(f"{variable} is not bounded")
    head, end = "<=" if sign > 0 else ">=", normal(sign * end)
    return linearly(proof, call(head, E(variable), end), expected(proof, call(head, variable, end)))


def _conditional_givens(proof: ModelProof, variable: Term) -> Iterator[Theorem]:
    givens = [fact for fact in proof.facts if "Given" in heads(fact.conclusion)]
    for fact in proof.stated(variable, givens):
        if is_a(fact.conclusion, "=", "<=", ">=") and is_a(children(fact.conclusion)[0], "Given"):
            yield fact


def _by_given_mean(proof: ModelProof, variable: Term, given: Theorem) -> Theorem:
    """For a known multiple of a variable whose conditional mean is given, or is bounded."""
    relation = given.conclusion
    assert isinstance(relation, Apply)
    (U, G), value = children(relation.args[0]), relation.args[1]
    if not proof.attempt(Known(W := normal(reduced(variable / U)), G)):
        raise Refused(f"{W} is not known")
    same = expectations.known_factor(W=W, U=U, G=G).apply(proof)
    weighted = expected(proof, relation.rebuilt(W * side for side in relation.args), given)
    result = relation.rebuilt((E(variable), linear_form(E(W * value))))
    return proof.note(linearly(proof, result, same, weighted), "tower rule")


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
    known = [*map(in_linear_form, facts)]
    if shown := proof.evident(linear_form(goal), *known):
        return kernel.detach(goal, [shown, linearize(goal)])
    left, steps = _rewritten(goal, known)
    if "E" not in heads(left):
        return kernel.detach(goal, [proof.algebra(left), *steps])
    bounds = {children(x.conclusion)[0]: x for x in known if is_a(x.conclusion, "<=", ">=")}

    def by_bounds() -> Theorem:
        used = {x: children(bounds[x].conclusion)[1] for x in _means(left) if x in bounds}
        if "E" in heads(plain := replace(left, used)):
            raise Refused(f"{plain} still holds a mean")
        return proof.algebra(left, proof.algebra(plain), *(bounds[x] for x in used))

    return kernel.detach(
        goal, [proof.any_of(by_bounds, lambda: proof.algebra(left, *known)), *steps]
    )


def expected(proof: ModelProof, relation: Term, *facts: Theorem) -> Theorem:
    """A weak relation at each outcome, between the means of its sides."""
    shown = proof.algebra(relation, *facts)
    left, right = children(relation)
    if is_a(relation, "="):
        return expectations.same_mean(U=left, V=right).apply(proof, [shown])
    U, V = (left, right) if is_a(relation, "<=") else (right, left)
    return expectations.monotonicity(U=U, V=V).apply(proof, [by_logic(U <= V, shown)])


def _rewritten(formula: Term, facts: Sequence[Theorem]) -> tuple[Term, list[Theorem]]:
    """Its linear form with the values that the facts give, and the equivalences on the way."""
    equations = (x for x in facts if is_a(x.conclusion, "=") and is_fixed(x.conclusion))
    equations = (
        x for x in equations if children(x.conclusion)[0] not in _means(children(x.conclusion)[1])
    )
    values = {children(x.conclusion)[0]: x for x in equations}
    steps, formula = [linearize(formula)], linear_form(formula)
    while (mean := [x for x in _means(formula) if x in values]) and len(steps) < MOST_EVALUATIONS:
        equation = values[mean[0]]
        steps.append(equality.rewrite(formula, [equation]))
        formula = replace(formula, {mean[0]: children(equation.conclusion)[1]})
    return formula, steps


def with_values(proof: ModelProof, formula: Term) -> tuple[Term, list[Theorem]]:
    """With the exact means that the laws give. It is the formula itself if they give none."""
    variables = [x for x in shapes.expectations(formula) if cells.reads_a_sequence(proof, x)]
    facts = [fact for x in variables if (fact := proof.tried(diagonal, proof, x))]
    facts += evaluations(
        proof, all_of([formula, *(x.conclusion for x in facts)]), partial(conditioned, exact=True)
    )
    rewritten, steps = _rewritten(formula, [*map(in_linear_form, facts)])
    return (rewritten, steps) if len(steps) > 1 else (formula, [])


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
                return proof.note(_solved(proof, lemma.apply(proof)), "uncorrelated terms")
    raise Refused(f"{variable} is not a product of sums")


def _solved(proof: ModelProof, equation: Theorem) -> Theorem:
    """For its double sum, if it has just one."""
    linear = in_linear_form(equation)
    left, right = children(linear.conclusion)
    double = [x for x in _means(left) if isinstance(x, Binder) and is_a(x.body, "sum")]
    if len(double) == 1 and (own := shapes.line(left, double[0])) and isinstance(own[0], Number):
        solved = equal(double[0], normal((right - own[1]) / own[0]))
        return linearly(proof, solved, linear)
    return equation


def summand(term: Term, index: Symbol) -> tuple[Term, tuple[Term, ...]]:
    terms = combination(children(term)[0] if is_a(term, "abs") else term, is_fixed).terms
    sums = [(c, x) for c, x in terms if isinstance(x, Binder) and x.head == "sum"]
    if (
        len(sums) < len(terms)
        or len({x.limits for _, x in sums}) != 1
        or not all(map(is_fixed, sums[0][1].limits))
    ):
        raise Refused(f"{term} is not one sum")
    return added([reduced(c / sums[0][0]) * x.at(index) for c, x in sums]), sums[0][1].limits
