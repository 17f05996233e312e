"""Special cases of a claim that have only i.i.d. variables, which the adversary can test."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from bounds.language.claims import Claim
from bounds.language.sorts import sort_of
from bounds.models.search import find
from bounds.results import Options, Result, Verdict
from bounds.sampling import attack
from bounds.sampling.paths.horizons import entries, unrolled
from bounds.sampling.trees import description
from bounds.sampling.trees.search import Reduced, TreeModel, reduced
from bounds.sampling.trees.shapes import independent_shapes
from bounds.sampling.trees.stationary import special_case, stationary
from bounds.sampling.trees.tree import UNREADABLE
from bounds.terms import (
    FALSE,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    equal,
    heads,
    subterms,
)
from bounds.terms import replace as replace_terms
from bounds.terms.errors import Refused, Undecided, Undefined

EXTENSION_EFFORT = 0.1


def with_constant_tables(claim: Claim, options: Options) -> Iterator[Result]:
    """Sums of any length, with one law for all the terms of a sequence."""
    try:
        case = stationary(claim)
        special = case.with_totals()
    except Undecided:
        return
    for result in attack.stages(special, options):
        if result.counterexample:
            yield _restated(claim, result, case.spelt_out(result.counterexample.values))
        else:
            yield Result.of(claim, result.verdict, evidence=result.evidence)


def with_few_terms(claim: Claim, options: Options) -> Iterator[Result]:
    """A few independent terms, each with a law of its own."""
    for shape in independent_shapes(claim):
        with suppress(Undecided, Undefined, Refused):
            problem = reduced(claim, claim.assumptions, claim.goal, shape)
            special, names = _scalar(problem)
            result = next(attack.stages(special, options))
            if result.counterexample is None:
                yield Result.of(claim, result.verdict, evidence=result.evidence)
            elif values := _extended(problem, names, result.counterexample.values):
                yield _restated(claim, result, values)


def _restated(claim: Claim, result: Result, values: Mapping[str, Term]) -> Result:
    """The claim speaks only of those `Random` names whose moments exist."""
    assert result.counterexample
    if result.verdict is Verdict.INVALID and claim.declared("Random"):
        return Result.of(claim, Verdict.UNKNOWN)
    method = ". ".join(filter(None, [result.counterexample.method, "The terms are independent"]))
    found = replace(result.counterexample, values=values, method=method)
    return Result.of(claim, result.verdict, reason=result.reason, counterexample=found)


def _scalar(problem: Reduced) -> tuple[Claim, dict[Term, Symbol]]:
    """Without what the givens say of endless ranges, and with a name for each entry."""
    tree = problem.tree
    if len(tree.outcomes) > 1 or not tree.variables:
        raise Undecided("it is not a claim on independent terms")
    parts = (part for given in problem.givens for part in conjuncts(unrolled(given, tree.depth)))
    givens = [
        part
        for part in parts
        if "inf" not in heads(part) or not part.names.isdisjoint(x.name for x in tree.variables)
    ]
    declarations = [call("~", name, unrolled(law)) for name, law in tree.variables.items()]
    formulas = [*declarations, *givens, unrolled(problem.goal)]
    if UNREADABLE in subterms(all_of(formulas)):
        raise Undecided("it reads a term that has no law here")
    names = entries(all_of(formulas))
    *given, show = (replace_terms(formula, names) for formula in formulas)
    integers = [call("integer", name) for x, name in names.items() if sort_of(x) == Sort.INT]
    count = len(declarations)
    special = special_case(tuple(given[:count]), [*integers, *given[count:]], show)
    if not special.is_iid:
        raise Undecided("it has folds that cannot be written out")
    return special, names


def _extended(
    problem: Reduced, names: Mapping[Term, Symbol], values: Mapping[str, Term]
) -> dict[str, Term] | None:
    """With values for the other entries too, so that all of the givens hold."""
    tree = problem.tree
    entry = {name.name: term for term, name in names.items()}
    drawn = {variable.name for variable in tree.variables}
    pins = [equal(entry.get(x, Symbol(x)), v) for x, v in values.items() if x not in drawn]
    plain = (given for given in problem.givens if given.names.isdisjoint(drawn))
    if (model := find([*pins, *plain], FALSE, EXTENSION_EFFORT, 0)) is None:
        return None
    found = TreeModel(problem, model)
    laws = {x.name: found.law(law) for x, law in tree.variables.items()}
    laws |= {name: law for name, law in values.items() if name in drawn}
    terms = {f"{name}[{len(path) - 1}]": x for (name, path), x in tree.terms.items()}
    return description.values(found) | terms | laws
