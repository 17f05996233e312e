"""What is known at a point of the search. A fact is proved only once it turns out to be needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.trusted import equality, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.ring import CONSTANT, Factors, Monomials, expansion, normal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import implies, unused
from bounds.tactics.sequences import narration
from bounds.tactics.sequences.polynomials import excess, is_integer
from bounds.terms import OPPOSITE, TRUE, Apply, Symbol, Term, all_of, call, conjuncts, is_a, symbols
from bounds.terms.errors import Refused

LONGEST_CHAIN = 4


class Deduction:
    """A formula, and the way to prove it. If it is a guess, that may fail."""

    def __init__(self, formula: Term, derive: Callable[[], Proved | None]) -> None:
        self.formula, self._derive = formula, derive
        self.has_failed = False

    @cached_property
    def proved(self) -> Proved | None:
        self.has_failed = True  # Until it is proved, so that its own proof cannot use it.
        try:
            found = self._derive()
        except Refused:
            return None
        self.has_failed = found is None
        return found

    def told(self, reason: str) -> Deduction:
        return Deduction(self.formula, lambda: self.proved and told(self.proved, reason))

    @cached_property
    def normal(self) -> Deduction:
        """The same in normal form."""
        if normal(self.formula) == self.formula:
            return self
        return by_rule(normal(self.formula), lambda: equality.normalize(self.formula), [self])

    def __repr__(self) -> str:
        return str(self.formula)


def held(proof: Theorem | Proved) -> Deduction:
    proved = proof if isinstance(proof, Proved) else Proved(proof)
    return Deduction(proved.theorem.conclusion, lambda: proved)


def assumed(formula: Term) -> Deduction:
    return Deduction(formula, lambda: Proved(kernel.assume(formula)))


def inferred(
    formula: Term, premises: Sequence[Deduction], rule: Callable[[list[Theorem]], Theorem]
) -> Deduction:
    def derive() -> Proved | None:
        shown = []
        for premise in premises:
            if premise.has_failed or premise.proved is None:
                return None
            shown.append(premise.proved)
        return Proved(rule([x.theorem for x in shown]), narration.joined(x.steps for x in shown))

    return Deduction(formula, derive)


def by_rule(formula: Term, rule: Callable[[], Theorem], premises: Sequence[Deduction]) -> Deduction:
    """By modus ponens from a theorem that is yet to be made."""
    return inferred(formula, premises, lambda shown: kernel.detach(formula, [rule(), *shown]))


def by_logic(formula: Term, *premises: Deduction) -> Deduction:
    """By propositional logic and linear arithmetic, once all is multiplied out."""

    def rule(shown: list[Theorem]) -> Theorem:
        try:
            return kernel.detach(formula, shown)
        except Refused:
            return kernel.smt(formula, shown, Theory.LINEAR)

    return inferred(formula, premises, rule)


def replaced(
    formula: Term, source: Term, equations: Sequence[Deduction], *more: Deduction
) -> Deduction:
    """From the equivalence of `source` with itself rewritten, and what else is cited."""

    def rule(shown: list[Theorem]) -> Theorem:
        both = equality.rewrite(source, shown[: len(equations)])
        return kernel.detach(formula, [both, *shown[len(equations) :]])

    return inferred(formula, [*equations, *more], rule)


def told(proved: Proved, reason: str) -> Proved:
    """With a line for a reader."""
    steps = narration.with_line(proved.steps, proved.theorem.conclusion, reason)
    return proved._replace(steps=steps)


def supposing(condition: Term, proved: Proved) -> Proved:
    """What was shown under the condition, as an implication."""
    theorem = kernel.discharge(condition, proved.theorem)
    return Proved(theorem, narration.under(condition, proved.steps))


def discharged(theorem: Theorem) -> Theorem:
    """With each of its hypotheses as a condition."""
    for hypothesis in theorem.hypotheses:
        theorem = kernel.discharge(hypothesis, theorem)
    return theorem


def on_condition(condition: Term, fact: Deduction) -> Deduction:
    formula = implies(condition, fact.formula)
    return Deduction(formula, lambda: fact.proved and supposing(condition, fact.proved))


def generalized(index: Symbol, proved: Proved) -> Proved:
    general = kernel.generalize(index, kernel.discharge(TRUE, proved.theorem))
    assert isinstance(general.conclusion, Apply)
    return proved._replace(theorem=kernel.detach(general.conclusion.args[1], [general]))


def negated(formula: Term) -> Term:
    match formula:
        case Apply("not", (inner,)):
            return inner
        case Apply(head, (left, right)) if head in OPPOSITE and is_number(left):
            return call(OPPOSITE[head], left, right)
    return ~formula


def _pieces(formula: Term) -> list[Term]:
    """Simpler formulas that together say the same."""
    match formula:
        case Apply("and", members):
            return [piece for member in members for piece in _pieces(member)]
        case Apply("not", (Apply("implies", (condition, consequence)),)):
            return _pieces(condition & ~consequence)
        case Apply("not", (Apply("or", members),)):
            return _pieces(all_of(~member for member in members))
        case Apply("not", (inner,)) if negated(inner) != formula:
            return _pieces(negated(inner))
    return [formula]


def _at_least_zero(formula: Term) -> list[tuple[Monomials, bool]]:
    """Polynomials that it says are not negative, each with whether it is even positive."""
    if (found := excess(formula)) is None:
        return []
    term, relation = found
    if relation == "=":
        return [(expansion(term), False), (expansion(-term), False)]
    if relation == ">" and is_integer(term):
        return [(expansion(term - 1), False)]
    return [(expansion(term), relation == ">")]


class Facts:
    """Facts with their conjunctions taken apart, and their evident conditions met."""

    def __init__(self) -> None:
        self.facts: dict[Term, Deduction] = {}
        self.symbols: frozenset[Symbol] = frozenset()
        self.opened: frozenset[Term] = frozenset()  # What has already given its facts.
        self.replaced: frozenset[Term] = frozenset()  # What the goal has already been rid of.
        self.guesses: frozenset[Term] = frozenset()
        self.witnesses: frozenset[Symbol] = frozenset()
        self.suppositions: tuple[Term, ...] = ()  # All else follows from them and the givens.
        self.local: tuple[Term, ...] = ()  # What the search itself has assumed or shown.
        self._inequalities: dict[Factors, list[tuple[Monomials, bool, Deduction]]] = {}

    def plus(self, findings: Iterable[Deduction], *, is_local: bool = False) -> Facts:
        more = copy(self)
        more.facts, more._inequalities = dict(self.facts), dict(self._inequalities)
        for finding in findings:
            new = more.add(finding)
            more.local += tuple(fact.formula for fact in new) if is_local else ()
        return more

    def assuming(self, formula: Term) -> Facts:
        more = self.plus([assumed(formula)], is_local=True)
        more.suppositions += (formula,)
        return more

    def add(self, finding: Deduction) -> list[Deduction]:
        """Returns the facts that are new."""
        self.symbols |= symbols(finding.formula)
        new = []
        for piece in _pieces(finding.formula):
            if piece in self.facts and not self.facts[piece].has_failed:
                continue
            fact = finding if piece == finding.formula else by_logic(piece, finding)
            match piece:
                case Apply("implies", (condition, consequence)):
                    if met := self.evident(condition):
                        new += self.add(by_logic(consequence, fact, met))
                        continue
                    if any(self.evident(negated(part)) for part in conjuncts(condition)):
                        continue
            self.facts[piece] = fact
            new.append(fact)
            for polynomial, is_strict in _at_least_zero(piece):
                for factors in polynomial:
                    earlier = self._inequalities.get(factors, [])
                    self._inequalities[factors] = [*earlier, (polynomial, is_strict, fact)]
        return new

    def __iter__(self) -> Iterator[Deduction]:
        return (fact for fact in list(self.facts.values()) if not fact.has_failed)

    def fresh(self, like: Symbol, *others: Term) -> Symbol:
        return unused(like, self.symbols.union(*map(symbols, others)))

    def evident(self, formula: Term) -> Deduction | None:
        """The formula, if it is among the facts or is a sum of a few of them."""
        if formula in self.facts and not self.facts[formula].has_failed:
            return self.facts[formula]
        if is_a(formula, "and"):
            members = []
            for member in conjuncts(formula):
                if (found := self.evident(member)) is None:
                    return None
                members.append(found)
            return by_logic(formula, *members)
        match formula:
            case Apply("!=", (left, right)) if is_number(left):
                found = self.evident(left > right) or self.evident(left < right)
                return found and by_logic(formula, found)
        needs = [self._chain(*need, LONGEST_CHAIN, ()) for need in _at_least_zero(formula)]
        if not needs or None in needs:
            return None
        return by_logic(formula, *(fact for chain in needs for fact in chain or ()))

    def _chain(
        self, rest: Monomials, is_strict: bool, most: int, used: tuple[Deduction, ...]
    ) -> tuple[Deduction, ...] | None:
        """Cancels one monomial after another."""
        open_ = [factors for factors in rest if factors]
        if not open_:
            value = rest.get(CONSTANT, 0)
            return used if value > 0 or (value == 0 and not is_strict) else None
        if not most or len(open_) > 2 * most + 4:
            return None
        factors = min(open_, key=lambda factors: len(self._inequalities.get(factors, ())))
        for polynomial, is_positive, fact in self._inequalities.get(factors, ()):
            scale = rest[factors] / polynomial[factors]
            if scale > 0 and fact not in used and not fact.has_failed:
                left = dict(rest)
                for monomial, c in polynomial.items():
                    left[monomial] = left.get(monomial, Fraction(0)) - scale * c
                left = {monomial: c for monomial, c in left.items() if c}
                found = self._chain(left, is_strict and not is_positive, most - 1, (*used, fact))
                if found is not None:
                    return found
        return None


def from_normal(formula: Term, shown: Deduction) -> Deduction:
    """The formula, given its normal form."""
    if shown.formula == formula:
        return shown
    return by_rule(formula, lambda: equality.normalize(formula), [shown])
