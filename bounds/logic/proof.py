"""Proofs as a textbook writes them: one statement and its reasons a line. None of it is trusted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from bounds.logic.chains import Calculation
from bounds.logic.failures import Unproved, WrongStep, authors_line
from bounds.logic.matching import match, routes
from bounds.logic.routine import by_algebra
from bounds.logic.trusted import kernel
from bounds.logic.trusted.bandits import ModelFact
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import displayed
from bounds.logic.trusted.syntax import body_at, implies, is_fixed, substitute, unused
from bounds.results import SUPPOSE, Step
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Operand,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    conjuncts,
    is_a,
    symbols,
)
from bounds.terms.errors import Refused

# A formula as a reason is first shown itself: that is how a step cites a hypothesis.
Reason: TypeAlias = "Theorem | Term | Method | ModelFact"
Reasons: TypeAlias = "Reason | Sequence[Reason]"


class Method(ABC):
    """A reason that looks at the goal, and supplies facts from which it follows by algebra."""

    name: str
    takes_conjunctions = False  # Otherwise it is given each part in turn.

    @abstractmethod
    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> Iterable[Theorem]: ...


@dataclass(frozen=True)
class Tactic(Method):
    """Calling it gives the reasons for the goal that it reduces the step to."""

    name: str
    function: Callable[[Proof, Term, Sequence[Reason]], Iterable[Theorem]]
    reasons: tuple[Reason, ...] = ()

    def __call__(self, *reasons: Reason) -> Tactic:
        return replace(self, reasons=reasons)

    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> Iterable[Theorem]:
        return self.function(proof, goal, (*cited, *self.reasons))


@dataclass(frozen=True)
class _Citation(Method):
    name: str
    formula: Term

    def facts(self, proof: Proof, goal: Term, cited: Sequence[Theorem]) -> Iterable[Theorem]:
        return [proof.show(self.formula)]


def tactic(
    name: str,
) -> Callable[[Callable[[Proof, Term, Sequence[Reason]], Iterable[Theorem]]], Tactic]:
    return lambda function: Tactic(name, function)


class Proof:
    """What is assumed and what has been shown so far.

    Algebra sees the assumptions and what a step cites. A goal that is literally an instance of an
    earlier statement needs no reason, and nor do integrability and independence.
    """

    def __init__(self, given: Iterable[Term] = (), effort: float = 1.0) -> None:
        self.given = tuple(given)
        self.assumed = [kernel.assume(formula) for formula in self.given]
        self.known: list[Theorem] = []
        self.steps: list[Step] = []
        self.methods: dict[Method, None] = {}  # The lemmas and tactics used, in order.
        self.effort = effort
        self._depth = 0
        self._pending: set[Term] = set()

    def have(self, goal: Term, by: Sequence[Reason] = ()) -> Theorem:
        """A step: show the goal, record it, and remember it for later steps.

        Lemmas among the reasons are applied in order, and then tactics; each sees those before.
        """
        try:
            theorem = self.show(goal, by)
        except (Unproved, Refused) as cause:
            raise WrongStep(goal, cause, authors_line()) from None
        return self.record(theorem, by)

    def record(self, theorem: Theorem, by: Sequence[Reason]) -> Theorem:
        """Note a step with its reasons, unless it only puts earlier steps together."""
        cited = [reason for reason in by if isinstance(reason, Theorem)]
        said = {part for fact in (*self.known, *cited) for part in _substance(fact.conclusion)}
        new = _substance(theorem.conclusion)
        if self.steps and new and new <= said and len(cited) == len(by):
            self.known.append(theorem)
            return theorem
        return self.note(theorem, _described(theorem.conclusion, by))

    def note(self, theorem: Theorem, reason: str) -> Theorem:
        self.steps.append(Step(pruned(displayed(theorem.conclusion)), reason, self._depth))
        self.known.append(theorem)
        return theorem

    def chain(self, start: Operand) -> Calculation:
        return Calculation(self, as_term(start), as_term(start))

    @contextmanager
    def assuming(self, *conditions: Term) -> Iterator[None]:
        """Reason under fixed conditions. Cited outside the block, a step becomes conditional."""
        for condition in conditions:
            self.steps.append(Step(pruned(displayed(condition)), SUPPOSE, self._depth))
        self._depth += 1
        with self._scope(conditions):
            yield
        self._depth -= 1

    def at(self, universal: Theorem | Term, *values: Operand) -> Theorem:
        """What a universal fact says of these values. Its conditions must be routine."""
        fact = self.cite(universal)
        ends = [route for route in routes(fact.conclusion) if len(route.variables) == len(values)]
        found: list[Theorem] = []
        for route in ends:
            if not is_a(route.end, "implies"):
                chosen = dict(zip(route.variables, map(as_term, values), strict=True))
                instances, conditions = route.follow(chosen)
                facts = [fact, *instances, *map(self.show, conditions)]
                found.append(kernel.detach(substitute(route.end, chosen), facts))
        if not found:
            raise Refused(f"{displayed(fact.conclusion)} does not have {len(values)} quantifiers")
        return kernel.detach(call("and", *(part.conclusion for part in found)), found)

    def induction(
        self,
        k: Symbol,
        start: Operand,
        formula: Term,
        base: Sequence[Reason] = (),
        step: Sequence[Reason] = (),
    ) -> Theorem:
        """The formula for every `k >= start`.

        For a long step, prove it first under `assuming(k >= start, formula)` and cite it.
        """
        principle = kernel.induct(k, as_term(start), formula)
        assert isinstance(principle.conclusion, Apply)
        cases, result = principle.conclusion.args
        assert isinstance(cases, Apply)
        shown = [self.have(*case) for case in zip(cases.args, (base, step), strict=True)]
        return self.note(kernel.detach(result, [principle, *shown]), f"induction on {k}")

    def attempt(self, goal: Term, by: Sequence[Reason] = ()) -> Theorem | None:
        """As `show`, with z3's quick methods only, and None on failure."""
        effort, self.effort = self.effort, 0.0
        try:
            return self.show(goal, by)
        except (Unproved, Refused):
            return None
        finally:
            self.effort = effort

    def show(self, goal: Term, by: Sequence[Reason] = ()) -> Theorem:
        """A theorem with exactly this conclusion, or `Unproved`. Nothing is recorded."""
        cited = [self.cite(reason) for reason in by if isinstance(reason, Theorem)]
        if recalled := self.recall(goal, self.in_sight(cited), cited):
            return recalled
        match goal:
            case Binder(head="forall"):
                return kernel.detach(goal, [self._show_all(TRUE, goal, by)])
            case Apply("implies", (condition, consequence)) if is_fixed(condition):
                return self._show_if(condition, consequence, by)
            case Apply("implies", (condition, Binder(head="forall") as universal)):
                return self._show_all(condition, universal, by)

        by = [_Citation(x.name, x.formula) if isinstance(x, ModelFact) else x for x in by]
        methods = [reason for reason in by if isinstance(reason, Method)]
        seen = len(cited)
        cited += [self.show(reason, cited) for reason in by if isinstance(reason, Term)]
        later = [m for m in methods if is_a(goal, "and") and not m.takes_conjunctions]
        for method in sorted(methods, key=lambda method: isinstance(method, Tactic)):
            if method not in later:
                cited += self._with_integrability_noted(method.facts(self, goal, tuple(cited)))
                self.methods[method] = None
        if is_a(goal, "and"):
            for part in goal.args:
                cited.append(self.show(part, (*cited, *later)))
            return kernel.detach(goal, cited[len(cited) - len(goal.args) :])
        if recalled := self.recall(goal, cited[seen:], cited):
            return recalled
        return self.conclude(goal, cited)

    def conclude(self, goal: Term, cited: Sequence[Theorem]) -> Theorem:
        """The last resort of `show`, for a goal with no logic left to take apart."""
        if is_a(goal, "L1", "Indep", "Known"):
            from bounds.logic.expectation import by_form  # It is itself proved with this class.

            if found := by_form(self, goal, cited):
                return found
        return by_algebra(goal, cited, self.assumed, self.effort)

    def cite(self, reason: Theorem | Term) -> Theorem:
        """The fact, with whatever it assumed in a block that has ended turned into a condition."""
        if isinstance(reason, Term):
            return self.show(reason)
        in_force = {fact.conclusion for fact in self.assumed}
        for hypothesis in reversed(reason.hypotheses):
            if hypothesis not in in_force:
                reason = kernel.discharge(hypothesis, reason)
        return reason

    def in_sight(self, cited: Sequence[Theorem]) -> list[Theorem]:
        return [*cited, *reversed(self.known), *self.assumed]

    def recall(
        self, goal: Term, among: Iterable[Theorem], cited: Sequence[Theorem]
    ) -> Theorem | None:
        """The goal as a literal instance of one of these facts, whose conditions are routine."""
        if goal in self._pending or is_a(goal, "and"):
            return None
        candidates = [
            (fact, route, values)
            for fact in dict.fromkeys(among)
            for route in routes(fact.conclusion)
            if (values := match(route.end, goal, route.variables)) is not None
        ]
        for fact, route, values in sorted(candidates, key=lambda found: len(found[1].gates)):
            with suppress(Refused), self.pursuing(goal):
                instances, conditions = route.follow(values)
                if met := self.attempt(call("and", *conditions), cited):
                    return kernel.detach(goal, [fact, *instances, met])
        return None

    @contextmanager
    def pursuing(self, goal: Term) -> Iterator[None]:
        """Keeps a search from coming back to the goal that it started from."""
        self._pending.add(goal)
        try:
            yield
        finally:
            self._pending.discard(goal)

    def is_pursuing(self, goal: Term) -> bool:
        return goal in self._pending

    def _with_integrability_noted(self, facts: Iterable[Theorem]) -> list[Theorem]:
        """A step says nothing of what it found integrable on the way, but later steps need it."""
        facts = list(facts)
        for fact in facts:
            found = (part for part in conjuncts(fact.conclusion) if is_a(part, "L1"))
            self.known += [kernel.detach(part, [fact]) for part in found]
        return facts

    @contextmanager
    def _scope(self, conditions: Iterable[Term]) -> Iterator[None]:
        assumed, known = len(self.assumed), len(self.known)
        parts = [part for condition in conditions for part in conjuncts(condition)]
        self.assumed += map(kernel.assume, parts)
        try:
            yield
        finally:
            del self.assumed[assumed:], self.known[known:]

    def _show_if(self, condition: Term, consequence: Term, by: Sequence[Reason]) -> Theorem:
        with self._scope([condition]):
            theorem = self.show(consequence, by)
        return discharged(condition, theorem)

    def _show_all(self, condition: Term, universal: Binder, by: Sequence[Reason]) -> Theorem:
        taken = symbols(condition).union(*(symbols(fact.conclusion) for fact in self.assumed))
        index = universal.index
        if index in taken:
            index = unused(index, taken | symbols(universal))
        return kernel.generalize(
            index, self.show(implies(condition, body_at(universal, index)), by)
        )


