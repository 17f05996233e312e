"""Where a bound is flat in one of its parameters, as it is when that is tuned."""

from collections.abc import Iterator

from bounds.numerics.simplify import size
from bounds.referee.instantiation import FactInstance
from bounds.referee.matching import TextFact, sort_or_none
from bounds.referee.readings import StepProblem
from bounds.terms import (
    Apply,
    Sort,
    Symbol,
    Term,
    all_of,
    any_of,
    cached,
    children,
    heads,
    is_a,
    replace,
    symbols,
)

LONGEST_OBJECTIVE = 40
_SMOOTH = {*"+-*/^", "neg", "exp", "log", "sqrt", "pi", "e"}
_TUNABLE = frozenset(
    ("eta", "lambda", "gamma", "alpha", "beta", "epsilon", "varepsilon", "theta", "s")
)


def at_the_best_choice(fact: TextFact, problem: StepProblem) -> Iterator[FactInstance]:
    """An earlier bound at each flat point of a parameter that the step no longer has."""
    if not is_a(fact.formula, "<=", "<", ">=", ">"):
        return
    taken = all_of([problem.link, *(x.formula for x in problem.definitions)]).names
    for bounded, bound in (children(fact.formula), children(fact.formula)[::-1]):
        for x in sorted(symbols(bound) - symbols(bounded), key=str):
            if x.name in _TUNABLE - taken:
                said = (y.formula for y in problem.assumptions if x in symbols(y.formula))
                needs = [y for y in (*fact.conditions, *said) if y != (x > 0)]
                for point in stationary(bound, x):
                    formula = replace(any_of([*(~y for y in needs), fact.formula]), {x: point})
                    yield from [FactInstance(formula, (point > 0,))] * (not is_a(point, "neg"))


@cached
def stationary(objective: Term, x: Symbol) -> list[Term]:
    """Only of a short and smooth one, whose other parts are taken for positive numbers."""
    constants: dict[Term, Symbol] = {}

    def plain(term: Term) -> Term:
        if x.name not in term.names:
            return constants.setdefault(term, Symbol(f"c{len(constants)}")) if term.names else term
        return term.rebuilt(map(plain, term.args)) if isinstance(term, Apply) else Symbol("x")

    if x.name not in objective.names or not heads(outline := plain(objective)) <= _SMOOTH:
        return []
    if size(outline) > LONGEST_OBJECTIVE or any(
        sort_or_none(c) is not Sort.REAL for c in constants
    ):
        return []
    from bounds.closed_forms.minimising import critical_points  # SymPy is slow to load.
    from bounds.closed_forms.working import Givens

    setting = Givens.of("x", (name > 0 for name in constants.values()), outline)
    values = {name: part for part, name in constants.items()}
    return [replace(point, values) for point in critical_points(outline, setting)[:2]]
