"""A general statement with its proof, which is run when first needed and applied by matching."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc
from typing import NamedTuple, TypeAlias

from bounds.language.claims import Place
from bounds.logic.failures import Unproved, WrongStep
from bounds.logic.matching import Bindings, match, parts, routes
from bounds.logic.proof import Method, Proof, Reason, Reasons
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.statements import require_exact
from bounds.logic.trusted.syntax import Entry, Value
from bounds.results import Step
from bounds.terms import (
    RELATIONS,
    Apply,
    Kind,
    Operand,
    Sort,
    Symbol,
    Term,
    as_term,
    conjuncts,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused

Script: TypeAlias = Callable[[Proof], Reasons]
Argument: TypeAlias = "Operand | Callable[..., Operand]"


def place_of(script: Script) -> Place:
    return Place(script.__code__.co_filename, script.__code__.co_firstlineno)


def summary_of(script: Script) -> str:
    return " ".join((getdoc(script) or "").split("\n\n")[0].split())


class Proved(NamedTuple):
    """A theorem, with what a reader is told of its proof."""

    theorem: Theorem
    steps: tuple[Step, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    credits: tuple[str, ...] = ()  # The theorems from which a tactic took its bounds.


@dataclass(frozen=True, eq=False)
class Lemma(Method):
    """If all of `given` holds at every outcome, so does `show`.

    The script returns the reasons from which `show` follows. As a reason itself, a lemma finds
    its symbols' values from the goal; call it to name some: `markov(Y=Z**2)`.
    """

    name: str
    given: tuple[Term, ...]
    show: Term
    script: Script
    takes_conjunctions = True

    @cached_property
    def proved(self) -> Proved:
        proof = Proof(self.given)
        reasons = self.script(proof)
        by = reasons if isinstance(reasons, Sequence) else [reasons]
        try:
            theorem = proof.show(self.show, by)
        except (Unproved, Refused) as cause:
            raise WrongStep(self.show, cause, place_of(self.script)) from None
        proof.record(theorem, by)
        require_exact(theorem, self.given, self.show)
        lemmas = tuple(method for method in proof.methods if isinstance(method, Lemma))
        return Proved(theorem, tuple(proof.steps), lemmas)

    @cached_property
    def variables(self) -> dict[str, Symbol]:
        found = frozenset[Symbol]().union(*map(symbols, (*self.given, self.show)))
        return {symbol.name: symbol for symbol in found if symbol.kind != Kind.SOURCE}

    def __call__(self, **arguments: Argument) -> Instance:
        """A symbol with indices takes a function of them: `Y=lambda j: X(i, j) - mu(i)`."""
        if unknown := arguments.keys() - self.variables.keys():
            raise Refused(f"{self.name} has no symbol {min(unknown)} that can be replaced")
        chosen = {self.variables[name]: argument for name, argument in arguments.items()}
        return Instance(self, {old: _value(old, new) for old, new in chosen.items()})

    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> list[Theorem]:
        return self().facts(proof, goal, cited)


def _value(symbol: Symbol, argument: Argument) -> Value:
    if not callable(argument) or not symbol.arity:
        assert isinstance(argument, Term) or not callable(argument), f"{symbol} has no indices"
        return as_term(argument)
    parameters = tuple(Symbol(f"_{number}", Sort.INT) for number in range(symbol.arity))
    return Entry(parameters, as_term(argument(*parameters)))


@dataclass(eq=False)
class Instance(Method):
    """A lemma with values for some symbols. One that nothing determines stands for itself."""

    lemma: Lemma
    values: Mapping[Symbol, Value]
    takes_conjunctions = True

    def __post_init__(self) -> None:
        self.name = self.lemma.name

    def apply(self, proof: Proof, by: Sequence[Reason] = ()) -> Theorem:
        """The lemma's conclusion, with its hypotheses shown from the reasons and the context."""
        theorem = kernel.instantiate(self.lemma.proved.theorem, self.values)
        for hypothesis in [proof.show(hypothesis, by) for hypothesis in theorem.hypotheses]:
            theorem = kernel.cut(hypothesis, theorem)
        proof.methods[self.lemma] = None
        return theorem

    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> list[Theorem]:
        known = proof.in_sight(cited)
        found, failures = [], []
        for values in list(self._matches(goal)) or [dict(self.values)]:
            try:
                found.append(
                    Instance(self.lemma, self._completed(values, known)).apply(proof, cited)
                )
            except Unproved as failure:
                failures.append(failure)
        if not found:
            raise failures[0]
        return found

    def _matches(self, goal: Term) -> Iterator[Bindings]:
        """Where the goal is the conclusion, or mentions what the conclusion bounds."""
        variables = set(self.lemma.variables.values())
        if values := match(self.lemma.show, goal, variables, self.values):
            yield values
            return
        ends = (route.end for route in routes(self.lemma.show) if not route.variables)
        subject = next(
            (e.args[0] for e in ends if isinstance(e, Apply) and e.head in RELATIONS), None
        )
        if isinstance(subject, Apply):
            matches = (match(subject, part, variables, self.values) for part in parts(goal))
            yield from filter(None, matches)

    def _completed(self, values: Bindings, known: Sequence[Theorem]) -> Bindings:
        """Reads a parameter, such as a variance, off what is known of the random variable."""
        variables = set(self.lemma.variables.values())
        for hypothesis in (part for given in self.lemma.given for part in conjuncts(given)):
            unknown = (symbols(hypothesis) & variables) - values.keys()
            is_about_law = any(is_a(part, "E", "forall") for part in parts(hypothesis))
            if is_about_law and unknown and all(x.kind == Kind.FIXED for x in unknown):
                formulas = (part for fact in known for part in conjuncts(fact.conclusion))
                matches = (match(hypothesis, formula, variables, values) for formula in formulas)
                values = next(filter(None, matches), values)
        return values


def lemma(*, given: Sequence[Term] = (), show: Term, name: str = "") -> Callable[[Script], Lemma]:
    """State a lemma; the decorated function proves it."""

    def declare(script: Script) -> Lemma:
        return Lemma(name or script.__name__.strip("_").replace("_", "-"), (*given,), show, script)

    return declare


def by_calculus(name: str, show: Term, *given: Term) -> Lemma:
    """A fact about real numbers that the prover shows unaided."""
    return Lemma(name, given, show, lambda proof: ())
