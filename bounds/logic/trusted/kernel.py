"""The rules of inference. Only they and the axioms beside them can make a `Theorem`.

`H |- p` means: if every formula of H holds almost surely, so does p.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn, final

from bounds.algebra.trusted.checker import Prover
from bounds.language.sorts import is_number
from bounds.logic.trusted.solvers import Theory, prover_derives, z3_derives
from bounds.logic.trusted.syntax import (
    Entry,
    ForAll,
    Value,
    body_at,
    implies,
    is_fixed,
    keeps_fixed,
    sort_of,
    substitute,
)
from bounds.terms import (
    Apply,
    Binder,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    conjuncts,
    equal,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused


def _no_forgery(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("only the kernel's rules make theorems, and nothing changes or copies one")


@final
class Theorem:
    __slots__ = ("axioms", "conclusion", "hypotheses")
    hypotheses: tuple[Term, ...]
    conclusion: Term
    axioms: frozenset[str]  # The axioms of probability that its derivation used.

    __new__ = __setattr__ = __delattr__ = __reduce_ex__ = __init_subclass__ = _no_forgery

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.hypotheses))} |- {self.conclusion}".lstrip()


def _theorem(
    conclusion: Term,
    premises: Sequence[Theorem] = (),
    hypotheses: Iterable[Term] | None = None,
    axiom: str = "",
) -> Theorem:
    """Unless told otherwise, a theorem inherits the hypotheses of its premises."""
    if any(type(premise) is not Theorem for premise in premises):
        raise Refused("a premise is not a theorem")
    if hypotheses is None:
        hypotheses = (hypothesis for premise in premises for hypothesis in premise.hypotheses)
    hypotheses = tuple(dict.fromkeys(hypotheses))
    for formula in (*hypotheses, conclusion):
        _require_formula(formula)
    axioms = {name for premise in premises for name in premise.axioms}
    if axiom:
        axioms.add(axiom)
    theorem: Theorem = object.__new__(Theorem)
    object.__setattr__(theorem, "hypotheses", hypotheses)
    object.__setattr__(theorem, "conclusion", conclusion)
    object.__setattr__(theorem, "axioms", frozenset(axioms))
    return theorem


def _require_formula(formula: Term) -> None:
    if sort_of(formula) != Sort.BOOL:
        raise Refused(f"{formula} is a number, not a formula")


def _require_arbitrary(variable: Symbol, formulas: Iterable[Term]) -> None:
    for formula in formulas:
        if variable in symbols(formula):
            raise Refused(f"{variable} is not arbitrary: {formula} speaks of it")


def _without(hypothesis: Term, premise: Theorem) -> list[Term]:
    return [other for other in premise.hypotheses if other != hypothesis]


def assume(formula: Term) -> Theorem:
    """`p |- p`."""
    return _theorem(formula, hypotheses=[formula])


def cut(lemma: Theorem, premise: Theorem) -> Theorem:
    """From `G |- q` and `H, q |- p` conclude `G, H |- p`."""
    hypotheses = (*_without(lemma.conclusion, premise), *lemma.hypotheses)
    return _theorem(premise.conclusion, (lemma, premise), hypotheses)


def discharge(hypothesis: Term, premise: Theorem) -> Theorem:
    """From `H, q |- p` conclude `H |- q -> p`, for a fixed q.

    `Y >= 0` at every outcome gives `E(Y) >= 0`, but `Y >= 0` at one outcome does not.
    """
    if not is_fixed(hypothesis):
        raise Refused(f"cannot discharge {hypothesis}: it is random; prove it and use cut")
    conclusion = implies(hypothesis, premise.conclusion)
    return _theorem(conclusion, (premise,), _without(hypothesis, premise))


def generalize(variable: Symbol, premise: Theorem) -> Theorem:
    """From `H |- q -> p` conclude `H |- q -> forall x. p`, if neither H nor q mentions x."""
    match premise.conclusion:
        case Apply("implies", (condition, body)):
            _require_arbitrary(variable, (*premise.hypotheses, condition))
            return _theorem(implies(condition, ForAll(variable, body)), (premise,))
    raise Refused(f"cannot generalize {premise.conclusion}: it is not an implication")


def specialize(universal: Term, value: Term) -> Theorem:
    """`|- (forall x. p) -> p[value]`. The value may be random if no closing node holds x."""
    if not (isinstance(universal, Binder) and universal.head == "forall"):
        raise Refused(f"cannot specialize {universal}: it is not universal")
    return _theorem(implies(universal, body_at(universal, value)))


def instantiate(premise: Theorem, values: Mapping[Symbol, Value]) -> Theorem:
    """Replace symbols in both the hypotheses and the conclusion.

    A source may only be given an unused name: `blocks` has relied on the independence of its cells.
    """
    taken = set(symbols(all_of([*premise.hypotheses, premise.conclusion])))
    for old, new in values.items():
        if old.kind == Kind.SOURCE:
            if not (isinstance(new, Symbol) and new.kind == Kind.SOURCE) or new in taken - {old}:
                raise Refused(f"cannot replace the source {old}, except by one that is unused")
            taken.add(new)
        if not keeps_fixed(old, new):
            raise Refused(f"cannot put the random {new} in place of the fixed {old}")
        if isinstance(new, Entry) and any(x.kind != Kind.FIXED for x in new.parameters):
            raise Refused(f"the indices of what replaces {old} must be fixed variables")
    hypotheses = [substitute(hypothesis, values) for hypothesis in premise.hypotheses]
    return _theorem(substitute(premise.conclusion, values), (premise,), hypotheses)


def induct(k: Symbol, start: Term, formula: Term) -> Theorem:
    """`|- p[start] and (forall k >= start. p -> p[k + 1]) -> forall k >= start. p`."""
    if k.sort != Sort.INT or sort_of(start) != Sort.INT:
        raise Refused("induction runs over the integers")
    _require_arbitrary(k, [start])
    step = ForAll(k, implies(k >= start, implies(formula, substitute(formula, {k: k + 1}))))
    base = substitute(formula, {k: start})
    return _theorem(implies(base & step, ForAll(k, implies(k >= start, formula))))


def unfold(fold: Term) -> Theorem:
    """The recursion of a sum, product, greatest or least: its start, and one more term."""
    if not (isinstance(fold, Binder) and fold.limits and BINDERS[fold.head].over_integers):
        raise Refused(f"cannot unfold {fold}: it does not run between two integers")
    record, (low, high) = BINDERS[fold.head], fold.limits
    step = equal(fold.between(low, high + 1), call(record.join, fold, body_at(fold, high + 1)))
    if record.empty is None:
        start = implies(equal(high, low), equal(fold, body_at(fold, low)))
        return _theorem(start & implies(high >= low, step))
    # A sum of vectors starts at their zero.
    empty = record.empty if is_number(fold) else 0 * fold
    return _theorem(implies(high < low, equal(fold, empty)) & implies(high + 1 >= low, step))


def detach(goal: Term, premises: Sequence[Theorem]) -> Theorem:
    """The goal follows from the premises by modus ponens and the rules for `and`."""
    known = {part for premise in premises for part in conjuncts(premise.conclusion)}
    while True:
        size = len(known)
        for formula in list(known):
            match formula:
                case Apply("implies", (q, p)) if known.issuperset(conjuncts(q)):
                    known.update(conjuncts(p))
        if len(known) == size:
            break
    if not known.issuperset(conjuncts(goal)):
        raise Refused(f"{goal} is not among the premises")
    return _theorem(goal, premises)


def smt(goal: Term, premises: Sequence[Theorem], theory: Theory = Theory.GROUND) -> Theorem:
    """z3 derives the goal from the premises, at any one outcome."""
    _require_formula(goal)
    if not z3_derives(goal, [premise.conclusion for premise in premises], theory):
        raise Refused(f"z3 does not derive {goal}")
    return _theorem(goal, premises)


def real(goal: Term, premises: Sequence[Theorem], prover: Prover, glance: Prover) -> Theorem:
    """The prover of real inequalities derives the goal from the premises, at any one outcome."""
    _require_formula(goal)
    if not prover_derives(goal, [premise.conclusion for premise in premises], prover, glance):
        raise Refused(f"the prover does not derive {goal}")
    return _theorem(goal, premises)
