"""Relations between expectations, from those at each outcome and the classical inequalities."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bounds.logic.expectation import in_linear_form
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.linearity import linear_form
from bounds.logic.trusted.syntax import E
from bounds.tactics.dependence import cells, inequalities, means, shapes
from bounds.tactics.dependence.means import expected, linearly
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import added, gap, outermost
from bounds.terms import (
    Apply,
    Binder,
    Symbol,
    Term,
    all_of,
    children,
    equal,
    heads,
    is_a,
    replace,
    symbols,
)
from bounds.terms.errors import Refused


def _about_means(proof: ModelProof) -> list[Theorem]:
    return [fact for fact in proof.facts if "E" in heads(fact.conclusion)]


def givens(proof: ModelProof, term: Term) -> list[Theorem]:
    """What the givens about expectations say of the term's symbols."""
    return list({x.conclusion: x for x in proof.stated(term, _about_means(proof))}.values())


def compare(proof: ModelProof, goal: Term) -> Theorem:
    """With ever more facts about the expectations in the goal and the givens."""
    stated = givens(proof, goal)
    facts = _about_means(proof)
    formulas = all_of([goal, *(fact.conclusion for fact in stated)])
    variables = shapes.expectations(formulas)

    usual = partial(means.conditioned, exact=is_a(goal, "="))

    def stages() -> Iterator[list[Theorem]]:
        yield inequalities.signs(proof, variables)
        yield inequalities.of_events(proof, variables, [*facts, *stated])
        yield inequalities.of_extremes(proof, variables)
        yield inequalities.of_squares(proof, variables)
        yield inequalities.given_convex(proof, variables)
        yield inequalities.of_pairs(proof, variables)
        yield inequalities.spread_of_a_sum(proof, variables)
        yield inequalities.of_powers(proof, goal, variables)

    def with_values(more: list[Theorem], rule: means.Rule = usual) -> Theorem:
        facts.extend(more)
        in_sight = all_of([formulas, *(fact.conclusion for fact in facts)])
        shown = linearly(proof, goal, *facts, *stated, *_values(proof, in_sight, rule))
        return proof.note(shown, "linearity of E")

    if found := proof.evident(linear_form(goal), *map(in_linear_form, stated)):
        return proof.note(linearly(proof, goal, found), "linearity of E")
    ways = [lambda: with_values([]), lambda: at_each_outcome(proof, goal, stated)]
    if not (cells.reads_a_sequence(proof, goal) or "Given" in heads(goal)):
        ways.reverse()
    elif "exp" in heads(all_of(x >= 0 for x in variables)):
        ways.append(lambda: with_values([], partial(means.conditioned, exact=True)))
    ways += [partial(with_values, [], partial(means.bounded, sign=x)) for x in _directions(goal)]
    return proof.any_of(*ways, lambda: proof.first(with_values, filter(None, stages())))


def _directions(goal: Term) -> list[int]:
    """1 if it asks its means to be small, and -1 if large."""
    if not is_a(goal, "<", "<=", ">", ">=") or "sum" not in heads(goal):
        return []
    small, large = children(goal) if is_a(goal, "<", "<=") else children(goal)[::-1]
    return [sign for sign, side in ((1, small), (-1, large)) if "E" in heads(side)][:1]


def _values(proof: ModelProof, formula: Term, rule: means.Rule) -> list[Theorem]:
    """What the laws say of the expectations in it."""
    found: list[Theorem] = []
    for special in (inequalities.doob, inequalities.largest, inequalities.by_tail, means.diagonal):
        new = [x for U in shapes.expectations(formula) if (x := proof.tried(special, proof, U))]
        formula = all_of([formula, *(fact.conclusion for fact in new)])
        found += new
    return [*found, *means.evaluations(proof, formula, rule)]


def at_each_outcome(proof: ModelProof, goal: Term, stated: list[Theorem]) -> Theorem:
    """Also with the expectation that a given bounds in place of its bound."""
    names: dict[Term, Term] = {}
    for fact in stated:
        if gap(fact.conclusion) is not None:
            for side, other in (children(fact.conclusion), children(fact.conclusion)[::-1]):
                if is_a(side, "E") and "E" not in heads(other) and symbols(other):
                    names.setdefault(other, side)

    def by(stronger: Term) -> Theorem:
        signs = inequalities.signs(proof, shapes.expectations(stronger)) if stronger != goal else []
        shown = _by_tangent(proof, stronger, stated)
        return shown if stronger == goal else linearly(proof, goal, shown, *stated, *signs)

    return proof.first(by, dict.fromkeys([goal, _outside_means(goal, names)]))


def _outside_means(term: Term, names: dict[Term, Term]) -> Term:
    if term in names or not isinstance(term, Apply) or is_a(term, "E") or isinstance(term, Binder):
        return names.get(term, term)
    return term.rebuilt(_outside_means(arg, names) for arg in term.args)


def _by_tangent(proof: ModelProof, goal: Term, stated: list[Theorem]) -> Theorem:
    """The goal is a function of some means. Its tangent there has the same mean, and is linear.

    That is monotonicity if the function is linear, and else Jensen's or Hoelder's inequality.
    """
    slack = gap(goal)
    if slack is None or "E" not in heads(slack):
        raise Refused(f"{goal} does not compare expectations")
    tangent = slack + _change(slack)
    is_linear = linear_form(E(_integrand(slack))) == linear_form(slack)
    tangent = _integrand(slack) if is_linear else tangent
    facts = (
        stated if is_linear else [*stated, *inequalities.signs(proof, shapes.expectations(goal))]
    )
    order = equal(tangent, 0) if is_a(goal, "=") else tangent >= 0
    shown = expected(proof, order, *facts)
    return proof.note(
        linearly(proof, goal, shown), "at each outcome" if is_linear else "Jensen's tangent"
    )


def _is_mean(term: Term) -> bool:
    return is_a(term, "E") or (is_a(term, "sum") and "E" in heads(term))


def _integrand(term: Term) -> Term:
    """With each variable in place of its mean."""
    if isinstance(term, Binder) and _is_mean(term):
        return term.over(_integrand(term.body))
    if is_a(term, "E"):
        return children(term)[0]
    return replace(term, {x: _integrand(x) for x in outermost(term, _is_mean)})


def _change(term: Term) -> Term:
    """To first order, as each mean moves to the value of its variable."""
    if isinstance(term, Binder) and _is_mean(term):
        return term.over(_change(term.body))
    if is_a(term, "E"):
        return children(term)[0] - term
    hidden = outermost(term, lambda x: _is_mean(x) or isinstance(x, Binder) or is_a(x, "at"))
    names = {x: Symbol(f"#{place}") for place, x in enumerate(hidden)}
    plain, back = replace(term, names), {name: x for x, name in names.items()}
    return added(
        [replace(shapes.slope(plain, names[x]), back) * _change(x) for x in hidden if _is_mean(x)]
    )
