"""Rigorous values of `P`, `E` and `Var` under named laws."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from flint import arb, ctx

from bounds.algebra.refutation.points import confirm
from bounds.language.claims import QUANTITIES
from bounds.language.domains import conditions
from bounds.numerics.constants import Real, as_value
from bounds.numerics.rigorous import Value
from bounds.sampling.exact.events import normal
from bounds.sampling.exact.expectations import expectation
from bounds.sampling.exact.growth import diverges
from bounds.sampling.exact.linear import linear, tidy
from bounds.sampling.exact.model import BlockModel, modelled, unrolled
from bounds.sampling.exact.probabilities import probability, probability_term
from bounds.terms import (
    CONNECTIVES,
    Apply,
    Chain,
    Number,
    Symbol,
    Term,
    all_of,
    as_term,
    is_a,
    replace,
)
from bounds.terms.errors import Undecided, Undefined
from bounds.vocabulary.laws import LAWS
from bounds.vocabulary.laws.record import Fact

QUICK = 3000  # Outcomes to go through: a few hundredths of a second.
THOROUGH = 60_000  # About a second.
ACCURATE = 36  # Bits. A ball with fewer is tried again at a higher precision.


@dataclass(frozen=True)
class RandomQuantity:
    """`P`, `E` or `Var` of a body that is written over a model."""

    source: Apply
    body: Term
    model: BlockModel
    defined: bool  # Whether the body was shown to be defined almost surely.

    @property
    def power(self) -> Term:
        """The term whose expectation must exist."""
        return tidy(self.body**2 if self.source.head == "Var" else self.body)

    def check_existence(self) -> None:
        if self.source.head != "P" and diverges(self.power, self.model):
            raise Undefined(f"{self.source} is infinite or does not exist")

    def enclose(self, budget: float) -> Value | None:
        if not self.defined:
            return None
        found = None
        for precision in (ctx.prec + 16, 2 * ctx.prec + 64, 8 * ctx.prec + 512):
            try:
                with ctx.workprec(precision):
                    found = self._compute(budget)
            except (Undecided, Undefined):  # What is undefined lies behind a guard.
                break
            if is_accurate(found):
                break
        if found is None or not arb(found).is_finite():
            self.check_existence()
            return None
        return as_value(found)

    def _compute(self, budget: float) -> Real:
        if self.source.head == "P":
            return probability(self.body, self.model, budget)
        if self.source.head == "E":
            return expectation(self.body, self.model, budget)
        centred = tidy(self.body - linear(self.body).constant)
        square, mean = (expectation(term, self.model, budget) for term in (centred**2, centred))
        return square - mean * mean


def enclose(quantity: Term, variables: Mapping[str, Apply], budget: float = QUICK) -> Value | None:
    """The value as a rational or a ball at the current precision, or None if it is out of reach.

    `budget` is about how many outcomes may be gone through. `Undefined` is raised only for a moment
    that surely does not exist, or a term that is undefined with positive probability.
    """
    try:
        return prepare(quantity, variables, budget).enclose(budget)
    except Undecided:
        return None


def is_accurate(x: Real) -> bool:
    return not isinstance(x, arb) or bool(x.rel_accuracy_bits() >= ACCURATE)


def outermost(term: Term) -> list[Apply]:
    """The quantities in a term that are inside no other."""
    if not isinstance(term, Apply):
        return []
    if term.head in QUANTITIES:
        return [term]
    return list(dict.fromkeys(found for arg in term.args for found in outermost(arg)))


@lru_cache(256)
def abstracted(term: Term) -> tuple[Term, dict[str, Apply]]:
    """The term with a name in place of each quantity, and those quantities."""
    quantities = {str(part): part for part in outermost(term)}
    return replace(term, {part: Symbol(name) for name, part in quantities.items()}), quantities


def prepare(
    quantity: Term,
    variables: Mapping[str, Apply],
    budget: float,
    approximate: Callable[[Apply], Term] | None = None,
) -> RandomQuantity:
    """`approximate` stands in for a quantity inside this one that has no exact term."""
    if not is_a(quantity, "P", "E", "Var"):
        raise Undecided(f"{quantity} is not a probability, an expectation or a variance")
    body = unrolled(_reached(quantity.args[0]), frozenset(variables))
    inner: dict[Term, Term] = {}
    for part in outermost(body):
        try:
            inner[part] = exact_term(part, variables, budget)
        except Undecided:
            if approximate is None:
                raise
            inner[part] = approximate(part)
    body = replace(body, inner) if inner else body
    model, meanings = modelled(body, variables)
    defined = True
    for given, needed, term in dict.fromkeys(conditions(body)):
        failure = all_of([*given, ~needed])
        try:
            if not failure.names <= body.names:  # It speaks of the index of a sum.
                raise Undecided(f"cannot tell where {term} is defined")
            mass = probability(replace(failure, meanings), model, budget)
        except Undecided:
            defined = False
            continue
        if mass > 0:
            raise Undefined(
                f"{term} is undefined" + " with positive probability" * bool(term.names)
            )
        defined &= mass == 0
    return RandomQuantity(quantity, replace(body, meanings), model, defined)


def _reached(event: Term) -> Term:
    """Without the parts that a fixed guard cuts off, which may be undefined."""
    if not (isinstance(event, Apply) and event.head in CONNECTIVES) or isinstance(event, Chain):
        return event
    parts = []
    for part in event.args:
        parts.append(_reached(part))
        is_fixed = not (part.names or outermost(part))
        if is_fixed and confirm(part if event.head == "or" else ~part, {}):
            break
    return event.rebuilt(parts)


def exact_term(quantity: Apply, variables: Mapping[str, Apply], budget: float) -> Term:
    """The value of a quantity, as a term."""
    found = (prepared := prepare(quantity, variables, budget)).enclose(budget)
    if found is not None and not isinstance(found, arb):
        return Number(found)
    fact: Fact | None = None
    match quantity:
        case Apply("E", (Symbol(name) | Apply("mean", (Symbol(name), _)),)):
            fact = LAWS[variables[name].head].mean
        case Apply("Var", (Symbol(name),)):
            fact = LAWS[variables[name].head].variance
        case Apply("P") if found is not None:
            return probability_term(normal(prepared.body, prepared.model), prepared.model)
    if found is None or fact is None:
        raise Undecided(f"{quantity} has no exact term")
    return as_term(fact(*variables[name].args))
