"""Special cases of a claim that have only i.i.d. variables, which the adversary can test."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from bounds.language.claims import Claim
from bounds.language.sorts import sort_of
from bounds.models.search import find, tie_prover
from bounds.results import Options, Result, Verdict
from bounds.sampling import attack
from bounds.sampling.paths.horizons import entries, unrolled
from bounds.sampling.trees import description
from bounds.sampling.trees.growing import Sizes
from bounds.sampling.trees.shapes import sizes_for
from bounds.sampling.trees.stationary import HEAVY, special_case, stationary, with_heavy_weights
from bounds.sampling.trees.trusted.confirmation import Reduced, TreeModel, reduced
from bounds.sampling.trees.trusted.tree import UNREADABLE, Tree, is_conditional
from bounds.terms import (
    FALSE,
    ONE,
    Apply,
    Number,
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
from bounds.vocabulary.laws import LAWS

EXTENSION_EFFORT = 0.1
DEPTHS, UNDEFINED_CASES = (1, 2, 3), 2


class FewTerms(NamedTuple):
    problem: Reduced
    special: Claim
    names: Mapping[Term, Symbol]  # Of the entries that it reads.

    def extended(self, values: Mapping[str, Term]) -> dict[str, Term] | None:
        """With values for the other entries too, so that all of the givens hold."""
        tree = self.problem.tree
        entry = {name.name: term for term, name in self.names.items()}
        drawn = {variable.name for variable in tree.variables}
        pins = [equal(entry.get(x, Symbol(x)), v) for x, v in values.items() if x not in drawn]
        plain = (given for given in self.problem.givens if given.names.isdisjoint(drawn))
        if (model := find([*pins, *plain], FALSE, EXTENSION_EFFORT, 0)) is None:
            return None
        found = TreeModel(self.problem, model, tie_prover)
        laws: dict[str, Term] = {x.name: found.closed(law) for x, law in tree.variables.items()}
        laws |= {name: law for name, law in values.items() if name in drawn}
        terms = {f"{name}[{len(path) - 1}]": x for (name, path), x in tree.terms.items()}
        return description.values(found) | terms | laws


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
    for case in _few_terms(claim):
        result = next(attack.stages(case.special, options))
        if result.counterexample is None:
            yield Result.of(claim, result.verdict, evidence=result.evidence)
        elif values := case.extended(result.counterexample.values):
            yield _restated(claim, result, values)


def undefined(claim: Claim, seed: int) -> Result | None:
    """By laws that no tree has, such as those with no second moment."""
    for case in islice(_few_terms(claim), UNDEFINED_CASES):
        if (fault := attack.undefined(case.special, seed)) and fault.counterexample:
            values = case.extended(fault.counterexample.values)
            if values and (result := _restated(claim, fault, values)).verdict is Verdict.INVALID:
                return result
    with suppress(Undecided):
        case_of_weights = with_heavy_weights(stationary(claim))
        fault = attack.undefined(case_of_weights.with_totals(), seed)
        if fault and fault.counterexample:
            heavy = dict.fromkeys(claim.declared("Predictable") & claim.goal.names, HEAVY)
            values = case_of_weights.spelt_out({**fault.counterexample.values, **heavy})
            return _restated(claim, fault, values)
    return None


def _restated(claim: Claim, result: Result, values: Mapping[str, Term]) -> Result:
    """The claim speaks only of those `Random` names whose moments exist."""
    assert result.counterexample
    if result.verdict is Verdict.INVALID and claim.declared("Random"):
        return Result.of(claim, Verdict.UNKNOWN)
    method = ". ".join(filter(None, [result.counterexample.method, "The terms are independent"]))
    found = replace(result.counterexample, values=values, method=method)
    return Result.of(claim, result.verdict, reason=result.reason, counterexample=found)


def _few_terms(claim: Claim) -> Iterator[FewTerms]:
    for depth in DEPTHS if claim.drawn else ():
        for sizes in sizes_for(claim, depth)[:1]:
            with suppress(Undecided, Undefined, Refused):
                problem = reduced(_one_path(claim, depth, sizes), claim.assumptions, claim.goal)
                yield FewTerms(problem, *_scalar(problem))


def _one_path(claim: Claim, depth: int, sizes: Sizes) -> Tree:
    """Each term is a variable with its declared law, and all else is constant.

    At depth 1, conditional terms of one law are the same variable.
    """
    tree = Tree(claim, depth, dict(sizes))
    used = all_of([*claim.assumptions, claim.goal]).names
    twins: dict[Apply, Symbol] = {}
    for time, name in product(range(1, depth + 1), filter(used.__contains__, claim.drawn)):
        law, variable = tree.law(name, Number(time), (0,) * time), Symbol(f"{name}[{time}]")
        if time > 1 and name in claim.variables and LAWS[law.head].is_class:
            raise Undecided(f"the terms of {name} must share one law of their class")
        if depth == 1 and is_conditional(claim, name):
            variable = twins.setdefault(law, variable)
        tree.variables[variable], tree.terms[name, (0,) * (time + 1)] = law, variable
    tree.outcomes = {(0,) * (depth + 1): ONE}
    return tree


def _scalar(problem: Reduced) -> tuple[Claim, dict[Term, Symbol]]:
    """Without what the givens say of endless ranges, and with a name for each entry."""
    tree = problem.tree
    if not tree.variables:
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
