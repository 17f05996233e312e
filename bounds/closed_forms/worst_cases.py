"""Numbers that may answer a question for every law in its class. They are only suggestions."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from bounds.algebra.refutation.points import points
from bounds.closed_forms.edges import LADDER, find_edge
from bounds.closed_forms.tightest import is_allowed, shown
from bounds.language.claims import Claim
from bounds.numerics.floats import array
from bounds.numerics.rigorous import approximate
from bounds.terms import Apply, Symbol, Term, all_of, as_term, call
from bounds.vocabulary.laws import LAWS


def with_variances(claim: Claim) -> Claim:
    """With each given `Var(X) <= v` inside X's class, where a class has room for it."""
    given = list(map(claim.inline, claim.given))
    for formula in claim.assumptions:
        match formula:
            case Apply("<=" | "<" | "=", (Apply("Var", (Symbol(name),)), most)) | Apply(
                ">=" | ">", (most, Apply("Var", (Symbol(name),)))
            ) if name in claim.variables and claim.is_plain(most):
                law = claim.variables[name]
                narrower, declared = f"{law.head}/{len(law.args) + 1}", call("~", Symbol(name), law)
                if narrower in LAWS and declared in given:
                    spread = call(narrower, *law.args, call("sqrt", most))
                    given[given.index(declared)] = call("~", Symbol(name), spread)
    return Claim(
        tuple(filter(lambda x: x not in claim.assumptions or claim.is_plain(x), given)), claim.goal
    )


def ranges(closed: Claim, name: str, claim: Claim) -> Iterator[Apply]:
    """Where `closed` holds at each of many values of the laws' other parameters."""
    others = closed.formula.names - {name}
    if not others <= all_of(claim.variables.values()).names:
        return
    settings = list(
        points([x for x in claim.assumptions if claim.is_plain(x) and name not in x.names], others)
    )
    columns = {x: np.array([approximate(as_term(point[x])) for point in settings]) for x in others}
    # Where a condition on the parameters alone fails, the proof will need another bound.
    applies = all_of(x for x in closed.given if name not in x.names)
    formula: Term = ~applies | all_of([*closed.given, closed.show])

    def seems_to_hold(x: Fraction) -> bool:
        return bool(np.all(array(formula, {**columns, name: np.float64(x)})))

    allowed = [x for x in LADDER if is_allowed(claim, name, x)]
    if (
        settings
        and np.mean(array(applies, columns)) > 0.5
        and (edge := find_edge(seems_to_hold, allowed, name in claim.integers))
    ):
        yield call(">=" if edge.holds > edge.fails else "<=", Symbol(name), shown(edge.holds))
