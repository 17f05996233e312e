"""Takes a double sum in the other order."""

from __future__ import annotations

from bounds.logic.lemmas import Proved
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted.ring import normal
from bounds.tactics.sequences.knowledge import Deduction, held, restated
from bounds.tactics.sequences.polynomials import coefficient, sums
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import Apply, Binder, equal, symbols


def swaps(total: Binder) -> list[Deduction]:
    """One equation for each sum over a fixed range that is a factor of its terms."""
    found = []
    index, body = total.opened()
    for inner in sums(body):
        line = coefficient(body, inner)
        if line and all(index not in symbols(end) for end in inner.limits):
            other, term = inner.opened(body.names | index.names | total.names)
            rows = Binder("sum", (line[0] * term, other, *inner.limits))
            rule = rules.exchange(Binder("sum", (rows, index, *total.limits)))
            assert isinstance(rule.conclusion, Apply)
            before, after = map(normal, rule.conclusion.args)
            if before == total != after:
                found.append(restated(equal(total, after), held(rule)))
    return [equation.told("exchanging the sums") for equation in found]


def exchanged(situation: Situation, scope: Leeway) -> Proved | None:
    """Each double sum in turn, and first all those over one range."""
    known = situation.general
    own = [x for x in sums(situation.goal) if scope.attends_to(x) and x not in known.exchanged]
    options = [(total, equation) for total in own for equation in swaps(total)]
    together = (
        {other: equation for other, equation in options if other.limits == total.limits}
        for total, _ in options
    )
    choices = [*(tuple(x.values()) for x in together), *((x,) for _, x in options)]
    for equations in list(dict.fromkeys(choices))[:4]:
        more = known.plus([])
        more.exchanged |= {x for equation in equations for x in sums(equation.formula)}
        if proved := situation.after(equations, lambda goal: scope.prove(goal, more, 0.7)):  # noqa: B023
            return proved
    return None
