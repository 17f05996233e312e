"""The instances of the classical inequalities that speak of some expectations."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations

from bounds.logic.expectation import in_linear_form
from bounds.logic.quantifiers import by_logic, for_all
from bounds.logic.routine import by_algebra
from bounds.logic.trusted import kernel, limits
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.linearity import linear_form
from bounds.logic.trusted.notation import PAST, Sum, exp, indicator, within
from bounds.logic.trusted.ring import normal
from bounds.logic.trusted.syntax import L1, E, Given, implies, is_fixed, substitute
from bounds.proofs import expectations, integrable, maxima, second_moments
from bounds.proofs.walks import Rounds
from bounds.tactics.dependence import cells, martingales, means, shapes
from bounds.tactics.dependence.means import expected
from bounds.tactics.dependence.ranges import Ceilings, is_random
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import (
    added,
    event_of,
    gap,
    is_indicator,
    line,
    outermost,
    product,
    reduced,
    split,
)
from bounds.terms import (
    CONNECTIVES,
    ONE,
    OPPOSITE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    heads,
    is_a,
    replace,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused

MOST_EVENTS, MOST_VARIABLES = 5, 8


def _if_evident(
    proof: ModelProof, reason: str, *relations: Term, by: Sequence[Theorem] = ()
) -> list[Theorem]:
    shown = (x for relation in relations if (x := proof.evident(relation, *by)))
    found = (proof.tried(expected, proof, x.conclusion, x) for x in shown)
    return [proof.note(fact, reason) if reason else fact for fact in found if fact]


def signs(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """Each mean lies in the range of its variable."""
    found = []
    for U in variables:
        high, low = Ceilings(proof).high(U), Ceilings(proof).high(-U)
        ends = [U >= 0] if low is None else [U >= 0, U >= normal(-low)]
        for relation in dict.fromkeys(ends if high is None else [*ends, U <= high]):
            found += _if_evident(proof, "", relation)
        if is_a(U, "sqrt", "^", "sum", "greatest") and not proof.evident(U >= 0):
            found += filter(None, [proof.tried(expected, proof, U >= 0)])
        if positive := proof.evident(U > 0):
            found += filter(
                None, [proof.tried(expectations.positive_mean(U=U).apply, proof, [positive])]
            )
    return [in_linear_form(fact) for fact in found] + found


def of_events(proof: ModelProof, variables: Sequence[Term], facts: list[Theorem]) -> list[Theorem]:
    events = [event for U in variables if (event := event_of(U)) is not None]
    found = _partition(proof, events) if len(events) > 1 else []
    for event in events:
        found += _by_moments(proof, event, variables, facts)
        found += filter(None, [proof.tried(_bonferroni, proof, event)])
    return found


def _partition(proof: ModelProof, events: Sequence[Term]) -> list[Theorem]:
    """Each probability as a sum over the ways in which the relations may turn out."""
    relations = outermost(
        call("list", *events), lambda x: not is_a(x, "list", "implies", *CONNECTIVES)
    )
    if len(relations) > MOST_EVENTS:
        return []
    cases: list[tuple[Term, ...]] = [()]
    for relation in relations:
        longer = ((*case, x) for case in cases for x in (relation, ~relation))
        cases = [case for case in longer if not proof.evident(~all_of(case))]
    pieces = [all_of(case) for case in cases]
    found = _if_evident(
        proof, "", equal(added([*map(indicator, pieces)]), 1), *(indicator(x) >= 0 for x in pieces)
    )
    for event in events:
        own = [indicator(x) for x in pieces if proof.evident(implies(x, event))]
        found += _if_evident(proof, "cases", equal(indicator(event), added(own)))
    return found


def _by_moments(
    proof: ModelProof, event: Term, variables: Sequence[Term], facts: list[Theorem]
) -> list[Theorem]:
    """For an event `U >= a`: Markov for each function of U, Cantelli, and Paley and Zygmund."""
    match event:
        case Apply("not", (Apply(head, args),)) if head in OPPOSITE:
            slack = gap(Apply(OPPOSITE[head], args))
        case _:
            slack = gap(event)
    if slack is None:
        return []
    pieces = [(c, product(factors)) for c, factors in split(slack, is_random) if factors]
    U = normal(added([c * x for c, x in pieces]))
    a, found = normal(U - slack), []
    facts = [*facts, *proof.signs(all_of(x >= 0 for x in (U, *variables)))]
    for sign, A in ((1, indicator(event)), (-1, 1 - indicator(event))):
        W, level = normal(sign * U), normal(sign * a)
        inner = _unsigned(event, W)
        functions = [W, inner**2, *(V for V in variables if event_of(V) is None)]
        for V in dict.fromkeys(functions):
            if (value := _at_level(V, inner, level)) is not None:
                found += _if_evident(proof, "markov", value * A <= V, by=facts)
                if (top := Ceilings(proof).high(V)) is not None:
                    found += _if_evident(proof, "the good event", V <= value + (top - value) * A)
        if inner == W and not is_a(W, "neg"):
            found += _if_evident(proof, "", W <= level + W * A, by=facts)
        if inner == W and proof.evident(
            level > linear_form(E(W)), *facts, *map(in_linear_form, facts)
        ):
            found += filter(None, [proof.tried(_cantelli, proof, A, W, level, facts)])
    return found


def _unsigned(event: Term, term: Term) -> Term:
    """What is under the bars, as the event writes it."""
    bars = (x for x in outermost(event, lambda x: is_a(x, "abs")) if normal(x) == term)
    return next((children(x)[0] for x in bars), term)


def _at_level(variable: Term, term: Term, level: Term) -> Term | None:
    """The variable's value where the term has that level, if that fixes it."""
    if normal(variable) == normal(term**2):
        return level**2
    for _, factors in split(term, is_random):
        if len(factors) == 1 and (own := line(term, atom := product(factors))):
            value = shapes.in_place(normal(variable), atom, reduced((level - own[1]) / own[0]))
            if is_fixed(value):
                return value
    return None