def discharged(condition: Term, theorem: Theorem) -> Theorem:
    """`condition -> conclusion`, of a theorem that assumes the condition's conjuncts apart."""
    for part in conjuncts(condition):
        theorem = kernel.cut(kernel.detach(part, [kernel.assume(condition)]), theorem)
    return kernel.discharge(condition, theorem)


def _substance(formula: Term) -> set[Term]:
    """What it says, apart from its conditions and from integrability."""
    ends = (route.end for route in routes(formula))
    return {end for end in ends if not is_a(end, "L1", "implies", "forall")}


def pruned(shown: Term) -> Term:
    """A step as it is shown: that an expectation exists goes without saying beside its value."""
    match shown:
        case Apply("and") if kept := [part for part in conjuncts(shown) if not is_a(part, "L1")]:
            return shown if kept == conjuncts(shown) else all_of(map(pruned, kept))
        case Apply("implies" | "forall", args):
            return shown.rebuilt(map(pruned, args))
    return shown


def _described(goal: Term, by: Sequence[Reason]) -> str:
    names = [name for reason in by for name in _names(reason)]
    routine = {"L1": "integrability", "Indep": "independence", "Known": "measurability"}
    default = "the above" if by else "algebra"
    default = next((name for head, name in routine.items() if is_a(goal, head)), default)
    return ", ".join(dict.fromkeys(names)) or default


def _names(reason: Reason) -> list[str]:
    if isinstance(reason, Tactic):
        inner = (name for part in reason.reasons for name in _names(part))
        return [reason.name, *inner]
    if isinstance(reason, Method | ModelFact):
        return [reason.name]
    return [str(displayed(reason))] if isinstance(reason, Term) else []
