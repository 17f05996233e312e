"""The checker: the only place where a proof is accepted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce

from bounds.algebra.trusted import analysis, integrals, rules
from bounds.algebra.trusted.normal import convergence, to_fact
from bounds.algebra.trusted.polynomials import ABSURD, Fact
from bounds.algebra.trusted.problems import Problem
from bounds.language.domains import conditions
from bounds.numerics.rigorous import holds
from bounds.terms import (
    INFINITY,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    heads,
    is_infinite,
    subterms,
)
from bounds.terms.errors import Refused

MOST_CASES = 256
Case = tuple[Fact, ...]
Rule = Callable[..., list[Problem]]
RULES: frozenset[Rule] = frozenset(
    (
        rules.evident,
        rules.simplify,
        rules.strip,
        rules.keep,
        rules.have,
        rules.split,
        rules.contrapose,
        rules.each,
        rules.substitute,
        rules.isolate,
        rules.forget,
        rules.abbreviate,
        rules.change,
        rules.decompose,
        rules.compare,
        rules.lemma,
        rules.solver,
        rules.branch_and_bound,
        rules.nonnegative_form,
        analysis.monotone,
        analysis.extremes,
        analysis.induct,
        analysis.telescope,
        analysis.regroup,
        analysis.termwise,
        analysis.series,
        analysis.logarithms,
        analysis.telescope_product,
        analysis.attained,
        analysis.at_index,
        integrals.cut,
        integrals.rescale,
        integrals.integral_test,
        integrals.pointwise,
        integrals.comparison_test,
        integrals.antiderivative,
        integrals.tail,
        integrals.known_integral,
        integrals.known_series,
    )
)


@dataclass(frozen=True, eq=False)
class Inference:
    """A rule applied to a problem. The rule alone says what is left to prove."""

    problem: Problem
    rule: Rule
    args: tuple[object, ...] = ()
    premises: tuple[Problem, ...] = field(init=False)

    def __post_init__(self) -> None:
        rules.require(self.rule in RULES, "there is no such rule")
        object.__setattr__(self, "premises", tuple(self.rule(self.problem, *self.args)))


@dataclass(frozen=True, eq=False)
class ProofTree:
    inference: Inference
    proofs: tuple[ProofTree, ...] = ()

    def __post_init__(self) -> None:
        check(self.inference.premises, self.proofs)


def check(problems: Sequence[Problem], proofs: Sequence[ProofTree]) -> None:
    proved = [proof.inference.problem for proof in proofs]
    rules.require(proved == list(problems), "the proofs are not of what is left to prove")


def both(first: list[Case], second: list[Case]) -> list[Case]:
    if len(first) * len(second) > MOST_CASES:
        raise Refused("there are too many cases")
    return [left + right for left in first for right in second]


def cases(formula: Term, truth: bool = True) -> list[Case]:
    """Wherever a formula is defined and has this truth, all facts of some case are so too."""
    match formula:
        case Apply("not", (inner,)):
            return cases(inner, not truth)
        case Apply("and" | "or" as head, parts):
            options = [cases(part, truth) for part in parts]
            if (head == "and") == truth:
                return reduce(both, options, [()])
            return [case for option in options for case in option]
    fact = to_fact(formula)
    return [(fact if truth else fact.negation,)]


@lru_cache(maxsize=1 << 12)
def assumed(given: Term) -> list[Case]:
    """The cases of a given, each with the conditions that its being defined implies."""
    implied = [
        c for guards, c, _ in conditions(given) if not guards and "converges" not in heads(c)
    ]
    with suppress(Refused):
        plain = [options[0] for options in map(cases, implied) if len(options) == 1]
        return both(cases(given), [tuple(fact for case in plain for fact in case)])
    return [()]  # What cannot be read is not used.


def _needs(term: Term, given: tuple[Term, ...]) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """The conditions of definedness with their guards, those of integrands too."""
    for guards, need, part in conditions(term, given):
        if isinstance(part, Binder) and part.head == "integral":
            x, body = part.opened(all_of(guards).names)
            apart = [call("!=", x, point) for point in _exceptions(body, x)]
            for low, high in (part.limits, part.limits[::-1]):
                if low != INFINITY and high != -INFINITY:
                    ends = ((low, x > low), (high, x < high))
                    between = [bound for end, bound in ends if not is_infinite(end)]
                    yield from _needs(body, (*guards, *between, *apart))
        yield guards, need


def _exceptions(body: Term, x: Symbol) -> list[Term]:
    """A few points at which an integrand is allowed to be undefined."""
    points = [ZERO]
    for part in subterms(body):
        if isinstance(part, Apply) and part.head in ("+", "-") and x in part.args:
            others = (a for a in part.args if a != x and isinstance(a, Number | Symbol))
            points += [a if part.head == "-" else -a for a in others if a.names <= body.names]
    return points


def _denials(formula: Term) -> list[Case]:
    match formula:
        case Apply("converges", (Binder() as binder,)):  # Its body has been shown to be defined.
            return [(convergence(binder) <= 0,)]
        case Apply("not", (Apply("converges", (Binder() as binder,)),)):
            return [(convergence(binder) > 0,)]
    return cases(formula, truth=False)


def problems(given: Sequence[Term], goal: Term) -> list[Problem]:
    """Problems which imply that the goal is defined and true wherever the givens are."""
    known = reduce(both, map(assumed, given), list[Case]([()]))
    subject = goal.args[0] if isinstance(goal, Apply) and goal.head == "converges" else goal
    # Passing the givens keeps each index apart from their names.
    needs = [(all_of(g[len(given) :]), need) for g, need in _needs(subject, tuple(given))]
    found = []
    for guard, formula in dict.fromkeys([*needs, (TRUE, goal)]):
        for facts in both(known, cases(guard)):
            for denial in _denials(formula):
                last = denial[-1].negation if denial else ABSURD
                found.append(Problem(tuple(dict.fromkeys(facts + denial[:-1])), last))
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Certificate:
    """Wherever every given is defined and true, so is the goal. Making one checks that."""

    given: tuple[Term, ...]
    goal: Term
    used: tuple[Term, ...]  # The conjuncts of the givens that the proofs start from.
    proofs: tuple[ProofTree, ...] | None  # None if the goal has no names and is just evaluated.

    def __post_init__(self) -> None:
        if not set(self.used) <= set(conjuncts(all_of(self.given))):
            raise Refused("the proofs start from something that is not given")
        if self.proofs is not None:
            check(problems(self.used, self.goal), self.proofs)
        elif self.goal.names or not holds(self.goal):
            raise Refused("the goal does not evaluate to true")


Prover = Callable[[Sequence[Term], Term], Certificate | None]  # It need not be trusted.


def certifies(found: object, given: Sequence[Term], goal: Term) -> bool:
    """Whether what a search returned is a certificate of just this."""
    return isinstance(found, Certificate) and (found.given, found.goal) == (tuple(given), goal)