def _cantelli(proof: ModelProof, A: Term, W: Term, level: Term, facts: list[Theorem]) -> Theorem:
    U, a = W - E(W), level - E(W)
    needs = [means.linearly(proof, x, *facts) for x in (equal(E(U), 0), a > 0)]
    bound = expectations.cantelli(U=U, a=a).apply(proof, needs)
    facts = [bound, expected(proof, A <= indicator(U >= a)), expected(proof, U**2 >= 0), *needs]
    return proof.note(means.linearly(proof, E(A) * (E(U**2) + a**2) <= E(U**2), *facts), "cantelli")


def _bonferroni(proof: ModelProof, event: Term) -> Theorem:
    match event:
        case Apply(
            "not",
            (
                Binder(
                    body=Apply("implies", (Apply("and", (start, end)), Apply("not", (body,))))
                ) as never,
            ),
        ):
            if "sum" in heads(proof.model.goal):
                B = lambda j: substitute(body, {never.index: j})  # noqa: E731
                lemma = expectations.bonferroni(B=B, low=children(start)[1], n=children(end)[1])
                return proof.note(lemma.apply(proof), lemma.name)
    raise Refused(f"{event} is not a union")


def of_pairs(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """The order of two means, and Cauchy-Schwarz wherever one square is below a product."""
    pool = [ONE, *variables]
    for U in variables:
        match U:
            case Apply("*", (left, right)) | Apply("abs", (Apply("*", (left, right)),)):
                pool += [x if is_indicator(x) else x**2 for x in (left, right) if is_random(x)]
            case Apply("abs", (inner,)):
                pool.append(inner**2)
    squares = [children(U)[0] for U in pool if is_a(U, "^") and children(U)[1] == Number(2)]
    pool += [*squares, *(U * V for U, V in combinations(squares, 2))]
    pool += shapes.expectations(linear_form(all_of(E(U) >= 0 for U in pool)))
    pool += [W * U for U in variables if is_indicator(U) for W in squares]
    pool = list({normal(U): U for U in reversed(pool)}.values())[::-1]
    pool = [U for U in pool[: 2 * MOST_VARIABLES] if proof.tried(proof.show, L1(U))][
        :MOST_VARIABLES
    ]
    positive = [U for U in pool if proof.evident(U >= 0)]
    found = _if_evident(proof, "", *(U >= 0 for U in positive))
    found += _if_evident(proof, "at each outcome", *(U <= V for U, V in permutations(variables, 2)))
    for U, V in combinations(positive, 2):
        for W in (x for x in pool if x not in (U, V)):
            if not (is_indicator(W) and is_indicator(U if V == ONE else V)) and (
                below := _below(proof, W**2, U * V)
            ):
                lemma = expectations.cauchy_schwarz(U=U, V=V, W=W)
                found.append(proof.note(lemma.apply(proof, [below]), lemma.name))
    return found


def _below(proof: ModelProof, square: Term, product: Term) -> Theorem | None:
    if "sqrt" in heads(square) and symbols(square) == symbols(product):
        return proof.tried(proof.algebra, square <= product)
    return proof.evident(square <= product)


def doob(proof: ModelProof, variable: Term) -> Theorem:
    """For a variable that is at most the square of a martingale's greatest size."""

    def by(fold: Term) -> Theorem:
        assert isinstance(fold, Binder)
        k, inner = fold.opened()
        while is_a(inner, "abs", "^"):
            inner = children(inner)[0]
        total = martingales.running_sum(proof, inner, k, exactly=True)
        if total.end != k:
            raise Refused(f"{fold} does not run over time")
        rounds = Rounds(total.index, total.low, fold.limits[1])
        step = martingales.differences(proof, total.summand, total.index).steps[0]
        steps = rounds.each(proof, lambda: means.difference(proof, step))
        lemma = second_moments.doob(
            Y=rounds.table(step.term), F=PAST, low=total.low, n=fold.limits[1]
        )
        bound = proof.note(lemma.apply(proof, [steps]), lemma.name)
        square = children(conjuncts(bound.conclusion)[0])[0]
        if is_a(variable, "^") or is_a(fold.body, "^"):
            below = expected(proof, variable <= square)
        else:
            root = expectations.cauchy_schwarz(U=ONE, V=square, W=variable)
            below = root.apply(proof, [bound])
        return kernel.detach(bound.conclusion & below.conclusion, [bound, below])

    return proof.first(by, outermost(variable, lambda x: is_a(x, "greatest") and is_random(x)))


def largest(proof: ModelProof, variable: Term) -> Theorem:
    """The mean of the greatest of some subgaussian sums or their sizes, however they are tied."""

    def by(fold: Term) -> Theorem:
        assert isinstance(fold, Binder)
        j, rate = proof.fresh(fold.index.name, fold), proof.fresh("lambda", fold, sort=Sort.REAL)
        inside, Z = within(j, *fold.limits), fold.at(j)
        bars = outermost(Z, lambda x: is_a(x, "abs") and is_random(x))[:1]
        sides = [replace(Z, {x: sign * children(x)[0]}) for x in bars for sign in (1, -1)] or [Z]
        with proof.assuming(inside):
            mean, variance = (
                Ceilings(proof, lambda x: is_random(x) or j in symbols(x)).high(term)
                for term in martingales.mean_and_proxy(proof, sides[0], j)
            )
        if mean is None or variance is None:
            raise Refused("the terms have no common bound")
        mean, variance = reduced(mean), reduced(variance)
        bound = exp(rate * mean + rate**2 * variance / 2)

        def each_term() -> Theorem:
            facts = [proof.show(L1(exp(rate * x)) & (E(exp(rate * x)) <= bound)) for x in sides]
            total = added([exp(rate * x) for x in sides])
            below = proof.algebra(exp(rate * Z) <= total)
            exists = expectations.dominated(U=exp(rate * Z), V=total).apply(proof, [below])
            proof.known.append(exists)
            facts += [exists, expected(proof, below.conclusion, below)]
            return kernel.detach(
                exists.conclusion & (E(exp(rate * Z)) <= len(sides) * bound),
                [exists, means.linearly(proof, E(exp(rate * Z)) <= len(sides) * bound, *facts)],
            )

        each = for_all(proof, rate, rate > 0, lambda: for_all(proof, j, inside, each_term))
        lemma = maxima.finite_class(Z=fold.at, n=fold.limits[1], a=len(sides), mu=mean, v=variance)
        return proof.note(lemma.apply(proof, [each]), lemma.name)

    return proof.first(
        by, outermost(variable, lambda x: is_a(x, "greatest") and cells.reads_a_sequence(proof, x))
    )


def spread_of_a_sum(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """Cauchy-Schwarz at each outcome, for the terms of a squared sum and for their deviations."""
    found = []
    for U in variables:
        t = proof.fresh("t", U)
        if is_a(U, "^") and (read := proof.tried(means.summand, children(U)[0], t)):
            for term in (read[0], read[0] - E(read[0])):
                order = Sum(term, t, *read[1]) ** 2 <= Sum(ONE, t, *read[1]) * Sum(
                    term**2, t, *read[1]
                )
                if fact := proof.tried(expected, proof, order):
                    found.append(proof.note(fact, "cauchy-schwarz"))
    return found


def by_tail(proof: ModelProof, variable: Term) -> Theorem:
    """A mean as the integral of its tail."""
    for area in subterms(proof.model.goal):
        if isinstance(area, Binder) and area.head == "integral":
            for event in shapes.events_in(area.body):
                if variable in children(event):
                    rule = limits.tail_integral(variable, strict=is_a(event, "<", ">"))
                    facts = [expectations.granting(proof, rule), proof.show(L1(variable))]
                    return proof.note(by_logic(children(rule.conclusion)[1], *facts), "tail")
    raise Refused("no tail is integrated")


def of_extremes(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """An extreme bounds each term, and a greatest term is below the soft maximum."""
    found: list[Theorem | None] = []
    for fold in variables:
        if (
            isinstance(fold, Binder)
            and fold.head in ("greatest", "least")
            and all(map(is_fixed, fold.limits))
        ):
            j = proof.fresh(fold.index.name, fold)
            order = fold.at(j) <= fold if fold.head == "greatest" else fold.at(j) >= fold
            each = partial(expected, proof, order)
            found.append(proof.tried(for_all, proof, j, within(j, *fold.limits), each))
            with proof.assuming(within(j, *fold.limits)):
                givens = [x.conclusion for x in proof.stated(fold.at(j), proof.facts)]
            found += [proof.tried(_softly, proof, fold, j, given) for given in givens]
    return [fact for fact in found if fact]


def _softly(proof: ModelProof, fold: Binder, index: Symbol, given: Term) -> Theorem:
    match given:
        case Apply("<=", (Apply("E", (Apply("exp", (exponent,)),)), bound)):
            a, c = (ONE, children(bound)[0]) if is_a(bound, "exp") else (bound, ZERO)
            rate = reduced(exponent / fold.at(index))
            lemma = maxima.soft_maximum(Z=fold.at, n=fold.limits[1], l=rate, a=a, c=c)
            return proof.note(lemma.apply(proof), lemma.name)
    raise Refused(f"{given} bounds no exponential moment")


def of_squares(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """The chord over a bounded range, and that a residual is orthogonal to all that is known."""
    roots = [children(U)[0] for U in variables if is_a(U, "^") and children(U)[1] == Number(2)]
    found = []
    for root in roots:
        U = normal(added([c * product(x) for c, x in split(root, is_random) if x]))
        high, low = Ceilings(proof).high(U), Ceilings(proof).high(-U)
        if high is not None and low is not None:
            found += _if_evident(proof, "the chord", (high - U) * (U + low) >= 0)
    for root, other in permutations(roots, 2):
        match root:
            case Apply("-", (U, Apply("Given", (same, G)))) if U == same:
                found += proof.tried(_pythagoras, proof, U, G, other) or []
    return found


def given_convex(proof: ModelProof, variables: Sequence[Term]) -> list[Theorem]:
    """Jensen's inequality for a function of one conditional mean."""
    found = (proof.tried(_conditional_tangent, proof, U) for U in variables if "Given" in heads(U))
    return [fact for facts in found for fact in facts or ()]


def _conditional_tangent(proof: ModelProof, variable: Term) -> list[Theorem]:
    mean, *_ = [*outermost(variable, lambda x: is_a(x, "Given")), variable]
    if mean == variable:
        raise Refused(f"{variable} is no function of a conditional mean")
    (U, G), name = children(mean), Symbol("#mean")
    function = shapes.in_place(variable, mean, name)
    W = replace(shapes.slope(function, name), {name: mean})
    same = expectations.known_factor(W=W, U=U, G=G).apply(proof)
    proof.known.append(same)
    there, tangent = replace(function, {name: U}), variable + (W * U - W * mean)
    order = proof.first(partial(expected, proof), (tangent <= there, tangent >= there))
    return [same, proof.note(order, "Jensen's tangent")]


def _pythagoras(proof: ModelProof, U: Term, G: Term, other: Term) -> list[Theorem]:
    left, W = U - Given(U, G), normal(other - (U - Given(U, G)))
    square = integrable.below_a_sum(2)(W=W, U=other, V=left).apply(proof)
    proof.known.append(square)
    centred = expectations.residual(U=U, G=G).apply(proof)
    lemma = second_moments.orthogonal_to_the_past(W=W, U=left, G=G)
    return [
        proof.note(lemma.apply(proof, [square, centred]), lemma.name),
        expected(proof, W**2 >= 0),
    ]


def of_powers(proof: ModelProof, goal: Term, variables: Sequence[Term]) -> list[Theorem]:
    """Hoelder's inequality, with the powers to which the goal raises its means."""
    exponents = {}
    for part in subterms(goal):
        match part:
            case Apply("^", (Apply("E", (U,)), exponent)):
                exponents[U] = exponent
            case Apply("sqrt", (Apply("E", (U,)),)):
                exponents[U] = Number(Fraction(1, 2))
    found = []
    for W in variables if exponents else ():
        U, *others = [x for x in variables if x != W] or [W]
        theta = reduced(exponents.get(U, ONE) / exponents.get(W, ONE))
        if U != W and len(others) < 2 and proof.evident((theta > 0) & (theta < 1)):
            V = others[0] if others else ONE
            below = proof.tried(
                by_algebra, W <= U**theta * V ** (1 - theta), [], proof.facts, proof.effort
            )
            if below:
                lemma = expectations.hoelder(U=U, V=V, W=W, theta=theta)
                found.append(proof.note(lemma.apply(proof, [below]), lemma.name))
    return found
