"""Decides a claim about tables, vectors or matrices: by turns searching and proving."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from bounds import terms
from bounds.algebra.refutation.margins import links, negation
from bounds.algebra.trusted.finite import FiniteModel
from bounds.checking.claims import CONFLICT
from bounds.language.claims import Claim
from bounds.language.domains import Obligation, obligations
from bounds.language.sorts import is_number, sort_of
from bounds.logic.trusted.words import has_vectors
from bounds.models.extents import integers_in
from bounds.models.reports import described, evidence, flat
from bounds.models.search import ModelSearch
from bounds.results import Counterexample, Options, Result, Verdict
from bounds.terms import FALSE, ONE, ZERO, Apply, Sort, Symbol, Term, all_of, equal, heads, symbols

# Shares of the effort, for each turn: of the search, and then of the prover.
TURNS = ((0.015, 0.05), (0.12, 0.25), (0.6, 1.0))
OBLIGATION_SHARE = 0.3  # Of a search's effort, for each term that may be undefined.


def _is_evident(need: Obligation) -> bool:
    """It is a given, or it asks that sums and products of integers be integers."""
    if isinstance(need.condition, Apply) and need.condition.head == "integer":
        integers = {x: Symbol(x.name, Sort.INT) for x in integers_in(need.given) if not x.arity}
        if sort_of(terms.replace(need.condition.args[0], integers)) == Sort.INT:
            return True
    return need.condition in need.given


def _proof(claim: Claim, effort: float) -> Result | None:
    from bounds.logic.abbreviations import abbreviated
    from bounds.tactics.sequences import prove_claim

    return (proved := prove_claim(claim, effort)) and abbreviated(proved)


def denials(claim: Claim, is_worth_denying: Callable[[Term], bool]) -> Iterator[Claim]:
    """Claims of which any one, if it is true, shows that the givens cannot all hold."""
    yield replace(claim, show=ONE < ZERO)
    for place, given in enumerate(claim.given):
        is_ordered = all(is_number(link.args[0]) for link in links(given))  # Matrices are not.
        if is_ordered and is_worth_denying(given) and given.names.isdisjoint(claim.definitions):
            others = (*claim.given[:place], *claim.given[place + 1 :])
            if (denial := Claim(others, negation(given))).definitions == claim.definitions:
                yield denial


def _values(model: FiniteModel, formula: Term) -> dict[str, Term]:
    """A default matters only under an infinite range."""
    return flat(model, defaults="inf" in heads(formula))


class Validity:
    """Looks for what makes the deterministic parts of a claim invalid, and for a witness."""

    def __init__(self, claim: Claim, seed: int) -> None:
        self.claim = claim
        # A reader who checks a model by hand needs a value for every name.
        named = [x for x in sorted(symbols(claim.formula), key=str) if x.name in claim.parameters]
        stated = all_of([*claim.assumptions, claim.goal])
        unread: list[Term] = [x for x in named if x.name not in stated.names and not x.arity]
        unread += [x for x in claim.definitions.values() if x not in terms.subterms(stated)]
        given = (*claim.assumptions, *(equal(x, x) for x in unread))
        self.given = tuple(filter(claim.is_plain, given))
        self.witness = ModelSearch(self.given, FALSE, seed)
        self.searches = {
            need: ModelSearch(need.given, need.condition, seed)
            for need in obligations(claim)
            if all(map(claim.is_plain, (*need.given, need.condition))) and not _is_evident(need)
        }

    def undefined(self, effort: float) -> Result | None:
        for need, search in self.searches.items():
            if model := search.run(effort * OBLIGATION_SHARE):
                values = _values(model, all_of([*need.given, need.condition]))
                where = ", ".join(f"{name} = {x}" for name, x in values.items())
                reason = f"{need.term} is undefined" + (where and f" at {where}")
                named = Counterexample(values, need.term, method="exact or ball arithmetic")
                return Result.of(self.claim, Verdict.INVALID, reason=reason, counterexample=named)
        return None

    def contradictory(self, search_effort: float, effort: float) -> Result | None:
        attempts = denials(Claim(self.given, FALSE), lambda x: has_vectors(x) and bool(links(x)))
        if self.witness.run(search_effort) or not any(_proof(x, effort) for x in attempts):
            return None
        reason = "the givens contradict each other: no values meet them all"
        return Result.of(self.claim, Verdict.INVALID, reason=reason)


def vet(claim: Claim, options: Options) -> Result | None:
    """`invalid` if its deterministic parts are soon found to be undefined or contradictory."""
    validity, (search_effort, effort) = Validity(claim, options.seed), TURNS[1]
    return validity.undefined(search_effort) or validity.contradictory(search_effort, effort)


def stages(claim: Claim, options: Options, effort: float = 1.0) -> Iterator[Result]:
    """Ever better results. The last is final, and any earlier one is honest as far as it goes."""
    validity = Validity(claim, options.seed)
    search, proved = ModelSearch(validity.given, claim.goal, options.seed), None
    for searching, proving in ((a * effort, b * effort) for a, b in TURNS):
        if not proved:
            if fault := validity.undefined(searching):
                yield fault
                return
            if model := search.run(searching):
                yield validity.undefined(TURNS[1][0] * effort) or _refuted(claim, model)
                return
        if fault := validity.contradictory(searching, proving):
            yield fault
            return
        if not proved:
            yield _open(claim, search, validity)
            proved = _proof(claim, proving)
        if proved and (witness := validity.witness.found):
            proved = replace(proved, witness=_values(witness, claim.formula))
            yield proved
            if options.test_proved:
                yield _tested(proved, claim, search)
            return
    yield _open(claim, search, validity)


def _refuted(claim: Claim, model: FiniteModel) -> Result:
    found = described(claim.goal, model, _values(model, claim.formula))
    return Result.of(claim, Verdict.REFUTED, counterexample=found)


def _tested(proved: Result, claim: Claim, search: ModelSearch) -> Result:
    if model := search.run(TURNS[1][0]):
        return replace(_refuted(claim, model), verdict=Verdict.UNKNOWN, reason=CONFLICT)
    return replace(proved, evidence=evidence(search))


def _open(claim: Claim, search: ModelSearch, validity: Validity) -> Result:
    if validity.witness.found is None:
        reason = "found no values that meet the givens, nor a proof that there are none"
    elif not search.examples:
        reason = "found no proof, and no point at which to compare the sides"
    else:
        reason = "found neither a proof nor a counterexample"
        return Result.of(claim, Verdict.SUPPORTED, reason=reason, evidence=evidence(search))
    return Result.of(claim, Verdict.UNKNOWN, reason=reason)
